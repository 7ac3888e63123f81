//! The result of a square that holds only streams (see `lanes`), with no stepping.
//!
//! Where two tapes of gliders pass each other, every pairing of their parts is new, and the recursion gains nothing from
//! what it remembers. But if they cannot meet, the result is each of them shifted. Adam P. Goucher's StreamLife keeps the
//! world as two trees to that end. Here it stays one, and each large square is surveyed by itself.
//!
//! It is exact. A survey shows that every band keeps to its lanes for a period, and is then its own shifted copy, at each
//! cell whose fate the square decides. So the same holds in the next period, a little further from the edge, and so on
//! until only the result is left.

use super::base::Packed;
use super::handle::{Memo, NO_STREAMS, UNKNOWN};
use super::lanes::{Band, PERIOD, Survey};
use super::step::{Paused, Scratch, Stepper};
use crate::pattern::Leaf;
use crate::pattern::store::{EMPTY, Id, LEAF_LEVEL};
use fearless_simd::dispatch;
use std::ops::RangeInclusive;

/// Smaller squares are stepped sooner than surveyed. In larger ones, lanes would not fit 32 bits.
const LEVELS: RangeInclusive<u32> = LEAF_LEVEL + 3..=29;

/// A thread starts a survey only while it has credit, so that a world with few streams pays a few per cent at
/// most. The unit is what the recursion earns for each node that it works out.
const FIRST_CREDIT: i64 = 1 << 16;
const MOST_CREDIT: i64 = 1 << 22;
/// A survey only grows large by finding streams, so a larger debt than this is forgiven.
const MOST_DEBT: i64 = 1 << 11;
/// The price of surveying four leaves, and that of any survey that finds more than streams.
const LEAVES_PRICE: i64 = 256;
const FAILURE_PRICE: i64 = 48;
/// What a survey earns if it finds only streams.
const REWARD: i64 = 16;
/// If some of those go opposite ways, it earns more the closer they are: the most for four leaves, and half for each
/// level above.
const MOST_PASSING_REWARD: i64 = 2048;
const LEAST_PASSING_REWARD: i64 = 128;

/// What a thread keeps for its surveys.
pub struct Surveyor {
    credit: i64,
    /// Room for working.
    bands: Vec<Band>,
}

impl Default for Surveyor {
    fn default() -> Self {
        Surveyor { credit: FIRST_CREDIT, bands: Vec::new() }
    }
}

impl Surveyor {
    /// Books a survey that has just been made.
    fn book(&mut self, level: u32, survey: Option<&Survey>) {
        let price = if level == LEAF_LEVEL + 1 { LEAVES_PRICE } else { 0 };
        let earnings = match survey {
            None => -FAILURE_PRICE,
            Some(survey) if survey.has_passing_streams() => {
                LEAST_PASSING_REWARD.max(MOST_PASSING_REWARD >> (level - LEAF_LEVEL - 1))
            }
            Some(_) => REWARD,
        };
        self.credit = (self.credit + earnings - price).clamp(-MOST_DEBT, MOST_CREDIT);
    }
}

impl Packed {
    /// The survey of four leaves, by stepping them for a period.
    #[inline(always)]
    fn survey(&mut self, [nw, ne, sw, se]: [&Leaf; 4]) -> Option<Survey> {
        let mut phases = [[0; 64]; PERIOD + 1];
        for y in 0..32 {
            phases[0][y] = u64::from(nw[y]) | u64::from(ne[y]) << 32;
            phases[0][32 + y] = u64::from(sw[y]) | u64::from(se[y]) << 32;
        }
        for generation in 0..PERIOD {
            let (earlier, later) = phases.split_at_mut(generation + 1);
            self.step_rows(&earlier[generation], generation % 2 == 1, &mut later[0]);
        }
        Survey::of_phases(&phases, &mut self.surveyor.bands)
    }
}

