//! What floats over the grid: messages, the hint, help, the minimap and the population graph.

use super::action::Action;
use super::style::{card, colour};
use super::{Workbench, keys};
use crate::count;
use crate::geom::{Point, Rect};
use crate::session::{Command, recovery};
use egui::{Align2, Context, RichText, Ui, vec2};
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;
use std::time::Instant;

const MARGIN: f32 = 12.0;
const MINIMAP_SIDE: f32 = 150.0;
const HINT: &str = "Enter runs or pauses   ·   wheel zooms   ·   drag pans   ·   click toggles a cell   ·   F fits   ·   H shows all keys";

/// A card at one of the canvas's corners or sides.
fn float(context: &Context, name: &str, canvas: egui::Rect, place: Align2, contents: impl FnOnce(&mut Ui)) {
    let area = egui::Area::new(egui::Id::unique(name))
        .pivot(place)
        .fixed_pos(place.pos_in_rect(&canvas.shrink(MARGIN)))
        .constrain_to(canvas);
    area.fade_in(false).interactable(name != "hint").show(context, |ui| card(ui.style()).show(ui, contents));
}

impl Workbench {
    pub(super) fn overlays(&mut self, context: &Context, canvas: egui::Rect) {
        self.messages.retain(|message| message.until.is_none_or(|until| until > Instant::now()));
        if let Some(until) = self.messages.iter().filter_map(|message| message.until).min() {
            context.request_repaint_after(until.saturating_duration_since(Instant::now()));
        }
        if !self.messages.is_empty() || !self.recoveries.is_empty() {
            float(context, "messages", canvas, Align2::CENTER_TOP, |ui| {
                self.message_list(ui, (canvas.width() - 60.0).clamp(50.0, 620.0))
            });
        }
        let roomy = !self.help && canvas.width() >= 500.0 && canvas.height() >= 300.0;
        let hint = if self.canvas.floating.is_some() {
            "Click to put it down   ·   > < rotate   ·   X Y flip   ·   Esc cancels"
        } else {
            HINT
        };
        if (self.hint || self.canvas.floating.is_some()) && roomy {
            float(context, "hint", canvas, Align2::CENTER_BOTTOM, |ui| _ = ui.add(egui::Label::new(hint).extend()));
        }
        if self.settings.minimap
            && roomy
            && self.minimap.is_some()
            && !self.canvas.camera.visible().contains(&self.whole())
            && !self.shows_whole_torus()
        {
            float(context, "minimap", canvas, Align2::RIGHT_BOTTOM, |ui| self.minimap_picture(ui));
        }
        if self.settings.graph && roomy {
            float(context, "graph", canvas, Align2::LEFT_TOP, |ui| self.population_graph(ui));
        }
        if self.help {
            float(context, "help", canvas, Align2::CENTER_CENTER, |ui| self.help_sheet(ui, canvas));
        }
    }

    fn shows_whole_torus(&self) -> bool {
        let (visible, whole) = (self.canvas.camera.visible(), self.whole());
        self.status.grid.wraps_in_view() == (true, true)
            && visible.width() >= whole.width()
            && visible.height() >= whole.height()
    }

    fn message_list(&mut self, ui: &mut Ui, width: f32) {
        ui.set_max_width(width);
        if let Some(file) = self.recoveries.last().cloned() {
            ui.horizontal(|ui| {
                ui.label(match self.recoveries.len() {
                    1 => "A world with unsaved edits was kept from last time.".into(),
                    count => format!("{count} worlds with unsaved edits were kept. The latest:"),
                });
                if ui.button("Restore").clicked() {
                    self.outbox.push(Command::Restore(file));
                    self.recoveries.clear();
                } else if ui.button("Discard").clicked() {
                    recovery::discard(&file);
                    self.recoveries.pop();
                } else if ui.button("Later").clicked() {
                    self.recoveries.clear();
                }
            });
        }
        self.messages.retain(|message| {
            let text = RichText::new(&message.text);
            let Some(_) = message.until else {
                return !ui
                    .horizontal(|ui| {
                        let dismissed = ui.button("Dismiss").clicked();
                        ui.add(egui::Label::new(text.color(ui.visuals().error_fg_color)).wrap());
                        dismissed
                    })
                    .inner;
            };
            ui.label(text);
            true
        });
    }

