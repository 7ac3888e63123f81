//! The toolbar above the grid, and the status line below it.

use super::Workbench;
use super::action::Action;
use super::canvas::Tool;
use super::panels::Panel;
use super::style::colour;
use crate::count;
use crate::rule::{Marks, Orientation};
use crate::session::Command;
use egui::{Align, Button, Layout, RichText, Ui};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// The timeline has this many stops, or one for each generation if that is fewer.
const TIMELINE_STOPS: u32 = 100_000;

impl Workbench {
    pub(super) fn button(&mut self, ui: &mut Ui, label: &str, hint: &str, action: Action) {
        if ui.button(label).on_hover_text(hint).clicked() {
            self.act(action);
        }
    }

    pub(super) fn toggle(&mut self, ui: &mut Ui, on: bool, label: &str, hint: &str, action: Action) {
        if ui.selectable_label(on, label).on_hover_text(hint).clicked() {
            self.act(action);
        }
    }

    fn item(&mut self, ui: &mut Ui, enabled: bool, label: &str, keys: &str, action: Action) {
        if ui.add_enabled(enabled, Button::new(label).shortcut_text(keys)).clicked() {
            self.act(action);
        }
    }

    fn file_menu(&mut self, ui: &mut Ui) {
        self.item(ui, true, "Clear the world", "Ctrl+N", Action::Do(Command::New));
        self.item(ui, true, "New soup", "R", Action::Reseed);
        self.item(ui, true, "Open…", "Ctrl+O", Action::Open);
        ui.add_enabled_ui(!self.settings.recent.is_empty(), |ui| {
            ui.menu_button("Open recent", |ui| {
                for path in self.settings.recent.clone() {
                    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                    self.button(ui, &name, &path.display().to_string(), Action::Do(Command::Open(path)));
                }
            });
        });
        ui.separator();
        self.item(ui, true, "Save", "Ctrl+S", Action::Save);
        self.item(ui, true, "Save as…", "Ctrl+Shift+S", Action::SaveAs);
        ui.separator();
        self.item(ui, true, "Quit", "Ctrl+Q", Action::Quit);
    }

    fn edit_menu(&mut self, ui: &mut Ui) {
        let selected = self.canvas.selection.is_some();
        self.item(ui, self.status.can_undo, "Undo", "Ctrl+Z", Action::Do(Command::Undo));
        self.item(ui, self.status.can_redo, "Redo", "Ctrl+Shift+Z", Action::Do(Command::Redo));
        ui.separator();
        self.item(ui, true, "Select all", "Ctrl+A", Action::SelectAll);
        self.item(ui, selected, "Cut", "Ctrl+X", Action::Cut);
        self.item(ui, selected, "Copy", "Ctrl+C", Action::Copy);
        self.item(ui, true, "Paste", "Ctrl+V", Action::Paste);
        self.item(ui, selected, "Delete", "Delete", Action::Delete);
        ui.separator();
        self.item(ui, selected, "Rotate clockwise", ">", Action::Orient(Orientation::CLOCKWISE));
        self.item(ui, selected, "Rotate anticlockwise", "<", Action::Orient(Orientation::ANTICLOCKWISE));
        self.item(ui, selected, "Flip left-right", "X", Action::Orient(Orientation::FLIP_X));
        self.item(ui, selected, "Flip top-bottom", "Y", Action::Orient(Orientation::FLIP_Y));
        self.item(ui, selected, "Fill at random", "Ctrl+5", Action::Fill);
        ui.separator();
        let (is_on, can_be) = (self.status.rule.is_marked(), self.status.rule.with_marks(Marks::History).is_some());
        self.item(
            ui,
            can_be,
            if is_on { "Turn history off" } else { "Turn history on" },
            "Alt+H",
            Action::Do(Command::ToggleHistory),
        );
    }

