//! The command line: the only place for clap and for printing.

mod args;
mod bench;
mod census;
mod identify;
mod lists;
mod output;
mod ranks;
mod run;
mod script;
mod shaders;
mod signals;
mod sweep;
mod verify;

use crate::budget::{Budget, Stop};
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::source::Request;
use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use ranks::Launch;
use std::process::ExitCode;

#[cfg(not(feature = "window"))]
fn window(_: &Cli) -> Result<()> {
    Err(Error::input("this vastlife was built without its window; `vastlife --help` lists the commands"))
}

#[cfg(feature = "window")]
fn window(cli: &Cli) -> Result<()> {
    use crate::session::link;
    let Options { budget, .. } = cli.engine.options();
    let request = Request { budget: budget.clone(), ..cli.world.request() };
    // A file is read before the window opens, so that a bad one is an error here like anywhere else.
    let link = cli.world.source.as_deref().and_then(|source| source.to_str()).filter(|source| link::is_link(source));
    if let Some(path) = cli.world.source.as_deref().filter(|path| crate::script::is_script(path)) {
        let advice = "it is a script; drop it on the window, or run it with `vastlife script`";
        return Err(Error::input(advice).at(path.display()));
    }
    let opened = match link {
        Some(_) if request.alters_world() => {
            Err(Error::input("a link has its own rule, grid and soup, so it takes no option for them"))
        }
        Some(link) => link::open(link, &request),
        None => crate::job::open(cli.world.source.as_deref(), &request),
    }?;
    opened.warnings.iter().for_each(|warning| output::tell(&format!("warning: {warning}")));
    let opened = cli.world.source.is_some().then_some(opened);
    let path = cli.world.source.clone().filter(|path| path.is_file() && request.object.is_none());
    // A signal closes the window, which must then still be able to step and save.
    let options =
        Options { copies: budget.memory.is_some(), ..cli.engine.within(Budget::new(budget.memory, Stop::default())) };
    crate::app::run(crate::app::Launch {
        opened,
        path,
        request,
        options,
        stop: budget.stop,
        zoom: cli.zoom,
        theme: cli.theme,
    })
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "vastlife", &mut script);
    output::to_stdout(|out| Ok(out.write_all(&script)?))
}

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(_) if Launch::from_env().is_some_and(Launch::leaves_talking_to_another) => return ExitCode::SUCCESS,
        Err(error) => error.exit(),
    };
    let outcome = match &cli.command {
        None => window(&cli),
        Some(Command::Run(args)) => run::run(args),
        Some(Command::Script(args)) => script::run(args),
        Some(Command::Verify(args)) => verify::run(args),
        Some(Command::Bench(args)) => bench::run(args),
        Some(Command::Identify(args)) => identify::run(args),
        Some(Command::Census(args)) => census::run(args),
        Some(Command::Sweep(args)) => sweep::run(args),
        Some(Command::Patterns { search, json }) => lists::patterns(&search.join(" "), *json),
        Some(Command::Adapters { json }) => lists::adapters(*json),
        Some(Command::Shaders(args)) => shaders::run(args),
        Some(Command::Completions { shell }) => completions(*shell),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    output::tell(&output::worded(&error));
    ExitCode::from(output::exit_code(&error))
}
