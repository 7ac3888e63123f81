//! A `@TABLE` section: a list of transitions, of which the first that matches a cell counts.

use super::file::{Section, number, words};
use crate::error::{Error, Result, quoted};
use crate::geom::set_bits;
use crate::rule::Square;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Each neighbourhood's name, its positions in the 3×3 square in the order of a transition, and its own symmetries.
const NEIGHBOURHOODS: [(&str, &[usize], &[&str]); 4] = [
    ("vonNeumann", &[1, 5, 7, 3], &["rotate4", "rotate4reflect", "reflect_horizontal"]),
    (
        "Moore",
        &[1, 2, 5, 8, 7, 6, 3, 0],
        &["rotate4", "rotate4reflect", "reflect_horizontal", "rotate8", "rotate8reflect"],
    ),
    ("hexagonal", &[1, 5, 8, 7, 3, 0], &["rotate2", "rotate3", "rotate6", "rotate6reflect"]),
    ("oneDimensional", &[3, 5], &["reflect"]),
];

/// A set of states.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct States([u64; 4]);

impl States {
    pub fn of(states: impl IntoIterator<Item = u8>) -> States {
        let mut set = States::default();
        states.into_iter().for_each(|state| set.0[usize::from(state / 64)] |= 1 << (state % 64));
        set
    }

    #[inline]
    pub fn has(&self, state: u8) -> bool {
        self.0[usize::from(state / 64)] >> (state % 64) & 1 == 1
    }
}

/// An index into [`Transitions::sets`]. Below the number of states, it is the set of that state alone.
pub type SetId = u32;

/// The centre, then the neighbours, and then the next state.
pub type Entries = [SetId; 10];

pub struct Transition {
    /// Each variable stands for all of its values here.
    entries: Entries,
    /// The variables that appear more than once, by name. Each has one value throughout.
    bound: Vec<Bound>,
}

struct Bound {
    /// In the order written.
    values: Arc<[u8]>,
    /// A bit for each entry that it is.
    places: u16,
}

impl Transition {
    /// How many cases it is written out as.
    pub fn count(&self) -> f64 {
        self.bound.iter().map(|variable| variable.values.len() as f64).product()
    }

    /// Lists its entries once for each choice of values for the bound variables. `allows` is given a value and its
    /// places, and can rule it out. The order is Golly's, in which the first name changes fastest.
    pub fn cases(&self, allows: impl Fn(u8, u16) -> bool) -> impl Iterator<Item = Entries> {
        let allowed = |variable: &Bound| -> Vec<u8> {
            variable.values.iter().copied().filter(|&value| allows(value, variable.places)).collect()
        };
        let choices: Vec<Vec<u8>> = self.bound.iter().map(allowed).collect();
        (0..choices.iter().map(Vec::len).product()).map(move |mut case: usize| {
            let mut entries = self.entries;
            for (variable, values) in self.bound.iter().zip(&choices) {
                set_bits(variable.places.into())
                    .for_each(|place| entries[place as usize] = values[case % values.len()].into());
                case /= values.len();
            }
            entries
        })
    }
}

pub struct Transitions {
    pub states: u16,
    pub around: &'static [usize],
    /// The orders in which a transition's neighbours may be found; `None` for any.
    pub symmetries: Option<Vec<Vec<usize>>>,
    pub sets: Vec<States>,
    pub list: Vec<Transition>,
}

/// The orders of so many neighbours that a symmetry of this name allows.
fn orders(name: &str, count: usize) -> Option<Vec<Vec<usize>>> {
    let turns = match name {
        "permute" => return None,
        "reflect" => return Some(vec![vec![0, 1], vec![1, 0]]),
        _ => name.strip_prefix("rotate").and_then(|rest| rest[..1].parse().ok()).unwrap_or(1),
    };
    let ways = [1, count - 1].into_iter().take(1 + usize::from(name.contains("reflect")));
    let order = |way: usize, turn: usize| (0..count).map(|at| (at * way + turn * count / turns) % count).collect();
    Some(ways.flat_map(|way| (0..turns).map(move |turn| order(way, turn))).collect())
}

