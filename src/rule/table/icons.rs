//! The `@ICONS` section: pictures in XPM, or the name of a shape.

use super::file::{Section, number};
use crate::error::{Error, Result, quoted};
use crate::rule::looks::{Colour, ICON_SIDE, Pixel};
use rustc_hash::FxHashMap;

/// Whether a point is inside, with x and y from −1 to 1.
type Outline = fn(f32, f32) -> bool;

fn arrow(along: f32, across: f32) -> bool {
    (along >= 0.0 && along + across.abs() <= 0.95) || ((-0.9..0.0).contains(&along) && across.abs() <= 0.3)
}

const SHAPES: [(&str, Outline); 9] = [
    ("square", |_, _| true),
    ("circles", |x, y| x.hypot(y) <= 0.9),
    ("diamonds", |x, y| x.abs() + y.abs() <= 1.0),
    ("hexagons", |x, y| x.abs().max(y.abs()).max((x - y).abs()) <= 0.95),
    ("triangles", |x, y| x < y),
    ("east", arrow),
    ("west", |x, y| arrow(-x, y)),
    ("south", |x, y| arrow(y, x)),
    ("north", |x, y| arrow(-y, x)),
];

fn shape(name: &str) -> Option<Outline> {
    SHAPES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, outline)| outline)
}

fn icon(pixel: impl Fn(usize, usize) -> Pixel) -> Vec<Pixel> {
    (0..ICON_SIDE * ICON_SIDE).map(|at| pixel(at % ICON_SIDE, at / ICON_SIDE)).collect()
}

fn drawn(outline: Outline, [red, green, blue]: Colour) -> Vec<Pixel> {
    let centred = |at: usize| (2 * at + 1) as f32 / ICON_SIDE as f32 - 1.0;
    icon(|x, y| [red, green, blue, if outline(centred(x), centred(y)) { 255 } else { 0 }])
}

/// One XPM picture: icons of one size, stacked from that of state 1.
struct Stack<'a> {
    side: usize,
    rows: usize,
    /// The characters that stand for a pixel.
    width: usize,
    colours_to_come: u32,
    palette: FxHashMap<&'a [u8], Colour>,
    pixels: Vec<Colour>,
}

impl<'a> Stack<'a> {
    fn new(header: &str) -> Result<Self> {
        let mut words = header.split_whitespace();
        let mut next = |what: &str, most: u32| number(words.next().unwrap_or_default(), what, 1..=most);
        let side = next("an icon's width", 256)? as usize;
        let rows = next("the icons' height", 1 << 16)? as usize;
        let colours_to_come = next("the number of colours", 1 << 16)?;
        let width = next("the characters in a pixel", 2)? as usize;
        if !rows.is_multiple_of(side) {
            return Err(Error::input("the icons' height must be a multiple of their width"));
        }
        Ok(Stack { side, rows, width, colours_to_come, palette: FxHashMap::default(), pixels: Vec::new() })
    }

    fn is_whole(&self) -> bool {
        self.pixels.len() == self.side * self.rows
    }

    fn add(&mut self, line: &'a str) -> Result<()> {
        if self.colours_to_come > 0 {
            let (code, rest) = line.split_at_checked(self.width).unwrap_or_default();
            let digits = rest
                .rsplit_once('#')
                .map(|(_, digits)| digits.trim())
                .filter(|digits| digits.is_ascii() && [6, 12].contains(&digits.len()));
            let channel = |at: usize| u8::from_str_radix(&digits?[at * digits?.len() / 3..][..2], 16).ok();
            let colour = match [0, 1, 2].map(channel) {
                [Some(red), Some(green), Some(blue)] => [red, green, blue],
                _ if rest.to_ascii_lowercase().ends_with("none") => [0; 3],
                _ => {
                    return Err(Error::input(format!(
                        "an icon's colour reads like \"A c #FF8000\", not {}",
                        quoted(line)
                    )));
                }
            };
            self.colours_to_come -= 1;
            self.palette.insert(code.as_bytes(), colour);
        } else if line.len() != self.side * self.width {
            return Err(Error::input(format!("a row of these icons needs {} characters", self.side * self.width)));
        } else if !self.is_whole() {
            for code in line.as_bytes().chunks(self.width) {
                let unknown =
                    || Error::input(format!("the pixel {} has no colour", quoted(&String::from_utf8_lossy(code))));
                self.pixels.push(*self.palette.get(code).ok_or_else(unknown)?);
            }
        }
        Ok(())
    }

    /// Black is clear, and icons that are all grey take their state's colour. The last stands for any that are missing.
    fn icon(&self, state: usize, [red, green, blue]: Colour) -> Vec<Pixel> {
        let is_grey = self.palette.values().all(|colour| *colour == [colour[0]; 3]);
        let top = ((state - 1) * self.side).min(self.rows - self.side);
        let scaled = |at: usize| (2 * at + 1) * self.side / (2 * ICON_SIDE);
        icon(|x, y| match self.pixels[(top + scaled(y)) * self.side + scaled(x)] {
            [level, ..] if is_grey => [red, green, blue, level],
            [0, 0, 0] => [0; 4],
            [red, green, blue] => [red, green, blue, 255],
        })
    }
}

/// An icon for each state, made from the largest that the section has; or none.
pub fn read(section: &Section, colours: &[Colour]) -> Result<Vec<Vec<Pixel>>> {
    let mut stacks = Vec::<Stack>::new();
    let mut outlines = vec![None; colours.len()];
    let mut is_open = false;
    section.each_line(|line| {
        let quote = line.strip_prefix('"').map(|rest| rest.rsplit_once('"').map_or(rest, |(quote, _)| quote));
        match (quote, stacks.last_mut().filter(|_| is_open), line.split_once(' ')) {
            (Some(quote), Some(stack), _) => stack.add(quote)?,
            (Some(quote), None, _) => {
                stacks.push(Stack::new(quote)?);
                is_open = true;
            }
            (None, ..) if line.eq_ignore_ascii_case("XPM") => is_open = false,
            (None, _, None) if shape(line).is_some() => outlines.fill(shape(line)),
            (None, _, Some((state, name))) if section.tag == "SHAPES" => {
                state
                    .parse()
                    .ok()
                    .and_then(|state: usize| outlines.get_mut(state))
                    .into_iter()
                    .for_each(|outline| *outline = shape(name));
            }
            _ => {}
        }
        Ok(())
    })?;
    if !stacks.iter().all(Stack::is_whole) {
        return Err(section.blame(Error::input("the icons have fewer rows than their first line says")));
    }
    let largest = stacks.iter().max_by_key(|stack| stack.side);
    let of_state = |(state, &colour): (usize, &Colour)| match largest {
        _ if state == 0 => icon(|_, _| [0; 4]),
        Some(stack) => stack.icon(state, colour),
        None => drawn(outlines[state].unwrap_or(SHAPES[0].1), colour),
    };
    let has_any = largest.is_some() || outlines.iter().any(Option::is_some);
    Ok(colours.iter().enumerate().filter(|_| has_any).map(of_state).collect())
}
