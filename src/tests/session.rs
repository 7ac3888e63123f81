//! The session, with no window: edits, time, files and recovery.

use super::*;
use crate::engine::EngineKind;
use crate::rule::Orientation;
use crate::session::recovery;
use crate::session::settings::Settings;
use crate::session::{Clip, Command, Edit, Event, PasteMode, Session};
use proptest::prelude::*;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub struct Desk {
    pub session: Session,
    events: Arc<Mutex<Vec<Event>>>,
    pub folder: tempfile::TempDir,
}

impl Desk {
    pub fn with(world: Document, options: &Options, history_bytes: usize) -> Desk {
        let (events, folder) = (Arc::<Mutex<Vec<Event>>>::default(), tempfile::tempdir().unwrap());
        let (heard, recovery) = (events.clone(), Some(folder.path().into()));
        let session = Session::new(
            world.into(),
            options,
            history_bytes,
            recovery,
            Arc::new(move |event| heard.lock().unwrap().push(event)),
        );
        Desk { session: session.unwrap(), events, folder }
    }

    /// Ends the session as a crash would, and starts another with the same folder.
    pub fn restarted(self) -> Desk {
        let Desk { session, events, folder } = self;
        drop(session);
        let heard = events.clone();
        let tell = Arc::new(move |event| heard.lock().unwrap().push(event));
        let session = Session::new(blank("Life").into(), &options(), 1 << 26, Some(folder.path().into()), tell);
        Desk { session: session.unwrap(), events, folder }
    }

    pub fn new(world: Document) -> Desk {
        Desk::with(world, &options(), 1 << 26)
    }

    /// Carries out a command to its end, and returns the world.
    pub fn ask(&mut self, command: Command) -> Document {
        self.session.execute(command);
        while self.session.status().heading_for.is_some() {
            self.session.work(Duration::from_millis(5));
        }
        self.world()
    }

    pub fn heard(&self, wanted: impl Fn(&Event) -> bool) -> bool {
        self.events.lock().unwrap().iter().any(wanted)
    }

    pub fn world(&mut self) -> Document {
        self.session.runner.document().unwrap()
    }

    pub fn edit(&mut self, edit: Edit) -> Pattern {
        self.ask(Command::Edit(edit)).cells
    }

    pub fn events(&self) -> Vec<Event> {
        std::mem::take(&mut self.events.lock().unwrap())
    }

    fn error(&self) -> String {
        self.events()
            .into_iter()
            .find_map(|event| if let Event::Error(text) = event { Some(text) } else { None })
            .unwrap()
    }
}

pub fn stamp(name: &str, x: i64, y: i64) -> Edit {
    Edit::Paste(Clip::new(built_in(name).cells.moved(&Point::new(x, y)), None).unwrap(), PasteMode::Or)
}

fn command() -> impl Strategy<Value = Command> {
    let area = (-20..20i64, -20..20i64, 0..15i64).prop_map(|(x, y, side)| Rect::new(x, y, x + side, y + side / 2));
    prop_oneof![
        Just(Command::StepOne),
        Just(Command::Back),
        Just(Command::Reset),
        (0..80u32).prop_map(|generation| Command::GoTo(generation.into())),
        area.clone().prop_map(|area| Command::Edit(Edit::Touch { cell: area.corner(), state: 1 })),
        area.clone().prop_map(|area| Command::Edit(Edit::Fill(area, half_soup(1)))),
        area.clone().prop_map(|area| Command::Edit(Edit::Orient(area, Orientation::CLOCKWISE))),
        area.clone().prop_map(|area| Command::Edit(Edit::Move { area, by: Point::new(1, 0), continues: false })),
        area.clone().prop_map(|area| Command::Edit(Edit::Advance(area))),
        area.clone().prop_map(|area| Command::Edit(Edit::AdvanceOutside(area))),
        area.clone().prop_map(|area| Command::Edit(Edit::ClearOutside(area))),
        area.prop_map(|area| Command::Edit(Edit::Cut(area))),
        Just(Command::SetWorld(blank("B36/S23").rule, Grid::PLANE)),
        Just(Command::OpenBuiltIn("acorn")),
    ]
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn undo_and_redo_retrace_any_mixture_of_edits_and_runs(commands in prop::collection::vec(command(), 1..14)) {
        let mut desk = Desk::new(soup("B3/S23", 1));
        let mut worlds = vec![desk.world()];
        worlds.extend(commands.into_iter().map(|command| desk.ask(command)));
        worlds.dedup();
        for (command, backwards) in [(Command::Undo, true), (Command::Redo, false), (Command::Undo, true)] {
            let mut seen = vec![desk.world()];
            while if backwards { desk.session.status().can_undo } else { desk.session.status().can_redo } {
                seen.push(desk.ask(command.clone()));
            }
            seen.dedup();
            if backwards {
                seen.reverse();
            }
            prop_assert_eq!(&seen, &worlds);
        }
    }
}

