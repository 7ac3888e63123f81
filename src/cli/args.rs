//! The commands, the options that they share, and the parsers for option values.

use super::{bench, census, identify, output, run, script, shaders, signals, sweep, verify};
use crate::budget::Budget;
use crate::count;
use crate::engine::gpu::Shape;
use crate::engine::{EngineKind, Options};
use crate::error::{Error, Result};
use crate::export::Scale;
use crate::format::Alive;
use crate::geom::{Rect, Topology};
use crate::hashsoup;
use crate::job::{Checkpointing, Origin, Shard};
use crate::noise::Chance;
use crate::render::Theme;
use crate::rule::{Finder, RuleName, Rules};
use crate::soup::NamedSymmetry;
use crate::source::{AskedNoise, Request, TOPOLOGIES};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use num_bigint::BigInt;
use std::path::PathBuf;
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  vastlife                                 watch a random soup
  vastlife gosper-gun                      open a built-in pattern, or a file
  vastlife run acorn -g 1e9                run with no window
  vastlife identify r-pentomino            tell a pattern's fate
  vastlife census --soups 10000 --seed 1   count what soups leave behind";

/// Conway's Game of Life and its family of rules on the GPU. With no command, opens the window.
#[derive(clap::Parser)]
#[command(name = "vastlife", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Pixels a cell to open at, such as 15 or 0.25
    #[arg(long, value_name = "PIXELS", value_parser = positive)]
    pub zoom: Option<f64>,
    /// The colours
    #[arg(long, value_parser = themes(), ignore_case = true)]
    pub theme: Option<Theme>,
    #[command(flatten)]
    pub world: WorldArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a world with no window, and save or picture the result
    Run(Box<run::Args>),
    /// Run one of Golly's Lua or Python scripts with no window
    Script(Box<script::Args>),
    /// Step engines beside the reference engine and compare every cell
    Verify(verify::Args),
    /// Measure the engines on this machine
    Bench(bench::Args),
    /// Tell what becomes of a pattern
    Identify(identify::Args),
    /// Run many soups and count the objects that they leave
    Census(census::Args),
    /// Run soups over many rules, densities, sizes and seeds, and write a row for each
    Sweep(sweep::Args),
    /// List the built-in patterns
    Patterns {
        /// Words to look for in names, kinds, rules and descriptions
        search: Vec<String>,
        /// Print a JSON list
        #[arg(long)]
        json: bool,
    },
    /// List the GPU adapters and their limits
    Adapters {
        /// Print a JSON list
        #[arg(long)]
        json: bool,
    },
    /// Print the step shaders that a kind of GPU would be given
    #[command(hide = true)]
    Shaders(shaders::Args),
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  vastlife completions bash > ~/.local/share/bash-completion/completions/vastlife"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "The world")]
pub struct WorldArgs {
    /// A pattern file, an array or image, - for standard input, a built-in pattern, an apgcode or a Catagolue soup's address [default: a random soup]
    pub source: Option<PathBuf>,
    /// The rule, in place of the file's: B36/S23, 345/2/4, HighLife, B3/S23:T512,512, WireWorld, or a rule file's path
    #[arg(long, value_parser = RuleName::typed)]
    pub rule: Option<RuleName>,
    /// A folder to look for rule files in; may be given again
    #[arg(long, value_name = "FOLDER", value_parser = folder)]
    pub rules: Vec<PathBuf>,
    /// A bounded grid, a torus unless told otherwise; on the infinite plane, the soup's extent
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<(u64, u64)>,
    /// How the grid's edges join. With no --size, an array or image keeps its own
    #[arg(long, value_parser = choice(TOPOLOGIES.map(|(name, topology)| (name, Edges(topology)))), ignore_case = true)]
    pub topology: Option<Edges>,
    /// The soup's density, from 0 to 1 [default: 0.5]
    #[arg(long, value_name = "DENSITY", value_parser = density, num_args = 0..=1, default_missing_value = "0.5")]
    pub random: Option<f64>,
    /// The seed of the soup, and of any noise [default: one is drawn and reported]
    #[arg(long)]
    pub seed: Option<u64>,
    /// The soup's symmetry. Catagolue's names, such as C2_4, also place its centre
    #[arg(long, value_parser = symmetries(), ignore_case = true)]
    pub symmetry: Option<NamedSymmetry>,
    /// Which pixels of a PNG or PBM source are live cells, dark or light [default: dark]; or the live symbol of a grid of two
    #[arg(long, value_name = "WHICH", allow_hyphen_values = true, requires = "source")]
    pub alive: Option<Alive>,
    /// With a census file as the SOURCE: open the first soup that left this object, with the object's place marked
    #[arg(long, value_name = "APGCODE", requires = "source")]
    pub object: Option<String>,
    /// On a bounded grid, the probability that a cell takes its next state [default: 1]
    #[arg(long, value_name = "P", value_parser = chance)]
    pub update: Option<Chance>,
    /// On a bounded grid, the probability that a cell is then flipped [default: 0]
    #[arg(long, value_name = "P", value_parser = chance)]
    pub noise: Option<Chance>,
}

