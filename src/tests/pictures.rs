//! Rendered pixels, the camera, and pictures for files.

use super::*;
use crate::export::{Framing, Scale};
use crate::render::{Camera, Colour, Colouring, Frame, Look, Renderer, Theme, stacked, tone};
use num_bigint::BigInt;

const LOOK: Look = Look {
    theme: Theme::Night,
    colouring: Colouring::State,
    line_width: 1.0,
    icons: true,
    bold_lines: true,
    counts: false,
    greys: false,
    own_colours: None,
};

fn renderer() -> Renderer {
    Renderer::new(&GPU, wgpu::TextureFormat::Rgba8Unorm).unwrap()
}

struct Picture(Vec<Colour>, usize);

impl Picture {
    fn at(&self, [x, y]: [f64; 2]) -> Colour {
        self.0[y as usize * self.1 + x as usize]
    }

    /// The colour in the middle of a cell.
    fn of(&self, camera: &Camera, cell: &Point) -> Colour {
        let corner = camera.pixel_of(cell);
        let half = camera.screen_from_world([0.5; 2]);
        self.at([corner[0] + half[0], corner[1] + half[1]])
    }
}

fn draw(renderer: &mut Renderer, engine: &mut dyn Engine, camera: &Camera, look: Look) -> Picture {
    let view = camera.view(&engine.setup().grid);
    renderer.show(Frame::of(engine, &view).unwrap(), &look).unwrap();
    read(&renderer.draw_off_screen(camera, &look).unwrap())
}

fn read(texture: &wgpu::Texture) -> Picture {
    let pixels =
        GPU.read_texture(texture).unwrap().into_iter().map(|pixel| *pixel.to_le_bytes().first_chunk().unwrap());
    Picture(pixels.collect(), texture.width() as usize)
}

fn close(a: Colour, b: Colour) -> bool {
    a.iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 2)
}

#[test]
fn each_theme_draws_states_lines_and_the_outside_in_its_colours() {
    let world = parse("#CXRLE Pos=0,0\nx = 3, y = 1, rule = 345/2/4:P8,8\nABC!");
    let camera = Camera::new([200.0, 160.0], 4.0);
    for (theme, mut engine) in
        Theme::ALL.into_iter().flat_map(|theme| engines(&world).into_iter().map(move |engine| (theme, engine)))
    {
        let picture = draw(&mut renderer(), &mut *engine, &camera, Look { theme, ..LOOK });
        let palette = theme.palette();
        let row = [-1, 0, 1, 2, 5].map(|x| picture.of(&camera, &Point::new(x, 0)));
        assert_eq!(
            row,
            [palette.dead, palette.alive, palette.dying[0], palette.dying[1], palette.outside],
            "{theme:?}"
        );
        let edges = [100.0, 102.0, 116.0, 117.0].map(|x| picture.at([x, 85.0]));
        assert_eq!(edges, [palette.bold, palette.alive, palette.lines, palette.dying[0]], "{theme:?}");
    }
    let classic = Theme::Classic.palette();
    assert_eq!((classic.alive, classic.dead, classic.lines), ([0, 0, 255], [255; 3], [0; 3]));
}

#[test]
fn the_window_and_a_file_show_the_same_pixels() {
    let world = soup("2345/23/21:P256,128", 1);
    for (scale, zoom, size) in [
        (Scale::Pixels(2), 1.0, [512.0, 256.0]),
        (Scale::Density(2), -2.0, [64.0, 32.0]),
        (Scale::Density(6), -6.0, [4.0, 2.0]),
    ] {
        let framing = Framing::new(&world.grid, &world.grid.rect().unwrap(), scale, Theme::Night).unwrap();
        let file = framing.paint(&mut *cpu(&world), &Budget::default()).unwrap().rgb();
        let window = draw(&mut renderer(), &mut *gpu(&world), &Camera::new(size, zoom), LOOK);
        assert!(
            window.0.len() * 3 == file.len() && window.0.iter().zip(file.as_chunks().0).all(|(a, b)| close(*a, *b)),
            "{scale}"
        );
    }
}

#[test]
fn zoomed_out_an_even_texture_does_not_shimmer_as_the_view_moves() {
    // One cell in every four, which point sampling would turn into stripes.
    let world =
        parse(&format!("x = 512, y = 512, rule = B3/S23:T512,512\n{}!", format!("{}2$", "ob".repeat(256)).repeat(256)));
    let mut renderer = renderer();
    let mut engine = gpu(&world);
    let mut camera = Camera::new([60.0, 40.0], -2.3);
    let expected = Theme::Night.palette().toned(tone::of_density(crate::engine::FULL / 4));
    for _ in 0..5 {
        camera.pan([20.37, 0.61]);
        camera.keep_near(&world.grid);
        assert!(draw(&mut renderer, &mut *engine, &camera, LOOK).0.iter().all(|&pixel| close(pixel, expected)));
    }
}

