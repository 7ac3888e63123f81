//! Pattern files and checkpoints: round trips, files as people save them, and bad ones.

use super::*;
use crate::format::{Format, checkpoint};
use proptest::prelude::*;
use std::io::{Read, Write};

fn document() -> impl Strategy<Value = Document> {
    let text = || {
        prop_oneof![
            "[!-~é日][ -~]{0,20}[!-~]",
            Just("Name: x = 3, y = 3".into()),
            Just("CXRLE Pos=9,9".into()),
            Just("[code]x[/code]".into())
        ]
    };
    let rules =
        prop::sample::select(vec!["B3/S23", "B36/S23:K40*+1,30", "B2-a/S12:T0,50", "/2/3", "345/34/256:P33,70"]);
    let info = (
        prop::option::of(text()),
        prop::option::of(text()),
        prop::collection::vec(prop_oneof![text(), Just(String::new()), Just("  indented".into())], 0..4),
    );
    (rules, any::<u64>(), any::<u128>(), -999..999i64, 0..30i64, info).prop_map(
        |(rule, seed, generation, far, keep, (name, author, comments))| {
            let mut document = soup(rule, seed);
            document.cells = document.cells.cropped(&Rect::new(-keep, 3 - keep, keep / 2, 3));
            if document.grid.is_plane() {
                document.cells = document.cells.moved(&Point::new(far << 40, far));
            }
            document.generation = generation.into();
            document.info.name = name;
            document.info.author = author;
            comments.iter().for_each(|comment| document.info.add_comment(comment).unwrap());
            document
        },
    )
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn each_format_reads_back_what_it_wrote(document in document(), gzipped: bool) {
        let folder = tempfile::tempdir().unwrap();
        for extension in ["rle", "mc", "cells", "lif"] {
            let path = folder.path().join(format!("p.{extension}{}", if gzipped { ".gz" } else { "" }));
            match format::save(&document, &path, &Budget::default()) {
                Ok(()) => prop_assert_eq!(&format::read_file(&path, &Rules::default(), &Budget::default()).unwrap().into_document(), &document, "{}", extension),
                Err(error) => prop_assert!(document.rule.states() > 2 && error.to_string().contains("two states") && !path.exists()),
            }
        }
        let rle = Format::Rle.text(&document).unwrap();
        prop_assert!(rle.lines().skip_while(|line| !line.starts_with("x =")).skip(1).all(|line| line.len() <= 70));
        let path = folder.path().join("checkpoint");
        checkpoint::write(&path, 7.into(), &[&document, &document]).unwrap();
        prop_assert_eq!(checkpoint::read(&path, &Budget::default()).unwrap(), (7.into(), vec![document.clone(), document]));
    }
}

const GLIDERS: [&str; 7] = [
    "#N Glider\nx = 3, y = 3, rule = B36/S23\nbo$2bo$\n3o!\n",
    "!Name: Glider\n!vastlife-rule: B36/S23\n.O\n..O\nOOO\n",
    "#Life 1.05\n#R 23/36\n#P 0 0\n.*\n..*\n***\n",
    "#Life 1.06\n#R 23/36\n1 0\n2 1\n0 2\n1 2\n2 2\n",
    "[M2] (test)\n#R B36/S23\n$$$....*$.....*$...***$\n4 1 0 0 0\n",
    "#MCell 4.20\n#GAME Life\n#RULE 23/36\n#L .A$..A$3A\n",
    "#r B36/S23\nxq4_456\n",
];

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let gzip = |text: &str| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    for clean in GLIDERS {
        let (head, tail) = clean.split_at(clean.len() / 2);
        let variants: Vec<Vec<u8>> = vec![
            clean.into(),
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            format!("\u{feff}{clean}").into(),
            format!("    {}", clean.replace('\n', " \t\n    ")).into(),
            format!("\n\n{clean}\n\n").into(),
            format!("A glider, found in 1969\n\n{clean}").into(),
            format!("[code]\n{clean}[/code]\n").into(),
            format!("```\n{clean}```\n").into(),
            clean.trim_end().into(),
            clean.to_uppercase().into(),
            [0xff, 0xfe].into_iter().chain(clean.encode_utf16().flat_map(u16::to_le_bytes)).collect(),
            [gzip(head), gzip(tail)].concat(),
            [gzip(clean), vec![0; 20_000]].concat(),
        ];
        for bytes in variants {
            let shown = String::from_utf8_lossy(&bytes).into_owned();
            let read = format::read(&bytes[..], "test", &Rules::default(), &Budget::default())
                .unwrap_or_else(|error| panic!("{shown:?}: {error}"))
                .into_document();
            assert!(read.cells.moved_to(&Point::default()) == built_in("glider").cells, "{shown:?}");
            assert_eq!(read.rule_name(), "B36/S23", "{shown:?}");
        }
    }
}

