//! The row above the grid. From the left: the buttons for time and speed, the tools, and the panels' buttons.

use super::action::Action;
use super::canvas::{Canvas, Tool};
use super::common::Common;
use super::icons::{self, Icon};
use super::panels::Panel;
use super::style::colour;
use super::widgets::{ButtonKind, ICON_BUTTON, entered, field, with_tooltip};
use crate::count;
use crate::engine::at_most;
use crate::session::Time;
use egui::{Align, Button, Layout, RichText, Role, Ui, WidgetInfo, vec2};

const GAP: f32 = 8.0;
const PEN_WIDTH: f32 = 30.0;
const PANEL_BUTTON_WIDTH: f32 = 27.0;
/// The room that the panels' buttons need to show their names too.
const NAMED_PANELS_WIDTH: f32 = 480.0;

#[derive(Default)]
pub struct Toolbar {
    /// The step that is being typed.
    step: String,
}

fn transport(ui: &mut Ui, common: &mut Common) {
    let (icon, name) = if common.status().is_moving() { (icons::PAUSE, "Pause") } else { (icons::RUN, "Run") };
    common.icon(ui, (icon, ButtonKind::Main), name, "Enter", Action::send(Time::ToggleRun));
    for (icon, name, hint, command) in [
        (icons::RESET, "Reset", "Back to the first generation (Ctrl+R)", Time::Reset),
        (icons::BACK, "Back", "One generation back (Backspace)", Time::Back),
        (icons::STEP, "Step", "One step at this speed (Tab). Space is one generation", Time::Step),
    ] {
        common.icon(ui, (icon, ButtonKind::Action), name, hint, Action::send(command));
    }
}

/// The state to draw with, and a list of all of them with their colours and names.
fn pen_menu(ui: &mut Ui, common: &mut Common, pen: u8) {
    let rule = common.status().rule.clone();
    let palette = common.palette();
    let swatch = |state: u8| RichText::new("    ").background_color(colour(palette.state(state, &rule)));
    let name = |state: u8| rule.looks().map_or("", |looks| &looks.names[usize::from(state)]);
    ui.spacing_mut().button_padding.x = 5.0;
    let menu = ui.menu_button(swatch(pen), |ui| {
        egui::ScrollArea::vertical().max_height(480.0).show(ui, |ui| {
            for state in (1..rule.states()).map(|state| state as u8) {
                let button = Button::new((swatch(state), format!("{state} {}", name(state))));
                if ui.add(button.selected(state == pen)).clicked() {
                    common.act(Action::Pen(state));
                }
            }
        });
    });
    menu.response.widget_info(|| WidgetInfo::labeled(Role::Button, true, "The state to draw"));
    with_tooltip(menu.response, "The state to draw", &format!("{pen} {}", name(pen)));
}

pub struct ToolButton {
    pub tool: Tool,
    icon: Icon,
    pub name: &'static str,
    pub key: &'static str,
    hint: &'static str,
}

pub const TOOLS: [ToolButton; 7] = [
    ToolButton {
        tool: Tool::Move,
        icon: icons::MOVE,
        name: "Move",
        key: "F5",
        hint: "Drag to pan, click to toggle a cell",
    },
    ToolButton { tool: Tool::Draw, icon: icons::PENCIL, name: "Draw", key: "F2", hint: "From a live cell, it erases" },
    ToolButton { tool: Tool::Erase, icon: icons::ERASER, name: "Erase", key: "F6", hint: "Drag to erase" },
    ToolButton {
        tool: Tool::Line,
        icon: icons::LINE,
        name: "Line",
        key: "F8",
        hint: "With Shift it is level, upright or diagonal",
    },
    ToolButton {
        tool: Tool::Flood,
        icon: icons::BUCKET,
        name: "Flood fill",
        key: "F9",
        hint: "On a live cell, it erases",
    },
    ToolButton {
        tool: Tool::Select,
        icon: icons::SELECT,
        name: "Select",
        key: "F4",
        hint: "Drag a selection to move it",
    },
    ToolButton {
        tool: Tool::Pick,
        icon: icons::DROPPER,
        name: "Pick",
        key: "F3",
        hint: "Take a cell's state to draw with",
    },
];

fn tools(ui: &mut Ui, common: &mut Common, canvas: &Canvas) {
    let has_states = common.status().rule.states() > 2;
    let stroke = ui.visuals().widgets.noninteractive.bg_stroke;
    egui::Frame::new().fill(ui.visuals().extreme_bg_color).stroke(stroke).corner_radius(5.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for ToolButton { tool, icon, name, key, hint } in TOOLS {
            if tool != Tool::Pick || has_states || canvas.tool == tool {
                common.icon(
                    ui,
                    (icon, ButtonKind::Switch(canvas.tool == tool)),
                    name,
                    &format!("{hint} ({key})"),
                    Action::Use(tool),
                );
            }
        }
    });
    if has_states {
        pen_menu(ui, common, canvas.pen);
    }
}

