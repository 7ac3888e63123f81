//! One grid over the ranks of `mpirun`, all on this machine.

use super::split::{assert_same_file, parts};
use super::*;
use std::process::Child;

/// So many ranks of a shell line, in which `$RANK` is each one's number. Each first writes its process id to `pid$RANK`.
fn mpirun(place: &Place, ranks: u32, line: &str) -> Command {
    let mut command = place.program("mpirun");
    command.envs([("OMPI_ALLOW_RUN_AS_ROOT", "1"), ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")]);
    // Shared memory and the loopback, and no look for any network.
    command.args(
        "--oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo".split(' '),
    );
    let line = format!("RANK=$OMPI_COMM_WORLD_RANK; echo $$ > pid$RANK; exec {line}");
    command.args(["-n", &ranks.to_string(), "sh", "-c", &line]);
    command
}

fn on_ranks(place: &Place, ranks: u32, line: &str) -> Output {
    mpirun(place, ranks, &format!("$VASTLIFE {line}"))
        .output()
        .expect("the tests need mpirun; tests/run.sh installs it")
}

/// Starts a job, and waits until its checkpoint `job` has been saved in parts more than once.
fn started(place: &Place, ranks: u32, line: &str) -> Child {
    // The delay keeps a fast machine from finishing the job before the test has acted on it.
    let line = format!("env VASTLIFE_HALO_DELAY=0.05,1e9 $VASTLIFE {line} --checkpoint job --checkpoint-every 0.02");
    let child = mpirun(place, ranks, &line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut seen = std::collections::HashSet::new();
    eventually("some checkpoints", || {
        seen.extend(std::fs::read(place.path("job")).ok().filter(|bytes| bytes.starts_with(b"vastlife checkpoint 4")));
        seen.len() > 2
    });
    child
}

fn signal(place: &Place, name: &str, rank: u32) {
    succeeded(place.shell(&format!("kill -{name} $(cat pid{rank})")));
}

/// It never settles, and has many checkpoints before its end.
const LONG_JOB: &str = "run --size 700x3300 --rule B34/S34 --seed 1 -g 20000 --engine cpu --threads 1";

#[test]
fn two_and_three_ranks_give_one_engines_cells_and_print_once() {
    let place = Place::new();
    place.ok("run --size 500x2100 --seed 2 -g 0 --out start.npy");
    for (ranks, world, engine) in [
        (2, "--size 500x2100 --seed 1", "cpu"),
        (3, "--size 333x3301 --topology klein --rule B2/S34H --seed 1", "cpu"),
        (3, "start.npy --topology box --rule 345/2/4 --seed 1 --noise 1e-3", "auto"),
        (2, "--rule R5,C0,M1,S34..58,B34..45,NM:T141,270 --seed 1", "cpu"),
        (3, "--rule WireWorld:T40,2 --seed 1", "cpu"),
        (2, "gosper-gun --size 100x90", "gpu"),
    ] {
        let whole =
            place.json(&format!("run {world} -g 150 --engine cpu --out whole.rle --stats whole.csv --every 50"));
        let line = format!("run {world} -g 150 --engine {engine} --out split.rle --stats split.csv --every 50 --json");
        let split: Value = serde_json::from_str(&succeeded(on_ranks(&place, ranks, &line))).unwrap();
        assert_eq!(
            (&split["population"], split["slabs"].as_array().unwrap().len()),
            (&whole["population"], ranks as usize)
        );
        assert_eq!(split["engine"] == "gpu", engine == "gpu");
        assert_same_file(&place, "whole.rle", "split.rle");
        assert_same_file(&place, "whole.csv", "split.csv");
    }
    place.ok("run start.npy --topology torus -g 9 --out whole.png --scale 1/8");
    succeeded(on_ranks(&place, 3, "run start.npy --topology torus -g 9 --out split.png --scale 1/8"));
    assert_same_file(&place, "whole.png", "split.png");
}

#[test]
fn a_mistake_is_told_once() {
    let place = Place::new();
    for (line, cause) in [
        ("run --sise 100", "unexpected argument"),
        ("run nothing.rle -g 1", "is no file"),
        ("run glider -g 1", "the infinite plane cannot be split"),
        ("run --size 100 -g 1 --engine reference", "cannot be split over ranks"),
        ("run --size 100 -g 1 --adapter ${RANK}0", "no adapter matches"),
    ] {
        let output = on_ranks(&place, 2, line);
        assert_eq!(String::from_utf8_lossy(&output.stderr).matches(cause).count(), 1, "{line}");
        failed(output, 2, cause);
    }
}

#[test]
fn a_killed_rank_ends_the_job_and_it_resumes_on_another_number_of_them() {
    let place = Place::new();
    place.ok(&format!("{LONG_JOB} --out whole.rle"));
    for (victim, ranks) in [(1, 2), (0, 1), (2, 4)] {
        let job = started(&place, 3, &format!("{LONG_JOB} --out end.rle"));
        signal(&place, "KILL", victim);
        assert!(!job.wait_with_output().unwrap().status.success() && !place.path("end.rle").exists());
        succeeded(on_ranks(&place, ranks, "run --resume job --engine cpu --out resumed.rle"));
        assert_same_file(&place, "whole.rle", "resumed.rle");
        assert_eq!(parts(&place).len(), if ranks == 1 { 0 } else { ranks as usize });
        std::fs::remove_file(place.path("job")).unwrap();
    }
}

#[test]
fn a_rank_that_falls_silent_ends_the_job() {
    let place = Place::new();
    let job = started(&place, 2, &LONG_JOB.replace("20000", "1e9"));
    signal(&place, "STOP", 1);
    failed(job.wait_with_output().unwrap(), 1, "rank 1 has given no sign of life");
    failed(on_ranks(&place, 3, "run --resume job --seconds 2"), 2, "carry on with --resume job");
}

#[test]
fn all_ranks_stop_at_one_generation_for_a_signal_to_any_and_for_the_time() {
    let place = Place::new();
    let endless = LONG_JOB.replace("20000", "1e9");
    let job = started(&place, 3, &endless);
    signal(&place, "USR1", 2);
    failed(job.wait_with_output().unwrap(), 130, "carry on with --resume job");
    failed(on_ranks(&place, 2, "run --resume job --seconds 2 --out reached.rle"), 2, "time ran out");
    let reached = place.json("run reached.rle -g 0")["generation"].to_string();
    place.ok(&format!("{} --out whole.rle", LONG_JOB.replace("20000", &reached)));
    assert_same_file(&place, "whole.rle", "reached.rle");
}

#[test]
fn two_ranks_hold_a_grid_that_either_would_refuse() {
    let place = Place::new();
    let job = "run --size 32768 --seed 1 -g 48 --engine cpu";
    place.fails(&format!("{job} --memory 200M"), 2, "out of memory");
    let line =
        format!("/usr/bin/time -o peak$RANK -f %M $VASTLIFE {job} --memory 200M --checkpoint job --out end.pbm --json");
    let split: Value = serde_json::from_str(&succeeded(mpirun(&place, 2, &line).output().unwrap())).unwrap();
    assert_eq!(split["population"], place.json(job)["population"]);
    for peak in ["peak0", "peak1"].map(|file| place.read(file).trim().parse::<u64>().unwrap() * 1024) {
        assert!(peak <= (200 << 20) + 100_000_000, "a rank took {peak} bytes");
    }
    failed(on_ranks(&place, 2, &format!("{job} --memory 200M --out end.mc")), 2, "gathering the slabs");
}
