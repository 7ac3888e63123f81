//! Files that version 1 of each format wrote, which every later release must open whole. They are never rewritten.

use super::*;

fn place() -> Place {
    let place = Place::new();
    for file in PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/stored").read_dir().unwrap().flatten() {
        std::fs::copy(file.path(), place.0.path().join(file.file_name())).unwrap();
    }
    place
}

#[test]
fn the_same_seed_still_gives_the_same_soup() {
    let place = place();
    assert_eq!(place.ok("run --size 70x20 --seed 1970 --random 0.3 -g 0 --out -"), place.read("soup-1970.rle"));
}

#[test]
fn a_version_1_run_checkpoint_resumes() {
    let place = place();
    let found = place.json("run --resume run-1.checkpoint");
    assert_eq!((&found["generation"], &found["population"]), (&5206.into(), &633.into()));
}

#[test]
fn version_1_census_files_and_checkpoints_merge_with_new_ones() {
    let place = place();
    place.ok("census --soups 40 --seed 1 --shard 2/2 --out new.json");
    let whole = place.json("census --soups 40 --seed 1");
    assert_eq!(place.json("census --merge census-1.json new.json"), whole);
    assert_eq!(place.json("census --resume census-1.checkpoint"), whole);
}
