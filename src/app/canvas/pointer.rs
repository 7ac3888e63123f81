//! What the mouse does on the grid.

use super::{Canvas, Tool};
use crate::app::common::Common;
use crate::geom::{Grid, Point, Rect};
use crate::session::{Command, Edit, OnHand, OnSelection, OnTabs, TabId, Transform};
use egui::{Context, CursorIcon, Event, PointerButton, Pos2};

/// A press that moves less than this many points is a click.
const CLICK_SLACK: f32 = 4.0;
/// The furthest zoom at which cells can be drawn: a pixel each.
const FURTHEST_DRAWING: f64 = -0.01;
/// The doublings of the scale for a point of scrolling, and for a notch of a wheel.
const ZOOM_FOR_POINT: f64 = 0.01;
const ZOOM_FOR_NOTCH: f64 = 0.5;

/// What a tool keeps while a button is down. `click` is where it was pressed, for as long as it may still be a click.
pub(super) enum Drag {
    Pan {
        last: Pos2,
        click: Option<Pos2>,
    },
    Stroke(Point),
    Line {
        from: Point,
        to: Point,
    },
    Select {
        from: Point,
        click: Option<Pos2>,
    },
    /// Of the selection, with its cells.
    Carry {
        last: Point,
        area: Rect,
        has_moved: bool,
    },
    /// Of a paste that no longer follows the pointer.
    Slide {
        last: Point,
        has_moved: bool,
    },
}

/// The area between two cells. A selection cannot cross a torus's edge, so it keeps to the lap that holds its middle.
fn span(from: &Point, to: &Point, grid: &Grid) -> Rect {
    let area = Rect::spanning(from, to);
    area.moved(&grid.wrapped(&area.middle()).minus(&area.middle()))
}

/// Whether no widget is in front of the grid at a position.
fn is_uncovered(at: Pos2, context: &Context) -> bool {
    context.layer_id_at(at).is_none_or(|layer| layer == egui::LayerId::background())
        && !egui::Popup::is_any_open(context)
}

impl Canvas {
    /// The tab whose picture is uncovered at a position.
    fn tab_at(&self, at: Pos2, context: &Context, common: &Common) -> Option<TabId> {
        let mut tabs = Self::beside(common).chain([common.status()]).map(|status| status.id);
        tabs.find(|&tab| self.view_of(tab).area.contains(at)).filter(|_| is_uncovered(at, context))
    }

    /// The current tab's cell that is uncovered at a position.
    pub fn cell_under(&self, at: Pos2, context: &Context, common: &Common) -> Option<Point> {
        let status = common.status();
        self.tab_at(at, context, common).filter(|&tab| tab == status.id)?;
        self.view.shown_cell(at, &status.grid).map(|cell| status.grid.wrapped(&cell))
    }

    /// Does what an event asks of the grid.
    pub fn take_pointer(&mut self, event: &Event, context: &Context, common: &mut Common) {
        let current = common.status().id;
        match *event {
            Event::PointerMoved(pos) | Event::PointerButton { pos, .. } => self.last_position = Some(pos),
            Event::PointerGone => self.last_position = None,
            _ => {}
        }
        let over = self.last_position.and_then(|at| Some((self.tab_at(at, context, common)?, at)));
        self.pointer = over.filter(|(tab, _)| *tab == current).map(|(_, at)| at);
        match (event, over) {
            (&Event::PointerButton { button, pressed: true, modifiers, .. }, Some((tab, at)))
                if self.drag.is_none() =>
            {
                let drag = if tab == current {
                    self.press(button, at, modifiers.shift, common)
                } else {
                    Self::turn_to(tab, at, common)
                };
                self.drag = drag.map(|drag| (button, drag));
            }
            (&Event::PointerButton { button, pressed: false, modifiers, .. }, _) => {
                self.release(button, modifiers.shift, common)
            }
            (&Event::PointerMoved(to), _) => self.drag_to(to, common),
            (&Event::MouseWheel { unit, delta, .. }, Some((tab, at))) => {
                let rate = if unit == egui::MouseWheelUnit::Point { ZOOM_FOR_POINT } else { ZOOM_FOR_NOTCH };
                self.zoom(tab, at, f64::from(delta.y) * rate, common);
            }
            (&Event::Zoom(factor), Some((tab, at))) => self.zoom(tab, at, f64::from(factor).log2(), common),
            _ => {}
        }
    }

    /// A press on a tab beside the current one only shows it, and pans.
    fn turn_to(tab: TabId, at: Pos2, common: &mut Common) -> Option<Drag> {
        common.send(OnTabs::Show(tab));
        Some(Drag::Pan { last: at, click: None })
    }

    fn zoom(&mut self, tab: TabId, at: Pos2, doublings: f64, common: &Common) {
        let view = self.view_of(tab);
        let grid = common.overview.tabs.iter().find(|status| status.id == tab).unwrap_or(common.status()).grid;
        let about = if view.shown_cell(at, &grid).is_some() { view.pixel(at) } else { view.middle() };
        let own = self.other_views.get_mut(&tab).filter(|_| !common.overview.layout.links_views);
        own.unwrap_or(&mut self.view).zoom_to(|zoom| zoom + doublings, about);
    }

