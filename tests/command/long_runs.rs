//! Checkpoints, signals, full disks and closed pipes.

use super::*;

const JOB: &str = "run --size 1500 --rule B34/S34 --seed 1 -g 3000 --threads 1 --every 250";

/// Starts a command, and waits until it has written its checkpoint anew.
fn started(place: &Place, line: &str) -> std::process::Child {
    let written = || place.path("job").metadata().and_then(|file| file.modified()).ok();
    let before = written();
    let child = place.command(line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("a checkpoint", || written() != before);
    child
}

#[test]
fn a_run_killed_at_twenty_random_moments_resumes_to_the_unbroken_result() {
    let place = Place::new();
    let job = JOB.replace("1500", "700");
    let began = Instant::now();
    place.ok(&format!("{job} --out whole.rle --stats whole.csv"));
    let (length, mut cut_short) = (began.elapsed(), 0);
    for round in 1..=20 {
        let mut child = started(&place, &format!("{job} --checkpoint job --checkpoint-every 0.002 --stats unused.csv"));
        // Multiples of the golden ratio scatter the moments over the run, the same way every time.
        std::thread::sleep(length.mul_f64((f64::from(round) * 0.618_034).fract() * 0.7));
        child.kill().unwrap();
        cut_short += u32::from(!child.wait().unwrap().success());
        place.ok("run --resume job --out resumed.rle --stats resumed.csv");
        assert!(
            place.read("resumed.rle") == place.read("whole.rle")
                && place.read("resumed.csv") == place.read("whole.csv"),
            "round {round}"
        );
    }
    assert!(cut_short > 0);
}

#[test]
fn a_signal_saves_a_checkpoint_and_exits_130() {
    for (job, signal) in [
        (JOB, "INT"),
        ("census --soups 800 --seed 1 --threads 1", "TERM"),
        ("run --size 700 --seed 1 --until-stable --no-skip", "TERM"),
    ] {
        let place = Place::new();
        let child = started(&place, &format!("{job} --checkpoint job"));
        succeeded(place.shell(&format!("sleep 0.1; kill -{signal} {}", child.id())));
        failed(child.wait_with_output().unwrap(), 130, "carry on with --resume job");
        let (mut resumed, mut whole) = (place.json(&format!("{job} --resume job")), place.json(job));
        (resumed["seconds"], whole["seconds"]) = (Value::Null, Value::Null);
        assert_eq!(resumed, whole);
    }
}

#[test]
fn a_checkpoint_that_is_cut_short_or_of_another_job_is_refused() {
    let place = Place::new();
    place.ok("run acorn -g 100 --checkpoint job");
    place.fails("census --resume job", 2, "a checkpoint of \"run\"");
    place.fails("run --resume job -g 200", 2, "not made with -g 200");
    let whole = std::fs::read(place.path("job")).unwrap();
    place.write("job", &whole[..whole.len() - 40]);
    place.fails("run --resume job", 2, "job: the checkpoint is damaged or cut short");
    place.write("job", "vastlife checkpoint 2\n");
    place.fails("run --resume job", 2, "needs a newer vastlife");
}

#[test]
fn a_full_disk_is_an_error_and_earlier_files_stay_whole() {
    let place = Place::new();
    place.ok("run glider -g 4 --out kept.rle --checkpoint job");
    let before = ["kept.rle", "job"].map(|name| std::fs::read(place.path(name)).unwrap());
    for (option, name) in [("--out", "kept.rle"), ("--checkpoint", "job")] {
        // A limit on file size fails a write halfway, as a full disk does.
        failed(
            place.shell(&format!("ulimit -f 8; $VASTLIFE run --size 1000 --seed 1 -g 1 {option} {name}")),
            1,
            &format!("{name}: cannot be written"),
        );
    }
    assert_eq!(["kept.rle", "job"].map(|name| std::fs::read(place.path(name)).unwrap()), before);
    assert_eq!(place.path("").read_dir().unwrap().count(), 2);
    #[cfg(target_os = "linux")]
    failed(place.shell("$VASTLIFE run glider -g 1 --out - > /dev/full"), 1, "No space left");
}

#[test]
fn a_closed_pipe_ends_the_run_with_a_message() {
    for options in ["-g 1 --out -", "-g 1e9 --every 1 --raw-frames"] {
        failed(
            Place::new().shell(&format!("$VASTLIFE run --size 2000 --seed 1 {options} | head -c 10")),
            1,
            "standard output: cannot be written",
        );
    }
}
