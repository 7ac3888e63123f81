//! Rule tables and trees: the reference engine against `bgolly`, and the other engines against the reference.

use super::golly::assert_like_golly;
use super::*;
use crate::rule::Circuits;
use proptest::prelude::*;

const NEIGHBOURHOODS: [(&str, usize, &[&str]); 4] = [
    ("vonNeumann", 4, &["none", "permute", "rotate4", "rotate4reflect", "reflect_horizontal"]),
    ("Moore", 8, &["none", "permute", "rotate4", "rotate4reflect", "reflect_horizontal", "rotate8", "rotate8reflect"]),
    ("hexagonal", 6, &["none", "permute", "rotate2", "rotate3", "rotate6", "rotate6reflect"]),
    ("oneDimensional", 2, &["none", "permute", "reflect"]),
];

/// Whole numbers below a limit, from a seed.
pub fn dice(seed: u64) -> impl FnMut(usize) -> usize {
    let mut turn = 0;
    move |limit| {
        turn += 1;
        (split_mix(seed, turn) % limit as u64) as usize
    }
}

/// A table with free and bound variables. Nothing is born in empty space.
fn random_table(states: usize, (neighbourhood, count, symmetry): (&str, usize, &str), seed: u64) -> String {
    let mut roll = dice(seed);
    let mut text = format!("@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetry}\n");
    for name in ["a", "b", "c"] {
        let first = roll(states);
        text += &format!("var {name}={{{first},{}}}\n", (first + 1 + roll(states - 1)) % states);
    }
    let common: Vec<String> = (0..states.min(3)).map(|state| state.to_string()).collect();
    (0..=count).for_each(|place| text += &format!("var x{place}={{{}}}\n", common.join(",")));
    text += &format!("{}0\n", "0,".repeat(count + 1));
    for _ in 0..12 {
        // Golly writes `permute` out in all its orders, which takes too long if all eight neighbours differ.
        let free = if symmetry == "permute" { 4 } else { count };
        let entry = |place: usize| match roll(8) {
            _ if place > free => roll(2).to_string(),
            0 => ["a", "b", "c"][roll(3)].into(),
            1 => roll(states).to_string(),
            2 | 3 => roll(2).to_string(),
            _ => format!("x{place}"),
        };
        let line: Vec<String> = (0..=count).map(entry).collect();
        let bound = line.iter().find(|entry| ["a", "b", "c"].contains(&entry.as_str()));
        text += &format!("{},{}\n", line.join(","), bound.cloned().unwrap_or(roll(states).to_string()));
    }
    text
}

/// A tree whose first node of each level, and the root, lead from state 0 to state 0.
fn random_tree(states: usize, neighbours: usize, seed: u64) -> String {
    const WIDTH: usize = 5;
    let mut roll = dice(seed);
    let mut text =
        format!("@TREE\nnum_states={states}\nnum_neighbors={neighbours}\nnum_nodes={}\n", WIDTH * neighbours + 1);
    for node in 0..=WIDTH * neighbours {
        let level = node / WIDTH;
        let (first, choices) = if level == 0 { (0, states) } else { (WIDTH * (level - 1), WIDTH) };
        let entry = |state| format!(" {}", first + if state == 0 && node % WIDTH == 0 { 0 } else { roll(choices) });
        text += &format!("{}{}\n", level + 1, (0..states).map(entry).collect::<String>());
    }
    text
}

/// An empty world under a rule file with these sections.
pub fn under(sections: &str, grid: &str) -> Document {
    parse(&format!("x = 0, y = 0, rule = Trial{grid}\n!\n@RULE Trial\n{sections}"))
}

fn kinds() -> Vec<(&'static str, usize, &'static str)> {
    let all = NEIGHBOURHOODS.into_iter();
    all.flat_map(|(name, count, symmetries)| symmetries.iter().map(move |&symmetry| (name, count, symmetry))).collect()
}

fn grids() -> impl Strategy<Value = String> {
    (0..13usize, 3..150u64, 3..70u64)
        .prop_map(|(edge, w, h)| topologies(w, h).get(edge).map_or(String::new(), |grid| format!(":{grid}")))
}

fn states() -> impl Strategy<Value = usize> {
    prop_oneof![3 => 2..6usize, 1 => 6..40usize, 1 => 250..=256usize]
}

#[test]
fn every_neighbourhood_and_symmetry_means_what_it_does_in_golly() {
    for (kind, seed) in kinds().into_iter().flat_map(|kind| [kind; 3]).zip(0..) {
        assert_like_golly(&with_soup(under(&random_table(2 + seed as usize % 4, kind, seed), ":T60,50"), seed), 2);
    }
    for (neighbours, seed) in [(4, 1), (8, 2)] {
        assert_like_golly(&with_soup(under(&random_tree(4, neighbours, seed), ":K60*,50"), seed), 3);
    }
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn a_tables_diagram_is_its_transitions(states in states(), kind in prop::sample::select(kinds()), seed: u64) {
        let Rule::Table(table) = under(&random_table(states, kind, seed), "").rule else { panic!("no table") };
        let mut roll = dice(!seed);
        for _ in 0..500 {
            let square = [0; 9].map(|_| if roll(6) == 0 { roll(states) } else { roll(states.min(3)) } as u8);
            prop_assert_eq!(table.lookup.next(&square), table.next(&square), "{:?}", square);
        }
    }
}

