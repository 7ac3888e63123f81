//! The `@COLORS` and `@NAMES` sections. As in Golly, a line that says nothing of the rule's states is passed over.

use super::file::{Sections, words};
use super::icons;
use crate::error::Result;
use crate::rule::{Colour, Looks};

const BACKGROUND: Colour = [48, 48, 48];
const LONGEST_NAME: usize = 60;

/// Colours that run evenly over all states but 0.
fn spread(colours: &mut [Colour], from: &[u8], to: &[u8]) {
    let steps = (colours.len() as i32 - 2).max(1);
    for (step, colour) in (0..).zip(&mut colours[1..]) {
        *colour = std::array::from_fn(|at| {
            (i32::from(from[at]) + (i32::from(to[at]) - i32::from(from[at])) * step / steps) as u8
        });
    }
}

pub fn read(sections: &Sections, states: u16) -> Result<Looks> {
    let mut colours = vec![BACKGROUND; states.into()];
    let mut names = vec![String::new(); states.into()];
    spread(&mut colours, &[255, 0, 0], &[255, 255, 0]);
    if let Some(section) = &sections.colours {
        section.each_statement(|line| {
            let numbers: Vec<u8> = words(line).map_while(|word| word.parse::<u8>().ok()).take(6).collect();
            match numbers[..] {
                [_, _, _, _, _, _] => spread(&mut colours, &numbers[..3], &numbers[3..]),
                [state, red, green, blue, ..] if u16::from(state) < states => {
                    colours[usize::from(state)] = [red, green, blue];
                }
                _ => {}
            }
            Ok(())
        })?;
    }
    if let Some(section) = &sections.names {
        section.each_line(|line| {
            let (state, text) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            if let Some(name) = state.parse().ok().and_then(|state: usize| names.get_mut(state)) {
                *name = text.trim().chars().filter(|c| !c.is_control()).take(LONGEST_NAME).collect();
            }
            Ok(())
        })?;
    }
    let icons = sections.icons.as_ref().map_or(Ok(Vec::new()), |section| icons::read(section, &colours))?;
    Ok(Looks { colours, names, icons })
}
