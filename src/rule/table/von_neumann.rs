//! John von Neumann's automaton of 29 states, and Renato Nobili's extension of it, in which signals can cross.
//!
//! The states have Golly's numbers: 0 is empty; 1 to 8 are cells being built; 9 to 24 are arrows to the east, north,
//! west and south, in fours that are ordinary, excited, special and special excited; and from 25 on are confluents.

use crate::error::Result;
use crate::rule::{Diagram, Square};

/// The positions to the east, north, west and south. A side's number is its place here.
const SIDES: [usize; 4] = [5, 1, 3, 7];
/// A confluent adds 1 if it will fire next, and 2 if it fires now.
const CONFLUENT: u8 = 25;
/// Nobili's confluents, as signals cross them: east and west, north and south, or both.
const CROSSING: u8 = 29;
/// What a cell that has been told enough becomes.
const BUILT: [u8; 9] = [11, 12, 17, 18, 19, 20, CONFLUENT, 9, 10];

pub struct VonNeumann {
    has_crossings: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Arrow {
    side: usize,
    is_special: bool,
    is_excited: bool,
}

impl Arrow {
    fn of(state: u8) -> Option<Arrow> {
        let code = state.checked_sub(9).filter(|code| *code < 16)?;
        Some(Arrow { side: (code % 4).into(), is_special: code >= 8, is_excited: code & 4 != 0 })
    }
}

/// What a neighbour is to a cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Neighbour {
    Nothing,
    /// An arrow that points at it.
    Input {
        is_special: bool,
        is_excited: bool,
    },
    /// Any other arrow.
    Output,
    /// A confluent that fires towards it.
    Firing,
}

impl Neighbour {
    fn on(side: usize, state: u8) -> Neighbour {
        match Arrow::of(state) {
            Some(Arrow { side: towards, is_special, is_excited }) if towards == side ^ 2 => {
                Neighbour::Input { is_special, is_excited }
            }
            Some(_) => Neighbour::Output,
            None if matches!(state, 27 | 28 | 31) || state == CROSSING + side as u8 % 2 => Neighbour::Firing,
            None => Neighbour::Nothing,
        }
    }
}

impl VonNeumann {
    pub fn named(name: &str) -> Option<VonNeumann> {
        ["JvN29", "Nobili32"]
            .iter()
            .position(|known| *known == name)
            .map(|index| VonNeumann { has_crossings: index == 1 })
    }

    fn after(&self, state: u8, around: [Neighbour; 4]) -> u8 {
        let excited = |is_special: bool| Neighbour::Input { is_special, is_excited: true };
        let quiet = Neighbour::Input { is_special: false, is_excited: false };
        let has = |neighbour: Neighbour| around.contains(&neighbour);
        if let Some(Arrow { side, is_special, is_excited }) = Arrow::of(state) {
            let is_fed =
                (0..4).any(|from| from != side && [excited(is_special), Neighbour::Firing].contains(&around[from]));
            return if has(excited(!is_special)) { 0 } else { state - 4 * u8::from(is_excited) + 4 * u8::from(is_fed) };
        } else if state < CONFLUENT {
            let code = 2 * state + u8::from(has(excited(false)) || has(excited(true)));
            return code.checked_sub(9).map_or(code, |built| BUILT[usize::from(built)]);
        } else if has(excited(true)) {
            return 0;
        }
        let on_axis = |axis: usize, neighbour: Neighbour| around[axis] == neighbour || around[axis + 2] == neighbour;
        let passes =
            |axis: usize| on_axis(axis, Neighbour::Output) && (on_axis(axis, quiet) || on_axis(axis, excited(false)));
        if self.has_crossings && passes(0) && passes(1) {
            return match u8::from(on_axis(0, excited(false))) + 2 * u8::from(on_axis(1, excited(false))) {
                0 => CONFLUENT,
                axes => CROSSING - 1 + axes,
            };
        }
        let state = if state >= CROSSING { CONFLUENT } else { state };
        let will_fire = has(excited(false)) && !has(quiet);
        if self.has_crossings && !will_fire && !has(Neighbour::Output) {
            return state;
        }
        CONFLUENT + 2 * ((state - CONFLUENT) % 2) + u8::from(will_fire)
    }

    pub fn next(&self, square: &Square) -> u8 {
        self.after(square[4], std::array::from_fn(|side| Neighbour::on(side, square[SIDES[side]])))
    }

    pub fn diagram(&self) -> Result<Diagram> {
        let read = |&(centre, mut around): &(u8, [Neighbour; 4]), level: usize, state: u8| {
            let Some(side) = level.checked_sub(1) else { return Ok((state, around)) };
            around[side] = Neighbour::on(side, state);
            Ok((centre, around))
        };
        let states = if self.has_crossings { 32 } else { 29 };
        let start = (0, [Neighbour::Nothing; 4]);
        Diagram::build(states, &[&[4], &SIDES[..]].concat(), start, read, |&(centre, around)| {
            self.after(centre, around)
        })
    }
}