#[derive(Default)]
struct Reader<'a> {
    states: Option<u16>,
    neighbourhood: Option<usize>,
    symmetry: Option<&'static str>,
    /// Each variable's values in the order written, and their set.
    variables: FxHashMap<&'a str, (Arc<[u8]>, SetId)>,
    sets: FxHashMap<States, SetId>,
    list: Vec<Transition>,
}

/// One of `known`, in any letter case.
fn choice(value: &str, what: &str, known: &[&'static str]) -> Result<usize> {
    let refusal = || Error::input(format!("{} is no {what} here; use {}", quoted(value), known.join(", ")));
    known.iter().position(|name| name.eq_ignore_ascii_case(value)).ok_or_else(refusal)
}

impl<'a> Reader<'a> {
    fn setting(&mut self, key: &str, value: &str) -> Result<()> {
        let key = key.to_ascii_lowercase();
        let is_fixed = !self.list.is_empty() || !self.variables.is_empty();
        let before = (self.states, self.neighbourhood);
        match &*key {
            "n_states" => self.states = Some(number(value, "n_states", 2..=256)? as u16),
            "neighborhood" | "neighbourhood" => {
                self.neighbourhood = Some(choice(value, "neighborhood", &NEIGHBOURHOODS.map(|(name, ..)| name))?);
            }
            // As in Golly, the last one holds for the whole table.
            "symmetries" => {
                let own =
                    self.neighbourhood.ok_or_else(|| Error::input("neighborhood: must come before symmetries:"))?;
                let known = [&["none", "permute"], NEIGHBOURHOODS[own].2].concat();
                self.symmetry = Some(known[choice(value, "symmetry", &known)?]);
            }
            _ => return Err(Error::input(format!("{} is no setting of a table", quoted(&key)))),
        }
        if before.1 != self.neighbourhood {
            self.symmetry = None;
        }
        if is_fixed && before != (self.states, self.neighbourhood) {
            return Err(Error::input(format!("{key}: cannot change after the first variable or transition")));
        }
        Ok(())
    }

    fn header(&mut self) -> Result<(u16, &'static [usize], &'static str)> {
        let (Some(states), Some(neighbourhood), Some(symmetry)) = (self.states, self.neighbourhood, self.symmetry)
        else {
            return Err(Error::input("a table must start with n_states:, neighborhood: and symmetries:"));
        };
        if self.sets.is_empty() {
            self.sets.extend((0..states).map(|state| (States::of([state as u8]), state.into())));
        }
        Ok((states, NEIGHBOURHOODS[neighbourhood].1, symmetry))
    }

    fn state(word: &str, states: u16) -> Result<u8> {
        match word.starts_with(|c: char| c.is_ascii_digit()) {
            true => number(word, "a state", 0..=u32::from(states - 1)).map(|state| state as u8),
            false => Err(Error::input(format!("{} is no state, and no variable that has been declared", quoted(word)))),
        }
    }

    fn variable(&mut self, declaration: &'a str) -> Result<()> {
        let states = self.header()?.0;
        let mut words = declaration.split(['=', '{', '}', '[', ']']).flat_map(words);
        let name = words.next();
        let mut values = Vec::new();
        let mut seen = [false; 256];
        for word in words {
            let more = self
                .variables
                .get(word)
                .map_or_else(|| Self::state(word, states).map(|state| vec![state]), |known| Ok(known.0.to_vec()))?;
            values.extend(more.into_iter().filter(|&state| !std::mem::replace(&mut seen[usize::from(state)], true)));
        }
        let name =
            name.filter(|_| !values.is_empty()).ok_or_else(|| Error::input("a variable reads like var a={0,1}"))?;
        let fresh = self.sets.len() as SetId;
        let set = *self.sets.entry(States::of(values.iter().copied())).or_insert(fresh);
        self.variables.insert(name, (values.into(), set));
        Ok(())
    }

    fn transition(&mut self, line: &'a str) -> Result<()> {
        let (states, around, _) = self.header()?;
        let count = around.len() + 2;
        let is_compact = states <= 10 && self.variables.is_empty() && !line.contains(',');
        let entries: Vec<&str> = match is_compact {
            true => line.matches(|c: char| !c.is_whitespace()).take(count).collect(),
            false => words(line).take(count).collect(),
        };
        if entries.len() < count {
            return Err(Error::input(format!(
                "a transition needs {count} entries here, and this has {}",
                entries.len()
            )));
        }
        let is_bound = |word: &&str| entries.iter().filter(|other| *other == word).count() > 1;
        let mut bound: Vec<&str> =
            entries.iter().copied().filter(|word| self.variables.contains_key(word)).filter(is_bound).collect();
        bound.sort_unstable();
        bound.dedup();
        let mut fixed = [0; 10];
        for (set, word) in fixed.iter_mut().zip(&entries) {
            *set = self
                .variables
                .get(word)
                .map_or_else(|| Self::state(word, states).map(SetId::from), |known| Ok(known.1))?;
        }
        if fixed[count - 1] >= states.into() && !bound.contains(&entries[count - 1]) {
            let last = quoted(entries[count - 1]);
            return Err(Error::input(format!(
                "the new state {last} has several values, so it must be among the inputs too"
            )));
        }
        let variable = |name: &&str| Bound {
            values: self.variables[name].0.clone(),
            places: (0..count).filter(|&place| entries[place] == *name).map(|place| 1 << place).sum(),
        };
        self.list.push(Transition { entries: fixed, bound: bound.iter().map(variable).collect() });
        Ok(())
    }
}

impl Transitions {
    pub fn parse(section: &Section) -> Result<Transitions> {
        let mut reader = Reader::default();
        section.each_statement(|line| match (line.split_once(char::is_whitespace), line.split_once(':')) {
            (Some((word, declaration)), _) if word.eq_ignore_ascii_case("var") => reader.variable(declaration),
            (_, Some((key, value))) => reader.setting(key.trim(), value.trim()),
            _ => reader.transition(line),
        })?;
        let (states, around, symmetry) = reader.header().map_err(|error| section.blame(error))?;
        let mut sets = vec![States::default(); reader.sets.len()];
        reader.sets.into_iter().for_each(|(set, id)| sets[id as usize] = set);
        Ok(Transitions { states, around, symmetries: orders(symmetry, around.len()), sets, list: reader.list })
    }

    /// The positions in the 3×3 square, in the order of a transition.
    pub fn order(&self) -> Vec<usize> {
        [&[4], self.around].concat()
    }

    /// Whether a square's neighbours match some entries, in one of the orders that the symmetry allows.
    fn matches_neighbours(&self, entries: &Entries, square: &Square) -> bool {
        let count = self.around.len();
        let fits =
            |entry: usize, neighbour: usize| self.sets[entries[1 + entry] as usize].has(square[self.around[neighbour]]);
        if let Some(orders) = &self.symmetries {
            return orders.iter().any(|order| (0..count).all(|at| fits(order[at], at)));
        }
        if !(0..count).all(|entry| (0..count).any(|neighbour| fits(entry, neighbour))) {
            return false;
        }
        // For each set of neighbours: whether they can take the first so many entries.
        let mut possible = [true; 256];
        for taken in 1..1usize << count {
            let last = taken.count_ones() as usize - 1;
            possible[taken] = (0..count).any(|at| taken >> at & 1 == 1 && possible[taken ^ 1 << at] && fits(last, at));
        }
        possible[(1 << count) - 1]
    }

    pub fn next(&self, square: &Square) -> u8 {
        let last = self.around.len() + 1;
        let matches = |entries: &Entries| {
            self.sets[entries[0] as usize].has(square[4]) && self.matches_neighbours(entries, square)
        };
        // A bound variable can only have a value that enough of the cells have.
        let is_there = |value: u8, places: u16| {
            square.iter().filter(|&&state| state == value).count() >= (places & !(1 << last)).count_ones() as usize
        };
        let likely = self.list.iter().filter(|transition| matches(&transition.entries));
        likely
            .flat_map(|transition| transition.cases(is_there))
            .find(matches)
            .map_or(square[4], |entries| entries[last] as u8)
    }
}
