//! The top row: the menus, and then the tabs.

use super::action::Action;
use super::canvas::Canvas;
use super::common::Common;
use super::style::colour;
use super::widgets::{ButtonKind, icon_button};
use super::{icons, menus};
use crate::session::{Arrangement, OnTabs, Status, TabId};
use egui::{Align, Layout, Role, Sense, Ui, WidgetInfo, vec2};

const HEIGHT: f32 = 26.0;
/// The room for a tab's name, in points. With many tabs it shrinks, and below the least the row scrolls.
const LONGEST_NAME: f32 = 180.0;
const SHORTEST_NAME: f32 = 56.0;
const PADDING: f32 = 9.0;
const CLOSE_WIDTH: f32 = 20.0;
/// With less room beside the menus, the tabs get a row of their own.
const LEAST_ROOM: f32 = 300.0;

fn tab_menu(ui: &mut Ui, tab: &Status, common: &mut Common) {
    let id = tab.id;
    if ui.button("Duplicate").clicked() {
        common.send(OnTabs::Show(id));
        common.send(OnTabs::Duplicate);
    }
    if ui.add_enabled(id != common.status().id, egui::Button::new("Stack the current tab on this")).clicked() {
        common.send(OnTabs::CompareWith(id));
    }
    if ui.button("Close").clicked() {
        common.send(OnTabs::Close { tab: Some(id), discarded: false });
    }
    if ui.button("Close the others").clicked() {
        common.send(OnTabs::Show(id));
        common.send(OnTabs::CloseOthers);
    }
}

fn tab(ui: &mut Ui, place: usize, name_room: f32, common: &mut Common) {
    let tab = common.overview.tabs[place].clone();
    let is_current = place == common.overview.current;
    let label = format!("{}{}", if tab.unsaved { "*" } else { "" }, tab.name());
    let text = egui::WidgetText::from(&label).into_galley(
        ui,
        Some(egui::TextWrapMode::Truncate),
        name_room,
        egui::TextStyle::Button,
    );
    let (_, frame) = ui.allocate_space(vec2(PADDING + text.size().x + CLOSE_WIDTH + 3.0, HEIGHT));
    let id = egui::Id::unique(("tab", tab.id));
    let response = ui.interact(frame, id, Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::selected(Role::Tab, true, is_current, format!("Tab {label}")));
    let cross = frame.with_min_x(frame.right() - CLOSE_WIDTH).shrink2(vec2(1.0, 4.0));
    let close = ui.interact(cross, id.with("close"), Sense::click());
    close.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Close {}", tab.name())));

    let visuals = ui.visuals();
    let is_shown = common.overview.shown.contains(&place);
    let fill = match is_current {
        true => visuals.selection.bg_fill,
        false if response.contains_pointer() || is_shown => visuals.widgets.inactive.bg_fill,
        false => visuals.widgets.inactive.bg_fill.gamma_multiply(0.45),
    };
    let ink = if is_current { visuals.selection.stroke.color } else { visuals.text_color() };
    let accent = colour(common.theme().palette().accent);
    let painter = ui.painter();
    painter.rect_filled(frame, 4.0, fill);
    painter.galley(frame.left_center() + vec2(PADDING, -text.size().y / 2.0), text, ink);
    // A tab that runs out of sight shows that it does.
    if tab.is_moving() && !is_shown && !response.contains_pointer() {
        painter.circle_filled(cross.center(), 3.5, accent);
    } else {
        icons::paint(painter, icons::SMALL_CLOSE, cross, ink.gamma_multiply(if close.hovered() { 1.0 } else { 0.6 }));
    }

    response.dnd_set_drag_payload((tab.id, place));
    if let Some(dragged) = response.dnd_hover_payload::<(TabId, usize)>().filter(|dragged| dragged.1 != place) {
        let side = if dragged.1 < place { frame.right() } else { frame.left() };
        painter.vline(side, frame.y_range(), egui::Stroke::new(3.0, accent));
    }
    if let Some(dragged) = response.dnd_release_payload::<(TabId, usize)>() {
        common.send(OnTabs::MoveTo(dragged.0, place));
    }
    if close.clicked() || response.middle_clicked() {
        common.send(OnTabs::Close { tab: Some(tab.id), discarded: false });
    } else if response.clicked() || response.drag_started() {
        common.send(OnTabs::Show(tab.id));
    }
    // The row scrolls to the current tab whenever that is another or elsewhere, or the row has changed its width.
    let seen = egui::Id::unique("current tab");
    let setting = (tab.id, place, ui.clip_rect().width());
    if is_current && ui.data(|data| data.get_temp(seen)) != Some(setting) {
        ui.data_mut(|data| data.insert_temp(seen, setting));
        ui.scroll_to_rect(frame, None);
    }
    response.context_menu(|ui| tab_menu(ui, &tab, common));
    response.on_hover_text(tab.path.as_ref().map_or(tab.name(), |path| path.display().to_string()));
}

fn tabs(ui: &mut Ui, common: &mut Common) {
    let count = common.overview.tabs.len();
    ui.spacing_mut().item_spacing.x = 2.0;
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        if count > 1 {
            let arrangement = common.overview.layout.arrangement;
            for (icon, asked, name, hint) in [
                (
                    icons::STACKED,
                    Arrangement::Stacked,
                    "Stacked",
                    "This tab on the last, with their differences coloured (D)",
                ),
                (icons::SIDE_BY_SIDE, Arrangement::SideBySide, "Side by side", "|"),
            ] {
                common.icon(ui, (icon, ButtonKind::Switch(arrangement == asked)), name, hint, Action::Arrange(asked));
            }
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let room = ui.available_width() - super::widgets::ICON_BUTTON.x - 4.0;
            let name_room = (room / count as f32 - PADDING - CLOSE_WIDTH - 5.0).clamp(SHORTEST_NAME, LONGEST_NAME);
            ui.style_mut().always_scroll_the_only_direction = true;
            let row = egui::ScrollArea::horizontal().max_width(room);
            row.scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden).show(ui, |ui| {
                (0..count).for_each(|place| tab(ui, place, name_room, common));
            });
            if icon_button(ui, icons::PLUS, ButtonKind::Switch(false), "New tab", "Ctrl+N").clicked() {
                common.send(OnTabs::New);
            }
        });
    });
}

pub fn ui(ui: &mut Ui, common: &mut Common, canvas: &Canvas) {
    let row = vec2(ui.available_width(), HEIGHT);
    let layout = Layout::left_to_right(Align::Center);
    let mut lacks_tabs = common.settings.tab_bar;
    ui.spacing_mut().item_spacing.y = 3.0;
    ui.add_space(2.0);
    ui.allocate_ui_with_layout(row, layout, |ui| {
        menus::ui(ui, common, canvas);
        if lacks_tabs && ui.available_width() >= LEAST_ROOM {
            lacks_tabs = false;
            tabs(ui, common);
        }
    });
    if lacks_tabs {
        ui.allocate_ui_with_layout(row, layout, |ui| tabs(ui, common));
    }
}
