//! Scripts at work on a session's tabs.

use super::desk::{Desk, touch};
use super::*;
use crate::script::Ending;
use crate::session::pump::Pump;
use crate::session::{Command, Event, OnScript, OnTabs, ScriptLaunch, Time};
use std::time::Duration;

struct Scripted {
    pump: Pump,
    folder: tempfile::TempDir,
}

impl Scripted {
    fn new(world: Document) -> Scripted {
        let Desk { session, folder } = Desk::new(world);
        Scripted { pump: Pump::new(session), folder }
    }

    fn send(&mut self, command: impl Into<Command>) {
        self.pump.session.execute(command.into()).unwrap();
        while self.pump.session.tab().timeline.heading_for().is_some() {
            self.pump.turn([]);
        }
    }

    fn start(&mut self, name: &str, source: &str) {
        let path = self.folder.path().join(name);
        std::fs::write(&path, source).unwrap();
        self.send(OnScript::Run(
            ScriptLaunch { path, clipboard: String::new(), cursor: "Draw", preferences: Vec::new() }.into(),
        ));
    }

    fn wait_for<T>(&mut self, pick: impl Fn(Event) -> Option<T>) -> T {
        for _ in 0..60_000 {
            self.pump.turn([]);
            if let Some(found) = self.pump.session.machine.mailbox().take().events.into_iter().find_map(&pick) {
                return found;
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        panic!("the script never got there");
    }

    fn ending(&mut self) -> Ending {
        self.wait_for(|event| if let Event::ScriptEnded(ending) = event { Some(ending) } else { None })
    }

    fn run(&mut self, lua: &str) -> Ending {
        self.start("test.lua", &format!("local g = golly() {lua}"));
        self.ending()
    }

    fn world(&mut self) -> Document {
        self.pump.session.tab_mut().document().unwrap()
    }

    fn names(&mut self) -> Vec<String> {
        self.pump.session.overview().tabs.iter().map(|status| status.name()).collect()
    }
}

#[test]
fn a_whole_script_is_one_step_of_undo_however_it_ends() {
    let busy = "for i = 1, 4 do g.setcell(i, 30, 1) g.update() g.sleep(30) g.run(3) g.update() g.sleep(30) end";
    for ending in ["", "g.setrule('B36/S23:T90,90')", "g.new('other')", "g.select({0, 0, 5, 5}) g.cut() g.cut(nil + 1)"]
    {
        let mut window = Scripted::new(built_in("acorn"));
        window.send(Time::GoTo(10u8.into()));
        let before = window.world();
        let failed = matches!(window.run(&format!("{busy} {ending}")), Ending::Failed(_));
        assert_eq!(failed, ending.contains("nil"));
        let after = window.world();
        assert_ne!(after.cells, before.cells);
        window.send(Command::Undo);
        assert_eq!(window.world(), before, "{ending}");
        assert_eq!(window.names(), [before.info.name.clone().unwrap()]);
        assert!(!window.pump.session.overview().tabs[0].unsaved && window.pump.session.tab().selection().is_none());
        window.send(Command::Redo);
        assert_eq!(window.world(), after, "{ending}");
    }
}

#[test]
fn a_scripts_run_is_part_of_the_timeline() {
    let at = |generation: u64| run(&mut *reference(&built_in("acorn")), generation);
    let mut window = Scripted::new(built_in("acorn"));
    window.send(Time::GoTo(50u8.into()));
    assert_eq!(window.run("g.reset() g.run(20)"), Ending::Finished);
    assert_eq!(window.world().cells, at(20));
    assert!(!window.pump.session.overview().tabs[0].unsaved);
    window.send(Time::Back);
    assert_eq!(window.world().cells, at(19));

    // A new pattern that the script has run can be reset too.
    assert_eq!(window.run("g.new('') g.putcells(g.parse('3o!')) g.run(7)"), Ending::Finished);
    window.send(Time::Reset);
    assert_eq!(cells(&window.world().cells), [(0, 0, 1), (1, 0, 1), (2, 0, 1)]);

    // `reset` keeps what the user drew before running.
    window.send(touch(9, 9));
    window.send(Time::StepOne);
    assert_eq!(window.run("g.reset() assert(g.getpop() == '4')"), Ending::Finished);
}

#[test]
fn layers_are_tabs_and_no_unsaved_tab_is_deleted() {
    let mut window = Scripted::new(built_in("block"));
    window.send(touch(9, 9));
    window.send(OnTabs::New);
    let script = "g.dellayer() g.setname('kept') g.addlayer() g.setname('a') g.setcell(0, 0, 1) g.update() g.sleep(50)
        g.clone() g.setname('b') g.setcell(1, 0, 1) g.movelayer(2, 1) g.setlayer(0) g.dellayer()";
    assert_eq!(window.run(script), Ending::Finished);
    assert_eq!(window.names(), ["b", "a", "kept"]);
    for population in [2u8, 2, 5] {
        assert_eq!(window.world().cells.population(), population.into());
        window.send(OnTabs::ShowNext(1));
    }
}

#[test]
fn nothing_else_changes_the_tabs_until_esc_has_stopped_the_script() {
    for (name, source) in [
        ("spin.lua", "local g = golly() g.setcell(9, 9, 1) g.show('on') while true do end"),
        (
            "tidy.lua",
            "local g = golly() g.show('on') local _, why = pcall(g.sleep, 1e9) g.continue(why) g.setcell(9, 9, 1)",
        ),
        ("spin.py", "import golly as g\ng.setcell(9, 9, 1)\ng.show('on')\nwhile True: pass"),
        ("tidy.py", "import golly as g\ntry:\n  g.show('on')\n  g.sleep(10**9)\nfinally:\n  g.setcell(9, 9, 1)"),
    ] {
        let mut window = Scripted::new(built_in("block"));
        window.start(name, source);
        window.wait_for(|event| matches!(event, Event::ScriptSaid(_)).then_some(()));
        let refusal = window.pump.session.execute(touch(5, 5).into()).unwrap_err();
        assert!(refusal.to_string().contains("Esc stops it"));
        window.send(Command::Cancel);
        assert!(matches!(window.ending(), Ending::Stopped(_)), "{name}");
        assert_eq!(window.world().cells.population(), 5u8.into(), "{name}");
    }
}
