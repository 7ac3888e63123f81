//! Files that each version of each format wrote, which every later release must open whole. They are never rewritten.

use super::*;

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");

fn place() -> Place {
    let place = Place::new();
    for file in PathBuf::from(STORED).read_dir().unwrap().flatten() {
        if file.path().is_file() {
            std::fs::copy(file.path(), place.0.path().join(file.file_name())).unwrap();
        }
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
    let place = place();
    let job = "run --size 40 --seed 1 -g 200000 --out - --rule MAPAFTHx0W7kQ1mZp4sVd9aYg";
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

#[test]
fn a_released_checkpoint_keeps_its_rule_table_and_its_statistics() {
    let place = place();
    let job = "run --size 48x32 --rule Spill.rule --seed 3 --random 0.05 -g 20000 --every 5000";
    let whole = place.ok(&format!("{job} --engine reference --stats whole.csv --out -"));
    std::fs::copy(place.path("table-0.1.0.checkpoint"), place.path("again")).unwrap();
    let carried = succeeded(place.shell(&format!("$VASTLIFE {job} --stats again.csv --checkpoint again 2>&1")));
    assert!(carried.contains("carrying on from the checkpoint, at generation 1,932"), "{carried}");
    std::fs::remove_file(place.path("Spill.rule")).unwrap();
    assert_eq!(place.ok("run --resume table-0.1.0.checkpoint --stats resumed.csv --out -"), whole);
    assert_eq!(place.read("resumed.csv"), place.read("whole.csv"));
}

#[test]
fn a_released_checkpoint_keeps_an_arrays_frame() {
    // A blinker and a block, run for an odd number of generations.
    let place = place();
    place.ok("run --resume array-0.1.0.checkpoint --out end.csv");
    assert_eq!(place.read("end.csv").replace(',', ""), "00010000\n00010000\n00010000\n00000011\n00000011\n");
}

#[test]
fn a_released_search_finds_what_a_new_one_does() {
    let place = place();
    let job = "run --size 24 --topology infinite --symmetry C2 --seed 9 --until-stable --engine reference --out -";
    assert_eq!(place.ok("run --resume search-0.1.0.checkpoint --out -"), place.ok(job));
}

#[test]
fn a_released_census_keeps_its_growers_and_its_checkpoint_finishes_it() {
    let place = place();
    let stored: Value = serde_json::from_str(&place.read("census-0.1.0.json")).unwrap();
    assert_eq!(stored["growers"]["replicator"]["soups"], 13);
    assert_eq!(place.json("census --merge census-0.1.0.json"), stored);
    assert_eq!(place.json("census --resume census-0.1.0.checkpoint"), stored);
}

#[test]
fn a_checkpoint_in_parts_resumes_on_one_engine() {
    let place = place();
    succeeded(place.shell(&format!("cp -r '{STORED}/split-4.checkpoint.parts' .")));
    let whole = place.ok("run --rule 345/2/4:K70,150* --seed 1 -g 300000 --engine cpu --out -");
    assert_eq!(place.ok("run --resume split-4.checkpoint --engine cpu --out -"), whole);
}
