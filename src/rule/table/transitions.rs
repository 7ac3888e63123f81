//! A `@TABLE` section: a list of transitions, of which the first that matches a cell counts.

use super::file::{Section, number, words};
use crate::error::{Error, Result, quoted};
use crate::rule::Square;
use rustc_hash::FxHashMap;

/// The most transitions, once bound variables have been given each of their values, times the turns and flips.
const MOST_TRANSITIONS: f64 = 500_000.0;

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

pub struct Transition {
    /// The centre, and then the neighbours.
    pub cells: [SetId; 9],
    pub next: u8,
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
    variables: FxHashMap<&'a str, (Vec<u8>, SetId)>,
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
        let (states, mut words) = (self.header()?.0, declaration.split(['=', '{', '}']).flat_map(words));
        let (name, mut values, mut seen) = (words.next(), Vec::new(), [false; 256]);
        for word in words {
            let more = self
                .variables
                .get(word)
                .map_or_else(|| Self::state(word, states).map(|state| vec![state]), |known| Ok(known.0.clone()))?;
            values.extend(more.into_iter().filter(|&state| !std::mem::replace(&mut seen[usize::from(state)], true)));
        }
        let name =
            name.filter(|_| !values.is_empty()).ok_or_else(|| Error::input("a variable reads like var a={0,1}"))?;
        let fresh = self.sets.len() as SetId;
        let set = *self.sets.entry(States::of(values.iter().copied())).or_insert(fresh);
        self.variables.insert(name, (values, set));
        Ok(())
    }

    fn transition(&mut self, line: &'a str) -> Result<()> {
        let (states, around, symmetry) = self.header()?;
        let (count, is_compact) = (around.len() + 2, states <= 10 && self.variables.is_empty() && !line.contains(','));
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
        let values: Vec<&[u8]> = bound.iter().map(|name| &self.variables[name].0[..]).collect();
        let cases: f64 = values.iter().map(|values| values.len() as f64).product();
        check_count(self.list.len() as f64 + cases, symmetry, around.len())?;
        let bindings: Vec<Option<usize>> =
            entries.iter().map(|word| bound.iter().position(|name| name == word)).collect();
        // The first name runs fastest.
        for case in 0..cases as usize {
            let value = |variable: usize| {
                let faster: usize = values[..variable].iter().map(|values| values.len()).product();
                values[variable][case / faster % values[variable].len()]
            };
            let set =
                |at: usize| bindings.get(at).copied().flatten().map_or(fixed[at], |variable| value(variable).into());
            self.list.push(Transition { cells: std::array::from_fn(set), next: set(count - 1) as u8 });
        }
        Ok(())
    }
}

fn check_count(transitions: f64, symmetry: &str, neighbours: usize) -> Result<()> {
    if transitions * orders(symmetry, neighbours).map_or(1, |orders| orders.len()) as f64 > MOST_TRANSITIONS {
        return Err(Error::limit(format!("the table would expand past the limit of {MOST_TRANSITIONS} transitions")));
    }
    Ok(())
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
        check_count(reader.list.len() as f64, symmetry, around.len()).map_err(|error| section.blame(error))?;
        let mut sets = vec![States::default(); reader.sets.len()];
        reader.sets.into_iter().for_each(|(set, id)| sets[id as usize] = set);
        Ok(Transitions { states, around, symmetries: orders(symmetry, around.len()), sets, list: reader.list })
    }

    pub fn next(&self, square: &Square) -> u8 {
        let (count, has) =
            (self.around.len(), |set: SetId, position: usize| self.sets[set as usize].has(square[position]));
        let matches = |Transition { cells, .. }: &&Transition| {
            let fits = |entry: usize, neighbour: usize| has(cells[1 + entry], self.around[neighbour]);
            has(cells[0], 4)
                && match &self.symmetries {
                    Some(orders) => orders.iter().any(|order| (0..count).all(|at| fits(order[at], at))),
                    None => {
                        // For each set of neighbours: whether they can take the first so many entries.
                        let mut possible = [true; 256];
                        for taken in 1..1usize << count {
                            let last = taken.count_ones() as usize - 1;
                            possible[taken] = (0..count)
                                .any(|at| taken >> at & 1 == 1 && possible[taken ^ 1 << at] && fits(last, at));
                        }
                        possible[(1 << count) - 1]
                    }
                }
        };
        self.list.iter().find(matches).map_or(square[4], |transition| transition.next)
    }
}
