//! The grid's part of the window: the tabs on show, each with its view, and the tool in use.

mod paint;
mod pointer;
mod view;

pub use view::Aim;

use super::asker::Asker;
use super::common::Common;
use super::widgets::dimensions;
use crate::count;
use crate::geom::{Point, Rect};
use crate::pattern::Pattern;
use crate::session::news::Pane;
use crate::session::questions::Question;
use crate::session::{Arrangement, Clip, OnHand, Status, TabId};
use egui::{Pos2, vec2};
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use view::View;

/// The most cells on each side of a paste whose future is shown.
const PREVIEW_REACH: i64 = 1024;
/// Between tabs that are side by side, in points.
const PANE_GAP: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// Drag pans, and a click toggles a cell.
    Move,
    Draw,
    Erase,
    Line,
    Flood,
    Pick,
    Select,
}

impl Tool {
    pub fn next(self) -> Tool {
        match self {
            Tool::Draw => Tool::Pick,
            Tool::Pick => Tool::Select,
            Tool::Select => Tool::Move,
            Tool::Move => Tool::Erase,
            Tool::Erase => Tool::Line,
            Tool::Line => Tool::Flood,
            Tool::Flood => Tool::Draw,
        }
    }
}

/// A tab on show, as the screen draws it.
pub struct Shown {
    pub pane: Pane,
    /// The top-left of its picture, in the window's pixels.
    pub corner: [u32; 2],
    /// Whether it is the top of a stack.
    pub is_stacked: bool,
}

pub struct Canvas {
    /// That of the current tab.
    pub view: View,
    other_views: FxHashMap<TabId, View>,
    pub tool: Tool,
    /// The state that is drawn.
    pub pen: u8,
    /// Where the pointer is in the window, if it is.
    last_position: Option<Pos2>,
    /// The same, if it is on the current tab's picture.
    pointer: Option<Pos2>,
    /// The cell under it.
    pub hovered: Option<Point>,
    /// The last cell that it was on while there was a pattern in hand.
    last_grip: Option<Point>,
    drag: Option<(egui::PointerButton, pointer::Drag)>,
    /// The object under the pointer, and its bounds.
    pub pointed: Asker<Option<(String, Rect)>>,
    /// The selection's population, and what it is.
    pub selected: Asker<Option<(BigUint, Option<String>)>>,
    /// What the pattern in hand would lead to.
    pub future: Asker<Option<Pattern>>,
}

/// Equal parts of an area, in the rows and columns that make them most nearly square.
fn split(area: egui::Rect, count: usize) -> impl Iterator<Item = egui::Rect> {
    let size = move |columns: usize| {
        (area.size() + vec2(PANE_GAP, PANE_GAP)) / vec2(columns as f32, count.div_ceil(columns) as f32)
    };
    let columns = (1..=count).max_by(|&a, &b| size(a).min_elem().total_cmp(&size(b).min_elem())).unwrap_or(1);
    (0..count).map(move |index| {
        let place = vec2((index % columns) as f32, (index / columns) as f32);
        egui::Rect::from_min_size(area.min + place * size(columns), size(columns) - vec2(PANE_GAP, PANE_GAP))
    })
}

impl Canvas {
    pub fn new(common: &Common) -> Self {
        Self {
            view: View::new().for_tab(common.status(), &common.known().script),
            other_views: FxHashMap::default(),
            tool: Tool::Move,
            pen: 1,
            last_position: None,
            pointer: None,
            hovered: None,
            last_grip: None,
            drag: None,
            pointed: Asker::default(),
            selected: Asker::default(),
            future: Asker::default(),
        }
    }

    /// Follows the session to its new overview. `last` is the tab that was current.
    pub fn review(&mut self, last: &Status, common: &Common) {
        let status = common.status();
        for tab in common.overview.tabs.iter().filter(|tab| tab.id != last.id) {
            self.other_views.entry(tab.id).or_insert_with(|| self.view.for_tab(tab, &common.known[&tab.id].script));
        }
        if let Some(view) = self.other_views.remove(&status.id) {
            self.other_views.insert(last.id, std::mem::replace(&mut self.view, view));
            self.drag.take_if(|(_, drag)| !matches!(drag, pointer::Drag::Pan { click: None, .. }));
            self.last_grip = None;
            self.pointed.forget();
            self.selected.forget();
            self.future.forget();
        }
        self.other_views.retain(|id, _| common.known.contains_key(id));
        for tab in &common.overview.tabs {
            let known = &common.known[&tab.id];
            let view = self.other_views.get_mut(&tab.id).unwrap_or(&mut self.view);
            view.obey(tab.aim.as_ref());
            view.track(&tab.generation, known.script.track.filter(|_| known.is_tracked));
        }
        self.pen = self.pen.min((status.rule.states() - 1) as u8);
    }

    pub fn take_tool(&mut self, tool: Tool, common: &mut Common) {
        self.tool = tool;
        if common.overview.hand.held.is_some() {
            common.send(OnHand::Drop);
        }
    }

    pub fn picked(&mut self, state: u8) {
        if state == 0 {
            self.tool = Tool::Erase;
        } else {
            self.pen = state;
            self.tool = if matches!(self.tool, Tool::Line | Tool::Flood) { self.tool } else { Tool::Draw };
        }
    }

    fn hovered_cell(&self, common: &Common) -> Option<Point> {
        self.view.shown_cell(self.pointer?, &common.status().grid)
    }

