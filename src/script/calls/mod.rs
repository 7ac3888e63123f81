//! Golly's calls, in the groups of its manual. Their results and the words of their errors are Golly's.

mod cells;
mod control;
mod dialogs;
mod files;
mod layers;
mod preferences;
mod selection;
mod view;

pub use preferences::Preferences;
pub use selection::Clipboard;

use super::value::Args;
use super::{Golly, Value};
use crate::error::Result;

pub struct Call {
    pub name: &'static str,
    /// Whether a script that makes it is doing more than waiting for an event.
    pub is_work: bool,
    pub make: fn(&mut Golly, Args) -> Result<Value>,
}

macro_rules! calls {
    (work: $($work:literal $does:ident)*; waiting: $($waiting:literal $waits:ident)*) => {
        &[
            $(Call { name: $work, is_work: true, make: |golly, args| golly.$does(args).map(Value::from) },)*
            $(Call { name: $waiting, is_work: false, make: |golly, args| golly.$waits(args).map(Value::from) },)*
        ]
    };
}

pub const CALLS: &[Call] = calls! {
    work:
    "addlayer" addlayer "advance" advance "autoupdate" autoupdate "clear" clear "clone" clone_layer "continue" carry_on
    "copy" copy "cut" cut "dellayer" dellayer "duplicate" duplicate "evolve" evolve "exit" exit "flip" flip
    "getcell" getcell "getcells" getcells "getclip" getclip "getfiles" getfiles "getstring" getstring "hash" hash
    "help" help "join" join "load" load "movelayer" movelayer "new" new_pattern "note" note "open" open
    "opendialog" opendialog "overlay" overlay "ovtable" overlay "parse" parse "paste" paste "putcells" putcells
    "randfill" randfill "reset" reset "rotate" rotate "run" run "save" save "savechanges" savechanges
    "savedialog" savedialog "select" select "setalgo" setalgo "setbase" setbase "setcell" setcell
    "setclipstr" setclipstr "setcolor" setcolor "setcolors" setcolors "setdir" setdir "setgen" setgen
    "setlayer" setlayer "setmag" setmag "setname" setname "setoption" setoption "setpos" setpos "setrule" setrule
    "setstep" setstep "setview" setview "shrink" shrink "sound" sound "step" step "store" store "transform" transform
    "fit" fit "fitsel" fitsel "warn" warn;
    waiting:
    "check" check "doevent" doevent "dokey" dokey "empty" empty "error" error "getalgo" getalgo "getbase" getbase
    "getclipstr" getclipstr "getcolor" getcolor "getcolors" getcolors "getcursor" getcursor "getdir" getdir
    "getevent" getevent "getgen" getgen "getheight" getheight "getinfo" getinfo "getkey" getkey "getlayer" getlayer
    "getmag" getmag "getname" getname "getoption" getoption "getpath" getpath "getpop" getpop "getpos" getpos
    "getrect" getrect "getrule" getrule "getselrect" getselrect "getstep" getstep "getview" getview
    "getwidth" getwidth "getxy" getxy "maxlayers" maxlayers "millisecs" millisecs "numalgos" numalgos
    "numlayers" numlayers "numstates" numstates "os" os "setcursor" setcursor "settitle" settitle "show" show
    "sleep" sleep "update" update "visrect" visrect
};

/// The names of the calls, in the order of their numbers.
pub fn names() -> impl Iterator<Item = &'static str> {
    CALLS.iter().map(|call| call.name)
}

/// A number with the separator that the first argument names between its thousands.
fn separated(number: impl ToString, args: Args) -> Result<String> {
    Ok(match args.text_or(0, "")?.chars().next() {
        Some(separator) => crate::count::grouped(number).replace(',', &separator.to_string()),
        None => number.to_string(),
    })
}

/// The number in a string where only digits and a leading minus count, unless it has a letter.
fn punctuated(text: &str) -> Option<num_bigint::BigInt> {
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let size: num_bigint::BigInt = format!("0{digits}").parse().ok()?;
    (!text.contains(char::is_alphabetic)).then(|| if text.starts_with('-') { -size } else { size })
}
