//! Several tabs: which file each belongs to, that no edit is lost whatever the order of opening, editing, stepping, undoing,
//! saving and closing, and that all keep one ceiling on memory.

use super::desk::{Desk, HISTORY_BYTES, host, open, stamp, touch};
use super::*;
use crate::rule::{Orientation, Rule};
use crate::session::questions::Question;
use crate::session::{
    Arrangement, Command, Event, Host, Layout, Machine, OnFile, OnHand, OnSelection, OnTabs, OnWorld, Reply, Session,
    Source, Time, Transform, recovery,
};
use proptest::prelude::*;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

const FILES: [&str; 3] = ["a.rle", "b.rle", "c.mc"];

/// Left, top, width and height.
type Area = [i64; 4];
type Cells = BTreeSet<(i64, i64)>;

#[derive(Clone, Copy, Debug)]
enum Deed {
    Open(usize),
    New,
    Duplicate,
    /// Whether the user discards its edits, if asked.
    Close(bool),
    NextTab,
    MoveLeft,
    Toggle(i64, i64),
    Select(Option<Area>),
    Rotate,
    Cut,
    /// With its middle at a cell.
    Paste(i64, i64),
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
        1 => Just(Deed::Duplicate),
        2 => any::<bool>().prop_map(Deed::Close),
        4 => Just(Deed::NextTab),
        1 => Just(Deed::MoveLeft),
        5 => (-2..3i64, -2..3i64).prop_map(|(x, y)| Deed::Toggle(x, y)),
        4 => prop::option::weighted(0.9, [-2..2i64, -2..2i64, 1..6i64, 1..6i64]).prop_map(Deed::Select),
        3 => Just(Deed::Rotate),
        2 => Just(Deed::Cut),
        2 => (-2..3i64, -2..3i64).prop_map(|(x, y)| Deed::Paste(x, y)),
        4 => Just(Deed::Step),
        3 => Just(Deed::Back),
        2 => (0..9u32).prop_map(Deed::GoTo),
        1 => Just(Deed::OtherRule),
        6 => Just(Deed::Undo),
        2 => Just(Deed::Redo),
        3 => any::<bool>().prop_map(Deed::Save),
        1 => (0..3usize).prop_map(Deed::SaveAs),
    ]
}

fn rect([left, top, width, height]: Area) -> Rect {
    Rect::sized(&Point::new(left, top), width, height)
}

fn inside([left, top, width, height]: Area, (x, y): (i64, i64)) -> bool {
    (left..left + width).contains(&x) && (top..top + height).contains(&y)
}

fn generation_of(world: &Document) -> u32 {
    (&world.generation).try_into().unwrap()
}

fn other_rule(rule: &Rule) -> Rule {
    blank(if rule.is_life() { "B36/S23" } else { "B3/S23" }).rule
}

#[derive(Clone, PartialEq)]
struct Toggles {
    number: usize,
    generation: u32,
    cells: Cells,
}

/// All that undo brings back, kept whole.
#[derive(Clone, PartialEq)]
struct State {
    start: Document,
    /// A number for the start, and that of the first start before any change of rule that had to be saved.
    number: usize,
    world: usize,
    /// Whether the start needs no saving.
    is_scratch: bool,
    edits: Vec<Toggles>,
    generation: u32,
    selection: Option<Area>,
}

impl State {
    fn of(start: Document, number: usize, is_scratch: bool) -> State {
        let generation = generation_of(&start);
        State { start, number, world: number, is_scratch, edits: Vec::new(), generation, selection: None }
    }

    /// The world at a generation, worked out from the start by the reference engine.
    fn at(&self, generation: u32) -> Document {
        let mut world = self.start.clone();
        let edits = self
            .edits
            .iter()
            .filter(|edit| edit.generation <= generation)
            .map(|edit| (edit.generation, edit.cells.clone()));
        for (at, toggled) in edits.chain([(generation, Cells::new())]) {
            world.cells = run(&mut *reference(&world), (at - generation_of(&world)).into());
            world.cells = world.cells.xor(&Pattern::from_cells(toggled.into_iter().map(|(x, y)| (x, y, 1))));
            world.generation = at.into();
        }
        world
    }

