//! Boards: batches, noisy worlds and sweeps, each held to the reference engine.

use super::*;
use crate::analysis::sweep::{Outcome, Trial, outcomes};
use crate::engine::boards::Batch;
use crate::engine::{Frames, Runner, View};
use crate::format::checkpoint;
use crate::noise::{Coin, Noise};
use crate::rule::RulesBetween;

/// The forms that [`FAMILIES`] lacks.
const WIDER: [&str; 10] = [
    "LifeHistory",
    "LifeSuper",
    "WireWorld",
    "Langtons-Loops",
    "R2,C0,M1,S5..9,B6..8,NM",
    "R3,C4,S6-14,B5-8,NC",
    "R2,C2,S3-6,B0-4,NB",
    "R1,C2,S2-5,B3-4,NL",
    "R1,C3,S2-9,B3-5,NW1A1202131,112",
    "R17,C0,M0,S400..700,B500..620,NM",
];
const BOARD_ENGINES: [EngineKind; 2] = [EngineKind::Cpu, EngineKind::Gpu];

fn noise(seed: u64, update: f64, flip: f64) -> Option<Noise> {
    Noise::new(seed, update.try_into().unwrap(), flip.try_into().unwrap())
}

fn true_states(world: &Document) -> Vec<u8> {
    let mut states = Vec::new();
    let visit = |row: &[u8]| {
        states.extend(row);
        Ok(())
    };
    world.true_cells().unwrap().for_each_row(&world.grid.rect().unwrap(), &Budget::default(), visit).unwrap();
    states
}

/// The world in each frame, by the reference engine.
fn frames_of(world: &Document, frames: Frames) -> Vec<Document> {
    let mut engine = reference(world);
    let frame =
        |gap| Document { cells: run(&mut *engine, gap), generation: engine.generation().clone(), ..world.clone() };
    frames.gaps().map(frame).collect()
}

fn assert_batch(rules: &[&str], grid: &str, noise: Option<Noise>) {
    assert_frames(rules, grid, noise, Frames::new(5, Some(2)).unwrap());
}

/// A batch of one board for each rule gives the reference engine's history and populations.
fn assert_frames(rules: &[&str], grid: &str, noise: Option<Noise>, frames: Frames) {
    let board = |(board, rule): (usize, &&str)| Document {
        noise: noise.map(|noise| noise.of_board(board)),
        ..soup(&format!("{rule}:{grid}"), board as u64)
    };
    let worlds: Vec<Document> = rules.iter().enumerate().map(board).collect();
    let count = frames.count() as usize;
    let runs: Vec<Vec<Document>> = worlds.iter().map(|world| frames_of(world, frames)).collect();
    let ordered: Vec<&Document> = (0..count).flat_map(|frame| runs.iter().map(move |run| &run[frame])).collect();
    let history: Vec<u8> = ordered.iter().flat_map(|world| true_states(world)).collect();
    let population = |world: &&Document| world.true_cells().unwrap().low_planes(world.rule.live_planes()).population();
    let populations: Vec<u64> = ordered.iter().map(|world| population(world).try_into().unwrap()).collect();
    let mut distinct: Vec<_> = worlds.iter().map(|world| world.rule.clone()).collect();
    distinct.dedup();
    let batch = Batch {
        states: &worlds.iter().flat_map(true_states).collect::<Vec<u8>>(),
        grid: worlds[0].grid,
        rule_indices: worlds
            .iter()
            .map(|world| distinct.iter().position(|rule| *rule == world.rule).unwrap())
            .collect(),
        rules: distinct,
        noise,
    };
    for engine in BOARD_ENGINES {
        let mut states = vec![9; history.len()];
        batch.run(frames, &mut states, &options().with_engine(engine), &|_| ()).unwrap();
        assert!(states == history, "{engine:?} under {rules:?} on {grid} with {noise:?}");
        let mut counts = vec![0; populations.len()];
        batch.run(frames, &mut counts, &options().with_engine(engine), &|_| ()).unwrap();
        assert_eq!(counts, populations, "{engine:?} under {rules:?} on {grid}");
    }
}

#[test]
fn batches_of_every_family_are_like_the_reference() {
    for rule in FAMILIES.into_iter().chain(WIDER) {
        assert_batch(&[rule; 3], "T67,37", None);
        assert_batch(&[rule; 2], "T35,34", noise(7, 0.7, 0.03));
        // The reference engine's box comes alive with the background, and a board's stays dead.
        if !blank(rule).rule.is_inverted(&1u8.into()) {
            assert_batch(&[rule], "P64,75", None);
        }
    }
}

