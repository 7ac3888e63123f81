//! `vastlife script`. The expected values are those of Golly's own window, which runs the same Lua under Xvfb.
#![cfg(all(target_os = "linux", feature = "lua"))]

use super::window::{Desktop, Running};
use super::*;
use std::io::{BufRead, BufReader};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/command/scripts").join(name)).unwrap()
}

/// A folder with a fixture, and a program that is ready to run that with some settings.
fn prepared(program: &[&str], script: &str, settings: &[(&str, &str)]) -> (Place, Command) {
    let place = Place::new();
    place.write(script, fixture(script));
    let mut command = place.program(program[0]);
    command.args(&program[1..]).arg(place.path(script)).envs(settings.iter().copied());
    command.env("HOME", place.path("")).env("LOG", place.path("log"));
    (place, command)
}

/// The folder in which vastlife has run a fixture.
fn in_vastlife(script: &str, settings: &[(&str, &str)]) -> Place {
    let (place, mut command) = prepared(&[env!("CARGO_BIN_EXE_vastlife"), "script"], script, settings);
    succeeded(command.output().unwrap());
    place
}

/// The same for Golly. Now and then its own use of the clipboard fails an assertion, and it is then started again.
fn in_golly(script: &str, settings: &[(&str, &str)]) -> Place {
    for _ in 0..10 {
        let desktop = Desktop::new();
        let (place, mut command) = prepared(&["timeout", "300", "/usr/games/golly"], script, settings);
        let mut golly = Running(command.env("DISPLAY", &desktop.display).stderr(Stdio::piped()).spawn().unwrap());
        if !BufReader::new(golly.0.stderr.take().unwrap()).lines().any(|line| line.unwrap().contains("assert \"")) {
            return place;
        }
    }
    panic!("Golly never got through {script}");
}

fn assert_same_lines(found: &str, expected: &str, what: &str) {
    assert!(expected.lines().last().is_some_and(|last| last.starts_with("end")), "{what}: Golly did not finish");
    let lines: Vec<&str> = expected.lines().collect();
    for (at, (found, expected)) in found.lines().zip(&lines).enumerate() {
        assert_eq!(found, *expected, "{what}, line {}, after\n{}", at + 1, lines[at.saturating_sub(16)..at].join("\n"));
    }
    assert_eq!(found.lines().count(), lines.len(), "{what}");
}

#[test]
fn random_calls_give_gollys_results_from_lua_and_from_python() {
    for seed in ["1", "2", "3", "4", "5", "6"] {
        let settings = [("SEED", seed), ("CALLS", "500")];
        let gollys = in_golly("random_calls.lua", &settings);
        let expected = gollys.read("log");
        let found = in_vastlife("random_calls.lua", &settings).read("log");
        assert_same_lines(&found, &expected, &format!("Lua, seed {seed}"));
        let found = in_vastlife("replay.py", &[("CALLS", gollys.path("log").to_str().unwrap())]).read("log");
        assert_same_lines(&found, &expected, &format!("Python, seed {seed}"));
    }
}

#[test]
fn gollys_own_scripts_leave_what_they_leave_in_golly() {
    let gollys = in_golly("gollys_own.lua", &[]);
    let ours = in_vastlife("gollys_own.lua", &[]);
    let found = ours.read("log");
    assert_same_lines(&found, &gollys.read("log"), "Golly's scripts");
    assert_eq!(std::fs::read(ours.path("log.gif")).unwrap(), std::fs::read(gollys.path("log.gif")).unwrap());
    // Every other script needs the overlay.
    for file in
        std::fs::read_dir("/usr/share/golly/Scripts/Lua").unwrap().flatten().filter(|file| file.path().is_file())
    {
        let name = file.file_name().into_string().unwrap().replace(".lua", "");
        let source = String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into_owned();
        let needs_overlay = ["overlay", "oplus", "NewCA"].iter().any(|word| source.contains(word));
        assert_eq!(found.contains(&format!("{name}: ended\n")), !needs_overlay, "{name}");
    }
    ours.fails("script hexgrid.lua --rule B2/S34H", 1, "vastlife has no overlay");
}

