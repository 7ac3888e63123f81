//! A rule as it is taught: which counts of live neighbours give birth and survival.

use super::{CENTRE, MapRule, Neighbourhood, TruthTable};

/// So many of the cells in `mask`.
pub(super) fn some_of(mask: usize, count: u32) -> usize {
    (count..mask.count_ones()).fold(mask, |cells, _| cells & (cells - 1))
}

impl MapRule {
    fn count(&self, index: usize) -> usize {
        (index & self.neighbourhood.mask()).count_ones() as usize
    }

    /// For each count of neighbours, whether a dead or a live cell lives next; `None` if that depends on where they are.
    pub fn by_count(&self, is_alive: bool) -> Vec<Option<bool>> {
        let outcome = |count: usize| {
            let mut squares = (0..512).filter(|&index| (index & CENTRE != 0) == is_alive && self.count(index) == count);
            let first = self.lives(squares.next()?);
            squares.all(|index| self.lives(index) == first).then_some(first)
        };
        (0..=self.count(511)).map(outcome).collect()
    }

    /// The counts that give birth and survival, a bit each, if the count of all eight neighbours is all that matters.
    pub fn counts(&self) -> Option<[u16; 2]> {
        const MOORE: usize = Neighbourhood::Moore.mask();
        let counts =
            |centre: usize| (0..=8).map(|count| u16::from(self.lives(some_of(MOORE, count) | centre)) << count).sum();
        self.table.goes_by_count(MOORE).then(|| [counts(0), counts(CENTRE)])
    }

    pub fn with_count(&self, is_alive: bool, count: usize, lives: bool) -> MapRule {
        let is_changed = |index: usize| (index & CENTRE != 0) == is_alive && self.count(index) == count;
        MapRule {
            table: TruthTable::from_fn(|index| if is_changed(index) { lives } else { self.lives(index) }),
            ..*self
        }
    }

    /// A random rule with the same neighbours and states. It never gives birth with fewer than two neighbours, since
    /// everything would explode. It always does with one low count, since otherwise nothing would move.
    pub fn random_like(&self, mut random_bits: impl FnMut() -> u16) -> MapRule {
        let lowest = if self.neighbourhood == Neighbourhood::Moore && self.states == 2 { 3 } else { 2 };
        // Each count gives a birth one time in four, and survival one time in two.
        let birth = (random_bits() & random_bits() | 1) << lowest;
        let survival = random_bits();
        let table = |index: usize| (if index & CENTRE == 0 { birth } else { survival }) >> self.count(index) & 1 == 1;
        MapRule { table: TruthTable::from_fn(table), ..*self }
    }

    /// `2 or 3`, or `None` if no count will do.
    fn counts_in_words(&self, is_alive: bool) -> Option<String> {
        let outcomes = self.by_count(is_alive).into_iter().enumerate();
        let mut words: Vec<String> = outcomes
            .filter(|(_, lives)| *lives != Some(false))
            .map(
                |(count, lives)| {
                    if lives.is_some() { count.to_string() } else { format!("some arrangements of {count}") }
                },
            )
            .collect();
        let last = words.pop()?;
        let plural = if last.ends_with('1') { "" } else { "s" };
        let list = if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) };
        Some(format!("{list} live neighbour{plural}"))
    }

    pub fn in_words(&self) -> String {
        let birth = self.counts_in_words(false).map(|counts| format!("A dead cell is born with {counts}."));
        let end = match self.states {
            2 => "dies".into(),
            3 => "fades for a generation".into(),
            states => format!("fades for {} generations", states - 2),
        };
        let survival = match self.counts_in_words(true) {
            _ if self.by_count(true).iter().all(|&lives| lives == Some(true)) => "A live cell never dies.".into(),
            Some(counts) => format!("A live cell survives with {counts}, and otherwise {end}."),
            None => format!("A live cell always {end}."),
        };
        let neighbours = match self.neighbourhood {
            Neighbourhood::Moore => "",
            Neighbourhood::VonNeumann => " Only the four cells that share a side are neighbours.",
            Neighbourhood::Hexagonal => " A cell is a hexagon, with six neighbours.",
        };
        format!("{} {survival}{neighbours}", birth.as_deref().unwrap_or("No cell is ever born."))
    }
}
