//! Pictures of the world as it is now, in the present theme.

use super::{choices, field, problem, section};
use crate::app::Workbench;
use crate::app::dialog::Purpose;
use crate::count;
use crate::error::{Error, Result};
use crate::export::{Framing, Scale};
use crate::session::Picture;
use egui::Ui;

#[derive(Clone, Copy, PartialEq)]
enum Region {
    Everything,
    View,
    Selection,
}

pub struct ExportForm {
    region: Region,
    /// Doublings beyond the scale that fits.
    zoom: i32,
    frames: u32,
    every: String,
}

impl Default for ExportForm {
    fn default() -> Self {
        Self { region: Region::Everything, zoom: 0, frames: 100, every: "1".into() }
    }
}

impl Workbench {
    /// The picture that the form describes, without its path, and its size in pixels.
    fn picture(&self) -> Result<(Picture, (u32, u32))> {
        let area = match self.export.region {
            Region::Everything => self.whole(),
            Region::View => self.canvas.camera.visible(),
            Region::Selection => self.canvas.selection.clone().ok_or_else(|| Error::input("nothing is selected"))?,
        };
        let power = self.export.zoom
            + match Scale::fitting(&area, 1024) {
                Scale::Pixels(pixels) => pixels.ilog2() as i32,
                Scale::Density(power) => -(power as i32),
            };
        let scale = if power >= 0 { Scale::Pixels(1 << power) } else { Scale::Density(power.unsigned_abs()) };
        let size = Framing::new(&self.status.grid, &area, scale, self.theme())?.size();
        Ok((
            Picture {
                path: Default::default(),
                area,
                scale,
                theme: self.theme(),
                frames: 1,
                every: count::parse(&self.export.every)?,
            },
            size,
        ))
    }

    pub(super) fn export_panel(&mut self, ui: &mut Ui) {
        section(ui, "Picture");
        choices(
            ui,
            &mut self.export.region,
            [(Region::Everything, "everything"), (Region::View, "the view"), (Region::Selection, "the selection")],
        );
        ui.horizontal(|ui| {
            let label = ui.label("Scale");
            ui.spacing_mut().slider_width = 220.0;
            ui.add(egui::Slider::new(&mut self.export.zoom, -4..=4).show_value(false)).labelled_by(label.id);
        });
        let picture = self.picture();
        match &picture {
            Ok((picture, (width, height))) => {
                _ = ui.weak(format!("{width} × {height} pixels, at {} a cell", picture.scale))
            }
            Err(error) => problem(ui, error),
        }
        let mut frames = ui.add_enabled(picture.is_ok(), egui::Button::new("Save PNG…")).clicked().then_some(1);
        section(ui, "Animation");
        ui.horizontal(|ui| {
            let label = ui.label("Frames");
            ui.add(egui::DragValue::new(&mut self.export.frames).range(2..=10_000)).labelled_by(label.id);
        });
        ui.horizontal(|ui| field(ui, "Generations a frame", &mut self.export.every, 90.0));
        frames = frames.or(ui
            .add_enabled(picture.is_ok(), egui::Button::new("Save GIF…"))
            .clicked()
            .then_some(self.export.frames));
        if let Some(((picture, _), frames)) = picture.ok().zip(frames) {
            self.choose_file(Purpose::Export(Picture { frames, ..picture }));
        }
    }
}