#[test]
fn questions_are_answered_from_options_and_then_from_standard_input() {
    let place = Place::new();
    let expected = place.ok("run r-pentomino -g 1103 --out -");
    assert_eq!(place.ok("script goto.lua r-pentomino --answer 1,103 --out -"), expected);
    assert_eq!(succeeded(place.shell("echo 1103 | $VASTLIFE script goto.lua r-pentomino --out -")), expected);
    place.fails("script goto.lua r-pentomino", 1, "no answer was given to 'Enter the desired generation");
    place.write("ask.py", "import golly as g\nprint(g.getstring('a', 'usual'), input('b'), g.savechanges('c', ''))");
    assert_eq!(succeeded(place.shell("printf 'two\\nNo\\n' | $VASTLIFE script ask.py --answer ''")), "usual two no\n");
    let unused = place.command("script density.lua block --answer 5").output().unwrap();
    assert!(String::from_utf8_lossy(&unused.stderr).contains("never asked for '5'"));
}

#[test]
fn a_script_gets_its_world_selection_clipboard_and_events_from_options() {
    let place = Place::new();
    let population = |line: &str| {
        succeeded(place.shell(&format!("$VASTLIFE script {line} --out out.rle")));
        place.json("run out.rle -g 0")["population"].as_u64().unwrap()
    };
    assert_eq!(population("invert.lua glider --select all"), 4);
    assert_eq!(population("invert.lua --size 7x5 --select all"), 35);
    assert_eq!(population("tile-with-clip.lua --select 0,0,8,5 --clipboard glider"), 30);
    place.write("ring.rle", "4o$o2bo$4o!");
    assert_eq!(population("flood-fill.lua ring.rle --event 'click 1 1 left none'"), 12);
    place.write("fill.lua", "g = golly() g.select({0, 0, 30, 30}) g.randfill(30) g.show(g.hash(g.getselrect()))");
    assert_eq!(place.ok("script fill.lua --seed 1"), place.ok("script fill.lua --seed 1"));
    assert_ne!(place.ok("script fill.lua --seed 1"), place.ok("script fill.lua --seed 2"));
    place.fails("script invert.lua glider", 1, "There is no selection");
    place.fails("script invert.lua --size 8 --select 0,0,9,9", 2, "outside the grid");
    place.fails("script fill.lua --out fill.lua", 2, "fill.lua");
}

#[test]
fn an_error_names_the_scripts_line_and_leaves_no_output() {
    let place = Place::new();
    for (name, source, cause) in [
        ("a.lua", "local g = golly()\n\ng.cut()", "a.lua:3: cut error: no selection."),
        ("a.lua", "\u{feff}#!/usr/bin/lua\r\nlocal x = nil + 1\r\n", "a.lua:2: attempt to perform arithmetic"),
        ("a.lua", "if then", "a.lua:1: unexpected symbol"),
        ("a.lua", "\ngolly().setcell(0.5, 0, 1)", "a.lua:2: bad argument #1 to 'setcell'"),
        ("a.lua", "\ngolly().setcell({}, 0, 1)", "a.lua:2: bad argument #1"),
        ("a.lua", "golly().sound('play')", "vastlife has no sound"),
        (
            "a.lua",
            "local g = golly()\nlocal _, why = pcall(function() g.flip(0) end)\ng.continue(why)",
            "a.lua:2: flip error",
        ),
        ("a.lua", "golly().open('a.lua')", "scripts have opened each other"),
        ("a.py", "import golly as g\ng.getpop()\ng.setcell(0, 0, 2)", "a.py:3: State value is out of range."),
        ("a.py", "def f():\n    return 1 / 0\nf()", "a.py:2: ZeroDivisionError"),
        ("a.py", "\nprint 'old'", "a.py:2: SyntaxError"),
        ("a.py", "import os\nos._exit(3)", "exit status: 3"),
    ] {
        place.write(name, source);
        place.fails(&format!("script {name} --out out.rle"), 1, cause);
        assert!(!place.path("out.rle").exists(), "{source}");
    }
    place.write("a.lua", "require 'gplus.objects'");
    place.write("a.py", "import glife");
    for (name, package) in [("a.lua", "gplus.objects"), ("a.py", "glife")] {
        let output = place.command(&format!("script {name}")).env("GOLLYDIR", place.path("")).output().unwrap();
        failed(output, 1, &format!("{name}:1: {package} is a part of Golly"));
    }
    place.fails("script a.py --python no-such-python", 1, "no-such-python cannot be started");
    place.fails("script missing.lua", 2, "there is no such file");
}

