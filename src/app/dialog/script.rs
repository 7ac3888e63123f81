//! A script's questions.

use super::{modal, takes_enter};
use crate::app::common::Common;
use crate::app::widgets::{field, problem};
use crate::script::Question;
use crate::session::OnScript;
use egui::text::{CCursor, CCursorRange};
use egui::{Button, Context, Ui};

pub struct ScriptDialog {
    title: String,
    question: Question,
    typed: String,
    /// Whether the field has been shown. Its text is selected at first, so that typing replaces it.
    is_shown: bool,
    /// What is wrong with the path that was last entered.
    warning: Option<&'static str>,
}

const MISSING: &str = "There is no such file or folder.";
const EXISTS: &str = "That file exists. Enter it again to replace it.";

impl ScriptDialog {
    pub fn new(question: Question, common: &Common) -> ScriptDialog {
        let (title, typed) = match &question {
            Question::Text { title, initial, .. } => (title.clone(), initial.clone()),
            Question::Path { title, folder, name, .. } => (title.clone(), folder.join(name).to_string_lossy().into()),
            Question::SaveChanges { query, .. } => (query.clone(), String::new()),
            Question::Note { .. } => Default::default(),
        };
        let title =
            if title.is_empty() { common.overview.script.clone().unwrap_or("The script".into()) } else { title };
        ScriptDialog { title, question, typed, is_shown: false, warning: None }
    }

    fn show_field(&mut self, ui: &mut Ui, label: &str) {
        let field = ui.horizontal(|ui| field(ui, label, &mut self.typed, f32::INFINITY)).inner;
        field.request_focus();
        self.warning.take_if(|_| field.changed());
        if !std::mem::replace(&mut self.is_shown, true) {
            let mut state = egui::TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
            let all = CCursorRange::two(CCursor::new(0), CCursor::new(self.typed.chars().count()));
            state.cursor.set_char_range(Some(all));
            state.store(ui.ctx(), field.id);
        }
        self.warning.iter().for_each(|warning| problem(ui, warning));
    }

    /// Returns `None` if it is cancelled, and otherwise the answer once there is one.
    fn ui(&mut self, ui: &mut Ui) -> Option<Option<String>> {
        let text = match &self.question {
            Question::Text { prompt: text, .. } | Question::Note { text, .. } | Question::SaveChanges { text, .. } => {
                text
            }
            Question::Path { .. } => "",
        };
        let height = ui.ctx().content_rect().height() / 2.0;
        egui::ScrollArea::vertical().max_height(height).show(ui, |ui| ui.label(text));
        let mut buttons = vec![("OK", None)];
        let mut can_cancel = true;
        match self.question {
            Question::Text { .. } => self.show_field(ui, "Answer"),
            Question::Path { .. } => self.show_field(ui, "Path"),
            Question::Note { can_cancel: can, .. } => can_cancel = can,
            Question::SaveChanges { .. } => buttons = vec![("Save", Some("yes")), ("Don't save", Some("no"))],
        }
        let row = ui.horizontal(|ui| {
            let mut chosen = None;
            for (index, (label, answer)) in buttons.into_iter().enumerate() {
                if ui.add(Button::new(label).selected(index == 0)).clicked() || index == 0 && takes_enter(ui) {
                    chosen = Some(answer.unwrap_or(&self.typed).to_owned());
                }
            }
            (!can_cancel || !ui.button("Cancel").clicked()).then_some(chosen)
        });
        row.inner
    }

    /// A path that is missing, or that would be replaced, is not given at once.
    fn checked(&mut self, answer: String) -> Option<String> {
        let Question::Path { folder, must_exist, .. } = &self.question else { return Some(answer) };
        let path = folder.join(answer.trim());
        self.warning = match must_exist {
            true => (!path.exists()).then_some(MISSING),
            false => (path.is_file() && self.warning.is_none()).then_some(EXISTS),
        };
        self.warning.is_none().then(|| path.to_string_lossy().into())
    }

    pub(super) fn show(mut self: Box<Self>, context: &Context, common: &mut Common) -> Option<Box<Self>> {
        let answer = match modal(context, &self.title.clone(), |ui| self.ui(ui)).flatten() {
            Some(chosen) => match chosen.and_then(|answer| self.checked(answer)) {
                Some(answer) => Some(answer),
                None => return Some(self),
            },
            None => matches!(self.question, Question::Note { can_cancel: false, .. }).then(String::new),
        };
        common.send(OnScript::Answer(answer));
        None
    }
}