#[test]
fn untidy_rle_reads_as_meant() {
    for text in [
        "x=3,y=3\nbo$2bo$3o",
        "bo$2bo$3o!",
        "x = 1, y = 1\nbo$2bo$3o! found in 1969, 2o",
        "x = 3, y = 3, rule = Life bo$2bo$3o!",
        "x = 3, y = 3\n\nbo$\n\n2\nbo$\n#C late\n3o!",
        "x = 3, y = 3\nbx$2by$3x!",
        "x = -3, y = 3, h = 0, v = 0, rule = B3/S23, gen = 5\nbo$2bo$3o!",
        "x = 3, y = 3, rule = B3/S23 [[ ZOOM 8 ]]\nbo$2bo$3o!",
        "x = 9, y = 9\n#C pasted twice\nx = 3, y = 3\nbo$2bo$3o!",
        "!Name: blanks\n O\n  O\nOOO",
        "!Name: counts\n.O\n2.O\n3O",
    ] {
        assert!(parse(text).cells == built_in("glider").cells, "{text}");
    }
    assert_eq!(
        format::read(&b"#O Ren\xe9\no!"[..], "test", &Rules::default(), &Budget::default())
            .unwrap()
            .into_document()
            .info
            .author
            .unwrap(),
        "René"
    );
}

#[test]
fn a_file_of_several_patterns_gets_a_warning() {
    let warnings = |text: &str| {
        format::read(text.as_bytes(), "f", &Rules::default(), &Budget::default()).unwrap().warnings.concat()
    };
    assert!(warnings("xs4_33\nxq4_153\n").contains("more than one pattern"));
    assert!(warnings("x = 1, y = 1\no!\nx = 2, y = 1\n2o!").contains("more than one pattern"));
    assert_eq!(["x = 3, y = 3\nbo$2bo$3o", "x = 3, y = 9\n3o!\nas posted", "xs4_33\n"].map(warnings), ["", "", ""]);
}

#[test]
fn an_overlong_header_is_called_that() {
    let text = format!("x = 3, y = 3, rule = {}\n3o!", "B".repeat(70_000));
    let error = format::read(text.as_bytes(), "f", &Rules::default(), &Budget::default()).err().unwrap();
    assert!(error.to_string().starts_with("f:1: the header is longer than the limit"), "{error}");
}

#[test]
fn nothing_is_written_that_cannot_be_read() {
    let folder = tempfile::tempdir().unwrap();
    let long = num_bigint::BigUint::from(10u8).pow(format::MOST_DIGITS as u32);
    let glider = built_in("glider");
    let path = folder.path().join("job");
    let far = glider.cells.moved(&Point::new(long.clone(), 0));
    for world in [Document { generation: long, ..glider.clone() }, Document { cells: far, ..glider.clone() }] {
        assert!([Format::Rle, Format::Macrocell, Format::Plaintext].iter().all(|format| format.text(&world).is_err()));
        assert!(checkpoint::write(&path, 0.into(), &[&world]).is_err() && !path.exists());
    }
    let deep = Document { cells: glider.cells.moved(&Point::new(num_bigint::BigInt::from(1) << 1030, 0)), ..glider };
    assert!(Format::Macrocell.text(&deep).is_err() && parse(&Format::Rle.text(&deep).unwrap()) == deep);
}

