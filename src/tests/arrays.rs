//! Arrays and images: round trips, matrices as programs and people write them, and bad ones.
//! The Python tests hold the same readers and writers to NumPy's and Pillow's.

use super::*;
use crate::error::{ErrorKind, Result};
use crate::format::{Alive, Reading};
use crate::rule::RuleName;
use proptest::prelude::*;

fn read_as(bytes: &[u8], name: &str, rule: &str, alive: Alive) -> Result<Document> {
    let rules = &RuleName::typed(rule).unwrap().into();
    Ok(Reading { rules, alive: Some(alive), budget: &within(50 << 20) }.bytes(bytes, name)?.into_document())
}

/// The rows of the array that a file holds, as in `010 001 111`.
fn rows(bytes: impl AsRef<[u8]>, name: &str, rule: &str, alive: Alive) -> String {
    let world = read_as(bytes.as_ref(), name, rule, alive).unwrap_or_else(|error| panic!("{error}"));
    let frame = world.info.frame.expect("it is an array").span_from(&Point::default());
    let live = cells(&world.cells);
    let state = |x, y| live.iter().find(|cell| (cell.0, cell.1) == (x, y)).map_or(0, |cell| cell.2).to_string();
    (0..frame.bottom).map(|y| (0..frame.right).map(|x| state(x, y)).collect()).collect::<Vec<String>>().join(" ")
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn each_array_format_reads_back_a_whole_grid(
        rule in prop::sample::select(vec!["B3/S23", "/2/3", "345/34/256", "WireWorld"]),
        size in (prop_oneof![1..4u64, 1..100u64], prop_oneof![1..4u64, 1..70u64]),
        (seed, keep, gzipped) in (any::<u64>(), 0..60i64, any::<bool>()),
    ) {
let folder = tempfile::tempdir().unwrap();
let mut world = soup(&format!("{rule}:P{},{}", size.0, size.1), seed);
        world.cells = world.cells.cropped(&Rect::new(-keep, -keep, keep / 2, keep));
        let rules = RuleName::typed(rule).unwrap().into();
        for extension in ["npy", "csv", "tsv", "dat", "pbm"].into_iter().take(if world.rule.is_life() { 5 } else { 4 }) {
            let path = folder.path().join(format!("a.{extension}{}", if gzipped { ".gz" } else { "" }));
            format::save(&world, &path, &Budget::default()).unwrap();
            let again = format::read_file(&path, &rules, &Budget::default()).unwrap().place(world.grid);
            prop_assert_eq!((&again.cells, again.info.frame), (&world.cells, world.grid.rect()), "{}", extension);
        }
    }
}

#[test]
fn rows_longer_than_a_piece_keep_their_cells() {
    let folder = tempfile::tempdir().unwrap();
    let world = soup("B3/S23:T70001,3", 1);
    for path in ["a.npy", "a.csv", "a.tsv", "a.dat", "a.pbm"].map(|name| folder.path().join(name)) {
        format::save(&world, &path, &Budget::default()).unwrap();
        let again = format::read_file(&path, &Rules::default(), &Budget::default()).unwrap().place(world.grid);
        assert_eq!(again.cells, world.cells, "{path:?}");
    }
}

