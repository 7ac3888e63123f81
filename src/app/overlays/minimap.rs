//! A small picture of the whole world, with the part that is in view.

use crate::app::action::Action;
use crate::app::common::Common;
use crate::app::style::colour;
use crate::geom::{Point, Rect};
use egui::{Ui, vec2};
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

pub const SIDE: f32 = 150.0;

#[derive(Clone)]
pub struct Minimap {
    pub texture: egui::TextureHandle,
    /// The cells that it covers.
    pub area: Rect,
}

/// Whether some of the world is out of view.
pub fn is_needed(visible: &Rect, common: &Common) -> bool {
    let whole = common.whole();
    let wraps = common.status().grid.wraps_in_view() == (true, true);
    !(visible.contains(&whole) || wraps && visible.width() >= whole.width() && visible.height() >= whole.height())
}

impl Minimap {
    pub fn ui(&self, ui: &mut Ui, visible: &Rect, common: &mut Common) {
        let Minimap { texture, area } = self;
        let size = (texture.resolution_vec2() * SIDE / texture.resolution_vec2().max_elem()).max(vec2(16.0, 16.0));
        let picture =
            ui.add(egui::Image::new((texture.id(), size)).sense(egui::Sense::click_and_drag()).alt_text("Minimap"));
        let share = |cells: BigInt, of: BigUint| {
            ((cells << 16u8) / BigInt::from(of)).to_f32().unwrap_or(0.0).clamp(-1e7, 1e7) / 65_536.0
        };
        let place = |cell: Point| {
            let offset = cell.minus(&area.corner());
            picture.rect.min + vec2(share(offset.x, area.width()), share(offset.y, area.height())) * size
        };
        let frame =
            egui::Rect::from_two_pos(place(visible.corner()), place(visible.far_corner().plus(&Point::new(1, 1))));
        let frame = egui::Rect::from_center_size(frame.center(), frame.size().max(vec2(5.0, 5.0)));
        let frame = frame.intersect(picture.rect.shrink(0.75));
        let stroke = egui::Stroke::new(1.5, colour(common.theme().palette().accent));
        ui.painter_at(picture.rect).rect_stroke(frame, 0.0, stroke, egui::StrokeKind::Middle);
        if let Some(at) = picture.interact_pointer_pos() {
            let share = (picture.rect.clamp(at) - picture.rect.min) / size * 65_536.0;
            let cell = Point::new((area.width() * share.x as u32) >> 16, (area.height() * share.y as u32) >> 16)
                .plus(&area.corner());
            common.act(Action::CentreOn(cell));
            ui.ctx().request_repaint();
        }
    }
}
