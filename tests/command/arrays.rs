//! Arrays and images as the command's source and result.

use super::*;

const GLIDER: &str = "0,0,0,0,0,0\n0,0,1,0,0,0\n0,0,0,1,0,0\n0,1,1,1,0,0\n0,0,0,0,0,0\n";

#[test]
fn a_run_through_any_array_is_the_run_without_it() {
    let (place, soup) = (Place::new(), "run --size 37x21 --seed 3");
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
