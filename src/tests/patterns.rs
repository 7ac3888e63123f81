//! The quadtree against a plain map of cells.

use super::*;
use crate::pattern::RunBuilder;
use crate::rule::Orientation;
use proptest::prelude::*;
use std::collections::BTreeMap;

/// States by (y, x).
type Model = BTreeMap<(i64, i64), u8>;

fn model() -> impl Strategy<Value = Model> {
    let coordinate = || prop_oneof![4 => -70..70i64, 1 => -5000..5000i64, 1 => -(1i64 << 45)..1 << 45];
    prop::collection::btree_map((coordinate(), coordinate()), prop_oneof![Just(1), 1..=255u8], 0..60)
}

fn pattern(model: &Model) -> Pattern {
    Pattern::from_cells(model.iter().map(|(&(y, x), &state)| (x, y, state)))
}

fn model_of(pattern: &Pattern) -> Model {
    cells(pattern).into_iter().map(|(x, y, state)| ((y, x), state)).collect()
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn a_pattern_holds_counts_and_bounds_its_cells(model in model(), dx in -99..99i64, dy in -99..99i64) {
        let held = pattern(&model).aligned(&Point::new(dx, dy), 6);
        prop_assert_eq!(&model_of(&held), &model);
        prop_assert_eq!(held.population(), model.len().into());
        prop_assert_eq!(held.bounds(), model.keys().map(|&(y, x)| Rect::new(x, y, x, y)).reduce(|a, b| a.union(&b)));
    }

    #[test]
    fn cropping_and_overlaying_match_a_map(a in model(), b in model(), x in -80..80i64, y in -80..80i64, side in 0..6000i64) {
        let inside: Model = a.clone().into_iter().filter(|((v, u), _)| (x..=x + side).contains(u) && (y..=y + side).contains(v)).collect();
        prop_assert_eq!(model_of(&pattern(&a).cropped(&Rect::new(x, y, x + side, y + side))), inside);
        let both: Model = a.clone().into_iter().chain(b.clone()).collect();
        prop_assert_eq!(model_of(&pattern(&a).overlaid(&pattern(&b))), both);
        prop_assert_eq!(pattern(&a) == pattern(&b), a == b);
    }

    #[test]
    fn turning_moves_each_cell_within_its_frame(model in model(), turn in 0..8usize) {
let orientation = Orientation::all().nth(turn).unwrap();
let held = pattern(&model);
        let Some(frame) = held.bounds() else { return Ok(()) };
        let turned = model.iter().map(|(&(y, x), &state)| (orientation.apply(x, y).0, orientation.apply(x, y).1, state));
        prop_assert!(held.oriented(orientation, &frame) == Pattern::from_cells(turned).moved_to(&frame.corner()));
    }

    #[test]
    fn runs_of_any_length_build_the_right_cells(runs in prop::collection::vec((0..3u64, 0..100u64, 1..300u64, 1..4u8), 0..30)) {
let mut builder = RunBuilder::new(2, &Budget::default());
let mut model = Model::new();
let mut x = 0;
let mut y = 0;
        for (rows, gap, length, state) in runs {
x = if rows == 0 { x + gap } else { gap };
y += rows * rows * rows * rows;
            builder.add(x, y, length, state).unwrap();
            model.extend((x..x + length).map(|x| ((y as i64, x as i64), state)));
            x += length;
        }
        prop_assert_eq!(model_of(&builder.finish().unwrap()), model);
    }
}

#[test]
fn a_line_of_a_trillion_cells_takes_next_to_no_memory() {
    let line = parse("1000000000000o!").cells;
    assert_eq!(line.population(), 1_000_000_000_000u64.into());
    assert!(line.store().bytes() < 10_000);
}

#[test]
fn a_row_too_wide_to_list_is_walked_in_order() {
    let long = 1 << 23;
    let text = format!("{long}o$3bo40$5b{long}o3bo$o!");
    let mut runs = Vec::new();
    parse(&text)
        .cells
        .for_each_run(&Point::default(), |run| {
            runs.push((run.x, run.y, run.length));
            Ok(())
        })
        .unwrap();
    assert_eq!(runs, [(0, 0, long), (3, 1, 1), (5, 41, long), (long + 8, 41, 1), (0, 42, 1)]);
}

#[test]
fn the_deepest_tree_is_edited_and_saved_on_a_small_stack() {
    let job = || {
        let glider = built_in("glider");
        let far = glider.cells.moved(&Point::new(num_bigint::BigInt::from(1) << 1020, 7));
        let world = Document { cells: glider.cells.overlaid(&far), ..glider };
        let turned = world.cells.oriented(crate::rule::Orientation::CLOCKWISE, &world.cells.bounds().unwrap());
        assert!(turned.cropped(&Rect::centred(99, 99)).population() == 5u8.into());
        let mut engine = hashlife(&world);
        engine.advance(&(num_bigint::BigUint::from(1u8) << 1000), &Budget::default()).unwrap();
        let world = Document { cells: engine.read(None).unwrap(), ..world };
        assert!(
            world.cells.population() == 10u8.into() && parse(&format::Format::Macrocell.text(&world).unwrap()) == world
        );
        let file = tempfile::NamedTempFile::new().unwrap();
        format::checkpoint::write(file.path(), 0.into(), &[&world]).unwrap();
        assert!(format::checkpoint::read(file.path(), &Budget::default()).unwrap().1 == [world]);
    };
    // Windows gives a program's first thread this much.
    std::thread::Builder::new().stack_size(1 << 20).spawn(job).unwrap().join().unwrap();
}