#[test]
fn matrices_as_programs_and_people_write_them_read_like_clean_ones() {
    let spellings = [
        "0,1,0,0\n0,0,1,0\n1,1,1,0",
        "\u{feff}0;1;0;0\r\n0;0;1;0\r\n1;1;1;0\r\n",
        "sep=;\n0,0;1,0;0,0;0,0\n0,0;0,0;1,0;0,0\n1,0;1,0;1,0;0,0\n",
        "0\t1\t0\t0\r0\t0\t1\t0\r1\t1\t1\t0\r",
        "  0  1  0  0\n\n  0  0  1  0\n  1  1\t1  0\n",
        "0, 1, 0, 0,\n0, 0, 1, 0,\n1, 1, 1, 0,\n",
        "\"0\",\"1\",\"0\",\"0\"\n\"0\",\"0\",\"1,0\",\"0\"\n\"1\",\"1\",\"1\",\"0\"\n",
        "FALSE,TRUE,FALSE,FALSE\nFalse,False,True,False\ntrue,true,true,false\n",
        "# from savetxt\n0.000e+00 1.000e+00 0.000e+00 0.000e+00\n0. 0. 1. -0.\n1.0 1.0 +1 0\n",
        "[[0 1 0 0]\n [0 0 1 0]\n [1 1 1 0]]\n",
        "[\n  [0, 1, 0, 0],\n  [0, 0, 1, 0],\n  [1, 1, 1, 0]\n]\n",
        "0100\n0010\n1110\n",
        "0|1|0|0\n0|0|1|0\n1|1|1|0\n",
        ",1,,\n,,1,\n1,1,1,\n",
        "\t1\t\t\n\t\t1\t\n1\t1\t1\t\n",
        "A glider of 1970,,,,,\n,,,,,\ngeneration,5,,,,\n,0,1,0,0,\n,0,0,1,0,\n,,,,,\n,1,1,1,0,\n,,,,,\n",
        "Saved,2026,,\n,,,\na,b,c,d\n0,1,0,0\n0,0,1,0\n1,1,1,0\n",
        "a,b,c,d\n0,1,0,0\n0,0,1,0\n1,1,1,0\n",
        "0,1,2,3\n0,1,0,0\n0,0,1,0\n1,1,1,0\n",
        ",0,1,2,3\n0,0,1,0,0\n1,0,0,1,0\n2,1,1,1,0\n",
        "   0  1  2  3\n0  0  1  0  0\n1  0  0  1  0\n2  1  1  1  0\n",
        "\"\",\"V1\",\"V2\",\"V3\",\"V4\"\n\"1\",0,1,0,0\n\"2\",0,0,1,0\n\"3\",1,1,1,0\n",
        "row,a,b,c,d\ntop,0,1,0,0\n\"mid, dle\",0,0,1,0\nlow,1,1,1,0\n",
        "P1\n# a comment\n4 3\n0 1 0 0\n0010 # another\n11\n10\n",
        "P1 4 3 010000101110",
    ];
    for (text, name) in spellings.into_iter().flat_map(|text| [(text, "a.csv"), (text, "standard input")]) {
        assert_eq!(rows(text, name, "Life", Alive::Dark), "0100 0010 1110", "{text}");
    }
}

#[test]
fn the_rule_and_the_name_settle_what_is_ambiguous() {
    for (text, name, rule, wanted) in [
        // These could be the numbers of columns or rows, but WireWorld has such states.
        ("0,1,2,3\n1,0,0,0\n2,0,0,0\n", "a.csv", "WireWorld", "0123 1000 2000"),
        (",0,1,2\n0,3,0,0\n1,0,0,2\n", "a.csv", "WireWorld", "300 002"),
        (",a,b,c\n1,3,0,0\n2,0,0,2\n", "a.csv", "WireWorld", "300 002"),
        ("0,1\n1,1\n", "a.csv", "Life", "01 11"),
        (",1,1,\n1,,,1\n,1,1,\n", "the clipboard", "Life", "0110 1001 0110"),
        ("\t\t\n\t1\t\n\t\t\n", "a.tsv", "Life", "000 010 000"),
        ("10\n11\n", "a.csv", "Life", "10 11"),
        ("10\n2\n", "a.csv", "//20", "10 2"),
    ] {
        assert_eq!(rows(text, name, rule, Alive::Dark), wanted, "{text}");
    }
    // Two numbers a line are positions, and a line of numbers or "P1" above another format is its title.
    for (text, name) in [
        ("1 0\n1 1\n", "a.lif"),
        ("x,y\n1,0\n1,1\n", "standard input"),
        ("1970\n.O\n.O.\n", "a.txt"),
        ("1 2 3\nx = 2, y = 2\nbo$bo!", "a.txt"),
        ("P1\nbo$bo!", "a.txt"),
    ] {
        let world = read_as(text.as_bytes(), name, "Life", Alive::Dark).unwrap();
        assert_eq!((cells(&world.cells), world.info.frame), (vec![(1, 0, 1), (1, 1, 1)], None), "{text}");
    }
    let dying = read_as(b",2,2,\n1,,,1\n", "a.csv", "Life", Alive::Dark).unwrap_err();
    assert!(dying.to_string().contains("2 is no state"), "{dying}");
    let points = read_as(b"5,0\n-1,1\n", "a.csv", "Life", Alive::Dark).unwrap();
    assert_eq!(cells(&points.cells), [(5, 0, 1), (-1, 1, 1)]);
}

