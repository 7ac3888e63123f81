//! Golly's scripts: its `g.*` calls on a row of layers, and the Lua and Python that make them.
//!
//! [`Golly`] has the only implementation of the calls. A language turns its own values into [`Value`]s and back, and a
//! [`Frontend`] is whoever the script talks to: a terminal, a notebook or the window.

mod algorithm;
mod calls;
mod cell_list;
mod channel;
mod frontend;
mod golly;
mod headless;
mod layer;
#[cfg(feature = "lua")]
mod lua;
mod python;
mod value;
mod world;

pub use calls::names;
pub use frontend::{Change, Frontend, Hint, Question, Scene, SceneLayer, Surroundings};
pub use golly::{Dialect, Escape, Golly, Opening};
pub use headless::{Console, Headless};
pub use layer::{Given, GivenStart, Viewport};
pub use value::Value;

use crate::error::{Error, Result};
use crate::folders;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Lua and HashLife both recurse, so a script's thread gets this much stack.
pub const STACK_BYTES: usize = 64 << 20;
/// The most scripts that may have opened each other.
const DEEPEST: usize = 16;

/// A script that opens another is still under way, so they share the state.
type Shared = Rc<RefCell<Golly>>;

impl Dialect {
    /// The language that a file's name announces.
    pub fn of(path: &Path) -> Option<Dialect> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "lua" => Some(Dialect::Lua),
            "py" => Some(Dialect::Python),
            _ => None,
        }
    }
}

pub fn is_script(path: &Path) -> bool {
    Dialect::of(path).is_some()
}

/// Refuses a path that is no script.
pub fn check(path: &Path) -> Result<Dialect> {
    let why = match Dialect::of(path) {
        _ if crate::format::in_archive(path).is_some() => "a script is never run from a zip file; unpack it first",
        _ if !path.is_file() => "there is no such file",
        Some(dialect) => return Ok(dialect),
        None => "a script's name must end in .lua or .py",
    };
    Err(Error::input(why).at(path.display()))
}

/// Where an installed Golly has the scripts and packages of a language.
pub fn gollys_folder(dialect: Dialect) -> Option<PathBuf> {
    let folder = match dialect {
        Dialect::Lua => "Scripts/Lua",
        Dialect::Python => "Scripts/Python",
    };
    folders::in_golly(folder).into_iter().find(|folder| folder.is_dir())
}

/// Why one of Golly's packages cannot be loaded.
fn missing_package(name: &str) -> String {
    format!(
        "{name} is a part of Golly, and no installed Golly has it; install Golly, \
         or set GOLLYDIR to the folder that holds its Scripts folder"
    )
}

#[cfg(not(feature = "lua"))]
mod lua {
    pub fn run(_: &crate::script::Shared, _: &std::path::Path) -> crate::error::Result<()> {
        Err(crate::error::Error::input("this vastlife was built without Lua"))
    }
}

fn run_file(golly: &Shared, path: &Path) -> Result<()> {
    let dialect = check(path)?;
    let path = std::path::absolute(path)?;
    if golly.borrow().under_way.len() >= DEEPEST {
        return Err(Error::limit(format!("more than {DEEPEST} scripts have opened each other")));
    }
    golly.borrow_mut().under_way.push((dialect, folders::folder_of(&path).into()));
    let outcome = match dialect {
        Dialect::Lua => lua::run(golly, &path),
        Dialect::Python => python::run(golly, &path),
    };
    golly.borrow_mut().under_way.pop();
    outcome
}

/// Makes a call for a script, and runs any script that this opens.
fn call(golly: &Shared, index: usize, args: &[Value]) -> Result<Value> {
    let value = golly.borrow_mut().call_numbered(index, args)?;
    let opened = golly.borrow_mut().opened_script.take();
    opened.map_or(Ok(()), |path| run_file(golly, &path))?;
    Ok(value)
}

/// How a script came to its end.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Finished,
    /// It called `exit` with a message.
    Exited(String),
    /// By the user, or by the end of its time.
    Stopped(Error),
    /// The error names the script and the line.
    Failed(Error),
}

/// Runs a script, and gives the layers back as it left them.
pub fn run(golly: Golly, path: &Path) -> (Golly, Ending) {
    let shared = Rc::new(RefCell::new(golly));
    let outcome = run_file(&shared, path);
    let mut golly = Rc::into_inner(shared).expect("the interpreters have closed").into_inner();
    let ending = golly.end(outcome);
    (golly, ending)
}
