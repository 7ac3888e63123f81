//! Which file a world belongs to, and that no edit is lost, whatever the order of opening, editing, stepping, undoing
//! and saving.

use super::session::Desk;
use super::*;
use crate::rule::Rule;
use crate::session::{Command, Edit, Event, recovery};
use proptest::prelude::*;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const FILES: [&str; 3] = ["a.rle", "b.rle", "c.mc"];

#[derive(Clone, Copy, Debug)]
enum Deed {
    Open(usize),
    New,
    Toggle(i64, i64),
    Step,
    Back,
    GoTo(u32),
    OtherRule,
    Undo,
    Redo,
    /// Whether the user agrees, if asked.
    Save(bool),
    SaveAs(usize),
}

fn deed() -> impl Strategy<Value = Deed> {
    prop_oneof![
        3 => (0..3usize).prop_map(Deed::Open),
        1 => Just(Deed::New),
        5 => (-2..3i64, -2..3i64).prop_map(|(x, y)| Deed::Toggle(x, y)),
        4 => Just(Deed::Step),
        3 => Just(Deed::Back),
        2 => (0..9u32).prop_map(Deed::GoTo),
        1 => Just(Deed::OtherRule),
        5 => Just(Deed::Undo),
        2 => Just(Deed::Redo),
        3 => any::<bool>().prop_map(Deed::Save),
        1 => (0..3usize).prop_map(Deed::SaveAs),
    ]
}

/// All that undo brings back, kept whole.
#[derive(Clone)]
struct State {
    sheet: usize,
    start: Document,
    /// A number for the start, and then each edit's number, generation and cell.
    number: usize,
    edits: Vec<(usize, u32, (i64, i64))>,
    generation: u32,
}

fn generation_of(world: &Document) -> u32 {
    (&world.generation).try_into().unwrap()
}

impl State {
    /// The world at a generation, worked out from the start by the reference engine.
    fn at(&self, generation: u32) -> Document {
        let mut world = self.start.clone();
        let edits = self.edits.iter().filter(|edit| edit.1 <= generation).map(|&(_, at, cell)| (at, Some(cell)));
        for (at, cell) in edits.chain([(generation, None)]) {
            world.cells = run(&mut *reference(&world), (at - generation_of(&world)).into());
            world.cells = world.cells.difference(&Pattern::from_cells(cell.map(|(x, y)| (x, y, 1))));
            world.generation = at.into();
        }
        world
    }

    /// The number of the last change that is made by a generation.
    fn number_at(&self, generation: u32) -> usize {
        self.edits.iter().rfind(|edit| edit.1 <= generation).map_or(self.number, |edit| edit.0)
    }
}

#[derive(Default)]
struct Sheet {
    file: Option<usize>,
    saved: Option<usize>,
    /// How the sheet was when it was last on show, if it then had unsaved edits.
    left_unsaved: Option<State>,
}

struct Model {
    now: State,
    undos: Vec<State>,
    redos: Vec<State>,
    sheets: Vec<Sheet>,
    files: Vec<Document>,
    numbers: usize,
}

impl Model {
    fn is_unsaved(&self) -> bool {
        self.sheets[self.now.sheet].saved != Some(self.now.number_at(u32::MAX))
    }

    fn change_to(&mut self, next: State) {
        self.undos.push(std::mem::replace(&mut self.now, next));
        self.redos.clear();
    }

    fn begin(&mut self, start: Document, new_sheet: Option<Option<usize>>) {
        let (number, generation) = (self.numbers, generation_of(&start));
        let sheet = if new_sheet.is_some() { self.sheets.len() } else { self.now.sheet };
        self.sheets.extend(new_sheet.map(|file| Sheet { file, saved: Some(number), left_unsaved: None }));
        self.change_to(State { sheet, start, number, edits: Vec::new(), generation });
    }

    fn go_to(&mut self, generation: u32) {
        if generation >= generation_of(&self.now.start) && generation != self.now.generation {
            self.change_to(State { generation, ..self.now.clone() });
        }
    }

