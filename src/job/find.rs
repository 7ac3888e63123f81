//! Opens the soup in which a census found an object.

use super::read_census;
use crate::analysis::Sighting;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::format::Document;
use crate::pattern::{Combine, Pattern};
use crate::rule::Marks;
use crate::source::{Opened, Request, Sight};
use std::path::Path;

/// History's states for a marked cell.
const MARKED_ALIVE: u8 = 3;
const MARKED_DEAD: u8 = 4;
/// The window shows about so many points each way from the middle.
const HALF_VIEW: f64 = 250.0;
const LARGEST_SCALE: f64 = 16.0;

/// [`Request::open`], or if the request names an object, that object's soup from the census at `source`.
pub fn open(source: Option<&Path>, request: &Request) -> Result<Opened> {
    let Some((path, code)) = source.zip(request.object.as_deref()) else { return request.open(source) };
    if (Request { object: None, ..request.clone() }).alters_world() {
        return Err(Error::input("a census has its own rule, grid and soups, so it takes no option for them"));
    }
    let options = Options::default().with_budget(request.budget.clone());
    let sighting =
        read_census(path, &request.budget)?.sighting(code, &options).map_err(|error| error.at(path.display()))?;
    let Sighting { mut soup, cells, generation } = sighting;
    let place = cells.bounds().expect("an object has a cell");
    let note = format!(
        "At generation {generation}, {code} lies from ({}, {}) to ({}, {}).",
        place.left, place.top, place.right, place.bottom
    );
    soup.info.add_comment(&note)?;
    let Some(rule) = soup.rule.with_marks(Marks::History) else {
        // The window then shows the object itself, and stepping back leads to the soup.
        let scale = (HALF_VIEW / crate::count::float(&place.width().max(place.height()))).min(LARGEST_SCALE);
        let sight = Some(Sight { centre: place.middle(), scale });
        let warnings = vec![format!("{} has no marks. {note}", soup.rule)];
        return Ok(Opened { shown_at: Some(generation.into()), sight, warnings, ..soup.into() });
    };
    let marked = |cells: &Pattern, state: u8| cells.recoded(rule.planes(), &|old| if old == 0 { 0 } else { state });
    let alive = cells.combined(&soup.cells, &place, Combine::And);
    let cells = marked(&soup.cells, 1).overlaid(&marked(&cells, MARKED_DEAD)).overlaid(&marked(&alive, MARKED_ALIVE));
    Ok(Document { cells, rule, ..soup }.into())
}
