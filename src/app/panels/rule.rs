//! The world's rule in words, with a tick box for each count of neighbours.

use crate::app::common::Common;
use crate::rule::MapRule;
use crate::session::OnWorld;
use crate::soup::fresh_seed;
use egui::{Role, Ui, WidgetInfo};

/// Returns the rule that a click asks for.
fn tick_boxes(ui: &mut Ui, rule: &MapRule) -> Option<MapRule> {
    let mut changed = None;
    egui::Grid::new("counts").min_col_width(0.0).spacing([4.0, 2.0]).show(ui, |ui| {
        ui.weak("Neighbours");
        (0..rule.by_count(true).len()).for_each(|count| _ = ui.weak(format!(" {count}")));
        ui.end_row();
        for (name, is_alive) in [("Birth", false), ("Survival", true)] {
            ui.label(name);
            for (count, lives) in rule.by_count(is_alive).into_iter().enumerate() {
                let mut is_ticked = lives == Some(true);
                let tick = ui.add(egui::Checkbox::without_text(&mut is_ticked).indeterminate(lives.is_none()));
                tick.widget_info(|| {
                    WidgetInfo::selected(Role::CheckBox, true, is_ticked, format!("{name} with {count}"))
                });
                changed = changed.or(tick.changed().then(|| rule.with_count(is_alive, count, is_ticked)));
            }
            ui.end_row();
        }
    });
    changed
}

pub fn ui(ui: &mut Ui, common: &mut Common) {
    let rule = common.status().rule.clone();
    ui.label(rule.in_words());
    let Some(map) = rule.live_map() else { return };
    let ticked = tick_boxes(ui, map);
    let random = ui.button("Random rule").clicked().then(|| map.random_like(|| fresh_seed() as u16));
    if let Some(changed) = ticked.or(random) {
        common.send(OnWorld::SetRule(rule.with_live_map(changed), common.status().grid));
    }
}
