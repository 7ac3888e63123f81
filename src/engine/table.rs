//! The list of engines.

use crate::error::{Error, Remedy, Result};
use crate::geom::Grid;
use crate::rule::{Lowered, Rule};

/// Which engine steps a world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EngineKind {
    /// Picks the fastest of the others for the job, and changes it when the run shows a better one.
    #[default]
    Auto,
    /// Compute shaders, through wgpu.
    Gpu,
    /// Vector instructions on all cores.
    Cpu,
    /// Memoised quadtrees, for regular patterns over very many generations. The infinite plane only.
    HashLife,
    /// One cell at a time. Slow, and the definition of the right answer.
    Reference,
}

impl EngineKind {
    pub(crate) const ALL: [EngineKind; 5] = [Self::Auto, Self::Gpu, Self::Cpu, Self::HashLife, Self::Reference];

    /// Why the engine does not run a rule on a grid, if it does not.
    fn objection(self, rule: &Rule, grid: &Grid) -> Option<&'static str> {
        match (self, rule.lowered()) {
            (Self::HashLife, _) if !grid.is_plane() => Some("runs on the infinite plane only"),
            (Self::HashLife, Lowered::Sums(_)) => Some("does not run Larger than Life"),
            (Self::Gpu, Lowered::Lookup(lookup)) if lookup.diagram().is_none() => {
                Some("does not run a table that is too large to write out")
            }
            _ => None,
        }
    }

    pub(crate) fn runs(self, rule: &Rule, grid: &Grid) -> bool {
        self.objection(rule, grid).is_none()
    }

    pub(crate) fn check_runs(self, rule: &Rule, grid: &Grid) -> Result<()> {
        let Some(why) = self.objection(rule, grid) else { return Ok(()) };
        let others = [Self::Cpu, Self::Gpu, Self::HashLife].into_iter().filter(|other| other.runs(rule, grid));
        Err(Error::input(format!("the {} engine {why}", self.name()))
            .or(others.map(|other| Remedy::Engine(other.name()))))
    }

    /// The name used on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::HashLife => "hashlife",
            Self::Reference => "reference",
        }
    }
}
