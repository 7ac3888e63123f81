//! Makes a circuit smaller, by a random walk among those that give the same table.
//!
//! A move takes one node, finds the neighbourhoods in which its value reaches the output, and looks for other signals
//! that give the same value there. Nodes that nothing reads any more are dropped. Most moves save nothing, but they change
//! what later ones can find. A node is any function of two signals, or of three for [`Gates::Fused`].

use super::Random;
use super::split::Search;
use crate::rule::TruthTable;
use crate::rule::circuit::{Builder, Circuit, Gate, Gates, ONE, Operation, Signal, ZERO};
use std::sync::LazyLock;

/// New nodes, made at random, that each move may use too.
const SPARES: usize = 16;
/// One move in so many may add a node, while the circuit is about as small as it has been.
const UPHILL: usize = 3;
const OPERATIONS: [Operation; 4] = [Operation::And, Operation::Or, Operation::Xor, Operation::AndNot];
/// The functions that are just a node's first, second and third input.
const INPUTS: [u8; 3] = [0xaa, 0xcc, 0xf0];

#[derive(Clone, Copy)]
struct Node {
    /// [`ZERO`] stands for one that is not used.
    inputs: [Signal; 3],
    /// Bit `a + 2b + 4c` is its value. Bit 0 is clear, since no gate makes a one out of zeros.
    function: u8,
}

/// For each function of three inputs, the last gate of its shortest formula, with the functions that that reads.
static FORMULAS: LazyLock<[Option<(Operation, u8, u8)>; 256]> = LazyLock::new(|| {
    let mut formulas = [None; 256];
    let mut by_size = vec![INPUTS.to_vec()];
    while by_size.last().is_some_and(|functions| !functions.is_empty()) {
        let mut found = Vec::new();
        for (firsts, seconds) in by_size.iter().zip(by_size.iter().rev()) {
            let pairs = firsts.iter().flat_map(|&a| seconds.iter().map(move |&b| (a, b)));
            for (operation, a, b) in pairs.flat_map(|(a, b)| OPERATIONS.map(|operation| (operation, a, b))) {
                let function = operation.apply(a, b);
                if function != 0 && !INPUTS.contains(&function) && formulas[usize::from(function)].is_none() {
                    formulas[usize::from(function)] = Some((operation, a, b));
                    found.push(function);
                }
            }
        }
        by_size.push(found);
    }
    formulas
});

fn build(g: &mut Builder, function: u8, inputs: [Signal; 3]) -> Signal {
    let Some((operation, a, b)) = FORMULAS[usize::from(function)] else {
        return INPUTS.iter().position(|&input| input == function).map_or(ZERO, |at| inputs[at]);
    };
    let a = build(g, a, inputs);
    let b = build(g, b, inputs);
    g.gate(operation, a, b)
}

impl Node {
    fn value(&self, tables: &[TruthTable]) -> TruthTable {
        TruthTable::combined(self.function, self.inputs.map(|input| &tables[input]))
    }
}

/// A circuit whose nodes are signals of the builder that it was made from, and take their numbers.
#[derive(Clone)]
pub struct Network {
    builder: Builder,
    gates: Gates,
    /// The signals that cost nothing, and that any node may read.
    given: Vec<Signal>,
    /// By signal.
    nodes: Vec<Option<Node>>,
    tables: Vec<TruthTable>,
    output: Signal,
    /// The nodes that the output needs, each after those that it reads.
    order: Vec<Signal>,
    /// Numbers for new nodes.
    unused: Vec<Signal>,
}

impl Network {
    /// `output` must need nothing but gates over the `given` signals.
    pub fn new(Search { builder, mut tables }: Search, given: &[Signal], output: Signal, gates: Gates) -> Network {
        let node = |(signal, gate): (Signal, &Gate)| match *gate {
            Gate::Binary(operation, a, b) if !given.contains(&signal) => {
                Some(Node { inputs: [a, b, ZERO], function: operation.apply(INPUTS[0], INPUTS[1]) })
            }
            _ => None,
        };
        let mut nodes: Vec<Option<Node>> = builder.gates().iter().enumerate().map(node).collect();
        let count = nodes.len() + 2 * SPARES;
        nodes.resize(count, Some(Node { inputs: [ZERO; 3], function: 0 }));
        tables.resize(count, TruthTable::default());
        let given = [&[ONE], given].concat();
        let mut network =
            Network { builder, gates, given, nodes, tables, output, order: Vec::new(), unused: Vec::new() };
        network.sort();
        if gates == Gates::Fused {
            network.fuse();
        }
        network
    }

