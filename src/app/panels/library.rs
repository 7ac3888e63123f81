//! The built-in patterns, to search, stamp or open.

use super::{field, section};
use crate::app::Workbench;
use crate::app::style::colour;
use crate::catalogue::{ENTRIES, Entry};
use crate::error::Result;
use crate::geom::Point;
use crate::rule::{Rule, Rules};
use crate::session::Command;
use egui::{RichText, Ui, vec2};
use rustc_hash::FxHashMap;

const THUMBNAIL: f32 = 56.0;

/// A pattern's cells from its top-left, its width and height, and its rule.
type Thumbnail = (Vec<(i64, i64, u8)>, egui::Vec2, Rule);

#[derive(Default)]
pub struct Library {
    search: String,
    thumbnails: FxHashMap<&'static str, Thumbnail>,
}

fn thumbnail(entry: &Entry) -> Result<Thumbnail> {
    let document = entry.read(&Rules::default())?.into_document();
    let cells = document.cells.moved_to(&Point::default()).cells(&Point::default())?;
    let size = cells.iter().fold(vec2(1.0, 1.0), |size, &(x, y, _)| size.max(vec2(x as f32 + 1.0, y as f32 + 1.0)));
    Ok((cells, size, document.rule))
}

impl Workbench {
    fn library_entry(&mut self, ui: &mut Ui, entry: &'static Entry) {
        let (theme, blank) = (self.theme(), |_| (Vec::new(), egui::Vec2::ZERO, Rule::life()));
        let (cells, size, rule) =
            self.library.thumbnails.entry(entry.title).or_insert_with(|| thumbnail(entry).unwrap_or_else(blank));
        let palette = theme.palette_for(rule);
        let (frame, picture) = ui.allocate_exact_size(vec2(THUMBNAIL, THUMBNAIL), egui::Sense::click());
        ui.painter().rect(
            frame,
            4.0,
            colour(palette.dead),
            ui.visuals().widgets.noninteractive.bg_stroke,
            egui::StrokeKind::Inside,
        );
        let side = ((THUMBNAIL - 6.0) / size.max_elem()).min(9.0);
        let side = if side >= 2.0 { side.floor() } else { side };
        for &(x, y, state) in cells.iter() {
            let corner = (frame.center() - *size * side / 2.0).round() + vec2(x as f32, y as f32) * side;
            let cell =
                egui::Rect::from_min_size(corner, egui::Vec2::splat(if side >= 5.0 { side - 1.0 } else { side }));
            ui.painter().rect_filled(cell, 0.0, colour(palette.state(state, rule)));
        }
        let mut stamp = picture.on_hover_cursor(egui::CursorIcon::PointingHand).clicked();
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.horizontal(|ui| {
                stamp |= ui
                    .add(egui::Button::new(RichText::new(entry.title).strong()).frame(false))
                    .on_hover_text("Stamp it into this world")
                    .clicked();
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                    let open = ui.small_button(RichText::new("Open").small()).on_hover_text("Open it alone");
                    open.widget_info(|| {
                        egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Open {}", entry.title))
                    });
                    if open.clicked() {
                        self.outbox.push(Command::OpenBuiltIn(entry.title));
                    }
                });
            });
            ui.label(RichText::new(entry.about).small());
            ui.label(RichText::new(format!("{} · {}", entry.behaviour.kind(), entry.discoverer)).small().weak());
        });
        if let Some(parsed) = stamp.then(|| entry.read(&Rules::default()).ok()).flatten() {
            self.pick_up(parsed.into_document());
        }
    }

    pub(super) fn library_panel(&mut self, ui: &mut Ui) {
        section(ui, "Patterns");
        ui.horizontal(|ui| field(ui, "Search", &mut self.library.search, f32::INFINITY));
        let found: Vec<&Entry> = ENTRIES.iter().filter(|entry| entry.matches(&self.library.search)).collect();
        ui.weak(if found.is_empty() { "Nothing matches." } else { "Click a pattern, then click the grid." });
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.set_max_width(ui.available_width() - 10.0);
            for entry in found {
                ui.horizontal_top(|ui| self.library_entry(ui, entry));
                ui.add_space(2.0);
            }
        });
    }
}
