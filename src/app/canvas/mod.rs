//! The grid's part of the window, and what the mouse does there.

mod hand;
mod paint;
mod selection;
mod view;

pub use hand::{CLIPBOARDS, Held, Kept};

use super::asker::Asker;
use super::common::Common;
use crate::geom::{Point, Rect};
use crate::session::questions::Question;
use crate::session::{Command, Edit};
use egui::{CursorIcon, Event, PointerButton, Pos2};

/// A press that moves less than this many points is a click.
const CLICK_SLACK: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// Drag pans, and a click toggles a cell.
    Move,
    Draw,
    Erase,
    Pick,
    Select,
}

/// What a tool keeps while a button is down. `click` is where it was pressed, for as long as it may still be a click.
enum Drag {
    Pan {
        last: Pos2,
        click: Option<Pos2>,
    },
    Stroke(Point),
    Select {
        from: Point,
        click: Pos2,
    },
    /// Of the selection, with its cells.
    Carry {
        last: Point,
        has_moved: bool,
    },
    /// Of a paste that no longer follows the pointer.
    Slide {
        last: Point,
        has_moved: bool,
    },
}

pub struct Canvas {
    pub view: view::View,
    pub tool: Tool,
    /// The state that is drawn.
    pub pen: u8,
    pub selection: selection::Selection,
    pub hand: hand::Hand,
    /// The cell under the pointer.
    pub hovered: Option<Point>,
    /// The object under the pointer, and its bounds.
    pub pointed: Asker<Option<(String, Rect)>>,
    drag: Option<(PointerButton, Drag)>,
}

impl Canvas {
    pub fn new() -> Self {
        let (selection, hand, hovered, pointed, drag) = Default::default();
        Self { view: view::View::new(), tool: Tool::Move, pen: 1, selection, hand, hovered, pointed, drag }
    }

    pub fn picked(&mut self, state: u8) {
        (self.pen, self.tool) = if state == 0 { (self.pen, Tool::Erase) } else { (state, Tool::Draw) };
    }

    fn is_selected(&self, cell: &Point, common: &Common) -> bool {
        self.selection.area.as_ref().is_some_and(|area| area.has(&common.status.grid.wrapped(cell)))
    }

    fn press(&mut self, button: PointerButton, at: Pos2, is_shifted: bool, common: &mut Common) {
        let (cell, close) = (self.view.shown_cell(at, &common.status.grid), self.view.camera.zoom >= -0.01);
        let parked = self.hand.held.as_ref().map(|held| held.is_parked);
        let drag = match (self.tool, cell) {
            _ if button != PointerButton::Primary => Drag::Pan { last: at, click: None },
            (_, Some(last)) if parked == Some(true) => Drag::Slide { last, has_moved: false },
            (_, Some(cell)) if parked.is_some() => {
                self.hand.follow(&cell);
                return self.hand.put_down(is_shifted, common);
            }
            (Tool::Draw | Tool::Erase, Some(cell)) if close => {
                let state = if self.tool == Tool::Erase { 0 } else { self.pen };
                common.send(Command::Edit(Edit::Touch { cell: cell.clone(), state }));
                Drag::Stroke(cell)
            }
            (Tool::Pick, Some(cell)) => return common.send(Command::Pick(cell)),
            (Tool::Select, Some(last)) if self.is_selected(&last, common) => Drag::Carry { last, has_moved: false },
            (Tool::Select, _) => {
                self.selection.area = None;
                Drag::Select { from: self.view.cell(at), click: at }
            }
            (Tool::Move, Some(_)) if close => Drag::Pan { last: at, click: Some(at) },
            _ => Drag::Pan { last: at, click: None },
        };
        self.drag = Some((button, drag));
    }

    fn drag_to(&mut self, to: Pos2, common: &mut Common) {
        let Some((button, mut drag)) = self.drag.take() else { return };
        let (cell, grid) = (self.view.cell(to), common.status.grid);
        match &mut drag {
            Drag::Pan { click: Some(start), .. } if start.distance(to) < CLICK_SLACK => {}
            Drag::Pan { last, click } => {
                self.view.drag(*last, to);
                (*last, *click) = (to, None);
            }
            Drag::Stroke(last) | Drag::Carry { last, .. } | Drag::Slide { last, .. } if *last == cell => {}
            Drag::Stroke(last) => {
                if self.view.shown_cell(to, &grid).is_some() {
                    common.send(Command::Edit(Edit::Stroke { from: std::mem::replace(last, cell.clone()), to: cell }));
                }
            }
            Drag::Select { click, .. } if self.selection.area.is_none() && click.distance(to) < CLICK_SLACK => {}
            Drag::Select { from, .. } => self.selection.span(from, &cell, &grid),
            Drag::Carry { last, has_moved } => {
                if self.selection.shift(cell.minus(last), *has_moved, common) {
                    (*last, *has_moved) = (cell, true);
                }
            }
            Drag::Slide { last, has_moved } => {
                self.hand.held.iter_mut().for_each(|held| held.shift(&cell.minus(last)));
                (*last, *has_moved) = (cell, true);
            }
        }
        self.drag = Some((button, drag));
    }

