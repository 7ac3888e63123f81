//! No output replaces a file that is not its own, and no failure loses another output.

use super::*;

fn files(place: &Place) -> Vec<(PathBuf, Vec<u8>)> {
    let paths = place.path("").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths.map(|path| (path.clone(), std::fs::read(path).unwrap())).collect();
    files.sort();
    files
}

#[test]
fn outputs_that_would_lose_a_file_are_refused_before_any_work() {
    let place = Place::new();
    place.write("in.rle", "3o!");
    place.write("notes", "to do");
    place.write("newer", "vastlife checkpoint 5\n");
    place.write("newer.json", r#"{"soups": 5, "format": "vastlife-census", "version": 3}"#);
    place.ok("census --soups 2 --seed 1 --out census.json --checkpoint done");
    place.write("mine.csv", "name,age\nAda,36\n");
    place.write("board.csv", ",x,\n,,x\nx,x,x\n");
    place.write("labelled.csv", "a,b,c\n0,1,0\n0,1,1\n");
    place.write("xy.csv", "5,3\n6,3\n7,3\n");
    place.write("notes.txt", "to do\n-----\nnothing\n");
    place.write("mine.json", "{}");
    let mut encoder = png::Encoder::new(std::fs::File::create(place.path("photo.png")).unwrap(), 1, 1);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
    let before = files(&place);
    failed(place.shell("$VASTLIFE run - -g 1 --stats board.csv < board.csv"), 2, "this is also the source");
    // Each would run for ever.
    let run = "run --size 99 --rule B2/S -g 1e18";
    let census = "census --soups 1e15";
    for (line, cause) in [
        ("run in.rle -g 4 --checkpoint in.rle".into(), "in.rle: this is also the source"),
        ("run in.rle -g 4 --stats ./in.rle".into(), "this is also the source"),
        ("census in.rle --out in.rle".into(), "this is also the source"),
        ("bench in.rle --report in.rle".into(), "cannot be used with"),
        (format!("{run} --out x.rle --stats x.rle"), "x.rle: this is also the result"),
        (format!("{run} --out x.png --plot ./x.png"), "this is also the result"),
        (format!("{run} --stats job --checkpoint job"), "this is also the statistics"),
        (format!("{run} --stats in.rle"), "this is a pattern file"),
        (format!("{run} --stats census.json"), "this is a census"),
        (format!("{run} --stats mine.csv"), "a file of another kind"),
        (format!("{run} --stats board.csv"), "this is an array"),
        (format!("{run} --out mine.csv"), "a file of another kind"),
        (format!("{run} --out labelled.csv"), "a table with headings"),
        (format!("{run} --out notes.txt"), "a file of another kind"),
        (format!("{run} --plot photo.png"), "an image that vastlife did not make"),
        (format!("{run} --out photo.png"), "an image that vastlife did not make"),
        (format!("{census} --out mine.json"), "a file of another kind"),
        ("run xy.csv -g 0 --out xy.csv".into(), "a list of positions"),
        (format!("{run} --plot done"), "this is a checkpoint"),
        (format!("{run} --checkpoint notes"), "a file of another kind"),
        (format!("{run} --checkpoint newer"), "newer vastlife"),
        (format!("{census} --checkpoint newer"), "newer vastlife"),
        (format!("{census} --out newer.json"), "newer vastlife"),
        (format!("{census} --out job --checkpoint job"), "this is also the census"),
        ("census --resume done --out done".into(), "this is also the checkpoint"),
    ] as [(String, &str); _]
    {
        place.fails(&line, 2, cause);
    }
    assert!(files(&place) == before);
}

#[test]
fn a_pattern_or_a_census_can_be_updated_in_place() {
    let place = Place::new();
    place.write("in.rle", "3o!");
    place.ok("run in.rle -g 1 --out in.rle");
    assert!(place.read("in.rle").contains("o$o$o!"));
    (1..=2).for_each(|part| _ = place.ok(&format!("census --soups 6 --seed 1 --shard {part}/2 --out {part}.json")));
    assert_eq!(place.json("census --merge 1.json 2.json --out 1.json")["soups"], 6);
}

#[test]
fn every_output_replaces_its_own_earlier_one() {
    let place = Place::new();
    let outputs =
        ["a.txt", "a.csv", "a.dat.gz", "a.png", "a.gif"].map(|name| format!("run --size 9 --seed 1 -g 2 --out {name}"));
    let others = [
        "run --size 9 --rule /2/3 -g 2 --out b.csv",
        "run glider -g 2 --stats s.csv --plot p.png",
        "census block --out c.json",
    ];
    for line in outputs.iter().map(String::as_str).chain(others) {
        place.ok(line);
        place.ok(line);
    }
}

#[cfg(unix)]
#[test]
fn the_next_write_clears_the_draft_of_a_killed_one_and_spares_a_living_one() {
    let place = Place::new();
    place.write("wide.rle", "100000o$".repeat(100_000));
    let names = || place.path("").read_dir().unwrap().count();
    let mut child = place.command("run wide.rle -g 0 --out wide.cells.gz").spawn().unwrap();
    eventually("a draft", || place.drafts() == 1);
    place.ok("run glider -g 0 --out a.rle");
    assert_eq!(place.drafts(), 1);
    child.kill().unwrap();
    child.wait().unwrap();
    place.ok("run glider -g 0 --out a.rle");
    assert_eq!(names(), 2);
}

#[test]
fn a_run_cut_short_never_replaces_its_source() {
    let place = Place::new();
    place.write("in.rle", "x = 3, y = 2, rule = B2/S\n2o$obo!");
    place.fails("run in.rle -g 1e9 --engine cpu --memory 1M --out in.rle", 2, "the world reached is in in.mc");
    assert!(place.read("in.rle").ends_with("2o$obo!") && place.json("run in.mc -g 0")["generation"] != 0);
}

#[cfg(unix)]
#[test]
fn a_stream_is_appended_to() {
    let place = Place::new();
    for target in ["/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/5 5>> log", "log >> log"] {
        place.write("log", "earlier\n");
        succeeded(place.shell(&format!("$VASTLIFE run blinker -g 1 --stats {target}")));
        assert!(place.read("log").starts_with("earlier\ngeneration,population"), "{target}");
    }
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_mode_owner_and_links() {
    use std::os::unix::fs::MetadataExt;
    let place = Place::new();
    // Only root can give a file away. For anyone else it stays theirs, and must still.
    succeeded(
        place.shell("echo > old.rle; chmod 664 old.rle; chown 12:34 old.rle; ln -s old.rle a.rle; ln -s new.rle b.rle"),
    );
    let look = || place.path("old.rle").metadata().map(|file| (file.mode(), file.uid(), file.gid())).unwrap();
    let before = look();
    succeeded(place.shell("umask 077; $VASTLIFE run glider -g 0 --out a.rle && $VASTLIFE run glider -g 0 --out b.rle"));
    assert!(look() == before && place.path("a.rle").is_symlink() && place.path("b.rle").is_symlink());
    assert!(place.read("old.rle").contains("3o!") && place.read("new.rle") == place.read("old.rle"));
}

#[test]
fn running_out_of_memory_saves_the_world_reached() {
    let place = Place::new();
    let soup = "run --size 16 --seed 1 --topology infinite --rule B2/S";
    for options in [
        "--until-stable",
        "--until-stable --stats e.csv",
        "-g 1e6",
        "-g 100000 --engine hashlife",
        "-g 1e6 --engine cpu --stats e.csv",
    ] {
        _ = ["e.rle", "e.csv"].map(|name| std::fs::remove_file(place.path(name)));
        place.fails(&format!("{soup} {options} --memory 2M --out e.rle"), 2, "which is what was saved: out of memory");
        let reached = place.json("run e.rle -g 0")["generation"].clone();
        assert_eq!(place.read("e.rle"), place.ok(&format!("{soup} -g {reached} --out -")), "{options}");
        assert_eq!(place.path("e.csv").exists(), options.contains("--stats"));
    }
}

#[test]
fn a_world_that_its_format_cannot_hold_is_saved_as_macrocell() {
    let place = Place::new();
    place.write("o.mc", "someone's");
    place.fails("run gosper-gun -g 3e6 --every 1e6 --out o.cells --stats o.csv", 2, "it was written as o-2.mc instead");
    assert_eq!((place.read("o.mc").as_str(), place.read("o.csv").lines().count()), ("someone's", 5));
    assert!(place.json("run o-2.mc -g 0")["population"] == 500_036 && !place.path("o.cells").exists());
}

#[test]
fn a_checkpoint_that_fails_on_the_way_loses_no_other_output() {
    let place = Place::new();
    let job = "run --size 600 --seed 1 -g 50 --stats o.csv --checkpoint job --checkpoint-every 1e-6";
    // A limit on file size fails a write halfway, as a full disk does.
    failed(place.shell(&format!("ulimit -f 16; $VASTLIFE {job}")), 1, "job: cannot be written");
    assert_eq!(place.read("o.csv").lines().count(), 52);
}

#[test]
fn a_job_whose_output_failed_is_not_run_again() {
    let place = Place::new();
    let job = "$VASTLIFE run --size 600 --seed 1 -g 50 --out o.cells --checkpoint job";
    failed(place.shell(&format!("ulimit -f 100; {job}")), 1, "o.cells: cannot be written");
    assert!(
        succeeded(place.shell(&format!("{job} 2>&1"))).contains("carrying on from the checkpoint, at generation 50")
    );
}

#[test]
fn what_is_written_can_be_read() {
    let place = Place::new();
    place.write("old.rle", format!("#CXRLE Gen={}\n3o!", "9".repeat(320)));
    place.ok("run old.rle -g 4 --out o.mc");
    assert_eq!(place.json("run o.mc -g 0")["generation"].to_string(), format!("1{}3", "0".repeat(319)));
    place.write("old.rle", format!("#CXRLE Gen={}\n3o!", "9".repeat(400)));
    place.fails("run old.rle -g 4 --out o.mc", 2, "limit of 400 digits");
}

#[cfg(unix)]
#[test]
fn a_deep_tree_needs_no_more_stack_than_windows_gives() {
    let place = Place::new();
    succeeded(
        place.shell(
            "ulimit -s 1024; $VASTLIFE run glider -g 1e300 --out x.mc --checkpoint job --plot x.png --every 1e299",
        ),
    );
    assert_eq!(place.json("run x.mc -g 0")["population"], 5);
}

#[test]
fn advice_names_only_what_would_work() {
    let place = Place::new();
    for line in ["run --size 20000 -g 1 --memory 10M", "run --size 20000 -g 1 --memory 10M --engine gpu"] {
        let said = String::from_utf8(place.command(line).output().unwrap().stderr).unwrap();
        assert!(said.contains("out of memory") && said.contains("--size") && !said.contains("hashlife"), "{said}");
    }
    place.write("two.rle", "AB!");
    place.fails("run two.rle -g 0", 2, "name the pattern's rule with --rule");
    // The amount that is named is enough.
    let job = "run --size 3000 -g 1 --out a.rle --memory";
    let said = String::from_utf8(place.command(&format!("{job} 1M")).output().unwrap().stderr).unwrap();
    let (_, amount) = said.split_once(" MiB, and").unwrap().0.rsplit_once(' ').unwrap();
    place.ok(&format!("{job} {amount}M"));
}

#[test]
fn an_option_that_would_have_no_effect_is_refused() {
    let place = Place::new();
    for (line, option) in [
        ("run glider -g 4 --every 2 --out h.csv", "--every"),
        ("run glider -g 4 --region 0,0,1,1 --out r.rle", "--region"),
        ("run glider -g 4 --scale 2 --out r.csv", "--scale"),
        ("run glider -g 4 --theme paper --plot p.png", "--theme"),
        ("run glider -g 4 --fps 5 --out a.png", "--fps"),
        ("run glider -g 4 --checkpoint-every 5", "--checkpoint-every"),
        ("run glider -g 4 --engine cpu --adapter 0", "--adapter"),
        ("identify glider --engine hashlife --no-skip", "--no-skip"),
        ("census glider --checkpoint job", "--checkpoint"),
        ("census --merge a.json --engine gpu", "--engine"),
        ("bench --engine cpu --tune", "--tune"),
    ] {
        place.fails(line, 2, &format!("{option} has no effect here"));
    }
    place.fails("run glider -g 4 --alive light", 2, "only an image can be told");
    place.fails("run glider -g 4 --size 9 --topology infinite", 2, "cannot be used with a SOURCE");
    place.fails("run glider --rule LifeHistory -g 4 --out a.cells", 2, "use --rule B3/S23 to drop them");
    assert!(files(&place).is_empty());
}
