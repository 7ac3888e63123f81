//! `sweep`, histories and noise, from the command line.

use super::*;

const SWEEP: &str =
    "sweep --rule B3/S23..B38/S238 R2,C0,M1,S5..9,B6..8,NM --size 9,20x7 --random 0.1..0.5:0.2 --seed 4..5,9 -g 50";

#[test]
fn a_sweeps_rows_are_what_single_runs_give() {
    let place = Place::new();
    let table = place.ok(SWEEP);
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split(',').collect()).collect();
    assert_eq!(rows.len(), (4 + 1) * 2 * 3 * 3);
    for row in rows.iter().filter(|row| row.len() == 15).step_by(7) {
        let [_, rule, _, width, height, density, seed, .., population, _, _, _, _] = row[..] else { unreachable!() };
        let run =
            place.json(&format!("run --rule {rule} --size {width}x{height} --random {density} --seed {seed} -g 50"));
        assert_eq!(run["population"].to_string(), population);
    }
    assert!(table.contains(",\"R2,C0,M1,S5..9,B6..8,NM\",torus,20,7,0.3,9,"));
}

#[test]
fn shards_merge_into_one_sweep_and_a_stopped_one_carries_on() {
    let place = Place::new();
    place.ok(&format!("{SWEEP} --out whole.csv --plot whole.png"));
    for shard in 0..3 {
        place.ok(&format!("{SWEEP} --shard {shard}/3 --out part{shard}.csv"));
    }
    place.ok("sweep --merge part0.csv part2.csv part1.csv --out merged.csv --plot whole.png");
    assert_eq!(place.read("merged.csv"), place.read("whole.csv"));
    place.fails("sweep --merge part1.csv whole.csv", 2, "in another of these files too");
    place.write("empty.csv", "");
    place.fails("sweep --merge part1.csv empty.csv", 2, "empty.csv: this has no rows");

    let long = "sweep --rule B3/S23..B3678/S0235678 --seed 1..4 -g 500 --threads 1";
    place.fails(&format!("{long} --checkpoint job --seconds 0.02 --out rows.csv"), 2, "--resume job");
    place.fails("sweep --resume job --seed 1..5", 2, "made with another");
    place.ok("sweep --resume job --out rows.csv");
    assert_eq!(place.read("rows.csv"), place.ok(long));
}

#[test]
fn a_sweep_refuses_what_makes_no_sense() {
    let place = Place::new();
    for (options, cause) in [
        ("--rule B36/S23..B3/S23", "that B3/S23 lacks"),
        ("--rule B3/S23:T9,9", "gives its rules their grids"),
        ("--random 0.1..0.9", "needs a step"),
        ("--seed 9..1", "start with its least"),
        ("--rule all --seed 1..100", "the limit for a shard"),
        ("--rule R9,C0,M1,S5..9,B6..8,NM --size 8", "18x18 at least"),
    ] {
        place.fails(&format!("sweep {options}"), 2, cause);
    }
}

#[test]
fn a_history_holds_each_frame_and_is_finished_when_stopped() {
    let place = Place::new();
    let states = |name: &str| std::fs::read(place.path(name)).unwrap().split_off(128);
    let header = |name: &str| String::from_utf8_lossy(&std::fs::read(place.path(name)).unwrap()[10..128]).into_owned();
    place.ok("run glider -g 10 --every 4 --out history.npy");
    assert!(header("history.npy").contains("(4, 6, 5)"), "{}", header("history.npy"));
    for (frame, generation) in states("history.npy").chunks(30).zip([0, 4, 8, 10]) {
        place.ok(&format!("run glider -g {generation} --region 0,0,4,5 --out one.npy"));
        assert_eq!(frame, states("one.npy"));
    }
    place.fails("run one.npy -g 1 --every 1 --out one.npy", 2, "also the source");
    place.fails("run --size 9 --noise 0.1 -g 9e12 --every 1e6 --seconds 0.3 --out cut.npy.gz", 2, "stopped at");
    succeeded(place.shell("gunzip cut.npy.gz"));
    assert!(header("cut.npy").contains(&format!("({}, 9, 9)", states("cut.npy").len() / 81)));
}

#[test]
fn a_noisy_run_is_the_same_in_parts_and_when_resumed() {
    let place = Place::new();
    let noise = "--seed 5 --update 90% --noise 0.001";
    let whole = place.ok(&format!("run --size 50 {noise} -g 200000 --out -"));
    place.ok(&format!("run --size 50 {noise} -g 77 --engine reference --out part.rle"));
    assert_eq!(place.ok(&format!("run part.rle {noise} -g 199923 --out -")), whole);
    place.fails(&format!("run --size 50 {noise} -g 200000 --checkpoint job --seconds 0.05"), 2, "--resume job");
    place.fails("run --resume job --noise 0.5", 2, "another noise");
    assert_eq!(place.ok("run --resume job --out -"), whole);
    place.ok(&format!("verify --size 37 {noise} -g 20"));
    for line in ["identify part.rle", "census", "census part.rle", "run part.rle --until-stable"] {
        place.fails(&format!("{line} --noise 0.1"), 2, "cannot work under noise");
    }
    place.fails("run glider -g 1 --noise 0.1", 2, "give the grid a --size");
}
