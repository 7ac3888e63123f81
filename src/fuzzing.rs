//! What the fuzz targets in `.fuzz` check. It is no part of the public API.

use crate::format::{self, Format, viewer};
use crate::geom;
use crate::rule::{Rule, RuleSpec};

/// Reads `opening` and then `data`. Whatever is accepted must survive being written and read again.
pub fn check_file(opening: &str, data: &[u8]) {
    let Ok(parsed) =
        format::read(&[opening.as_bytes(), data].concat()[..], "fuzz", &Default::default(), &Default::default())
    else {
        return;
    };
    let mut document = parsed.into_document();
    viewer::Script::of(&document.info);
    document.trim_to_grid();
    let small = document.cells.population() < 2000u32.into();
    let is_narrow = document.cells.bounds().is_none_or(|bounds| bounds.width() * bounds.height() < 100_000u32.into());
    let formats =
        [Format::Macrocell, Format::Rle, Format::Life106].into_iter().chain(is_narrow.then_some(Format::Plaintext));
    for format in formats.filter(|&f| small || f == Format::Macrocell) {
        // A format may refuse what it cannot hold.
        let Ok(text) = format.text(&document) else { continue };
        let again = format::read(text.as_bytes(), "written", &Default::default(), &Default::default())
            .expect("what was written is readable")
            .into_document();
        assert_eq!(
            (&again.cells, again.rule_name(), &again.generation),
            (&document.cells, document.rule_name(), &document.generation)
        );
    }
}

/// Whatever rule is accepted must have a name that means the same.
pub fn check_rule(text: &str) {
    let Ok(spec) = RuleSpec::parse(text) else { return };
    let grid = spec.grid.unwrap_or(geom::Grid::PLANE);
    let again = RuleSpec::parse(&format!("{}{grid}", spec.rule)).expect("a canonical name is readable");
    assert_eq!((again.rule, again.grid.unwrap_or(geom::Grid::PLANE)), (spec.rule, grid));
}

/// Reads `opening` and then `data` as a rule file. Whatever is accepted must have a lookup that agrees with its
/// definition, and be the same rule when it is read from the file that a pattern would carry.
pub fn check_rule_file(opening: &str, data: &[u8]) {
    let file = format!("@RULE Fuzz\n{opening}{}", String::from_utf8_lossy(data));
    let Ok(RuleSpec { rule: Rule::Table(table), .. }) = RuleSpec::with_file("Fuzz", Some(&file)) else { return };
    for square in data.windows(9).take(64) {
        let square = std::array::from_fn(|at| (u16::from(square[at]) % table.states()) as u8);
        assert_eq!(table.lookup.next(&square), table.next(&square));
    }
    let again = RuleSpec::with_file("Fuzz", Some(table.file())).expect("a carried rule is readable");
    assert_eq!(again.rule, Rule::Table(table));
}