    fn shown(&self) -> Document {
        self.at(self.generation)
    }

    /// The number of the last change that is made by a generation.
    fn number_at(&self, generation: u32) -> usize {
        self.edits.iter().rfind(|edit| edit.generation <= generation).map_or(self.number, |edit| edit.number)
    }
}

#[derive(Clone)]
struct Tab {
    now: State,
    undos: Vec<State>,
    redos: Vec<State>,
    file: Option<usize>,
    /// The number of the change that is saved, and of its world.
    saved: Option<usize>,
    saved_world: usize,
    /// A world whose file has been given to another.
    orphan: Option<usize>,
    is_touched: bool,
}

impl Tab {
    fn of(now: State, file: Option<usize>) -> Tab {
        let saved = file.map(|_| now.number);
        Tab {
            saved_world: now.world,
            now,
            undos: Vec::new(),
            redos: Vec::new(),
            file,
            saved,
            orphan: None,
            is_touched: false,
        }
    }

    fn is_unsaved(&self) -> bool {
        let is_scratch = self.now.is_scratch
            && self.now.edits.is_empty()
            && self.file.is_none()
            && self.orphan != Some(self.now.world);
        self.saved != Some(self.now.number_at(u32::MAX)) && !is_scratch
    }

    fn is_untouched(&self) -> bool {
        !self.is_touched && !self.is_unsaved()
    }

    fn change_to(&mut self, next: State) {
        if next != self.now {
            self.undos.push(std::mem::replace(&mut self.now, next));
            self.undos.dedup();
            self.redos.clear();
            self.is_touched = true;
        }
    }

    fn go_to(&mut self, generation: u32) {
        if generation >= generation_of(&self.now.start) {
            self.change_to(State { generation, ..self.now.clone() });
        }
    }

    fn edit(&mut self, number: usize, selection: Option<Area>, change: impl FnOnce(&Cells) -> Cells) {
        let before: Cells = cells(&self.now.shown().cells).into_iter().map(|(x, y, _)| (x, y)).collect();
        let mut next = State { selection, ..self.now.clone() };
        let cells = &before ^ &change(&before);
        if !cells.is_empty() {
            next.edits.retain(|edit| edit.generation <= next.generation);
            next.edits.push(Toggles { number, generation: next.generation, cells });
        }
        self.change_to(next);
    }

    fn change_rule(&mut self, number: usize, rule: Rule) {
        let is_scratch = self.file.is_none() && !self.is_unsaved();
        let was_touched = self.is_touched;
        let fresh = State::of(Document { rule, ..self.now.shown() }, number, is_scratch);
        self.change_to(State {
            world: if is_scratch { number } else { self.now.world },
            selection: self.now.selection,
            ..fresh
        });
        self.is_touched = was_touched || !is_scratch;
    }
}

/// Cells from the top-left corner of their frame.
struct Clipboard {
    cells: Cells,
    size: (i64, i64),
    rule: Rule,
}

struct Model {
    tabs: Vec<Tab>,
    current: usize,
    files: Vec<Document>,
    clipboard: Option<Clipboard>,
    numbers: usize,
}

impl Model {
    fn of(desk: &Desk) -> Model {
        let tabs = vec![Tab::of(State::of(blank("Life"), 0, true), None)];
        Model { tabs, current: 0, files: desk.stored(), clipboard: None, numbers: 0 }
    }

    fn add(&mut self, tab: Tab) {
        self.current += 1;
        self.tabs.insert(self.current, tab);
    }

    fn save_as(&mut self, file: usize) {
        for tab in self.tabs.iter_mut().enumerate().filter(|(at, tab)| *at != self.current && tab.file == Some(file)) {
            *tab.1 = Tab { file: None, saved: None, orphan: Some(tab.1.now.world), ..tab.1.clone() };
        }
        let tab = &mut self.tabs[self.current];
        self.files[file] = tab.now.shown();
        let saved = Some(tab.now.number_at(tab.now.generation));
        *tab = Tab { file: Some(file), saved, saved_world: tab.now.world, is_touched: true, ..tab.clone() };
    }