    fn minimap_picture(&mut self, ui: &mut Ui) {
        let Some((texture, area)) = self.minimap.clone() else { return };
        let size =
            (texture.resolution_vec2() * MINIMAP_SIDE / texture.resolution_vec2().max_elem()).max(vec2(16.0, 16.0));
        let picture =
            ui.add(egui::Image::new((texture.id(), size)).sense(egui::Sense::click_and_drag()).alt_text("Minimap"));
        let share = |cells: BigInt, of: BigUint| {
            ((cells << 16u8) / BigInt::from(of)).to_f32().unwrap_or(0.0).clamp(-1e7, 1e7) / 65_536.0
        };
        let place = |cell: Point| {
            let offset = cell.minus(&area.corner());
            picture.rect.min + vec2(share(offset.x, area.width()), share(offset.y, area.height())) * size
        };
        let visible = self.canvas.camera.visible();
        let frame =
            egui::Rect::from_two_pos(place(visible.corner()), place(visible.far_corner().plus(&Point::new(1, 1))));
        let frame = egui::Rect::from_center_size(frame.center(), frame.size().max(vec2(5.0, 5.0)));
        let frame = frame.intersect(picture.rect.shrink(0.75));
        let stroke = egui::Stroke::new(1.5, colour(self.theme().palette().accent));
        ui.painter_at(picture.rect).rect_stroke(frame, 0.0, stroke, egui::StrokeKind::Middle);
        if let Some(at) = picture.interact_pointer_pos() {
            let share = (picture.rect.clamp(at) - picture.rect.min) / size * 65_536.0;
            let cell = Point::new((area.width() * share.x as u32) >> 16, (area.height() * share.y as u32) >> 16)
                .plus(&area.corner());
            self.canvas.centre_on(&Rect::sized(&cell, 1, 1));
            ui.ctx().request_repaint();
        }
    }

    fn population_graph(&mut self, ui: &mut Ui) {
        ui.label(RichText::new("Population by generation").small());
        let start = self.graph.first().map_or(0.0, |point| point[0]);
        let label =
            |mark: egui_plot::GridMark, _: &std::ops::RangeInclusive<f64>| count::metric(mark.value).replace(".0", "");
        let plot = egui_plot::Plot::new("population")
            .width(300.0)
            .height(120.0)
            .include_y(0.0)
            .include_x(start)
            .include_x(start + 100.0)
            .allow_zoom(false)
            .allow_drag(false);
        let plot = plot
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .x_axis_formatter(label)
            .y_axis_formatter(label)
            .y_axis_min_width(40.0);
        let line = egui_plot::Line::new("population", self.graph.clone())
            .color(colour(self.theme().palette().middle))
            .width(1.8);
        plot.show(ui, |plot| plot.line(line));
    }

    fn help_sheet(&mut self, ui: &mut Ui, canvas: egui::Rect) {
        let columns = if canvas.width() > 760.0 { 2 } else { 1 };
        ui.set_max_height((canvas.height() - 50.0).max(40.0));
        ui.horizontal(|ui| {
            ui.heading("Keys");
            self.button(ui, "Close", "Esc", Action::Help);
        });
        egui::ScrollArea::vertical().min_scrolled_height((canvas.height() - 90.0).max(20.0)).show(ui, |ui| {
            egui::Grid::new("keys").spacing([22.0, 3.0]).show(ui, |ui| {
                for sections in keys::HELP.chunks(columns) {
                    for (title, _) in sections {
                        ui.label(RichText::new(*title).strong().color(colour(self.theme().palette().accent)));
                        ui.label("");
                    }
                    ui.end_row();
                    for row in 0..sections.iter().map(|(_, keys)| keys.len()).max().unwrap_or(0) {
                        for (key, meaning) in
                            sections.iter().map(|(_, keys)| keys.get(row).copied().unwrap_or_default())
                        {
                            ui.label(RichText::new(key).monospace().strong());
                            ui.label(meaning);
                        }
                        ui.end_row();
                    }
                }
            });
        });
    }
}
