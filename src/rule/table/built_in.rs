//! The tables that need no file. Their states have Golly's numbers, so that Golly's patterns run.

use super::RuleText;
use crate::text::key;
use std::fmt::Write;

pub const BUILT_IN: [&str; 4] = ["WireWorld", "Langtons-Ant", "JvN29", "Nobili32"];

/// The looks of von Neumann's or Nobili's rule, whose transitions are code.
fn von_neumann(name: &str, states: usize) -> String {
    let mut all = vec![("48 48 48".to_owned(), "square", "empty".to_owned())];
    all.extend((0..8).map(|step| (format!("255 {} 25", 100 + 20 * step), "circles", "being built".into())));
    let arrows =
        [("90 120 255", ""), ("30 220 60", "excited "), ("235 50 50", "special "), ("240 90 240", "excited special ")];
    for (colour, kind) in arrows {
        all.extend(["east", "north", "west", "south"].map(|side| (colour.into(), side, format!("{kind}arrow {side}"))));
    }
    let confluents = [
        ("255 150 30", ""),
        ("255 205 60", ", about to fire"),
        ("170 235 90", ", firing"),
        ("60 245 150", ", firing twice"),
        ("60 210 220", ", crossed sideways"),
        ("150 200 255", ", crossed upright"),
        ("255 255 255", ", crossed both ways"),
    ];
    all.extend(confluents.map(|(colour, kind)| (colour.into(), "diamonds", format!("confluent{kind}"))));
    let mut sections = ["@COLORS\n", "@SHAPES\n", "@NAMES\n"].map(String::from);
    for (state, (colour, shape, name)) in all.iter().enumerate().take(states) {
        for (section, value) in sections.iter_mut().zip([colour, *shape, name]) {
            _ = writeln!(section, "{state} {value}");
        }
    }
    format!("@RULE {name}\n{}", sections.concat())
}

pub fn text(name: &str) -> Option<RuleText> {
    let text = match &*key(name) {
        "wireworld" => include_str!("WireWorld.rule").into(),
        "langtonsant" => include_str!("Langtons-Ant.rule").into(),
        "jvn29" => von_neumann("JvN29", 29),
        "nobili32" | "jvn32" => von_neumann("Nobili32", 32),
        _ => return None,
    };
    Some(RuleText::new(name, 1, &text))
}