    /// The state to draw with, and a list of all of them with their colours and names.
    fn pen_menu(&mut self, ui: &mut Ui) {
        let (rule, palette) = (self.status.rule.clone(), self.theme().palette_for(&self.status.rule));
        let swatch = |state: u8| RichText::new("    ").background_color(colour(palette.state(state, &rule)));
        let name = |state: u8| rule.looks().map_or("", |looks| &looks.names[usize::from(state)]);
        let pen = self.canvas.pen;
        let menu = ui.menu_button((swatch(pen), pen.to_string()), |ui| {
            egui::ScrollArea::vertical().max_height(480.0).show(ui, |ui| {
                for state in (1..rule.states()).map(|state| state as u8) {
                    if ui
                        .add(Button::new((swatch(state), format!("{state} {}", name(state)))).selected(state == pen))
                        .clicked()
                    {
                        self.canvas.picked(state);
                    }
                }
            });
        });
        menu.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "The state to draw"));
        menu.response.on_hover_text(format!("The state to draw: {pen} {}", name(pen)));
    }

    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        ui.add_space(3.0);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.menu_button("File", |ui| self.file_menu(ui));
            ui.menu_button("Edit", |ui| self.edit_menu(ui));
            ui.separator();
            let moving = self.status.running || self.status.heading_for.is_some();
            let run = Button::new(if moving { "Pause" } else { "Run" }).selected(true).min_size(egui::vec2(60.0, 0.0));
            if ui.add(run).on_hover_text("Enter").clicked() {
                self.act(Action::Do(Command::ToggleRun));
            }
            self.button(ui, "Reset", "Back to the first generation (Ctrl+R)", Action::Do(Command::Reset));
            self.button(ui, "Back", "One generation back (Backspace)", Action::Do(Command::Back));
            self.button(ui, "Step", "One step at this speed (Tab); Space is one generation", Action::Do(Command::Step));
            ui.separator();
            self.button(ui, "−", "Slower (-)", Action::Do(Command::Slower));
            ui.add_sized([76.0, 20.0], egui::Label::new(self.status.speed.to_string()));
            self.button(ui, "+", "Faster (+)", Action::Do(Command::Faster));
            self.toggle(ui, self.status.speed.flat_out, "Max", "Flat out (0)", Action::FlatOut);
            ui.separator();
            let tools = [
                (Tool::Move, "Move", "Drag to pan, click to toggle a cell (F5)"),
                (Tool::Draw, "Draw", "Draw; from a live cell, erase (F2)"),
                (Tool::Erase, "Erase", "Erase (F6)"),
                (Tool::Select, "Select", "Drag to select (F4)"),
                (Tool::Pick, "Pick", "Take a cell's state to draw with (F3)"),
            ];
            let states = self.status.rule.states();
            for (tool, label, hint) in &tools[..if states > 2 || self.canvas.tool == Tool::Pick { 5 } else { 4 }] {
                self.toggle(ui, self.canvas.tool == *tool, label, hint, Action::Use(*tool));
            }
            if states > 2 {
                self.pen_menu(ui);
            }
            ui.separator();
            self.button(ui, "Fit", "Show it all (F)", Action::Fit);
            self.toggle(ui, self.canvas.follows, "Follow", "Keep it all in view (T)", Action::Follow);
            ui.separator();
            for (panel, label, hint) in Panel::ALL {
                self.toggle(ui, self.panel == Some(panel), label, hint, Action::Toggle(panel));
            }
            self.toggle(ui, self.help, "Help", "The keys (H)", Action::Help);
        });
        ui.add_space(1.0);
    }

    fn timeline(&mut self, ui: &mut Ui) {
        let (first, last) = self.status.timeline.clone();
        let (length, now) =
            (&last - (&first).min(&last), self.status.heading_for.as_ref().unwrap_or(&self.status.generation));
        let stops = length.to_u32().map_or(TIMELINE_STOPS, |length| length.clamp(1, TIMELINE_STOPS));
        let mut stop = ((now.max(&first) - &first) * stops / (&length).max(&BigUint::from(1u8)))
            .to_u32()
            .map_or(stops, |stop| stop.min(stops));
        ui.spacing_mut().slider_width = (ui.available_width() - 10.0).max(20.0);
        let slider = ui
            .add_enabled(length.bits() > 0, egui::Slider::new(&mut stop, 0..=stops).show_value(false).smart_aim(false));
        slider.widget_info(|| egui::WidgetInfo::slider(true, stop.into(), "Timeline"));
        if slider.changed() {
            let starts = slider.drag_started() || !slider.dragged();
            self.outbox.push(Command::Scrub { generation: first + length * stop / stops, starts });
        }
    }

    fn go_to_field(&mut self, ui: &mut Ui) {
        let field = ui.add(egui::TextEdit::singleline(&mut self.go_to).hint_text("Go to…").desired_width(72.0));
        field.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "Go to generation"));
        if field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
            match count::parse(&std::mem::take(&mut self.go_to)) {
                Ok(generation) => self.outbox.push(Command::GoTo(generation)),
                Err(error) => self.complain(error.to_string()),
            }
        }
    }

    pub(super) fn status_line(&mut self, ui: &mut Ui) {
        // Each figure has a slot of its own, so that the line holds still as they change.
        fn slot(ui: &mut Ui, width: f32, name: &str, value: String) {
            ui.allocate_ui_with_layout(egui::vec2(width, 20.0), Layout::left_to_right(Align::Center), |ui| {
                ui.set_min_width(width);
                if !name.is_empty() {
                    ui.weak(name);
                }
                ui.add(egui::Label::new(RichText::new(&value)).truncate());
            });
        }
        let (status, zoom) = (&self.status, self.canvas.camera.zoom - f64::from(self.canvas.pixels_per_point).log2());
        let rate = match (&status.heading_for, self.rate()) {
            (Some(generation), _) => format!("to {}", count::brief(generation)),
            (None, Some(rate)) => format!("{} gen/s", count::metric(rate)),
            (None, None) => (if status.running { "" } else { "paused" }).into(),
        };
        let scale = match zoom {
            0.0.. => format!("{}:1", (zoom.exp2() * 10.0).round() / 10.0),
            -13.0.. => format!("1:{}", ((-zoom).exp2() * 10.0).round() / 10.0),
            _ => format!("1:2^{:.0}", -zoom),
        };
        let cell = self
            .canvas
            .hovered
            .as_ref()
            .map(|cell| status.grid.wrapped(cell))
            .map(|cell| format!("{}  {}", count::brief(cell.x), count::brief(cell.y)));
        let slots = [
            (190.0, "Generation", count::brief(&status.generation)),
            (186.0, "Population", count::brief(&self.stats.population)),
            (96.0, "", rate),
            (216.0, "", format!("{}{} · {}", status.rule, status.grid, status.engine.1.name())),
            (62.0, "", scale),
            (170.0, if cell.is_some() { "x y" } else { "" }, cell.unwrap_or_default()),
        ];
        ui.add_space(2.0);
        ui.horizontal(|ui| {
            // In a narrow window the later figures give way to the timeline.
            for (index, (width, name, value)) in slots.into_iter().enumerate() {
                if index < 2 || ui.available_width() > width + 200.0 {
                    slot(ui, width, name, value);
                }
            }
            if ui.available_width() > 140.0 {
                self.go_to_field(ui);
                self.timeline(ui);
            }
        });
    }
}