#[test]
fn nothing_waits_for_ever_and_a_stopped_script_keeps_its_cells() {
    let place = Place::new();
    place.fails("script draw-lines.lua", 1, "waits for a key or a click");
    place.write("on.lua", "local g = golly() g.setcell(1, 2, 1) while true do g.getpop() end");
    place.write("on.py", "import golly as g\ng.setcell(1, 2, 1)\nwhile True: g.getpop()");
    for name in ["on.lua", "on.py"] {
        place.fails(&format!("script {name} --seconds 3 --out {name}.rle"), 2, "time ran out");
        assert_eq!(place.json(&format!("run {name}.rle -g 0"))["population"], 1);
    }
    place.write("deaf.lua", "while true do end");
    place.write("deaf.py", "while True: pass");
    ["deaf.lua", "deaf.py"]
        .iter()
        .for_each(|name| place.fails(&format!("script {name} --seconds 0.5"), 2, "time ran out"));
}

#[test]
fn paths_and_packages_count_from_the_scripts_folder() {
    let place = Place::new();
    std::fs::create_dir_all(place.path("my tools/Scripts/Python/glife")).unwrap();
    place.write("my tools/Scripts/Python/glife/__init__.py", "import golly\nblock = golly.parse('2o$2o!')");
    place.write("my tools/helper.lua", "return io.open('data.txt'):read('a')");
    place.write("my tools/data.txt", "3o!");
    place.write("my tools/json.py", "raise SystemExit('this is not the standard module')");
    place.write(
        "my tools/inner.py",
        "import golly as g, glife\ng.putcells(glife.block, 9, 9)\nopen('wrote', 'w').close()",
    );
    place.write(
        "my tools/outer.lua",
        "local g = golly() g.putcells(g.parse((require 'helper'))) g.open('inner.py') g.save('all.x', 'mc.gz') print(g.getpop())",
    );
    let output = place.command("script").arg("my tools/outer.lua").env("GOLLYDIR", place.path("my tools")).output();
    assert_eq!(succeeded(output.unwrap()), "7\n");
    assert!(place.path("my tools/wrote").exists());
    assert!(succeeded(place.shell("zcat 'my tools/all.x'")).starts_with("[M2]"));
}

#[test]
fn no_script_runs_from_a_zip_or_as_a_source() {
    let place = Place::new();
    place.write("mark.lua", "io.open(os.getenv('VASTLIFE_HOME') .. '/ran', 'w')");
    place.write("block.rle", "x = 2, y = 2\n2o$2o!");
    succeeded(place.shell("python3 -m zipfile -c both.zip mark.lua block.rle"));
    place.write("opens.lua", "local g = golly() g.open('both.zip') print(g.getpop()) g.open('both.zip/mark.lua')");
    let output = place.command("script opens.lua").output().unwrap();
    assert_eq!(output.stdout, b"4\n");
    failed(output, 1, "never run from a zip");
    place.fails("script both.zip/mark.lua", 2, "never run from a zip");
    place.fails("mark.lua", 2, "it is a script");
    assert!(!place.command("run mark.lua -g 0").output().unwrap().status.success());
    assert!(!place.path("ran").exists());
}

/// A few cells are stepped in an arena, many or far-flung ones on an engine, and a run may go from one to the other.
#[test]
fn runs_of_any_length_give_the_reference_engines_cells() {
    let place = Place::new();
    place.write(
        "runs.lua",
        "local g = golly()
        for _, rule in ipairs({'B3/S23', 'B2n3/S23-q', 'B2/S34H'}) do
            for _, generations in ipairs({1, 2, 3, 4, 7, 301, 1202}) do
                g.new('') g.setrule(rule) g.putcells(g.parse('b2o$2o$bo8$3o!'), -70, 1000)
                g.run(generations) g.setcell(-70, 1000, 1) g.run(3)
                print(table.concat(g.getcells(g.getrect()), ' '))
            end
        end",
    );
    assert_eq!(place.ok("script runs.lua"), place.ok("script runs.lua --engine reference"));
}
