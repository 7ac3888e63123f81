//! A `@TREE` section: a decision tree with shared branches, one node a line.

use super::file::{Section, number, words};
use crate::error::{Error, Result, quoted};
use crate::rule::Square;
use crate::rule::diagram::{Diagram, MOST_ENTRIES};

pub struct Tree {
    pub states: u16,
    /// The positions in the 3×3 square that are read from the root down.
    pub order: &'static [usize],
    /// Each node's level, and for each state a node of the level below, or at level 1 a state.
    nodes: Vec<(u32, Vec<u32>)>,
}

#[derive(Default)]
struct Reader {
    states: Option<u32>,
    neighbours: Option<u32>,
    count: Option<u32>,
    nodes: Vec<(u32, Vec<u32>)>,
}

impl Reader {
    fn setting(&mut self, key: &str, value: &str) -> Result<()> {
        match &*key.to_ascii_lowercase() {
            _ if !self.nodes.is_empty() => return Err(Error::input("a tree's settings must come before its nodes")),
            "num_states" => self.states = Some(number(value, "num_states", 2..=256)?),
            "num_neighbors" | "num_neighbours" if ["4", "8"].contains(&value) => self.neighbours = value.parse().ok(),
            "num_neighbors" | "num_neighbours" => return Err(Error::input("num_neighbors must be 4 or 8")),
            "num_nodes" => self.count = Some(number(value, "num_nodes", 1..=MOST_ENTRIES as u32)?),
            _ => return Err(Error::input(format!("{} is no setting of a tree", quoted(key)))),
        }
        Ok(())
    }

    fn header(&self) -> Result<[u32; 3]> {
        match (self.states, self.neighbours, self.count) {
            (Some(states), Some(neighbours), Some(count)) => Ok([states, neighbours, count]),
            _ => Err(Error::input("a tree must start with num_states=, num_neighbors= and num_nodes=")),
        }
    }

    fn node(&mut self, line: &str) -> Result<()> {
        let [states, neighbours, _] = self.header()?;
        let mut words = words(line);
        let level = number(words.next().unwrap_or_default(), "a node's level", 1..=neighbours + 1)?;
        let entry = |word: &str| {
            if level == 1 {
                return number(word, "a state", 0..=states - 1);
            }
            let is_below = |node: &u32| self.nodes.get(*node as usize).is_some_and(|below| below.0 == level - 1);
            let refusal = || Error::input(format!("{} is no earlier node of level {}", quoted(word), level - 1));
            word.parse().ok().filter(is_below).ok_or_else(refusal)
        };
        let entries: Vec<u32> = words.map(entry).collect::<Result<_>>()?;
        if entries.len() != states as usize {
            return Err(Error::input(format!(
                "a node needs {states} entries after its level, and this has {}",
                entries.len()
            )));
        }
        self.nodes.push((level, entries));
        Ok(())
    }
}

impl Tree {
    pub fn parse(section: &Section) -> Result<Tree> {
        let mut reader = Reader::default();
        section.each_statement(|line| match line.split_once('=') {
            Some((key, value)) => reader.setting(key.trim(), value.trim()),
            None => reader.node(line),
        })?;
        let [states, neighbours, count] = reader.header().map_err(|error| section.blame(error))?;
        let nodes = reader.nodes;
        let refuse = |why: String| Err(section.blame(Error::input(why)));
        if nodes.len() != count as usize {
            return refuse(format!("num_nodes is {count}, but the tree has {} nodes", nodes.len()));
        } else if nodes[nodes.len() - 1].0 != neighbours + 1 {
            return refuse(format!("the tree's last node must be its root, of level {}", neighbours + 1));
        }
        let order: &[usize] = if neighbours == 4 { &[1, 3, 5, 7, 4] } else { &[0, 2, 6, 8, 1, 3, 5, 7, 4] };
        Ok(Tree { states: states as u16, order, nodes })
    }

    fn root(&self) -> u32 {
        self.nodes.len() as u32 - 1
    }

    fn below(&self, node: u32, state: u8) -> u32 {
        self.nodes[node as usize].1[usize::from(state)]
    }

    pub fn next(&self, square: &Square) -> u8 {
        self.order.iter().fold(self.root(), |node, &position| self.below(node, square[position])) as u8
    }

    pub fn diagram(&self) -> Result<Diagram> {
        Diagram::build(
            self.states,
            self.order,
            self.root(),
            |&node, _, state| Ok(self.below(node, state)),
            |&state| state as u8,
        )
    }
}