    fn carry_out(&mut self, deed: Deed) {
        self.numbers += 2;
        let number = self.numbers;
        let count = self.tabs.len();
        let tab = &mut self.tabs[self.current];
        let State { generation, selection, .. } = tab.now;
        let empty = Tab::of(State::of(Document::new(tab.now.start.rule.clone(), Grid::PLANE), number, true), None);
        match (deed, selection) {
            (Deed::Open(file), _) => {
                let opened = Tab::of(State::of(self.files[file].clone(), number, false), Some(file));
                if tab.is_untouched() { *tab = opened } else { self.add(opened) }
            }
            (Deed::New, _) => self.add(empty),
            (Deed::Duplicate, _) => {
                let saved = (!tab.is_unsaved()).then(|| tab.now.number_at(u32::MAX));
                let orphan = tab.is_unsaved().then_some(tab.now.world);
                let twin = Tab { file: None, saved, orphan, is_touched: true, ..tab.clone() };
                self.add(twin);
            }
            (Deed::Close(false), _) if tab.is_unsaved() => {}
            (Deed::Close(_), _) if count == 1 => *tab = empty,
            (Deed::Close(_), _) => {
                self.tabs.remove(self.current);
                self.current = self.current.saturating_sub(1);
            }
            (Deed::NextTab, _) => self.current = (self.current + 1) % count,
            (Deed::MoveLeft, _) => {
                self.tabs.swap(self.current, self.current.saturating_sub(1));
                self.current = self.current.saturating_sub(1);
            }
            (Deed::Toggle(x, y), _) => tab.edit(number, selection, |cells| cells ^ &Cells::from([(x, y)])),
            (Deed::Select(area), _) => tab.now.selection = area,
            (Deed::Rotate | Deed::Cut, None) => {}
            (Deed::Rotate, Some(area @ [left, top, width, height])) => {
                let turned = [left + (width - height) / 2, top - (width - height) / 2, height, width];
                let turn = |(x, y): (i64, i64)| (turned[0] + height - 1 - (y - top), turned[1] + x - left);
                tab.edit(number, Some(turned), |cells| {
                    cells.iter().map(|&at| if inside(area, at) { turn(at) } else { at }).collect()
                });
            }
            (Deed::Cut, Some(area @ [left, top, width, height])) => {
                let rule = tab.now.start.rule.clone();
                tab.edit(number, selection, |all| {
                    let cells = all.iter().filter(|&&at| inside(area, at)).map(|(x, y)| (x - left, y - top)).collect();
                    self.clipboard = Some(Clipboard { cells, size: (width, height), rule });
                    all.iter().copied().filter(|&at| !inside(area, at)).collect()
                });
            }
            (Deed::Paste(x, y), _) => {
                let Some(Clipboard { cells, size: (width, height), rule }) = &self.clipboard else { return };
                if *rule != tab.now.start.rule && tab.now.shown().cells.is_empty() {
                    tab.change_rule(number - 1, rule.clone());
                }
                let placed = cells.iter().map(|(dx, dy)| (x - width / 2 + dx, y - height / 2 + dy)).collect();
                tab.edit(number, selection, |cells| cells | &placed);
            }
            (Deed::Step, _) => tab.go_to(generation + 1),
            (Deed::Back, _) => tab.go_to(generation.saturating_sub(1)),
            (Deed::GoTo(generation), _) => tab.go_to(generation),
            (Deed::OtherRule, _) => tab.change_rule(number, other_rule(&tab.now.start.rule)),
            (Deed::Undo, _) => tab.redos.extend(tab.undos.pop().map(|state| std::mem::replace(&mut tab.now, state))),
            (Deed::Redo, _) => tab.undos.extend(tab.redos.pop().map(|state| std::mem::replace(&mut tab.now, state))),
            (Deed::Save(agrees), _) => {
                let Some(file) = tab.file else { return };
                if agrees || generation == generation_of(&self.files[file]) && tab.saved_world == tab.now.world {
                    self.save_as(file);
                }
            }
            (Deed::SaveAs(file), _) => self.save_as(file),
        }
    }
}

