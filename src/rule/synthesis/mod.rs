//! Finds a small circuit for any table over the 3×3 square.
//!
//! Many rough circuits are made (`split`), from several `starts` and in several orders. The best few are made smaller
//! (`rewire`), and the better half of those goes on in each round. The seed is fixed, so a table always gets one circuit.

mod rewire;
mod split;
mod starts;

use super::circuit::{Circuit, Gates};
use super::{MapRule, TruthTable};
use rewire::Network;
use split::Search;
use starts::{Square, Start};

/// The rough circuits from each start, unless they come to so many gates first.
const TRIES: usize = 24;
const MOST_GATES: usize = 1200;
/// In each round, the moves for each node of a circuit, and the least for all of them.
const MOVES: usize = 300;
const LEAST_MOVES: usize = 3600;
/// A move costs more in a larger circuit, so a round has at most this many moves times nodes.
const MOST_WORK: usize = 150_000;

/// How hard to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effort {
    /// The first circuit that is found, for work that may end sooner than a search would.
    Draft,
    Full,
}

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * limit as u64) >> 32) as usize
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// A circuit from [`super::circuit::Input::Alive`] to the value of `table`, which reads only the cells in `mask` and the
/// centre.
pub fn synthesise(table: TruthTable, mask: usize, gates: Gates, effort: Effort) -> Circuit {
    let square = Square::new(mask, gates);
    if table == MapRule::life().table {
        let (builder, output) = square.life();
        return builder.finish(&[output]);
    }
    let given = square.given(&table);
    let starts = square.starts(&table);
    let random = &mut Random(1);
    let mut rough = |Start { builder, summaries, details }: &Start| {
        let mut splits = [&summaries[..], details].concat();
        random.shuffle(&mut splits[..summaries.len()]);
        random.shuffle(&mut splits[summaries.len()..]);
        let mut search = Search::new(builder.clone());
        let output = search.solve(table, !TruthTable::default(), &splits, random);
        Network::new(search, &given, output, gates)
    };
    if effort == Effort::Draft {
        return rough(&starts[0]).circuit();
    }
    let mut networks: Vec<Network> = Vec::new();
    for start in &starts {
        let mut tries: Vec<Network> = Vec::new();
        while tries.len() < TRIES && tries.iter().map(Network::size).sum::<usize>() < MOST_GATES {
            tries.push(rough(start));
        }
        tries.sort_by_cached_key(Network::cost);
        networks.extend(tries.into_iter().take(2));
    }
    for kept in [4, 2, 1, 1] {
        let size = networks.iter().map(Network::size).min().unwrap_or(0).max(1);
        let moves = (MOVES * size).max(LEAST_MOVES).min(MOST_WORK / size) / networks.len();
        networks = networks.into_iter().map(|network| network.improved(moves, random)).collect();
        networks.sort_by_cached_key(|network| network.cost() + network.size());
        networks.truncate(kept);
    }
    networks[0].circuit()
}
