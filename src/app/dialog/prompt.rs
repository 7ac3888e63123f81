//! The commands that take a typed number or two.

use super::{modal, takes_enter};
use crate::app::action::Action;
use crate::app::common::Common;
use crate::app::widgets::{field, problem};
use crate::count;
use crate::error::{Error, Result};
use crate::geom::Point;
use crate::session::{OnSelection, OnWorld, Time, Transform};

#[derive(Clone, Copy, Debug)]
pub enum Prompt {
    GoToGeneration,
    SetGeneration,
    GoToCell,
    Shift,
    Tile,
}

struct Wording {
    title: &'static str,
    field: &'static str,
    hint: &'static str,
    button: &'static str,
}

fn point(text: &str) -> Result<Point> {
    let [x, y] = count::parse_pair(text)?;
    Ok(Point { x, y })
}

impl Prompt {
    fn wording(self) -> Wording {
        let (title, field, button) = match self {
            Prompt::GoToGeneration => ("Go to a generation", "Generation", "Go"),
            Prompt::SetGeneration => ("Set the generation", "Generation", "Set"),
            Prompt::GoToCell => ("Go to a cell", "x and y", "Go"),
            Prompt::Shift => ("Shift by", "x and y", "Shift"),
            Prompt::Tile => ("Tile the selection", "Gap", "Tile"),
        };
        let hint = match self {
            Prompt::GoToGeneration => "Such as 1000, 1e9 or 2^40. +100 goes on from here, and -100 goes back.",
            Prompt::SetGeneration => "The cells stay as they are, and the timeline starts again from here.",
            Prompt::GoToCell => "Such as 100 -20. x counts to the right, and y down.",
            Prompt::Shift => "Such as 100 -20. It moves the paste, or else the selection, or else all the cells.",
            Prompt::Tile => {
                "Repeats the paste, or else the selected cells. The gap is one number or two; leave it empty for none."
            }
        };
        Wording { title, field, hint, button }
    }

    /// What a typed answer asks for.
    pub fn action(self, text: &str) -> Result<Action> {
        let text = text.trim();
        Ok(match self {
            Prompt::GoToGeneration if text.starts_with(['+', '-', '−']) => {
                Action::send(Time::GoBy(count::parse_signed(text)?))
            }
            Prompt::GoToGeneration => Action::send(Time::GoTo(count::parse(text)?)),
            Prompt::SetGeneration => Action::send(OnWorld::SetGeneration(count::parse(text)?)),
            Prompt::GoToCell => Action::CentreOn(point(text)?),
            Prompt::Shift => Action::send(Transform::Shift(point(text)?)),
            Prompt::Tile if text.is_empty() => Action::send(OnSelection::Tile { gap: Point::default() }),
            Prompt::Tile => {
                let gap = count::parse(text).map(|gap| Point::new(gap.clone(), gap)).or_else(|_| point(text))?;
                Action::send(OnSelection::Tile { gap })
            }
        })
    }
}

pub struct PromptDialog {
    prompt: Prompt,
    text: String,
    /// What was wrong with the text when it was last entered.
    error: Option<Error>,
}

impl PromptDialog {
    pub(super) fn new(prompt: Prompt) -> Self {
        Self { prompt, text: String::new(), error: None }
    }

    pub(super) fn show(mut self, context: &egui::Context, common: &mut Common) -> Option<Self> {
        let wording = self.prompt.wording();
        let is_entered = modal(context, wording.title, |ui| {
            let field = ui.horizontal(|ui| field(ui, wording.field, &mut self.text, f32::INFINITY)).inner;
            field.request_focus();
            self.error.take_if(|_| field.changed());
            match &self.error {
                Some(error) => problem(ui, error),
                None => _ = ui.label(egui::RichText::new(wording.hint).small().weak()),
            }
            let row = ui.horizontal(|ui| {
                let is_entered = ui.add(egui::Button::new(wording.button).selected(true)).clicked() || takes_enter(ui);
                (!ui.button("Cancel").clicked()).then_some(is_entered)
            });
            row.inner
        })??;
        if is_entered {
            match self.prompt.action(&self.text) {
                Ok(action) => {
                    common.act(Action::Dismiss);
                    common.act(action);
                    return None;
                }
                Err(error) => self.error = Some(error),
            }
        }
        Some(self)
    }
}