#[test]
fn the_timeline_replays_edits_where_they_were_made() {
    for &engine in EngineKind::ALL {
        let mut desk = Desk::with(built_in("r-pentomino"), &options().with_engine(engine), 1 << 26);
        let before = desk.ask(Command::GoTo(19u8.into()));
        desk.ask(Command::StepOne);
        let edited = Document { cells: desk.edit(stamp("block", -9, 0)), ..built_in("r-pentomino") };
        let end = desk.ask(Command::GoTo(50u8.into()));
        assert!(end.cells == run(&mut *reference(&edited), 30));
        assert_eq!(desk.ask(Command::Scrub { generation: 19u8.into(), starts: true }), before);
        assert_eq!(desk.ask(Command::Scrub { generation: 50u8.into(), starts: false }), end);
        assert!(desk.ask(Command::Back).cells == run(&mut *reference(&edited), 29));
        assert_eq!(desk.ask(Command::Reset), built_in("r-pentomino"));
    }
}

#[test]
fn snapshots_keep_to_their_ceiling_and_shorten_the_way_back() {
    use crate::session::history::History;
    let mut history = History::new(blank("Life").into(), 200_000);
    for generation in 1..=500u32 {
        history.add_snapshot(Document {
            generation: (generation * 10).into(),
            ..soup("B3/S23:T200,200", generation.into())
        });
        assert!(history.bytes() <= 200_000);
    }
    let (restart, _) = history.route(None, &history.moment(4995u32.into()));
    assert!((4000..=4990).contains(&u32::try_from(restart.unwrap().0.document.generation).unwrap()));
}

#[test]
fn a_fast_stroke_has_no_gaps_and_is_undone_at_once() {
    let mut desk = Desk::new(blank("B3/S23:T700,100"));
    desk.edit(Edit::Touch { cell: Point::new(0, 0), state: 1 });
    let line = cells(&desk.edit(Edit::Stroke { from: Point::new(0, 0), to: Point::new(600, 7) }));
    assert!(line.len() == 601 && line.contains(&(-100, 7, 1)));
    desk.edit(Edit::Touch { cell: Point::new(0, 0), state: 1 });
    assert!(desk.edit(Edit::Stroke { from: Point::new(0, 0), to: Point::new(600, 7) }).is_empty());
    assert_eq!(cells(&desk.ask(Command::Undo).cells), line);
    assert!(desk.ask(Command::Undo).cells.is_empty());
}

#[test]
fn an_edit_while_running_is_kept_and_can_be_undone() {
    let mut desk = Desk::new(built_in("blinker"));
    desk.session.execute(Command::Run(true));
    desk.session.work(Duration::from_millis(1));
    assert_eq!(desk.edit(stamp("block", 9, 9)).population(), 7u8.into());
    assert!(desk.session.status().running);
    let undone = desk.ask(Command::Undo);
    assert_eq!((undone.generation, undone.cells.population()), (1u8.into(), 3u8.into()));
}