    /// The cell that a pattern in hand is held at.
    pub fn grip(&self, common: &Common) -> Point {
        self.hovered_cell(common).or(self.last_grip.clone()).unwrap_or(self.view.camera.centre.clone())
    }

    /// The pattern in hand, where it would be put down.
    pub fn held_clip(&self, common: &Common) -> Option<Clip> {
        Some(common.overview.hand.held.as_ref()?.at(&self.grip(common)))
    }

    fn is_selected(cell: &Point, common: &Common) -> bool {
        let status = common.status();
        status.selection.as_ref().is_some_and(|area| area.has(&status.grid.wrapped(cell)))
    }

    /// `3 × 3 · 5 cells · glider, period 4, c/4 diagonal`, as far as that is known of the selection.
    pub fn readout(&self, common: &Common) -> Option<String> {
        let area = common.status().selection.as_ref()?;
        let (population, name) = self.selected.answer.clone().flatten().unzip();
        let is_all = common.stats().bounds.as_ref().is_some_and(|life| area.contains(life));
        let population = population.or(is_all.then(|| common.stats().population.clone()));
        let cells = population
            .map(|cells| format!("{} cell{}", count::brief(&cells), if cells == 1u8.into() { "" } else { "s" }));
        Some([Some(dimensions(area)), cells, name.flatten()].into_iter().flatten().collect::<Vec<_>>().join("  ·  "))
    }

    fn future_question(&self, common: &Common) -> Option<Question> {
        let generations = Some(common.settings.preview).filter(|&generations| generations > 0)?;
        let clip = self.held_clip(common)?;
        let grid = common.status().grid;
        // The picture of a torus holds cells of other laps.
        let shown = match grid.wraps_in_view() {
            (false, false) => self.view.camera.visible().intersection(&clip.frame.grown(PREVIEW_REACH))?,
            _ => grid.rect()?,
        };
        Some(Question::Future { clip, mode: common.overview.hand.mode, generations, shown })
    }

    /// Asks the session what the pointer is on, what is selected, and what a paste would lead to.
    pub fn ask(&mut self, common: &mut Common) {
        let status = common.status();
        let is_idle = self.drag.is_none()
            && common.overview.hand.held.is_none()
            && matches!(self.tool, Tool::Move | Tool::Select);
        let is_still = !status.is_moving() && common.overview.script.is_none();
        let is_named = is_idle && common.settings.names && is_still && self.view.camera.zoom >= 0.0;
        let cell = self.hovered.as_ref().filter(|cell| is_named && !Self::is_selected(cell, common));
        let object = cell.map(|cell| Question::Object(status.grid.wrapped(cell)));
        let selection = status.selection.clone().map(Question::Selection);
        self.pointed.ask(object, common);
        self.selected.ask(selection, common);
        self.future.ask(self.future_question(common), common);
    }

    fn view_of(&self, tab: TabId) -> &View {
        self.other_views.get(&tab).unwrap_or(&self.view)
    }

    /// The tabs on show, in the order in which they are drawn.
    pub fn panes(&self, common: &Common) -> Vec<Shown> {
        let line_width = self.view.density.round().max(1.0);
        let current = common.status().id;
        if let Some(bottom) = common.stacked_on() {
            let shown = |tab: TabId| {
                let pane = Pane { tab, camera: self.view.camera.clone(), look: common.stacked_look(line_width) };
                Shown { pane, corner: self.view.corner, is_stacked: tab == current }
            };
            return vec![shown(bottom.id), shown(current)];
        }
        let shown = |tab: TabId| {
            let view = self.view_of(tab);
            let pane = Pane { tab, camera: view.camera.clone(), look: common.look_of(tab, line_width) };
            Shown { pane, corner: view.corner, is_stacked: false }
        };
        common.overview.shown.iter().map(|&index| shown(common.overview.tabs[index].id)).collect()
    }

    /// The tabs that are beside the current one.
    fn beside(common: &Common) -> impl Iterator<Item = &Status> {
        let overview = &common.overview;
        let others = overview.shown.iter().filter(|&&index| index != overview.current);
        others.filter(|_| overview.layout.arrangement == Arrangement::SideBySide).map(|&index| &overview.tabs[index])
    }

    fn lay_out(&mut self, ui: &egui::Ui, area: egui::Rect, common: &Common) {
        let overview = &common.overview;
        let is_stack = common.stacked_on().is_some();
        let places = split(area, if is_stack { 1 } else { overview.shown.len() }).chain([area]);
        for (status, place) in overview.shown.iter().map(|&index| &overview.tabs[index]).zip(places) {
            let view = self.other_views.get_mut(&status.id).unwrap_or(&mut self.view);
            view.camera.suit(&status.rule);
            view.lay_out(place, ui.ctx());
            view.animate(ui);
        }
        // Any other drag holds cells of the lap that it began in.
        if matches!(self.drag, None | Some((_, pointer::Drag::Pan { .. }))) {
            self.view.camera.keep_near(&common.status().grid);
        }
        let linked = Self::beside(common).filter(|_| overview.layout.links_views).chain(common.stacked_on());
        for status in linked {
            self.other_views.entry(status.id).and_modify(|view| view.camera.look_like(&self.view.camera));
        }
    }

    /// Takes up the space that is left, and returns it.
    pub fn ui(&mut self, ui: &mut egui::Ui, common: &mut Common) -> egui::Rect {
        let area = ui.available_rect_before_wrap();
        self.lay_out(ui, area, common);
        self.review_pointer(ui, common);
        self.paint(ui, common);
        area
    }
}