/// A panel's button is underlined while it is open.
fn panel_buttons(ui: &mut Ui, common: &mut Common, open: Option<Panel>) {
    let is_named = ui.available_width() >= NAMED_PANELS_WIDTH;
    ui.spacing_mut().item_spacing.x = 0.0;
    for (panel, icon, name, hint) in Panel::ALL.into_iter().rev() {
        let font = egui::TextStyle::Button.resolve(ui.style());
        let label = is_named.then(|| ui.painter().layout_no_wrap(name.into(), font, egui::Color32::PLACEHOLDER));
        let width = PANEL_BUTTON_WIDTH + label.as_ref().map_or(0.0, |label| label.size().x + 8.0);
        let (frame, response) = ui.allocate_exact_size(vec2(width, ICON_BUTTON.y), egui::Sense::click());
        let is_open = open == Some(panel);
        let accent = colour(common.theme().palette().accent);
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_open, name));
        let ink = if is_open { accent } else { ui.style().interact(&response).fg_stroke.color };
        icons::paint(ui.painter(), icon, frame.with_max_x(frame.left() + PANEL_BUTTON_WIDTH), ink);
        if let Some(label) = label {
            ui.painter().galley(
                frame.left_center() + vec2(PANEL_BUTTON_WIDTH - 1.0, -label.size().y / 2.0),
                label,
                ink,
            );
        }
        if is_open || response.hovered() {
            ui.painter().hline(frame.x_range().shrink(2.0), frame.bottom() + 2.0, egui::Stroke::new(2.0, ink));
        }
        if with_tooltip(response, name, hint).clicked() {
            common.act(Action::Toggle(panel));
        }
    }
}

impl Toolbar {
    fn step_field(&mut self, ui: &mut Ui, common: &mut Common) {
        let field = ui.horizontal(|ui| field(ui, "Generations a step", &mut self.step, 70.0)).inner;
        if entered(&field) {
            common.act(match count::parse(&std::mem::take(&mut self.step)) {
                Ok(step) => Action::send(Time::SetSpeed(common.status().speed.with_step(at_most(&step, u64::MAX)))),
                Err(error) => Action::Complain(error.to_string()),
            });
            ui.close();
        } else {
            field.request_focus();
        }
    }

    fn speed(&mut self, ui: &mut Ui, common: &mut Common) {
        let speed = common.status().speed;
        common.icon(ui, (icons::MINUS, ButtonKind::Action), "Slower", "-", Action::send(Time::Slower));
        let button = Button::new(speed.to_string()).frame(false).truncate();
        let button = ui.add_sized([70.0, ICON_BUTTON.y], button);
        egui::Popup::menu(&button)
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
            .show(|ui| self.step_field(ui, common));
        with_tooltip(button, &speed.to_string(), "Click to type the generations in a step");
        common.icon(ui, (icons::PLUS, ButtonKind::Action), "Faster", "+", Action::send(Time::Faster));
        common.icon(
            ui,
            (icons::BOLT, ButtonKind::Switch(speed.flat_out)),
            "Flat out",
            "As fast as it goes (0)",
            Action::send(Time::ToggleFlatOut),
        );
    }

    pub fn ui(&mut self, ui: &mut Ui, common: &mut Common, canvas: &Canvas, open: Option<Panel>) {
        let row = vec2(ui.available_width(), ICON_BUTTON.y + 2.0);
        let layout = Layout::left_to_right(Align::Center);
        let tools_width = TOOLS.len() as f32 * ICON_BUTTON.x + PEN_WIDTH;
        let panels_width = PANEL_BUTTON_WIDTH * Panel::ALL.len() as f32;
        let show_panels = |ui: &mut Ui, common: &mut Common| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| panel_buttons(ui, common, open));
        };
        ui.spacing_mut().item_spacing.x = 2.0;
        let first = ui.allocate_ui_with_layout(row, layout, |ui| {
            transport(ui, common);
            ui.add_space(GAP);
            self.speed(ui, common);
            ui.add_space(GAP);
            // With large text or in a tiny window, the rest takes a second row.
            let has_room = ui.available_width() >= panels_width + tools_width;
            if has_room {
                tools(ui, common, canvas);
                view_buttons(ui, common, canvas, panels_width);
                show_panels(ui, common);
            } else {
                view_buttons(ui, common, canvas, 0.0);
            }
            has_room
        });
        if !first.inner {
            ui.allocate_ui_with_layout(row, layout, |ui| {
                tools(ui, common, canvas);
                show_panels(ui, common);
            });
        }
        ui.add_space(1.0);
    }
}

/// Fit and Follow are in a menu too, so they give way if `reserved` points would not be left.
fn view_buttons(ui: &mut Ui, common: &mut Common, canvas: &Canvas, reserved: f32) {
    if ui.available_width() >= reserved + 2.0 * (ICON_BUTTON.x + 2.0) + GAP {
        ui.add_space(GAP);
        common.icon(ui, (icons::FIT, ButtonKind::Action), "Fit", "Show it all (F)", Action::Fit);
        let follows = ButtonKind::Switch(canvas.view.follows);
        common.icon(ui, (icons::TARGET, follows), "Follow", "Keep it all in view (T)", Action::Follow);
    }
}
