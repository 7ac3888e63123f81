//! The controls that the bars and panels share.

use super::action::Action;
use super::common::Common;
use super::icons::{self, Icon};
use egui::{Button, Color32, Response, RichText, Role, Sense, Ui, WidgetInfo, vec2};

pub const ICON_BUTTON: egui::Vec2 = vec2(25.0, 26.0);

/// How an icon's button looks, which tells what kind of thing it is.
#[derive(Clone, Copy, PartialEq)]
pub enum ButtonKind {
    /// It does something once: a raised button.
    Action,
    /// It is on or off: flat, and filled when on.
    Switch(bool),
    /// The most used button: always filled.
    Main,
}

/// `name` is for tests and screen readers, and opens the tooltip.
pub fn icon_button(ui: &mut Ui, icon: Icon, kind: ButtonKind, name: &str, hint: &str) -> Response {
    let size = if kind == ButtonKind::Main { ICON_BUTTON + vec2(8.0, 0.0) } else { ICON_BUTTON };
    let (frame, response) = ui.allocate_exact_size(size, Sense::click());
    let is_on = matches!(kind, ButtonKind::Main | ButtonKind::Switch(true));
    response
        .widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), kind == ButtonKind::Switch(true), name));
    let look = ui.style().interact_selectable(&response, is_on);
    let is_flat = kind == ButtonKind::Switch(false) && !response.hovered();
    ui.painter().rect_filled(frame, 4.0, if is_flat { Color32::TRANSPARENT } else { look.weak_bg_fill });
    icons::paint(ui.painter(), icon, frame, look.fg_stroke.color);
    with_tooltip(response, name, hint)
}

pub fn with_tooltip(response: Response, name: &str, hint: &str) -> Response {
    response.on_hover_ui(|ui| {
        ui.set_max_width(280.0);
        ui.label(RichText::new(name).strong());
        if !hint.is_empty() {
            ui.label(hint);
        }
    })
}

impl Common {
    pub fn icon(&mut self, ui: &mut Ui, (icon, kind): (Icon, ButtonKind), name: &str, hint: &str, action: Action) {
        if icon_button(ui, icon, kind, name, hint).clicked() {
            self.act(action);
        }
    }

    pub fn button(&mut self, ui: &mut Ui, label: &str, hint: &str, action: Action) {
        if ui.button(label).on_hover_text(hint).clicked() {
            self.act(action);
        }
    }
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    ui.heading(title);
}

/// A labelled text field on one line.
pub fn field(ui: &mut Ui, name: &str, text: &mut String, width: f32) -> Response {
    let label = ui.label(name);
    ui.add(egui::TextEdit::singleline(text).desired_width(width).char_limit(1000)).labelled_by(label.id)
}

/// Any other control, on a line with its label.
pub fn labelled(ui: &mut Ui, name: &str, control: impl egui::Widget) -> Response {
    let row = ui.horizontal(|ui| {
        let label = ui.label(name);
        ui.add(control).labelled_by(label.id)
    });
    row.inner
}

/// Whether Enter has just been pressed in a field.
pub fn entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(egui::Key::Enter))
}

/// A row of choices.
pub fn choices<T: PartialEq + Copy>(
    ui: &mut Ui,
    value: &mut T,
    all: impl IntoIterator<Item = (T, impl Into<egui::WidgetText>)>,
) -> bool {
    let before = *value;
    ui.horizontal_wrapped(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (4.0, 5.0);
        for (choice, name) in all {
            if ui.add(Button::new(name).selected(*value == choice)).clicked() {
                *value = choice;
            }
        }
    });
    *value != before
}

pub fn problem(ui: &mut Ui, error: impl ToString) {
    ui.colored_label(ui.visuals().error_fg_color, error.to_string());
}

/// `12 × 7`.
pub fn dimensions(area: &crate::geom::Rect) -> String {
    format!("{} × {}", crate::count::brief(area.width()), crate::count::brief(area.height()))
}
