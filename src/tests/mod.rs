//! Tests that need the crate's insides. Those of the command and the real window are in `tests/`.

mod arrays;
mod auto;
mod batches;
mod boards;
mod building;
mod census;
mod circuits;
mod conformance;
mod dense;
mod desk;
mod device;
mod fate;
mod files;
mod films;
mod golly;
mod gpu;
mod hashlife;
mod input;
mod layers;
mod links;
mod marks;
mod patterns;
mod pictures;
mod ranges;
mod rule_files;
mod rules;
#[cfg(feature = "lua")]
mod scripts;
mod session;
mod shapes;
mod split;
mod stencils;
mod streams;
mod tables;
mod tabs;
mod tools;
mod viewer;
mod widgets;

use crate::budget::Budget;
use crate::device::Gpu;
use crate::engine::cpu::CpuEngine;
use crate::engine::gpu::{GpuEngine, Method, Shape, Task, Tuning};
use crate::engine::hashlife::HashLifeEngine;
use crate::engine::reference::ReferenceEngine;
use crate::engine::vectors::levels;
use crate::engine::{Drawable, Engine, EngineKind, Options, Setup};
use crate::format::{self, Document};
use crate::geom::{Grid, Point, Rect};
use crate::pattern::Pattern;
use crate::rule::{Rule, RuleSpec, Rules};
use crate::soup::{Soup, split_mix};
use std::sync::LazyLock;

const MAP: &str = "MAP+FTHx0W7kQ1mZp4sVd9aYjL2uR8oNcE5iGwK7tBf3hXyMq6DzUv0lPe1SrAnJb4CxTg8WkOd2sHm5YfIa9LpQw";

/// One rule of each family. The MAP rule has no symmetry, and its first bit makes it a B0 rule.
const FAMILIES: [&str; 12] = [
    "B3/S23",
    "B36/S125",
    "B0123478/S01234678",
    "B013/S2",
    "B2/S013V",
    "B2/S34H",
    "B2-a3i/S1e2-n4q",
    MAP,
    "MAPAFTHx0W7kQ1mZp4sVd9aYjL2uR8oNcE5iGwK7tBf3hXyMq6DzUv0lPe1SrAnJb4CxTg8WkOd2sHm5YfIa9LpQw",
    "345/2/4",
    "12/34/3H",
    "2345/23/21",
];

/// Options under which the adapter is described as a card.
fn with_card() -> (Options, Gpu) {
    let options = Options::default();
    let card = GPU.as_card();
    _ = options.device.set(Ok(card.clone()));
    (options, card)
}

/// Every topology at one size.
fn topologies(w: u64, h: u64) -> [String; 10] {
    [
        format!("T{w},{h}"),
        format!("T{w}+3,{h}"),
        format!("T{w},{h}-2"),
        format!("P{w},{h}"),
        format!("K{w}*,{h}"),
        format!("K{w},{h}*"),
        format!("K{w}*+1,{h}"),
        format!("K{w},{h}*+1"),
        format!("C{w},{h}"),
        format!("S{w}"),
    ]
}

/// A missing adapter fails the tests.
static GPU: LazyLock<Gpu> =
    LazyLock::new(|| Gpu::open(None).expect("the tests need an adapter; tests/run.sh installs one"));

/// Small tiles put many tile boundaries in a small grid.
const SMALL_TILES: &str = "128x32,k12,u2,w2";

fn options() -> Options {
    let options = Options::default();
    _ = options.device.set(Ok(GPU.apart()));
    options
}

fn within(memory: u64) -> Budget {
    Budget::new(Some(memory), Default::default())
}

/// Proptest with a fixed seed and no files.
fn cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1970);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 30,
        ..Default::default()
    }
}

fn blank(rule: &str) -> Document {
    let spec = RuleSpec::parse(rule).unwrap();
    Document::new(spec.rule, spec.grid.unwrap_or(Grid::PLANE))
}

/// Random cells in every state of the rule: over the grid, or over 40 cells of an infinite side.
fn soup(rule: &str, seed: u64) -> Document {
    with_soup(blank(rule), seed)
}

