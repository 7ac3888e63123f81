//! The look of the widgets, which follows the theme of the grid.

use crate::render::{Colour, Theme};
use egui::{Color32, Stroke, TextStyle};

pub fn colour([red, green, blue]: Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn apply(context: &egui::Context, theme: Theme) {
    context.set_theme(if theme.is_dark() { egui::Theme::Dark } else { egui::Theme::Light });
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.global_style_mut(|style| {
        style.spacing.button_padding = egui::vec2(8.0, 3.0);
        style.spacing.item_spacing = egui::vec2(6.0, 6.0);
        style.interaction.selectable_labels = false;
        for (text, size) in
            [(TextStyle::Body, 14.0), (TextStyle::Button, 14.0), (TextStyle::Small, 11.5), (TextStyle::Heading, 17.0)]
        {
            style.text_styles.insert(text, egui::FontId::proportional(size));
        }
        let visuals = &mut style.visuals;
        let [panel, button, text, chosen, on_chosen] = match theme.is_dark() {
            true => [[0x15, 0x19, 0x24], [0x27, 0x2e, 0x40], [0xd2, 0xd8, 0xe4], [0x17, 0x6b, 0x7d], [0xff; 3]],
            false => [[0xf4, 0xf5, 0xf7], [0xdf, 0xe2, 0xe8], [0x1c, 0x1f, 0x26], [0xb4, 0xd3, 0xf7], [0x00; 3]],
        }
        .map(colour);
        visuals.panel_fill = panel;
        visuals.window_fill = panel;
        visuals.widgets.inactive.weak_bg_fill = button;
        visuals.widgets.inactive.bg_fill = button;
        (visuals.widgets.inactive.fg_stroke.color, visuals.widgets.noninteractive.fg_stroke.color) = (text, text);
        visuals.widgets.noninteractive.bg_stroke.color = button;
        visuals.selection.bg_fill = chosen;
        visuals.selection.stroke = Stroke::new(1.0, on_chosen);
        [visuals.error_fg_color, visuals.warn_fg_color] = match theme.is_dark() {
            true => [[0xff, 0xa8, 0x9c], [0xff, 0xd0, 0x75]],
            false => [[0xa6, 0x1b, 0x1b], [0x8a, 0x52, 0x00]],
        }
        .map(colour);
        visuals.weak_text_alpha = 0.72;
        visuals.slider_trailing_fill = true;
        // A blinking cursor would keep a resting window drawing.
        visuals.text_cursor.blink = false;
    });
}

/// A card that floats over the grid.
pub fn card(style: &egui::Style) -> egui::Frame {
    egui::Frame::popup(style).inner_margin(10).shadow(egui::Shadow::NONE)
}
