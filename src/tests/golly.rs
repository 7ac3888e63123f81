//! Against `bgolly`, and the patterns that come with it.

use super::*;
use crate::engine::Runner;
use crate::rule::Finder;
use std::path::{Path, PathBuf};

pub fn patterns_folder() -> PathBuf {
    std::env::var_os("GOLLY_PATTERNS").map_or("/usr/share/golly/Patterns".into(), PathBuf::from)
}

/// What `bgolly` makes of a file by a generation, and whether its output keeps the position.
fn bgolly(file: &Path, algorithm: &str, generation: &num_bigint::BigUint, step: u64) -> (Pattern, bool) {
    let folder = tempfile::tempdir().unwrap();
    let placed = !["QuickLife", "Larger than Life"].contains(&algorithm);
    let out = folder.path().join(if placed { "out.mc" } else { "out.rle" });
    // bgolly looks for rules in one folder: the pattern's if that has some, or else Golly's.
    let beside = || file.parent().unwrap().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let has_rules = beside().any(|path| path.extension().is_some_and(|kind| kind == "rule"));
    let rules = if has_rules { file.with_file_name("") } else { patterns_folder().join("../Rules") };
    let rules = format!("{}/", rules.display());
    let mut command = std::process::Command::new("bgolly");
    command.args([
        "-q",
        "-q",
        "-s",
        &rules,
        "-a",
        algorithm,
        "-m",
        &generation.to_string(),
        "-i",
        &step.max(1).to_string(),
        "-o",
    ]);
    let ran = command.arg(&out).arg(file).output().expect("the tests need bgolly; tests/run.sh installs it");
    let read =
        format::read_file(&out, &Rules { chosen: None, finder: Finder::default().beside(file) }, &Budget::default())
            .unwrap_or_else(|error| panic!("{}: {error}: {ran:?}", file.display()));
    (read.into_document().cells, placed)
}

fn algorithm(world: &Document) -> &'static str {
    match &world.rule {
        Rule::Range(_) => "Larger than Life",
        Rule::Table(table) if ["JvN29", "Nobili32"].contains(&table.name()) => "JvN",
        Rule::Table(_) | Rule::Marked(..) => "RuleLoader",
        Rule::Map(map) if map.states() > 2 => "Generations",
        Rule::Map(map) if map.alternates() => "QuickLife",
        Rule::Map(_) => "HashLife",
    }
}

/// Checks the reference engine against `bgolly`, which is given the world's rule file if it has one.
pub fn assert_like_golly(world: &Document, generations: u64) {
    let folder = tempfile::tempdir().unwrap();
    if let Some(file) = world.rule.carried_file() {
        std::fs::write(folder.path().join(format!("{}.rule", world.rule)), file).unwrap();
    }
    let file = folder.path().join("world.rle");
    let text = format::Format::Rle.text(world).unwrap();
    std::fs::write(&file, text.split("@RULE").next().unwrap()).unwrap();
    let expected = bgolly(&file, algorithm(world), &generations.into(), 1);
    assert!(same(&run(&mut *reference(world), generations), &expected), "{text}");
}

fn same(ours: &Pattern, (theirs, placed): &(Pattern, bool)) -> bool {
    if *placed { ours == theirs } else { ours.moved_to(&Point::default()) == theirs.moved_to(&Point::default()) }
}

#[test]
fn every_rule_family_matches_golly_on_every_topology() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (rule, seed) in FAMILIES.into_iter().zip(0..) {
        let suffixes = [topologies(24, 18), topologies(23, 17)].concat().into_iter().chain([
            "T0,0".into(),
            "T0,11".into(),
            "P12,0".into(),
        ]);
        for world in suffixes.map(|suffix| soup(&format!("{rule}:{suffix}"), seed)) {
            std::fs::write(&file, format::Format::Rle.text(&world).unwrap()).unwrap();
            let mut all: Vec<_> = engines(&world).into_iter().chain([reference(&world)]).collect();
            for stride in [1, 12] {
                let generation = all[0].generation() + stride;
                let expected = bgolly(file.path(), algorithm(&world), &generation, 1);
                for engine in &mut all {
                    assert!(
                        same(&run(&mut **engine, stride), &expected),
                        "{:?} under {} at {generation}",
                        engine.kind(),
                        world.rule_name()
                    );
                }
            }
        }
    }
}

#[test]
fn every_hensel_letter_means_what_it_does_in_golly() {
    let file = tempfile::NamedTempFile::new().unwrap();
    // Alan Hensel's letters for 1 to 7 neighbours.
    let letters = ["ce", "aceikn", "aceijknqry", "aceijknqrtwyz", "aceijknqry", "aceikn", "ce"];
    for ((count, valid), letter) in
        (1..).zip(letters).flat_map(|row| letters[3].chars().map(move |letter| (row, letter)))
    {
        let rule = format!("B{count}{letter}/S{count}-{letter}:T70,70");
        assert_eq!(RuleSpec::parse(&rule).is_ok(), valid.contains(letter), "{rule}");
        if valid.contains(letter) {
            assert_spelled_like_golly(&rule, file.path(), "HashLife");
        }
    }
}

