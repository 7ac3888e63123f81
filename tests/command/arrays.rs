//! Arrays and images as the command's source and result.

use super::*;

const GLIDER: &str = "0,0,0,0,0,0\n0,0,1,0,0,0\n0,0,0,1,0,0\n0,1,1,1,0,0\n0,0,0,0,0,0\n";

#[test]
fn a_run_through_any_array_is_the_run_without_it() {
    let place = Place::new();
    let soup = "run --size 37x21 --seed 3";
    let direct = place.ok(&format!("{soup} -g 30 --out -")).replace("Gen=30", "Gen=20");
    for file in ["a.npy", "a.csv", "a.pbm.gz"] {
        place.ok(&format!("{soup} -g 10 --out {file}"));
        assert_eq!(place.ok(&format!("run {file} --topology torus -g 20 --out -")), direct, "{file}");
    }
    for (theme, alive) in [("paper", ""), ("night", "--alive light")] {
        place.ok(&format!("{soup} -g 10 --out a.png --scale 1 --theme {theme}"));
        assert_eq!(place.ok(&format!("run a.png {alive} --topology torus -g 20 --out -")), direct, "{theme}");
    }
}

#[test]
fn on_the_plane_an_array_keeps_its_frame_and_grows_with_the_life() {
    let place = Place::new();
    place.write("a.csv", GLIDER);
    place.ok("run a.csv -g 0 --out b.npy");
    place.ok("run b.npy -g 0 --out c.csv");
    assert_eq!(place.read("c.csv"), GLIDER);
    place.ok("run a.csv -g 8 --checkpoint job --out d.dat");
    place.ok("run --resume job --out e.dat");
    assert_eq!(place.read("d.dat"), format!("{}0 0 0 0 1 0\n0 0 0 0 0 1\n0 0 0 1 1 1\n", "0 0 0 0 0 0\n".repeat(3)));
    assert_eq!(place.read("e.dat"), place.read("d.dat"));
    place.ok("run a.csv -g 0 --region 2,3,4,4 --out f.csv");
    assert_eq!(place.read("f.csv"), "1,1,0\n0,0,0\n");
    place.ok("run glider --size 4x0 -g 0 --out g.csv");
    assert_eq!(place.read("g.csv"), "0,0,1,0\n0,0,0,1\n0,1,1,1\n");
}

#[test]
fn what_an_array_cannot_hold_is_refused_or_rescued() {
    let place = Place::new();
    place.fails("run --size 9 --rule 345/2/4 -g 1 --out a.pbm", 2, "this format has two states");
    place.fails("run acorn -g 1e6 --out a.npy", 2, "it was written as a.mc instead");
    place.write("a.csv", GLIDER);
    place.fails("run a.csv -g 1 --stats a.csv", 2, "this is also the source");
    assert!(!place.path("a.npy").exists() && place.read("a.csv") == GLIDER);
}

#[test]
fn the_summary_has_the_first_and_the_final_density() {
    let place = Place::new();
    let found = place.json("run --size 50x20 --seed 1 --random 35% -g 9 --checkpoint job");
    let density = found["population"].as_f64().unwrap() / 50.0 / 20.0;
    assert_eq!((found["soup_density"].as_f64(), found["density"].as_f64()), (Some(0.35), Some(density)));
    assert_eq!(place.json("run --resume job")["soup_density"], 0.35);
    assert_eq!(place.json("run --size 9 -g 0")["soup_density"], 0.5);
    let glider = place.json("run glider -g 4");
    assert_eq!((glider.get("soup_density"), glider["density"].as_f64()), (None, Some(5.0 / 3.0 / 3.0)));
}

/// A step on a torus, straight from a rule's counts.
fn plain_step(rows: &[Vec<u8>], birth: &str, survival: &str) -> Vec<Vec<u8>> {
    let (width, height) = (rows[0].len(), rows.len());
    let next = |x: usize, y: usize| {
        let around = (0..9)
            .filter(|&at| at != 4)
            .map(|at| rows[(y + height + at / 3 - 1) % height][(x + width + at % 3 - 1) % width]);
        u8::from(if rows[y][x] == 1 { survival } else { birth }.contains(&around.sum::<u8>().to_string()))
    };
    (0..height).map(|y| (0..width).map(|x| next(x, y)).collect()).collect()
}

#[test]
fn arrays_and_images_hold_the_true_cells_under_b0() {
    let place = Place::new();
    place.write("a.csv", GLIDER);
    let rows_of = |text: &str| -> Vec<Vec<u8>> {
        text.lines().map(|line| line.split(',').map(|state| state.parse::<u8>().unwrap()).collect()).collect()
    };
    for (birth, survival) in [("0123", "01238"), ("013", "2")] {
        let options = format!("--rule B{birth}/S{survival} --topology torus");
        let mut expected = rows_of(GLIDER);
        for generations in 0..4 {
            let job = format!("run a.csv {options} -g {generations}");
            let population: u8 = expected.iter().flatten().sum();
            assert_eq!(place.json(&format!("{job} --out b.csv --stats s.csv"))["population"], population);
            assert_eq!(rows_of(&place.read("b.csv")), expected, "{job}");
            assert!(place.read("s.csv").lines().last().unwrap().starts_with(&format!("{generations},{population},")));
            for image in ["c.pbm", "c.png --scale 1"] {
                place.ok(&format!("{job} --out {image}"));
                place.ok(&format!("run {} -g 0 --out d.csv", &image[..5]));
                assert_eq!(rows_of(&place.read("d.csv")), expected, "{job} {image}");
            }
            expected = plain_step(&expected, birth, survival);
        }
        place.ok(&format!("run a.csv {options} -g 3 --checkpoint job"));
        assert_eq!(
            place.json("run --resume job")["population"],
            place.json(&format!("run a.csv {options} -g 3"))["population"]
        );
    }
    place.fails("run a.csv --rule B013/S2 -g 3", 2, "all of the infinite background is alive at generation 3");
    place.fails("run glider --rule B013/S2 -g 3 --out e.npy", 2, "the true cells cannot be given");
    place.fails("run a.csv --rule B013/S2 --topology box -g 2", 2, "the border of a box comes alive");
}

#[test]
fn a_picture_at_scale_1_reads_back_in_any_theme_and_any_other_is_refused() {
    let place = Place::new();
    for (rule, theme) in [("Life", "night"), ("Life", "paper"), ("WireWorld", "night"), ("345/2/4", "classic")] {
        let soup = format!("run --size 37x21 --seed 3 --rule {rule} -g 5");
        place.ok(&format!("{soup} --out a.csv"));
        place.ok(&format!("{soup} --out a.png --scale 1 --theme {theme}"));
        place.ok(&format!("run a.png --rule {rule} -g 0 --out b.csv"));
        assert_eq!(place.read("a.csv"), place.read("b.csv"), "{rule} in {theme}");
    }
    place.fails("run a.png -g 0", 2, "is no state of B3/S23");
    place.ok("run glider -g 0 --out a.png");
    place.fails("run a.png -g 0", 2, "not made at a scale of 1");
}