    fn release(&mut self, button: PointerButton, is_shifted: bool, common: &mut Common) {
        match self.drag.take_if(|(held, _)| *held == button).map(|(_, drag)| drag) {
            Some(Drag::Pan { click: Some(at), .. }) => {
                common.send(Command::Edit(Edit::Touch { cell: self.view.cell(at), state: self.pen }));
            }
            Some(Drag::Carry { has_moved: false, .. }) => self.selection.area = None,
            Some(Drag::Slide { has_moved: false, .. }) => self.hand.put_down(is_shifted, common),
            _ => {}
        }
    }

    /// Every event is taken in turn, so a fast stroke keeps its shape however slow the frames are.
    fn read_pointer(&mut self, ui: &egui::Ui, area: egui::Rect, common: &mut Common) {
        let over = |at: Pos2| {
            area.contains(at)
                && ui.ctx().layer_id_at(at).is_none_or(|layer| layer == ui.layer_id())
                && !egui::Popup::is_any_open(ui.ctx())
        };
        let (events, pointer) = ui.input(|input| (input.events.clone(), input.pointer.latest_pos()));
        let (pointer, grid, view) = (pointer.filter(|&at| over(at)), common.status.grid, &self.view);
        let about = pointer.map(|at| if view.shown_cell(at, &grid).is_some() { view.pixel(at) } else { view.middle() });
        for event in events {
            match (event, about) {
                (Event::PointerButton { pos, button, pressed: true, modifiers }, _)
                    if over(pos) && self.drag.is_none() =>
                {
                    self.press(button, pos, modifiers.shift, common)
                }
                (Event::PointerButton { button, pressed: false, modifiers, .. }, _) => {
                    self.release(button, modifiers.shift, common)
                }
                (Event::PointerMoved(to), _) => self.drag_to(to, common),
                (Event::MouseWheel { unit, delta, .. }, Some(about)) => {
                    let doublings = f64::from(delta.y) * if unit == egui::MouseWheelUnit::Point { 0.01 } else { 0.5 };
                    self.view.zoom_to(|zoom| zoom + doublings, about);
                }
                (Event::Zoom(factor), Some(about)) => self.view.zoom_to(|zoom| zoom + f64::from(factor).log2(), about),
                _ => {}
            }
        }
        self.hovered = pointer.and_then(|at| self.view.shown_cell(at, &grid));
        self.hovered.iter().for_each(|cell| self.hand.follow(cell));
        if pointer.is_some() {
            let is_on_selection = self.hovered.as_ref().is_some_and(|cell| self.is_selected(cell, common));
            ui.ctx().set_cursor_icon(match (self.drag.as_ref().map(|(_, drag)| drag), self.tool) {
                (Some(Drag::Pan { click: None, .. } | Drag::Carry { .. } | Drag::Slide { .. }), _) => {
                    CursorIcon::Grabbing
                }
                _ if self.hand.held.is_some() => CursorIcon::Crosshair,
                (None, Tool::Select) if is_on_selection => CursorIcon::Grab,
                (_, Tool::Move) => CursorIcon::Default,
                _ => CursorIcon::Crosshair,
            });
        }
    }

    /// Asks the session what the pointer is on, what is selected, and what a paste would lead to.
    pub fn ask(&mut self, common: &mut Common) {
        let is_idle = self.drag.is_none() && self.hand.held.is_none() && matches!(self.tool, Tool::Move | Tool::Select);
        let is_named = is_idle && common.settings.names && !common.is_moving() && self.view.camera.zoom >= 0.0;
        let cell = self.hovered.as_ref().filter(|cell| is_named && !self.is_selected(cell, common));
        self.pointed.ask(cell.map(|cell| Question::Object(common.status.grid.wrapped(cell))), common);
        self.selection.review(common);
        self.hand.look_ahead(&self.view.camera.visible(), common);
    }

    /// Takes up the space that is left, and returns it.
    pub fn ui(&mut self, ui: &mut egui::Ui, common: &mut Common) -> egui::Rect {
        let area = ui.available_rect_before_wrap();
        self.view.camera.hexagonal = common.status.rule.lattice() == crate::rule::Lattice::Hexagonal;
        self.view.lay_out(area, ui.ctx());
        self.read_pointer(ui, area, common);
        self.view.animate(ui);
        // Any other drag holds cells of the lap that it began in.
        if matches!(self.drag, None | Some((_, Drag::Pan { .. }))) {
            self.view.camera.keep_near(&common.status.grid);
        }
        self.paint(ui, area, common);
        area
    }
}
