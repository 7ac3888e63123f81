//! The signals that a search starts from. Each start suits some kinds of rule.

use crate::rule::circuit::{Builder, Gates, Input, Signal, ZERO};
use crate::rule::life::{self, Logic, Sum};
use crate::rule::{Neighbourhood, TruthTable};

pub struct Start {
    pub builder: Builder,
    /// The signals to split on first, and then those that tell all the rest.
    pub summaries: Vec<Signal>,
    pub details: Vec<Signal>,
}

/// The cells of the square that a table reads, and the sums of their rows.
pub struct Square {
    builder: Builder,
    gates: Gates,
    mask: usize,
    /// [`ZERO`] for those that it does not read.
    cells: [Signal; 9],
    /// The sum of each row, if all nine cells count. A kernel that steps several rows makes each sum once, and uses it
    /// three times. With plain gates, the middle row's sum leaves out the centre. With fewer cells they are summed
    /// three at a time, which takes fewer adders.
    sums: [Sum<Signal>; 3],
}

fn add(g: &mut Builder, [a, b, c]: [Signal; 3], gates: Gates) -> Sum<Signal> {
    match gates {
        Gates::Plain => life::line(g, a, c, b).all,
        Gates::Fused => g.fused_sum(a, b, c),
    }
}

/// Signals that together give the sum of three two-bit numbers: the adders' own outputs, and the binary digits.
fn count(g: &mut Builder, [a, b, c]: [Sum<Signal>; 3], gates: Gates) -> [Vec<Signal>; 2] {
    let [ones, twos] = [[a.ones, b.ones, c.ones], [a.twos, b.twos, c.twos]].map(|digits| add(g, digits, gates));
    let digit1 = g.xor(ones.twos, twos.ones);
    let carry = g.and(ones.twos, twos.ones);
    let digits = vec![ones.ones, digit1, g.xor(carry, twos.twos), g.and(carry, twos.twos)];
    [vec![ones.ones, ones.twos, twos.ones, twos.twos], digits]
}

/// Life in three fused gates, from its cell and the adders' outputs for the sum of all nine.
fn fused_life(g: &mut Builder, cell: Signal, adders: &[Signal]) -> Signal {
    let &[one, two, other_two, four] = adders else { unreachable!("two adders have four outputs") };
    let one_two = g.xor(two, other_two);
    let six = g.and(two, four);
    let near = g.or(one_two, six);
    let five = g.and(one, four);
    let parity = g.xor(one, near);
    let wrong = g.or(five, parity);
    let enough = g.or(cell, near);
    g.and_not(enough, wrong)
}

impl Square {
    pub fn new(mask: usize, gates: Gates) -> Square {
        let mut g = Builder::new();
        let is_read = |position: usize| position == 4 || mask & (256 >> position) != 0;
        let cells =
            std::array::from_fn(|position| if is_read(position) { g.input(Input::Alive(position)) } else { ZERO });
        let mut neighbours: Vec<Signal> = cells.into_iter().filter(|&cell| cell != ZERO && cell != cells[4]).collect();
        neighbours.resize(9, ZERO);
        let sums = [0, 3, 6].map(|at| match (gates, at) {
            _ if mask != Neighbourhood::Moore.mask() => {
                add(&mut g, [neighbours[at], neighbours[at + 1], neighbours[at + 2]], gates)
            }
            (Gates::Plain, 3) => life::line(&mut g, cells[3], cells[4], cells[5]).ends,
            _ => add(&mut g, [cells[at], cells[at + 2], cells[at + 1]], gates),
        });
        Square { builder: g, gates, mask, cells, sums }
    }

    /// Life's own circuit, and its output.
    pub fn life(&self) -> (Builder, Signal) {
        let mut g = self.builder.clone();
        let sums = self.sums;
        let next = match self.gates {
            Gates::Plain => {
                let own = life::line(&mut g, self.cells[3], self.cells[4], self.cells[5]);
                life::next(&mut g, sums[0], own, sums[2])
            }
            Gates::Fused => {
                let [adders, _] = count(&mut g, sums, self.gates);
                fused_life(&mut g, self.cells[4], &adders)
            }
        };
        (g, next)
    }