/// A desk with three files, and a system's clipboard.
struct User {
    desk: Desk,
    clipboard: Option<String>,
}

impl Desk {
    fn file(&self, index: usize) -> PathBuf {
        self.folder.path().join(FILES[index])
    }

    fn stored(&self) -> Vec<Document> {
        let read =
            |file| format::read_file(&self.file(file), &Rules::default(), &Budget::default()).unwrap().into_document();
        (0..FILES.len()).map(read).collect()
    }

    fn names(&mut self) -> Vec<String> {
        self.session.overview().tabs.iter().map(|tab| tab.name()).collect()
    }

    /// Whether the world has all of a state's past, and no other edit.
    fn has_past_of(&mut self, state: &State) -> bool {
        let first = generation_of(&state.start);
        let last = state.edits.last().map_or(first, |edit| edit.generation);
        self.status().first_generation == first.into()
            && (first..=last + 9).all(|generation| self.ask(Time::GoTo(generation.into())) == state.at(generation))
    }
}

impl User {
    fn new() -> User {
        let desk = Desk::new(blank("Life"));
        for (index, name) in ["glider", "r-pentomino", "toad"].into_iter().enumerate() {
            format::save(&built_in(name), &desk.file(index), &Budget::default()).unwrap();
        }
        User { desk, clipboard: None }
    }

    /// Does the deeds, and returns the last reply. Only going back too far may fail.
    fn act(&mut self, deeds: &[Deed]) -> Reply {
        let desk = &mut self.desk;
        let mut last = Reply::Done;
        for &deed in deeds {
            let command = match deed {
                Deed::Open(file) => open(desk.file(file)),
                Deed::New => OnTabs::New.into(),
                Deed::Duplicate => OnTabs::Duplicate.into(),
                Deed::Close(discarded) => OnTabs::Close { tab: None, discarded }.into(),
                Deed::NextTab => OnTabs::ShowNext(1).into(),
                Deed::MoveLeft => OnTabs::MoveBy(-1).into(),
                Deed::Toggle(x, y) => touch(x, y).into(),
                Deed::Select(area) => Command::Select(area.map(rect)),
                Deed::Rotate => Transform::Orient(Orientation::CLOCKWISE).into(),
                Deed::Cut => OnSelection::Cut.into(),
                Deed::Paste(x, y) => {
                    let Some(text) = self.clipboard.clone() else { continue };
                    desk.session.point_at(Point::new(x, y));
                    desk.ask(OnHand::PickUp(Source::Text(text)));
                    OnHand::PutDown { keeps: false }.into()
                }
                Deed::Step => Time::StepOne.into(),
                Deed::Back => Time::Back.into(),
                Deed::GoTo(generation) => Time::GoTo(generation.into()).into(),
                Deed::OtherRule => OnWorld::SetRule(other_rule(&desk.status().rule), Grid::PLANE).into(),
                Deed::Undo => Command::Undo,
                Deed::Redo => Command::Redo,
                Deed::Save(agrees) => OnFile::Save { agreed: desk.status().path.filter(|_| agrees) }.into(),
                Deed::SaveAs(file) => OnFile::SaveAs(desk.file(file)).into(),
            };
            last = match desk.reply(command) {
                Err(_) if matches!(deed, Deed::Back | Deed::GoTo(_)) => Reply::Done,
                reply => reply.unwrap(),
            };
            if let Reply::Copied(text) = &last {
                self.clipboard = Some(text.clone());
            }
        }
        last
    }

