//! Links to the page: what they carry, and what they refuse.

use super::desk::{Desk, touch};
use super::*;
use crate::session::link::{self, LONGEST};
use crate::session::{FirstView, OnFile, OnHand, OnTabs, Reply, Source, Time};
use crate::source::{Request, Sight};
use num_bigint::BigInt;

fn sight() -> Sight {
    Sight { centre: Point::new(BigInt::from(10).pow(30), -7), scale: 0.125 }
}

fn address(fragment: &str) -> String {
    format!("https://example.org/life/#{fragment}")
}

fn shared(desk: &mut Desk) -> String {
    match desk.reply(OnFile::Share(sight())).unwrap() {
        Reply::Shared(fragment) => address(&fragment),
        other => panic!("{other:?} is no link"),
    }
}

fn followed(link: &str) -> Desk {
    let mut desk = Desk::new(blank("Life"));
    desk.ask(OnTabs::Open(Source::Text(link.into())));
    desk
}

fn assert_same_world(mut found: Desk, expected: &mut Desk) {
    let [found, expected] = [found.world(), expected.world()];
    assert_eq!((found.rule_name(), &found.generation), (expected.rule_name(), &expected.generation));
    assert!(found.cells == expected.cells && found.rule == expected.rule, "{}", expected.rule_name());
}

#[test]
fn a_link_has_the_cells_rule_grid_generation_and_view() {
    let rules = ["R2,C4,S3-6,B4-5,NN", "LifeHistory", "WireWorld"].into_iter().chain(FAMILIES);
    for (turn, rule) in rules.enumerate() {
        let mut desk = Desk::new(soup(&format!("{rule}:{}", topologies(40, 30)[turn % 10]), 1));
        desk.ask(Time::GoTo(3u8.into()));
        let mut other = followed(&shared(&mut desk));
        assert!(matches!(other.status().first_view, FirstView::At(found) if found == sight()));
        assert_same_world(other, &mut desk);
    }
}

#[test]
fn a_world_with_noise_steps_back_exactly_and_its_link_has_the_same_future() {
    let noise = crate::noise::Noise::new(u64::MAX, 0.7.try_into().unwrap(), 1e-3.try_into().unwrap());
    let world = Document { noise, ..soup("B3/S23:T40,30", 1) };
    let mut desk = Desk::new(world.clone());
    desk.ask(Time::GoTo(30u8.into()));
    assert!(desk.ask(Time::Back).cells == run(&mut *reference(&world), 29));
    let mut other = followed(&shared(&mut desk));
    assert!(other.ask(Time::GoTo(50u8.into())).cells == run(&mut *reference(&world), 50));
    assert_eq!(desk.world().noise, noise);
}

#[test]
fn a_pattern_that_is_far_flung_goes_as_a_tree() {
    let mut world = built_in("gosper-gun");
    world.generation = 30_000_000_000_000_000u64.into();
    world.cells = run(&mut *hashlife(&world), 30_000_000_000_000_000);
    let mut desk = Desk::new(world);
    assert_same_world(followed(&shared(&mut desk)), &mut desk);
}

#[test]
fn a_soup_goes_as_its_seed_until_it_is_edited() {
    for (rule, size) in
        [("B3/S23:T90+3,70", None), ("345/2/4", Some((50, 20))), ("WireWorld:P33,20", None), ("B36/S23:T0,40", None)]
    {
        let rules = crate::rule::RuleName::parse(rule).unwrap().into();
        let topology = size.map(|_| None);
        let request = Request { rules, size, topology, seed: Some(u64::MAX), density: Some(0.3), ..Request::default() };
        let mut desk = Desk::new(blank("Life"));
        desk.ask(OnTabs::Soup(request.into()));
        desk.ask(Time::GoTo(9u8.into()));
        let link = shared(&mut desk);
        assert!(link.contains("#soup=18446744073709551615&") && link.len() < 200, "{link}");
        assert_same_world(followed(&link), &mut desk);
        desk.ask(touch(0, 0));
        let link = shared(&mut desk);
        assert!(link.contains("#pattern="), "{link}");
        assert_same_world(followed(&link), &mut desk);
    }
}

#[test]
fn a_link_brings_a_table_that_only_golly_has() {
    let mut desk = Desk::new(soup("Langtons-Loops:T20,20", 1));
    let link = shared(&mut desk);
    assert!(link.contains("&table="));
    assert_same_world(followed(&link), &mut desk);
    assert!(!shared(&mut Desk::new(soup("WireWorld:T20,20", 1))).contains("table="));
}

#[test]
fn a_link_that_is_pasted_opens() {
    let mut desk = Desk::new(blank("Life"));
    let world = desk.ask(OnHand::PickUp(Source::Text(format!(" {}\n", address("name=acorn&generation=5206")))));
    assert_eq!(world.cells.population(), 633u32.into());
}

#[test]
fn a_bad_link_is_refused_with_its_cause() {
    let whole = shared(&mut Desk::new(built_in("gosper-gun")));
    let pattern = whole.split(['#', '&']).nth(1).unwrap();
    for (fragment, cause) in [
        ("src=https://example.org/a.rle", "it has no pattern, name or soup"),
        ("name=glider&src=a.rle", "'src' has no meaning here"),
        ("name=glider&soup=1", "'soup' has no meaning here"),
        ("name=glider&x=5", "'x' has no meaning here"),
        ("name=glider&name=acorn", "it has 'name' twice"),
        ("name=../../etc/passwd", "name: "),
        ("soup=1&rule=../Rules/Byl-Loop", "this is no spelling"),
        ("soup=1&density=2", "density"),
        ("soup=1&size=0x5", "size: a side must be 1 or more"),
        ("soup=1&size=3000000000", "too large"),
        ("soup=-1", "soup: '-1' is no number"),
        ("name=glider&zoom=NaN", "zoom: it must be above 0"),
        ("name=glider&generation=1e999", "past the limit"),
        ("pattern=!", "pattern: it is damaged or cut short"),
        (&pattern[..pattern.len() - 16], "damaged or cut short"),
        (&"a".repeat(LONGEST + 1), "past the limit of 1,000,000 characters"),
    ] {
        let Err(error) = link::open(&address(fragment), &Request::default()) else { panic!("{fragment} was opened") };
        assert!(error.to_string().starts_with("the link: ") && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_world_too_large_for_a_link_is_refused() {
    let mut world = blank("Life");
    world.cells = half_soup(1).pattern(crate::geom::Span::sized(0, 0, 3000, 3000), &Budget::default()).unwrap();
    assert!(Desk::new(world).refusal(OnFile::Share(sight())).contains("too large for a link"));
}