/// A topology, or `None` for the infinite plane.
#[derive(Clone, Copy, Debug)]
pub struct Edges(Option<Topology>);

impl WorldArgs {
    pub fn request(&self) -> Request {
        let topology = self.topology.map(|edges| edges.0);
        Request {
            rules: Rules { chosen: self.rule.clone(), finder: Finder::in_folders(&self.rules) },
            size: self.size,
            topology,
            density: self.random,
            seed: self.seed,
            symmetry: self.symmetry,
            alive: self.alive,
            noise: AskedNoise { update: self.update, flip: self.noise, seed: None },
            object: self.object.clone(),
            budget: Budget::default(),
        }
    }

    pub fn origin(&self) -> Origin {
        Origin::Named(self.source.clone(), self.request())
    }

    /// Whether anything is said of the world beyond a seed and a density.
    pub fn is_described(&self) -> bool {
        self.source.is_some()
            || self.rule.is_some()
            || self.size.is_some()
            || self.topology.is_some()
            || self.symmetry.is_some()
            || self.update.is_some()
            || self.noise.is_some()
    }
}

/// Refuses the first of some options that is given, unless they are used. `needs` is what would use them.
pub fn check_used<const COUNT: usize>(options: [(&str, bool); COUNT], are_used: bool, needs: &str) -> Result<()> {
    match options.into_iter().find(|&(_, is_given)| is_given && !are_used) {
        Some((name, _)) => Err(Error::input(format!("{name} has no effect here; it is for {needs}"))),
        None => Ok(()),
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "The engine")]
pub struct EngineArgs {
    /// What steps the world. A named engine runs the job or refuses it
    #[arg(long, default_value = "auto", value_parser = choice(EngineKind::ALL.iter().map(|&kind| (kind.name(), kind))), ignore_case = true)]
    pub engine: EngineKind,
    /// A GPU adapter, by index or part of its name. Several, such as 0,1 or all, split a bounded grid
    #[arg(long)]
    pub adapter: Option<String>,
    /// The most threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub threads: Option<u16>,
    /// The most memory to use, such as 2G [default: three quarters of the machine's]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    pub memory: Option<u64>,
    /// Compute every cell, settled or not
    #[arg(long)]
    pub no_skip: bool,
    /// A GPU kernel shape, as bench prints it, in place of the tuned one
    #[arg(long, value_name = "SHAPE")]
    pub kernel: Option<Shape>,
}

impl EngineArgs {
    /// Refuses options that the named engine has no use for, in a command that draws nothing on a GPU.
    pub fn check_used(&self) -> Result<()> {
        let for_gpu = [("--adapter", self.adapter.is_some()), ("--kernel", self.kernel.is_some())];
        check_used(for_gpu, matches!(self.engine, EngineKind::Auto | EngineKind::Gpu), "the gpu engine")?;
        check_used([("--no-skip", self.no_skip)], self.engine != EngineKind::HashLife, "the cpu and gpu engines")
    }

