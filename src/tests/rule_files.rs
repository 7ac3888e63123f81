//! Finding rule files, carrying them, and refusing bad ones.

use super::tables::under;
use super::*;
use crate::format::{Format, checkpoint};
use crate::rule::{Finder, RuleName};
use std::io::Write;
use std::path::Path;

/// A table in which a lone cell of state 1 takes the last state.
fn table(states: u16) -> String {
    format!("@TABLE\nn_states:{states}\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,{}\n", states - 1)
}

const PATTERN: &str = "x = 1, y = 1, rule = Trial\nA!\n";

fn open(path: &Path, folders: &[std::path::PathBuf]) -> crate::error::Result<Document> {
    let rules = Rules { chosen: None, finder: Finder::in_folders(folders) };
    format::read_file(path, &rules, &Budget::default()).map(|parsed| parsed.into_document())
}

#[test]
fn a_rule_is_found_in_the_pattern_then_beside_it_then_in_the_given_folders() {
    let home = tempfile::tempdir().unwrap();
    let given = tempfile::tempdir().unwrap();
    let pattern = home.path().join("p.rle");
    let folders = [given.path().into()];
    std::fs::write(&pattern, PATTERN).unwrap();
    let missing = open(&pattern, &folders).err().unwrap().to_string();
    let places = [home.path(), given.path()].map(|folder| folder.display().to_string()).join(", ");
    assert!(missing.contains("p.rle:1: rule 'Trial'") && missing.contains(&places), "{missing}");
    for (file, text, states) in [
        (
            given.path().join("Trial.tree"),
            "num_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3".into(),
            2,
        ),
        (given.path().join("Trial.table"), table(3).replace("@TABLE\n", ""), 3),
        (given.path().join("Trial.rule"), format!("@RULE Trial\n{}", table(4)), 4),
        (home.path().join("Trial.rule"), format!("\u{feff}@RULE Trial\n{}", table(5)).replace('\n', "\r\n"), 5),
        (pattern.clone(), format!("{PATTERN}@RULE Trial\n{}", table(6)), 6),
    ] {
        std::fs::write(file, text).unwrap();
        assert_eq!(open(&pattern, &folders).unwrap().rule.states(), states);
    }
    let chosen = RuleName::typed("Nowhere").unwrap().into();
    let missing = format::read_file(&pattern, &chosen, &Budget::default()).err().unwrap().to_string();
    assert!(missing.starts_with("rule 'Nowhere'"), "the pattern is not to blame: {missing}");
    let typed = RuleName::typed(&format!("{}:T9,8", given.path().join("Trial.table").display())).unwrap();
    let spec = typed.find(&Finder::default()).unwrap();
    assert_eq!((spec.rule.states(), spec.grid.unwrap().height()), (3, 8));
}

#[test]
fn saved_patterns_and_checkpoints_carry_their_rule() {
    let world = with_soup(under(&format!("{}@COLORS\n1 1 2 3\n", table(7)), ":T20,9"), 1);
    let folder = tempfile::tempdir().unwrap();
    for format in [Format::Rle, Format::Macrocell] {
        assert!(parse(&format.text(&world).unwrap()) == world);
    }
    let path = folder.path().join("job");
    checkpoint::write(&path, 0.into(), &[&world]).unwrap();
    let (_, worlds) = checkpoint::read(&path, &Budget::default()).unwrap();
    assert!(worlds[0] == world && worlds[0].rule.looks().unwrap().colours[1] == [1, 2, 3]);
    assert!(!Format::Rle.text(&soup("WireWorld", 1)).unwrap().contains("@RULE"));
}

#[test]
fn a_rule_with_control_codes_is_the_same_rule_once_it_is_saved() {
    let file = format!("@RULE Trial\n{}var a={{0,1}}\n2,a\x01a,0,0,1\n", table(3));
    let rule = RuleSpec::with_file("Trial", Some(&file)).unwrap().rule;
    assert!(!rule.file().unwrap().contains('\x01'));
    assert_eq!(RuleSpec::with_file("Trial", rule.file()).unwrap().rule, rule);
}

#[test]
fn a_zip_gives_its_pattern_and_rule_and_leaves_its_scripts_alone() {
    let folder = tempfile::tempdir().unwrap();
    let zipped = |name: &str, files: &[(&str, &str)]| {
        let mut archive = zip::ZipWriter::new(std::fs::File::create(folder.path().join(name)).unwrap());
        for (name, text) in files {
            archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            archive.write_all(text.as_bytes()).unwrap();
        }
        archive.finish().unwrap();
        folder.path().join(name)
    };
    let rule = format!("@RULE Trial\n{}", table(5));
    let script = ("init.lua", "error()");
    let full = zipped("a.zip", &[script, ("more/b.rle", "3o!"), ("a.rle", PATTERN), ("rules/Trial.rule", &rule)]);
    assert_eq!(cells(&run(&mut *cpu(&open(&full, &[]).unwrap()), 1))[0].2, 4);
    assert_eq!(cells(&open(&full.join("more/b.rle"), &[]).unwrap().cells).len(), 3);
    let refused = open(&zipped("b.zip", &[script]), &[]).err().unwrap();
    assert!(refused.to_string().contains("scripts are never run"), "{refused}");
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn colours_names_and_icons_are_read() {
    let icon = format!("\"7 7 2 1\"\n\". c #000000\"\n\"A c #00FF00\"\n\"A......\"\n{}", "\".......\"\n".repeat(6));
    let world = under(
        &format!("{}@COLORS\n0 0 0 200 0 100\n2 9 8 7 odd one\n@NAMES\n1 wire end\n@ICONS\nXPM\n{icon}", table(4)),
        "",
    );
    let looks = world.rule.looks().unwrap();
    assert_eq!(looks.colours[1..], [[0, 0, 0], [9, 8, 7], [200, 0, 100]]);
    assert_eq!(looks.names[1], "wire end");
    assert!(looks.icons[1..].iter().all(|icon| icon[0] == [0, 255, 0, 255] && icon[30][3] == 0));
}

#[test]
fn bad_rule_files_are_refused_with_the_line_and_cause() {
    let head = "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n";
    let tree = "@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n";
    let folder = tempfile::tempdir().unwrap();
    let mut wrong = Vec::new();
    for (text, line, cause) in [
        ("@COLORS\n1 2 3 4\n".into(), 1, "no @TABLE and no @TREE"),
        (head.replace(":3", ":257"), 3, "2 to 256"),
        (head.replace("vonNeumann", "round"), 4, "'round'"),
        (head.replace("none", "rotate8"), 5, "'rotate8'"),
        (format!("{head}0,1,0,0,1\n"), 6, "6"),
        (format!("{head}0,1,0,0,0,3\n"), 6, "from 0 to 2, not '3'"),
        (format!("{head}0,q,0,0,0,1\n"), 6, "'q'"),
        (format!("{head}var a={{1,2}}\n0,1,0,0,0,a\n"), 7, "'a'"),
        (format!("{tree}1 0 1\n2 0 4\n"), 7, "'4' is no earlier node"),
        (format!("{tree}1 0 2\n"), 6, "from 0 to 1, not '2'"),
    ] {
        let path = folder.path().join("Trial.rule");
        std::fs::write(&path, format!("@RULE Trial\n{text}")).unwrap();
        let error = Finder::default().at_path(&path).unwrap_err().to_string();
        wrong.extend((!error.contains(&format!("Trial.rule:{line}: ")) || !error.contains(cause)).then_some(error));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
