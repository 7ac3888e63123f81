//! HashLife's short cut for streams of ships that cannot meet.

use super::*;
use crate::rule::Orientation;
use proptest::prelude::*;

/// The first four have the glider, and some of the other ships. The last two make other things of them.
const RULES: [&str; 6] = ["B3/S23", "B36/S23", "B38/S238", "B2n3/S23-q", "B3/S2-i34q", "B35/S23"];

/// A built-in ship that goes `step` in four generations, in one of its phases and either of its mirror images.
fn ship(name: &str, step: (i64, i64), choice: u64) -> Pattern {
    let phase = run(&mut *reference(&built_in(name)), choice % 4);
    let goes_that_way = |cells: &Pattern| {
        let later = run(&mut *reference(&Document { cells: cells.clone(), ..blank("Life") }), 4);
        later == cells.moved(&Point::new(step.0, step.1))
    };
    let turned = Orientation::all().map(|orientation| phase.oriented(orientation, &phase.bounds().unwrap()));
    let fitting: Vec<Pattern> = turned.filter(goes_that_way).collect();
    fitting[choice as usize / 4 % fitting.len()].moved_to(&Point::default())
}

/// Ships at uneven distances. `along` is the direction of their line, and `lane` how far to the side it lies.
struct Tape {
    along: (i64, i64),
    /// 1 or -1, or 0 for blocks and blinkers.
    heading: i64,
    lane: i64,
    ships: u64,
    seed: u64,
}

impl Tape {
    fn cells(&self) -> Vec<(i64, i64, u8)> {
        let (dx, dy) = self.along;
        let is_diagonal = dx * dy != 0;
        let kinds: Vec<Vec<(i64, i64, u8)>> = (0..4)
            .map(|phase| match self.heading {
                0 => built_in(["block", "blinker"][phase as usize % 2]).cells.moved_to(&Point::default()),
                way if is_diagonal => ship("glider", (way * dx, way * dy), self.seed % 2 * 4 + phase),
                way => {
                    let name = ["lwss", "mwss", "hwss"][self.seed as usize % 3];
                    ship(name, (2 * way * dx, 2 * way * dy), self.seed % 2 * 4 + phase)
                }
            })
            .map(|pattern| cells(&pattern))
            .collect();
        let mut all = Vec::new();
        let mut distance = -25 * self.ships as i64 + (self.seed % 64) as i64;
        for index in 0..self.ships {
            let roll = split_mix(self.seed, index);
            distance += 18 + (roll % 64) as i64;
            let (x, y) = if dy == 0 { (distance, self.lane) } else { (distance * dx + self.lane, distance * dy) };
            all.extend(kinds[roll as usize / 64 % 4].iter().map(|&(u, v, state)| (x + u, y + v, state)));
        }
        all
    }
}

fn world_of(rule: &str, tapes: &[Tape]) -> Document {
    Document { cells: Pattern::from_cells(tapes.iter().flat_map(Tape::cells)), ..blank(rule) }
}

const DIRECTIONS: [(i64, i64); 4] = [(1, 1), (1, -1), (1, 0), (0, 1)];

/// Parallel tapes whose lanes are so far apart that some collide, some graze and some pass, and perhaps one across them.
fn tapes(most_ships: u64) -> impl Strategy<Value = Vec<Tape>> {
    let gap = prop_oneof![3 => 6..16i64, 1 => 0..6i64, 2 => 16..300i64];
    let tape = (gap, prop_oneof![1 => Just(0i64), 3 => Just(1), 3 => Just(-1)], 1..=most_ships, 0..1u64 << 40);
    (0..4usize, -40..40i64, prop::collection::vec(tape, 2..5), 0..6usize).prop_map(|(axis, mut lane, tapes, stray)| {
        let numbered = tapes.into_iter().enumerate();
        let place = |(index, (gap, heading, ships, seed))| {
            lane += gap;
            Tape { along: DIRECTIONS[(axis + usize::from(index == 2 + stray)) % 4], heading, lane, ships, seed }
        };
        numbered.map(place).collect()
    })
}

