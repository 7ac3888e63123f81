//! The session, with no window: edits, time, files and recovery.

use super::desk::{Desk, open, stamp, touch};
use super::*;
use crate::engine::EngineKind;
use crate::rule::Orientation;
use crate::session::settings::Settings;
use crate::session::{
    Command, Edit, Event, OnFile, OnHand, OnSelection, OnTabs, OnWorld, Reply, Source, Time, Transform, recovery,
};
use proptest::prelude::*;
use std::time::Duration;

fn area() -> impl Strategy<Value = Rect> + Clone {
    (-20..20i64, -20..20i64, 0..15i64).prop_map(|(x, y, side)| Rect::new(x, y, x + side, y + side / 2))
}

fn command() -> impl Strategy<Value = Command> {
    let fixed: Vec<Command> = vec![
        Time::StepOne.into(),
        Time::Back.into(),
        Time::Reset.into(),
        OnSelection::Fill(half_soup(1)).into(),
        OnSelection::AdvanceOutside.into(),
        OnSelection::ClearOutside.into(),
        OnSelection::Cut.into(),
        OnSelection::Invert.into(),
        OnSelection::Tile { gap: Point::new(1, 0) }.into(),
        Transform::Orient(Orientation::CLOCKWISE).into(),
        Transform::Nudge(Point::new(1, 0)).into(),
        Transform::Advance.into(),
        Edit::Shift(Point::new(3, -2)).into(),
        OnWorld::SetRule(blank("B36/S23").rule, Grid::PLANE).into(),
        OnWorld::SetGeneration(7u8.into()).into(),
        OnWorld::SetNotes { name: "A name".into(), author: String::new(), comments: "A\nB".into() }.into(),
    ];
    prop_oneof![
        12 => prop::sample::select(fixed),
        1 => (0..80u32).prop_map(|generation| Time::GoTo(generation.into()).into()),
        1 => area().prop_map(|area| Edit::Touch { cell: area.corner(), state: 1 }.into()),
        1 => area().prop_map(|area| Edit::Flood { cell: area.corner(), state: 1 }.into()),
        1 => area().prop_map(|area| Edit::Line { from: area.corner(), to: area.far_corner(), state: 1 }.into()),
    ]
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn undo_and_redo_retrace_any_mixture_of_edits_and_runs(
        selection in area(),
        commands in prop::collection::vec(command(), 1..14),
    ) {
        let mut desk = Desk::new(soup("B3/S23", 1));
        desk.ask(Command::Select(Some(selection)));
        let mut after = |command: Command| {
            // One that is refused changes nothing, and so is no step.
            _ = desk.reply(command);
            (desk.world(), desk.status().selection)
        };
        let mut states = vec![after(Command::Undo)];
        states.extend(commands.into_iter().map(&mut after));
        let steps = states.len();
        states.dedup();
        for (command, backwards) in [(Command::Undo, true), (Command::Redo, false), (Command::Undo, true)] {
            let mut seen = vec![after(Command::Time(Time::Run(false)))];
            seen.extend((0..steps).map(|_| after(command.clone())));
            seen.dedup();
            if backwards {
                seen.reverse();
            }
            prop_assert_eq!(&seen, &states);
        }
    }
}

#[test]
fn the_timeline_replays_edits_where_they_were_made() {
    for &engine in EngineKind::ALL {
        let mut desk = Desk::with(built_in("r-pentomino"), &options().with_engine(engine));
        let before = desk.ask(Time::GoTo(19u8.into()));
        desk.ask(Time::StepOne);
        let edited = Document { cells: desk.edit(stamp("block", -9, 0)), ..built_in("r-pentomino") };
        let end = desk.ask(Time::GoTo(50u8.into()));
        assert!(end.cells == run(&mut *reference(&edited), 30));
        assert_eq!(desk.ask(Time::Scrub { generation: 19u8.into(), starts: true }), before);
        assert_eq!(desk.ask(Time::Scrub { generation: 50u8.into(), starts: false }), end);
        assert!(desk.ask(Time::Back).cells == run(&mut *reference(&edited), 29));
        assert_eq!(desk.ask(Time::Reset), built_in("r-pentomino"));
    }
}

