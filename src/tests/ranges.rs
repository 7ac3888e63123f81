//! Larger than Life and its kin: the reference engine against `bgolly`, and the other engines against the reference.

use super::golly::assert_like_golly;
use super::tables::dice;
use super::*;
use proptest::prelude::*;

/// One rule for each way in which sums are made: narrow and wide, weighted, on triangles, and inverted.
pub const SAMPLES: [&str; 7] = [
    "R5,C0,M1,S34..58,B34..45,NM",
    "R9,C4,M1,S90..150,B80..130,NC",
    "R3,C2,S1,3,5-9,12,14,B6,8,10-11,15,N2",
    "R2,C2,S9-15,B11-16,NL",
    "R8,C2,S2300-3300,B2500-3000,NG",
    "R1,C3,S2-9,B4-7,NW1293a1021,012",
    "R2,C2,S3-9,B0,5-8",
];

/// Limits around the sums that a soup has, so that cells are both born and die.
fn random_rule(range: usize, kind: usize, states: usize, seed: u64) -> String {
    let mut roll = dice(seed);
    let side = 2 * range + 1;
    let digits = |count: usize, limit: usize, seed: u64| {
        let mut roll = dice(seed);
        (0..count).map(|_| format!("{:x}", roll(limit))).collect::<String>()
    };
    let shape = match "MNC2+X*#BDHA3LG".chars().nth(kind) {
        Some(letter) => letter.to_string(),
        None if kind == 15 => format!("@f{}", digits((side * side - 1) / 4 - 1, 16, !seed)),
        None if kind == 16 => format!("W7{}", digits(side * side - 1, 10, !seed)),
        None => format!("W7{},0{}", digits(side * side - 1, 10, !seed), digits(states - 1, 3, seed ^ 1)),
    };
    let is_valid = |most: &usize| RuleSpec::parse(&format!("R{range},C{states},S,B{most},N{shape}")).is_ok();
    let most = (1..).map(|step| 1 + step * step / 8).take_while(is_valid).last().unwrap();
    let mut spans = || {
        let first = 1 + most / 5 + roll(1 + most / 6);
        let last = (first + roll(1 + most / 5)).min(most);
        if last + 2 < most { format!("{first}-{last},{}", last + 2) } else { format!("{}-{last}", first.min(last)) }
    };
    format!("R{range},C{states},S{},B{},N{shape}", spans(), spans())
}

proptest! {
    #![proptest_config(cases(36))]

    #[test]
    fn any_range_rule_matches(range in 1..9usize, kind in 0..18usize, states in 2..6usize, edge in 0..3usize, w in 1..290u64, h in 1..80u64, seed: u64) {
        let grid = [format!(":T{w},{h}"), format!(":P{w},{h}"), String::new()];
        let world = soup(&format!("{}{}", random_rule(range, kind, states, seed), grid[edge]), seed);
        assert_like_reference(&world, &[1, 4], engines(&world));
    }
}

#[test]
fn every_way_of_summing_matches_in_real_shapes() {
    for (rule, grid) in SAMPLES.into_iter().zip([":T259,70", ":P131,66", ""].into_iter().cycle()) {
        let world = soup(&format!("{rule}{grid}"), 3);
        assert!(!run(&mut *reference(&world), 2).is_empty(), "{rule}");
        assert_like_reference(&world, &[1, 1, 5], engines_and_shapes(&world));
    }
}

#[test]
fn the_neighbourhoods_that_bgolly_has_mean_what_they_do_there() {
    for rule in [SAMPLES[0], SAMPLES[1], "R4,C3,M0,S12..20,B13..17,NN", "R50,C0,M1,S3700..4100,B3800..4000,NM"] {
        for grid in [":T131,120", ":P131,120"] {
            assert_like_golly(&soup(&format!("{rule}{grid}"), 1), 2);
        }
    }
}

#[test]
fn ranges_wider_than_a_tile_match() {
    // A few cells, since the reference engine visits each one's whole neighbourhood.
    let dots = Pattern::from_cells([(0, 0, 1), (70, -90, 1), (-130, 33, 1), (149, 149, 1)]);
    for rule in ["R140,C2,S1,B2-3,N+", "R140,C2,S1,B2-3,NX:P301,300", "R500,C2,S1,B1,N3:T1000,1003"] {
        let world = Document { cells: dots.clone(), ..blank(rule) };
        assert!(!run(&mut *cpu(&world), 1).is_empty());
        assert_like_reference(&world, &[1], engines(&world));
    }
}

#[test]
fn every_vector_path_sums_alike() {
    for world in SAMPLES.map(|rule| soup(&format!("{rule}:T131,40"), 3)) {
        let all = levels().into_iter().map(|level| filled(CpuEngine::at_level(setup(&world), level).unwrap(), &world));
        assert_like_reference(&world, &[3], all.collect());
    }
}

#[test]
fn a_bug_wakes_the_tiles_that_it_flies_into_and_the_rest_are_skipped() {
    for grid in ["", ":T4096,4096"] {
        let world = Document { cells: built_in("bug").cells, ..blank(&format!("{}{grid}", SAMPLES[0])) };
        let expected = run(&mut *reference(&world), 400);
        for mut engine in engines(&world) {
            assert!(run(&mut *engine, 400) == expected, "{:?}", engine.kind());
            assert!(engine.computed_updates().unwrap().unwrap() < 4096.0 * 4096.0 * 400.0 / 10.0);
        }
    }
}