#[test]
fn selections_are_copied_turned_and_pasted_round_a_torus() {
    let mut desk = Desk::new(Document { cells: parse("3o$o!").cells, ..blank("B3/S23:T20,20") });
    let area = Rect::new(0, 0, 2, 1);
    desk.ask(Command::Copy(area.clone()));
    assert_eq!(desk.events(), [Event::Copied("x = 3, y = 2, rule = B3/S23\n3o$o!\n".into())]);
    assert!(desk.edit(Edit::Orient(area.clone(), Orientation::FLIP_X)) == parse("3o$2bo!").cells);
    assert!(desk.edit(Edit::Orient(area, Orientation::CLOCKWISE)) == parse("bo$bo$2o!").cells);
    desk.edit(Edit::Clear(Rect::centred(20, 20)));
    assert_eq!(cells(&desk.edit(stamp("block", 9, 9))), [(-10, -10, 1), (9, -10, 1), (-10, 9, 1), (9, 9, 1)]);
}

#[test]
fn an_error_is_told_and_leaves_the_world_as_it_was() {
    let world = soup("B3/S23:T50,50", 1);
    let mut desk = Desk::new(world.clone());
    let bad = desk.folder.path().join("bad.rle");
    std::fs::write(&bad, "x = 1, y = 1\nC!").unwrap();
    for (command, cause) in [
        (Command::Open(bad), "bad.rle:2: state 3"),
        (Command::SaveAs(desk.folder.path().join("missing/a.rle")), "folder does not exist"),
        (Command::SetEngine(EngineKind::HashLife), "infinite plane only"),
    ] {
        assert_eq!(desk.ask(command), world);
        assert!(desk.error().contains(cause), "{cause}");
    }
}

#[test]
fn running_out_of_memory_stops_the_run_and_the_world_can_be_saved() {
    let mut desk = Desk::with(
        soup("B2/S", 1),
        &Options { budget: within(1 << 20), ..options().with_engine(EngineKind::Cpu) },
        1 << 26,
    );
    let (stopped, path) = (desk.ask(Command::GoTo(100_000u32.into())), desk.folder.path().join("a.rle"));
    assert!(desk.error().contains("out of memory"));
    desk.ask(Command::SaveAs(path.clone()));
    assert_eq!(format::read_file(&path, &Rules::default(), &Budget::default()).unwrap().into_document(), stopped);
}

#[test]
fn a_lost_device_is_told_and_the_world_comes_back_on_the_cpu() {
    let (options, world) = (Options::default().with_engine(EngineKind::Gpu), soup("B3/S23:T200,200", 1));
    let mut desk = Desk::with(world.clone(), &options, 1 << 26);
    let before = desk.ask(Command::GoTo(40u8.into()));
    options.gpu().unwrap().device.destroy();
    assert_eq!(desk.ask(Command::StepOne), before);
    assert!(desk.error().contains("device was lost") && desk.session.status().engine.1 == EngineKind::Cpu);
    desk.session.close();
    drop(desk.session);
    assert_eq!(recovery::preview(&recovery::left_behind(desk.folder.path())[0], &Budget::default()).unwrap().0, before);
}

#[test]
fn unsaved_edits_are_left_for_the_next_window_until_they_are_saved() {
    let mut desk = Desk::new(built_in("glider"));
    let edited = desk.edit(Edit::Touch { cell: Point::new(9, 9), state: 1 });
    desk.session.keep_edits(true);
    assert!(recovery::left_behind(desk.folder.path()).is_empty(), "an open window's file is its own");
    let Desk { session, folder, .. } = desk;
    drop(session);
    let mut next = Desk::new(blank("Life"));
    let [file] = recovery::left_behind(folder.path()).try_into().unwrap();
    assert!(next.ask(Command::Restore(file.clone())).cells == edited && next.session.status().unsaved);
    next.ask(Command::SaveAs(folder.path().join("a.rle")));
    assert!(!file.exists() && !next.session.status().unsaved);
}