#[test]
fn a_view_continues_across_a_torus_edge() {
    let world = parse("#CXRLE Pos=-500,-300\nx = 1, y = 1, rule = B3/S23:T1001,601\no!");
    let camera = Camera { centre: Point::new(499, 299), ..Camera::new([100.0, 100.0], 3.0) };
    for mut engine in engines(&world) {
        let picture = draw(&mut renderer(), &mut *engine, &camera, LOOK);
        assert_eq!(
            [501, 500].map(|x| picture.of(&camera, &Point::new(x, 301))),
            [LOOK.theme.palette().alive, LOOK.theme.palette().dead]
        );
    }
}

#[test]
fn a_cell_is_drawn_and_picked_exactly_however_far_out() {
    let cell = Point::new(BigInt::from(10).pow(30) + 1, -BigInt::from(10).pow(25));
    let world = Document { cells: parse("o!").cells.moved(&cell), ..blank("Life") };
    let mut camera = Camera { centre: cell.plus(&Point::new(2, -1)), ..Camera::new([160.0, 120.0], 4.0) };
    let pixel = camera.pixel_of(&cell).map(|edge| edge + 8.0);
    for zoom in [4.0, -3.7, 2.2, 6.0] {
        camera.zoom_about(zoom, pixel);
        assert_eq!(camera.cell_at(pixel), cell);
    }
    assert_eq!(draw(&mut renderer(), &mut *hashlife(&world), &camera, LOOK).at(pixel), LOOK.theme.palette().alive);
    camera.fit(&Rect::spanning(&cell, &Point::default()));
    assert!(
        draw(&mut renderer(), &mut *hashlife(&world), &camera, LOOK)
            .0
            .iter()
            .any(|&pixel| pixel != LOOK.theme.palette().dead)
    );
}

#[test]
fn hexagons_are_drawn_where_they_are_picked() {
    let world = soup("B2/S34H", 1);
    let camera = Camera { hexagonal: true, ..Camera::new([120.0, 100.0], 4.0) };
    let picture = draw(&mut renderer(), &mut *cpu(&world), &camera, Look { line_width: 0.0, ..LOOK });
    let alive = cells(&world.cells);
    let disagree = crate::geom::Span::sized(0, 0, 120, 100).points().filter(|&(x, y)| {
        let pixel = [x as f64 + 0.5, y as f64 + 0.5];
        let (u, v) = camera.cell_at(pixel).flat().unwrap();
        alive.contains(&(u, v, 1)) != (picture.at(pixel) == LOOK.theme.palette().alive)
    });
    // Only a pixel right on a border may go either way.
    assert!(disagree.count() < 10);
    for (dx, dy, apart) in [(1, 0, 16.0), (0, 1, 16.0), (1, 1, 16.0), (1, -1, 27.7)] {
        let [x, y] = camera.screen_from_world([f64::from(dx), f64::from(dy)]);
        assert!((x.hypot(y) - apart).abs() < 0.1);
    }
}

#[test]
fn age_fades_old_cells_and_trails_mark_lately_dead_ones() {
    let world = built_in("blinker");
    let camera = Camera::new([100.0, 100.0], 4.0);
    let palette = LOOK.theme.palette();
    let after_65 = |colouring| {
        let mut renderer = renderer();
        let mut engine = gpu(&world);
        for _ in 0..65 {
            draw(&mut renderer, &mut *engine, &camera, Look { colouring, ..LOOK });
            run(&mut *engine, 1);
        }
        let picture = draw(&mut renderer, &mut *engine, &camera, Look { colouring, ..LOOK });
        [(1, 0), (1, 1), (0, 0), (-2, -2)].map(|(x, y)| picture.of(&camera, &Point::new(x, y)))
    };
    assert_eq!(after_65(Colouring::Age), [palette.middle, palette.alive, palette.dead, palette.dead]);
    let [centre, _, trail, untouched] = after_65(Colouring::Trail);
    assert!(centre == palette.alive && close(trail, palette.toned(0.3)) && untouched == palette.dead);
}

/// How far a colour is from the dead one, as a share of a live cell's distance, by brightness.
fn contrast(colour: Colour, theme: Theme) -> f64 {
    let luma = |[r, g, b]: Colour| 0.299 * f64::from(r) + 0.587 * f64::from(g) + 0.114 * f64::from(b);
    let palette = theme.palette();
    (luma(colour) - luma(palette.dead)) / (luma(palette.alive) - luma(palette.dead))
}

