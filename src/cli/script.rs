//! `vastlife script`.

use super::args::{self, EngineArgs, WorldArgs};
use super::output::{self, Terminal};
use crate::budget::Budget;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::folders::name_of;
use crate::format::{self, Document};
use crate::geom::{Grid, Rect};
use crate::job::{Origin, Out, Run};
use crate::script::{self, Console, Ending, Given, Golly, Headless, Opening};
use crate::source::Request;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  vastlife script oscar.lua pulsar
  vastlife script goto.lua acorn --answer 5206 --out later.rle
  vastlife script metafier.lua glider --select all --out meta.mc
  vastlife script search.py --rule B36/S23 --seconds 600";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .lua or .py file, or the name of one that comes with an installed Golly
    file: PathBuf,
    /// Write the current layer at the end: a pattern file, a .png, or - for RLE on standard output
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The answer to the script's next question; may be given again. Further answers are read from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    answer: Vec<String>,
    /// The next key or click, as "key q none" or "click 3 4 left none"; may be given again
    #[arg(long, value_name = "EVENT")]
    event: Vec<String>,
    /// The selection that the script starts with, or all for the pattern's bounds
    #[arg(long, value_name = "LEFT,TOP,RIGHT,BOTTOM", value_parser = selection, allow_hyphen_values = true)]
    select: Option<Selection>,
    /// A pattern to have in the clipboard, named as a SOURCE is
    #[arg(long, value_name = "SOURCE")]
    clipboard: Option<PathBuf>,
    /// The Python that runs a .py file [default: VASTLIFE_PYTHON, or else python3]
    #[arg(long, value_name = "PROGRAM")]
    python: Option<PathBuf>,
    /// Stop the script after this long, and write what it has made
    #[arg(long, value_parser = args::positive)]
    seconds: Option<f64>,
    #[command(flatten)]
    world: WorldArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(Clone)]
enum Selection {
    All,
    Area(Box<Rect>),
}

fn selection(text: &str) -> Result<Selection> {
    if text.eq_ignore_ascii_case("all") { Ok(Selection::All) } else { Ok(Selection::Area(args::region(text)?.into())) }
}

struct Streams {
    /// Whether standard output is kept for the cells.
    is_output_taken: bool,
}

impl Console for Streams {
    fn write(&mut self, text: &str) -> Result<()> {
        let text = text.split('\t').map(output::printable).collect::<Vec<_>>().join("\t");
        if self.is_output_taken {
            return Ok(std::io::stderr().write_all(text.as_bytes())?);
        }
        output::to_stdout(|out| Ok(out.write_all(text.as_bytes())?))
    }

    fn complain(&mut self, text: &str) {
        output::tell(text);
    }

    fn read_line(&mut self, prompt: &str) -> Result<Option<String>> {
        if std::io::stdin().is_terminal() {
            _ = std::io::stderr().write_all(output::printable(prompt).as_bytes());
        }
        Ok(std::io::stdin().lines().next().transpose()?)
    }
}

impl Args {
    /// A bare name that is no file here may be one of Golly's own scripts.
    fn script(&self) -> Result<PathBuf> {
        let gollys =
            script::Dialect::of(&self.file).and_then(script::gollys_folder).map(|folder| folder.join(&self.file));
        let is_gollys = |path: &PathBuf| !self.file.exists() && self.file.components().count() == 1 && path.is_file();
        let path = gollys.filter(is_gollys).unwrap_or(self.file.clone());
        let dialect = script::check(&path)?;
        args::check_used([("--python", self.python.is_some())], dialect == script::Dialect::Python, "Python scripts")?;
        Ok(path)
    }

    fn out(&self, script: &Path) -> Result<Out> {
        let out = match self.out.as_deref() {
            None => Out::Nothing,
            Some(path) if path.as_os_str() == "-" => Out::Stream,
            Some(path) => Out::named(path)?,
        };
        if matches!(out, Out::Gif(_)) {
            return Err(Error::input("a script ends with one world, so it makes no GIF; run that with `vastlife run`"));
        } else if self.out.as_deref().is_some_and(|out| crate::job::paths::same(out, script)) {
            return Err(Error::input("--out would replace the script"));
        }
        Run { out: out.clone(), ..Run::new(self.world.origin(), 0u8.into()) }.check().map(|()| out)
    }

