//! The commands for a viewer that a pattern's comments may hold between `[[` and `]]`, in LifeViewer's language.

use super::Info;
use crate::error::quoted;

/// The commands that add cells. A file with one of them is another pattern than its cells say.
const ADD_CELLS: [&str; 2] = ["PASTE", "RANDOMIZE"];
/// The commands whose first argument is a word, which may be spelled like a command.
const TAKE_A_WORD: [&str; 7] = ["COLOR", "COLOUR", "PASTEMODE", "LINEAR", "BEZIER", "RLE", "RECIPE"];
const MOST_LABELS: usize = 1000;
/// The most commands that are listed as not followed, and the most that are listed as wrong.
const MOST_LISTED: usize = 20;
/// No command needs a larger number, and every sum of them stays exact.
const LARGEST_NUMBER: f64 = 1e15;

/// Text beside the cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// In cells from the pattern's top-left corner.
    pub position: [f64; 2],
    /// The pixels a cell at which it has its full size.
    pub zoom: f64,
    pub text: String,
    /// In points.
    pub size: f64,
    /// The first and the last generation in which it shows.
    pub shown: [u64; 2],
    /// Cells a generation.
    pub velocity: [f64; 2],
}

impl Default for Label {
    fn default() -> Self {
        Label {
            position: [0.0; 2],
            zoom: 1.0,
            text: String::new(),
            size: 18.0,
            shown: [0, u64::MAX],
            velocity: [0.0; 2],
        }
    }
}

/// What the commands ask for. Generations count from the pattern's own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// Pixels a cell.
    pub zoom: Option<f64>,
    /// Cells from the middle of the pattern to the middle of the view.
    pub offset: [f64; 2],
    /// A name in capitals, or a number.
    pub theme: Option<String>,
    pub grid_lines: Option<bool>,
    pub fits: bool,
    /// How many cells the view moves in a generation.
    pub track: Option<[f64; 2]>,
    pub starts: bool,
    pub start_from: Option<u64>,
    pub steps_a_second: Option<f64>,
    pub step: Option<u64>,
    pub stop_at: Option<u64>,
    pub loop_at: Option<u64>,
    pub labels: Vec<Label>,
    /// The commands that vastlife does not follow.
    pub passed_over: Vec<String>,
    /// What is wrong with those that could not be read.
    pub faults: Vec<String>,
}

/// A word of a script, or a string without its quotes.
struct Token {
    text: String,
    is_quoted: bool,
    /// The index of the comment that it starts in.
    comment: usize,
}

/// The tokens of all the sections. A section or a string may go on over several comments.
fn tokens(info: &Info) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut in_section = false;
    let mut in_string = false;
    for (comment, text) in info.comments().iter().enumerate() {
        for word in text.split_whitespace() {
            if let Some(string) = tokens.last_mut().filter(|_| in_string) {
                in_string = !word.ends_with('"');
                string.text.extend([" ", word.strip_suffix('"').unwrap_or(word)]);
            } else if word == "[[" || word == "]]" {
                in_section = word == "[[";
            } else if let Some(start) = word.strip_prefix('"').filter(|_| in_section) {
                in_string = !start.ends_with('"');
                tokens.push(Token { text: start.strip_suffix('"').unwrap_or(start).into(), is_quoted: true, comment });
            } else if in_section {
                tokens.push(Token { text: word.into(), is_quoted: false, comment });
            }
        }
    }
    tokens
}

/// The first command that adds cells, and the index of its comment.
pub(super) fn adding_cells(info: &Info) -> Option<(&'static str, usize)> {
    let mut tokens = tokens(info).into_iter().filter(|token| !token.is_quoted);
    while let Some(token) = tokens.next() {
        if let Some(command) = ADD_CELLS.into_iter().find(|command| *command == token.text) {
            return Some((command, token.comment));
        } else if TAKE_A_WORD.contains(&&*token.text) {
            tokens.next();
        }
    }
    None
}

/// `2.5` or `-1/4`.
fn number(text: &str) -> Option<f64> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let value = above.parse::<f64>().ok()? / below.parse::<f64>().ok()?;
    (value.abs() <= LARGEST_NUMBER).then_some(value)
}

fn list(listed: &mut Vec<String>, text: String) {
    if listed.len() < MOST_LISTED && !listed.contains(&text) {
        listed.push(text);
    }
}

/// What the next argument should have been.
type Expected = &'static str;

struct Parser {
    tokens: std::iter::Peekable<std::vec::IntoIter<Token>>,
    script: Script,
    /// What the next label is like, apart from its place and its text.
    label: Label,
    /// Whether the commands for the view and the speed have come to be about a later time.
    is_later: bool,
}

impl Parser {
    /// Takes the next token if `read` makes something of it.
    fn take<T>(&mut self, expected: Expected, read: impl Fn(&Token) -> Option<T>) -> Result<T, Expected> {
        let value = self.tokens.peek().and_then(read).ok_or(expected)?;
        self.tokens.next();
        Ok(value)
    }