#[test]
fn a_lone_glider_has_over_half_of_full_contrast_at_any_distance_in_every_theme() {
    let world = built_in("glider");
    let mut renderer = renderer();
    for (theme, mut engine) in
        Theme::ALL.into_iter().flat_map(|theme| engines(&world).into_iter().map(move |e| (theme, e)))
    {
        let strongest = |pixels: &[Colour]| pixels.iter().map(|&pixel| contrast(pixel, theme)).fold(0.0, f64::max);
        for (zoom, off_centre) in [(-10.0, 0.0), (-10.0, 0.5), (-10.9, 0.3), (-30.0, 0.5), (-2.5, 0.5), (-0.9, 0.5)] {
            let mut camera = Camera::new([40.0, 30.0], zoom);
            camera.pan([off_centre; 2]);
            let found = strongest(&draw(&mut renderer, &mut *engine, &camera, Look { theme, ..LOOK }).0);
            assert!(found >= 0.5, "{found} in {theme:?} at 2^{zoom}");
        }
        let framing = Framing::new(&world.grid, &Rect::centred(1 << 15, 1 << 15), Scale::Density(10), theme).unwrap();
        let file = framing.paint(&mut *engine, &Budget::default()).unwrap().rgb();
        assert!(strongest(file.as_chunks().0) >= 0.5, "a file in {theme:?}");
    }
}

#[test]
fn crowded_cells_still_show_their_density() {
    let brightness = [0.03, 0.2, 0.6].map(|density| {
        let cells =
            Soup::new(1, density).unwrap().pattern(crate::geom::Span::sized(-256, -256, 512, 512), &Budget::default());
        let world = Document { cells: cells.unwrap(), ..blank("Life") };
        let picture = draw(&mut renderer(), &mut *cpu(&world), &Camera::new([16.0; 2], -4.0), LOOK);
        picture.0.iter().map(|&pixel| contrast(pixel, LOOK.theme)).sum::<f64>() / 256.0
    });
    assert!(brightness[0] + 0.1 < brightness[1] && brightness[1] + 0.1 < brightness[2], "{brightness:?}");
}

#[test]
fn the_cells_that_are_marked_as_changing_are_those_that_then_change() {
    for rule in ["B3/S23:T12,10", "B2-a/S12:P12,10", "B013/S2:T12,10", "B2/S34H:P12,10"] {
        let world = soup(rule, 2);
        let palette = LOOK.theme.palette();
        let mut camera = Camera::new([300.0, 200.0], 4.0);
        camera.suit(&world.rule);
        let picture = draw(&mut renderer(), &mut *gpu(&world), &camera, Look { colouring: Colouring::Change, ..LOOK });
        let now = cells(&world.cells);
        let next = cells(&run(&mut *reference(&world), 1));
        for (x, y) in world.grid.rect().unwrap().span_from(&Point::default()).points() {
            let expected = [[palette.dead, palette.born], [palette.doomed, palette.alive]];
            let [is, will] = [&now, &next].map(|cells| usize::from(cells.contains(&(x, y, 1))));
            assert_eq!(picture.of(&camera, &Point::new(x, y)), expected[is][will], "({x}, {y}) under {rule}");
        }
    }
}

#[test]
fn cells_with_the_same_count_of_neighbours_show_the_same_digit() {
    let camera = Camera::new([160.0; 2], 4.0);
    let look = Look { counts: true, line_width: 0.0, ..LOOK };
    let picture = draw(&mut renderer(), &mut *cpu(&built_in("blinker")), &camera, look);
    // Above the blinker the counts are 0, 1, 2, 3, 2 and 1.
    let digits = [-2, -1, 0, 1, 2, 3].map(|x| {
        let corner = camera.pixel_of(&Point::new(x, -1));
        (0..256)
            .map(|at| picture.at([corner[0] + f64::from(at % 16), corner[1] + f64::from(at / 16)]))
            .collect::<Vec<_>>()
    });
    assert_eq!(
        digits.each_ref().map(|digit| digits.iter().position(|other| other == digit).unwrap()),
        [0, 1, 2, 3, 2, 1]
    );
    assert!(digits[0].iter().all(|&pixel| pixel == LOOK.theme.palette().dead));
}

#[test]
fn an_edit_or_a_jump_leaves_no_trail() {
    use crate::session::{Edit, Time};
    let camera = Camera::new([200.0, 200.0], 2.0);
    let look = Look { colouring: Colouring::Trail, line_width: 0.0, ..LOOK };
    let mut desk = super::desk::Desk::new(built_in("glider"));
    let mut renderer = renderer();
    let mut has_trails = |command: crate::session::Command| {
        desk.ask(command);
        renderer.show(desk.session.tab_mut().timeline.frame(&camera.view(&Grid::PLANE)).unwrap(), &look).unwrap();
        let palette = look.theme.palette();
        read(&renderer.draw_off_screen(&camera, &look).unwrap())
            .0
            .iter()
            .any(|&pixel| pixel != palette.dead && pixel != palette.alive)
    };
    let turn = Edit::Orient(Rect::centred(20, 20), crate::rule::Orientation::CLOCKWISE);
    let commands =
        [Time::Reset.into(), Time::StepOne.into(), turn.into(), Time::StepOne.into(), Time::GoTo(40u8.into()).into()];
    assert_eq!(commands.map(&mut has_trails), [false, true, false, true, false]);
}

