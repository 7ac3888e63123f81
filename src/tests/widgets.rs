//! The interface with no window: controls are found by their labels, and a real session carries them out.

use super::session::Desk;
use super::*;
use crate::app::Workbench;
use crate::app::dialog::Dialog;
use crate::render::Theme;
use crate::session::settings::Settings;
use crate::session::worker::{News, Survey};
use egui::{Key, Modifiers, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

type Window = Harness<'static, (Workbench, Desk)>;

fn window(world: Document) -> Window {
    window_of([1280.0, 720.0], world)
}

fn window_of(size: [f32; 2], world: Document) -> Window {
    let mut desk = Desk::new(world);
    let bench = Workbench::new(desk.session.status(), Settings::default());
    let frame = |ui: &mut egui::Ui, (bench, desk): &mut (Workbench, Desk)| {
        bench.outbox.drain(..).for_each(|command| _ = desk.ask(command));
        let status = desk.session.status();
        let survey = Survey {
            generation: status.generation.clone(),
            stats: desk.session.runner.kept_stats().unwrap(),
            minimap: None,
        };
        let news = News { status: Some(status), survey: Some(survey), events: desk.events(), ..News::default() };
        bench.absorb(news, ui.ctx());
        bench.ui(ui);
    };
    let mut window = Harness::builder().with_size(size).build_ui_state(frame, (bench, desk));
    window.run_steps(3);
    window
}

fn click(window: &mut Window, labels: &[&str]) {
    for label in labels {
        window.get_by_label(label).click();
        window.run_steps(4);
    }
}

fn fill_in(window: &mut Window, label: &str, text: &str) {
    window.get_by_role_and_label(Role::TextInput, label).focus();
    window.run_steps(2);
    window.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.event(egui::Event::Text(text.into()));
    window.run_steps(4);
}

fn press(window: &mut Window, key: Key) {
    window.key_press(key);
    window.run_steps(4);
}

fn press_with(window: &mut Window, modifiers: Modifiers, key: Key) {
    window.key_press_modifiers(modifiers, key);
    window.run_steps(4);
}

/// Answers for the system's file dialog.
fn reply(window: &mut Window, path: Option<&std::path::Path>) {
    let Some(Dialog::File(dialog)) = &mut window.state_mut().0.dialog else { panic!("no file is asked for") };
    dialog.hear(path.map(Into::into));
    window.run_steps(4);
}

fn world(window: &mut Window) -> Document {
    window.state_mut().1.world()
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
    click(&mut window, &["Reset", "Run"]);
    assert!(window.state().0.common.status.running && world(&mut window) == built_in("glider"));
    click(&mut window, &["Pause"]);
    fill_in(&mut window, "Go to generation", "4e3");
    press(&mut window, Key::Enter);
    assert!(world(&mut window).generation == 4000u32.into() && !window.state().0.common.status.running);
    click(&mut window, &["Timeline"]);
    assert!((1900..2100).contains(&u32::try_from(world(&mut window).generation).unwrap()));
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
    assert_eq!(window.state().0.common.status.engine.1, crate::EngineKind::Gpu);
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
    while window.state().0.panels.library.is_reading() {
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
    window.run_steps(4);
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
    let (life, high_life) = (blank("Life").rule, blank("B36/S23").rule);
    let mut window = window(built_in("glider"));
    let paste_straight_after = |window: &mut Window, key: Key| {
        let modifiers = Modifiers::COMMAND;
        window.input_mut().events.extend([
            egui::Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers },
            egui::Event::Paste("x = 3, y = 1, rule = B36/S23\n3o!".into()),
        ]);
        window.run_steps(4);
        assert!(window.state().0.canvas.hand.held.is_some());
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
    let settings = &window.state().0.common.settings;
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
    let path = window.state().1.folder.path().join("pulsar.gif");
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
        let path = window.state().1.folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        window.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path)));
        window.run_steps(4);
        assert!(world(&mut window).cells == built_in("blinker").cells);
    }
    window.get_by_label_contains("bad.rle:1: rule 'Nowhere'");
    assert!(window.state().0.common.settings.recent[0].ends_with("good.rle"));
}

