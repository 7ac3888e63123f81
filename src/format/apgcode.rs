//! Adam P. Goucher's apgcodes: a prefix such as `xs4`, then the cells in extended Wechsler format.
//!
//! Under a Generations rule the cells are in several *layers*, with `_` between: those that are alive, those that are
//! dying, and then each binary digit of how many dying states those have still to come.

use super::Parsed;
use super::lines::Lines;
use super::runs::unexpected;
use crate::error::Remedy;
use crate::error::{Error, Result, quoted};
use crate::pattern::Pattern;
use std::collections::BTreeMap;

/// Whether the text starts like `xs4_`, `xp2_` or `xq4_`.
pub fn has_prefix(text: &str) -> bool {
    let number = text
        .split_once('_')
        .and_then(|(prefix, _)| ["xs", "xp", "xq"].iter().find_map(|kind| prefix.strip_prefix(kind)));
    number.is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

pub(super) fn read(lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    let text = lines.next_text()?.unwrap_or_default();
    let (code, rest) = text.split_once([' ', '\t', ',', ';']).unwrap_or((&text, ""));
    let code = code.to_ascii_lowercase();
    let (prefix, layers) = code.split_once('_').unwrap_or_default();
    let cells = with_states(layers, parsed)?;
    if prefix.strip_prefix("xs").is_some_and(|population| population.parse() != Ok(cells.len())) {
        return Err(Error::input(format!(
            "the apgcode {} has {} cells, unlike its prefix",
            quoted(&code),
            cells.len()
        )));
    }
    parsed.cells = Pattern::from_cells(cells);
    parsed.info.name.get_or_insert(code);
    parsed.place_by_own_size();
    parsed.read_afterword(rest, lines)
}

/// A state's bit in each layer, under a rule of so many states.
fn layer_bits(state: u8, states: u16) -> u16 {
    if state == 1 { 1 } else { 2 | (states - 1 - u16::from(state)) << 2 }
}

fn with_states(layers: &str, parsed: &mut Parsed) -> Result<Vec<(i64, i64, u8)>> {
    if !layers.contains('_') {
        return Ok(decode(layers)?.into_iter().map(|(x, y)| (x, y, 1)).collect());
    }
    let rule = parsed.naming.rule()?;
    let states = rule.as_map().map_or(2, |map| map.states());
    let misfit = || Error::input(format!("the apgcode has layers that are no states of {rule}")).or([Remedy::NameRule]);
    let mut bits = BTreeMap::<_, u16>::new();
    for (layer, strips) in (0..).zip(layers.split('_')) {
        let bit = 1u16.checked_shl(layer).ok_or_else(misfit)?;
        decode(strips)?.into_iter().for_each(|cell| *bits.entry(cell).or_default() |= bit);
    }
    let state = |bits: u16| (1..states).map(|state| state as u8).find(|&state| layer_bits(state, states) == bits);
    bits.into_iter().map(|((x, y), bits)| Ok((x, y, state(bits).ok_or_else(misfit)?))).collect()
}

/// The cells of one layer.
fn decode(strips: &str) -> Result<Vec<(i64, i64)>> {
    let mut cells = Vec::new();
    let mut x = 0;
    let mut y = 0;
    let mut bytes = strips.bytes();
    let digit = |byte: u8| char::from(byte).to_digit(36).map(i64::from).ok_or_else(|| unexpected(byte, "apgcode"));
    while let Some(byte) = bytes.next() {
        match digit(byte)? {
            32 => x += 2,
            33 => x += 3,
            34 => x += 4 + digit(bytes.next().ok_or_else(|| Error::input("an apgcode cannot end with y"))?)?,
            35 => (x, y) = (0, y + 5),
            column => {
                cells.extend((0..5).filter(|row| column >> row & 1 == 1).map(|row| (x, y + row)));
                x += 1;
            }
        }
    }
    Ok(cells)
}

/// The part after the prefix, for cells in one orientation, at any offset, under a rule of so many states.
pub fn encode(cells: &[(i64, i64, u8)], states: u16) -> String {
    let left = cells.iter().map(|cell| cell.0).min().unwrap_or(0);
    let top = cells.iter().map(|cell| cell.1).min().unwrap_or(0);
    let used = cells.iter().fold(1, |used, cell| used | layer_bits(cell.2, states));
    let layer = |layer: u32| {
        let cells = cells.iter().filter(|cell| layer_bits(cell.2, states) >> layer & 1 == 1);
        Some(encode_layer(cells.map(|(x, y, _)| (x - left, y - top))))
            .filter(|code| !code.is_empty())
            .unwrap_or("0".into())
    };
    (0..=used.ilog2()).map(layer).collect::<Vec<_>>().join("_")
}

fn encode_layer(cells: impl Iterator<Item = (i64, i64)>) -> String {
    let mut bits: Vec<(i64, i64, u32)> = cells.map(|(x, y)| (y / 5, x, 1 << (y % 5))).collect();
    bits.sort_unstable();
    let digit = |value: u32| char::from_digit(value, 36).expect("a value below 36");
    let mut code = String::new();
    let mut strip = 0;
    let mut x = 0;
    for column in bits.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        while strip < column[0].0 {
            code.push('z');
            strip += 1;
            x = 0;
        }
        while x < column[0].1 {
            let blanks = (column[0].1 - x).min(39);
            match blanks {
                1..=3 => code.push(['0', 'w', 'x'][blanks as usize - 1]),
                _ => code.extend(['y', digit(blanks as u32 - 4)]),
            }
            x += blanks;
        }
        code.push(digit(column.iter().map(|bit| bit.2).sum()));
        x += 1;
    }
    code
}
