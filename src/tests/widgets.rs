//! The interface with no window: controls are found by their labels, and a real session carries them out.

use super::session::Desk;
use super::*;
use crate::app::Workbench;
use crate::render::Theme;
use crate::session::settings::Settings;
use crate::session::worker::{News, Survey};
use egui::{Key, Modifiers, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

type Window = Harness<'static, (Workbench, Desk)>;

fn window(world: Document) -> Window {
    let mut desk = Desk::new(world);
    let bench = Workbench::new(desk.session.status(), Settings::default());
    let frame = |ui: &mut egui::Ui, (bench, desk): &mut (Workbench, Desk)| {
        bench.outbox.drain(..).for_each(|command| _ = desk.ask(command));
        let status = desk.session.status();
        let survey = Survey {
            generation: status.generation.clone(),
            stats: desk.session.runner.engine.stats().unwrap(),
            minimap: None,
        };
        bench.absorb(News { status: Some(status), survey: Some(survey), frame: None, events: desk.events() }, ui.ctx());
        bench.ui(ui);
    };
    let mut window = Harness::builder().with_size([1280.0, 720.0]).build_ui_state(frame, (bench, desk));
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

fn world(window: &mut Window) -> Document {
    window.state_mut().1.world()
}

/// Waits for a job on another thread.
fn wait_for(window: &mut Window, text: &str) {
    for _ in 0..3000 {
        if window.query_by_label_contains(text).is_some() {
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
    click(&mut window, &["+", "+", "+", "Step", "Back"]);
    window.get_by_label("step 4");
    assert_eq!(world(&mut window).generation, 3u8.into());
    click(&mut window, &["Edit", "Undo Ctrl+Z"]);
    assert!(world(&mut window).cells == built_in("glider").cells.moved(&Point::new(1, 1)));
    click(&mut window, &["Reset", "Run"]);
    assert!(window.state().0.status.running && world(&mut window) == built_in("glider"));
    click(&mut window, &["Pause"]);
    fill_in(&mut window, "Go to generation", "4e3");
    press(&mut window, Key::Enter);
    assert!(world(&mut window).generation == 4000u32.into() && !window.state().0.status.running);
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
    assert_eq!(window.state().0.status.engine.1, crate::EngineKind::Gpu);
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
fn the_look_panel_changes_the_settings_and_help_lists_the_keys() {
    let mut window = window(blank("Life"));
    click(&mut window, &["Look", "classic", "trail", "Population graph", "Help"]);
    let settings = &window.state().0.settings;
    assert_eq!(
        (settings.theme, settings.colouring, settings.graph),
        (Theme::Classic, crate::render::Colouring::Trail, true)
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
    click(&mut window, &["Export", "Save GIF…"]);
    fill_in(&mut window, "File name or path", path.with_extension("").to_str().unwrap());
    click(&mut window, &["Save"]);
    assert_eq!(std::fs::read(&path).unwrap(), b"old");
    click(&mut window, &["Save"]);
    wait_for(&mut window, "wrote");
    assert_eq!(
        gif::DecodeOptions::new().read_info(std::fs::File::open(path).unwrap()).unwrap().into_iter().count(),
        100
    );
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
    assert!(window.state().0.settings.recent[0].ends_with("good.rle"));
}

#[test]
fn a_pinch_zooms_about_the_pointer() {
    let mut window = window(blank("Life"));
    window.hover_at([301.0, 203.0].into());
    window.run_steps(2);
    let (cell, zoom) = (window.state().0.canvas.hovered.clone(), window.state().0.canvas.camera.zoom);
    window.event(egui::Event::Zoom(4.0));
    window.run_steps(20);
    assert_eq!((&window.state().0.canvas.hovered, window.state().0.canvas.camera.zoom), (&cell, zoom + 2.0));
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
fn the_systems_dialog_gets_an_extension_and_its_absence_is_said() {
    use crate::app::dialog::{Answer, FileDialog, Purpose};
    let (folder, slowly) = (tempfile::tempdir().unwrap(), std::time::Duration::from_secs(5));
    let (typed, meant) = (folder.path().join("glider"), folder.path().join("glider.rle"));
    let mut dialog = FileDialog::new(Purpose::Save, None);
    assert_eq!(dialog.hear(Some(typed.clone()), slowly), Answer::Chosen(meant.clone()));
    std::fs::write(&meant, "o!").unwrap();
    assert_eq!(dialog.hear(Some(typed), slowly), Answer::Waiting);
    assert_eq!(dialog.hear(None, Default::default()), Answer::Waiting);
    let shown = Harness::new_ui(move |ui| _ = dialog.show(ui.ctx()));
    shown.get_by_label_contains("That file exists");
    shown.get_by_label_contains("The system has no file dialog");
}
