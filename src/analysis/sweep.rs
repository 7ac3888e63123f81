//! What becomes of soups on small grids: how full and how busy they end, and whether they are in a cycle by then.

use crate::budget::Budget;
use crate::engine::boards::{Boards, Cells, Rules};
use crate::error::Result;
use crate::geom::{Grid, Point};
use crate::noise::Noise;
use crate::rule::Rule;
use crate::soup::Soup;
use rayon::ThreadPool;
use std::sync::Arc;

/// The budget is looked at after so many single steps.
const BETWEEN_LOOKS: u64 = 16;

/// One soup of a sweep.
pub struct Trial {
    pub rule: Rule,
    pub grid: Grid,
    pub soup: Soup,
    pub noise: Option<Noise>,
}

impl Trial {
    /// Whether the two can be stepped together.
    pub fn goes_with(&self, other: &Trial) -> bool {
        self.grid == other.grid && Rules::can_share(&self.rule, &other.rule)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Outcome {
    pub population: u64,
    /// The cells that changed in the last generation.
    pub changes: u64,
    /// 0 if the last generation does not come back within as many again.
    pub period: u64,
    /// The first generation of the cycle.
    pub settled_at: u64,
}

/// Boards that go one generation at a time.
struct Run<'a> {
    boards: Boards,
    budget: &'a Budget,
    steps: u64,
}

impl Run<'_> {
    fn step(&mut self) -> Result<&Cells> {
        if self.steps.is_multiple_of(BETWEEN_LOOKS) {
            self.budget.check()?;
        }
        self.steps += self.boards.step_some(1)?;
        self.boards.cells()
    }
}

/// Runs trials that [go with](Trial::goes_with) each other. Cycles are found by comparing cells.
pub fn outcomes(
    trials: &[Trial],
    generations: u64,
    pool: Option<&Arc<ThreadPool>>,
    budget: &Budget,
) -> Result<Vec<Outcome>> {
    let grid = trials[0].grid;
    let rules = Rules::of(&trials.iter().map(|trial| &trial.rule).collect::<Vec<_>>());
    // There are two runs, and as many copies of their cells.
    let new = || -> Result<Run> {
        Ok(Run {
            boards: Boards::on_cpu(grid, rules.clone(), trials.len(), pool, &budget.share(0.25))?,
            budget,
            steps: 0,
        })
    };
    let mut run = new()?;
    run.boards.noises = trials.iter().filter_map(|trial| trial.noise).collect();
    let cells = run.boards.cells_mut()?;
    for (board, Trial { soup, .. }) in trials.iter().enumerate() {
        if soup.is_plain() {
            cells.fill(board, grid.span(), soup);
        } else {
            let area = grid.rect().expect("boards are bounded").span_from(&Point::default());
            cells.add_pattern(board, &soup.pattern(area, budget)?)?;
        }
    }
    let start = cells.clone();
    run.boards.advance(generations.saturating_sub(1), budget, &|_| ())?;
    let before = run.boards.cells()?.clone();
    run.boards.advance(generations.min(1), budget, &|_| ())?;
    let end = run.boards.cells()?.clone();
    let counts = run.boards.populations()?.into_iter().zip(end.differences(&before));
    let mut outcomes: Vec<Outcome> =
        counts.map(|(population, changes)| Outcome { population, changes, ..Outcome::default() }).collect();
    if run.boards.noises.is_empty() {
        find_periods(&mut run, &end, generations, &mut outcomes)?;
    }
    if outcomes.iter().any(|outcome| outcome.period > 0) {
        find_settling([run, new()?], &start, &mut outcomes)?;
    }
    Ok(outcomes)
}

/// `run` is at `end`.
fn find_periods(run: &mut Run, end: &Cells, longest: u64, outcomes: &mut [Outcome]) -> Result<()> {
    for period in 1..=longest {
        for (outcome, is_same) in outcomes.iter_mut().zip(run.step()?.are_same(end)) {
            if is_same && outcome.period == 0 {
                outcome.period = period;
            }
        }
        if outcomes.iter().all(|outcome| outcome.period > 0) {
            break;
        }
    }
    Ok(())
}

/// Runs each board beside itself a period on, until the two are the same.
fn find_settling([mut run, mut ahead]: [Run; 2], start: &Cells, outcomes: &mut [Outcome]) -> Result<()> {
    run.boards.cells_mut()?.clone_from(start);
    for generation in 1..=outcomes.iter().map(|outcome| outcome.period).max().unwrap_or(0) {
        let cells = run.step()?;
        for board in (0..outcomes.len()).filter(|&board| outcomes[board].period == generation) {
            ahead.boards.cells_mut()?.copy_board(board, cells);
        }
    }
    run.boards.cells_mut()?.clone_from(start);
    loop {
        let mut have_all_met = true;
        for (outcome, is_same) in outcomes.iter_mut().zip(run.boards.cells()?.are_same(ahead.boards.cells()?)) {
            let is_waiting = outcome.period > 0 && !is_same;
            outcome.settled_at += u64::from(is_waiting);
            have_all_met &= !is_waiting;
        }
        if have_all_met {
            return Ok(());
        }
        run.step()?;
        ahead.step()?;
    }
}
