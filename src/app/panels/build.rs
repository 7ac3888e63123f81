//! The controls for putting patterns together: the selection, the pattern in hand, and the clipboards.

use crate::app::action::Action;
use crate::app::canvas::{CLIPBOARDS, Canvas, Kept};
use crate::app::common::Common;
use crate::app::icons;
use crate::app::thumbnails::{SIDE, Thumbnail};
use crate::app::widgets::{Kind, choices, dimensions, labelled, section, with_tooltip};
use crate::rule::Orientation;
use crate::session::PasteMode;
use egui::{Role, Ui, WidgetInfo, vec2};

const MOST_PREVIEWED: u64 = 10_000;

fn moves(ui: &mut Ui, common: &mut Common) {
    let buttons = [
        (icons::LEFT, "Nudge left", "Alt+Left", Action::Nudge(-1, 0)),
        (icons::RIGHT, "Nudge right", "Alt+Right", Action::Nudge(1, 0)),
        (icons::UP, "Nudge up", "Alt+Up", Action::Nudge(0, -1)),
        (icons::DOWN, "Nudge down", "Alt+Down", Action::Nudge(0, 1)),
        (icons::ANTICLOCKWISE, "Rotate anticlockwise", "<", Action::Orient(Orientation::ANTICLOCKWISE)),
        (icons::CLOCKWISE, "Rotate clockwise", ">", Action::Orient(Orientation::CLOCKWISE)),
        (icons::FLIP_X, "Flip left-right", "X", Action::Orient(Orientation::FLIP_X)),
        (icons::FLIP_Y, "Flip top-bottom", "Y", Action::Orient(Orientation::FLIP_Y)),
        (icons::STEP, "Advance", "One generation, for it alone (Ctrl+Space)", Action::Advance),
    ];
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for (index, (icon, name, hint, action)) in buttons.into_iter().enumerate() {
            ui.add_space(if index == 4 || index == 8 { 10.0 } else { 0.0 });
            common.icon(ui, (icon, Kind::Action), name, hint, action);
        }
    });
}

fn clipboard(ui: &mut Ui, index: usize, kept: Option<&mut Kept>, common: &mut Common) {
    let (frame, response) = ui.allocate_exact_size(vec2(SIDE, SIDE), egui::Sense::click());
    let (theme, name, is_full) = (common.theme(), format!("Clipboard {}", index + 1), kept.is_some());
    let thumbnail = kept.and_then(|Kept { world, thumbnail, .. }| {
        thumbnail.take_if(|(drawn, _)| *drawn != theme);
        thumbnail.get_or_insert_with(|| (theme, Thumbnail::of(world, theme, ui.ctx()))).1.as_ref()
    });
    Thumbnail::paint(thumbnail, ui, frame);
    let (font, ink) = (egui::TextStyle::Small.resolve(ui.style()), ui.visuals().weak_text_color());
    ui.painter().text(frame.left_top() + vec2(4.0, 2.0), egui::Align2::LEFT_TOP, index + 1, font, ink);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, is_full, &name));
    if with_tooltip(response, &name, &format!("Alt+{}", index + 1)).clicked() {
        common.act(Action::TakeCopy(index));
    }
}

pub fn ui(ui: &mut Ui, common: &mut Common, canvas: &mut Canvas) {
    let (readout, is_held) = (canvas.selection.readout(common), canvas.hand.held.is_some());
    section(ui, if is_held { "In hand" } else { "Selection" });
    match (&canvas.hand.held, &readout) {
        (Some(held), _) => ui.label(format!("{}  ·  advanced by {}", dimensions(&held.clip.frame), held.phase)),
        (None, Some(readout)) => ui.add(egui::Label::new(readout).truncate()),
        (None, None) => ui.weak("Drag with the Select tool, or paste."),
    };
    ui.add_enabled_ui(is_held || readout.is_some(), |ui| moves(ui, common));
    ui.horizontal_wrapped(|ui| match &mut canvas.hand.held {
        Some(held) => {
            common.button(ui, "Put down", "Click the grid; after a nudge, Enter", Action::PutDown);
            common.button(ui, "Drop", "Esc", Action::Cancel);
            ui.checkbox(&mut held.stays, "Keep in hand");
        }
        None => {
            if readout.is_none() {
                ui.disable();
            }
            common.button(ui, "Shrink", "Shrink it to its cells, and fit it (S)", Action::Shrink);
            common.button(ui, "Clear outside", "Shift+Delete", Action::ClearOutside);
            common.button(ui, "Advance outside", "Shift+Space", Action::AdvanceOutside);
        }
    });

    section(ui, "Pasting");
    ui.horizontal(|ui| {
        ui.label("Mode");
        choices(ui, &mut canvas.hand.mode, PasteMode::ALL);
    });
    ui.weak(match canvas.hand.mode {
        PasteMode::Or => "Live cells are added to what is there.",
        PasteMode::Copy => "Everything in the frame is replaced.",
        PasteMode::Xor => "Live cells toggle what is there.",
    });
    let generations = egui::DragValue::new(&mut common.settings.preview).range(0..=MOST_PREVIEWED);
    labelled(ui, "Generations to preview", generations);
    ui.weak("Faint dots show what the world would be by then. 0 turns them off.");

    section(ui, "Clipboards");
    ui.weak("Each copy takes the next. Click one to stamp it.");
    ui.horizontal_wrapped(|ui| {
        for index in 0..CLIPBOARDS {
            clipboard(ui, index, canvas.hand.clipboards.get_mut(index), common);
        }
    });
}
