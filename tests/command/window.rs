//! The real window under Xvfb, driven with xdotool. Its title tells when a step has ended.
#![cfg(target_os = "linux")]

use super::*;
use std::io::{BufRead, Write};
use std::process::Child;
use vastlife::World;

/// A process that does not outlive its test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Desktop {
    app: Option<Running>,
    _server: Running,
    place: Place,
    pub display: String,
    window: String,
    /// The pixel at the middle of the canvas.
    middle: (i64, i64),
}

impl Desktop {
    pub fn new() -> Desktop {
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-screen", "0", "2600x1500x24", "-nolisten", "tcp", "-noreset"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut server = Running(server.spawn().expect("the tests need Xvfb; tests/run.sh installs it"));
        let mut number = String::new();
        std::io::BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
        Desktop {
            app: None,
            _server: server,
            place: Place::new(),
            display: format!(":{}", number.trim()),
            window: String::new(),
            middle: (0, 0),
        }
    }

    fn tool(&self, program: &str, line: &str) -> Command {
        let mut command = self.place.program(program);
        command.env("DISPLAY", &self.display).args(line.replace("%w", &self.window).split_whitespace());
        command
    }

    fn xdotool(&self, line: &str) -> String {
        succeeded(self.tool("xdotool", line).output().unwrap())
    }

    fn open(&mut self, line: &str, scale: u32) {
        let mut command = self.place.command(line);
        // So that no file dialog is found but one that the test has made.
        command.env("PATH", self.place.path(""));
        self.app = Some(Running(
            command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", scale.to_string()).spawn().unwrap(),
        ));
        eventually("a window", || {
            self.window = String::from_utf8_lossy(
                &self.tool("xdotool", "search --onlyvisible --name .-.vastlife").output().unwrap().stdout,
            )
            .trim()
            .into();
            !self.window.is_empty()
        });
        self.xdotool("windowmove %w 0 0 windowfocus --sync %w");
        self.find_canvas();
    }

    /// The window's width, and its pixels.
    fn screenshot(&self) -> (usize, Vec<[u8; 3]>) {
        let dump = self.tool("xwd", "-silent -id %w").output().unwrap().stdout;
        let field = |index: usize| u32::from_be_bytes(*dump[4 * index..].first_chunk().unwrap()) as usize;
        let start = field(0) + 12 * field(19);
        let width = field(4);
        let pitch = field(12);
        let depth = field(11) / 8;
        let rows = dump[start..].chunks(pitch).flat_map(|row| row[..depth * width].chunks(depth));
        (width, rows.map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect())
    }

    /// Waits until the picture stops changing, and returns it.
    fn settled(&self) -> (usize, Vec<[u8; 3]>) {
        let mut last = (0, Vec::new());
        let mut same = 0;
        eventually("a still picture", || {
            // A software adapter takes longer over a frame, the more pixels it has.
            std::thread::sleep(Duration::from_millis(100 + last.1.len() as u64 / 10_000));
            let now = self.screenshot();
            same = if now == last { same + 1 } else { 0 };
            last = now;
            same >= 3
        });
        last
    }

    /// Finds the canvas between the bars, by the classic theme's colours down the window's left edge.
    fn find_canvas(&mut self) {
        let mut rows = Vec::new();
        eventually("the canvas", || {
            let (width, pixels) = self.screenshot();
            let of_grid =
                |row: &usize| [[255; 3], [0; 3], [0, 0, 255], [0xd0, 0xd4, 0xda]].contains(&pixels[row * width + 1]);
            rows = (0..pixels.len() / width).filter(of_grid).collect();
            self.middle.0 = width as i64 / 2;
            rows.first().is_some_and(|&top| top > 0) && rows.len() + rows[0] < pixels.len() / width
        });
        self.middle.1 = (rows[0] + rows.len() / 2) as i64;
    }

    fn at(&self, dx: i64, dy: i64) -> String {
        format!("mousemove {} {} sleep 0.1", self.middle.0 + dx, self.middle.1 + dy)
    }

    /// Whether the pixel this far from the middle has the classic theme's colour of life.
    fn shows_life(&self, dx: i64, dy: i64) -> bool {
        let (width, pixels) = self.screenshot();
        pixels[(self.middle.1 + dy) as usize * width + (self.middle.0 + dx) as usize] == [0, 0, 255]
    }

    /// Makes all of the input wait for one frame, as it does when frames are slow.
    fn in_one_frame(&self, line: &str) {
        let app = self.app.as_ref().unwrap().0.id();
        succeeded(self.place.shell(&format!("kill -STOP {app}")));
        self.xdotool(line);
        succeeded(self.place.shell(&format!("kill -CONT {app}")));
    }