    /// Merges each node that only one other reads into that one, if the two have three inputs at most.
    fn fuse(&mut self) {
        let mut readers = vec![0; self.nodes.len()];
        self.order.iter().flat_map(|&signal| self.node(signal).inputs).for_each(|input| readers[input] += 1);
        for signal in self.order.clone() {
            while let Some(node) = (0..3).find_map(|at| self.merged(signal, at, &readers)) {
                self.node(signal).inputs.into_iter().for_each(|input| readers[input] -= 1);
                for input in self.node(signal).inputs {
                    if let Some(dropped) =
                        self.nodes[input].filter(|_| readers[input] == 0 && !node.inputs.contains(&input))
                    {
                        dropped.inputs.into_iter().for_each(|input| readers[input] -= 1);
                    }
                }
                node.inputs.into_iter().for_each(|input| readers[input] += 1);
                self.nodes[signal] = Some(node);
            }
        }
        self.sort();
    }

    fn merged(&self, signal: Signal, at: usize, readers: &[i32]) -> Option<Node> {
        let outer = self.node(signal).inputs;
        let inner = self.nodes[outer[at]].filter(|_| readers[outer[at]] == 1)?.inputs;
        let mut inputs: Vec<Signal> =
            outer.into_iter().chain(inner).filter(|&input| input != outer[at] && input != ZERO).collect();
        inputs.sort_unstable();
        inputs.dedup();
        inputs.resize(inputs.len().max(3), ZERO);
        self.node_over(inputs.try_into().ok()?, self.tables[signal])
    }

    pub fn size(&self) -> usize {
        self.order.len()
    }

    pub fn circuit(&self) -> Circuit {
        let mut g = self.builder.clone();
        let mut signals: Vec<Signal> = (0..self.nodes.len()).collect();
        for &signal in &self.order {
            let node = self.node(signal);
            signals[signal] = build(&mut g, node.function, node.inputs.map(|input| signals[input]));
        }
        g.finish(&[signals[self.output]])
    }

    /// What a compiler makes of it, which may be more than its size: two nodes that have a gate in common do not fuse.
    pub fn cost(&self) -> usize {
        if self.gates == Gates::Fused { self.circuit().cost(self.gates) } else { self.size() }
    }

    /// The cheapest network that so many moves come to.
    pub fn improved(mut self, moves: usize, random: &mut Random) -> Network {
        let mut least_size = self.size();
        let mut best = (self.cost(), self.clone());
        for turn in 0..moves {
            if self.size() == 0 {
                break;
            }
            let may_grow = self.size() <= least_size + 1 && random.below(UPHILL) == 0;
            self.make_move(usize::from(may_grow), random);
            // Finding the cost takes as long as several moves.
            if self.size() < least_size || self.size() == least_size && turn % 4 == 0 {
                least_size = self.size();
                let cost = self.cost();
                if cost <= best.0 {
                    best = (cost, self.clone());
                }
            }
        }
        best.1
    }

    fn node(&self, signal: Signal) -> Node {
        self.nodes[signal].expect("only nodes are in the order")
    }

    /// Finds the nodes that are needed, and those that are not.
    fn sort(&mut self) {
        fn visit(nodes: &[Option<Node>], signal: Signal, seen: &mut [bool], order: &mut Vec<Signal>) {
            if let Some(node) = nodes[signal]
                && !std::mem::replace(&mut seen[signal], true)
            {
                node.inputs.into_iter().for_each(|input| visit(nodes, input, seen, order));
                order.push(signal);
            }
        }
        let mut seen = vec![false; self.nodes.len()];
        self.order.clear();
        visit(&self.nodes, self.output, &mut seen, &mut self.order);
        self.unused.clear();
        self.unused.extend((0..seen.len()).filter(|&signal| !seen[signal] && self.nodes[signal].is_some()));
    }

    fn evaluate(&mut self, signals: &[Signal]) {
        for &signal in signals {
            self.tables[signal] = self.node(signal).value(&self.tables);
        }
    }

    /// Gives a random node other inputs, if that adds no more than `slack` nodes.
    fn make_move(&mut self, slack: usize, random: &mut Random) {
        let target = self.order[random.below(self.size())];
        let mut depends = vec![false; self.nodes.len()];
        depends[target] = true;
        let mut readers = Vec::new();
        let mut others = self.given.clone();
        for &signal in self.order.iter().filter(|&&signal| signal != target) {
            depends[signal] = self.node(signal).inputs.iter().any(|&input| depends[input]);
            if depends[signal] { readers.push(signal) } else { others.push(signal) }
        }
        let wanted = self.tables[target];
        let output = self.tables[self.output];
        self.tables[target] = !wanted;
        self.evaluate(&readers);
        let care = self.tables[self.output] ^ output;
        self.tables[target] = wanted;

        if let Some(&twin) = others.iter().find(|&&other| ((self.tables[other] ^ wanted) & care).is_zero()) {
            self.replace(target, twin, &readers);
        } else {
            self.add_spares(target, &mut others, random);
            random.shuffle(&mut others);
            if let Some(node) = self.rival(target, care, &others, random) {
                self.try_node(target, node, slack);
            }
        }
        self.evaluate(&readers);
    }