#[test]
fn batches_of_every_topology_and_of_tiny_boards_are_like_the_reference() {
    for (width, height) in [(1, 1), (2, 3), (32, 32), (33, 41)] {
        for grid in topologies(width, height) {
            assert_batch(&[FAMILIES[8]; 2], &grid, None);
            assert_batch(&["345/2/4"], &grid, None);
        }
    }
    assert_batch(&["R2,C0,M1,S5..9,B6..8,NM"; 2], "T4,5", None);
    assert_batch(&["R2,C0,M1,S5..9,B6..8,NM"], "T531,9", None);
}

/// The first 512 are sliced. So are the rest if they are enough, and the last gap is too short for it.
#[test]
fn hundreds_of_small_boards_are_like_the_reference() {
    let frames = Frames::new(21, Some(9)).unwrap();
    for rule in FAMILIES.into_iter().filter(|rule| blank(rule).rule.states() == 2) {
        assert_frames(&[rule; 515], "T7,6", None, frames);
    }
    for grid in topologies(6, 6) {
        assert_frames(&[FAMILIES[8]; 620], &grid, None, frames);
    }
    for grid in ["T1,1", "T25,25", "P35,4", "T64,3", "K5*,41"] {
        assert_frames(&["B3/S23"; 512], grid, None, Frames::new(9, None).unwrap());
    }
    assert_frames(&["B2/S"; 513], "T6,5", None, Frames::new(267, None).unwrap());
}

#[test]
fn coins_are_the_references_whatever_the_digits_of_their_chance() {
    for threshold in
        [1, u32::MAX, 1 << 31, 0x0008_0000, 0x0010_0001, 0x5555_5555, 0xffff_0000, 0x0003_ffff, 0xfff4_0000]
    {
        let chance = f64::from(threshold) / 2f64.powi(32);
        assert_frames(&["B3/S23"], "T400,300", noise(threshold.into(), chance, chance), Frames::new(1, None).unwrap());
    }
}

#[test]
fn each_board_keeps_its_own_rule() {
    let all =
        RulesBetween::new(*blank("B/S").rule.as_map().unwrap(), *blank("B012345678/S012345678").rule.as_map().unwrap());
    let all = all.unwrap();
    assert_eq!(all.count(), 262_144);
    let life_like: Vec<String> = (0..37).map(|index| all.rule(split_mix(1, index) % all.count()).to_string()).collect();
    let mut rules: Vec<&str> = life_like.iter().map(String::as_str).collect();
    for (place, rule) in [(3, "345/2/4"), (9, "B2/S34H"), (20, "WireWorld"), (30, "345/2/4")] {
        rules.insert(place, rule);
    }
    assert_batch(&rules, "T25,25", None);
    assert_batch(&rules[..7], "T33,70", noise(u64::MAX - 2, 0.5, 0.0));
}

fn noisy_engines(world: &Document) -> Vec<Box<dyn Engine>> {
    BOARD_ENGINES.map(|kind| options().build(kind, &world.clone().into(), &0u8.into()).unwrap()).into()
}

#[test]
fn noisy_worlds_are_like_the_reference() {
    let noises = [noise(1, 0.3, 0.0), noise(2, 1.0, 0.01), noise(3, 0.999, 1.0), noise(4, 0.0, 0.25)];
    for (index, rule) in FAMILIES.into_iter().chain(WIDER).chain(["B0123478/S01234678History"]).enumerate() {
        // The generation passes 2^32 on the way.
        let generation = (u64::from(u32::MAX) - 3).into();
        let world = Document { noise: noises[index % 4], generation, ..soup(&format!("{rule}:T45,39"), 5) };
        assert_like_reference(&world, &[0, 1, 4, 1], noisy_engines(&world));
    }
    // Threads share this one.
    let world = Document { noise: noise(1, 0.9, 1e-3), ..soup("B3/S23:K1031*,1001", 5) };
    assert_like_reference(&world, &[2], noisy_engines(&world));
}

#[test]
fn noisy_worlds_are_edited_and_drawn_like_the_reference() {
    for rule in ["B013/S2:T70,50", "345/2/4:P70,50"] {
        let world = Document { noise: noise(1, 0.8, 0.02), ..soup(rule, 1) };
        let area = Rect::new(-20, -9, 17, 14);
        let patch = soup(rule, 2).cells.cropped(&area);
        let seen = |mut engine: Box<dyn Engine>| {
            run(&mut *engine, 3);
            engine.write(&area, &patch).unwrap();
            let cells = run(&mut *engine, 2);
            let view = |scale| View { corner: Point::new(1, 0), scale, width: 40, height: 30 }.within(&world.grid);
            let rasters = [0, 1, 4, 5, 6].map(|scale| engine.rasterise(&view(scale)).unwrap());
            (cells, engine.read(Some(&area.grown(-3))).unwrap(), rasters)
        };
        let expected = seen(reference(&world));
        noisy_engines(&world).into_iter().for_each(|engine| assert!(seen(engine) == expected, "{rule}"));
    }
}

