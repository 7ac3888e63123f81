//! `vastlife run` as one of several processes that a launcher has started together.

use super::args::EngineArgs;
use crate::engine::Options;
use crate::error::{Error, Result};

/// Where launchers put the number of processes, and this one's: Open MPI, MPICH and Intel MPI, MVAPICH, and `srun`.
const LAUNCHERS: [(&str, &str); 4] = [
    ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
    ("PMI_SIZE", "PMI_RANK"),
    ("MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_RANK"),
    ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
];
const ALONE: &str = "give --alone if each is to run a job of its own";

/// What a launcher has told this process.
#[derive(Clone, Copy)]
pub struct Launch {
    ranks: usize,
    rank: usize,
}

impl Launch {
    /// `None` unless this is one of several.
    pub fn from_env() -> Option<Launch> {
        let number = |name: &str| std::env::var(name).ok()?.parse::<usize>().ok();
        let told =
            LAUNCHERS.iter().find_map(|(ranks, rank)| Some(Launch { ranks: number(ranks)?, rank: number(rank)? }));
        told.filter(|launch| launch.ranks > 1)
    }

    /// Whether another rank will say what is wrong with the command line, or print its help.
    pub fn leaves_talking_to_another(self) -> bool {
        cfg!(feature = "mpi") && self.rank > 0 && std::env::args_os().nth(1).is_some_and(|command| command == "run")
    }

    #[cfg(not(feature = "mpi"))]
    pub fn run(self, _: &EngineArgs, _: Option<f64>, _: impl FnOnce(&Options) -> Result<()>) -> Result<()> {
        let why = format!("this is one of {} ranks, and this vastlife was built without MPI", self.ranks);
        Err(Error::input(format!("{why}; build it with --features mpi to split the grid over them, or {ALONE}")))
    }

    /// Rank 0 does `job`, for so many seconds at most, with options that split its world. The others work for it.
    #[cfg(feature = "mpi")]
    pub fn run(
        self,
        engine: &EngineArgs,
        seconds: Option<f64>,
        job: impl FnOnce(&Options) -> Result<()>,
    ) -> Result<()> {
        use super::args::{out_of_time, with_deadline};
        use crate::engine::split::Ranks;
        use crate::engine::split::ranks::Membership;

        let options = engine.options();
        let mut membership = Membership::join(give_up)?;
        let place = membership.place;
        if place.ranks != self.ranks {
            let why = format!("this is one of {} tasks, but MPI has joined {}", self.ranks, place.ranks);
            return Err(Error::input(format!(
                "{why}; start them with srun --mpi=pmix or this MPI's own mpirun, or {ALONE}"
            )));
        }
        let options = share_of_node(options, place.ranks_on_node);
        if place.rank > 0 {
            // A signal is passed on to rank 0, which may then want this slab saved.
            let _hold = options.budget.stop.hold();
            membership.serve(&options);
            drop(membership);
            return Ok(());
        }
        let ranks = Ranks::new(Some(membership.lead(&options)).into());
        let outcome = job(&with_deadline(Options { ranks: Some(ranks.clone()), ..options }, seconds, out_of_time));
        // The other ranks are still waiting if the job failed before it had a world.
        ranks.lock().take();
        outcome
    }
}

/// Ends a rank that has lost touch with the others.
#[cfg(feature = "mpi")]
fn give_up(error: Error) -> ! {
    super::signals::exit(super::args::last_words(&error))
}

/// The options of one of so many ranks on a machine. Each takes its share of what the user has not given a ceiling, and
/// its own adapter of a list.
#[cfg(feature = "mpi")]
fn share_of_node(options: Options, ranks: usize) -> Options {
    let cores = sysinfo::System::new().map(|mut system| {
        system.refresh_cpu_list(sysinfo::CpuRefreshKind::nothing());
        system.cpus().len()
    });
    let threads = options.threads.or(cores.ok().map(|cores| (cores / ranks).max(1)));
    let budget = options.budget.share(if options.budget.memory.is_some() { 1.0 } else { 1.0 / ranks as f64 });
    // A list that names no adapter stays as it is, and its worker reports that.
    let list = options.adapter.as_deref().filter(|wanted| crate::device::may_be_list(wanted));
    let adapter = list.and_then(|wanted| crate::device::own_of(wanted).ok()).or(options.adapter.clone());
    Options { threads, budget, adapter, ..options }
}
