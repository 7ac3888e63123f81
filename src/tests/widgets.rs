//! The interface with no window: controls are found by their labels, and a real session carries them out.

use super::desk::{Desk, open, touch};
use super::*;
use crate::app::Workbench;
use crate::app::action::Action;
use crate::app::dialog::Dialog;
use crate::render::Theme;
use crate::session::pump::Pump;
use crate::session::settings::Settings;
use crate::session::{Command, OnTabs, OnWorld, Source, Status, Time};
use egui::{Key, Modifiers, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

struct Parts {
    bench: Workbench,
    pump: Pump,
    folder: tempfile::TempDir,
}

type Window = Harness<'static, Parts>;

fn window(world: Document) -> Window {
    window_of([1280.0, 720.0], world)
}

fn window_of(size: [f32; 2], world: Document) -> Window {
    let Desk { mut session, folder } = Desk::new(world);
    let bench = Workbench::new(session.overview(), session.machine.memory.clone(), Settings::default());
    let frame = |ui: &mut egui::Ui, Parts { bench, pump, .. }: &mut Parts| {
        pump.turn(bench.outbox.take());
        bench.absorb(pump.session.machine.mailbox().take(), ui.ctx());
        let mut events = ui.input_mut(|input| std::mem::take(&mut input.events));
        bench.take_input(ui.ctx(), &mut events);
        ui.input_mut(|input| input.events = events);
        // egui has seen the keys already, and would move its focus for some.
        if !bench.is_typing(ui.ctx()) {
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }
        bench.ui(ui);
    };
    let parts = Parts { bench, pump: Pump::new(session), folder };
    let mut window = Harness::builder().with_size(size).build_ui_state(frame, parts);
    settle(&mut window);
    window
}

/// Runs frames until all that was asked for has been done.
fn settle(window: &mut Window) {
    window.run_steps(3);
    let is_done = |bench: &Workbench| {
        let status = bench.common.status();
        bench.is_idle() && status.heading_for.is_none() && (status.running || bench.common.is_surveyed())
    };
    while !is_done(&window.state().bench) {
        window.step();
    }
    window.step();
}

fn send(window: &mut Window, command: impl Into<Command>) {
    window.state_mut().bench.act(Action::send(command));
    settle(window);
}

fn status(window: &Window) -> &Status {
    window.state().bench.common.status()
}

fn tab_names(window: &Window) -> Vec<String> {
    window.state().bench.common.overview.tabs.iter().map(Status::name).collect()
}

fn type_in(window: &mut Window, text: &str) {
    window.event(egui::Event::Text(text.into()));
    settle(window);
}

fn click(window: &mut Window, labels: &[&str]) {
    for label in labels {
        window.get_by_label(label).click();
        settle(window);
    }
}

fn fill_in(window: &mut Window, label: &str, text: &str) {
    window.get_by_role_and_label(Role::TextInput, label).focus();
    window.run_steps(2);
    window.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.event(egui::Event::Text(text.into()));
    settle(window);
}

fn press(window: &mut Window, key: Key) {
    window.key_press(key);
    settle(window);
}

fn press_with(window: &mut Window, modifiers: Modifiers, key: Key) {
    window.key_press_modifiers(modifiers, key);
    settle(window);
}

/// Answers for the system's file dialog.
fn reply(window: &mut Window, path: Option<&std::path::Path>) {
    let Some(Dialog::File(dialog)) = &mut window.state_mut().bench.dialog else { panic!("no file is asked for") };
    dialog.hear(path.map(Into::into));
    settle(window);
}

fn world(window: &mut Window) -> Document {
    window.state_mut().pump.session.tab_mut().document().unwrap()
}

/// Waits for a job on another thread.
fn wait_for(window: &mut Window, text: &str) {
    for _ in 0..3000 {
        if window.query_all_by_label_contains(text).next().is_some() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
        window.step();
    }
    panic!("{text} never appeared");
}

#[test]
fn the_toolbar_runs_steps_and_goes_back() {
    let mut window = window(built_in("glider"));
    click(&mut window, &["Faster", "Faster", "Faster", "Step", "Back"]);
    window.get_by_label("step 4");
    assert_eq!(world(&mut window).generation, 3u8.into());
    click(&mut window, &["Edit", "Undo Ctrl+Z"]);
    assert!(world(&mut window).cells == built_in("glider").cells.moved(&Point::new(1, 1)));
    click(&mut window, &["Reset"]);
    assert_eq!(world(&mut window), built_in("glider"));
    click(&mut window, &["Run"]);
    assert!(status(&window).running && status(&window).generation > 0u8.into());
    click(&mut window, &["Pause"]);
    fill_in(&mut window, "Go to generation", "4e3");
    press(&mut window, Key::Enter);
    assert!(world(&mut window).generation == 4000u32.into() && !status(&window).running);
    click(&mut window, &["Timeline"]);
    assert!((1900..2100).contains(&u32::try_from(world(&mut window).generation).unwrap()));
}

#[test]
fn a_long_jump_shows_how_far_it_has_come() {
    let mut window = window(soup("B2/S", 1));
    send(&mut window, OnWorld::SetEngine(EngineKind::HashLife));
    fill_in(&mut window, "Go to generation", "16384");
    window.key_press(Key::Enter);
    while status(&window).generation < 512u32.into() {
        window.step();
    }
    let percent = &status(&window).generation * 100u8 / 16384u32;
    let label = window.get_by_label_contains("% to 16,384").value().unwrap();
    let shown: u8 = label.split('%').next().unwrap().trim().parse().unwrap();
    assert!(shown >= 2 && percent >= shown.into() && shown < 50, "{label}");
}

#[test]
fn a_rule_is_checked_as_it_is_typed_and_applied_in_place() {
    let mut window = window(built_in("glider"));
    click(&mut window, &["World"]);
    fill_in(&mut window, "Rule", "B39/S23");
    window.get_by_label_contains("9 is no count");
    assert!(window.get_by_label("Apply to these cells").accesskit_node().is_disabled());
    fill_in(&mut window, "Rule", "highlife");
    fill_in(&mut window, "Width", "40");
    click(&mut window, &["klein", "Apply to these cells", "gpu"]);
    let changed = world(&mut window);
    assert!(changed.rule_name() == "B36/S23:K40,512*" && changed.cells == built_in("glider").cells);
    assert_eq!(status(&window).engine, crate::EngineKind::Gpu);
    fill_in(&mut window, "Seed", "77");
    click(&mut window, &["Soup from this seed"]);
    assert!(
        world(&mut window).cells
            == half_soup(77).pattern(Rect::centred(40, 512).span_from(&Point::default()), &Budget::default()).unwrap()
    );
}

#[test]
fn a_library_pattern_is_found_turned_and_stamped() {
    let mut window = window(blank("Life"));
    click(&mut window, &["Library"]);
    // Golly's files are listed above the built-in patterns, which move down as those come in.
    while window.state().bench.panels.library.is_reading() {
        std::thread::sleep(std::time::Duration::from_millis(20));
        window.step();
    }
    fill_in(&mut window, "Search", "josh ship");
    assert!(window.query_by_label("Block").is_none());
    click(&mut window, &["Loafer"]);
    window.event(egui::Event::Text("x".into()));
    window.hover_at([400.0, 300.0].into());
    window.run_steps(2);
    window.drag_at([400.0, 300.0].into());
    window.drop_at([400.0, 300.0].into());
    settle(&mut window);
    let loafer = built_in("loafer").cells;
    assert!(
        world(&mut window).cells.moved_to(&Point::default())
            == loafer.oriented(crate::rule::Orientation::FLIP_X, &loafer.bounds().unwrap())
    );
    click(&mut window, &["Open Loafer"]);
    assert_eq!(world(&mut window), built_in("loafer"));
}

#[test]
fn a_paste_brings_its_rule_only_to_a_world_that_is_empty_at_that_moment() {
    let life = blank("Life").rule;
    let high_life = blank("B36/S23").rule;
    let mut window = window(built_in("glider"));
    let paste_straight_after = |window: &mut Window, key: Key| {
        let modifiers = Modifiers::COMMAND;
        window.input_mut().events.extend([
            egui::Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers },
            egui::Event::Paste("x = 3, y = 1, rule = B36/S23\n3o!".into()),
        ]);
        settle(window);
        assert!(window.state().bench.common.overview.hand.held.is_some());
        world(window).rule
    };
    press_with(&mut window, Modifiers::COMMAND, Key::A);
    press(&mut window, Key::Delete);
    assert!(world(&mut window).cells.is_empty());
    // Undo brings the glider back, and New empties the world again.
    assert_eq!(paste_straight_after(&mut window, Key::Z), life);
    wait_for(&mut window, "this pattern is for B36/S23, and the world's rule is B3/S23");
    assert_eq!(paste_straight_after(&mut window, Key::N), high_life);
}

