//! MCell's `.mcl` files, for its Life and Generations games.

use super::lines::{Lines, strip_prefix};
use super::runs::{Cursor, unexpected};
use super::{Parsed, Placement, number};
use crate::error::{Error, Result, quoted};
use crate::geom::{Grid, Topology};

/// A rule that starts with `first`, and goes on over any `#RULE` lines that follow.
fn whole_rule(first: &str, lines: &mut Lines) -> Result<String> {
    const MOST_LINES: usize = 100;
    let mut rule = first.trim().to_owned();
    for _ in 1..MOST_LINES {
        let next = lines.look_ahead(0)?.map(|line| line.text()).unwrap_or_default();
        let Some(more) = strip_prefix(&next, "#RULE") else { break };
        rule += more.trim();
        lines.next_text()?;
    }
    Ok(rule)
}

pub fn read(lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    let mut cursor: Option<Cursor> = None;
    let (mut board, mut wraps, mut generations) = (None, false, false);
    // The letters `a` to `j` add 24 states each to the capital that follows.
    let mut high = 0;
    while let Some(text) = lines.next_text()? {
        let (key, value) = text.split_once([' ', '\t']).unwrap_or((&text, ""));
        match key.to_ascii_uppercase().as_str() {
            "#GAME"
                if !parsed.overridden && !["life", "generations"].contains(&&*value.trim().to_ascii_lowercase()) =>
            {
                return Err(Error::input(format!("MCell's game {} is not supported", quoted(value.trim()))));
            }
            "#GAME" => generations = value.trim().eq_ignore_ascii_case("generations"),
            "#RULE" if cursor.is_some() => return Err(Error::input("#RULE must come before the cells")),
            "#RULE" => parsed.name_rule(&whole_rule(value, lines)?)?,
            "#BOARD" => {
                let (width, height) = value.split_once(['x', 'X']).unwrap_or((value, value));
                board = Some(Grid::new(Topology::Box, number(width, "board width")?, number(height, "board height")?)?);
            }
            "#WRAP" => wraps = value.trim() == "1",
            "#D" => parsed.read_comment(value)?,
            "#L" => {
                let cursor = cursor.get_or_insert_with(|| Cursor::new(parsed));
                // In the Life game, states above 1 are the colours of live cells.
                let most = if !generations && parsed.spec.rule.states() == 2 { 1 } else { u32::MAX };
                for byte in value.bytes() {
                    match byte {
                        b'A'..=b'X' => cursor.cells((std::mem::take(&mut high) + u32::from(byte - b'@')).min(most))?,
                        _ if high != 0 => {
                            return Err(Error::input("a lower-case letter must be followed by a capital"));
                        }
                        b'0'..=b'9' => cursor.digit(byte)?,
                        b'.' => cursor.cells(0)?,
                        b'$' => cursor.end_row()?,
                        b'a'..=b'j' => high = 24 * u32::from(byte - b'`'),
                        b' ' | b'\t' | b'!' => {}
                        _ => return Err(unexpected(byte, "MCell")),
                    }
                }
                cursor.check_memory()?;
            }
            _ if text.is_empty() || text.starts_with('#') => {}
            _ => return Err(Error::input(format!("an MCell line starts with #, unlike {}", quoted(&text)))),
        }
    }
    if high != 0 {
        return Err(Error::input("a lower-case letter must be followed by a capital"));
    }
    if let Some(board) = board {
        let topology = if wraps { Topology::Torus } else { Topology::Box };
        parsed.spec.grid = Some(Grid::new(topology, board.width() as u64, board.height() as u64)?);
    }
    parsed.cells = cursor.map(Cursor::finish).transpose()?.unwrap_or_default();
    parsed.placement = Placement::Board;
    Ok(())
}