    /// The options, with a budget that signals stop. It is called once.
    pub fn options(&self) -> Options {
        self.within(Budget::new(self.memory, signals::watch()))
    }

    pub fn within(&self, budget: Budget) -> Options {
        let adapter = self.adapter.clone();
        let threads = self.threads.map(usize::from);
        Options {
            engine: self.engine,
            adapter,
            threads,
            budget,
            skip: !self.no_skip,
            shape: self.kernel,
            ..Options::default()
        }
    }

    /// [`Self::options`], for so many seconds at most, having made sure that an adapter which is named exists.
    pub fn checked(&self, seconds: Option<f64>) -> Result<Options> {
        self.checked_or(seconds, out_of_time)
    }

    /// [`Self::checked`], with what to do for a job that is too late to end by itself. That gives the exit code.
    pub fn checked_or(&self, seconds: Option<f64>, too_late: impl FnOnce() -> u8 + Send + 'static) -> Result<Options> {
        let options = with_deadline(self.options(), seconds, too_late);
        options.check_adapter().map(|()| options)
    }
}

/// Tells why a job that cannot end by itself is ended, and gives the exit code.
pub fn last_words(error: &Error) -> u8 {
    signals::tell_in_passing(output::worded(error));
    output::exit_code(error)
}

/// Those of a job that is too late.
pub fn out_of_time() -> u8 {
    last_words(&Error::out_of_time())
}

/// Some options, for so many seconds at most. See [`EngineArgs::checked_or`].
pub fn with_deadline(
    options: Options,
    seconds: Option<f64>,
    too_late: impl FnOnce() -> u8 + Send + 'static,
) -> Options {
    let Some(time) = seconds.map(Duration::from_secs_f64) else { return options };
    signals::give_up_after(time, options.budget.stop.clone(), too_late);
    options.with_budget(options.budget.at_most(time))
}

#[derive(clap::Args)]
#[command(next_help_heading = "Long runs")]
pub struct CheckpointArgs {
    /// Save the job here at intervals, and when it is stopped. The same command then carries on from it
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// Seconds between checkpoints [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    pub checkpoint_every: Option<f64>,
    /// Finish the job in this checkpoint, and keep saving it there
    #[arg(long, value_name = "FILE")]
    pub resume: Option<PathBuf>,
    /// Stop after this long, and save what has been done
    #[arg(long, value_parser = positive)]
    pub seconds: Option<f64>,
}

impl CheckpointArgs {
    pub fn checkpointing(&self) -> Result<Checkpointing> {
        const USUAL_SECONDS: f64 = 60.0;
        let is_saved = self.checkpoint.is_some() || self.resume.is_some();
        check_used([("--checkpoint-every", self.checkpoint_every.is_some())], is_saved, "--checkpoint and --resume")?;
        let every = Duration::from_secs_f64(self.checkpoint_every.unwrap_or(USUAL_SECONDS));
        Ok(Checkpointing { checkpoint: self.checkpoint.clone(), every, resume: self.resume.clone() })
    }
}

pub fn folder(text: &str) -> Result<PathBuf> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or_else(|| Error::input("there is no such folder"))
}

pub fn choice<N: Into<String>, T: Clone + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (N, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices: Vec<(String, T)> = choices.into_iter().map(|(name, value)| (name.into(), value)).collect();
    let names: Vec<String> = choices.iter().map(|(name, _)| name.clone()).collect();
    PossibleValuesParser::new(names).map(move |chosen| {
        choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&chosen)).expect("clap checked the name").1.clone()
    })
}