#[test]
fn the_look_panel_changes_the_settings_and_help_lists_the_keys() {
    let mut window = window(blank("Life"));
    click(&mut window, &["Look", "classic", "age", "Population graph", "Help"]);
    let settings = &window.state().bench.common.settings;
    assert_eq!(
        (settings.theme, settings.colouring, settings.graph),
        (Theme::Classic, crate::render::Colouring::Age, true)
    );
    window.get_by_label("one generation back");
    press(&mut window, Key::Escape);
    assert!(window.query_by_label("one generation back").is_none());
}

#[test]
fn the_info_panel_tells_a_patterns_author_and_fate() {
    let mut window = window(built_in("acorn"));
    click(&mut window, &["Info", "What becomes of it?"]);
    window.get_by_label("Charles Corderman, 1971");
    wait_for(&mut window, "stabilises");
    window.get_by_label("5,206");
}

#[test]
fn a_gif_is_exported_and_a_file_is_not_replaced_unasked() {
    let mut window = window(built_in("pulsar"));
    let path = window.state().folder.path().join("pulsar.gif");
    std::fs::write(&path, "old").unwrap();
    click(&mut window, &["Export"]);
    wait_for(&mut window, "100 frames, 5.0 s");
    click(&mut window, &["Loop one period"]);
    wait_for(&mut window, "3 frames");
    click(&mut window, &["Save GIF…"]);
    fill_in(&mut window, "Name or path", path.with_extension("").to_str().unwrap());
    click(&mut window, &["Save"]);
    assert_eq!(std::fs::read(&path).unwrap(), b"old");
    click(&mut window, &["Save"]);
    wait_for(&mut window, "wrote");
    assert_eq!(gif::DecodeOptions::new().read_info(std::fs::File::open(path).unwrap()).unwrap().into_iter().count(), 3);
}