#[test]
fn reading_writing_and_seeding_stop_with_their_budget() {
    let stopped = Budget::default();
    let world = soup("B3/S23:T300,300", 1);
    stopped.stop.ask();
    for budget in [stopped, Budget::default().at_most(std::time::Duration::ZERO)] {
        let errors = [
            format::read(&b"3o!"[..], "f", &Rules::default(), &budget).err(),
            Format::Rle.write(&world, &mut Vec::new(), &budget).err(),
            half_soup(1).pattern(Rect::centred(4096, 4096).span_from(&Point::default()), &budget).err(),
        ];
        assert!(errors.iter().all(|error| error.as_ref().is_some_and(|error| error.is_stop())), "{errors:?}");
    }
}

#[test]
fn bad_files_are_refused_with_the_file_line_and_cause() {
    for (text, message) in [
        ("#N gun\n\nx = 2, y = 1\nAB!", "f:4: state 2 does not exist in B3/S23; name the pattern's rule"),
        ("x = 2, y = 1, rule = Nowhere\nAB!", "f:1: rule 'Nowhere'"),
        ("x = 1, y = 1, rule = LifeHistory\nG!", "f:2: state 7"),
        ("x = 3, y = 3\r\nbo$\r\n2b?o!", "f:3: the character '?'"),
        ("x = 3, y = 3, rule = /2/3\na.b!", "f:2: the character 'a'"),
        ("x = 3 and so on\no!", "f:1: the header"),
        ("x = 1, y = 1\n99999999999999999999o!", "f:2: the count is too large"),
        ("#CXRLE Pos=1\no!", "f:1: expected two coordinates"),
        ("!Name: x\n.O.\n.Q.", "f:3: 'Q' is no cell"),
        ("#Life 1.06\n0 0\n1 one", "f:3: 'one' is no valid coordinate"),
        ("#Life 1.06\n0 9999999999999999999", "f:2: the coordinate is too large"),
        ("[M2]\n.*$\n4 0 0 0 7", "f:3: node 7 is used before it is defined"),
        ("[M2]\n.*$\n6 0 0 0 1", "f:3: node 1 is not of level 5"),
        ("[M2]\n5000 0 0 0 0", "f:2: a node of level 5000 is past the limit"),
        ("#MCell\n#GAME Margolus", "f:2: MCell's game 'Margolus' is not supported"),
        ("#MCell\n#GAME Rules table\n#RULE 1,0,1", "f:3: MCell's game 'Rules table' is not supported"),
        ("xs5_33", "f:1: the apgcode 'xs5_33' has 4 cells"),
        ("Dear all,\nthe meeting is at 10.", "f:1: found no pattern"),
        ("", "f:1: found no pattern"),
    ] {
        let error = format::read(text.as_bytes(), "f", &Rules::default(), &Budget::default())
            .err()
            .map(|error| error.to_string());
        assert!(error.as_ref().is_some_and(|error| error.starts_with(message)), "{text:?}: {error:?}");
    }
}

#[test]
fn endless_input_is_refused_after_a_bounded_read() {
    for (opening, filler) in
        [("", 0), ("", b'\n'), ("#C ", b'x'), ("x = 1, y = 1\n", b'7'), ("#Life 1.06\n", b'1'), ("[M2]\n", b'$')]
    {
        let mut input = opening.as_bytes().chain(std::io::repeat(filler).take(64 << 20));
        assert!(
            format::read(&mut input, "f", &Rules::default(), &Budget::default()).is_err()
                && input.get_ref().1.limit() > 0,
            "{opening:?}"
        );
    }
}