fn with_soup(document: Document, seed: u64) -> Document {
    let side = |side| if side == 0 { 40 } else { side as u64 };
    let area = Rect::centred(side(document.grid.width()), side(document.grid.height())).span_from(&Point::default());
    let states = u64::from(document.rule.states());
    let cells = area.points().zip(0..).map(|((x, y), index)| {
        let roll = split_mix(seed, index);
        (x, y, if roll.is_multiple_of(8) { (roll / 8 % states) as u8 } else { u8::from(roll % 8 < 4) })
    });
    Document { cells: Pattern::from_cells(cells), ..document }
}

fn parse(text: &str) -> Document {
    format::read(text.as_bytes(), "test", &Rules::default(), &Budget::default()).unwrap().into_document()
}

fn built_in(name: &str) -> Document {
    crate::catalogue::find(name).unwrap().read(&Rules::default()).unwrap().into_document()
}

fn cells(pattern: &Pattern) -> Vec<(i64, i64, u8)> {
    pattern.cells(&Point::default()).unwrap()
}

fn half_soup(seed: u64) -> Soup {
    Soup::new(seed, 0.5).unwrap()
}

fn setup(document: &Document) -> Setup {
    Options::default().setup(document)
}

fn filled<E: Engine + 'static>(mut engine: E, document: &Document) -> Box<dyn Engine> {
    if let Some(bounds) = document.cells.bounds() {
        engine.write(&bounds, &document.cells).unwrap();
    }
    Box::new(engine)
}

fn reference(document: &Document) -> Box<dyn Engine> {
    filled(ReferenceEngine::new(setup(document)), document)
}

fn cpu(document: &Document) -> Box<dyn Engine> {
    filled(CpuEngine::new(setup(document)).unwrap(), document)
}

fn hashlife(document: &Document) -> Box<dyn Engine> {
    filled(HashLifeEngine::new(setup(document)).unwrap(), document)
}

fn gpu_with(gpu: &Gpu, setup: Setup, shape: &str) -> GpuEngine {
    let shape = Task::full(setup.rule.clone(), setup.grid, false).lighten(shape.parse().unwrap());
    GpuEngine::new(gpu, setup, Tuning { shape, speed: 1e10 }).unwrap()
}

fn gpu_on(gpu: &Gpu, document: &Document) -> Box<dyn Engine> {
    // A strip's compile time follows its depth, and the tests have many other rules.
    let shape = if document.rule.is_life() { SMALL_TILES } else { "128x32,k4,u2,w2" };
    filled(gpu_with(gpu, setup(document), shape), document)
}

fn gpu(document: &Document) -> Box<dyn Engine> {
    gpu_on(&GPU, document)
}

/// Every fast engine that can hold the document.
fn engines(document: &Document) -> Vec<Box<dyn Engine>> {
    let build = |kind: EngineKind| match kind {
        // The usual shapes take too long to compile for so many rules.
        EngineKind::Gpu => gpu(document),
        _ => options().with_engine(kind).build(kind, &document.clone().into(), &0u8.into()).unwrap(),
    };
    EngineKind::fast().filter(|kind| kind.runs(&document.rule, &document.grid)).map(build).collect()
}

/// [`engines`], the GPU engine with shapes that real GPUs get, and a split engine if the grid can be split.
fn engines_and_shapes(document: &Document) -> Vec<Box<dyn Engine>> {
    engines(document).into_iter().chain(shapes::real_shapes(document)).chain(split::in_some_slabs(document)).collect()
}

fn run(engine: &mut dyn Engine, generations: u64) -> Pattern {
    let target = engine.generation() + generations;
    engine.advance(&generations.into(), &Budget::default()).unwrap();
    assert_eq!(*engine.generation(), target);
    engine.read(None).unwrap()
}

/// Runs the strides on the reference engine and on `subjects`, comparing cells and statistics after each.
fn assert_like_reference(document: &Document, strides: &[u64], mut subjects: Vec<Box<dyn Engine>>) {
    let mut judge = reference(document);
    for &stride in strides {
        let expected = run(&mut *judge, stride);
        for engine in &mut subjects {
            let place = format!(
                "{:?} {} under {} at generation {}",
                engine.kind(),
                engine.kernel(),
                document.rule_name(),
                judge.generation()
            );
            let found = run(&mut **engine, stride);
            assert!(found == expected, "{place}: differs in {:?}", found.xor(&expected));
            assert_eq!(engine.stats().unwrap(), judge.stats().unwrap(), "{place}");
        }
    }
}