    /// With no source and no word of a soup, a script starts on an empty world.
    fn world(&self, budget: &Budget) -> Result<Document> {
        let mut request = self.world.request();
        if self.world.source.is_none() && request.density.is_none() && request.symmetry.is_none() {
            let rule = request.rule()?;
            let grid = rule.fitted(request.grid(None, Grid::PLANE)?)?;
            args::check_used([("--size", request.size.is_some())], !grid.is_plane(), "a bounded grid or a soup")?;
            let world = Document { noise: request.noise.noise(request.seed)?, ..Document::new(rule, grid) };
            return world.check_noise().map(|()| world);
        }
        // Beside a source, the seed is only that of `randfill` and of any noise.
        request.seed.take_if(|_| self.world.source.is_some() && !request.noise.is_given());
        let (start, seed) = Origin::Named(self.world.source.clone(), request).open(budget, &Terminal::new())?;
        seed.filter(|_| self.world.seed.is_none()).iter().for_each(|seed| output::tell(&format!("the seed is {seed}")));
        start.into_document(budget)
    }

    fn clipboard(&self, budget: &Budget) -> Result<String> {
        let Some(source) = &self.clipboard else { return Ok(String::new()) };
        let mut request = Request { budget: budget.clone(), ..Request::default() };
        request.rules.finder = self.world.request().rules.finder;
        let parsed = request.read(source)?;
        let stated = parsed.frame();
        let world = parsed.place(Grid::PLANE);
        let frame = Rect::around(stated.into_iter().chain(world.cells.bounds()));
        format::framed_text(&world, &frame.ok_or_else(|| Error::input("it has no cells").at(source.display()))?)
    }

    fn opening(&self, options: &Options) -> Result<Opening> {
        let mut layer = Given::from(self.world(&options.budget)?);
        layer.selection = match &self.select {
            Some(Selection::All) => {
                let all = layer.world.cells.bounds().or(layer.world.grid.whole_sides_around(None));
                Some(all.ok_or_else(|| Error::input("--select all needs a pattern or a bounded grid"))?)
            }
            Some(Selection::Area(area)) if layer.world.grid.holds(area) => Some(*area.clone()),
            Some(Selection::Area(_)) => return Err(Error::input("--select reaches outside the grid")),
            None => None,
        };
        if let Some(source) = &self.world.source {
            layer.name = name_of(source);
            layer.path = std::path::absolute(source).ok().filter(|path| path.is_file());
        }
        Ok(Opening {
            layers: vec![layer],
            clipboard: self.clipboard(&options.budget)?,
            finder: self.world.request().rules.finder,
            options: options.clone(),
            python: self.python.clone(),
            seed: self.world.seed,
            ..Opening::default()
        })
    }
}

pub fn run(args: &Args) -> Result<()> {
    args.engine.check_used()?;
    let path = args.script()?;
    let out = args.out(&path)?;
    let options = args.engine.checked(args.seconds)?;
    options.check_not_split("a script")?;
    let streams = Box::new(Streams { is_output_taken: out == Out::Stream });
    let golly =
        Golly::new(args.opening(&options)?, Box::new(Headless::new(streams, args.answer.clone(), args.event.clone())));
    let named = path.clone();
    let thread =
        std::thread::Builder::new().stack_size(script::STACK_BYTES).spawn(move || script::run(golly, &path))?;
    let (mut golly, ending) = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    let outcome = match ending {
        Ending::Failed(error) => return Err(Error::failed(output::worded(&error))),
        Ending::Exited(message) => Err(Error::failed(message).at(named.display())),
        Ending::Stopped(error) => Err(error),
        Ending::Finished => Ok(()),
    };
    if out != Out::Nothing {
        let _hold = options.budget.stop.hold();
        let options = options.with_budget(Budget::new(options.budget.memory, Default::default()));
        Run { out, ..Run::new(Origin::World(golly.document()?), 0u8.into()) }.execute(&options, &Terminal::new())?;
    }
    outcome
}
