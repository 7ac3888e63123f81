//! Theme, colouring and overlays.

use super::{choices, section};
use crate::app::Workbench;
use crate::render::{Colouring, Theme};
use egui::Ui;

impl Workbench {
    pub(super) fn look_panel(&mut self, ui: &mut Ui) {
        section(ui, "Theme");
        let mut theme = self.theme();
        if choices(ui, &mut theme, Theme::ALL.map(|theme| (theme, theme.name()))) {
            (self.settings.theme, self.theme_for_now) = (theme, None);
        }
        section(ui, "Colour by");
        choices(
            ui,
            &mut self.settings.colouring,
            [(Colouring::State, "state"), (Colouring::Age, "age"), (Colouring::Trail, "trail")],
        );
        ui.weak(match self.settings.colouring {
            Colouring::State => "Zoomed out, a pixel shows the density under it.",
            Colouring::Age => "Cells fade as they live on, so activity stands out.",
            Colouring::Trail => "Dead cells glow for a while where life has been.",
        });
        section(ui, "Show");
        ui.checkbox(&mut self.settings.grid_lines, "Grid lines when zoomed in");
        ui.checkbox(&mut self.settings.icons, "A rule's icons when zoomed in");
        ui.checkbox(&mut self.settings.minimap, "Minimap when some is out of view");
        ui.checkbox(&mut self.settings.graph, "Population graph");
    }
}
