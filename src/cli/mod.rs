//! The command line: the only place for clap and for printing.

mod args;
mod bench;
mod census;
mod identify;
mod lists;
mod output;
mod recording;
mod run;
mod shaders;
mod verify;

use crate::error::{ErrorKind, Result};
use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use std::process::ExitCode;

fn window(cli: &Cli) -> Result<()> {
    let (request, options) = (cli.world.request(), cli.engine.options());
    // A file is read before the window opens, so that a bad one is an error here like anywhere else.
    let opened = cli.world.source.is_some().then(|| cli.world.open()).transpose()?;
    if opened.is_none() {
        request.soup(crate::source::DEFAULT_SIDE)?;
    }
    let path = cli.world.source.clone().filter(|path| path.is_file());
    crate::app::run(crate::app::Launch { opened, path, request, options, zoom: cli.zoom, theme: cli.theme })
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "vastlife", &mut script);
    output::to_stdout(|out| Ok(out.write_all(&script)?))
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match &cli.command {
        None => window(&cli),
        Some(Command::Run(args)) => run::run(args),
        Some(Command::Verify(args)) => verify::run(args),
        Some(Command::Bench(args)) => bench::run(args),
        Some(Command::Identify(args)) => identify::run(args),
        Some(Command::Census(args)) => census::run(args),
        Some(Command::Patterns { search, json }) => lists::patterns(&search.join(" "), *json),
        Some(Command::Adapters { json }) => lists::adapters(*json),
        Some(Command::Shaders(args)) => shaders::run(args),
        Some(Command::Completions { shell }) => completions(*shell),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    output::tell(&error.to_string());
    ExitCode::from(match error.kind() {
        ErrorKind::Failed => 1,
        ErrorKind::Input | ErrorKind::Limit => 2,
        ErrorKind::Interrupted => 130,
    })
}
