//! Against `bgolly`, and the patterns that come with it.

use super::*;
use crate::engine::Runner;
use std::path::{Path, PathBuf};

fn patterns_folder() -> PathBuf {
    std::env::var_os("GOLLY_PATTERNS").map_or("/usr/share/golly/Patterns".into(), PathBuf::from)
}

/// What `bgolly` makes of a file by a generation, and whether its output keeps the position.
fn bgolly(file: &Path, algorithm: &str, generation: &num_bigint::BigUint, step: u64) -> (Pattern, bool) {
    let folder = tempfile::tempdir().unwrap();
    let placed = algorithm != "QuickLife";
    let out = folder.path().join(if placed { "out.mc" } else { "out.rle" });
    let rules = format!("{}/../Rules/", patterns_folder().display());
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
    let read = format::read_file(&out, None, &Budget::default())
        .unwrap_or_else(|error| panic!("{}: {error}: {ran:?}", file.display()));
    (read.into_document().cells, placed)
}

fn algorithm(world: &Document) -> &'static str {
    match world.rule.states() {
        2 if world.rule.alternates() => "QuickLife",
        2 => "HashLife",
        _ => "Generations",
    }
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

#[test]
fn each_of_gollys_patterns_runs_as_in_golly_or_is_refused_by_name() {
    let (mut matched, mut wrong) = (0, Vec::new());
    for file in files_in(&patterns_folder()).into_iter().filter(|file| file.extension().unwrap() != "lua") {
        let mut world = match format::read_file(&file, None, &Budget::default()) {
            Ok(parsed) => parsed.into_document(),
            Err(error) => {
                println!("refused {error}");
                let named =
                    ["rule '", "MCell's game '", "zip archives"].iter().any(|cause| error.to_string().contains(cause));
                wrong.extend((!named || !error.to_string().contains("not supported")).then(|| error.to_string()));
                continue;
            }
        };
        world.trim_to_grid();
        let marked = std::fs::read(&file).unwrap().windows(18).any(|text| text == b"rule = LifeHistory");
        let algorithm = if marked { "RuleLoader" } else { algorithm(&world) };
        let mut runner = Runner::new(&world.clone().into(), &options(), &256u32.into()).unwrap();
        for stride in [0, 256] {
            runner.advance(stride).unwrap();
            if !same(&runner.engine.read(None).unwrap(), &bgolly(&file, algorithm, runner.generation(), stride)) {
                wrong.push(format!("{} after {stride} generations", file.display()));
            }
        }
        matched += 1;
    }
    println!("{matched} patterns match");
    assert!(wrong.is_empty() && matched > 200, "{matched} read, but: {wrong:#?}");
}
