//! `run`, `verify`, `bench`, `identify` and the lists: their fields, files and exit codes.

use super::*;
use serde_json::json;

#[test]
fn run_reports_the_r_pentominos_published_end_on_each_engine() {
    for engine in ["gpu", "cpu", "hashlife", "reference"] {
        let found = Place::new().json(&format!("run r-pentomino -g 1103 --engine {engine}"));
        let fields = ["generation", "population", "bounds", "rule", "engine"].map(|name| found[name].clone());
        assert_eq!(json!(fields), json!([1103, 116, [-240, -258, 260, 266], "B3/S23", engine]));
        assert!(found["seconds"].is_number() && found["adapter"].is_string() == (engine == "gpu"));
    }
}

#[test]
fn counts_past_64_bits_are_exact_json_integers() {
    let said = Place::new().ok("run gosper-gun -g 3e21 --json");
    assert!(said.starts_with("{\"generation\":3000000000000000000000,\"population\":500000000000000000036,"), "{said}");
}

#[test]
fn a_saved_run_resumes_exactly_and_a_drawn_seed_reproduces() {
    let place = Place::new();
    let seed = place.json("run --size 99x70 --topology klein --rule B013/S2 -g 7 --out half.rle")["seed"].clone();
    let whole = place.ok(&format!("run --size 99x70 --topology klein --rule B013/S2 --seed {seed} -g 20 --out -"));
    assert_eq!(succeeded(place.shell("$VASTLIFE run - -g 13 --out - < half.rle")), whole);
}

#[test]
fn options_override_the_files_rule_and_grid_as_documented() {
    let place = Place::new();
    place.write("glider", "x = 3, y = 1, rule = B3/S23:P20,10\n3o!");
    for (options, rule) in [
        ("", "B3/S23:P20,10"),
        ("--rule HighLife", "B36/S23:P20,10"),
        ("--rule B2/S:T8,8", "B2/S:T8,8"),
        ("--size 30", "B3/S23:P30,30"),
        ("--topology cross", "B3/S23:C20,10"),
        ("--topology infinite", "B3/S23"),
    ] {
        let found = place.json(&format!("run glider -g 0 {options}"));
        assert_eq!((&found["rule"], &found["population"]), (&json!(rule), &json!(3)), "a file wins over a name");
    }
    let cut = place.command("run glider -g 0 --size 2x2").output().unwrap();
    assert!(String::from_utf8_lossy(&cut.stderr).contains("1 cells lie outside the grid"));
    assert_eq!(place.json("run xs4_33 -g 5 --size 2e9")["population"], 4);
}

#[test]
fn bad_usage_and_bad_input_exit_2_with_the_cause() {
    let place = Place::new();
    for (line, cause) in [
        ("run nothing.rle -g 1", "no file and no built-in pattern"),
        ("run glider", "--generations"),
        ("run glider -g 1 --rule B9/S", "no count"),
        ("run glider -g 1 --random 0.3", "cannot be used with a SOURCE"),
        ("run glider -g 1 --json --out -", "cannot be used with --json"),
        ("run -g 1 --size 4000000000", "too large"),
        ("run -g 1 --size 1e9", "out of memory"),
        ("run -g 1 --size 1e9 --engine gpu", "exceeds the limits"),
        ("run -g 1 --size 64 --engine hashlife", "use --engine cpu"),
        ("run glider -g 1 --adapter nonesuch", "no adapter matches"),
        ("run glider -g 1 --out a.docx", "names no format"),
        // These would run for ever if the output were not checked first.
        ("run -g 1e18 --rule B2/S --out missing/a.rle", "missing/a.rle: cannot be written"),
        ("run -g 1e18 --rule /2/3 --out a.cells", "two states"),
        ("run -g 1e18 --rule B2/S --scale 100 --out a.png", "limit of 16384 pixels"),
    ] {
        place.fails(line, 2, cause);
    }
}

#[test]
fn with_no_display_the_window_fails_and_says_what_works() {
    Place::new().fails("glider", 1, "use `vastlife run`");
}

#[test]
fn with_no_adapter_auto_says_so_and_pictures_still_work() {
    let place = Place::new();
    let blind = |line: &str| place.command(line).env("WGPU_BACKEND", "noop").output().unwrap();
    let ran = blind("run --size 8192 --seed 1 -g 2000 --json --out a.png");
    assert!(String::from_utf8_lossy(&ran.stderr).contains("no GPU adapter was found, so the cpu engine"));
    assert!(succeeded(ran).contains("\"engine\":\"cpu\"") && place.path("a.png").exists());
    failed(blind("run glider -g 1 --engine gpu"), 2, "--engine cpu");
    assert_eq!(succeeded(blind("adapters --json")).trim(), "[]");
}

