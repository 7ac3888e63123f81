//! Catagolue's soups, names and codes. The expected values are Catagolue's, and those of lifelib 2.5.

use super::*;
use serde_json::json;

const SOUP: &str = "hashsoup/C1/n_GcpqZ62YqD3310086454/b3s23";
const BLOCK_LAYER: &str = "yl144_1_16_afb5f3db909e60548f086e22ee3353ac";
const GLIDER_PRODUCER: &str = "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326";

/// The population and the size of each symmetry's soup of that id, after 20 generations.
const SYMMETRIES: [(&str, u64, [i64; 2]); 24] = [
    ("C1", 44, [15, 24]),
    ("8x32", 86, [33, 18]),
    ("4x64", 108, [55, 13]),
    ("2x128", 196, [118, 17]),
    ("1x256", 84, [253, 7]),
    ("C2_1", 68, [27, 41]),
    ("C2_2", 62, [42, 27]),
    ("C2_4", 110, [28, 42]),
    ("C4_1", 228, [37, 37]),
    ("C4_4", 236, [34, 34]),
    ("D2_+1", 80, [15, 41]),
    ("D2_+2", 96, [18, 42]),
    ("D2_x", 68, [20, 20]),
    ("D4_+1", 80, [33, 43]),
    ("D4_+2", 260, [30, 43]),
    ("D4_+4", 260, [30, 44]),
    ("D4_x1", 124, [41, 41]),
    ("D4_x4", 220, [42, 42]),
    ("D8_1", 152, [27, 27]),
    ("D8_4", 284, [36, 36]),
    ("G1", 44, [15, 24]),
    ("H4_+2", 260, [30, 43]),
    ("iC1", 165, [40, 34]),
    ("iiD8_1", 2432, [134, 134]),
];

#[test]
fn a_soups_address_is_a_source() {
    let place = Place::new();
    assert!(place.ok(&format!("run {SOUP} -g 0 --out -")).contains("\n2obo4bo2b3obo$b2obo2bob2o3bo$"));
    assert_eq!(place.json(&format!("run https://catagolue.hatsya.com/{SOUP}/?from=forum -g 0"))["population"], 138);
    place.write("pasted.txt", format!("\n{SOUP}\r\n"));
    let objects = json!({ "xp46_033y133zzzckgsxsgkczz0cc": 1, "xp2_7": 1, "xs6_696": 1 });
    assert_eq!(place.json("census pasted.txt")["objects"], objects);
    assert_eq!(place.ok("run hashsoup/D2_%2B1/a1 -g 0 --out -"), place.ok("run hashsoup/D2_+1/a1/b3s23 -g 0 --out -"));
    place.fails("run hashsoup/C3/a1/b3s23 -g 0", 2, "no symmetry");
    place.fails("run hashsoup/C1 -g 0", 2, "hashsoup/SYMMETRY/ID/RULE");
}

#[test]
fn soups_have_the_symmetry_that_they_are_named_for() {
    let place = Place::new();
    for (symmetry, population, bounds) in SYMMETRIES {
        let found = place.json(&format!("run hashsoup/{symmetry}/n_GcpqZ62YqD3310086454 -g 20"));
        let side =
            |first: usize| found["bounds"][first + 2].as_i64().unwrap() - found["bounds"][first].as_i64().unwrap() + 1;
        assert_eq!((&found["population"], [side(0), side(1)]), (&json!(population), bounds), "{symmetry}");
    }
}

