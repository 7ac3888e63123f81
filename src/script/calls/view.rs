//! Where the current layer is looked at.

use super::{punctuated, separated};
use crate::count;
use crate::error::{Error, Result};
use crate::geom::{Point, Rect};
use crate::script::value::Args;
use crate::script::{Golly, Value, Viewport};
use num_integer::Integer;
use std::time::Duration;

const HIGHEST_MAG: i64 = 5;
/// For so long after a script has set a view, the frontend may still have the one before.
const ECHO: Duration = Duration::from_millis(300);

impl Golly {
    /// The current view, as the script or else the user last set it.
    pub(super) fn view(&mut self) -> Viewport {
        let surroundings = self.frontend.surroundings();
        self.preferences.view_size = surroundings.size.unwrap_or(self.preferences.view_size);
        let layer = self.layer();
        let is_users = !layer.has_moved && layer.moved_at.is_none_or(|time| time.elapsed() > ECHO);
        if let Some((_, view)) = surroundings.views.into_iter().find(|(id, _)| is_users && *id == layer.id) {
            layer.view = view;
        }
        layer.view.clone()
    }

    pub(super) fn set_view(&mut self, view: Viewport) {
        let layer = self.layer();
        layer.view = view;
        layer.has_moved = true;
    }

    pub(super) fn fit_to(&mut self, area: Option<&Rect>) {
        self.view();
        let Some(area) = area else { return self.set_view(Viewport { centre: Point::default(), mag: HIGHEST_MAG }) };
        let [width, height] = self.preferences.view_size.map(|pixels| pixels as f64);
        let scale = (width / count::float(&area.width())).min(height / count::float(&area.height()));
        let middle = |first, last| Integer::div_floor(&(first + last + 1), &2.into());
        let centre = Point { x: middle(&area.left, &area.right), y: middle(&area.top, &area.bottom) };
        self.set_view(Viewport { centre, mag: (scale.log2().floor() as i64).min(HIGHEST_MAG) });
    }

    pub(super) fn fit(&mut self, _: Args) -> Result<()> {
        let bounds = self.universe().world.stats()?.bounds.clone();
        self.fit_to(bounds.as_ref());
        Ok(())
    }

    pub(super) fn fitsel(&mut self, args: Args) -> Result<()> {
        self.selected(args).map(|area| self.fit_to(Some(&area)))
    }

    pub(super) fn setpos(&mut self, args: Args) -> Result<()> {
        let x = punctuated(&args.text(0)?).ok_or_else(|| Error::input("Illegal character in x value."))?;
        let y = punctuated(&args.text(1)?).ok_or_else(|| Error::input("Illegal character in y value."))?;
        let centre = Point { x, y };
        if !self.universe().world.outline().grid.holds(&Rect::spanning(&centre, &centre)) {
            return Err(Error::input("Given position is outside grid boundary."));
        }
        let view = Viewport { centre, ..self.view() };
        self.set_view(view);
        Ok(())
    }

    pub(super) fn getpos(&mut self, args: Args) -> Result<Value> {
        let Point { x, y } = self.view().centre;
        Ok(Value::tuple([separated(x, args)?, separated(y, args)?]))
    }

    pub(super) fn setmag(&mut self, args: Args) -> Result<()> {
        let view = Viewport { mag: args.int(0)?.min(HIGHEST_MAG), ..self.view() };
        self.set_view(view);
        Ok(())
    }

    pub(super) fn getmag(&mut self, _: Args) -> Result<i64> {
        Ok(self.view().mag)
    }

    pub(super) fn visrect(&mut self, args: Args) -> Result<bool> {
        let area = self.rectangle(args)?.rect_from(&Point::default());
        let Viewport { centre, mag } = self.view();
        let span = area.span_from(&centre);
        let [across, down] = self.preferences.view_size.map(|pixels| pixels as f64 / 2.0 / (mag as f64).exp2());
        Ok((-span.left).max(span.right) as f64 <= across && (-span.top).max(span.bottom) as f64 <= down)
    }

    /// It does not resize a window.
    pub(super) fn setview(&mut self, args: Args) -> Result<()> {
        self.preferences.view_size = [args.int(0)?.max(1), args.int(1)?.max(1)];
        Ok(())
    }

    pub(super) fn getview(&mut self, args: Args) -> Result<Value> {
        if args.int_or(0, -1)? != -1 {
            self.layer_index(args, 0, "index")?;
        }
        self.view();
        Ok(Value::tuple(self.preferences.view_size))
    }

    pub(super) fn autoupdate(&mut self, args: Args) -> Result<()> {
        self.updates_always = args.flag_or(0, false) && self.frontend.shows_scenes();
        Ok(())
    }

    pub(super) fn update(&mut self, _: Args) -> Result<()> {
        self.owes_scene = self.frontend.shows_scenes();
        self.poll()
    }
}
