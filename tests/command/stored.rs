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

#[test]
fn a_version_1_checkpoint_of_a_hexagonal_map_keeps_its_bit_order() {
    // The first release read every hexagonal MAP as Golly reads that of a Generations rule.
    let (place, job) = (place(), "run --size 40 --seed 1 -g 200000 --out - --rule MAPAFTHx0W7kQ1mZp4sVd9aYg");
    let resumed = place.ok("run --resume hexagonal-1.checkpoint --out -");
    assert!(resumed == place.ok(&format!("{job}/2")) && resumed != place.ok(job));
}

#[test]
fn an_unfinished_version_1_checkpoint_is_carried_on_or_spared() {
    let place = place();
    place.fails("run glider -g 1 --checkpoint run-1.checkpoint", 2, "another job");
    let carried = succeeded(place.shell("$VASTLIFE run acorn -g 5206 --checkpoint run-1.checkpoint 2>&1"));
    assert!(carried.contains("carrying on from the checkpoint, at generation 449"), "{carried}");
    // This one is finished.
    place.ok("run glider -g 1 --checkpoint census-1.checkpoint");
}