    fn replace(&mut self, old: Signal, new: Signal, readers: &[Signal]) {
        for &reader in readers {
            let node = self.node(reader);
            self.nodes[reader] =
                Some(Node { inputs: node.inputs.map(|input| if input == old { new } else { input }), ..node });
        }
        if self.output == old {
            self.output = new;
        }
        self.sort();
    }

    fn try_node(&mut self, target: Signal, node: Node, slack: usize) {
        let most = self.size() + slack;
        let old = self.nodes[target].replace(node);
        self.sort();
        if self.size() > most {
            self.nodes[target] = old;
            self.sort();
        }
        self.evaluate(&[target]);
    }

    /// Makes some random nodes, mostly of what is near `target`, and adds them to `others`.
    fn add_spares(&mut self, target: Signal, others: &mut Vec<Signal>, random: &mut Random) {
        let inputs = self.node(target).inputs;
        let earlier = inputs.iter().filter_map(|&input| self.nodes[input]).flat_map(|node| node.inputs);
        let near: Vec<Signal> = earlier.chain(inputs).filter(|&signal| signal != ZERO).collect();
        let count = others.len();
        for &spare in self.unused.iter().take(SPARES).filter(|_| !near.is_empty()) {
            let mut pick =
                |is_near: bool| if is_near { near[random.below(near.len())] } else { others[random.below(count)] };
            let inputs =
                [pick(true), pick(spare % 2 == 0), if self.gates == Gates::Fused { pick(false) } else { ZERO }];
            let node = match self.gates {
                Gates::Fused => Node { inputs, function: 2 * random.below(128) as u8 },
                _ => Node { inputs, function: OPERATIONS[random.below(4)].apply(INPUTS[0], INPUTS[1]) },
            };
            self.nodes[spare] = Some(node);
            self.tables[spare] = node.value(&self.tables);
            others.push(spare);
        }
    }

    /// Another node over `others` that equals `target` on `care`. If nodes have three inputs, it keeps one of `target`'s.
    fn rival(&self, target: Signal, care: TruthTable, others: &[Signal], random: &mut Random) -> Option<Node> {
        let old = self.node(target).inputs;
        let kept = if self.gates == Gates::Fused { old[random.below(3)] } else { ZERO };
        let wanted = self.tables[target];
        let halves = [care & !self.tables[kept], care & self.tables[kept]];
        let is_mixed = |part: &TruthTable| !(*part & wanted).is_zero() && !(*part & !wanted).is_zero();
        let mut mixed: Vec<TruthTable> = Vec::new();
        for (at, &first) in others.iter().enumerate() {
            // The last input must tell the ones from the zeros wherever the other two leave both.
            mixed.clear();
            mixed.extend(
                halves
                    .iter()
                    .flat_map(|&half| [half & self.tables[first], half & !self.tables[first]])
                    .filter(is_mixed),
            );
            let tells = |second: &Signal| mixed.iter().all(|part| self.tables[*second].tells(&wanted, part));
            let seconds = if mixed.is_empty() { &[ZERO] } else { &others[at + 1..] };
            let inputs = seconds.iter().copied().filter(tells).map(|second| [first, second, kept]);
            let mut new = inputs.filter(|inputs| !old.iter().all(|input| inputs.contains(input)));
            if let Some(node) = new.find_map(|inputs| self.node_over(inputs, wanted & care)) {
                return Some(node);
            }
        }
        None
    }

    /// The node that is set in just those cases of its inputs that `ones` has, if gates can make it.
    fn node_over(&self, inputs: [Signal; 3], ones: TruthTable) -> Option<Node> {
        let has_ones =
            |case: &u8| !(TruthTable::combined(1 << case, inputs.map(|input| &self.tables[input])) & ones).is_zero();
        let mut function: u8 = (0..8).filter(has_ones).map(|case| 1 << case).sum();
        // An input that is not used must make no difference.
        for (at, mask) in INPUTS.into_iter().enumerate().filter(|&(at, _)| inputs[at] == ZERO) {
            function |= (function & !mask) << (1 << at);
        }
        (function & 1 == 0).then_some(Node { inputs, function })
    }
}