    fn save_as(&mut self, file: usize) {
        self.files[file] = self.now.at(self.now.generation);
        for sheet in self.sheets.iter_mut().filter(|sheet| sheet.file == Some(file)) {
            (sheet.file, sheet.saved) = (None, None);
        }
        let sheet = &mut self.sheets[self.now.sheet];
        (sheet.file, sheet.saved) = (Some(file), Some(self.now.number_at(self.now.generation)));
    }

    fn carry_out(&mut self, deed: Deed) {
        let (world, generation) = (self.now.at(self.now.generation), self.now.generation);
        self.numbers += 1;
        match deed {
            Deed::Open(file) => self.begin(self.files[file].clone(), Some(Some(file))),
            Deed::New => self.begin(Document::new(world.rule, world.grid), Some(None)),
            Deed::Toggle(x, y) => {
                let earlier = self.now.edits.iter().copied().filter(|edit| edit.1 <= generation);
                let edits = earlier.chain([(self.numbers, generation, (x, y))]).collect();
                self.change_to(State { edits, ..self.now.clone() });
            }
            Deed::Step => self.go_to(generation + 1),
            Deed::Back => self.go_to(generation.saturating_sub(1)),
            Deed::GoTo(generation) => self.go_to(generation),
            Deed::OtherRule => {
                let is_blank = self.sheets[self.now.sheet].file.is_none() && !self.is_unsaved();
                self.begin(Document { rule: other_rule(world.rule), ..world }, is_blank.then_some(None));
            }
            Deed::Undo => self.redos.extend(self.undos.pop().map(|state| std::mem::replace(&mut self.now, state))),
            Deed::Redo => self.undos.extend(self.redos.pop().map(|state| std::mem::replace(&mut self.now, state))),
            Deed::Save(agrees) => {
                let Some(file) = self.sheets[self.now.sheet].file else { return };
                let held = generation_of(&self.files[file]);
                if agrees || generation == held {
                    self.save_as(file);
                }
            }
            Deed::SaveAs(file) => self.save_as(file),
        }
    }
}

fn other_rule(rule: Rule) -> Rule {
    blank(if rule.is_life() { "B36/S23" } else { "B3/S23" }).rule
}

impl Desk {
    fn file(&self, index: usize) -> PathBuf {
        self.folder.path().join(FILES[index])
    }

    fn stored(&self, index: usize) -> Document {
        format::read_file(&self.file(index), &Rules::default(), &Budget::default()).unwrap().into_document()
    }

    fn with_files() -> Desk {
        let desk = Desk::new(blank("Life"));
        for (index, name) in ["glider", "r-pentomino", "toad"].into_iter().enumerate() {
            format::save(&built_in(name), &desk.file(index), &Budget::default()).unwrap();
        }
        desk
    }

    /// Does the deeds, and returns what the session said at the last.
    fn act(&mut self, deeds: &[Deed]) -> Vec<Event> {
        for &deed in deeds {
            self.events();
            let command = match deed {
                Deed::Open(file) => Command::Open(self.file(file)),
                Deed::New => Command::New,
                Deed::Toggle(x, y) => Command::Edit(Edit::Touch { cell: Point::new(x, y), state: 1 }),
                Deed::Step => Command::StepOne,
                Deed::Back => Command::Back,
                Deed::GoTo(generation) => Command::GoTo(generation.into()),
                Deed::OtherRule => Command::SetWorld(other_rule(self.session.setup().rule.clone()), Grid::PLANE),
                Deed::Undo => Command::Undo,
                Deed::Redo => Command::Redo,
                Deed::Save(agrees) => Command::Save { agreed: self.session.status().path.filter(|_| agrees) },
                Deed::SaveAs(file) => Command::SaveAs(self.file(file)),
            };
            self.ask(command);
        }
        self.events()
    }