    fn takes_word(&mut self, word: &str) -> bool {
        self.tokens.next_if(|token| token.text == word).is_some()
    }

    fn number(&mut self) -> Result<f64, Expected> {
        self.take("a number", |token| number(&token.text))
    }

    fn pair(&mut self) -> Result<[f64; 2], Expected> {
        Ok([self.number()?, self.number()?])
    }

    fn count(&mut self) -> Result<u64, Expected> {
        self.take("a whole number", |token| token.text.parse().ok())
    }

    fn positive_count(&mut self) -> Result<u64, Expected> {
        self.take("a whole number above 0", |token| token.text.parse().ok().filter(|&count| count > 0))
    }

    fn count_or_off(&mut self) -> Result<Option<u64>, Expected> {
        if self.takes_word("OFF") { Ok(None) } else { self.positive_count().map(Some) }
    }

    /// A zoom of −4 is a quarter.
    fn zoom(&mut self) -> Result<f64, Expected> {
        let zoom = self.take("a number other than 0", |token| number(&token.text).filter(|&zoom| zoom != 0.0))?;
        Ok(if zoom < 0.0 { -1.0 / zoom } else { zoom })
    }

    fn label(&mut self) -> Result<(), Expected> {
        let position = self.pair()?;
        let zoom = self.zoom()?;
        // The range of zooms in which it shows.
        while self.number().is_ok() || self.takes_word("FIXED") {}
        let text = self.take("a text in quotes", |token| token.is_quoted.then(|| token.text.replace("\\n", "\n")))?;
        if self.script.labels.len() == MOST_LABELS {
            return Err("to be one of the first 1000");
        }
        self.script.labels.push(Label { position, zoom, text, ..self.label.clone() });
        Ok(())
    }

    /// Returns whether it is a command for the view or the speed.
    fn opening_command(&mut self, command: &str) -> Result<bool, Expected> {
        match command {
            "ZOOM" | "Z" => self.script.zoom = Some(self.zoom()?),
            "X" => self.script.offset[0] = self.number()?,
            "Y" => self.script.offset[1] = self.number()?,
            "THEME" => self.script.theme = Some(self.take("a name", |token| Some(token.text.to_ascii_uppercase()))?),
            "GRID" => self.script.grid_lines = Some(!self.takes_word("OFF")),
            "AUTOFIT" => self.script.fits = !self.takes_word("OFF"),
            "GPS" => {
                let rate = self.take("a number above 0", |token| number(&token.text).filter(|&rate| rate > 0.0))?;
                self.script.steps_a_second = Some(rate);
            }
            "STEP" => self.script.step = Some(self.positive_count()?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Returns whether the command is followed.
    fn command(&mut self, command: &str) -> Result<bool, Expected> {
        match command {
            "AUTOSTART" => self.script.starts = !self.takes_word("OFF"),
            "STARTFROM" => self.script.start_from = Some(self.count()?),
            "STOP" => self.script.stop_at = self.count_or_off()?,
            "LOOP" => self.script.loop_at = self.count_or_off()?,
            "TRACK" => self.script.track = Some(self.pair()?),
            "TRACKLOOP" => {
                self.script.loop_at = Some(self.positive_count()?);
                self.script.track = Some(self.pair()?);
            }
            "LABEL" => self.label()?,
            "LABELSIZE" => self.label.size = self.number()?,
            "LABELT" if self.takes_word("ALL") => self.label.shown = Label::default().shown,
            "LABELT" => self.label.shown = [self.count()?, self.count()?],
            "LABELTRACK" if self.takes_word("FIXED") => self.label.velocity = [0.0; 2],
            "LABELTRACK" => self.label.velocity = self.pair()?,
            "T" if self.takes_word("0") => {}
            "T" | "PAUSE" | "POI" => {
                self.is_later = true;
                return Ok(false);
            }
            _ if self.is_later => return Ok(false),
            _ => return self.opening_command(command),
        }
        Ok(true)
    }
}

impl Script {
    pub fn of(info: &Info) -> Script {
        let tokens = tokens(info).into_iter().peekable();
        let mut parser = Parser { tokens, script: Script::default(), label: Label::default(), is_later: false };
        while let Some(Token { text, is_quoted, .. }) = parser.tokens.next() {
            // Anything else is an argument of a command that is not followed.
            let is_command = text.starts_with(|c: char| c.is_ascii_uppercase()) && !text.contains(char::is_lowercase);
            if is_quoted || !is_command {
                continue;
            }
            if TAKE_A_WORD.contains(&&*text) {
                parser.tokens.next();
            }
            match parser.command(&text) {
                Ok(true) => {}
                Ok(false) => list(&mut parser.script.passed_over, quoted(&text).replace('\'', "")),
                Err(expected) => list(&mut parser.script.faults, format!("{text} needs {expected}")),
            }
        }
        parser.script
    }
}