#[test]
fn snapshots_keep_to_their_ceiling_and_shorten_the_way_back() {
    use crate::session::tab::history::{Beginning, History};
    let mut history = History::new(blank("Life").into(), Beginning::Scratch);
    history.set_ceiling(200_000);
    for generation in 1..=500u32 {
        history.add_snapshot(Document {
            generation: (generation * 10).into(),
            ..soup("B3/S23:T200,200", generation.into())
        });
        assert!(history.bytes() <= 200_000);
    }
    let restart = history.route(None, &history.moment(4995u32.into())).restart;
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
    desk.ask(Time::Run(true));
    desk.session.work(Duration::from_millis(1));
    assert_eq!(desk.edit(stamp("block", 9, 9)).population(), 7u8.into());
    assert!(desk.status().running);
    let undone = desk.ask(Command::Undo);
    assert_eq!((undone.generation, undone.cells.population()), (1u8.into(), 3u8.into()));
}

#[test]
fn selections_are_copied_turned_and_pasted_round_a_torus() {
    let mut desk = Desk::new(Document { cells: parse("3o$o!").cells, ..blank("B3/S23:T20,20") });
    let area = Rect::new(0, 0, 2, 1);
    desk.ask(Command::Select(Some(area.clone())));
    assert_eq!(desk.reply(OnSelection::Copy), Ok(Reply::Copied("x = 3, y = 2, rule = B3/S23\n3o$o!\n".into())));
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
        (open(bad), "bad.rle:2: state 3"),
        (OnFile::SaveAs(desk.folder.path().join("missing/a.rle")).into(), "folder does not exist"),
        (OnWorld::SetEngine(EngineKind::HashLife).into(), "infinite plane only"),
    ] {
        assert!(desk.refusal(command).contains(cause), "{cause}");
        assert_eq!(desk.world(), world);
    }
}

#[test]
fn running_out_of_memory_stops_the_run_and_the_world_can_be_saved() {
    let mut desk =
        Desk::with(soup("B2/S", 1), &Options { budget: within(1 << 20), ..options().with_engine(EngineKind::Cpu) });
    let stopped = desk.ask(Time::GoTo(100_000u32.into()));
    let path = desk.folder.path().join("a.rle");
    assert!(desk.failure().contains("out of memory"));
    desk.ask(OnFile::SaveAs(path.clone()));
    assert_eq!(format::read_file(&path, &Rules::default(), &Budget::default()).unwrap().into_document(), stopped);
}

#[test]
fn a_lost_device_is_told_and_the_world_comes_back_on_the_cpu() {
    let options = Options::default().with_engine(EngineKind::Gpu);
    let world = soup("B3/S23:T200,200", 1);
    let mut desk = Desk::with(world.clone(), &options);
    let before = desk.ask(Time::GoTo(40u8.into()));
    options.gpu().unwrap().device.destroy();
    assert_eq!(desk.ask(Time::StepOne), before);
    assert!(desk.failure().contains("device was lost") && desk.status().engine == EngineKind::Cpu);
    desk.session.close();
    drop(desk.session);
    assert_eq!(recovery::preview(&recovery::left_behind(desk.folder.path())[0], &Budget::default()).unwrap().0, before);
}

#[test]
fn unsaved_edits_are_left_for_the_next_window_until_they_are_saved() {
    let mut desk = Desk::new(built_in("glider"));
    let edited = desk.edit(touch(9, 9));
    desk.session.close();
    assert!(recovery::left_behind(desk.folder.path()).is_empty(), "an open window's file is its own");
    let Desk { session, folder, .. } = desk;
    drop(session);
    let mut next = Desk::new(blank("Life"));
    let [file] = recovery::left_behind(folder.path()).try_into().unwrap();
    assert!(next.ask(OnTabs::Restore(file.clone())).cells == edited && next.status().unsaved);
    next.ask(OnFile::SaveAs(folder.path().join("a.rle")));
    assert!(!file.exists() && !next.status().unsaved);
}