proptest! {
    #![proptest_config(cases(14))]

    #[test]
    fn any_table_matches(states in states(), kind in prop::sample::select(kinds()), grid in grids(), seed: u64) {
        let world = with_soup(under(&random_table(states, kind, seed), &grid), seed);
        assert_like_reference(&world, &[1, 18], engines(&world));
    }

    #[test]
    fn any_tree_matches(states in states(), moore: bool, grid in grids(), seed: u64) {
        let world = with_soup(under(&random_tree(states, if moore { 8 } else { 4 }, seed), &grid), seed);
        assert_like_reference(&world, &[1, 18], engines(&world));
    }
}

#[test]
fn circuits_and_lookups_match_on_every_topology() {
    for (rule, is_looked_up) in [("WireWorld", false), ("LifeHistory", false), ("Nobili32", true), ("LifeSuper", true)]
    {
        assert_eq!(Circuits::of(&blank(rule).rule, &Grid::PLANE).lookup.is_some(), is_looked_up, "{rule}");
        for suffix in topologies(131, 34).into_iter().chain(["T0,0".into(), "T0,12".into()]) {
            let world = soup(&format!("{rule}:{suffix}"), 1);
            assert_like_reference(&world, &[1, 25], engines_and_shapes(&world));
        }
    }
}

#[test]
fn an_ant_wakes_the_tiles_that_it_walks_into() {
    let world = built_in("langtons-ant");
    let mut judge = hashlife(&world);
    assert!(run(&mut *judge, 700) == run(&mut *reference(&world), 700));
    let expected = run(&mut *judge, 19_300);
    assert!(expected.bounds().unwrap().span_from(&Point::default()).width() > 200);
    for mut engine in engines(&world) {
        assert!(run(&mut *engine, 20_000) == expected, "{:?}", engine.kind());
    }
}

#[test]
fn birth_in_empty_space_fills_a_finite_grid_and_is_refused_on_the_plane() {
    let table = "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n000001\n111112\n222220\n112112\n";
    for grid in [":T300,70", ":P300,70", ":C131,40"] {
        let world = Document { cells: built_in("glider").cells, ..under(table, grid) };
        assert_like_reference(&world, &[1, 7], engines(&world));
    }
    let refused = under(table, ":T9,9").rule.fitted(Grid::PLANE).unwrap_err();
    assert!(refused.to_string().contains("gives birth in empty space"), "{refused}");
}

#[test]
fn every_engine_sows_the_same_soup_in_all_of_a_tables_states() {
    let world = blank("JvN29:T131,40");
    let area = Rect::centred(131, 40);
    let mut soups = engines(&world).into_iter().chain([reference(&world)]).map(|mut engine| {
        engine.fill(&area, &half_soup(5).under(&world.rule)).unwrap();
        engine.read(None).unwrap()
    });
    let first = soups.next().unwrap();
    assert_eq!(cells(&first).iter().map(|cell| cell.2).collect::<std::collections::HashSet<_>>().len(), 28);
    assert!(soups.all(|other| other == first));
}

/// Short tables that would be far too large as diagrams: by their many states, and by their bound variables.
fn unwieldy_tables() -> [String; 2] {
    let states: Vec<String> = (0..24).map(|state| state.to_string()).collect();
    let variables: String = ('a'..='h').map(|name| format!("var {name}={{{}}}\n", states.join(","))).collect();
    let head = |symmetry: &str| format!("@TABLE\nn_states:24\nneighborhood:Moore\nsymmetries:{symmetry}\n{variables}");
    let mut roll = dice(1);
    let mut line = |_| {
        let mut entries: Vec<String> = ('a'..='h').map(String::from).collect();
        (0..2).for_each(|_| entries[roll(8)] = (1 + roll(23)).to_string());
        format!("0,{},{}\n", entries.join(","), roll(24))
    };
    let many: String = (0..60).map(&mut line).collect();
    [head("rotate4reflect") + &many, head("rotate4") + "0,a,a,b,b,c,c,d,e,d\n1,a,b,a,b,c,d,c,0,b\n"]
}

#[test]
fn a_table_that_is_too_large_to_write_out_runs_on_all_but_the_gpu() {
    for table in unwieldy_tables() {
        assert_like_golly(&with_soup(under(&table, ":T60,50"), 1), 3);
        let world = with_soup(under(&table, ""), 2);
        assert_like_reference(&world, &[1, 14], vec![cpu(&world), hashlife(&world)]);
        let start = with_soup(under(&table, ":K1100*,1100"), 3).into();
        let runner = |engine| crate::engine::Runner::new(&start, &with_card().0.with_engine(engine), &u32::MAX.into());
        let refusal = runner(EngineKind::Gpu).err().unwrap().to_string();
        assert!(refusal.ends_with("too large to write out; use the cpu engine"), "{refusal}");
        assert_eq!(runner(EngineKind::Auto).unwrap().engine().kind(), EngineKind::Cpu);
    }
}

#[test]
fn a_variable_may_end_in_the_wrong_bracket() {
    let table = "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\nvar p = {2]\n0,1,0,0,0,p\n";
    assert_like_golly(&with_soup(under(table, ":T20,20"), 1), 2);
}