fn png(path: PathBuf) -> (u32, u32, Vec<u8>) {
    let mut reader =
        png::Decoder::new(std::io::BufReader::new(std::fs::File::open(path).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    (frame.width, frame.height, pixels)
}

#[test]
fn png_gif_and_raw_frames_show_the_region_scale_theme_and_step() {
    let place = Place::new();
    let options = "--region 0,-1,2,1 --scale 1 --theme paper";
    let picture =
        |rows: &str| rows.bytes().flat_map(|cell| [if cell == b'o' { 0 } else { 255 }; 3]).collect::<Vec<u8>>();
    let flat = picture("...ooo...");
    let upright = picture(".o..o..o.");
    place.ok(&format!("run blinker -g 1 --out a.png {options}"));
    assert_eq!(png(place.path("a.png")), (3, 3, upright.clone()));
    let raw = place.command(&format!("run blinker -g 6 --every 3 --raw-frames {options}")).output().unwrap();
    assert_eq!(raw.stdout, [flat.clone(), upright.clone(), flat.clone()].concat());
    place.ok(&format!("run blinker -g 6 --every 3 --out a.gif {options}"));
    let mut decoder = gif::DecodeOptions::new();
    decoder.set_color_output(gif::ColorOutput::RGBA);
    let frames = decoder.read_info(std::fs::File::open(place.path("a.gif")).unwrap()).unwrap().into_iter();
    let frames: Vec<Vec<u8>> =
        frames.map(|frame| frame.unwrap().buffer.chunks(4).flat_map(|pixel| pixel[..3].to_vec()).collect()).collect();
    assert_eq!(frames, [flat.clone(), upright, flat]);
}

#[test]
fn statistics_follow_the_gun_and_until_stable_stops_at_the_published_end() {
    let place = Place::new();
    place.ok("run gosper-gun -g 90 --every 30 --stats gun.csv --plot gun.png");
    let table = place.read("gun.csv");
    assert!(
        table.starts_with("generation,population,density,left,top,right,bottom\n0,36,0.1111111111111111,0,0,35,8\n"),
        "{table}"
    );
    let populations: Vec<&str> = table.lines().skip(1).map(|row| row.split(',').nth(1).unwrap()).collect();
    assert_eq!(populations, ["36", "41", "46", "51"]);
    assert!(png(place.path("gun.png")).2.chunks(3).any(|pixel| pixel == [0, 114, 178]));
    let stable = place.json("run acorn --until-stable --stats acorn.csv");
    assert_eq!(json!([stable["generation"], stable["population"], stable["fate"]]), json!([5206, 633, "stabilises"]));
    assert!(place.read("acorn.csv").lines().last().unwrap().starts_with("5206,633,"));
}

#[test]
fn identify_gives_every_field_and_nulls_for_the_rest() {
    let fields = |line: &str| {
        let found = Place::new().json(line);
        json!(
            ["fate", "generation", "period", "displacement", "population", "apgcode", "name"]
                .map(|name| found.get(name).unwrap())
        )
    };
    assert_eq!(fields("identify glider"), json!(["spaceship", 0, 4, [1, 1], 5, "xq4_153", "glider"]));
    assert_eq!(fields("identify diehard"), json!(["dies", 130, null, null, 0, null, null]));
    assert_eq!(fields("identify acorn -g 100"), json!(["undecided", null, null, null, null, null, null]));
}

#[test]
fn identify_gives_the_mechanism_or_the_vitals() {
    let fields = |line: &str| {
        let found = Place::new().json(line);
        json!(
            ["kind", "mechanism_period", "speed", "checked_to", "heat", "mod", "bounding_box"]
                .map(|name| found.get(name).unwrap())
        )
    };
    assert_eq!(fields("identify gosper-gun -g 1e9"), json!(["gun", 30, null, 1_000_000_000, null, null, null]));
    assert_eq!(
        fields("identify ten-cell-growth"),
        json!(["puffer", 288, "c/12 diagonal", 1_000_000, null, null, null])
    );
    assert_eq!(fields("identify glider"), json!([null, null, "c/4 diagonal", null, 4.0, 2, [3, 3]]));
}

#[test]
fn identify_takes_many_patterns_and_goes_on_past_a_bad_one() {
    let place = Place::new();
    place.write("bad.rle", "x = 3, y = 1\n3?!");
    let output = place.command("identify glider bad.rle block --json").output().unwrap();
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    failed(output, 2, "1 of the 3 patterns");
    assert_eq!(json!([found[0]["name"], found[1]["source"], found[2]["name"]]), json!(["glider", "bad.rle", "block"]));
    assert!(found[1]["error"].as_str().unwrap().contains("bad.rle:2"));
    assert!(place.ok("identify glider block").contains("\n\nblock\nfate"));
}

#[test]
fn the_vector_instructions_can_be_named() {
    let place = Place::new();
    let line = "$VASTLIFE run r-pentomino -g 1103 --engine cpu --out -";
    let widest = succeeded(place.shell(line));
    let refusal = place.shell(&format!("VASTLIFE_VECTORS=mmx {line}"));
    let narrowest = String::from_utf8_lossy(&refusal.stderr).split_whitespace().last().unwrap().to_owned();
    failed(refusal, 2, "this machine has only");
    assert_eq!(succeeded(place.shell(&format!("VASTLIFE_VECTORS={narrowest} {line}"))), widest);
}

#[test]
fn verify_and_bench_report_on_every_engine() {
    let place = Place::new();
    let verified = place.json("verify gosper-gun -g 40");
    assert_eq!(json!([verified["ok"], verified["engines"]]), json!([true, ["gpu", "cpu", "hashlife"]]));
    assert_eq!(place.json("verify -g 20 --engine cpu")["passed"], 34);
    let rows = place.json("bench --size 200x100 -g 5 --repeat 1 --kernel 128x32,k4,u1,w8");
    let expected = place.json("run --size 200x100 --seed 1 -g 5 --engine reference")["population"].clone();
    assert_eq!((rows.as_array().unwrap().len(), &rows[0]["kernel"]), (3, &json!("naive")));
    for row in rows.as_array().unwrap() {
        assert_eq!(
            json!([row["width"], row["height"], row["generations"], row["population"]]),
            json!([200, 100, 5, expected])
        );
        assert!(
            row["seconds"].is_number() && row["cell_updates_per_second"].is_number() && row.get("adapter").is_some()
        );
    }
}

#[test]
fn a_tuning_trial_is_run_once_for_each_rule_and_remembered() {
    let place = Place::new();
    let tunes = |rule: &&str| {
        let line = format!("bench --size 64 --rule {rule} -g 5 --repeat 1 --engine gpu --seconds 2");
        let output = place.command(&line).output().unwrap();
        output.status.success().then(|| String::from_utf8_lossy(&output.stderr).contains("tuning"))
    };
    assert_eq!(["Life", "Life", "B2/S", "B2/S"].each_ref().map(tunes), [true, false, true, false].map(Some));
    assert!(place.read("tuning-2.json").contains("\"shape\""));
}

#[test]
fn a_report_says_what_passed_and_what_there_was_no_time_for() {
    let place = Place::new();
    let printed = place.ok("bench --report gpu.md --seconds 1");
    let page = place.read("gpu.md");
    assert_eq!(printed, page);
    let adapter = place.json("adapters")[0]["name"].as_str().unwrap().to_owned();
    for part in
        [&adapter, "passed, and 0 failed", "| B3/S23 | 4096x4096 | baseline | naive |", "| default |", "time ran out"]
    {
        assert!(page.contains(part) && !page.contains("\n0 checks"), "{part} is not in {page}");
    }
    place.fails("bench --report missing/gpu.md", 2, "cannot be written");
    place.fails("bench --report gpu.md --size 64", 2, "cannot be used with");
}

#[test]
fn the_lists_completions_and_help_examples_are_there() {
    let place = Place::new();
    assert!(place.json("patterns").as_array().unwrap().len() >= 40);
    assert_eq!(place.json("patterns gosper gun")[0]["name"], "gosper-gun");
    assert!(place.json("adapters")[0]["max_texture_side"].is_number());
    assert!(place.ok("completions bash").contains("--until-stable"));
    for command in ["", "run", "verify", "bench", "identify", "census", "sweep"] {
        assert!(place.ok(&format!("{command} --help")).contains("Examples:"));
    }
}
