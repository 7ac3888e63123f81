//! Which of a board's two symbols is the live one.

use crate::error::{Error, Remedy, Result, quoted};

const DEAD: &str = "0._-·∙˙~░□○◦▫◻⬜";
const LIVE: &str = "1Oo*Xx#@+█▓■●•▪◼✓✔";
/// Symbols that mean something beside each other, the dead one first. Letters may also be in lower case.
const PAIRS: [&str; 9] = [".0", "-0", "oO", "BO", "DA", "DL", "FT", "NY", "⬜⬛"];
/// The live cells of plaintext, which may be mixed.
pub const PLAINTEXT_LIVE: &str = "Oo*X";

fn is_alive(symbol: char) -> Option<bool> {
    (DEAD.contains(symbol) || LIVE.contains(symbol)).then(|| LIVE.contains(symbol))
}

fn is_pair(dead: char, live: char) -> bool {
    let pair = String::from_iter([dead, live]);
    // Beside another live symbol, a ring is an empty one.
    let is_ring = "Oo".contains(dead) && "*Xx#@".contains(live);
    is_ring || PAIRS.iter().any(|known| pair == *known || pair == known.to_ascii_lowercase())
}

pub fn undecided(symbols: &[char]) -> Error {
    let names: Vec<String> = symbols.iter().map(|symbol| quoted(&symbol.to_string())).collect();
    Error::input(format!("nothing tells which cells are alive in a grid of {}", names.join(" and ")))
        .or([Remedy::NameAlive])
}

/// The symbols that a board has been seen to use. An empty field or a blank is dead in any board.
#[derive(Clone, Copy, Default)]
pub struct Symbols {
    pub dead: Option<char>,
    pub live: Option<char>,
}

impl Symbols {
    /// Whether a symbol says by itself if it is alive.
    pub fn is_known(symbol: char) -> bool {
        is_alive(symbol).is_some()
    }

    pub fn is_dead(symbol: char) -> bool {
        is_alive(symbol) == Some(false)
    }

    /// The meaning of up to two symbols, in rows that also have empty fields or not. `chosen` is the user's live symbol.
    pub fn of(symbols: &[char], has_empty: bool, chosen: Option<char>) -> Result<Symbols> {
        let both = |dead: char, live: char| Symbols { dead: Some(dead), live: Some(live) };
        match *symbols {
            _ if chosen.is_some() => {
                Ok(Symbols { dead: symbols.iter().copied().find(|&symbol| Some(symbol) != chosen), live: chosen })
            }
            [] => Ok(Symbols::default()),
            [only] if Self::is_dead(only) => Ok(Symbols { dead: Some(only), live: None }),
            [only] if has_empty || is_alive(only).is_some() => Ok(Symbols { dead: None, live: Some(only) }),
            [a, b] => {
                // With empty fields for dead cells, a second symbol that is not plainly dead is a slip or a third state.
                let may_be_dead = |symbol: char| !has_empty || Self::is_dead(symbol);
                let rank = |symbol: char| is_alive(symbol).map_or(1, |is_alive| 2 * u8::from(is_alive));
                let orders = [(a, b), (b, a)];
                let paired = orders.into_iter().find(|&(dead, live)| is_pair(dead, live));
                let ranked = orders.into_iter().find(|&(dead, live)| rank(dead) < rank(live));
                let found = paired.or(ranked).filter(|&(dead, _)| may_be_dead(dead));
                found.map(|(dead, live)| both(dead, live)).ok_or_else(|| undecided(symbols))
            }
            _ => Err(undecided(symbols)),
        }
    }

    /// Whether they are those of a `.cells` file, as far as they have been seen.
    pub fn are_plaintext(&self) -> bool {
        self.dead.is_none_or(|dead| dead == '.') && self.live.is_none_or(|live| PLAINTEXT_LIVE.contains(live))
    }

    /// Whether a symbol is alive, or `None` if it is not one of them.
    pub fn meaning(&self, symbol: char) -> Option<bool> {
        let is_live = |live: char| {
            live.eq_ignore_ascii_case(&symbol) || (self.are_plaintext() && PLAINTEXT_LIVE.contains(symbol))
        };
        if self.dead == Some(symbol) { Some(false) } else { self.live.is_some_and(is_live).then_some(true) }
    }

    /// [`Self::meaning`], where a symbol that is new takes a place that is still free and suits it.
    #[inline]
    pub fn learn(&mut self, symbol: char) -> Option<bool> {
        if let Some(is_alive) = self.meaning(symbol) {
            return Some(is_alive);
        }
        let is_alive = is_alive(symbol).unwrap_or(true);
        let place = if is_alive { &mut self.live } else { &mut self.dead };
        (*place.get_or_insert(symbol) == symbol).then_some(is_alive)
    }

    /// The error for a text that is none of them.
    pub fn stranger(&self, text: &str) -> Error {
        let names: Vec<String> = self.dead.iter().chain(&self.live).map(|symbol| quoted(&symbol.to_string())).collect();
        let others = if names.is_empty() { "empty".into() } else { names.join(" and ") };
        Error::input(format!("{} is no cell: the others are {others}", quoted(text)))
    }
}