#[test]
fn a_dropped_file_opens_and_a_bad_one_shows_its_error() {
    #[derive(Debug)]
    struct Dropped(std::path::PathBuf);
    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &std::path::Path {
            &self.0
        }
        fn bytes(&self) -> Result<Vec<u8>, String> {
            std::fs::read(&self.0).map_err(|error| error.to_string())
        }
    }
    let mut window = window(blank("Life"));
    for (name, text) in [("good.rle", "3o!"), ("bad.rle", "x = 1, y = 1, rule = Nowhere\nA!")] {
        let path = window.state().folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        window.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path)));
        settle(&mut window);
        assert!(world(&mut window).cells == built_in("blinker").cells);
    }
    window.get_by_label_contains("bad.rle:1: rule 'Nowhere'");
    assert!(window.state().bench.common.settings.recent[0].ends_with("good.rle"));
}

#[test]
fn a_pinch_zooms_about_the_pointer() {
    let mut window = window(blank("Life"));
    window.hover_at([301.0, 203.0].into());
    window.run_steps(2);
    let cell = window.state().bench.canvas.hovered.clone();
    let zoom = window.state().bench.canvas.view.camera.zoom;
    window.event(egui::Event::Zoom(0.25));
    window.run_steps(20);
    assert_eq!(
        (&window.state().bench.canvas.hovered, window.state().bench.canvas.view.camera.zoom),
        (&cell, zoom - 2.0)
    );
}

#[test]
fn saving_a_later_generation_over_an_opened_file_asks_first() {
    let mut window = window(blank("Life"));
    let path = window.state().folder.path().join("a.rle");
    std::fs::write(&path, "3o!").unwrap();
    send(&mut window, open(&path));
    press(&mut window, Key::Tab);
    for (answer, replaced) in [("Cancel", false), ("Replace", true)] {
        window.key_press_modifiers(Modifiers::COMMAND, Key::S);
        settle(&mut window);
        window.get_by_label("a.rle holds generation 0, and the world is at generation 1.");
        click(&mut window, &[answer]);
        assert_eq!(std::fs::read_to_string(&path).unwrap().contains("Gen=1"), replaced);
    }
}

