//! Theme, colouring, overlays and the size of text.

use crate::app::common::Common;
use crate::app::widgets::{choices, section};
use crate::render::{Colouring, Theme};
use crate::session::settings::TEXT_SIZES;
use egui::Ui;

const ONLY_MAPS: &str = "This takes a Life-like or Generations rule, with no history.";

pub fn ui(ui: &mut Ui, common: &mut Common) {
    section(ui, "Theme");
    let look = common.look(1.0);
    let is_map = common.status().rule.as_map().is_some();
    let mut theme = look.theme;
    if choices(ui, &mut theme, Theme::ALL.map(|theme| (theme, theme.name()))) {
        common.set_theme(theme);
    }
    section(ui, "Colour by");
    let mut colouring = look.colouring;
    if choices(ui, &mut colouring, Colouring::ALL.map(|colouring| (colouring, colouring.name()))) {
        common.set_colouring(colouring);
    }
    ui.weak(match colouring {
        Colouring::State => "Zoomed out, a pixel shows the density under it.",
        Colouring::Age => "Cells fade as they live on, so activity stands out.",
        Colouring::Trail => "Dead cells glow for a while where life has been.",
        Colouring::Change if is_map => "Faint cells are about to be born, and red ones are about to die.",
        Colouring::Change => ONLY_MAPS,
    });
    section(ui, "Show");
    let mut has_lines = look.line_width > 0.0;
    if ui.checkbox(&mut has_lines, "Grid lines when zoomed in").changed() {
        common.set_grid_lines(has_lines);
    }
    let settings = &mut common.settings;
    let counts = egui::Checkbox::new(&mut settings.counts, "Neighbour counts when zoomed in");
    ui.add_enabled(is_map, counts).on_disabled_hover_text(ONLY_MAPS);
    ui.checkbox(&mut settings.icons, "A rule's icons when zoomed in");
    ui.checkbox(&mut settings.names, "The name of the object under the pointer");
    ui.checkbox(&mut settings.minimap, "Minimap when some is out of view");
    ui.checkbox(&mut settings.graph, "Population graph");
    section(ui, "Text size");
    choices(ui, &mut settings.text_size, TEXT_SIZES.map(|size| (size, format!("{:.0}%", 100.0 * size))));
}