    /// Asserts that the tabs are the model's, apart from their cells.
    fn assert_has_tabs_of(&mut self, model: &Model, place: &str) {
        let overview = self.desk.session.overview();
        let found: Vec<_> = overview.tabs.into_iter().map(|tab| (tab.path, tab.unsaved, tab.selection)).collect();
        let facts =
            |tab: &Tab| (tab.file.map(|file| self.desk.file(file)), tab.is_unsaved(), tab.now.selection.map(rect));
        assert_eq!((found, overview.current), (model.tabs.iter().map(facts).collect(), model.current), "{place}");
        assert_eq!(self.desk.stored(), model.files, "{place}");
    }
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn tabs_do_what_a_plain_model_does(deeds in prop::collection::vec(deed(), 1..40)) {
        let mut user = User::new();
        let mut model = Model::of(&user.desk);
        for deed in deeds {
            user.act(&[deed]);
            model.carry_out(deed);
            user.assert_has_tabs_of(&model, &format!("after {deed:?}"));
            for (tab, expected) in user.desk.session.tabs().iter_mut().zip(&model.tabs) {
                prop_assert_eq!(tab.document().unwrap(), expected.now.shown(), "after {:?}", deed);
            }
        }
    }
}

/// What can be done to a tab that has come back, with no need to know how far undo reaches.
fn later_deed() -> impl Strategy<Value = Deed> {
    deed().prop_filter("it is an edit or a step", |deed| {
        matches!(deed, Deed::Toggle(..) | Deed::Step | Deed::NextTab | Deed::Select(_) | Deed::Rotate | Deed::Close(_))
    })
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn every_tab_comes_back_and_no_edit_is_lost_through_quitting_and_killing(
        deeds in prop::collection::vec(deed(), 1..30),
        later_lives in prop::collection::vec((any::<bool>(), prop::collection::vec(later_deed(), 0..6)), 1..4),
    ) {
        let mut user = User::new();
        let mut model = Model::of(&user.desk);
        let mut deeds = deeds;
        for (is_killed, later_deeds) in later_lives {
            for deed in std::mem::replace(&mut deeds, later_deeds) {
                user.act(&[deed]);
                model.carry_out(deed);
            }
            user.desk = user.desk.restarted(is_killed);
            if matches!(&model.tabs[..], [only] if only.is_untouched() && only.file.is_none()) {
                model = Model { numbers: model.numbers, ..Model::of(&user.desk) };
            }
            user.assert_has_tabs_of(&model, "after a restart");
            prop_assert!(recovery::left_behind(user.desk.folder.path()).is_empty() && user.desk.events().is_empty());
            for _ in 0..model.tabs.len() {
                let tab = &mut model.tabs[model.current];
                let is_unsaved = tab.is_unsaved();
                let state = &mut tab.now;
                let world = user.desk.world();
                let last_edit = state.edits.last().map_or(0, |edit| edit.generation);
                prop_assert!(generation_of(&world) >= state.generation.max(last_edit));
                state.generation = generation_of(&world);
                prop_assert_eq!(&world, &state.shown());
                if is_unsaved {
                    prop_assert!(user.desk.has_past_of(state));
                    user.desk.ask(Time::GoTo(state.generation.into()));
                }
                user.act(&[Deed::NextTab]);
                model.carry_out(Deed::NextTab);
            }
        }
    }
}

#[test]
fn a_design_comes_back_from_behind_a_long_run_and_a_change_of_rule() {
    let mut user = User::new();
    user.act(&[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| Deed::Toggle(x, y)));
    user.act(&[Deed::GoTo(500), Deed::Toggle(0, 0), Deed::OtherRule, Deed::GoTo(600)]);
    let shown = user.desk.world();
    let mut desk = user.desk.restarted(false);
    assert_eq!(desk.world(), shown);
    let mut past = Vec::new();
    for _ in 0..9 {
        let world = desk.ask(Command::Undo);
        past.push((generation_of(&world), world.rule.is_life(), u32::try_from(world.cells.population()).unwrap()));
    }
    let drawing = (0..=5).rev().map(|cells| (0, true, cells));
    assert_eq!(past, [(500, false, 6), (500, true, 6), (500, true, 5)].into_iter().chain(drawing).collect::<Vec<_>>());
}

