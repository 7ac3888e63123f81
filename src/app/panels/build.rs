//! The controls for putting patterns together: the selection, the pattern in hand, and the clipboards.

use crate::app::action::Action;
use crate::app::canvas::Canvas;
use crate::app::common::Common;
use crate::app::dialog::{Prompt, Purpose};
use crate::app::icons;
use crate::app::thumbnails::{SIDE, Subject, Thumbnail};
use crate::app::widgets::{ButtonKind, choices, dimensions, labelled, section, with_tooltip};
use crate::geom::Point;
use crate::pattern::Combine;
use crate::rule::Orientation;
use crate::session::{CLIPBOARDS, OnHand, OnSelection, PASTE_MODES, Transform, paste_mode_name};
use egui::{Role, Ui, WidgetInfo, vec2};

const MOST_PREVIEWED: u64 = 10_000;

fn moves(ui: &mut Ui, common: &mut Common) {
    let nudge = |x: i64, y: i64| Transform::Nudge(Point::new(x, y));
    let buttons = [
        (icons::LEFT, "Nudge left", "Alt+Left", nudge(-1, 0)),
        (icons::RIGHT, "Nudge right", "Alt+Right", nudge(1, 0)),
        (icons::UP, "Nudge up", "Alt+Up", nudge(0, -1)),
        (icons::DOWN, "Nudge down", "Alt+Down", nudge(0, 1)),
        (icons::ANTICLOCKWISE, "Rotate anticlockwise", "<", Transform::Orient(Orientation::ANTICLOCKWISE)),
        (icons::CLOCKWISE, "Rotate clockwise", ">", Transform::Orient(Orientation::CLOCKWISE)),
        (icons::FLIP_X, "Flip left-right", "X", Transform::Orient(Orientation::FLIP_X)),
        (icons::FLIP_Y, "Flip top-bottom", "Y", Transform::Orient(Orientation::FLIP_Y)),
        (icons::STEP, "Advance", "One generation, for it alone (Ctrl+Space)", Transform::Advance),
    ];
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for (index, (icon, name, hint, transform)) in buttons.into_iter().enumerate() {
            ui.add_space(if index == 4 || index == 8 { 10.0 } else { 0.0 });
            common.icon(ui, (icon, ButtonKind::Action), name, hint, Action::send(transform));
        }
    });
}

fn clipboard(ui: &mut Ui, index: usize, common: &mut Common) {
    let (frame, response) = ui.allocate_exact_size(vec2(SIDE, SIDE), egui::Sense::click());
    let theme = common.theme();
    let name = format!("Clipboard {}", index + 1);
    let copied = common.overview.hand.clipboards.get(index).cloned();
    let is_full = copied.is_some();
    Thumbnail::paint(
        copied.and_then(|copied| common.thumbnails.get(Subject::Clipboard(copied), theme, ui.ctx())),
        ui,
        frame,
    );
    let font = egui::TextStyle::Small.resolve(ui.style());
    let ink = ui.visuals().weak_text_color();
    ui.painter().text(frame.left_top() + vec2(4.0, 2.0), egui::Align2::LEFT_TOP, index + 1, font, ink);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, is_full, &name));
    if with_tooltip(response, &name, &format!("Alt+{}", index + 1)).clicked() {
        common.send(OnHand::TakeCopy(index));
    }
}

fn selection_buttons(ui: &mut Ui, common: &mut Common) {
    for (label, hint, action) in [
        ("Shrink", "Shrink it to its cells, and fit it (S)", Action::send(OnSelection::Shrink)),
        ("Clear outside", "Shift+Delete", Action::send(OnSelection::ClearOutside)),
        ("Advance outside", "Shift+Space", Action::send(OnSelection::AdvanceOutside)),
        ("Invert", "Shift+I", Action::send(OnSelection::Invert)),
        ("Shift…", "Move it by a typed offset (Shift+S)", Action::Ask(Prompt::Shift)),
        ("Tile…", "Fill it with copies of its cells", Action::Ask(Prompt::Tile)),
        ("Torus", "Open it as a torus, in a new tab", Action::send(OnSelection::MakeTorus)),
        ("Save…", "Write its cells to a file", Action::Choose(Purpose::SaveSelection)),
    ] {
        common.button(ui, label, hint, action);
    }
}

pub fn ui(ui: &mut Ui, common: &mut Common, canvas: &Canvas) {
    let readout = canvas.readout(common);
    let held = common.overview.hand.held.clone();
    section(ui, if held.is_some() { "In hand" } else { "Selection" });
    match (&held, &readout) {
        (Some(held), _) => ui.label(format!("{}  ·  advanced by {}", dimensions(&held.clip.frame), held.phase)),
        (None, Some(readout)) => ui.add(egui::Label::new(readout).truncate()),
        (None, None) => ui.weak("Drag with the Select tool, or paste."),
    };
    ui.add_enabled_ui(held.is_some() || readout.is_some(), |ui| moves(ui, common));
    ui.horizontal_wrapped(|ui| match held {
        Some(mut held) => {
            let put_down = Action::send(OnHand::PutDown { keeps: false });
            common.button(ui, "Put down", "Click the grid; after a nudge, Enter", put_down);
            common.button(ui, "Drop", "Esc", Action::send(OnHand::Drop));
            if ui.checkbox(&mut held.stays, "Keep in hand").changed() {
                common.send(OnHand::Keep(held.stays));
            }
            if readout.is_some() {
                common.button(ui, "Tile the selection with it…", "", Action::Ask(Prompt::Tile));
            }
        }
        None => {
            if readout.is_none() {
                ui.disable();
            }
            selection_buttons(ui, common);
        }
    });

    section(ui, "Pasting");
    let mut mode = common.overview.hand.mode;
    ui.horizontal(|ui| {
        ui.label("Mode");
        if choices(ui, &mut mode, PASTE_MODES.map(|mode| (mode, paste_mode_name(mode)))) {
            common.send(OnHand::SetMode(mode));
        }
    });
    ui.weak(match mode {
        Combine::Or => "Live cells are added to what is there.",
        Combine::Copy => "Everything in the frame is replaced.",
        Combine::Xor => "Live cells toggle what is there.",
        Combine::And => "In the frame, only cells under live ones stay.",
        Combine::Minus => "Live cells erase what is there.",
    });
    let generations = egui::DragValue::new(&mut common.settings.preview).range(0..=MOST_PREVIEWED);
    labelled(ui, "Generations to preview", generations);
    ui.weak("Faint dots show what the world would be by then. 0 turns them off.");

    section(ui, "Clipboards");
    ui.weak("Each copy takes the next. Click one to stamp it.");
    ui.horizontal_wrapped(|ui| {
        for index in 0..CLIPBOARDS {
            clipboard(ui, index, common);
        }
    });
}
