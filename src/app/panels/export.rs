//! Pictures and films of the world as it is now.

use crate::app::action::Action;
use crate::app::asker::Asker;
use crate::app::canvas::Canvas;
use crate::app::common::Common;
use crate::app::dialog::Purpose;
use crate::app::widgets::{choices, field, labelled, problem, section};
use crate::count;
use crate::error::{Error, Result};
use crate::export::{Framing, Scale};
use crate::geom::Rect;
use crate::session::questions::Question;
use crate::session::{FilmPlan, FilmPreview, Picture};
use egui::{Button, DragValue, Ui};
use std::time::Duration;

const PREVIEW_HEIGHT: f32 = 170.0;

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
    frames_a_second: f64,
    follows: bool,
    loops: bool,
    pub preview: Asker<Result<FilmPreview>>,
    /// The version of the world when it last stood still. A running world is not previewed again.
    version: u64,
    screen: Option<egui::TextureHandle>,
}

impl Default for ExportForm {
    fn default() -> Self {
        let (zoom, follows, loops, preview, version, screen) = Default::default();
        let region = Region::Everything;
        let every = "1".into();
        Self { region, zoom, frames: 100, every, frames_a_second: 20.0, follows, loops, preview, version, screen }
    }
}

impl ExportForm {
    /// `None` for everything.
    fn area(&self, common: &Common, canvas: &Canvas) -> Result<Option<Rect>> {
        match self.region {
            Region::Everything => Ok(None),
            Region::View => Ok(Some(canvas.view.camera.visible())),
            Region::Selection => {
                common.status().selection.clone().map(Some).ok_or_else(|| Error::input("nothing is selected"))
            }
        }
    }

    /// The picture that the form describes, and its size in pixels.
    fn picture(&self, common: &Common, canvas: &Canvas) -> Result<(Picture, (u32, u32))> {
        let area = self.area(common, canvas)?.unwrap_or_else(|| common.whole());
        let theme = common.theme();
        let power = self.zoom
            + match Scale::fitting(&area, 1024) {
                Scale::Pixels(pixels) => pixels.ilog2() as i32,
                Scale::Density(power) => -(power as i32),
            };
        let scale = if power >= 0 { Scale::Pixels(1 << power) } else { Scale::Density(power.unsigned_abs()) };
        let size = Framing::new(&common.status().grid, &area, scale, theme)?.size();
        Ok((Picture { area, scale, theme }, size))
    }

    fn plan(&self, common: &Common, canvas: &Canvas) -> Result<FilmPlan> {
        let Self { zoom, frames, frames_a_second, follows, loops, .. } = *self;
        let area = self.area(common, canvas)?;
        let every = count::parse(&self.every)?.max(1u8.into());
        Ok(FilmPlan { area, zoom, look: common.look(1.0), frames, every, frames_a_second, follows, loops })
    }

    fn play(&mut self, ui: &mut Ui, FilmPreview { size, pictures, full_size: [width, height], frames }: &FilmPreview) {
        let seconds = f64::from(*frames) / self.frames_a_second;
        let shown = (ui.input(|input| input.time) / seconds * pictures.len() as f64) as usize % pictures.len();
        let image = egui::ColorImage::from_rgba_unmultiplied(*size, &pictures[shown]);
        let options = Default::default();
        let screen = self.screen.insert(ui.ctx().load_texture("film", image, options));
        let picture = egui::Image::new((screen.id(), screen.resolution_vec2())).max_height(PREVIEW_HEIGHT);
        ui.add(picture.alt_text("Preview"));
        let plural = if *frames == 1 { "" } else { "s" };
        ui.weak(format!("{width} × {height} pixels, {frames} frame{plural}, {seconds:.1} s"));
        if pictures.len() > 1 {
            ui.ctx().request_repaint_after(Duration::from_secs_f64(seconds / pictures.len() as f64));
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, common: &mut Common, canvas: &Canvas) {
        section(ui, "Picture");
        let regions =
            [(Region::Everything, "everything"), (Region::View, "the view"), (Region::Selection, "the selection")];
        choices(ui, &mut self.region, regions);
        ui.spacing_mut().slider_width = 240.0;
        labelled(ui, "Scale", egui::Slider::new(&mut self.zoom, -4..=4).show_value(false));
        match self.picture(common, canvas) {
            Ok((picture, (width, height))) => {
                ui.horizontal(|ui| {
                    let scale = picture.scale;
                    let action = Action::Choose(Purpose::Picture(picture));
                    common.button(ui, "Save PNG…", "Every cell in the colour of its state", action);
                    ui.weak(format!("{width} × {height} pixels, {scale} a cell"));
                });
            }
            Err(error) => problem(ui, error),
        }

        section(ui, "Film");
        ui.horizontal(|ui| {
            ui.add_enabled_ui(!self.loops, |ui| {
                labelled(ui, "Frames", DragValue::new(&mut self.frames).range(2..=10_000))
            });
            labelled(
                ui,
                "Frames a second",
                DragValue::new(&mut self.frames_a_second).range(1.0..=50.0).max_decimals(0),
            );
        });
        ui.horizontal(|ui| field(ui, "Generations a frame", &mut self.every, 90.0));
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.loops, "Loop one period");
            ui.add_enabled(
                !common.status().grid.is_finite(),
                egui::Checkbox::new(&mut self.follows, "Follow the life"),
            );
        });
        let plan = self.plan(common, canvas);
        if !common.status().is_moving() {
            self.version = common.status().version;
        }
        // The pace makes no difference to the frames.
        let question = plan.clone().ok().map(|plan| Question::Film(FilmPlan { frames_a_second: 1.0, ..plan }));
        self.preview.ask_of(self.version, question, common);
        if ui.add_enabled(plan.is_ok(), Button::new("Save GIF…")).clicked() {
            plan.iter().for_each(|plan| common.act(Action::Choose(Purpose::Film(plan.clone()))));
        }
        match (plan, self.preview.answer.clone()) {
            (Err(error), _) if self.area(common, canvas).is_ok() => problem(ui, error),
            (Err(_), _) => {}
            (_, Some(Ok(film_preview))) => self.play(ui, &film_preview),
            (_, Some(Err(why))) => _ = ui.weak(format!("No preview: {why}")),
            (_, None) => _ = ui.weak("Making a preview…"),
        }
    }
}