#[test]
fn a_pinch_zooms_about_the_pointer() {
    let mut window = window(blank("Life"));
    window.hover_at([301.0, 203.0].into());
    window.run_steps(2);
    let (cell, zoom) = (window.state().0.canvas.hovered.clone(), window.state().0.canvas.view.camera.zoom);
    window.event(egui::Event::Zoom(4.0));
    window.run_steps(20);
    assert_eq!((&window.state().0.canvas.hovered, window.state().0.canvas.view.camera.zoom), (&cell, zoom + 2.0));
}

#[test]
fn saving_a_later_generation_over_an_opened_file_asks_first() {
    let mut window = window(blank("Life"));
    let path = window.state().1.folder.path().join("a.rle");
    std::fs::write(&path, "3o!").unwrap();
    window.state_mut().0.outbox.push(crate::session::Command::Open(path.clone()));
    press(&mut window, Key::Tab);
    for (answer, replaced) in [("Cancel", false), ("Replace", true)] {
        window.key_press_modifiers(Modifiers::COMMAND, Key::S);
        window.run_steps(4);
        window.get_by_label("a.rle holds generation 0, and the world is at generation 1.");
        click(&mut window, &[answer]);
        assert_eq!(std::fs::read_to_string(&path).unwrap().contains("Gen=1"), replaced);
    }
}

#[test]
fn a_name_from_the_systems_dialog_gets_an_extension_and_then_replaces_nothing_unasked() {
    let mut window = window(built_in("glider"));
    let typed = window.state().1.folder.path().join("glider");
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
fn the_toolbar_is_one_row_in_a_small_window() {
    for rule in ["Life", "WireWorld"] {
        let window = window_of([800.0, 600.0], blank(rule));
        let places =
            ["File", "Run", "Faster", "Draw", "Library", "Export"].map(|name| window.get_by_label(name).rect());
        assert!(places.iter().all(|place| place.bottom() < 40.0 && place.right() <= 800.0), "{places:?}");
        assert!(places.is_sorted_by(|a, b| a.right() <= b.left()), "{places:?}");
    }
}

#[test]
fn no_panel_is_wider_than_its_place() {
    let mut window = window_of([800.0, 600.0], built_in("glider"));
    for panel in ["Library", "Build", "World", "Look", "Info", "Export"] {
        click(&mut window, &[panel]);
        assert_eq!(window.state().0.canvas.view.camera.size[0], 464.0, "{panel}");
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
    let (mut window, glider) = (window(built_in("glider")), built_in("glider"));
    window.state_mut().0.canvas.selection.area = Some(Rect::new(-4, -4, 6, 6));
    click(&mut window, &["Build", "Nudge right", "Nudge right", "Nudge up", "Advance", "Shrink"]);
    let moved = run(&mut *reference(&glider), 1).moved(&Point::new(2, -1));
    assert_eq!(world(&mut window), Document { cells: moved.clone(), ..glider });
    assert_eq!(window.state().0.canvas.selection.area, moved.bounds());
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
    assert_eq!((window.ctx.zoom_factor(), window.state().0.common.settings.text_size), (1.5, 1.5));
}

#[test]
fn a_folder_of_ten_thousand_files_is_searched_and_browsed_with_few_rows_laid_out() {
    let mut window = window(blank("Life"));
    let folder = window.state().1.folder.path().join("lines");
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
fn gollys_patterns_are_in_the_library_by_themselves() {
    let mut window = window(blank("Life"));
    click(&mut window, &["Library"]);
    window.get_by_label_contains("Spaceships, ");
    fill_in(&mut window, "Search", "turing machine 3 state");
    wait_for(&mut window, "Stamp Turing-Machine-3-state.rle");
    click(&mut window, &["Turing-Machine-3-state.rle"]);
    assert!(window.state().0.title().starts_with("Turing-Machine-3-state.rle - "));
}

#[test]
fn restoring_one_recovery_leaves_the_others_within_reach() {
    let mut window = window(blank("Life"));
    for x in 0..2 {
        let desk = &mut window.state_mut().1;
        desk.edit(crate::session::Edit::Touch { cell: Point::new(x, 0), state: 1 });
        desk.ask(crate::session::Command::New);
    }
    click(&mut window, &["File", "Restore unsaved work ", "Restore"]);
    assert_eq!(cells(&world(&mut window).cells), [(1, 0, 1)]);
    click(&mut window, &["Restore"]);
    assert_eq!(cells(&world(&mut window).cells), [(0, 0, 1)]);
}
