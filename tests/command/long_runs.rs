//! Checkpoints, signals, full disks and closed pipes.

use super::*;

const JOB: &str = "run --size 1500 --rule B34/S34 --seed 1 -g 3000 --threads 1";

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
    let job = JOB.replace("1500", "700 --every 250");
    let began = Instant::now();
    place.ok(&format!("{job} --out whole.rle --stats whole.csv"));
    let length = began.elapsed();
    let mut cut_short = 0;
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
    // Under `nohup` the jobs would inherit an ignored SIGHUP. They do not inherit a handler.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGHUP, std::sync::Arc::default()).unwrap();
    for (job, signal) in [
        (&*JOB.replace("3000", "20000"), "INT"),
        ("census --soups 10000 --seed 1 --threads 1", "TERM"),
        ("run --size 1400 --seed 1 --until-stable --no-skip --threads 1", "HUP"),
        ("census --soups 10000 --seed 2 --threads 1", "USR1"),
    ] {
        let place = Place::new();
        let child = started(&place, &format!("{job} --checkpoint job"));
        // `timeout` sends its signal twice.
        place.shell(&format!("sleep 0.1; kill -{signal} {0}; sleep 0.001; kill -{signal} {0}", child.id()));
        failed(child.wait_with_output().unwrap(), 130, "carry on with --resume job");
        let mut resumed = place.json(&format!("{job} --resume job"));
        let mut whole = place.json(job);
        resumed["seconds"] = Value::Null;
        whole["seconds"] = Value::Null;
        assert_eq!(resumed, whole);
    }
}

/// Stops a job that would otherwise take very long, once it has saved some progress.
fn stopped(place: &Place, line: &str) {
    place.fails(&format!("{line} --seconds 0.5"), 2, "time ran out; raise --seconds, or carry on with --resume job");
}

#[test]
fn time_that_ends_during_a_save_ends_the_save() {
    let place = Place::new();
    place.write("solid.rle", "100000o$".repeat(100_000));
    place.fails("run solid.rle -g 0 --out a.cells.gz --seconds 0.5", 2, "time ran out");
    assert!(!place.path("a.cells.gz").exists());
}

#[test]
fn the_same_command_carries_on_and_another_is_refused() {
    let said = |output: Output| String::from_utf8(output.stderr).unwrap();
    for (job, other) in [
        ("run in.rle -g 1e15 --size 99 --checkpoint job", "run in.rle -g 4 --size 99 --checkpoint job"),
        ("run --size 300 --rule B2/S --until-stable -g 1e15 --checkpoint job", "census --soups 1 --checkpoint job"),
        ("census --soups 1e12 --checkpoint job", "census --soups 1e12 --seed 1 --checkpoint job"),
    ] {
        let place = Place::new();
        place.write("in.rle", "x = 3, y = 2, rule = B2/S\n2o$obo!");
        place.write("job", "");
        stopped(&place, job);
        let saved = std::fs::read(place.path("job")).unwrap();
        place.fails(other, 2, "job: this checkpoint holds another job");
        assert!(std::fs::read(place.path("job")).unwrap() == saved);
        let again = said(place.command(&format!("{job} --seconds 0.5")).output().unwrap());
        assert!(again.contains("carrying on from the checkpoint") && !again.contains("generation 0\n"), "{again}");
    }
}

#[test]
fn a_job_is_known_by_its_sources_cells_and_a_finished_one_is_replaced() {
    let place = Place::new();
    let job = "-g 1e15 --size 99 --rule B2/S --checkpoint job";
    place.write("in.rle", "2o$obo!");
    place.ok("run glider -g 4 --checkpoint job");
    stopped(&place, &format!("run in.rle {job}"));
    place.fails(&format!("run ./in.rle {job} --seconds 0.1"), 2, "carrying on");
    place.write("in.rle", "2o$3o!");
    place.fails(&format!("run in.rle {job}"), 2, "another job");
}

#[test]
fn a_job_that_could_not_start_leaves_no_checkpoint_in_the_way() {
    let place = Place::new();
    place.fails("run --size 30000 -g 1 --memory 1M --checkpoint job", 2, "out of memory");
    place.ok("run --size 30 -g 1 --checkpoint job");
}

#[test]
fn what_has_been_done_when_time_ends_is_written() {
    let place = Place::new();
    let soup = "run --size 99 --seed 1 --rule B2/S";
    place.fails(&format!("{soup} -g 1e9 --every 1000 --seconds 0.5 --out a.rle --stats a.csv"), 2, "time ran out");
    let reached = place.json("run a.rle -g 0")["generation"].clone();
    assert!(
        place.read("a.rle") == place.ok(&format!("{soup} -g {reached} --out -"))
            && place.read("a.csv").contains("\n0,")
    );
    place.fails(&format!("{soup} -g 1e7 --every 100 --scale 1 --seconds 0.5 --out a.gif"), 2, "time ran out");
    assert!(std::fs::read(place.path("a.gif")).unwrap().ends_with(b";"));
    place.fails("census --soups 1e12 --seed 1 --threads 1 --seconds 1 --out part.json", 2, "which were saved");
    let part = place.json("census --merge part.json");
    assert_eq!(part, place.json(&format!("census --soups {} --seed 1", part["soups"])));
    assert_eq!(place.json("identify --size 40000 --seed 1 --seconds 1e-6")["fate"], "undecided");
}

