//! Golly's History and Super rules: a two-state rule, with marks on the cells that remember or label them.

use super::{CENTRE, Diagram, Looks, MapRule};
use std::sync::LazyLock;

/// The one mark that changes what lives: it kills its neighbours.
pub const WALL: u8 = 6;
/// Sets of states have a bit for each.
const ALIVE: u32 = 0xaaaa_aaaa;
const TRAILLESS: u32 = ALIVE >> 13 << 13;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Marks {
    History,
    Super,
}

/// The colours are the customary ones, from Brice Due's and Dave Greene's rules in Golly.
const STATES: [(u32, &str); 26] = [
    (0x303030, "dead"),
    (0x00ff00, "alive"),
    (0x0000a0, "once alive"),
    (0xffd8ff, "marked, alive"),
    (0xff0000, "marked, dead"),
    (0xffff00, "alive from the start"),
    (0x606060, "wall"),
    (0xff69b4, "second mark, alive"),
    (0x800080, "second mark, dead"),
    (0x00bfff, "second trail, alive"),
    (0x004080, "second trail"),
    (0x40e0d0, "third trail, alive"),
    (0x008040, "third trail"),
    (0xffffff, "alive, no trail"),
    (0xff6347, "label that goes at once"),
    (0xfa8072, "alive, no trail"),
    (0xdb7093, "label that life wipes out"),
    (0xffa500, "alive, no trail"),
    (0xf5deb3, "cycling label"),
    (0x00ffff, "alive, no trail"),
    (0xc0c0c0, "cycling label"),
    (0xc0ff80, "alive, no trail"),
    (0xffb6c1, "cycling label"),
    (0x00ff7f, "alive, no trail"),
    (0x010101, "hidden label"),
    (0xff007f, "alive, no trail"),
];

/// The state that a newborn cell inherits from the set of its live neighbours' states.
fn inherited(parents: u32) -> u8 {
    let only = |states: u32| states.is_power_of_two().then(|| states.ilog2() as u8);
    let heir = only(parents).filter(|&state| state >= 9);
    let heir = heir.or(only(parents & !(1 << 3)).filter(|&state| state >= 13));
    let heir = heir.or(only(parents & !(1 << 7)).filter(|state| [9, 11].contains(state)));
    heir.unwrap_or(if parents & !(TRAILLESS | 1 << 7) == 0 { 13 } else { 1 })
}

impl Marks {
    pub fn suffix(self) -> &'static str {
        if self == Marks::History { "History" } else { "Super" }
    }

    pub fn states(self) -> u16 {
        if self == Marks::History { 7 } else { 26 }
    }

    pub(super) fn looks(self) -> &'static Looks {
        static LOOKS: LazyLock<[Looks; 2]> = LazyLock::new(|| {
            let mut history = STATES;
            (history[2].0, history[3].0) = (0x000080, 0xd8ffd8);
            [Looks::listed(&history[..7]), Looks::listed(&STATES)]
        });
        &LOOKS[self as usize]
    }

    /// A cell's next state, given whether the two-state rule has it live, and the set of its neighbours' states.
    /// History is Super with only its first seven states.
    pub fn next(state: u8, lives: bool, near: u32) -> u8 {
        let has = |states: u32| near & states != 0;
        let walled = near >> WALL & 1 == 1;
        match state {
            WALL => WALL,
            7 | 8 | 13.. if walled => 0,
            _ if state % 2 == 1 && lives && !walled => state,
            5 => 4,
            1 | 3 | 7 | 9 | 11 => state + 1,
            _ if state % 2 == 1 => 0,
            4 | 8 if lives => state - 1,
            _ if lives => inherited(near & ALIVE),
            14 => 0,
            16 if has(ALIVE | 1 << 14) => 14,
            24 if has(ALIVE | 1 << 14 | 1 << 18) => 18,
            18 if has(1 << 22) => 22,
            20 | 22 if has(1 << (state - 2)) => state - 2,
            _ => state,
        }
    }

    /// A set of neighbours' states that does to a cell what `near` does, whatever more is added to both.
    fn simplest(state: u8, near: u32) -> u32 {
        let parents = near & ALIVE;
        let labels = if state >= 16 && state.is_multiple_of(2) { near & !ALIVE & !0x3fff } else { 0 };
        let parents = match inherited(parents) {
            _ if state % 2 == 1 => 0,
            1 if parents.count_ones() > 1 => 1 << 1,
            13 if parents.count_ones() > 1 && parents >> 3 & 1 == 0 => 1 << 13 | 1 << 15,
            _ => parents,
        };
        let heeded = match state {
            16 | 24 => 1 << 14 | 1 << 18,
            18 => 1 << 22,
            _ => 1 << state.saturating_sub(2),
        };
        parents | labels & heeded | near & 1 << WALL
    }

    pub(super) fn diagram(self, rule: &MapRule) -> Diagram {
        let table = rule.stepping_table(false);
        let mask = rule.neighbourhood().mask();
        let around: Vec<usize> = (0..9).filter(|position| mask & (256 >> position) != 0).collect();
        // What the two-state rule makes of every case, ordered so that each cell that is read halves the list.
        let index = |case: usize| -> usize {
            let bits = around.iter().rev().map(|position| 256 >> position).chain([CENTRE]);
            bits.enumerate().map(|(place, bit)| bit * (case >> place & 1)).sum()
        };
        let cases: Vec<bool> = (0..2 << around.len()).map(|case| table.get(index(case))).collect();
        let diagram = Diagram::build(
            self.states(),
            &[&[4], &around[..]].concat(),
            (0, 0, &cases[..]),
            |&(centre, near, cases), level, state| {
                let half = &cases[usize::from(state % 2) * cases.len() / 2..][..cases.len() / 2];
                Ok(if level == 0 {
                    (state, 0, half)
                } else {
                    (centre, Self::simplest(centre, near | 1 << state), half)
                })
            },
            |&(centre, near, cases)| Self::next(centre, cases[0], near),
        );
        diagram.expect("marks are far within the limit")
    }
}
