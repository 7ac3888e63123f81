//! Golly's flat lists of cells. An even length is x, y pairs. An odd one is x, y, state triples, padded if need be.

use super::value::Args;
use crate::error::{Error, Result};

/// `(x, y, state)`, where the state is whatever the script gave.
pub type ListedCell = (i64, i64, i64);

/// The most cells that one run of a parsed string may have.
const LONGEST_RUN: i64 = 1 << 27;

pub fn has_states(list: &[i64]) -> bool {
    list.len() % 2 == 1
}

pub fn cells_of(list: &[i64]) -> impl Iterator<Item = ListedCell> {
    list.chunks_exact(if has_states(list) { 3 } else { 2 }).map(|cell| (cell[0], cell[1], *cell.get(2).unwrap_or(&1)))
}

pub fn list_of<State: Into<i64>>(cells: impl IntoIterator<Item = (i64, i64, State)>, has_states: bool) -> Vec<i64> {
    let cells = cells.into_iter();
    let mut list = Vec::with_capacity(cells.size_hint().0 * (2 + usize::from(has_states)) + 1);
    for (x, y, state) in cells {
        list.extend([x, y]);
        list.extend(has_states.then(|| state.into()));
    }
    if has_states && !list.is_empty() && list.len() % 2 == 0 {
        list.push(0);
    }
    list
}

/// A move, and a matrix that comes before it.
#[derive(Clone, Copy)]
pub struct Affine([i64; 6]);

impl Affine {
    /// From six arguments, each of which may be left out.
    pub fn of(args: Args, first: usize) -> Result<Affine> {
        let mut numbers = [0, 0, 1, 0, 0, 1];
        for (at, number) in (first..).zip(&mut numbers) {
            *number = args.int_or(at, *number)?;
        }
        Ok(Affine(numbers))
    }

    pub fn apply(self, (x, y, state): ListedCell) -> ListedCell {
        let [x0, y0, xx, xy, yx, yy] = self.0;
        (x0.saturating_add((x * xx).saturating_add(y * xy)), y0.saturating_add((x * yx).saturating_add(y * yy)), state)
    }
}

fn parse_picture(text: &str) -> Vec<ListedCell> {
    let rows = text.split('\n').map(|row| row.chars().filter(|&c| c == '*' || c == '.').collect::<String>());
    let mut cells = Vec::new();
    for (y, row) in (0..).zip(rows.filter(|row| !row.is_empty())) {
        cells.extend(row.match_indices('*').map(|(x, _)| (x as i64, y, 1)));
    }
    cells
}

/// The cells of a string for `parse`, and whether they have states.
///
/// Scripts depend on how Golly reads these: with no header, and passing over whatever is no cell. So the readers of files,
/// which refuse that, are not used.
pub fn parse(text: &str) -> Result<(Vec<ListedCell>, bool)> {
    if text.contains('*') {
        return Ok((parse_picture(text), false));
    }
    let has_states = text.contains(|c| matches!(c, '.' | 'A'..='X' | 'p'..='y'));
    let mut cells = Vec::new();
    let mut x = 0;
    let mut y = 0;
    let mut count = 0;
    let mut symbols = text.bytes().take_while(|&symbol| symbol != b'!').peekable();
    while let Some(symbol) = symbols.next() {
        if symbol.is_ascii_digit() {
            count = 10 * count + i64::from(symbol - b'0');
            if count > i32::MAX.into() {
                return Err(Error::limit("parse error: a run is too long."));
            }
            continue;
        }
        let length = std::mem::take(&mut count).max(1);
        let state = match symbol {
            b'$' => {
                x = 0;
                y += length;
                continue;
            }
            b'b' | b'.' => 0,
            b'o' => 1,
            b'A'..=b'X' => i64::from(symbol - b'A') + 1,
            b'p'..=b'y' => match symbols.next_if(|next| (b'A'..=b'X').contains(next)) {
                Some(next) => 24 * (i64::from(symbol - b'p') + 1) + i64::from(next - b'A') + 1,
                None => 1,
            },
            _ => continue,
        };
        if state != 0 {
            if cells.len() as i64 + length > LONGEST_RUN {
                return Err(Error::limit("parse error: there are too many cells."));
            }
            cells.extend((x..x + length).map(|x| (x, y, state)));
        }
        x += length;
    }
    Ok((cells, has_states))
}