#[test]
fn a_signal_during_a_save_or_a_read_leaves_nothing_behind() {
    let place = Place::new();
    place.write("wide.rle", "100000o$".repeat(100_000));
    let child = place.command("run wide.rle -g 0 --out wide.cells.gz").stderr(Stdio::piped()).spawn().unwrap();
    eventually("a draft", || place.drafts() == 1);
    succeeded(place.shell(&format!("kill -TERM {}", child.id())));
    failed(child.wait_with_output().unwrap(), 130, "interrupted");
    assert_eq!(place.path("").read_dir().unwrap().count(), 1);

    // More than a pipe holds is written, so the reader has started. It then waits for the rest.
    let mut child = place.command("run - -g 1").stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    std::io::Write::write_all(&mut input, format!("x = 0, y = 0\n{}", "o$\n".repeat(100_000)).as_bytes()).unwrap();
    succeeded(place.shell(&format!("kill -INT {}", child.id())));
    failed(child.wait_with_output().unwrap(), 130, "interrupted");
}

#[test]
fn a_signal_during_tuning_leaves_a_checkpoint_of_the_soup() {
    let place = Place::new();
    let soup = "run --size 5000 --rule B2/S --seed 1";
    let child = started(&place, &format!("{soup} -g 1e15 --engine gpu --checkpoint job"));
    succeeded(place.shell(&format!("kill -TERM {}", child.id())));
    failed(child.wait_with_output().unwrap(), 130, "interrupted");
    place.fails("run --resume job --engine cpu --seconds 2 --out a.rle", 2, "time ran out");
    let reached = place.json("run a.rle -g 0")["generation"].clone();
    assert!(place.read("a.rle") == place.ok(&format!("{soup} -g {reached} --engine cpu --out -")));
}

#[test]
fn a_hangup_that_is_ignored_stays_ignored() {
    let line =
        "trap '' HUP; $VASTLIFE census --soups 1e12 --seconds 2 --checkpoint job & sleep 0.5; kill -HUP $!; wait $!";
    failed(Place::new().shell(line), 2, "time ran out");
}

#[test]
fn a_checkpoint_that_is_cut_short_or_of_another_job_is_refused() {
    let place = Place::new();
    place.ok("run acorn -g 100 --checkpoint job");
    place.fails("census --resume job", 2, "a checkpoint of \"run\"");
    place.fails("run --resume job -g 200", 2, "made with another number of generations");
    let whole = std::fs::read(place.path("job")).unwrap();
    place.write("job", &whole[..whole.len() - 40]);
    place.fails("run --resume job", 2, "job: the checkpoint is damaged or cut short");
    place.write("job", "vastlife checkpoint 5\n");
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

#[test]
fn a_resumed_job_takes_its_own_options_in_any_spelling_and_no_others() {
    let place = Place::new();
    let table = "@RULE Mine\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n010001\n";
    place.write("in.rle", "x = 3, y = 1, rule = B3/S23:T20,20\n3o!");
    place.write("Mine.rule", table);
    place.ok("run in.rle -g 4 --checkpoint job");
    place.ok("run in.rle -g 4 --rule Mine.rule --checkpoint table");
    place.ok("run --size 30 --topology infinite --seed 1 -g 4 --checkpoint soup");
    place.ok("census --soups 4 --seed 1 --shard 2/2 --checkpoint census");
    for line in [
        "run --resume job --rule Life",
        "run ./in.rle --resume job --rule 23/3:T20,20 --size 20 --topology torus -g 4",
        "run --resume table --rule Mine.rule",
        "run --resume soup --size 30 --random 50% --seed 1",
        "census --resume census --soups 4 --seed 1 --shard 0/2 --rule Life -g 1e5",
    ] {
        place.ok(line);
    }
    place.write("Mine.rule", table.replace("010001", "011001"));
    place.write("in.rle", "4o!");
    for (line, what) in [
        ("run --resume job --rule LifeHistory", "rule"),
        ("run --resume table --rule Mine.rule", "rule"),
        ("run in.rle --resume job", "source"),
        ("run --resume job --size 21", "size"),
        ("run --resume job --topology box", "size or topology"),
        ("run --resume soup --size 31 --topology infinite", "size"),
        ("run --resume soup --seed 2", "seed"),
        ("run --resume soup --random 0.3", "density"),
        ("run --resume soup --until-stable", "way to end"),
        ("census --resume census --seed 1 --shard 1/2", "shard"),
    ] {
        place.fails(line, 2, &format!("was made with another {what}"));
    }
}

#[test]
fn a_second_process_on_one_checkpoint_is_refused() {
    let place = Place::new();
    let job = "run --size 99 --seed 1 --rule B2/S -g 1e15 --threads 1 --checkpoint job";
    let mut first = started(&place, job);
    for second in [job, "run --resume ./job"] {
        place.fails(second, 2, "another process is running a job with this checkpoint");
    }
    first.kill().unwrap();
    first.wait().unwrap();
    stopped(&place, job);
    assert_eq!(place.path("").read_dir().unwrap().count(), 1);
}