    /// Waits as a window does until its edits are due to be kept, and is then killed; or else quits at once.
    fn ended(mut self, is_killed: bool) -> Desk {
        if is_killed {
            self.session.recovery_delay = Duration::ZERO;
            while let Some(due) = self.session.next_work() {
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
                self.session.work(Duration::from_secs(1));
            }
        } else {
            self.session.close();
        }
        self.restarted()
    }

    fn offered(&self) -> Vec<PathBuf> {
        recovery::left_behind(self.folder.path())
    }

    /// Whether the world has all of a state's past, and no other edit.
    fn has_past_of(&mut self, state: &State) -> bool {
        let first = generation_of(&state.start);
        let last = state.edits.last().map_or(first, |edit| edit.1);
        self.session.status().timeline.0 == first.into()
            && (first..=last + 9).all(|generation| self.ask(Command::GoTo(generation.into())) == state.at(generation))
    }
}

impl Model {
    fn of(desk: &Desk) -> Model {
        let now = State { sheet: 0, start: blank("Life"), number: 0, edits: Vec::new(), generation: 0 };
        let sheets = vec![Sheet { saved: Some(0), ..Sheet::default() }];
        let files = (0..3).map(|file| desk.stored(file)).collect();
        Model { now, undos: Vec::new(), redos: Vec::new(), sheets, files, numbers: 0 }
    }

    fn note_unsaved(&mut self) {
        self.sheets[self.now.sheet].left_unsaved = self.is_unsaved().then(|| self.now.clone());
    }
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn a_session_does_what_a_plain_model_does(deeds in prop::collection::vec(deed(), 1..30)) {
        let mut desk = Desk::with_files();
        let mut model = Model::of(&desk);
        for deed in deeds {
            desk.act(&[deed]);
            model.carry_out(deed);
            let (status, sheet) = (desk.session.status(), model.now.sheet);
            prop_assert_eq!(desk.world(), model.now.at(model.now.generation), "after {:?}", deed);
            prop_assert_eq!(status.path, model.sheets[sheet].file.map(|file| desk.file(file)), "after {:?}", deed);
            prop_assert_eq!(status.unsaved, model.is_unsaved(), "after {:?}", deed);
            prop_assert_eq!(&(0..3).map(|file| desk.stored(file)).collect::<Vec<_>>(), &model.files, "after {:?}", deed);
        }
    }
}

/// What can be done to a restored world without leaving it.
fn later_deed() -> impl Strategy<Value = Deed> {
    deed().prop_filter("it stays on its sheet", |deed| {
        matches!(deed, Deed::Toggle(..) | Deed::Step | Deed::Back | Deed::GoTo(_))
    })
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn no_edit_is_lost_through_quitting_killing_and_restoring(
        deeds in prop::collection::vec(deed(), 1..30),
        later_lives in prop::collection::vec((any::<bool>(), prop::collection::vec(later_deed(), 0..6)), 1..4),
    ) {
        let mut desk = Desk::with_files();
        let mut model = Model::of(&desk);
        for deed in deeds {
            desk.act(&[deed]);
            model.carry_out(deed);
            model.note_unsaved();
        }
        for (is_killed, deeds) in later_lives {
            desk = desk.ended(is_killed);
            // Each world with unsaved edits is offered again with all of them, and no other world is.
            let mut unsaved: Vec<State> = model.sheets.iter().filter_map(|sheet| sheet.left_unsaved.clone()).collect();
            prop_assert_eq!(desk.offered().len(), unsaved.len());
            for file in desk.offered() {
                let restored = desk.ask(Command::Restore(file));
                let generation = generation_of(&restored);
                let at = unsaved.iter().position(|state| desk.has_past_of(state));
                prop_assert!(at.is_some(), "{:?} is none of the unsaved worlds", restored);
                model.now = State { generation, ..unsaved.swap_remove(at.unwrap()) };
                prop_assert!(model.now.edits.iter().all(|edit| edit.1 <= generation) && restored == model.now.at(generation));
                model.sheets[model.now.sheet].saved = None;
                desk.ask(Command::GoTo(generation.into()));
                for &deed in &deeds {
                    desk.act(&[deed]);
                    model.carry_out(deed);
                }
                model.note_unsaved();
            }
        }
    }
}

