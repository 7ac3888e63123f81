//! The window's films.

use super::*;
use crate::render::{Colouring, Look, Theme};
use crate::session::FilmPlan;

fn plan() -> FilmPlan {
    let look = Look::plain(Theme::Night);
    let every = 1u8.into();
    FilmPlan { area: None, zoom: 0, look, frames: 100, every, frames_a_second: 25.0, follows: false, loops: false }
}

/// Each frame of the saved file as it is seen, with its delay in hundredths of a second.
fn saved(plan: &FilmPlan, world: &Document) -> Vec<(Vec<[u8; 4]>, u16)> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.gif");
    let mut decoding = gif::DecodeOptions::new();
    plan.save(world, &path, &options()).unwrap();
    decoding.set_color_output(gif::ColorOutput::RGBA);
    let frames = decoding.read_info(std::fs::File::open(path).unwrap()).unwrap().into_iter().map(Result::unwrap);
    frames.map(|frame| (frame.buffer.as_chunks().0.to_vec(), frame.delay)).collect()
}

fn live_pixels(pixels: &[[u8; 4]]) -> usize {
    pixels.iter().filter(|pixel| pixel[..3] == Theme::Night.palette().alive).count()
}

#[test]
fn a_spaceship_is_in_every_frame_and_following_it_takes_less_room() {
    let world = built_in("lwss");
    let [still, following] = [false, true].map(|follows| saved(&FilmPlan { follows, frames: 61, ..plan() }, &world));
    for film in [&still, &following] {
        assert_eq!((film.len(), film[0].1), (61, 4));
        assert!(film.iter().step_by(4).all(|(pixels, _)| live_pixels(pixels) == live_pixels(&film[0].0)));
    }
    let share = |pixels: &[[u8; 4]]| live_pixels(pixels) as f64 / pixels.len() as f64;
    assert!(share(&still[0].0) > 0.0 && share(&following[0].0) > 2.0 * share(&still[0].0));
}

#[test]
fn a_loop_is_one_period_long() {
    for (name, every, frames) in [("pulsar", 1u8, 3), ("glider", 1, 4), ("pentadecathlon", 6, 5), ("gosper-gun", 1, 30)]
    {
        let film = saved(&FilmPlan { loops: true, every: every.into(), ..plan() }, &built_in(name));
        assert_eq!(film.len(), frames, "{name}");
    }
}

#[test]
fn a_film_has_the_windows_trails_and_its_preview_is_the_same_film() {
    let look = Look { colouring: Colouring::Trail, ..plan().look };
    let world = built_in("glider");
    let small = FilmPlan { frames: 8, zoom: -2, ..plan() };
    let trails = FilmPlan { look, ..small.clone() };
    let film = saved(&trails, &world);
    let film_preview = trails.film_preview(&world, &options()).unwrap();
    assert!(film.iter().map(|(pixels, _)| pixels.as_flattened()).eq(film_preview.pictures.iter().map(Vec::as_slice)));
    let plain = saved(&small, &world);
    assert!(plain[0] == film[0] && plain[7] != film[7]);
}