#[test]
fn what_has_not_been_drawn_yet_does_not_look_dead() {
    let mut renderer = renderer();
    let mut camera = Camera::new([200.0, 200.0], 3.0);
    draw(&mut renderer, &mut *cpu(&blank("Life")), &camera, LOOK);
    camera.zoom = -1.0;
    let stale = read(&renderer.draw_off_screen(&camera, &LOOK).unwrap());
    assert!(stale.at([100.0; 2]) == LOOK.theme.palette().dead && contrast(stale.at([5.0; 2]), LOOK.theme) > 0.15);
}

#[test]
fn states_keep_their_colours_at_two_cells_a_pixel() {
    let copper =
        Pattern::from_cells(Rect::centred(40, 40).span_from(&Point::default()).points().map(|(x, y)| (x, y, 3)));
    let world = Document { cells: copper, ..blank("WireWorld") };
    let mut camera = Camera::new([100.0, 100.0], -1.2);
    camera.suit(&world.rule);
    let picture = draw(&mut renderer(), &mut *cpu(&world), &camera, LOOK);
    assert!(close(picture.at([50.0; 2]), LOOK.theme.palette().state(3, &world.rule)));
}

#[test]
fn a_stack_is_coloured_just_where_its_worlds_differ() {
    let camera = Camera::new([200.0, 200.0], 4.0);
    for theme in [Theme::Night, Theme::Classic] {
        let look = Look { theme, greys: true, ..LOOK };
        let mut bottom = renderer();
        let mut top = bottom.twin();
        draw(&mut bottom, &mut *cpu(&parse("2o!")), &camera, look);
        draw(&mut top, &mut *gpu(&parse("b2o!")), &camera, look);
        let target = top.draw_off_screen(&camera, &look).unwrap();
        GPU.submit("stack", |encoder| {
            let mut pass = Renderer::begin(encoder, &target, [0; 3]);
            bottom.draw(&mut pass, [0; 2], &camera, &look);
            top.stack(&mut pass, [0; 2], &camera, &look);
        });
        let crate::render::Palette { alive, dead, .. } = theme.greys();
        let expected = [stacked(dead, alive), alive, stacked(alive, dead), dead];
        let picture = read(&target);
        assert!((0..4).all(|x| close(picture.of(&camera, &Point::new(x, 0)), expected[x])), "{theme:?}");
        assert!([0, 2].iter().all(|&x| expected[x][0].abs_diff(expected[x][2]) > 200));
    }
}

#[test]
fn a_device_with_no_compute_shaders_draws_the_same_pictures() {
    let plain = Gpu::on(&shapes::adapter(None), wgpu::Limits::downlevel_webgl2_defaults()).unwrap();
    assert!(!plain.computes());
    for rule in ["B3/S23:T70,50", "B3/S23:P70,50", "B2/S34H", "345/2/4", "B013/S2:K70*,50", "JvN29:T70,50"] {
        for (colouring, zoom) in Colouring::ALL.into_iter().zip([4.0, 1.5, 1.0, 4.0]).chain([(Colouring::Age, -2.0)]) {
            let look = Look { colouring, counts: true, ..LOOK };
            let mut engine = cpu(&soup(rule, 1));
            let mut camera = Camera::new([160.0, 120.0], zoom);
            camera.suit(&engine.setup().rule);
            let mut renderers =
                [&*GPU, &plain].map(|gpu| (gpu, Renderer::new(gpu, wgpu::TextureFormat::Rgba8Unorm).unwrap()));
            for frame in 0..3 {
                let grid = engine.setup().grid;
                let view = camera.view(&grid).within(&grid);
                let [expected, found] = renderers.each_mut().map(|(gpu, renderer)| {
                    renderer.show(Frame::of(&mut *engine, &view).unwrap(), &look).unwrap();
                    gpu.read_texture(&renderer.draw_off_screen(&camera, &look).unwrap()).unwrap()
                });
                let colour = |pixel: &u32| *pixel.to_le_bytes().first_chunk().unwrap();
                assert!(expected.iter().zip(&found).all(|(a, b)| close(colour(a), colour(b))), "{rule} {colouring:?}");
                assert!(frame > 0 || expected.iter().any(|pixel| *pixel != expected[0]));
                run(&mut *engine, 1);
                camera.pan([70.0, -45.0]);
            }
        }
    }
}
