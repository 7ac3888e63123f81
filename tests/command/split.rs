//! One grid over several adapters. The one adapter that is here is named more than once.

use super::*;

const SOUP: &str = "run --size 301x2500 --seed 1 -g 130";

/// The names of the parts of the checkpoint `job`.
pub fn parts(place: &Place) -> Vec<PathBuf> {
    place.path("job.parts").read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

pub fn assert_same_file(place: &Place, a: &str, b: &str) {
    assert!(std::fs::read(place.path(a)).unwrap() == std::fs::read(place.path(b)).unwrap(), "{a} and {b} differ");
}

#[test]
fn a_split_run_writes_what_one_engine_does() {
    let place = Place::new();
    let outputs =
        ["rle", "npy.gz", "pbm", "csv", "cells", "png --scale 1/4", "npy --region=-200,-70,50,99", "npy --every 65"];
    for (output, topology) in outputs.into_iter().zip(["torus", "klein", "box"].into_iter().cycle()) {
        let ending = output.split(' ').next().unwrap();
        place.ok(&format!("{SOUP} --topology {topology} --engine cpu --out whole.{output}"));
        place.ok(&format!("{SOUP} --topology {topology} --adapter 0,0 --out split.{output}"));
        assert_same_file(&place, &format!("whole.{ending}"), &format!("split.{ending}"));
    }
    let whole = place.json(&format!("{SOUP} --engine cpu --stats whole-stats.csv --every 10"));
    let split = place.json(&format!("{SOUP} --adapter 0,0,0 --stats split-stats.csv --every 10"));
    assert_same_file(&place, "whole-stats.csv", "split-stats.csv");
    assert_eq!((&split["population"], &split["bounds"]), (&whole["population"], &whole["bounds"]));
    assert_eq!(split["slabs"], serde_json::json!([832, 832, 836]));
    assert!(split["adapter"].as_str().unwrap().starts_with("3 × ") && whole["slabs"].is_null());
}

#[test]
fn arrays_are_read_into_slabs_a_band_at_a_time() {
    let place = Place::new();
    // It has more rows than one band.
    let size = "--size 9000x1900";
    place.ok(&format!("run {size} --seed 1 -g 0 --out a.npy"));
    place.ok("run a.npy --topology torus -g 0 --out a.pbm.gz");
    let mut by_columns = std::fs::read(place.path("a.npy")).unwrap();
    let header =
        String::from_utf8_lossy(&by_columns[10..128]).replace("False", "True ").replace("1900, 9000", "9000, 1900");
    by_columns[10..128].copy_from_slice(header.as_bytes());
    place.write("turned.npy", by_columns);
    for source in ["a.npy --size 9001x2000", "a.pbm.gz --alive light --rule B0123478/S01234678", "turned.npy"] {
        let whole = place.json(&format!("run {source} --topology torus -g 1 --engine cpu --out whole.pbm"));
        let split = place.json(&format!("run {source} --topology torus -g 1 --adapter 0,0 --out split.pbm"));
        assert_same_file(&place, "whole.pbm", "split.pbm");
        assert_eq!((&split["population"], &split["bounds"]), (&whole["population"], &whole["bounds"]));
    }
    let whole = std::fs::read(place.path("a.npy")).unwrap();
    place.write("short.npy", &whole[..whole.len() - 1]);
    place.fails("run short.npy --topology torus -g 1 --adapter 0,0", 2, "short.npy: the file is cut short");
}

#[test]
fn a_split_checkpoint_resumes_on_any_number_of_slabs_or_on_one_engine() {
    let place = Place::new();
    let job = "run --size 200x700 --rule 345/2/4 --seed 1 --noise 1e-3 -g 300";
    place.ok(&format!("{job} --engine cpu --out whole.rle"));
    place.ok(&format!("{job} --adapter 0,0,0 --checkpoint job --checkpoint-every 0.01"));
    assert_eq!(parts(&place).len(), 3);
    place.ok("run --resume job --adapter 0,0 --out two.rle");
    assert_eq!(parts(&place).len(), 2);

    let part = parts(&place).remove(0);
    let sound = std::fs::read(&part).unwrap();
    let mut changed = sound.clone();
    changed[100] ^= 1;
    for (damage, cause) in [(&changed[..], "its checksum is wrong"), (&sound[..sound.len() - 1], "cut short")] {
        std::fs::write(&part, damage).unwrap();
        place.fails("run --resume job --adapter 0,0 --out never.rle", 2, cause);
        place.fails("run --resume job --engine cpu --out never.rle", 2, cause);
    }
    std::fs::remove_file(&part).unwrap();
    place.fails("run --resume job", 2, "together with its folder of parts");
    std::fs::write(&part, sound).unwrap();

    place.ok("run --resume job --engine cpu --out one.rle");
    assert!(!place.path("job.parts").exists() && !place.path("never.rle").exists());
    assert_same_file(&place, "whole.rle", "two.rle");
    assert_same_file(&place, "whole.rle", "one.rle");
}

#[test]
fn verify_bench_and_the_library_split_too() {
    let place = Place::new();
    assert!(place.ok("verify --size 140x130 --engine gpu --adapter 0,0 -g 60").contains("the adapter is 2 × "));
    let rows = place.json("bench --size 300 --engine gpu --adapter 0,0 --kernel 128x32,k4,u2,w2 -g 100 --repeat 1");
    assert!(rows[1]["adapter"].as_str().unwrap().starts_with("2 × "));
    let builder = vastlife::World::builder().size(200, 300);
    let mut worlds = [builder.clone(), builder.clone().adapter("0,0")].map(|builder| builder.soup(1, 0.5).unwrap());
    worlds.iter_mut().for_each(|world| world.advance(100u32).unwrap());
    assert!(
        worlds[0].to_rle().unwrap() == worlds[1].to_rle().unwrap() && worlds[1].adapter().unwrap().starts_with("2 × ")
    );
    assert!(vastlife::World::builder().adapter("0,0").open("glider").is_err());
}

#[test]
fn what_cannot_be_split_is_refused_by_name() {
    let place = Place::new();
    for (line, cause) in [
        ("run glider -g 1", "the infinite plane cannot be split"),
        ("run --size 100 --topology sphere -g 1", "a sphere cannot be split"),
        ("run --rule B3/S23:T100,100+1 -g 1", "a torus whose sides join with a shift"),
        ("run --rule B3/S23:K100,100*+1 -g 1", "a Klein bottle whose sides join with a shift"),
        ("run --rule B3/S23:T0,100 -g 1", "an infinite side"),
        ("run --size 100 --until-stable", "cannot be split"),
        ("run --size 100 -g 1 --engine cpu", "--adapter has no effect"),
        ("run --size 40000 -g 1 --memory 300M", "raise --memory"),
        ("census --soups 10", "a census runs on one adapter"),
    ] {
        place.fails(&format!("{line} --adapter 0,0"), 2, cause);
    }
}

#[test]
#[cfg(not(feature = "mpi"))]
fn a_build_without_mpi_refuses_to_be_one_of_several_ranks() {
    let place = Place::new();
    for launcher in ["OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_RANK=0", "SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=3"] {
        failed(place.shell(&format!("{launcher} $VASTLIFE run glider -g 4 --out a.rle")), 2, "built without MPI");
        assert!(!place.path("a.rle").exists());
        succeeded(place.shell(&format!("{launcher} $VASTLIFE run glider -g 4 --alone")));
    }
    // A batch script is one process, however many tasks its job has.
    succeeded(place.shell("SLURM_NTASKS=4 SLURM_PROCID=0 $VASTLIFE run glider -g 4"));
}
