//! A program that was written against release b392983, and uses every public item of it. It must compile and pass
//! with every later release, so it is never edited.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use vastlife::{BigInt, BigUint, Builder, EngineKind, Error, ErrorKind, Fate, Identity, Result, World};

const GLIDER: &str = "bo$2bo$3o!";

#[test]
fn every_function_has_its_signature() {
    let _: fn() -> ExitCode = vastlife::command_line;
    let _: fn() -> Builder = World::builder;
    let _: fn(Builder, &str) -> Builder = Builder::rule;
    let _: fn(Builder, u64, u64) -> Builder = Builder::size;
    let _: fn(Builder, EngineKind) -> Builder = Builder::engine;
    let _: fn(&Builder, PathBuf) -> Result<World> = Builder::open;
    let _: fn(&Builder, Vec<u8>) -> Result<World> = Builder::parse;
    let _: fn(&Builder, u64, f64) -> Result<World> = Builder::soup;
    let _: fn(&mut World, BigUint) -> Result<()> = World::advance;
    let _: fn(&World) -> BigUint = World::generation;
    let _: fn(&World) -> String = World::rule;
    let _: fn(&World) -> EngineKind = World::engine;
    let _: fn(&World) -> &[String] = World::warnings;
    let _: fn(&mut World) -> Result<BigUint> = World::population;
    let _: fn(&mut World) -> Result<Option<[BigInt; 4]>> = World::bounds;
    let _: fn(&mut World, i64, i64) -> Result<u8> = World::cell;
    let _: fn(&mut World, [i64; 4]) -> Result<Vec<(i64, i64, u8)>> = World::cells_in;
    let _: fn(&mut World, i64, i64, u8) -> Result<()> = World::set_cell;
    let _: fn(&mut World) -> Result<String> = World::to_rle;
    let _: fn(&mut World, PathBuf) -> Result<()> = World::save;
    let _: fn(&mut World, u64) -> Result<Identity> = World::identify;
    let _: fn(&mut World) -> Result<Option<BTreeMap<String, u64>>> = World::census;
    let _: fn(&Error) -> ErrorKind = Error::kind;
    let _: Result<(), String> = Ok(());
    assert_eq!((EngineKind::HashLife.name(), Fate::StillLife.name()), ("hashlife", "still-life"));
}

#[test]
fn every_type_has_its_traits() {
    fn sent<T: Send + Unpin + 'static>() {}
    fn shared<T: Clone + Send + Sync + Unpin + 'static>() {}
    fn plain<T: Copy + Eq + std::fmt::Debug + Send + Sync>() {}
    fn compared<T: Eq + std::fmt::Debug>() {}
    fn error<T: std::error::Error + From<std::io::Error> + std::panic::UnwindSafe>() {}
    sent::<World>();
    shared::<(Builder, Identity, Error)>();
    plain::<(EngineKind, ErrorKind, Fate)>();
    compared::<Identity>();
    error::<Error>();
    let engines = [EngineKind::default(), EngineKind::Gpu, EngineKind::Cpu, EngineKind::HashLife, EngineKind::Reference];
    assert_eq!(engines.map(EngineKind::name), ["auto", "gpu", "cpu", "hashlife", "reference"]);
    assert_eq!(HashSet::from(engines).len(), 5);
    let fates = [Fate::Dies, Fate::Oscillator, Fate::Spaceship, Fate::Stabilises, Fate::Grows, Fate::Undecided];
    assert_eq!(fates.map(Fate::name), ["dies", "oscillator", "spaceship", "stabilises", "grows", "undecided"]);
    assert_ne!([ErrorKind::Input, ErrorKind::Limit], [ErrorKind::Failed, ErrorKind::Interrupted]);
}

#[test]
fn a_glider_flies_on_every_engine() -> Result<()> {
    for engine in [EngineKind::Gpu, EngineKind::Cpu, EngineKind::HashLife, EngineKind::Reference] {
        let mut world = Builder::default().engine(engine).parse(GLIDER)?;
        world.advance(40u32)?;
        assert_eq!((world.generation(), world.engine(), world.rule()), (40u8.into(), engine, "B3/S23".into()));
        assert_eq!((world.population()?, world.bounds()?), (5u8.into(), Some([10, 10, 12, 12].map(BigInt::from))));
        assert_eq!(world.cells_in([0, 0, 99, 11])?, [(11, 10, 1), (12, 11, 1)]);
        assert_eq!(world.to_rle()?, format!("#CXRLE Pos=10,10 Gen=40\nx = 3, y = 3, rule = B3/S23\n{GLIDER}\n"));
        assert!(world.warnings().is_empty());
    }
    Ok(())
}

#[test]
fn fates_and_objects_are_told() -> Result<()> {
    let Identity { fate, generation, period, displacement, apgcode, .. } = World::builder().parse(GLIDER)?.identify(99)?;
    assert_eq!((fate, generation, period, displacement), (Fate::Spaceship, Some(0u8.into()), Some(4), Some((1, 1))));
    assert_eq!(apgcode.as_deref(), Some("xq4_153"));

    let mut world = World::builder().open("r-pentomino")?;
    let Identity { generation, objects, .. } = world.identify(10_000)?;
    assert_eq!((generation, world.census()?), (Some(1103u32.into()), None));
    world.advance(1103u64)?;
    assert_eq!((world.census()?, objects.as_ref().map(|objects| objects["xs4_33"])), (objects, Some(8)));
    Ok(())
}

#[test]
fn a_soup_is_edited_saved_and_opened() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/soup-1970.rle");
    let mut world = World::builder().size(70, 20).soup(1970, 0.3)?;
    assert_eq!(world.to_rle()?, std::fs::read_to_string(stored)?);
    world.set_cell(-35, -10, 1)?;
    assert_eq!((world.cell(-35, -10)?, world.rule()), (1, "B3/S23:T70,20".into()));
    for name in ["a.rle", "a.cells", "a.lif", "a.mc.gz"] {
        world.save(folder.path().join(name))?;
        assert_eq!(World::builder().open(folder.path().join(name))?.to_rle()?, world.to_rle()?);
    }
    Ok(())
}

#[test]
fn errors_and_warnings_keep_their_kinds() -> Result<()> {
    let kind = |made: Result<World>| made.err().map(|error| error.kind());
    assert_eq!(kind(World::builder().rule("B9/S").parse(GLIDER)), Some(ErrorKind::Input));
    assert_eq!(kind(World::builder().size(9, 9).engine(EngineKind::HashLife).parse(GLIDER)), Some(ErrorKind::Input));
    assert_eq!(kind(World::builder().size(u64::MAX, 1).soup(1, 0.5)), Some(ErrorKind::Limit));
    let mut small = World::builder().rule("HighLife").size(2, 2).parse(GLIDER)?;
    assert_eq!((small.warnings().len(), small.rule()), (1, "B36/S23:T2,2".into()));
    assert_eq!(small.set_cell(5, 0, 1).map_err(|error| error.kind()), Err(ErrorKind::Input));
    Ok(())
}
