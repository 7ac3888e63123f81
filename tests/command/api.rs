//! The library as another project would use it.

use vastlife::{EngineKind, ErrorKind, Fate, World};

#[test]
fn a_world_is_opened_stepped_read_and_saved() {
    let mut world = World::builder().open("r-pentomino").unwrap();
    world.advance(1103u32).unwrap();
    assert_eq!(
        (world.population().unwrap(), world.bounds().unwrap()),
        (116u8.into(), Some([-240, -258, 260, 266].map(Into::into)))
    );
    assert_eq!((world.identify(1000).unwrap().fate, world.census().unwrap().unwrap()["xs4_33"]), (Fate::Stabilises, 8));
    let place = super::Place::new();
    world.save(place.path("r.mc.gz")).unwrap();
    let mut again = World::builder().open(place.path("r.mc.gz")).unwrap();
    assert_eq!((again.generation(), again.to_rle().unwrap()), (1103u32.into(), world.to_rle().unwrap()));
}

#[test]
fn named_engines_agree_on_an_edited_soup() {
    let cells = [EngineKind::Reference, EngineKind::Gpu, EngineKind::Cpu].map(|engine| {
        let mut world = World::builder().rule("Star Wars").size(70, 33).engine(engine).soup(5, 0.4).unwrap();
        world.set_cell(-35, 16, 3).unwrap();
        assert_eq!((world.cell(-35, 16).unwrap(), world.engine(), world.rule()), (3, engine, "345/2/4:T70,33".into()));
        assert_eq!(world.set_cell(35, 0, 1).unwrap_err().kind(), ErrorKind::Input);
        world.advance(20u8).unwrap();
        world.cells_in([-99, -99, 99, 99]).unwrap()
    });
    assert!(!cells[0].is_empty() && cells[1] == cells[0] && cells[2] == cells[0]);
}
