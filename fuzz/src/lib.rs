//! What the fuzz targets check. The parsers are private to vastlife and need none of its GPU code, so their layers
//! are compiled here directly.
#![allow(dead_code, unused_imports)]

#[path = "../../src/budget.rs"]
mod budget;
#[path = "../../src/error.rs"]
mod error;
#[path = "../../src/format/mod.rs"]
mod format;
#[path = "../../src/geom/mod.rs"]
mod geom;
#[path = "../../src/memory.rs"]
mod memory;
#[path = "../../src/pattern/mod.rs"]
mod pattern;
#[path = "../../src/rule/mod.rs"]
mod rule;

#[path = "../../src/text.rs"]
mod text;

use format::Format;
use rule::RuleSpec;

/// Reads `opening` and then `data`. Whatever is accepted must survive being written and read again.
pub fn check_file(opening: &str, data: &[u8]) {
    let Ok(parsed) = format::read(&[opening.as_bytes(), data].concat()[..], "fuzz", None, &Default::default()) else { return };
    let mut document = parsed.into_document();
    document.trim_to_grid();
    let small = document.cells.population() < 2000u32.into();
    for format in
        [Format::Macrocell, Format::Rle, Format::Life106].into_iter().filter(|&f| small || f == Format::Macrocell)
    {
        // A format may refuse what it cannot hold.
        let Ok(text) = format.text(&document) else { continue };
        let again =
            format::read(text.as_bytes(), "written", None, &Default::default()).expect("what was written is readable").into_document();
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