#[test]
fn a_tab_whose_file_has_gone_says_so_and_the_others_come_back() {
    let mut user = User::new();
    user.act(&[Deed::Open(0), Deed::New, Deed::Open(1), Deed::Toggle(9, 9), Deed::Open(2)]);
    let mut desk = user.desk.ended(false);
    (0..2).for_each(|file| std::fs::remove_file(desk.file(file)).unwrap());
    desk.ask(OnTabs::Reopen { replaces: true });
    assert!(desk.failure().contains("a.rle"));
    assert_eq!(desk.names(), ["b.rle", "c.mc"]);
}

#[test]
fn a_list_of_tabs_that_cannot_be_read_is_left_alone_and_its_edits_are_offered() {
    let mut user = User::new();
    user.act(&[Deed::Toggle(0, 0)]);
    let mut desk = user.desk.ended(false);
    let [list] = crate::session::roster::left_behind(desk.folder.path()).try_into().unwrap();
    std::fs::write(&list, r#"{"version": 2}"#).unwrap();
    let Ok(Reply::Recoveries(files)) = desk.reply(OnTabs::Reopen { replaces: true }) else {
        panic!("nothing is offered")
    };
    assert!(desk.failure().contains("newer vastlife") && list.exists());
    assert_eq!(cells(&desk.ask(OnTabs::Restore(files[0].clone())).cells), [(0, 0, 1)]);
}

#[test]
fn a_save_asks_before_it_replaces_the_generation_that_was_saved() {
    let mut user = User::new();
    let reply = user.act(&[Deed::Toggle(0, 0), Deed::SaveAs(0), Deed::GoTo(300), Deed::Save(false)]);
    assert!(matches!(reply, Reply::NeedsConsent { why, .. } if why.contains("holds generation 0")));
    assert_eq!(user.desk.stored()[0].generation, 0u8.into());
}

#[test]
fn a_changed_rule_is_unsaved_and_a_later_generation_is_asked_about() {
    let mut user = User::new();
    user.act(&[Deed::Open(0), Deed::OtherRule]);
    assert!(user.desk.status().unsaved);
    let why = "a.rle holds generation 0, and the world is at generation 1.".into();
    assert_eq!(user.act(&[Deed::Step, Deed::Save(false)]), Reply::NeedsConsent { path: user.desk.file(0), why });
    assert_eq!(user.desk.stored()[0], built_in("glider"));
}

#[test]
fn consent_for_one_file_does_not_count_for_another() {
    let mut user = User::new();
    user.act(&[Deed::Open(0), Deed::Step, Deed::Open(1), Deed::NextTab]);
    user.desk.ask(OnFile::Save { agreed: Some(user.desk.file(1)) });
    assert_eq!(user.desk.stored()[..2], ["glider", "r-pentomino"].map(built_in));
}

#[test]
fn a_file_that_something_else_has_changed_is_asked_about_after_a_restart_too() {
    let mut user = User::new();
    user.act(&[Deed::Open(0), Deed::Toggle(9, 9), Deed::Open(1), Deed::Toggle(9, 9)]);
    std::fs::write(user.desk.file(0), "3o!").unwrap();
    user.desk = user.desk.restarted(true);
    assert_eq!(user.act(&[Deed::Save(false)]), Reply::Saved(user.desk.file(1)));
    assert!(
        matches!(user.act(&[Deed::NextTab, Deed::Save(false)]), Reply::NeedsConsent { why, .. } if why.contains("changed"))
    );
}

#[test]
fn stepping_and_running_come_through_an_edit_again() {
    let mut user = User::new();
    user.act(&[Deed::Open(0), Deed::GoTo(100)]);
    let stamped = user.desk.edit(stamp("block", 0, 0));
    assert_eq!(*user.desk.status().edits, [100u8.into()]);
    user.act(&[Deed::Back, Deed::Step]);
    assert!(user.desk.world().cells == stamped);
    user.act(&[Deed::Back]);
    user.desk.ask(Time::Run(true));
    user.desk.session.work(Duration::from_secs(1));
    assert!(user.desk.world().cells == stamped);
}

#[test]
fn tabs_on_show_keep_in_step() {
    let mut user = User::new();
    user.act(&[Deed::Open(1), Deed::Duplicate, Deed::Toggle(3, 3)]);
    let desk = &mut user.desk;
    desk.ask(OnTabs::Arrange(Layout { arrangement: Arrangement::Stacked, in_step: true, ..Layout::default() }));
    for command in [Time::GoTo(70u8.into()), Time::Back, Time::Run(true), Time::Run(false)] {
        desk.ask(command);
        desk.session.work(Duration::from_secs(1));
        let generation = generation_of(&desk.world());
        let follower = desk.session.tabs()[0].document().unwrap();
        assert!(
            follower.cells == run(&mut *reference(&built_in("r-pentomino")), generation.into()) && generation >= 69
        );
    }
}

#[test]
fn all_tabs_and_background_work_together_keep_one_ceiling() {
    const CEILING: u64 = 24 << 20;
    let folder = tempfile::tempdir().unwrap();
    let jobs = Arc::new(Mutex::new(Vec::new()));
    let queue = jobs.clone();
    let spawn = move |job| {
        queue.lock().unwrap().push(job);
        None
    };
    let options = Options { budget: within(CEILING), ..options().with_engine(EngineKind::Cpu) };
    let machine = Machine::new(&options, HISTORY_BYTES, Host { spawn: Box::new(spawn), ..host(folder.path()) });
    let ledger = machine.memory.ledger.clone();
    let mut session = Session::new(machine, soup("B2/S", 1).into(), None).unwrap();

    // Two tabs on tiles and one on HashLife all grow without end, beside a search and a question.
    for command in [OnTabs::Duplicate.into(), OnWorld::Identify.into(), OnTabs::Duplicate.into()] {
        session.execute(command).unwrap();
    }
    session.answer(Question::Selection(Rect::centred(9, 9)));
    session.execute(OnWorld::SetEngine(EngineKind::HashLife).into()).unwrap();
    let reserved = ledger.held();
    assert!(reserved > CEILING / 2);
    for _ in 0..3 {
        session.execute(Time::GoTo(1_000_000u32.into()).into()).unwrap();
        session.execute(OnTabs::ShowNext(1).into()).unwrap();
    }
    // The engines' own figures are added up here, and not taken from the ledger.
    let grow = |session: &mut Session, set_aside: u64| {
        let mut most = 0;
        while session.tabs().iter().any(|tab| !tab.timeline.is_resting()) {
            session.work(Duration::from_millis(10));
            let engines: f64 = session.tabs().iter().map(|tab| tab.timeline.runner.engine().bytes()).sum();
            most = most.max(engines as u64 + set_aside);
        }
        most
    };
    let most = grow(&mut session, CEILING * 7 / 10);
    assert!((CEILING * 8 / 10..=CEILING).contains(&most), "{most}");
    let refusals = session.machine.mailbox().take().events;
    assert!(
        refusals.len() == 3
            && refusals
                .iter()
                .all(|event| matches!(event, Event::Failed(error) if error.to_string().contains("out of memory")))
    );

    // Once the background work has ended, a tab can have its memory, and still no more than the ceiling.
    jobs.lock().unwrap().clear();
    session.execute(OnTabs::ShowNext(1).into()).unwrap();
    session.execute(Time::GoTo(1_000_000u32.into()).into()).unwrap();
    let most = grow(&mut session, 0);
    assert!((CEILING / 2..=CEILING).contains(&most), "{most}");
    assert!(session.execute(OnTabs::Duplicate.into()).unwrap_err().to_string().contains("out of memory"));
    session.execute(OnTabs::Close { tab: None, discarded: true }.into()).unwrap();
    assert!(ledger.held() < CEILING / 2);
}