/// Those that only Catagolue's soups have are many, and are left out of the help.
fn symmetries() -> impl TypedValueParser<Value = NamedSymmetry> {
    let listed = |named: NamedSymmetry| PossibleValue::new(named.name).hide(named.is_only_hashed);
    PossibleValuesParser::new(hashsoup::with_named().map(listed)).map(|chosen| {
        hashsoup::with_named().find(|named| named.name.eq_ignore_ascii_case(&chosen)).expect("clap checked the name")
    })
}

pub fn themes() -> impl TypedValueParser<Value = Theme> {
    choice(Theme::ALL.map(|theme| (theme.name(), theme)))
}

pub fn positive(text: &str) -> Result<f64> {
    text.parse()
        .ok()
        .filter(|&number| number > 0.0 && number <= 1e9)
        .ok_or_else(|| Error::input("expected a number above 0"))
}

/// A count that fits in 63 bits.
pub fn small_count(text: &str) -> Result<u64> {
    i64::try_from(count::parse(text)?).map(i64::unsigned_abs).map_err(|_| Error::limit("the limit here is 2^63 - 1"))
}

/// A number, or a percentage.
fn share(text: &str) -> Option<f64> {
    let share = text
        .strip_suffix('%')
        .map_or_else(|| text.parse(), |percent| percent.parse().map(|percent: f64| percent / 100.0));
    share.ok().filter(|share| (0.0..=1.0).contains(share))
}

pub fn density(text: &str) -> Result<f64> {
    share(text).ok_or_else(|| Error::input("expected a density from 0 to 1, such as 0.35 or 35%"))
}

pub fn chance(text: &str) -> Result<Chance> {
    share(text).ok_or_else(|| Error::input("expected a probability from 0 to 1, such as 0.001 or 50%"))?.try_into()
}

pub fn shard(text: &str) -> Result<Shard> {
    let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    numbers
        .filter(|&(index, count)| count > 0 && index <= count)
        .map(|(index, count)| Shard { index, count })
        .ok_or_else(|| Error::input("expected a share and a number of shares, such as 3/8"))
}

pub fn size(text: &str) -> Result<(u64, u64)> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    match (small_count(width)?, small_count(height)?) {
        (0, 0) => Err(Error::input("a grid needs a cell; for the plane use --topology infinite")),
        size => Ok(size),
    }
}

pub fn bytes(text: &str) -> Result<u64> {
    let lower = text.to_ascii_lowercase();
    let number = lower.trim_end_matches(['b', 'i']);
    let power = "kmgt".chars().position(|unit| number.ends_with(unit)).map_or(0, |index| index + 1);
    let value = number[..number.len() - power.min(1)]
        .trim()
        .parse::<f64>()
        .ok()
        .map(|value| value * 1024f64.powi(power as i32));
    value
        .filter(|&bytes| bytes >= 1048576.0)
        .map(|bytes| bytes as u64)
        .ok_or_else(|| Error::input("expected a size of 1M or more, such as 512M or 2G"))
}

pub fn scale(text: &str) -> Result<Scale> {
    match text.strip_prefix("1/").map(count::parse).transpose()? {
        Some(cells) if cells.count_ones() == 1 => Ok(Scale::Density(cells.bits() as u32 - 1)),
        None if text.parse().is_ok_and(|pixels| (1..=256).contains(&pixels)) => {
            Ok(Scale::Pixels(small_count(text)? as u32))
        }
        _ => Err(Error::input("expected pixels a cell from 1 to 256, or one over a power of two such as 1/8")),
    }
}

pub fn region(text: &str) -> Result<Rect> {
    let edges: Option<Vec<BigInt>> =
        text.split(',').map(|edge| edge.trim().parse().ok().filter(|_| edge.len() <= 300)).collect();
    match edges.and_then(|edges| <[BigInt; 4]>::try_from(edges).ok()) {
        Some([left, top, right, bottom]) if left <= right && top <= bottom => Ok(Rect { left, top, right, bottom }),
        _ => Err(Error::input("expected left,top,right,bottom, such as -20,-20,19,19")),
    }
}
