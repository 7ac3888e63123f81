//! Golly's options, cursors and named colours. A script always reads back what it has set, and a frontend follows what it can.

use super::layers::colour;
use crate::error::Result;
use crate::rule::Colour;
use crate::script::algorithm::Algorithm;
use crate::script::value::Args;
use crate::script::{Golly, Hint, Value};
use crate::soup::split_mix;
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;

const CURSORS: [&str; 6] = ["Draw", "Pick", "Select", "Move", "Zoom In", "Zoom Out"];
/// The options that are 1 or 0, by what they usually are.
const USUALLY_ON: [&str; 13] = [
    "restoreview",
    "savexrle",
    "showboldlines",
    "showeditbar",
    "showfiles",
    "showgrid",
    "showpatterns",
    "showpopulation",
    "showprogress",
    "showscrollbars",
    "showstatusbar",
    "showtoolbar",
    "synccursors",
];
const USUALLY_OFF: [&str; 18] = [
    "autofit",
    "fullscreen",
    "hashing",
    "hyperspeed",
    "showallstates",
    "showexact",
    "showhashinfo",
    "showicons",
    "showlayerbar",
    "showoverlay",
    "showscripts",
    "showtimeline",
    "smartscale",
    "stacklayers",
    "swapcolors",
    "switchlayers",
    "syncviews",
    "tilelayers",
];
/// The others, each with its usual value and its range.
const NUMBERS: [(&str, i64, RangeInclusive<i64>); 6] = [
    ("boldspacing", 10, 2..=1000),
    ("drawingstate", 1, 0..=255),
    ("maxdelay", 2000, 0..=5000),
    ("mindelay", 250, 0..=5000),
    ("opacity", 50, 1..=100),
    ("showbuttons", 1, 0..=4),
];

pub struct Preferences {
    options: FxHashMap<&'static str, i64>,
    pub(super) cursor: &'static str,
    colours: FxHashMap<&'static str, Colour>,
    /// The user's pen when it was last looked at. Another replaces the script's drawing state.
    pen: Option<u8>,
    /// The folders that the script has named.
    pub(super) folders: FxHashMap<String, PathBuf>,
    /// It is made when it is first asked for, and removed with the script.
    pub(super) temporary: Option<tempfile::TempDir>,
    /// In pixels.
    pub(super) view_size: [i64; 2],
    /// The user's seed, if there is one, and how many have been drawn from it.
    seed: Option<(u64, u64)>,
}

impl Preferences {
    pub fn new(cursor: Option<&'static str>, given: &[(&'static str, i64)], seed: Option<u64>) -> Preferences {
        let switches = USUALLY_ON.map(|name| (name, 1)).into_iter().chain(USUALLY_OFF.map(|name| (name, 0)));
        let usual = switches.chain(NUMBERS.map(|(name, usual, _)| (name, usual)));
        let colours = [("border", [128; 3]), ("paste", [255, 0, 0]), ("select", [75, 175, 0])];
        let of_algorithms = Algorithm::ALL.map(|algorithm| (algorithm.name(), algorithm.colour()));
        Preferences {
            options: usual.chain(given.iter().copied()).collect(),
            cursor: cursor.unwrap_or(CURSORS[0]),
            pen: None,
            colours: colours.into_iter().chain(of_algorithms).collect(),
            folders: FxHashMap::default(),
            temporary: None,
            view_size: [800, 600],
            seed: seed.map(|seed| (seed, 0)),
        }
    }

    pub(super) fn syncs_views(&self) -> bool {
        self.options["syncviews"] != 0
    }

    pub(super) fn saves_position(&self) -> bool {
        self.options["savexrle"] != 0
    }

    pub(super) fn next_seed(&mut self) -> Option<u64> {
        let (seed, drawn) = self.seed.as_mut()?;
        *drawn += 1;
        Some(split_mix(*seed, *drawn))
    }
}

impl Golly {
    fn option(&mut self, args: Args) -> Result<(&'static str, i64)> {
        if let Some(pen) = self.frontend.surroundings().pen
            && self.preferences.pen.replace(pen).is_some_and(|last| last != pen)
        {
            self.preferences.options.insert("drawingstate", pen.into());
        }
        let found = self.preferences.options.get_key_value(&*args.text(0)?);
        let (&name, &value) = found.ok_or_else(|| args.error("unknown option."))?;
        let highest_state = i64::from(self.universe().rule().states()) - 1;
        Ok(match name {
            "drawingstate" => (name, value.min(highest_state)),
            "autofit" => (name, self.layer().fits.into()),
            _ => (name, value),
        })
    }

    pub(super) fn getoption(&mut self, args: Args) -> Result<i64> {
        Ok(self.option(args)?.1)
    }

    pub(super) fn setoption(&mut self, args: Args) -> Result<i64> {
        let asked = args.int(1)?;
        let (name, old) = self.option(args)?;
        let range = NUMBERS.into_iter().find(|(own, ..)| *own == name).map(|(.., range)| range);
        let value = range.map_or((asked != 0).into(), |range| asked.clamp(*range.start(), *range.end()));
        self.preferences.options.insert(name, value);
        if name == "autofit" {
            self.layer().fits = value != 0;
        }
        // Layers are stacked or tiled, and never both.
        for (one, other) in [("stacklayers", "tilelayers"), ("tilelayers", "stacklayers")] {
            if name == one && value == 1 {
                self.preferences.options.insert(other, 0);
            }
        }
        let (_, value) = self.option(args)?;
        self.preferences.options.insert(name, value);
        if value != old {
            self.hint(Hint::Option(name, value))?;
        }
        Ok(old)
    }

    pub(super) fn getcursor(&mut self, _: Args) -> Result<&'static str> {
        Ok(self.preferences.cursor)
    }

    pub(super) fn setcursor(&mut self, args: Args) -> Result<&'static str> {
        let name = args.text(0)?;
        let cursor =
            CURSORS.into_iter().find(|own| *own == name).ok_or_else(|| args.error("unknown cursor string."))?;
        self.hint(Hint::Cursor(cursor))?;
        Ok(std::mem::replace(&mut self.preferences.cursor, cursor))
    }

    fn named_colour(&mut self, args: Args) -> Result<&mut Colour> {
        self.preferences.colours.get_mut(&*args.text(0)?).ok_or_else(|| args.error("unknown color."))
    }

    pub(super) fn getcolor(&mut self, args: Args) -> Result<Value> {
        Ok(Value::tuple(self.named_colour(args)?.map(i64::from)))
    }

    pub(super) fn setcolor(&mut self, args: Args) -> Result<Value> {
        let new = colour(&[args.int(1)?, args.int(2)?, args.int(3)?], args)?;
        Ok(Value::tuple(std::mem::replace(self.named_colour(args)?, new).map(i64::from)))
    }
}