#[test]
fn settings_persist_and_a_file_that_cannot_be_read_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.json");
    let mut settings = Settings::default();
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
    let world = desk.ask(OnTabs::Restore(file));
    assert_eq!(cells(&world.cells.xor(&run(&mut *reference(&start), 3))), [(3, -4, 1)]);
    assert_eq!((world.generation, world.rule, world.info), (3u8.into(), start.rule, start.info));
    assert!(desk.status().path.unwrap().ends_with("wire.rle"));
}

#[test]
fn the_first_recovery_file_opens_whole() {
    // A glider, four generations on, with one cell added.
    let mut desk = Desk::new(blank("Life"));
    let file = desk.folder.path().join("1.unsaved");
    std::fs::copy(stored("recovery-1.unsaved"), &file).unwrap();
    let world = desk.ask(OnTabs::Restore(file));
    let status = desk.status();
    let added = world.cells.xor(&run(&mut *reference(&built_in("glider")), 4));
    assert_eq!((world.generation, added.population(), world.info), (4u8.into(), 1u8.into(), built_in("glider").info));
    assert!(status.unsaved && status.path.unwrap().ends_with("glider.rle"));
}

#[test]
fn the_first_list_of_tabs_opens_whole() {
    // Side by side: a glider four generations on, a duplicate with its box selected and inverted, and an empty tab.
    let mut desk = Desk::new(blank("Life"));
    for file in stored("tabs-1").read_dir().unwrap().flatten() {
        std::fs::copy(file.path(), desk.folder.path().join(file.file_name())).unwrap();
    }
    desk.ask(OnTabs::Reopen { replaces: true });
    let glider = run(&mut *reference(&built_in("glider")), 4);
    let area = Rect::new(1, 1, 3, 3);
    let overview = desk.session.overview();
    assert_eq!((overview.current, overview.layout.arrangement), (1, crate::session::Arrangement::SideBySide));
    let states = Vec::from_iter(overview.tabs.into_iter().map(|tab| (tab.generation, tab.unsaved, tab.selection)));
    assert_eq!(states, [(4u8.into(), false, None), (4u8.into(), true, Some(area.clone())), (0u8.into(), false, None)]);
    let worlds = Vec::from_iter(desk.session.tabs().iter_mut().map(|tab| tab.document().unwrap().cells));
    assert_eq!(worlds[0], glider);
    assert_eq!((worlds[1].population(), worlds[1].xor(&glider).population()), (4u8.into(), 9u8.into()));
    assert!(worlds[2].is_empty());
    assert_eq!(desk.ask(Command::Undo).cells, glider);
}

#[test]
fn a_paste_counts_the_cells_that_the_rule_has_no_state_for() {
    let mut desk = Desk::new(soup("B36/S23", 1));
    desk.ask(OnHand::PickUp(Source::Text("x = 5, y = 1, rule = WireWorld\nAB3C!".into())));
    assert!(
        desk.heard(|event| matches!(event, Event::Notice(text) if text.contains("4 cells in states that it lacks")))
    );
}

#[test]
fn a_soup_and_a_stroke_come_back_as_they_were_made() {
    let mut desk = Desk::new(blank("Life"));
    let request = crate::source::Request { size: Some((50, 40)), seed: Some(1), ..Default::default() };
    let soup = desk.ask(OnTabs::Soup(request.into()));
    let before = desk.ask(Time::GoTo(20u8.into()));
    desk.edit(Edit::Touch { cell: Point::new(0, 0), state: 1 });
    let after = desk.edit(Edit::Stroke { from: Point::new(0, 0), to: Point::new(19, 9) });
    let mut desk = desk.ended(false);
    let [file] = recovery::left_behind(desk.folder.path()).try_into().unwrap();
    assert!(desk.ask(OnTabs::Restore(file)).cells == after);
    assert_eq!([desk.ask(Command::Undo), desk.ask(Time::Reset)], [before, soup]);
}