/// Golly is given the rule as it is spelled here, and not our own name for it.
fn assert_spelled_like_golly(rule: &str, file: &Path, algorithm: &str) {
    let world = soup(rule, 1);
    std::fs::write(file, format::Format::Rle.text(&world).unwrap().replace(&world.rule_name(), rule)).unwrap();
    assert!(same(&run(&mut *reference(&world), 1), &bgolly(file, algorithm, &1u8.into(), 1)), "{rule}");
    assert_eq!(RuleSpec::parse(&world.rule_name()).unwrap().rule, world.rule);
}

#[test]
fn short_maps_and_a_minus_with_no_letters_mean_what_they_do_in_golly() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (rule, algorithm) in [
        ("MAPAFTHx0W7kQ1mZp4sVd9aYg:T70,70", "HashLife"),
        ("MAPAFTHx0W7kQ1mZp4sVd9aYg/3:T70,70", "Generations"),
        ("MAPFkTHxw:T70,70", "HashLife"),
        ("B2-3/S23:T70,70", "HashLife"),
    ] {
        assert_spelled_like_golly(rule, file.path(), algorithm);
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().expect("the tests need Golly's patterns; tests/run.sh installs them");
    entries
        .map(|entry| entry.unwrap().path())
        .flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] })
        .collect()
}

/// A file beside the rules that it needs: itself, or each pattern of a zip archive, unpacked. With each comes the path
/// by which vastlife opens it where it is.
fn unpacked(file: &Path, folder: &Path) -> Vec<(PathBuf, PathBuf)> {
    if file.extension().unwrap() != "zip" {
        return vec![(file.into(), file.into())];
    }
    let folder = &folder.join(file.file_stem().unwrap());
    std::fs::create_dir(folder).unwrap();
    let mut archive = zip::ZipArchive::new(std::fs::File::open(file).unwrap()).unwrap();
    let mut patterns = Vec::new();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).unwrap();
        let inner = entry.enclosed_name().unwrap();
        let copy = folder.join(inner.file_name().unwrap());
        if entry.is_file() {
            std::io::copy(&mut entry, &mut std::fs::File::create(&copy).unwrap()).unwrap();
            patterns.extend(
                copy.extension().is_some_and(|kind| kind == "rle" || kind == "mc").then(|| (copy, file.join(inner))),
            );
        }
    }
    patterns
}

#[test]
fn each_of_gollys_patterns_runs_as_in_golly_but_those_in_hutton32() {
    let mut matched = 0;
    let mut refused = Vec::new();
    let mut wrong = Vec::new();
    let folder = tempfile::tempdir().unwrap();
    let files = files_in(&patterns_folder()).into_iter().filter(|file| file.extension().unwrap() != "lua");
    for (file, path) in files.flat_map(|file| unpacked(&file, folder.path())) {
        let mut world = match format::read_file(&path, &Rules::default(), &Budget::default()) {
            Ok(parsed) => parsed.into_document(),
            Err(error) => {
                refused.push(error.to_string());
                continue;
            }
        };
        world.trim_to_grid();
        let length = if matches!(world.rule, Rule::Table(_) | Rule::Range(_)) { 64 } else { 256 };
        let mut runner = Runner::new(&world.clone().into(), &options(), &length.into()).unwrap();
        for stride in [0, length] {
            runner.advance(stride).unwrap();
            let mut expected = bgolly(&file, algorithm(&world), runner.generation(), stride);
            // This one gives its position below its comments, where Golly does not look for it.
            expected.1 &= !file.ends_with("CY_Lee_computer.rle");
            if !same(&runner.read(None).unwrap(), &expected) {
                wrong.push(format!("{} after {stride} generations", path.display()));
            }
        }
        matched += 1;
    }
    println!("{matched} patterns match");
    assert!(wrong.is_empty() && matched > 300, "{matched} read, but: {wrong:#?}; refused: {refused:#?}");
    assert!(refused.len() <= 3 && refused.iter().all(|why| why.contains("Hutton32 is not supported")), "{refused:#?}");
}

#[test]
fn the_built_in_rules_are_those_that_golly_has() {
    for (rule, generations) in
        [("WireWorld", 9), ("Langtons-Ant", 9), ("JvN29", 3), ("Nobili32", 3), ("LifeHistory", 9)]
    {
        // Every state is as common as any other.
        let world = blank(&format!("{rule}:T400,400"));
        let area = Rect::centred(400, 400).span_from(&Point::default());
        let state = |index| (split_mix(1, index) % u64::from(world.rule.states())) as u8;
        let cells = Pattern::from_cells(area.points().zip(0..).map(|((x, y), index)| (x, y, state(index))));
        assert_like_golly(&Document { cells, ..world }, generations);
    }
}

/// The first drawing under a name in the Life Lexicon, which is among Golly's help pages.
pub fn from_lexicon(name: &str) -> Document {
    let page = std::fs::read_to_string(patterns_folder().join(format!("../Help/Lexicon/lex_{}.htm", &name[..1])));
    let (_, entry) = page.as_ref().unwrap().split_once(&format!("<a name={name}>")).expect(name);
    let rows = entry.lines().skip_while(|line| !line.contains("<pre>")).skip(1);
    parse(&rows.take_while(|line| !line.contains("</pre>")).collect::<Vec<_>>().join("\n"))
}