    fn digits(&self) -> impl Iterator<Item = Signal> {
        self.sums.iter().flat_map(|sum| [sum.ones, sum.twos]).filter(|&signal| signal != ZERO)
    }

    /// The signals that rewiring must keep. A table that goes by counts keeps its sums, since a kernel passes the rows'
    /// sums on, and a compiler fuses whole adders best.
    pub fn given(&self, table: &TruthTable) -> Vec<Signal> {
        let is_summed = table.goes_by_count(self.mask);
        let keeps_sums = self.mask == Neighbourhood::Moore.mask() || is_summed && self.gates == Gates::Fused;
        let cells = if is_summed && keeps_sums { &self.cells[4..5] } else { &self.cells };
        self.digits().filter(|_| keeps_sums).chain(cells.iter().copied().filter(|&cell| cell != ZERO)).collect()
    }

    pub fn starts(&self, table: &TruthTable) -> Vec<Start> {
        let mut starts = self.by_count();
        if !table.goes_by_count(self.mask) {
            starts.push(self.by_quarters());
            // A table with no structure does best with no sums at all.
            starts.push(if table.is_isotropic() {
                self.turned()
            } else {
                self.start(self.builder.clone(), Vec::new())
            });
        }
        starts
    }

    fn start(&self, builder: Builder, mut summaries: Vec<Signal>) -> Start {
        summaries.push(self.cells[4]);
        Start { builder, summaries, details: self.cells.to_vec() }
    }

    fn by_count(&self) -> Vec<Start> {
        let mut g = self.builder.clone();
        let counts = count(&mut g, self.sums, self.gates);
        let sums = (self.mask != Neighbourhood::Moore.mask()).then(|| self.digits().collect());
        counts.into_iter().chain(sums).map(|summaries| self.start(g.clone(), summaries)).collect()
    }

    /// How many corners and how many sides are alive.
    fn by_quarters(&self) -> Start {
        let mut g = self.builder.clone();
        let mut quarters = Vec::new();
        for [a, b, c, d] in [[0, 2, 6, 8], [3, 5, 1, 7]].map(|group| group.map(|position| self.cells[position])) {
            let first = life::line(&mut g, a, a, b).ends;
            let second = life::line(&mut g, c, c, d).ends;
            let carry = g.and(first.ones, second.ones);
            let twos = life::line(&mut g, first.twos, carry, second.twos).all;
            quarters.extend([g.xor(first.ones, second.ones), twos.ones, twos.twos]);
        }
        self.start(g, quarters)
    }

    /// The square turned so that its west side is at least as alive as its east, its north as its south, and its middle
    /// row as its middle column. That leaves an isotropic table 192 of its 512 cases.
    fn turned(&self) -> Start {
        let mut g = self.builder.clone();
        let [nw, north, ne, west, centre, east, sw, south, se] = self.cells;
        let across = g.and_not(east, west);
        let down = g.and_not(south, north);
        let (nw, ne) = g.exchange(across, nw, ne);
        let (sw, se) = g.exchange(across, sw, se);
        let (nw, sw) = g.exchange(down, nw, sw);
        let (ne, se) = g.exchange(down, ne, se);
        let [west, east] = [g.or(west, east), g.and(west, east)];
        let [north, south] = [g.or(north, south), g.and(north, south)];
        let taller = [g.and_not(north, west), g.and_not(south, east)];
        let taller = g.or(taller[0], taller[1]);
        let (ne, sw) = g.exchange(taller, ne, sw);
        let summaries = vec![g.or(west, north), g.and(west, north), g.or(east, south), g.and(east, south), centre];
        Start { builder: g, summaries, details: vec![nw, ne, sw, se] }
    }
}