#[test]
fn a_name_from_the_systems_dialog_gets_an_extension_and_then_replaces_nothing_unasked() {
    let mut window = window(built_in("glider"));
    let typed = window.state().folder.path().join("glider");
    for is_there in [false, true] {
        press_with(&mut window, Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
        reply(&mut window, Some(&typed));
        assert!(typed.with_extension("rle").exists());
        assert_eq!(window.query_by_label_contains("That file exists").is_some(), is_there);
    }
    click(&mut window, &["Cancel"]);
    press_with(&mut window, Modifiers::COMMAND, Key::O);
    reply(&mut window, None);
    // Linux may have had no dialog to show, so there a path can still be typed.
    assert_eq!(window.query_by_label_contains("or type here").is_some(), cfg!(target_os = "linux"));
}

#[test]
fn the_bars_are_a_row_each_in_a_small_window_and_nothing_is_cut_off_by_large_text() {
    for rule in ["Life", "WireWorld"] {
        let mut window = window_of([800.0, 600.0], blank(rule));
        send(&mut window, OnTabs::Duplicate);
        let rows =
            [&["File", "Help", "New tab", "Stacked"][..], &["Run", "Faster", "Draw", "Select", "Library", "Export"]];
        for (names, bottom) in rows.into_iter().zip([40.0, 75.0]) {
            let places: Vec<_> = names.iter().map(|name| window.get_by_label(name).rect()).collect();
            assert!(places.iter().all(|place| place.bottom() < bottom && place.right() <= 800.0), "{places:?}");
            assert!(places.is_sorted_by(|a, b| a.right() <= b.left()), "{places:?}");
        }
        click(&mut window, &["Look", "200%"]);
        let places = rows.concat().iter().map(|name| window.get_by_label(name).rect()).collect::<Vec<_>>();
        assert!(places.iter().all(|place| place.right() <= 800.0), "{places:?}");
        assert!(places.iter().enumerate().all(|(at, a)| places[..at].iter().all(|b| !a.shrink(1.0).intersects(*b))));
    }
}

#[test]
fn no_panel_is_wider_than_its_place() {
    let mut window = window_of([800.0, 600.0], built_in("glider"));
    for panel in ["Library", "Build", "World", "Look", "Info", "Export"] {
        click(&mut window, &[panel]);
        assert_eq!(window.state().bench.canvas.view.camera.size[0], 464.0, "{panel}");
    }
}

#[test]
fn a_step_is_typed() {
    let mut window = window(built_in("gosper-gun"));
    click(&mut window, &["30 gen/s"]);
    fill_in(&mut window, "Generations a step", "30");
    press(&mut window, Key::Enter);
    click(&mut window, &["Step", "Step"]);
    assert_eq!(world(&mut window).generation, 60u8.into());
}

#[test]
fn the_build_panel_moves_rephases_names_and_stamps_a_selection() {
    let mut window = window(built_in("glider"));
    let glider = built_in("glider");
    send(&mut window, Command::Select(Some(Rect::new(-4, -4, 6, 6))));
    click(&mut window, &["Build", "Nudge right", "Nudge right", "Nudge up", "Advance", "Shrink"]);
    let moved = run(&mut *reference(&glider), 1).moved(&Point::new(2, -1));
    assert_eq!(world(&mut window), Document { cells: moved.clone(), ..glider });
    assert_eq!(status(&window).selection, moved.bounds());
    wait_for(&mut window, "3 × 3  ·  5 cells  ·  glider, period 4, c/4 diagonal");

    press_with(&mut window, Modifiers::COMMAND, Key::C);
    click(&mut window, &["Clipboard 1", "xor", "Put down"]);
    assert!(world(&mut window).cells.is_empty());
    click(&mut window, &["Nudge down", "Put down", "Drop"]);
    assert!(world(&mut window).cells == moved.moved(&Point::new(0, 1)));
}

#[test]
fn a_rule_is_told_in_words_and_changed_by_its_tick_boxes() {
    let mut window = window(built_in("glider"));
    click(&mut window, &["World"]);
    window.get_by_label_contains("A dead cell is born with 3 live neighbours.");
    click(&mut window, &["Birth with 6", "Survival with 2"]);
    assert_eq!(world(&mut window).rule_name(), "B36/S3");
    window.get_by_label_contains("born with 3 or 6 live neighbours");
    let rules = [(); 3].map(|()| {
        click(&mut window, &["Random rule"]);
        world(&mut window).rule_name()
    });
    assert!(rules.iter().all(|rule| rule.starts_with("B3")) && rules.iter().any(|rule| *rule != rules[0]));
}

#[test]
fn text_is_made_larger() {
    let mut window = window(blank("Life"));
    click(&mut window, &["Look", "150%"]);
    assert_eq!((window.ctx.zoom_factor(), window.state().bench.common.settings.text_size), (1.5, 1.5));
}

#[test]
fn a_folder_of_ten_thousand_files_is_searched_and_browsed_with_few_rows_laid_out() {
    let mut window = window(blank("Life"));
    let folder = window.state().folder.path().join("lines");
    std::fs::create_dir(&folder).unwrap();
    for length in 1..=10_000 {
        let comment = if length % 4000 == 7 { "A rare Émigré" } else { "A line" };
        std::fs::write(folder.join(format!("{length:05}.rle")), format!("#C {comment}\n{length}o!")).unwrap();
    }
    std::fs::write(folder.join("notes.txt"), "no pattern").unwrap();
    click(&mut window, &["Library", "Add folder…"]);
    reply(&mut window, Some(&folder));
    wait_for(&mut window, "lines, 10000 patterns");
    assert!((5..20).contains(&window.query_all_by_label_contains("Stamp 0").count()));
    fill_in(&mut window, "Search", "émigré rare");
    window.get_by_label("lines, 3 patterns");
    click(&mut window, &["00007.rle"]);
    for (key, population) in
        [(Key::PageDown, 4007u32), (Key::PageDown, 8007), (Key::PageDown, 8007), (Key::PageUp, 4007)]
    {
        press(&mut window, key);
        assert_eq!(world(&mut window).cells.population(), population.into());
    }
    click(&mut window, &["Remove lines"]);
    window.get_by_label("Nothing matches.");
}

#[test]
fn a_search_puts_the_closest_name_first_and_lists_twins_once() {
    let mut window = window(blank("Life"));
    let folder = window.state().folder.path().join("all");
    std::fs::create_dir(&folder).unwrap();
    for (name, text) in [
        ("a.rle", "#C Made of boojums\no!"),
        ("bigboojum.rle", "2o!"),
        ("boojum.cells", "!Name: Boojum\n....\n.OOO\n"),
        ("boojum.rle", "#C www.example.org/boojum\n#C Three in a row\n3o!"),
        ("boojumloop.cells", "OOOO\n"),
        ("boojumloop.rle", "5o!"),
    ] {
        std::fs::write(folder.join(name), text).unwrap();
    }
    let files = Vec::from_iter(crate::session::shelf::files(&folder, &Default::default()));
    assert_eq!(files[2].about, "Three in a row");
    click(&mut window, &["Library", "Add folder…"]);
    reply(&mut window, Some(&folder));
    wait_for(&mut window, "all, 5 patterns");
    fill_in(&mut window, "Search", "Boojum");
    click(&mut window, &["boojum.rle"]);
    for population in [4u32, 5, 2, 1] {
        press(&mut window, Key::PageDown);
        assert_eq!(world(&mut window).cells.population(), population.into());
    }
}

#[test]
fn random_rules_have_every_survival_count_and_no_birth_that_explodes() {
    let life = blank("Life").rule;
    let mut bits = (0..).map(|index| split_mix(1, index) as u16);
    let rules = Vec::from_iter((0..64).map(|_| life.live_map().unwrap().random_like(|| bits.next().unwrap())));
    for count in 0..=8 {
        assert!(rules.iter().any(|rule| rule.by_count(true)[count] == Some(true)));
        assert_eq!(rules.iter().any(|rule| rule.by_count(false)[count] == Some(true)), count >= 3);
    }
}

#[test]
fn gollys_patterns_are_in_the_library_by_themselves() {
    let mut window = window(blank("Life"));
    click(&mut window, &["Library"]);
    window.get_by_label_contains("Spaceships, ");
    fill_in(&mut window, "Search", "turing machine 3 state");
    wait_for(&mut window, "Stamp Turing-Machine-3-state.rle");
    click(&mut window, &["Turing-Machine-3-state.rle"]);
    assert!(window.state().bench.title().starts_with("Turing-Machine-3-state.rle - "));
}

#[test]
fn restoring_one_recovery_leaves_the_others_within_reach() {
    let mut window = window(blank("Life"));
    for x in 0..2 {
        let mut other = Desk::new(blank("Life"));
        other.edit(touch(x, 0));
        let other = other.ended(false);
        let [file] = crate::session::recovery::left_behind(other.folder.path()).try_into().unwrap();
        std::fs::copy(file, window.state().folder.path().join(format!("{x}.unsaved"))).unwrap();
    }
    click(&mut window, &["File", "Restore unsaved work ", "Restore"]);
    assert_eq!(cells(&world(&mut window).cells), [(1, 0, 1)]);
    click(&mut window, &["Restore"]);
    assert_eq!(cells(&world(&mut window).cells), [(0, 0, 1)]);
}

#[test]
fn closing_a_tab_asks_and_can_save_it_first() {
    let mut window = window(built_in("glider"));
    click(&mut window, &["New tab"]);
    send(&mut window, touch(0, 0));
    click(&mut window, &["Tab Glider", "Close untitled", "Cancel"]);
    assert_eq!((tab_names(&window).len(), status(&window).name()), (2, "untitled".into()));
    click(&mut window, &["Close untitled", "Save and close", "Cancel"]);
    let path = window.state().folder.path().join("dot.rle");
    press_with(&mut window, Modifiers::COMMAND, Key::S);
    reply(&mut window, Some(&path));
    assert_eq!(tab_names(&window), ["Glider", "dot.rle"]);

    send(&mut window, touch(1, 0));
    press_with(&mut window, Modifiers::COMMAND, Key::W);
    press(&mut window, Key::Enter);
    assert!(tab_names(&window) == ["Glider"] && std::fs::read_to_string(&path).unwrap().ends_with("2o!\n"));
    send(&mut window, touch(9, 9));
    click(&mut window, &["Close Glider", "Discard the edits"]);
    assert!(tab_names(&window) == ["untitled"] && world(&mut window).cells.is_empty());
}

#[test]
fn each_tab_has_its_view_unless_they_are_linked_and_a_drag_reorders_them() {
    let mut window = window(built_in("glider"));
    let zooms = |window: &Window| {
        let bench = &window.state().bench;
        bench.canvas.panes(&bench.common).iter().map(|shown| shown.pane.camera.zoom).collect::<Vec<_>>()
    };
    let close = zooms(&window);
    send(&mut window, OnTabs::OpenBeside(Source::BuiltIn("Gosper gun")));
    type_in(&mut window, "2");
    window.run_steps(20);
    press_with(&mut window, Modifiers::CTRL, Key::Tab);
    assert_eq!(zooms(&window), close);
    click(&mut window, &["Tabs", "Link their views ", "Side by side"]);
    assert_eq!(zooms(&window), [close[0], 1.0]);
    click(&mut window, &["Tabs", "Link their views "]);
    assert_eq!(zooms(&window), [close[0]; 2]);

    let [from, to] = ["Tab Glider", "Tab Gosper gun"]
        .map(|name| window.get_by_label(name).rect().left_center() + egui::vec2(9.0, 0.0));
    window.hover_at(from);
    window.drag_at(from);
    window.hover_at(from.lerp(to, 0.5));
    window.hover_at(to);
    settle(&mut window);
    window.drop_at(to);
    settle(&mut window);
    assert_eq!(tab_names(&window), ["Gosper gun", "Glider"]);
    type_in(&mut window, "\\");
    assert!(window.query_by_label("Tab Glider").is_none());
}

#[test]
fn the_palette_finds_a_command_by_a_few_letters() {
    let mut window = window(built_in("glider"));
    for letters in ["sel all", "flip top", "opn gosper gun", "theme paper"] {
        press_with(&mut window, Modifiers::COMMAND, Key::P);
        type_in(&mut window, letters);
        press(&mut window, Key::Enter);
    }
    assert_eq!(tab_names(&window), ["Glider", "Gosper gun"]);
    assert_eq!(window.state().bench.common.settings.theme, Theme::Paper);
    click(&mut window, &["Tab *Glider"]);
    assert!(world(&mut window).cells == parse("3o$2bo$bo!").cells);
}

#[test]
fn typed_numbers_go_where_they_say_and_an_error_lasts_until_a_good_entry() {
    let mut window = window(built_in("glider"));
    for (text, generation, is_wrong) in
        [("50", 50u8, false), ("x", 50, true), ("+100", 150, false), ("-25", 125, false)]
    {
        fill_in(&mut window, "Go to generation", text);
        press(&mut window, Key::Enter);
        assert_eq!(status(&window).generation, generation.into());
        assert_eq!(window.query_by_label_contains("no whole number").is_some(), is_wrong);
    }
    press_with(&mut window, Modifiers::SHIFT, Key::G);
    type_in(&mut window, "1e15");
    press(&mut window, Key::Enter);
    window.get_by_label_contains("is not two numbers");
    type_in(&mut window, " -7");
    press(&mut window, Key::Enter);
    assert_eq!(window.state().bench.canvas.view.camera.centre, Point::new(10i64.pow(15), -7));
    window.hover_at([640.0, 380.0].into());
    type_in(&mut window, "e");
    window.get_by_label("1,000,000,000,000,000");
}

#[test]
fn one_visit_to_the_far_future_leaves_the_timeline_usable() {
    let mut window = window(built_in("glider"));
    send(&mut window, crate::session::OnWorld::SetEngine(EngineKind::HashLife));
    send(&mut window, Time::GoTo(crate::count::parse("1e30").unwrap()));
    click(&mut window, &["Reset", "Timeline"]);
    assert!((400..600).contains(&u32::try_from(&status(&window).generation).unwrap()));
}

#[test]
fn a_fate_goes_with_an_edit_and_notes_are_typed() {
    let mut window = window(built_in("glider"));
    click(&mut window, &["Info", "What becomes of it?", "Step"]);
    window.get_by_label("spaceship");
    send(&mut window, touch(20, 20));
    assert!(window.query_by_label("spaceship").is_none());
    click(&mut window, &["Edit the name, author and comments…"]);
    fill_in(&mut window, "Name", "Dotted");
    click(&mut window, &["Apply"]);
    assert_eq!(world(&mut window).info.name.as_deref(), Some("Dotted"));
}

#[test]
fn pointing_at_another_menu_opens_it() {
    let mut window = window(built_in("glider"));
    click(&mut window, &["File"]);
    window.get_by_label("Edit").hover();
    settle(&mut window);
    assert!(window.query_by_label_contains("Undo").is_some() && window.query_by_label_contains("Quit").is_none());
}

#[test]
fn a_files_viewer_commands_set_its_view_and_leave_the_settings_alone() {
    let mut window = window(blank("Life"));
    let text = "#C [[ ZOOM 8 X 10 Y -2 THEME Inverse GRID OFF TRACK 1/4 1/4 ANGLE 30 ]]\nbo$2bo$3o!";
    send(&mut window, OnTabs::Open(Source::Text(text.into())));
    send(&mut window, Time::GoTo(40u8.into()));
    let Workbench { canvas, common, .. } = &window.state().bench;
    assert_eq!((&canvas.view.camera.centre, canvas.view.camera.zoom), (&Point::new(21, 9), 3.0));
    assert_eq!((common.look(1.0).theme, common.look(1.0).line_width), (Theme::Paper, 0.0));
    assert_eq!(common.settings, Settings::default());
    click(&mut window, &["Info"]);
    window.get_by_label("ANGLE");
}

#[test]
fn share_copies_a_link_to_the_address_that_is_typed() {
    let mut window = window(built_in("glider"));
    click(&mut window, &["Share"]);
    fill_in(&mut window, "Address of the page", "https://example.org/life/");
    window.get_by_label("Copy again").click();
    let mut copied = Vec::new();
    for _ in 0..6 {
        window.step();
        copied.extend(window.output().platform_output.commands.clone());
    }
    let [egui::OutputCommand::CopyText(link)] = &copied[..] else { panic!("{copied:?}") };
    assert!(link.starts_with("https://example.org/life/#pattern="), "{link}");
    let opened = crate::session::link::open(link, &Default::default()).unwrap();
    assert!(opened.start.document.cells == built_in("glider").cells);
    assert_eq!(opened.sight, Some(window.state().bench.canvas.view.sight()));
}

#[test]
fn on_a_phone_every_control_is_on_screen_and_a_panel_is_below_the_grid() {
    let mut window = window_of([390.0, 844.0], built_in("glider"));
    click(&mut window, &["Library"]);
    for label in ["Share", "Run", "Fit", "Select", "Export", "Timeline", "Search"] {
        let screen = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(390.0, 844.0));
        assert!(screen.contains_rect(window.get_by_label(label).rect()), "{label}");
    }
    let grid = window.state().bench.canvas.view.camera.size;
    assert!(grid[0] > 360.0 && grid[1] < 400.0, "{grid:?}");
}