#[test]
fn settings_persist_and_a_file_that_cannot_be_read_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut settings) = (folder.path().join("settings.json"), Settings::default());
    assert_eq!(Settings::load(&path).unwrap(), settings);
    settings.theme = crate::render::Theme::ColourSafe;
    settings.add_recent("gun.rle".as_ref());
    settings.save(&path).unwrap();
    assert_eq!(Settings::load(&path).unwrap(), settings);
    for (text, cause) in [("{\"version\": 2}", "newer vastlife"), ("{\n\"theme\": 7}", "line 2")] {
        std::fs::write(&path, text).unwrap();
        assert!(Settings::load(&path).unwrap_err().to_string().contains(cause));
    }
}

fn stored(name: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(name)
}

#[test]
fn stored_settings_open_whole() {
    for file in ["settings-1.json", "settings-0.1.0.json"].map(stored) {
        let settings = Settings::load(&file).unwrap();
        let written: serde_json::Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        let saved: serde_json::Value = serde_json::from_str(&serde_json::to_string(&settings).unwrap()).unwrap();
        for (name, value) in written.as_object().unwrap().iter().filter(|(name, _)| *name != "version") {
            assert_eq!(&saved[name], value, "{name}");
        }
        assert!(!settings.grid_lines && settings.recent.len() == 1);
    }
}

#[test]
fn a_released_recovery_file_opens_with_its_rule_table() {
    // A loop of wire, three generations on, with one cell added above it.
    let start =
        parse("#N Wire\n#O A tester\n#C A loop with one electron.\nx = 6, y = 3, rule = WireWorld\n.BA2C$C4.C$.4C!");
    let mut desk = Desk::new(blank("Life"));
    let file = desk.folder.path().join("1.unsaved");
    std::fs::copy(stored("recovery-0.1.0.unsaved"), &file).unwrap();
    let world = desk.ask(Command::Restore(file));
    assert_eq!(cells(&world.cells.difference(&run(&mut *reference(&start), 3))), [(3, -4, 1)]);
    assert_eq!((world.generation, world.rule, world.info), (3u8.into(), start.rule, start.info));
    assert!(desk.session.status().path.unwrap().ends_with("wire.rle"));
}

#[test]
fn the_first_recovery_file_opens_whole() {
    // A glider, four generations on, with one cell added.
    let mut desk = Desk::new(blank("Life"));
    let file = desk.folder.path().join("1.unsaved");
    std::fs::copy(stored("recovery-1.unsaved"), &file).unwrap();
    let (world, status) = (desk.ask(Command::Restore(file)), desk.session.status());
    let added = world.cells.difference(&run(&mut *reference(&built_in("glider")), 4));
    assert_eq!((world.generation, added.population(), world.info), (4u8.into(), 1u8.into(), built_in("glider").info));
    assert!(status.unsaved && status.path.unwrap().ends_with("glider.rle"));
}

#[test]
fn a_paste_counts_the_cells_that_the_rule_has_no_state_for() {
    let mut desk = Desk::new(soup("B36/S23", 1));
    desk.ask(Command::PickUp {
        pattern: parse("x = 5, y = 1, rule = WireWorld\nAB3C!").into(),
        frame: None,
        stays: false,
    });
    assert!(
        desk.heard(|event| matches!(event, Event::Notice(text) if text.contains("4 cells in states that it lacks")))
    );
}

#[test]
fn a_soup_and_a_stroke_come_back_as_they_were_made() {
    let mut desk = Desk::new(blank("Life"));
    let request = crate::source::Request { size: Some((50, 40)), seed: Some(1), ..Default::default() };
    let soup = desk.ask(Command::Soup(request.into()));
    let before = desk.ask(Command::GoTo(20u8.into()));
    desk.edit(Edit::Touch { cell: Point::new(0, 0), state: 1 });
    let after = desk.edit(Edit::Stroke { from: Point::new(0, 0), to: Point::new(19, 9) });
    desk.session.close();
    let mut desk = desk.restarted();
    let [file] = recovery::left_behind(desk.folder.path()).try_into().unwrap();
    assert!(desk.ask(Command::Restore(file)).cells == after);
    assert_eq!([desk.ask(Command::Undo), desk.ask(Command::Reset)], [before, soup]);
}