#[test]
fn coins_show_heads_as_often_as_they_should_and_apart_from_each_other() {
    let noise = noise(1, 0.3, 0.3).unwrap();
    let cells = || (0..200_000).map(|cell| (cell % 500, cell / 500));
    let assert_share = |count: usize, share: f64| assert!((count as f64 / 200_000.0 - share).abs() < 0.004, "{count}");
    assert_share(cells().filter(|&(x, y)| noise.is_heads(Coin::Flip, 0, x, y)).count(), 0.3);
    for (coin, generation, dx, dy) in [
        (Coin::Update, 0, 0, 0),
        (Coin::Flip, 1, 0, 0),
        (Coin::Flip, 0, 1, 0),
        (Coin::Flip, 0, 32, 0),
        (Coin::Flip, 0, 0, 1),
    ] {
        let both = |&(x, y): &(u32, u32)| {
            noise.is_heads(Coin::Flip, 0, x, y) && noise.is_heads(coin, generation, x + dx, y + dy)
        };
        assert_share(cells().filter(both).count(), 0.09);
    }
}

#[test]
fn a_stored_world_keeps_its_noise_and_what_cannot_have_noise_says_so() {
    let world = Document { noise: noise(u64::MAX, 0.1, 0.2), ..soup("B3/S23:T20,20", 1) };
    let bytes = checkpoint::to_bytes(&world).unwrap();
    assert!(bytes.starts_with(b"vastlife checkpoint 3\n"));
    assert_eq!(checkpoint::from_bytes(&bytes, &Budget::default()).unwrap(), world);
    for (rule, cause) in
        [("B3/S23", "bounded grid"), ("B3/S23:T0,9", "bounded grid"), ("B013/S2:P9,9", "border of a box")]
    {
        let start = Document { noise: world.noise, ..blank(rule) }.into();
        assert!(Runner::new(&start, &options(), &1u8.into()).err().unwrap().to_string().contains(cause), "{rule}");
    }
}

#[test]
fn a_sweep_finds_what_the_reference_engines_history_shows() {
    const GENERATIONS: usize = 40;
    let life_like =
        ["B3/S23", "B36/S125", "B013/S2", "B0123478/S01234678", "B2/S", "B3/S012345678", "B/S", "B1357/S1357"];
    let mut periods = std::collections::BTreeSet::new();
    for rules in [&life_like[..], &["345/2/4"; 4], &["WireWorld"; 2]] {
        let trial = |(seed, rule): (u64, &&str)| {
            let Document { rule, grid, .. } = blank(&format!("{rule}:T7,6"));
            Trial { soup: half_soup(seed).under(&rule), rule, grid, noise: None }
        };
        let trials: Vec<Trial> = (0..).zip(rules.iter().chain(rules)).map(trial).collect();
        let found = outcomes(&trials, GENERATIONS as u64, None, &Budget::default()).unwrap();
        for (Trial { rule, grid, soup, .. }, found) in trials.into_iter().zip(found) {
            let cells = soup.pattern(grid.rect().unwrap().span_from(&Point::default()), &Budget::default()).unwrap();
            let mut world = Document { cells, ..Document::new(rule, grid) };
            world.take_as_true().unwrap();
            let frames = frames_of(&world, Frames::new(2 * GENERATIONS as u64, Some(1)).unwrap());
            let history: Vec<Vec<u8>> = frames.iter().map(true_states).collect();
            let end = &history[GENERATIONS];
            let period = (1..=GENERATIONS).find(|period| history[GENERATIONS + period] == *end).unwrap_or(0);
            let expected = Outcome {
                population: end.iter().filter(|&&state| state != 0).count() as u64,
                changes: end.iter().zip(&history[GENERATIONS - 1]).filter(|(a, b)| a != b).count() as u64,
                period: period as u64,
                settled_at: (0..).find(|&at| history[at] == history[at + period]).unwrap() as u64,
            };
            assert_eq!(found, expected, "{}", world.rule);
            periods.insert(period);
        }
    }
    assert!(periods.len() >= 4 && periods.contains(&0), "{periods:?}");
}
