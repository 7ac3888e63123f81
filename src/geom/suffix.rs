//! Golly's grid suffix: the `T512,512` of `B3/S23:T512,512`.

use super::{Grid, Topology};
use crate::error::{Error, Result, quoted};
use std::fmt;

struct Side {
    length: u64,
    twisted: bool,
    shift: i64,
}

fn side(text: &str) -> Option<Side> {
    let (length, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let shift = rest.strip_prefix('*').unwrap_or(rest);
    Some(Side {
        // Digits that overflow are past the limit too, which has its own message.
        length: (!length.is_empty()).then(|| length.parse().unwrap_or(u64::MAX))?,
        twisted: shift.len() != rest.len(),
        shift: if shift.is_empty() { 0 } else { shift.parse::<i32>().ok()?.into() },
    })
}

impl Grid {
    /// Reads a suffix without its colon.
    pub fn parse(suffix: &str) -> Result<Grid> {
        let text: String = suffix.chars().filter(|c| !c.is_whitespace()).collect::<String>().to_ascii_uppercase();
        let place = format!("grid {}", quoted(suffix));
        let malformed = || Error::input("expected T, P, K, C or S and a size, as in T512,512").at(&place);
        let (letter, size) = text.split_at_checked(1).ok_or_else(malformed)?;
        let (first, second) = size.split_once(',').unwrap_or((size, ""));
        let x = side(first).ok_or_else(malformed)?;
        let square = Side { length: x.length, twisted: false, shift: 0 };
        let y = if second.is_empty() { square } else { side(second).ok_or_else(malformed)? };
        let topology = match (letter, x.twisted, y.twisted) {
            ("K", true, false) => Topology::KleinRows,
            ("K", false, _) => Topology::KleinColumns,
            ("P", false, false) => Topology::Box,
            ("T", false, false) => Topology::Torus,
            ("C", false, false) => Topology::Cross,
            ("S", false, false) => Topology::Sphere,
            ("K" | "P" | "T" | "C" | "S", ..) => {
                return Err(Error::input("* marks the one twisted side of a Klein bottle").at(place));
            }
            _ => return Err(malformed()),
        };
        Grid::shifted(topology, x.length, y.length, (x.shift, y.shift)).map_err(|error| error.at(place))
    }
}

/// The suffix with its colon, or nothing for the plane.
impl fmt::Display for Grid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shift = |by: i64| if by == 0 { String::new() } else { format!("{by:+}") };
        let w = self.width;
        let h = self.height;
        let dx = shift(self.shift.0);
        let dy = shift(self.shift.1);
        match self.topology {
            _ if self.is_plane() => Ok(()),
            Topology::Box => write!(out, ":P{w},{h}"),
            Topology::Torus => write!(out, ":T{w}{dx},{h}{dy}"),
            Topology::KleinRows => write!(out, ":K{w}*{dx},{h}"),
            Topology::KleinColumns => write!(out, ":K{w},{h}*{dy}"),
            Topology::Cross => write!(out, ":C{w},{h}"),
            Topology::Sphere => write!(out, ":S{w}"),
        }
    }
}
