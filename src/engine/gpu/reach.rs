//! Keeps a world that has only some of its tiles supplied with those that life may enter, and frees the rest.
//!
//! At each stride of generations the device surveys where life is, and steps on. Life moves no further in a generation
//! than the rule's range, so when a survey arrives, the tiles that its life can reach in two strides will do until then.
//! The device has the first of those strides to work on while the host provides for the second.

use super::GpuEngine;
use super::layout::Layout;
use super::stepping::Awaited;
use super::survey::Summary;
use crate::engine::tile_map::{Place, Slot};
use crate::error::Result;
use crate::geom::Span;

/// The stride at a range of 1, which is a multiple of every usual depth.
const STRIDE: u64 = 96;
const NOWHERE: Span = Span { left: 0, top: 0, right: 0, bottom: 0 };

/// Times are in generations that were really stepped.
#[derive(Default)]
pub struct Reach {
    pub stepped: u64,
    /// When the last survey was started, unless cells have been edited since.
    surveyed_at: Option<u64>,
    /// Until when every tile that life can enter is sure to exist.
    covered: u64,
    /// The latest survey that has come back and not been acted on, with its time.
    pub arrived: Option<(u64, Vec<Summary>)>,
    /// By slot: the columns and rows of the unfolded plane that the tile's life can reach.
    claims: Vec<Span>,
    /// By slot: how many times claims need the tile.
    holds: Vec<u32>,
}

impl Reach {
    /// The claims that a survey changes. Nearly all stay as they are, and cost no look-up.
    fn changes(&mut self, layout: &Layout, survey: &[Summary], distance: i64) -> Vec<(Slot, Span)> {
        self.claims.resize(layout.map.slot_count(), NOWHERE);
        let claim = |slot: Slot| {
            let life = survey.get(slot as usize).and_then(|summary| summary.bounds(layout, slot));
            (slot, life.map_or(NOWHERE, |life| layout.places(life.grown(distance))))
        };
        layout.map.all().map(claim).filter(|&(slot, claim)| claim != self.claims[slot as usize]).collect()
    }

    /// Makes the changes, for which `needed` are the tiles, and returns the tiles that nothing needs any more.
    fn settle(&mut self, layout: &Layout, changes: &[(Slot, Span)], needed: &[Place]) -> Vec<Slot> {
        self.holds.resize(layout.map.slot_count(), 0);
        needed.iter().for_each(|&place| self.holds[layout.map.slot_at(place) as usize] += 1);
        for &(slot, claim) in changes {
            let released = layout.needed_for(std::mem::replace(&mut self.claims[slot as usize], claim));
            released.into_iter().for_each(|place| self.holds[layout.map.slot_at(place) as usize] -= 1);
        }
        layout.map.all().rev().filter(|&slot| self.holds[slot as usize] == 0).collect()
    }
}

impl GpuEngine {
    fn stride(&self) -> u64 {
        (STRIDE / self.setup.rule.range() as u64).max(1)
    }

    /// Cells have changed in a way that no survey so far has seen.
    pub(super) fn forget_surveys(&mut self) {
        self.pending.retain(|(_, awaited)| !matches!(awaited, Awaited::Survey { .. }));
        if let Some(reach) = &mut self.reach {
            reach.surveyed_at = None;
            reach.covered = reach.stepped;
            reach.arrived = None;
        }
    }

    /// Between passes: makes sure of the tiles for `depth` more generations. Returns how many may be stepped.
    pub(super) fn look_ahead(&mut self, depth: u64) -> Result<u64> {
        let stride = self.stride();
        while let Some(reach) = &mut self.reach {
            let now = reach.stepped;
            let due = reach.surveyed_at.map_or(0, |at| at + stride);
            if let Some((at, survey)) = reach.arrived.take() {
                self.follow_life(at, &survey).inspect_err(|_| self.forget_surveys())?;
            } else if now + depth > due {
                let receipt = self.start_survey()?;
                self.pending.push_back((receipt, Awaited::Survey { at: now }));
                self.reach.iter_mut().for_each(|reach| reach.surveyed_at = Some(now));
            } else if now + depth > reach.covered {
                self.collect_oldest()?;
            } else {
                return Ok(due.min(reach.covered) - now);
            }
        }
        Ok(u64::MAX)
    }

    fn follow_life(&mut self, at: u64, survey: &[Summary]) -> Result<()> {
        let cover = 2 * self.stride();
        let range = self.setup.rule.range();
        let changes = self
            .reach
            .as_mut()
            .map(|reach| reach.changes(&self.layout, survey, cover as i64 * range))
            .unwrap_or_default();
        let needed: Vec<Place> = changes.iter().flat_map(|&(_, claim)| self.layout.needed_for(claim)).collect();
        self.provide(needed.clone())?;
        // The grid may just have been given every tile.
        let Some(reach) = &mut self.reach else { return Ok(()) };
        reach.covered = at + cover;
        let unneeded = reach.settle(&self.layout, &changes, &needed);
        unneeded.iter().for_each(|&slot| self.layout.map.remove(slot));
        if unneeded.is_empty() { Ok(()) } else { self.layout_changed() }
    }
}