impl std::fmt::Debug for Tape {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:?}", (self.along, self.heading, self.lane, self.ships, self.seed))
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn ships_that_pass_graze_and_collide_match_the_reference(rule in 0..4usize, tapes in tapes(4), stride in 7..9u32) {
        let world = world_of(RULES[rule], &tapes);
        assert_like_reference(&world, &[1 << stride, 3], vec![hashlife(&world)]);
    }
}

proptest! {
    #![proptest_config(cases(120))]

    #[test]
    fn long_tapes_match_the_cpu_engine(rule in prop_oneof![Just(0usize), 0..6usize], tapes in tapes(40), stride in 128..3000u64) {
        let world = world_of(RULES[rule], &tapes);
        let mut judge = cpu(&world);
        let mut engine = hashlife(&world);
        for stride in [1024, stride] {
            prop_assert!(run(&mut *engine, stride) == run(&mut *judge, stride));
        }
    }
}

/// Each lane apart, from a head-on collision to well clear, in each phase.
#[test]
fn two_ships_are_only_taken_to_pass_where_they_do() {
    for (along, lane, seed) in DIRECTIONS.into_iter().flat_map(|along| {
        (-14..=14).flat_map(move |lane| (0..6).map(move |seed| (along, lane, 97 * seed + (lane + 14) as u64)))
    }) {
        let onward = Tape { along, heading: 1, lane: 0, ships: 3, seed };
        let back = Tape { along, heading: -1, lane, ships: 3, seed: seed / 2 + 40 };
        let world = world_of("Life", &[onward, back]);
        assert!(run(&mut *hashlife(&world), 512) == run(&mut *cpu(&world), 512), "{along:?} {lane} {seed}");
    }
}

/// Tapes on so many lanes, which go opposite ways in turn.
fn passing(rule: &str, along: (i64, i64), lanes: i64, gap: i64, ships: u64) -> Document {
    let tape = |index: i64| Tape { along, heading: 1 - index % 2 * 2, lane: index * gap, ships, seed: index as u64 };
    world_of(rule, &(0..lanes).map(tape).collect::<Vec<_>>())
}

#[test]
fn the_work_on_passing_tapes_follows_their_length_and_not_its_square() {
    let cases = DIRECTIONS.map(|along| ("Life", along, 2, 20));
    for (rule, along, lanes, gap) in cases.into_iter().chain([("B36/S23", (1, 1), 2, 256), ("Life", (1, -1), 9, 17)]) {
        let work = |ships: u64| {
            let world = passing(rule, along, lanes, gap, ships);
            let mut engine = filled(HashLifeEngine::new(Setup { threads: Some(1), ..setup(&world) }).unwrap(), &world);
            assert_eq!(run(&mut *engine, 64 * ships).population().bits(), world.cells.population().bits());
            engine.hashed_work().unwrap().squares
        };
        let short = work(512);
        let long = work(2048);
        assert!(long < 6 * short, "{rule} {along:?} {lanes}: {short}, then {long}");
    }
}

#[test]
fn more_streams_than_a_survey_holds_still_get_the_right_cells() {
    let world = passing("Life", (1, 1), 31, 16, 6);
    assert!(run(&mut *hashlife(&world), 2048) == run(&mut *cpu(&world), 2048));
}

#[test]
fn collections_and_threads_in_mid_shift_change_no_cell() {
    let world = passing("Life", (1, 1), 3, 40, 1500);
    let expected = run(&mut *cpu(&world), 4096 + 1024);
    for threads in [1, 3] {
        let mut engine = HashLifeEngine::new(Setup { budget: within(5 << 19), ..setup(&world) }).unwrap();
        engine.force_threads(threads);
        engine.write(&world.cells.bounds().unwrap(), &world.cells).unwrap();
        assert!(run(&mut engine, 4096 + 1024) == expected);
        assert!(engine.collections() > 0);
    }
}