#[test]
fn a_design_comes_back_from_behind_a_long_run_and_a_change_of_rule() {
    let mut desk = Desk::with_files();
    desk.act(&[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| Deed::Toggle(x, y)));
    desk.act(&[Deed::GoTo(500), Deed::Toggle(0, 0), Deed::OtherRule, Deed::GoTo(600)]);
    let shown = desk.world();
    let mut desk = desk.ended(false);
    assert_eq!(desk.ask(Command::Restore(desk.offered()[0].clone())), shown);
    let mut past = Vec::new();
    for _ in 0..9 {
        let world = desk.ask(Command::Undo);
        past.push((generation_of(&world), world.rule.is_life(), u32::try_from(world.cells.population()).unwrap()));
    }
    let drawing = (0..=5).rev().map(|cells| (0, true, cells));
    assert_eq!(past, [(500, false, 6), (500, true, 6), (500, true, 5)].into_iter().chain(drawing).collect::<Vec<_>>());
}

#[test]
fn a_save_asks_before_it_replaces_the_generation_that_was_saved() {
    let mut desk = Desk::with_files();
    let said = desk.act(&[Deed::Toggle(0, 0), Deed::SaveAs(0), Deed::GoTo(300), Deed::Save(false)]);
    assert!(matches!(&said[..], [Event::NeedsConsent { why, .. }] if why.contains("holds generation 0")));
    assert_eq!(desk.stored(0).generation, 0u8.into());
}

#[test]
fn undoing_an_open_brings_back_the_earlier_file() {
    let mut desk = Desk::with_files();
    let said = desk.act(&[Deed::Open(0), Deed::Open(1), Deed::Undo, Deed::Save(false)]);
    assert_eq!((said, desk.stored(1)), (vec![Event::Saved(desk.file(0))], built_in("r-pentomino")));
}

#[test]
fn a_changed_rule_is_unsaved_and_a_later_generation_is_asked_about() {
    let mut desk = Desk::with_files();
    desk.act(&[Deed::Open(0), Deed::OtherRule]);
    assert!(desk.session.status().unsaved);
    let why = "a.rle holds generation 0, and the world is at generation 1.".into();
    assert_eq!(desk.act(&[Deed::Step, Deed::Save(false)]), [Event::NeedsConsent { path: desk.file(0), why }]);
    assert_eq!(desk.stored(0), built_in("glider"));
}

#[test]
fn consent_for_one_file_does_not_count_for_another() {
    let mut desk = Desk::with_files();
    desk.act(&[Deed::Open(0), Deed::Step, Deed::Open(1), Deed::Undo]);
    desk.ask(Command::Save { agreed: Some(desk.file(1)) });
    assert_eq!([desk.stored(0), desk.stored(1)], ["glider", "r-pentomino"].map(built_in));
}

#[test]
fn a_file_that_something_else_has_changed_is_asked_about() {
    let mut desk = Desk::with_files();
    desk.act(&[Deed::Open(0), Deed::Toggle(9, 9)]);
    std::fs::write(desk.file(0), "3o!").unwrap();
    assert!(
        matches!(&desk.act(&[Deed::Save(false)])[..], [Event::NeedsConsent { why, .. }] if why.contains("changed"))
    );
}

#[test]
fn stepping_and_running_come_through_an_edit_again() {
    let mut desk = Desk::with_files();
    desk.act(&[Deed::Open(0), Deed::GoTo(100)]);
    let stamped = desk.edit(super::session::stamp("block", 0, 0));
    desk.act(&[Deed::Back, Deed::Step]);
    assert!(desk.world().cells == stamped);
    desk.act(&[Deed::Back]);
    desk.session.execute(Command::Run(true));
    desk.session.work(std::time::Duration::from_secs(1));
    assert!(desk.world().cells == stamped);
}