#[test]
fn a_gzip_bomb_is_refused_but_our_own_most_regular_file_is_not() {
    let mut bomb = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    std::io::copy(&mut b"x = 1, y = 1\n".chain(std::io::repeat(b' ').take(80 << 20)), &mut bomb).unwrap();
    let error = format::read(&bomb.finish().unwrap()[..], "f", &Rules::default(), &Budget::default()).err().unwrap();
    assert!(error.to_string().contains("expands past the limit"), "{error}");

    let solid = parse(&"10000o$".repeat(8000));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("solid.cells.gz");
    format::save(&solid, &path, &Budget::default()).unwrap();
    assert!(
        format::read_file(&path, &Rules::default(), &Budget::default()).unwrap().into_document().cells == solid.cells
    );
}

#[test]
fn a_file_cut_short_or_changed_anywhere_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("a");
    let gzipped = folder.path().join("a.rle.gz");
    let changed = folder.path().join("b");
    checkpoint::write(&saved, 1.into(), &[&built_in("acorn")]).unwrap();
    format::save(&built_in("acorn"), &gzipped, &Budget::default()).unwrap();
    let whole = std::fs::read(saved).unwrap();
    let packed = std::fs::read(gzipped).unwrap();
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 4;
        for bytes in [&whole[..at], &flipped] {
            std::fs::write(&changed, bytes).unwrap();
            assert!(checkpoint::read(&changed, &Budget::default()).is_err(), "byte {at}");
        }
    }
    assert!(
        (2..packed.len())
            .all(|length| format::read(&packed[..length], "f", &Rules::default(), &Budget::default()).is_err())
    );
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kept.rle");
    std::fs::write(&path, "old").unwrap();
    let failed = format::atomic::write(&path, |file| {
        Ok(file.write_all(b"half").and(Err(std::io::ErrorKind::StorageFull.into()))?)
    });
    assert!(failed.unwrap_err().to_string().contains("kept.rle: cannot be written"));
    assert_eq!((std::fs::read_to_string(&path).unwrap(), folder.path().read_dir().unwrap().count()), ("old".into(), 1));
}

#[test]
fn control_codes_in_a_comment_do_not_spoil_what_is_written() {
    let world = parse("#Life 1.06\n#D Name: a\0b\n#D \u{1b}[2Jc\0d\n0 0\n");
    let text = Format::Rle.text(&world).unwrap();
    assert!(text.contains("#N a b\n#C  [2Jc d\n") && parse(&text).cells == world.cells, "{text:?}");
    assert!(parse("#C a\0b\no!").cells == world.cells);
}

#[test]
fn a_long_comment_is_written_in_lines_that_golly_can_hold() {
    let mut world = built_in("glider");
    let comment = format!("{}{}", "two words ".repeat(3000), "é".repeat(15_000));
    world.info.add_comment(&comment).unwrap();
    for format in [Format::Rle, Format::Macrocell, Format::Plaintext, Format::Life106] {
        let text = format.text(&world).unwrap();
        let again = parse(&text);
        assert!(text.lines().all(|line| line.len() < 10_000) && again.cells == world.cells, "{format:?}");
        assert_eq!(again.info.comments()[1..].concat().replace(' ', ""), comment.replace(' ', ""));
    }
}

#[test]
fn a_format_of_two_states_refuses_marks() {
    for format in [Format::Plaintext, Format::Life106, Format::Pbm] {
        let error = format.text(&soup("LifeHistory", 1)).unwrap_err().to_string();
        assert!(error.contains("cannot hold the marks") && error.contains("change the rule to B3/S23"), "{error}");
    }
}

#[test]
fn a_result_that_cannot_take_its_place_is_kept_and_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.rle.gz");
    // No file can replace a folder, as on Windows none can replace a file that is open.
    let failed = format::atomic::write(&path, |file| Ok(file.write_all(b"result").and(std::fs::create_dir(&path))?));
    assert!(failed.unwrap_err().to_string().ends_with("a-2.rle.gz instead"));
    assert_eq!(std::fs::read(folder.path().join("a-2.rle.gz")).unwrap(), b"result");
}