#[test]
fn a_roots_census_is_catagolues_and_opens_an_objects_soup() {
    let place = Place::new();
    let census = place.json("census --root k_vastlife0000 --soups 1000 --out whole.json");
    let objects = census["objects"].as_object().unwrap();
    assert_eq!(objects.values().map(|count| count.as_u64().unwrap()).sum::<u64>(), 22_163);
    assert_eq!(
        ["xs4_33", "xp2_7", "xq4_153", "xs5_253"].map(|code| objects[code].as_u64().unwrap()),
        [6801, 6368, 1888, 970]
    );
    for shard in 1..=2 {
        place.ok(&format!("census --root k_vastlife0000 --soups 1000 --shard {shard}/2 --out part{shard}.json"));
    }
    assert!(place.ok("census --merge part2.json part1.json --out merged.json").contains("id k_vastlife0000"));
    assert_eq!(place.read("merged.json"), place.read("whole.json"));
    place.fails("census --root k_a --seed 1", 2, "take no seed");
    place.fails("census --symmetry 8x32", 2, "needs a root");

    // The marked cells are the pond, and all alive in the end.
    let ended = place.ok("run whole.json --object xs8_6996 -g 1e5 --out -");
    let body = ended.split_once("LifeHistory").unwrap().1;
    assert!(body.contains("2C") && !body.contains('D'));
    let soup = format!("hashsoup/C1/k_vastlife0000{}", census["samples"]["xs8_6996"]["soup"]);
    let population = |source: &str| place.json(&format!("run {source} -g 100"))["population"].clone();
    assert_eq!(population("whole.json --object xs8_6996"), population(&soup));
    place.fails("run whole.json --object xs4_34 -g 0", 2, "has no object");
}

#[test]
fn switch_engines_get_their_codes_and_the_rest_is_counted() {
    let place = Place::new();
    let soup = "--size 16 --topology infinite --seed 5379570104948124";
    place.ok(&format!("run {soup} -g 0 --out soup.rle"));
    for (source, code) in [("ten-cell-growth", BLOCK_LAYER), ("soup.rle", GLIDER_PRODUCER)] {
        let objects = &place.json(&format!("census {source} -g 1e5"))["objects"];
        assert!(objects[code] == 1 && objects["xp2_7"].as_u64() > Some(0), "{objects}");
    }
    let census = place.json("census --soups 900000 --seed 2 --shard 7853/900000 --out grower.json");
    assert!(census["objects"][GLIDER_PRODUCER] == 1 && census["objects"]["xs4_33"].as_u64() > Some(0), "{census}");
    assert!(census["unsettled"] == 0 && census["growers"]["puffer"]["soups"] == 1, "{census}");
    place.ok(&format!("run grower.json --object {GLIDER_PRODUCER} -g 0"));
}

#[test]
fn generations_rules_have_a_census_and_codes() {
    let place = Place::new();
    for (rule, code) in
        [("g3b2s", "xq1_03_3"), ("g4b2s345", "xq1_114_66o_228"), ("g6b2s345", "xq1_411_ouuz3_8aaz1_o66")]
    {
        assert_eq!(place.json(&format!("identify {code} --rule {rule}"))["apgcode"], code);
    }
    place.fails("run xq1_03_3 -g 1", 2, "no states of B3/S23");
    let census = place.json("census --rule g3b3s23 --soups 60 --seed 1 --out decaying.json");
    assert!(census["objects"]["xs4_33"].as_u64() > Some(0) && census["unsettled"] == 0, "{census}");
    assert_eq!(place.json("census --rule g3b3s23 --soups 60 --seed 1 --engine reference"), census);
    place.ok("run decaying.json --object xs4_33 -g 0");
}

#[test]
fn catagolues_rule_names_and_the_common_aliases_are_read() {
    let place = Place::new();
    let rule = |name: &str| place.json(&format!("run block --rule {name} -g 0"))["rule"].clone();
    for (name, same) in [
        ("r5b34t45s34t58", "R5,C0,M1,S34..58,B34..45,NM"),
        ("g4b2s345", "345/2/4"),
        ("b2os2m34h", "B2-mp/S2-op3mop4H"),
        ("B2omp/S34H", "B2/S34H"),
        ("tlife", "B3/S2-i34q"),
        ("LeapLife", "B2n3/S23-q"),
    ] {
        assert_eq!(rule(name), rule(same), "{name}");
    }
    place.fails("run block --rule B2a/S34H -g 0", 2, "its letters are 'mop'");
}