    fn expect(&self, title: &str) {
        eventually(title, || self.xdotool("getwindowname %w").contains(title));
    }

    /// Answers the file dialog that `keys` opens.
    fn choose(&self, keys: &str, name: &str) {
        let before = self.settled();
        self.xdotool(&format!("key {keys}"));
        // The dialog shades the whole window.
        eventually("a dialog", || self.screenshot().1[0] != before.1[0]);
        self.settled();
        self.xdotool(&format!("type {name}"));
        self.xdotool("key Return");
        self.expect(&format!("{name} - generation"));
    }

    fn saved_cells(&self, name: &str) -> Vec<(i64, i64, u8)> {
        self.choose("ctrl+shift+s", name);
        all_cells(&mut World::builder().open(self.place.path(name)).unwrap())
    }
}

fn all_cells(world: &mut World) -> Vec<(i64, i64, u8)> {
    world.cells_in([-9999, -9999, 9999, 9999]).unwrap()
}

#[test]
fn a_whole_job_from_opening_to_saving_gives_the_right_cells() {
    let mut desktop = Desktop::new();
    desktop.place.write("blinker.rle", "#CXRLE Pos=-1,0\nx = 3, y = 1\n3o!");
    desktop.open("block --theme classic --engine gpu", 1);
    desktop.choose("ctrl+o", "blinker.rle");
    desktop.xdotool("key 6");
    desktop.settled();
    desktop.find_canvas();
    // At 16 pixels a cell, with the middle of cell (0, 0) in the middle.
    let cell = |x: i64, y: i64| desktop.at(16 * x, 16 * y);
    desktop.xdotool(&format!("key F2 {} mousedown 1 {} mouseup 1", cell(-20, -8), cell(-11, -8)));
    desktop.expect("population 13");
    desktop.in_one_frame(&format!("key F4 {} mousedown 1 {} mouseup 1 key ctrl+c", cell(-2, -1), cell(2, 1)));
    let clipboard = || {
        String::from_utf8_lossy(&desktop.tool("xclip", "-o -selection clipboard").output().unwrap().stdout).into_owned()
    };
    eventually("RLE on the clipboard", || clipboard() == "x = 5, y = 3, rule = B3/S23\n$b3o!\n");
    desktop.in_one_frame(&format!("key ctrl+v greater {} click 1", cell(10, 5)));
    desktop.expect("population 16");
    let mut other_program = Running(
        desktop
            .tool("xclip", "-quiet -selection clipboard")
            .stdin(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    other_program.0.stdin.take().unwrap().write_all(b"bo$2bo$3o!").unwrap();
    eventually("a glider on the clipboard", || clipboard().starts_with("bo$"));
    desktop.in_one_frame(&format!("key ctrl+v {} click 1", cell(20, 10)));
    desktop.expect("population 21");

    let mut expected =
        World::builder().parse("#CXRLE Pos=-20,-8\n10o8$19b3o4$30bo$30bo$30bo3$40bo$41bo$39b3o!").unwrap();
    let drawn = all_cells(&mut expected);
    desktop.xdotool("key Return");
    desktop.expect("running");
    desktop.xdotool("sleep 0.3 key Return");
    desktop.expect("population");
    desktop.xdotool("key ctrl+z");
    desktop.expect("generation 0, population 21");
    desktop.xdotool("key space space space space BackSpace BackSpace");
    desktop.expect("generation 2,");
    desktop.xdotool("key ctrl+z");
    desktop.expect("generation 3,");
    expected.advance(3u8).unwrap();
    assert_eq!(desktop.saved_cells("later.rle"), all_cells(&mut expected));
    desktop.xdotool("key ctrl+r");
    desktop.expect("generation 0,");
    assert_eq!(desktop.saved_cells("first.mc"), drawn);
}

#[test]
fn two_gliders_are_stamped_nudged_and_rephased_into_a_collision() {
    let mut desktop = Desktop::new();
    desktop.open("glider --theme classic", 1);
    desktop.xdotool("key 6");
    desktop.settled();
    desktop.find_canvas();
    // The glider's middle cell, (1, 1), is in the middle.
    let cell = |x: i64, y: i64| desktop.at(16 * (x - 1), 16 * (y - 1));
    desktop.in_one_frame(&format!("key ctrl+a ctrl+x {} key alt+1 click 1", cell(-5, -5)));
    desktop.expect("* - generation 0, population 5");
    // The stamp is still in hand. Turned about, it flies the other way.
    let aim = "alt+Left alt+Left alt+Down ctrl+space ctrl+space ctrl+space Return";
    desktop.in_one_frame(&format!("key x y {} key {aim}", cell(8, 5)));
    desktop.expect("population 10");
    // The first one is moved after all, as a selection.
    let drag = format!("{} mousedown 1 {} mouseup 1", cell(-9, -9), cell(-1, -1));
    desktop.in_one_frame(&format!("key Escape F4 {drag} key alt+Right ctrl+space"));

    let later = |rle: &str, generations: u8| {
        let mut alone = World::builder().parse(rle).unwrap();
        alone.advance(generations).unwrap();
        all_cells(&mut alone)
    };
    let built = [later("#CXRLE Pos=-5,-6\nbo$2bo$3o!", 1), later("#CXRLE Pos=5,5\n3o$o$bo!", 3)].concat();
    desktop.xdotool("key Return");
    desktop.expect("running");
    desktop.xdotool("sleep 0.5 key Return");
    desktop.expect("population");
    desktop.xdotool("key ctrl+z");
    desktop.expect("generation 0, population 10");
    assert_eq!(desktop.saved_cells("aimed.rle"), built);

    let mut crash = World::builder().open(desktop.place.path("aimed.rle")).unwrap();
    crash.advance(40u8).unwrap();
    desktop.xdotool("key --repeat 40 --delay 20 space");
    desktop.expect("generation 40,");
    let wreck = desktop.saved_cells("crashed.rle");
    assert!(wreck == all_cells(&mut crash) && wreck.len() != 10);
}

#[test]
fn quick_keys_select_and_paste_what_was_only_just_drawn() {
    let mut desktop = Desktop::new();
    desktop.place.write("dot.rle", "#CXRLE Pos=0,0\no!");
    desktop.open("dot.rle --zoom 16 --theme classic", 1);
    desktop.settled();
    desktop.find_canvas();
    let cell = |x: i64, y: i64| desktop.at(16 * x, 16 * y);
    let draw = format!("key F2 {} click 1", cell(4, 2));
    desktop.in_one_frame(&format!("{draw} key ctrl+a ctrl+c ctrl+v {} click 1", cell(-10, -5)));
    desktop.expect("population 4");
    assert_eq!(desktop.saved_cells("twice.rle"), [(-12, -6, 1), (-8, -4, 1), (0, 0, 1), (4, 2, 1)]);
}

#[test]
fn a_blank_board_opens_paused_and_files_are_chosen_in_the_systems_dialog() {
    let mut desktop = Desktop::new();
    desktop.place.write("row.rle", "7o!");
    desktop.place.write("zenity", "#!/bin/sh\necho \"$PWD/row.rle\"\n");
    succeeded(desktop.place.shell("chmod +x zenity"));
    desktop.open("--size 30 --random 0 --theme classic", 1);
    desktop.expect("generation 0, population 0");
    desktop.xdotool("key ctrl+o");
    desktop.expect("row.rle - generation 0, population 7");
}

#[test]
fn a_click_lands_on_its_cell_after_zooming_panning_resizing_and_hiding() {
    for scale in [1, 2] {
        let mut desktop = Desktop::new();
        desktop.place.write("empty.rle", "x = 0, y = 0, rule = B3/S23:T300,200\n!");
        desktop.open("empty.rle --zoom 16 --theme classic", scale);
        // The bars take a few frames to find their heights.
        desktop.settled();
        desktop.find_canvas();
        let side = 16 * i64::from(scale);
        let mut population = 0;
        let mut click = |desktop: &Desktop, x: i64, y: i64| {
            desktop.settled();
            desktop.xdotool(&format!("{} click 1", desktop.at(x, y)));
            population += 1;
            desktop.expect(&format!("population {population} "));
            // The title changes before the frame is drawn.
            eventually(&format!("a live cell under click {population}, at scale {scale}"), || desktop.shows_life(x, y));
        };
        click(&desktop, 2 * side + 3, -side + 3);
        // winit counts xdotool's press and release as a notch each.
        // Two notches double the scale about the corner of cell (4, 0), which puts cell (2, 0) at the middle.
        desktop.in_one_frame(&format!("{} click 4 {}", desktop.at(4 * side, 0), desktop.at(-50, 50)));
        eventually("the end of the zoom", || desktop.shows_life(3, -2 * side + 3));
        click(&desktop, 6, 6);
        // Dragging 15 cells ten times, and two more, crosses the torus's edge.
        for _ in 0..10 {
            desktop.xdotool(&format!(
                "{} mousedown 3 {} mouseup 3",
                desktop.at(15 * side, 0),
                desktop.at(-15 * side, 0)
            ));
        }
        click(&desktop, 6, 6);
        desktop.xdotool("windowsize --sync %w 1 1 sleep 0.3 windowsize --sync %w 1000 700");
        eventually("the last click's cell at the new middle", || {
            desktop.settled();
            desktop.find_canvas();
            desktop.shows_life(6, 6) && desktop.shows_life(6, 2 * side - 3)
        });
        click(&desktop, 2 * side + 6, 6);
        desktop.xdotool("windowunmap --sync %w sleep 0.3 windowmap --sync %w windowfocus --sync %w");
        click(&desktop, -6, -6);
        assert_eq!(
            desktop.saved_cells("clicks.rle"),
            [(-149, -1, 1), (2, -1, 1), (-148, 0, 1), (-147, 0, 1), (2, 0, 1)],
            "at scale {scale}"
        );
    }
}

#[test]
fn a_soup_opens_running_and_once_paused_uses_no_cpu() {
    let mut desktop = Desktop::new();
    desktop.open("--size 30 --zoom 15 --theme classic --seed 1", 1);
    desktop.expect("running");
    desktop.xdotool("key Return");
    desktop.expect("generation");
    desktop.settled();
    let ticks = || {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", desktop.app.as_ref().unwrap().0.id())).unwrap();
        stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>()
    };
    eventually("a second with no work", || {
        let before = ticks();
        std::thread::sleep(Duration::from_secs(1));
        ticks() == before
    });
    desktop.xdotool("key ctrl+q");
    assert!(desktop.app.as_mut().unwrap().0.wait().unwrap().success());
}

#[test]
fn a_grid_that_is_split_over_two_adapters_is_stepped_drawn_and_edited() {
    let mut desktop = Desktop::new();
    desktop.place.write("a.rle", "#CXRLE Pos=-1,-1\nbo$2bo$3o!");
    desktop.open("a.rle --size 64 --adapter 0,0 --zoom 16 --theme classic", 1);
    desktop.xdotool("key --repeat 8 --delay 50 space");
    desktop.expect("generation 8,");
    desktop.settled();
    desktop.find_canvas();
    desktop.xdotool(&format!("{} click 1", desktop.at(-100, -100)));
    desktop.expect("population 6 ");
    eventually("the new cell", || desktop.shows_life(-100, -100));
    // The glider has crossed from one slab to the other.
    assert_eq!(desktop.saved_cells("b.rle")[1..], [(2, 1, 1), (3, 2, 1), (1, 3, 1), (2, 3, 1), (3, 3, 1)]);
}

#[test]
fn the_window_answers_during_a_step_that_would_never_end() {
    let mut desktop = Desktop::new();
    desktop.open("acorn --rule B2/S --theme classic --engine hashlife", 1);
    desktop.xdotool("key --repeat 40 --delay 5 plus key Tab");
    desktop.expect("running");
    let before = desktop.screenshot();
    desktop.xdotool("key Left");
    eventually("a new picture", || desktop.screenshot() != before);
    // The step's own progress changes the picture too, so a new tab is the proof that input is taken.
    desktop.xdotool("key ctrl+n");
    desktop.expect("generation 0, population 0");
    desktop.xdotool("key ctrl+w");
    desktop.expect("running");
    desktop.xdotool("key Escape");
    // The world stops at a whole generation, as far as it had come.
    desktop.expect("population");
    let title = desktop.xdotool("getwindowname %w").replace(',', "");
    let generation = title.split(' ').skip_while(|word| *word != "generation").nth(1).unwrap();
    let expected = desktop.place.json(&format!("run acorn --rule B2/S --engine cpu -g {generation}"));
    assert!(title.contains(&format!("population {} ", expected["population"])), "{title}");
}

#[test]
fn two_files_are_edited_in_tabs_and_both_come_back_after_a_kill_and_after_quitting() {
    let mut desktop = Desktop::new();
    desktop.place.write("a.rle", "#CXRLE Pos=0,0\no!");
    desktop.place.write("b.rle", "#CXRLE Pos=-1,0\n3o!");
    desktop.open("a.rle --zoom 16 --theme classic", 1);
    desktop.settled();
    desktop.find_canvas();
    // In both tabs, the middle of cell (0, 0) is in the middle, at 16 pixels a cell.
    let cell = |desktop: &Desktop, x: i64, y: i64| desktop.at(16 * x, 16 * y);
    desktop.in_one_frame(&format!("{} click 1 key ctrl+a ctrl+c", cell(&desktop, 2, 2)));
    desktop.expect("a.rle* - generation 0, population 2");
    desktop.choose("ctrl+o", "b.rle");
    desktop.in_one_frame(&format!("key 6 ctrl+v {} click 1 key ctrl+Tab", cell(&desktop, 10, -5)));
    desktop.expect("a.rle* - generation 0, population 2");
    let files = |desktop: &Desktop, extension: &str| -> Vec<_> {
        let all = desktop.place.path("").read_dir().unwrap().flatten().map(|file| file.path());
        all.filter(|file| file.extension().is_some_and(|own| own == extension)).collect()
    };
    eventually("both tabs to be kept", || {
        let lists = files(&desktop, "tabs").into_iter().filter_map(|list| std::fs::read_to_string(list).ok());
        files(&desktop, "unsaved").len() == 2 && lists.collect::<String>().contains("\"current\": 0")
    });

    // Dropping the process kills it.
    desktop.app = None;
    desktop.open("--theme classic", 1);
    desktop.expect("a.rle* - generation 0, population 2");
    desktop.settled();
    desktop.find_canvas();
    desktop.xdotool(&format!("{} click 1 key ctrl+Tab", cell(&desktop, -3, 0)));
    desktop.expect("b.rle* - generation 0, population 5");
    desktop.xdotool("key ctrl+q");
    assert!(desktop.app.as_mut().unwrap().0.wait().unwrap().success());

    desktop.open("block --theme classic", 1);
    desktop.expect("Block - generation 0");
    for (name, population) in [("a.rle", 3), ("b.rle", 5)] {
        desktop.xdotool("key ctrl+Tab ctrl+s");
        desktop.expect(&format!("{name} - generation 0, population {population}"));
    }
    let saved = ["a.rle", "b.rle"].map(|name| all_cells(&mut World::builder().open(desktop.place.path(name)).unwrap()));
    assert_eq!(saved[0], [(-3, 0, 1), (0, 0, 1), (2, 2, 1)]);
    assert_eq!(saved[1], [(9, -6, 1), (11, -4, 1), (-1, 0, 1), (0, 0, 1), (1, 0, 1)]);
    assert!(files(&desktop, "unsaved").is_empty());
}

#[test]
#[cfg(feature = "lua")]
fn a_script_asks_takes_a_click_is_stopped_by_esc_and_is_undone_at_once() {
    let mut desktop = Desktop::new();
    desktop.place.write("blinker.rle", "#CXRLE Pos=-1,0\nx = 3, y = 1\n3o!");
    desktop.place.write(
        "row.lua",
        "local g = golly()
        local count = tonumber(g.getstring('How many cells?', '1'))
        for x = 1, count do g.setcell(2 * x, 9, 1) end
        g.setmag(4) g.setpos('0', '0') g.update() g.getevent() g.settitle('waiting')
        local x, y
        repeat x, y = g.getevent():match('^click (%S+) (%S+) left none') until x
        g.setcell(x, y, 1) g.update() g.settitle('clicked')
        while true do end",
    );
    desktop.open("blinker.rle --theme classic", 1);
    desktop.xdotool("key 6 space space");
    desktop.expect("generation 2, population 3");
    desktop.settled();
    desktop.find_canvas();
    let answer = |text: &str| {
        desktop.expect("running row.lua");
        desktop.settled();
        desktop.xdotool(&format!("type {text}"));
        desktop.xdotool("key Return");
    };
    let before = desktop.settled();
    desktop.xdotool("key ctrl+o");
    eventually("a dialog", || desktop.screenshot().1[0] != before.1[0]);
    desktop.settled();
    desktop.xdotool("type row.lua");
    desktop.xdotool("key Return");
    answer("5");
    desktop.expect("waiting");
    desktop.settled();
    desktop.xdotool(&format!("{} click 1", desktop.at(-5 * 16, -4 * 16)));
    desktop.expect("clicked");
    // The window is live while the script spins.
    eventually("the clicked cell", || desktop.shows_life(-5 * 16, -4 * 16));
    desktop.xdotool("key Escape");
    desktop.expect("blinker.rle* - generation 2, population 9");
    desktop.xdotool("key ctrl+z");
    desktop.expect("blinker.rle - generation 2, population 3");

    // Run again, and cancelled at its question, it changes nothing.
    desktop.xdotool("key F12");
    desktop.expect("running row.lua");
    desktop.settled();
    desktop.xdotool("key Escape");
    desktop.expect("blinker.rle - generation 2, population 3");
    desktop.xdotool("key ctrl+shift+z");
    desktop.expect("population 9");
    let mut expected = vec![(-5, -4, 1), (-1, 0, 1), (0, 0, 1), (1, 0, 1)];
    expected.extend((1..=5).map(|x| (2 * x, 9, 1)));
    assert_eq!(desktop.saved_cells("row.rle"), expected);
}
