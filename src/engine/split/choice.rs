//! When options split a world, and over what.

use super::{Crew, SplitEngine, check_grid};
use crate::device::{self, Gpu};
use crate::engine::{Engine, EngineKind, Options, Start};
use crate::error::{Error, Remedy, Result};
use crate::format::Document;
use crate::geom::Grid;
use crate::platform::IS_BROWSER;
use num_bigint::BigUint;
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock};

/// The crew of a job's ranks, until its one world takes it.
pub type Ranks = Arc<Mutex<Option<Crew>>>;

/// Some adapters' names as one text, such as `2 × A and B`.
pub fn counted(mut names: Vec<String>) -> String {
    names.sort_unstable();
    let group = |alike: &[String]| match alike.len() {
        1 => alike[0].clone(),
        count => format!("{count} × {}", alike[0]),
    };
    names.chunk_by(PartialEq::eq).map(group).collect::<Vec<_>>().join(" and ")
}

impl Options {
    /// The devices of the adapters that are named, or with none named those of all this process's cards.
    fn devices(&self) -> Result<Vec<Gpu>> {
        let first = self.gpu()?.clone();
        let others = self.other_devices.get_or_init(|| Gpu::open_others(self.adapter.as_deref())).clone()?;
        Ok([first].into_iter().chain(others).collect())
    }

    /// The devices that a world of a kind is asked to be split over, if there are several.
    fn named_devices(&self, kind: EngineKind) -> Result<Option<Vec<Gpu>>> {
        let may_be_list = !IS_BROWSER && self.adapter.as_deref().is_some_and(device::may_be_list);
        if !may_be_list || !(kind == EngineKind::Auto || kind.needs_device()) {
            return Ok(None);
        }
        Ok(Some(self.devices()?).filter(|devices| devices.len() > 1))
    }

    /// The adapters that the GPU engine runs on.
    pub fn adapter_names(&self) -> Result<String> {
        let devices =
            self.named_devices(EngineKind::Gpu)?.map_or_else(|| self.gpu().map(|gpu| vec![gpu.clone()]), Ok)?;
        Ok(counted(devices.iter().map(Gpu::name).collect()))
    }

    /// These options, for a worker on one device.
    fn on_device(&self, gpu: &Gpu) -> Options {
        let device = Arc::new(OnceLock::from(Ok(gpu.clone())));
        Options { engine: EngineKind::Gpu, adapter: None, device, other_devices: Arc::default(), ..self.clone() }
    }

    /// These options, with two slabs on their one device.
    pub fn with_device_twice(&self) -> Result<Options> {
        let other_devices = Arc::new(OnceLock::from(Ok(vec![self.gpu()?.clone()])));
        Ok(Options { adapter: Some("0,0".into()), other_devices, ..self.clone() })
    }

    /// What a rank's engines may hold. No copy of a slab is ever made.
    #[cfg(feature = "mpi")]
    pub(super) fn slab_budget(&self) -> crate::budget::Budget {
        self.budget.share(self.share_beside_driver())
    }

    /// Whether there are several ranks, or several adapters are named.
    pub fn is_split(&self) -> Result<bool> {
        Ok(!IS_BROWSER && (self.ranks.is_some() || self.named_devices(self.engine)?.is_some()))
    }

    /// The cards that `auto` may split a grid over by itself, if there are several.
    pub fn all_cards(&self, grid: &Grid) -> Option<Vec<Gpu>> {
        if IS_BROWSER || self.engine != EngineKind::Auto || self.adapter.is_some() || check_grid(grid).is_err() {
            return None;
        }
        self.devices().ok().filter(|devices| devices.len() > 1)
    }

    /// Refuses a world that cannot be split, if these options ask for that. Unrefused, it runs on the first adapter.
    pub fn check_split(&self, world: &Document) -> Result<()> {
        if !self.is_split()? {
            return Ok(());
        }
        check_grid(&world.grid).map_err(|error| error.or(world.grid.is_plane().then_some(Remedy::FiniteGrid)))?;
        match self.engine {
            EngineKind::Auto if self.adapter.is_some() => EngineKind::Gpu.check_runs(&world.rule, &world.grid),
            EngineKind::Auto | EngineKind::Gpu | EngineKind::Cpu => Ok(()),
            EngineKind::HashLife | EngineKind::Reference => {
                let why = format!("the {} engine cannot be split over ranks", self.engine.name());
                Err(Error::input(why).or([Remedy::Engine("cpu"), Remedy::Engine("gpu")]))
            }
        }
    }

    /// Refuses several adapters, for some work that has no one grid to split.
    pub fn check_not_split(&self, work: &str) -> Result<()> {
        match self.is_split()? {
            true => Err(Error::input(format!("{work} runs on one adapter, and several are named"))),
            false => Ok(()),
        }
    }

    /// The crew that a world on an engine of a kind is to have, if it is to be split.
    pub(in crate::engine) fn crew_for(&self, kind: EngineKind, world: &Document) -> Result<Option<Crew>> {
        if IS_BROWSER {
            return Ok(None);
        } else if let Some(ranks) = &self.ranks {
            return ranks.lock().take().map(Some).ok_or_else(|| Error::failed("the ranks already have a world"));
        }
        let Some(devices) = self.named_devices(kind)? else { return Ok(None) };
        let can_split = check_grid(&world.grid).is_ok() && EngineKind::Gpu.runs(&world.rule, &world.grid);
        Ok(can_split.then(|| self.crew_on(&devices, &world.grid)))
    }

    /// A worker for each device. They share what one engine could hold of this grid.
    fn crew_on(&self, devices: &[Gpu], grid: &Grid) -> Crew {
        Crew::local(devices.iter().map(|gpu| self.on_device(gpu)).collect(), &self.engine_budget(grid))
    }

    /// A split engine that holds `start`.
    pub(in crate::engine) fn build_split(
        &self,
        crew: Crew,
        start: &Start,
        generations: &BigUint,
    ) -> Result<Box<dyn Engine>> {
        self.build_with(start, generations, |setup| Ok(Box::new(SplitEngine::new(crew, setup, start, generations)?)))
    }

    /// The same over all cards, for a world that is too large for one. `None` if that cannot be tried.
    pub(in crate::engine) fn build_on_all_cards(
        &self,
        start: &Start,
        generations: &BigUint,
    ) -> Option<Result<Box<dyn Engine>>> {
        let grid = &start.document.grid;
        let devices = self.all_cards(grid)?;
        Some(self.build_split(self.crew_on(&devices, grid), start, generations))
    }
}
