//! `census` across processes.

use super::*;

#[test]
fn shards_under_gnu_parallel_merge_into_exactly_one_run() {
    let place = Place::new();
    place.ok("census --soups 1000 --seed 3 --out whole.json");
    for indices in ["1 2 3", "0 1 2"] {
        succeeded(place.shell(&format!("parallel --will-cite $VASTLIFE census --soups 1000 --seed 3 --shard {{}}/3 --out part{{#}}.json ::: {indices}")));
        place.ok("census --merge part3.json part1.json part2.json --out merged.json");
        assert_eq!(place.read("merged.json"), place.read("whole.json"));
    }
    place.fails("census --merge part1.json whole.json", 2, "whole.json: its soups overlap");
    place.ok("census --soups 9 --seed 3 --shard 1/3 --rule B36/S23 --out other.json");
    place.fails("census --merge part1.json other.json", 2, "its rule is \"B36/S23\"");
    place.write("cut.json", &place.read("whole.json")[..300]);
    place.fails("census --merge cut.json", 2, "not a whole census file");
}

#[test]
fn a_source_is_counted_once_it_has_settled() {
    let found = Place::new().json("census r-pentomino");
    let published = serde_json::json!({ "xp2_7": 4, "xq4_153": 6, "xs4_33": 8, "xs5_253": 1, "xs6_356": 1, "xs6_696": 4, "xs7_2596": 1 });
    assert_eq!((&found["objects"], &found["generation"]), (&published, &1103.into()));
    Place::new().fails("census --rule WireWorld", 2, "WireWorld is none");
}

#[test]
fn catagolues_symmetries_put_the_centre_on_a_cell_an_edge_or_a_corner() {
    let place = Place::new();
    for (name, plain) in [("D8_1", "D8 --size 31"), ("c2_4", "C2 --size 32"), ("D4_+2", "D4 --size 31x32")] {
        let census = |symmetry: &str| place.json(&format!("census --soups 5 --seed 1 --symmetry {symmetry}"));
        assert_eq!(census(name), census(plain));
    }
    let soup = |symmetry: &str| place.ok(&format!("run --size 9 --seed 1 -g 0 --out - --symmetry {symmetry}"));
    assert_eq!(soup("C4_1"), soup("C4"));
    place.fails("run --size 9 -g 0 --symmetry C4_4", 2, "does not have the centre that C4_4 needs");
    place.fails("census --size 16 --symmetry D8_1", 2, "one of 31x31 does");
}