fn npy(header: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn png(colour: png::ColorType, width: u32, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, 1);
    encoder.set_color(colour);
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

#[test]
fn dark_pixels_live_unless_told_otherwise_and_clear_ones_never() {
    use png::ColorType::*;
    for (image, dark, light) in [
        (png(Grayscale, 4, &[0, 127, 128, 255]), "1100", "0011"),
        (png(Rgb, 3, &[0, 0, 255, 255, 255, 0, 255, 0, 0]), "101", "010"),
        (png(GrayscaleAlpha, 4, &[0, 0, 0, 255, 255, 0, 255, 200]), "0100", "0001"),
        (png(Rgba, 2, &[0, 0, 0, 9, 9, 9, 9, 255]), "01", "00"),
        (b"P4 # raw\n9 2\n\x80\xff\x0a\x7f".to_vec(), "100000001 000010100", "011111110 111101011"),
        (b"P4#comment\n2 1\n\x80".to_vec(), "10", "01"),
        (b"P1\n2 1\n10".to_vec(), "10", "01"),
    ] {
        assert_eq!([Alive::Dark, Alive::Light].map(|alive| rows(&image, "a", "Life", alive)), [dark, light]);
    }
}

#[test]
fn an_axis_of_one_channel_is_no_third_dimension() {
    let bytes = npy("{'descr': '|u1', 'fortran_order': False, 'shape': (2, 3, 1), }", &[0, 1, 0, 1, 1, 0]);
    assert_eq!(rows(bytes, "a", "Life", Alive::Dark), "010 110");
}

#[test]
fn bad_arrays_are_refused_with_their_place_and_cause() {
    let header =
        |descr: &str, shape: &str| format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}");
    let image = png(png::ColorType::Grayscale, 4, &[0; 4]);
    let cases: [(Vec<u8>, &str); 20] = [
        ("3 4\n5 6\n7 8\n9 x\n".into(), "a:4: 'x' is no valid coordinate"),
        ("#N/A,1,0\n0,1,0\n".into(), "a:1: column 1: '#N/A' is no state"),
        ("0,1,0\n#DIV/0!,1,0\n".into(), "a:2: column 1: '#DIV/0!' is no state"),
        ("0,1,0\n0,2,0\n".into(), "a:2: column 2: 2 is no state of B3/S23, which has 0 to 1; name the pattern's rule"),
        ("0,l,0\n0,1,0\n".into(), "a:1: column 2: 'l' is no state"),
        ("0 1 0\n0 0.5 0\n".into(), "a:2: column 2: 0.5 is no state"),
        ("0,1,0\n0,-1,nan\n".into(), "a:2: column 2: -1 is no state"),
        ("0,1,0,1\n0,1,0,1\n1,1,1\n".into(), "a:3: this row has 3 cells, and those above it have 4"),
        ("010\n0110\n".into(), "a:2: this row has 4 cells, and those above it have 3"),
        (npy(&header("|u1", "(1, 2)"), b"\x00\x01\x93NUMPY"), "a: more follows its cells"),
        ("P1\n3 2\n010\n01".into(), "a:4: the file is cut short"),
        ("P1\n2 1\n010\n".into(), "more pixels than the 2x1"),
        ("P4\n80 2\n12345".into(), "a: the file is cut short"),
        ("P4\n0 99999999\n".into(), "a: it has no cells"),
        (npy(&header("|i1", "(1, 3)"), &[0, 1, 255]), "a: element [0, 2]: -1 is no state"),
        (npy(&header("|u1", "(2, 2, 2)"), &[0; 8]), "two dimensions, and its shape is [2, 2, 2]"),
        (npy(&header("|O", "(1, 1)"), &[0; 8]), "its dtype '|O' is not"),
        (npy(&header("<f8", "(8, 2000000000)"), &[0; 8]), "a: the file is cut short"),
        (npy("{'descr': '|u1'}", &[]), "header of this .npy file is damaged"),
        (image[..image.len() - 20].into(), "a: the PNG image is damaged or cut short"),
    ];
    for (bytes, cause) in cases {
        let error = read_as(&bytes, "a", "Life", Alive::Dark).unwrap_err();
        assert!(error.to_string().contains(cause) && error.kind() == ErrorKind::Input, "wanted {cause}, got {error}");
    }
    for huge in [npy(&header("|u1", "(4000000, 4000000)"), &[]), "P4\n3000000000 1\n".into()] {
        assert_eq!(read_as(&huge, "a", "Life", Alive::Dark).unwrap_err().kind(), ErrorKind::Limit);
    }
}