impl Stepper<'_, Packed, 32> {
    /// A square's full result, if it holds only streams.
    #[inline(always)]
    pub fn result_of_streams(&mut self, id: Id, level: u32) -> Result<Option<Id>, Paused> {
        self.scratch.base.surveyor.credit += 1;
        if !LEVELS.contains(&level) || self.squares.planes > 1 {
            return Ok(None);
        }
        if self.scratch.base.surveyor.credit < 0 && self.squares.recall(id, Memo::SURVEY) == UNKNOWN {
            return Ok(None);
        }
        let before = self.tally.squares;
        let result = self.survey_and_shift(id, level);
        if level == self.full_level && !matches!(result, Ok(None)) {
            self.tally.overhead += self.tally.squares - before;
        }
        result
    }

    #[inline(never)]
    fn survey_and_shift(&mut self, id: Id, level: u32) -> Result<Option<Id>, Paused> {
        let survey = self.survey(id, level)?;
        if survey == NO_STREAMS {
            return Ok(None);
        }
        let survey = self.read_survey(survey);
        self.shift(id, level, &survey).map(Some).inspect_err(|_| self.unfinished.half_shifted.push(id))
    }

    #[inline(always)]
    fn read_survey(&self, id: Id) -> Survey {
        let mut leaf = [0; 32];
        self.squares.read_plane(id, 0, &mut leaf);
        Survey::from_leaf(leaf)
    }

    /// The id of a square's survey, or [`NO_STREAMS`].
    #[inline(always)]
    fn survey(&mut self, id: Id, level: u32) -> Result<Id, Paused> {
        match self.squares.recall(id, Memo::SURVEY) {
            UNKNOWN => self.survey_anew(id, level),
            known => Ok(known),
        }
    }

    fn survey_anew(&mut self, id: Id, level: u32) -> Result<Id, Paused> {
        self.check_room()?;
        let survey = if level == LEAF_LEVEL + 1 { self.survey_leaves(id) } else { self.survey_parts(id, level)? };
        self.scratch.base.surveyor.book(level, survey.as_ref());
        let survey = survey.map_or(NO_STREAMS, |survey| self.squares.add_leaf(&[survey.to_leaf()]));
        self.squares.remember(id, Memo::SURVEY, survey);
        self.count().map(|()| survey)
    }

    #[inline(never)]
    fn survey_leaves(&mut self, id: Id) -> Option<Survey> {
        self.read_leaves(id);
        let Scratch { base, quad, .. } = &mut *self.scratch;
        dispatch!(base.level, _ => base.survey([&quad[0][0], &quad[1][0], &quad[2][0], &quad[3][0]]))
    }

    #[inline(always)]
    fn survey_parts(&mut self, id: Id, level: u32) -> Result<Option<Survey>, Paused> {
        // The children cost no look-up, and most squares fail on one of them.
        let children = self.squares.children(id);
        if children.iter().any(|&child| self.squares.recall(child, Memo::SURVEY) == NO_STREAMS)
            || self.survey_all(&children, level - 1)?.is_none()
        {
            return Ok(None);
        }
        let ninths = self.ninths(id);
        let Some(surveys) = self.survey_all(&ninths, level - 1)? else { return Ok(None) };
        let mut bands = std::mem::take(&mut self.scratch.base.surveyor.bands);
        bands.clear();
        let mut axes = u8::MAX;
        for (at, survey) in (0..).zip(surveys).filter(|(_, survey)| *survey != EMPTY) {
            let (x, y) = ((at % 3) << (level - 2), (at / 3) << (level - 2));
            self.read_survey(survey).add_as_part(x, y, &mut axes, &mut bands);
        }
        let survey = Survey::of_parts(axes, &mut bands);
        self.scratch.base.surveyor.bands = bands;
        Ok(survey)
    }

    /// `None` as soon as one has more than streams.
    #[inline(always)]
    fn survey_all<const N: usize>(&mut self, squares: &[Id; N], level: u32) -> Result<Option<[Id; N]>, Paused> {
        for &id in squares.iter().filter(|&&id| self.squares.recall(id, Memo::SURVEY) == UNKNOWN) {
            self.squares.children(id).into_iter().for_each(|child| self.squares.prefetch(child));
        }
        let mut surveys = [EMPTY; N];
        for at in self.order::<N>(level) {
            surveys[at] = self.survey(squares[at], level).inspect_err(|_| self.unfinished.squares.extend(squares))?;
            if surveys[at] == NO_STREAMS {
                return Ok(None);
            }
        }
        Ok(Some(surveys))
    }
}