    fn press(&mut self, button: PointerButton, at: Pos2, is_shifted: bool, common: &mut Common) -> Option<Drag> {
        if button != PointerButton::Primary || common.is_embedded {
            return Some(Drag::Pan { last: at, click: None });
        }
        self.view.finish_zoom();
        let cell = self.view.shown_cell(at, &common.status().grid);
        let is_close = self.view.camera.zoom >= FURTHEST_DRAWING;
        let is_parked = common.overview.hand.held.as_ref().map(|held| held.is_parked);
        let selection = common.status().selection.clone();
        match (self.tool, cell, selection) {
            (_, Some(last), _) if is_parked == Some(true) => return Some(Drag::Slide { last, has_moved: false }),
            (_, Some(_), _) if is_parked.is_some() => common.send(OnHand::PutDown { keeps: is_shifted }),
            (Tool::Draw | Tool::Erase, Some(cell), _) if is_close => {
                let state = if self.tool == Tool::Erase { 0 } else { self.pen };
                common.send(Edit::Touch { cell: cell.clone(), state });
                return Some(Drag::Stroke(cell));
            }
            (Tool::Line, Some(cell), _) => return Some(Drag::Line { from: cell.clone(), to: cell }),
            (Tool::Flood, Some(cell), _) if is_close => common.send(Edit::Flood { cell, state: self.pen }),
            (Tool::Pick, Some(cell), _) => common.send(Command::Pick(cell)),
            (Tool::Select, Some(last), Some(area)) if Self::is_selected(&last, common) => {
                return Some(Drag::Carry { last, area, has_moved: false });
            }
            (Tool::Select, ..) => {
                common.send(Command::Select(None));
                return Some(Drag::Select { from: self.view.cell(at), click: Some(at) });
            }
            (Tool::Move, Some(_), _) if is_close => return Some(Drag::Pan { last: at, click: Some(at) }),
            _ => return Some(Drag::Pan { last: at, click: None }),
        }
        None
    }

    fn drag_to(&mut self, at: Pos2, common: &mut Common) {
        let Some((_, drag)) = &mut self.drag else { return };
        let cell = self.view.cell(at);
        let grid = common.status().grid;
        match drag {
            Drag::Pan { click: Some(start), .. } | Drag::Select { click: Some(start), .. }
                if start.distance(at) < CLICK_SLACK => {}
            Drag::Pan { last, click } => {
                self.view.drag(*last, at);
                *last = at;
                *click = None;
            }
            Drag::Stroke(last) | Drag::Carry { last, .. } | Drag::Slide { last, .. } if *last == cell => {}
            Drag::Stroke(last) => {
                if self.view.shown_cell(at, &grid).is_some() {
                    common.send(Edit::Stroke { from: std::mem::replace(last, cell.clone()), to: cell });
                }
            }
            Drag::Line { to, .. } => *to = cell,
            Drag::Select { from, click } => {
                *click = None;
                common.send(Command::Select(Some(span(from, &cell, &grid))));
            }
            Drag::Carry { last, area, has_moved } => {
                let by = cell.minus(last);
                if grid.holds(&area.moved(&by)) {
                    *area = area.moved(&by);
                    *last = cell;
                    common.send(OnSelection::Drag { by, continues: std::mem::replace(has_moved, true) });
                }
            }
            Drag::Slide { last, has_moved } => {
                common.send(Transform::Nudge(cell.minus(last)));
                *last = cell;
                *has_moved = true;
            }
        }
    }

    fn release(&mut self, button: PointerButton, is_shifted: bool, common: &mut Common) {
        match self.drag.take_if(|(held, _)| *held == button).map(|(_, drag)| drag) {
            Some(Drag::Pan { click: Some(at), .. }) => {
                common.send(Edit::Touch { cell: self.view.cell(at), state: self.pen })
            }
            Some(Drag::Line { from, to }) => {
                common.send(Edit::Line { to: line_end(&from, &to, is_shifted), from, state: self.pen });
            }
            Some(Drag::Carry { has_moved: false, .. }) => common.send(Command::Select(None)),
            Some(Drag::Slide { has_moved: false, .. }) => common.send(OnHand::PutDown { keeps: is_shifted }),
            _ => {}
        }
    }

    #[cfg(target_family = "wasm")]
    pub fn cancel_drag(&mut self) {
        self.drag = None;
    }

    /// Gives up a line that is being drawn. Returns whether there was one.
    pub fn cancel_line(&mut self) -> bool {
        self.drag.take_if(|(_, drag)| matches!(drag, Drag::Line { .. })).is_some()
    }

    /// Finds what the pointer is on now that the view is laid out, and gives it its shape.
    pub(super) fn review_pointer(&mut self, ui: &egui::Ui, common: &Common) {
        self.pointer = self.last_position.filter(|&at| self.tab_at(at, ui.ctx(), common) == Some(common.status().id));
        self.hovered = self.hovered_cell(common);
        let is_holding = common.overview.hand.held.is_some();
        self.last_grip = self.hovered.clone().or(self.last_grip.take()).filter(|_| is_holding);
        if self.pointer.is_none() {
            return;
        }
        let is_on_selection = self.hovered.as_ref().is_some_and(|cell| Self::is_selected(cell, common));
        ui.ctx().set_cursor_icon(match (self.drag.as_ref().map(|(_, drag)| drag), self.tool) {
            (Some(Drag::Pan { click: None, .. } | Drag::Carry { .. } | Drag::Slide { .. }), _) => CursorIcon::Grabbing,
            _ if is_holding => CursorIcon::Crosshair,
            (None, Tool::Select) if is_on_selection => CursorIcon::Grab,
            (_, Tool::Move) => CursorIcon::Default,
            _ => CursorIcon::Crosshair,
        });
    }
}

/// Where a line that is dragged to a cell ends. One that `is_snapped` is level, upright or diagonal.
pub(super) fn line_end(from: &Point, to: &Point, is_snapped: bool) -> Point {
    let Some((dx, dy)) = to.minus(from).flat().filter(|_| is_snapped) else { return to.clone() };
    let length = dx.abs().max(dy.abs());
    let along = |offset: i64| if 2 * offset.abs() < length { 0 } else { offset.signum() * length };
    from.plus(&Point::new(along(dx), along(dy)))
}
