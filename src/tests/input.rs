//! Quick input gives what slow input does. The interface and the session take turns here, with no thread.

use super::desk::Desk;
use super::*;
use crate::app::Workbench;
use crate::session::pump::Pump;
use crate::session::settings::Settings;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, pos2};
use proptest::prelude::*;

struct Rig {
    context: egui::Context,
    bench: Workbench,
    pump: Pump,
    clipboard: String,
    frames: u32,
    /// The session has a turn after every so many frames.
    lag: u32,
    _folder: tempfile::TempDir,
}

impl Rig {
    fn new(lag: u32) -> Rig {
        let Desk { mut session, folder } = Desk::new(built_in("acorn"));
        let mut settings = Settings::default();
        // These come when they are ready, and a click on the minimap is rightly not one on the grid.
        settings.minimap = false;
        settings.preview = 0;
        settings.names = false;
        let bench = Workbench::new(session.overview(), session.machine.memory.clone(), settings);
        let context = egui::Context::default();
        let mut rig =
            Rig { context, bench, pump: Pump::new(session), clipboard: String::new(), frames: 0, lag, _folder: folder };
        rig.take(Vec::new());
        rig
    }

    fn frame(&mut self, events: Vec<Event>) {
        self.frames += 1;
        let screen_rect = Some(egui::Rect::from_min_size(Pos2::ZERO, egui::vec2(800.0, 600.0)));
        let mut input =
            egui::RawInput { screen_rect, events, time: Some(f64::from(self.frames) / 60.0), ..Default::default() };
        self.bench.absorb(self.pump.session.machine.mailbox().take(), &self.context);
        self.bench.take_input(&self.context, &mut input.events);
        let mut output = self.context.run_ui(input, |ui| self.bench.ui(ui));
        output.textures_delta.clear();
        for command in output.platform_output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                self.clipboard = text;
            }
        }
        self.bench.take_clipboard(|| self.clipboard.clone());
        if self.frames.is_multiple_of(self.lag) {
            self.pump.turn(self.bench.outbox.take());
        }
    }

    /// Gives it events in one frame, and waits until it has done with them.
    fn take(&mut self, events: Vec<Event>) {
        self.frame(events);
        let mut idle = 0;
        while idle < 4 {
            self.frame(Vec::new());
            idle = if self.bench.is_idle() && self.bench.common.is_surveyed() { idle + 1 } else { 0 };
        }
    }

    fn outcome(&mut self) -> impl PartialEq + std::fmt::Debug + use<> {
        let overview = self.pump.session.overview();
        let worlds: Vec<Document> = self.pump.session.tabs().iter_mut().map(|tab| tab.document().unwrap()).collect();
        let selections: Vec<_> = overview.tabs.into_iter().map(|tab| (tab.selection, tab.unsaved)).collect();
        let held = overview.hand.held.map(|held| (held.is_parked, held.at(&Point::default())));
        (worlds, selections, overview.current, held, self.clipboard.clone(), self.bench.canvas.tool)
    }
}

fn key(modifiers: Modifiers, key: Key, text: &str) -> Vec<Event> {
    let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
    let text = Some(Event::Text(text.into())).filter(|_| !text.is_empty());
    [event(true)].into_iter().chain(text).chain([event(false)]).collect()
}

fn drag(from: Pos2, to: Pos2) -> Vec<Event> {
    let button = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    vec![Event::PointerMoved(from), button(from, true), Event::PointerMoved(to), button(to, false)]
}

/// What a user does in one go.
fn gesture() -> impl Strategy<Value = Vec<Event>> {
    let plain = |name: Key, text: &str| key(Modifiers::NONE, name, text);
    let control = |name: Key| key(Modifiers::COMMAND, name, "");
    let typed =
        |opening: Vec<Event>, text: &str| [opening, vec![Event::Text(text.into())], plain(Key::Enter, "")].concat();
    let keys = vec![
        plain(Key::Space, " "),
        plain(Key::Backspace, ""),
        plain(Key::Escape, ""),
        plain(Key::Delete, ""),
        plain(Key::ArrowLeft, ""),
        plain(Key::F2, ""),
        plain(Key::F4, ""),
        plain(Key::F8, ""),
        plain(Key::F, "f"),
        plain(Key::S, "s"),
        plain(Key::X, "x"),
        plain(Key::B, "b"),
        plain(Key::OpenBracket, "["),
        vec![Event::Text(">".into())],
        key(Modifiers::ALT, Key::ArrowDown, ""),
        key(Modifiers::ALT, Key::Num1, ""),
        control(Key::A),
        control(Key::C),
        control(Key::X),
        control(Key::V),
        control(Key::Z),
        control(Key::N),
        control(Key::D),
        control(Key::Tab),
        [control(Key::A), control(Key::C), control(Key::V)].concat(),
        [control(Key::W), plain(Key::Escape, "")].concat(),
        typed(plain(Key::G, "g"), "+3"),
        typed(key(Modifiers::SHIFT, Key::S, "S"), "2 -1"),
        typed(control(Key::P), "duplicate"),
    ];
    let place = || (150..450u16, 150..450u16).prop_map(|(x, y)| pos2(x.into(), y.into()));
    prop_oneof![
        8 => prop::sample::select(keys),
        1 => place().prop_map(|at| drag(at, at)),
        2 => (place(), place()).prop_map(|(from, to)| drag(from, to)),
        // The toolbar's button for a step.
        1 => Just(drag(pos2(109.0, 47.0), pos2(109.0, 47.0))),
    ]
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn quick_input_gives_what_slow_input_does(gestures in prop::collection::vec(gesture(), 4..24), lag in 1..4u32) {
        let mut slow = Rig::new(1);
        let mut quick = Rig::new(lag);
        gestures.iter().for_each(|events| slow.take(events.clone()));
        quick.take(gestures.concat());
        prop_assert_eq!(quick.outcome(), slow.outcome());
    }
}

#[test]
fn keys_clicks_and_typing_in_one_frame_each_have_their_effect() {
    let mut rig = Rig::new(3);
    let step = drag(pos2(109.0, 47.0), pos2(109.0, 47.0));
    let go_to =
        [key(Modifiers::NONE, Key::G, "g"), vec![Event::Text("+10".into())], key(Modifiers::NONE, Key::Enter, "")];
    rig.take([step.clone(), step.clone(), key(Modifiers::COMMAND, Key::D, ""), go_to.concat(), step].concat());
    let generations: Vec<_> = rig.pump.session.overview().tabs.into_iter().map(|tab| tab.generation).collect();
    assert_eq!(generations, [2u8.into(), 13u8.into()]);
}
