//! Colours. `shaders/draw.wgsl` mixes them the same way for the window as [`Palette`] does for files.

pub use crate::rule::Colour;
use crate::rule::Rule;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Theme {
    #[default]
    Night,
    Classic,
    Paper,
    ColourSafe,
}

/// What a cell's colour shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Colouring {
    State,
    /// How long a cell has lived.
    Age,
    /// How lately a dead cell lived.
    #[default]
    Trail,
    /// Whether a cell is about to be born or to die.
    Change,
}

impl Colouring {
    pub const ALL: [Colouring; 4] = [Colouring::State, Colouring::Age, Colouring::Trail, Colouring::Change];

    pub fn name(self) -> &'static str {
        match self {
            Colouring::State => "state",
            Colouring::Age => "age",
            Colouring::Trail => "trail",
            Colouring::Change => "change",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Palette {
    pub dead: Colour,
    pub alive: Colour,
    /// Halfway from dead to alive, for densities. Also old cells and fresh trails.
    pub middle: Colour,
    /// The first and the last of a Generations rule's dying states.
    pub dying: [Colour; 2],
    pub lines: Colour,
    /// Every tenth line. Where that can be no stronger than the others, it is wider.
    pub bold: Colour,
    /// Cells that are about to be born, and about to die.
    pub born: Colour,
    pub doomed: Colour,
    /// Beyond a bounded grid.
    pub outside: Colour,
    /// Selections and previews.
    pub accent: Colour,
}

const fn rgb(hex: u32) -> Colour {
    [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8]
}

impl Theme {
    pub const ALL: [Theme; 4] = [Theme::Night, Theme::Classic, Theme::Paper, Theme::ColourSafe];

    pub fn name(self) -> &'static str {
        match self {
            Theme::Night => "night",
            Theme::Classic => "classic",
            Theme::Paper => "paper",
            Theme::ColourSafe => "colour-safe",
        }
    }

    pub fn is_dark(self) -> bool {
        matches!(self, Theme::Night | Theme::ColourSafe)
    }

    pub fn palette(self) -> Palette {
        let [dead, alive, middle, first, last, lines, outside, accent] = match self {
            Theme::Night => [0x0b0f1a, 0xd9fff0, 0x1f9fb5, 0xffa94d, 0x6b2a6e, 0x1d2538, 0x1a1d26, 0xffc857],
            Theme::Classic => [0xffffff, 0x0000ff, 0x8c9cff, 0xe03131, 0xffd8a8, 0x000000, 0xd0d4da, 0x0b8a3c],
            Theme::Paper => [0xffffff, 0x000000, 0x8a8a8a, 0x666666, 0xd8d8d8, 0xd4d4d4, 0xdedede, 0xd9480f],
            // From Okabe and Ito's palette. The colours differ in lightness too, so no hue is needed.
            Theme::ColourSafe => [0x000000, 0xf0e442, 0x0072b2, 0x56b4e9, 0x00456b, 0x2e2e2e, 0x262626, 0xffffff],
        }
        .map(rgb);
        let [bold, born, doomed] = match self {
            Theme::Night => [0x3e4c6c, 0x1c6b45, 0xff7a6b],
            Theme::Classic => [0x000000, 0xa5e8b0, 0xe03131],
            Theme::Paper => [0x9a9a9a, 0xbfe5c6, 0xc92a2a],
            Theme::ColourSafe => [0x555555, 0x005a8c, 0xd55e00],
        }
        .map(rgb);
        Palette { dead, alive, middle, dying: [first, last], lines, bold, born, doomed, outside, accent }
    }

    /// A palette with no hue, which is dark if the theme is.
    pub fn greys(self) -> Palette {
        if !self.is_dark() {
            return Theme::Paper.palette();
        }
        let [dead, alive, middle, first, last, lines, bold, outside] =
            [0x10, 0xff, 0x88, 0xb8, 0x58, 0x26, 0x48, 0x1e].map(|grey| [grey; 3]);
        Palette { dead, alive, middle, dying: [first, last], lines, bold, outside, ..self.palette() }
    }

    /// The palette for a rule. One with colours of its own has its own background too, and the rest must suit that.
    pub fn palette_for(self, rule: &Rule) -> Palette {
        rule.looks().map_or_else(|| self.palette(), |looks| self.palette_on(looks.colours[0]))
    }

    /// See [`Look::own_colours`](super::Look::own_colours).
    pub fn palette_with(self, [dead, alive, first, last]: [Colour; 4]) -> Palette {
        Palette { alive, middle: mix(dead, alive, 0.5), dying: [first, last], ..self.palette_on(dead) }
    }

    fn palette_on(self, dead: Colour) -> Palette {
        let is_dark = dead.iter().map(|&channel| u32::from(channel)).sum::<u32>() < 3 * 128;
        let (other, contrast) = if is_dark { (Theme::Night, [255; 3]) } else { (Theme::Paper, [0; 3]) };
        let base = if is_dark == self.is_dark() { self } else { other }.palette();
        Palette { dead, lines: mix(dead, contrast, 0.1), bold: mix(dead, contrast, 0.22), ..base }
    }
}

fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    std::array::from_fn(|channel| {
        (f32::from(from[channel]) * (1.0 - share) + f32::from(to[channel]) * share).round() as u8
    })
}

impl Palette {
    pub fn state(&self, state: u8, rule: &Rule) -> Colour {
        match (state, rule.looks()) {
            (_, Some(looks)) => looks.colours[usize::from(state)],
            (0, _) => self.dead,
            (1, _) => self.alive,
            _ => mix(self.dying[0], self.dying[1], f32::from(state - 2) / f32::from(rule.states().max(4) - 3)),
        }
    }

    /// The width of every tenth line, in ordinary lines.
    pub fn bold_width(&self) -> u32 {
        if self.bold == self.lines { 2 } else { 1 }
    }

    pub fn toned(&self, tone: f32) -> Colour {
        if tone < 0.5 {
            mix(self.dead, self.middle, 2.0 * tone)
        } else {
            mix(self.middle, self.alive, 2.0 * tone - 1.0)
        }
    }
}
