//! MCell's `.mcl` files, for its Life, Generations and Larger than Life games, and any that names a rule for Golly.

use super::lines::{Lines, strip_prefix};
use super::runs::{Cursor, unexpected};
use super::{Parsed, Placement, number};
use crate::error::{Error, Result, quoted};
use crate::geom::{Grid, Topology};

const RANGE_GAME: &str = "larger than life";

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

fn check_game(game: &str, parsed: &Parsed) -> Result<()> {
    if parsed.naming.is_overridden() || ["life", "generations", RANGE_GAME].contains(&&*game.to_ascii_lowercase()) {
        return Ok(());
    }
    Err(Error::input(format!("MCell's game {} is not supported", quoted(game))))
}

pub fn read(lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    let mut cursor: Option<Cursor> = None;
    let mut board = None;
    let mut wraps = false;
    let mut game = "life".to_owned();
    let mut for_golly = false;
    // The letters `a` to `j` add 24 states each to the capital that follows.
    let mut high = 0;
    while let Some(text) = lines.next_text()? {
        let (key, value) = text.split_once([' ', '\t']).unwrap_or((&text, ""));
        match key.to_ascii_uppercase().as_str() {
            "#GAME" => game = value.trim().to_owned(),
            "#RULE" | "#GOLLY" if cursor.is_some() => {
                return Err(Error::input(format!("{key} must come before the cells")));
            }
            "#RULE" if for_golly => {}
            "#RULE" => {
                check_game(&game, parsed)?;
                parsed.naming.name(&whole_rule(value, lines)?, lines.number())?;
            }
            "#GOLLY" => {
                parsed.naming.name(value, lines.number())?;
                for_golly = true;
            }
            "#BOARD" => {
                let (width, height) = value.split_once(['x', 'X']).unwrap_or((value, value));
                board = Some(Grid::new(Topology::Box, number(width, "board width")?, number(height, "board height")?)?);
            }
            "#WRAP" => wraps = value.trim() == "1",
            "#D" => parsed.read_comment(value, lines.number())?,
            "#L" => {
                let cursor = match &mut cursor {
                    Some(cursor) => cursor,
                    none => {
                        if !for_golly {
                            check_game(&game, parsed)?;
                        }
                        none.insert(Cursor::new(parsed.naming.states()?, &parsed.budget))
                    }
                };
                // In a game of two states, those above 1 are the colours of live cells.
                let most = if !game.eq_ignore_ascii_case("generations") && parsed.naming.rule()?.states() == 2 {
                    1
                } else {
                    u32::MAX
                };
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
    if !for_golly {
        check_game(&game, parsed)?;
    }
    // This game always has a board. The rule lengthens one that is too small.
    let least = (game.eq_ignore_ascii_case(RANGE_GAME) && parsed.naming.grid.is_none())
        .then(|| Grid::new(Topology::Box, 1, 1))
        .transpose()?;
    if let Some(board) = board.or(least) {
        let topology = if wraps { Topology::Torus } else { Topology::Box };
        parsed.naming.grid = Some(Grid::new(topology, board.width() as u64, board.height() as u64)?);
    }
    parsed.cells = cursor.map(Cursor::finish).transpose()?.unwrap_or_default();
    parsed.placement = Placement::Board;
    Ok(())
}
