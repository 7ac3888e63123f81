//! Links to the page. The fragment holds a whole world and a view of it, so no server ever sees either.
//! `docs/formats.md` lists its keys.

use super::tab::Tab;
use crate::budget::Budget;
use crate::engine::Start;
use crate::error::{Error, Result, quoted};
use crate::format::gzip::{self, Expanding};
use crate::format::{self, Document, Format};
use crate::geom::Point;
use crate::noise::Chance;
use crate::rule::RuleName;
use crate::rule::table::RuleText;
use crate::source::{AskedNoise, DEFAULT_SIDE, Opened, Request, Sight};
use crate::{catalogue, count};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use std::collections::BTreeMap;
use std::io::Write;
use std::str::FromStr;

/// The most characters in a fragment. Every common browser takes an address of this length.
pub const LONGEST: usize = 1_000_000;
/// A pattern in more 32×32 squares than this is only tried as a macrocell, and one with more bytes is not tried at all.
const MOST_FLAT_SQUARES: f64 = 20_000.0;
const MOST_BYTES: f64 = 16e6;
const NAME: &str = "the link";

/// Whether a text is an address with a fragment.
pub fn is_link(text: &str) -> bool {
    let text = text.trim();
    (text.starts_with("http://") || text.starts_with("https://")) && text.contains('#') && !text.contains('\n')
}

/// The values in a fragment that have yet to be used.
struct Fields(BTreeMap<String, String>);

impl Fields {
    fn of(fragment: &str) -> Result<Fields> {
        if fragment.len() > LONGEST {
            return Err(Error::limit(format!("it is past the limit of {} characters", count::grouped(LONGEST))));
        }
        let mut fields = BTreeMap::new();
        for (key, value) in form_urlencoded::parse(fragment.as_bytes()) {
            if fields.insert(key.to_string(), value.into_owned()).is_some() {
                return Err(Error::input(format!("it has {} twice", quoted(&key))));
            }
        }
        Ok(Fields(fields))
    }

    fn take<T>(&mut self, key: &str, read: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        self.0.remove(key).map(|value| read(&value).map_err(|error| error.at(key))).transpose()
    }

    fn soup(&mut self, seed: u64, request: &Request) -> Result<Opened> {
        let mut request = Request { seed: Some(seed), density: self.take("density", number)?, ..request.clone() };
        request.size = self.take("size", size)?;
        request.rules.chosen = self.take("rule", RuleName::parse)?;
        // As in a pattern file, a rule that names no grid is on the plane.
        request.topology = request.named_grid().is_none().then_some(None);
        request.soup(DEFAULT_SIDE)
    }

    fn world(&mut self, request: &Request) -> Result<Opened> {
        let request = &mut request.clone();
        if let Some(table) = self.take("table", |text| RuleText::read("table", Expanding::new(&decoded(text)?[..])))? {
            request.rules.finder.hold_embedded(table);
        }
        if let Some(packed) = self.take("pattern", decoded)? {
            request.place(format::read(&packed[..], "pattern", &request.rules, &request.budget)?)
        } else if let Some(parsed) = self.take("name", |name| catalogue::read(name, &request.rules))? {
            request.place(parsed)
        } else if let Some(seed) = self.take("soup", number)? {
            self.soup(seed, request)
        } else {
            Err(Error::input("it has no pattern, name or soup"))
        }
    }

    fn noise(&mut self) -> Result<AskedNoise> {
        let chance = |text: &str| Chance::try_from(number::<f64>(text)?);
        let update = self.take("update", chance)?;
        let flip = self.take("noise", chance)?;
        Ok(AskedNoise { update, flip, seed: self.take("noise-seed", number)? })
    }

    fn sight(&mut self) -> Result<Option<Sight>> {
        let Some(scale) = self.take("zoom", scale)? else { return Ok(None) };
        let x = self.take("x", count::parse_signed)?.unwrap_or_default();
        let y = self.take("y", count::parse_signed)?.unwrap_or_default();
        Ok(Some(Sight { centre: Point { x, y }, scale }))
    }
}

fn number<T: FromStr>(text: &str) -> Result<T> {
    text.parse().map_err(|_| Error::input(format!("{} is no number of the right kind", quoted(text))))
}

fn scale(text: &str) -> Result<f64> {
    let scale: f64 = number(text)?;
    (scale.is_finite() && scale > 0.0).then_some(scale).ok_or_else(|| Error::input("it must be above 0"))
}

fn size(text: &str) -> Result<(u64, u64)> {
    let (width, height) = text.split_once('x').unwrap_or((text, text));
    match (number(width)?, number(height)?) {
        (0, _) | (_, 0) => Err(Error::input("a side must be 1 or more")),
        size => Ok(size),
    }
}

fn decoded(text: &str) -> Result<Vec<u8>> {
    URL_SAFE_NO_PAD.decode(text).map_err(|_| Error::input("it is damaged or cut short"))
}

/// The world of a link, with the generation and the view to show it at.
pub fn open(link: &str, request: &Request) -> Result<Opened> {
    let read = || {
        let mut fields = Fields::of(link.trim().split_once('#').map_or("", |(_, fragment)| fragment))?;
        let request = &Request { noise: fields.noise()?, ..request.clone() };
        let mut opened = fields.world(request)?;
        opened.shown_at = fields.take("generation", count::parse)?;
        opened.sight = fields.sight()?;
        match fields.0.keys().next() {
            Some(key) => Err(Error::input(format!("{} has no meaning here", quoted(key)))),
            None => Ok(opened),
        }
    };
    read().map_err(|error: Error| error.at(NAME))
}

fn too_large() -> Error {
    Error::limit("this world is too large for a link; save it as a file")
}

/// What `fill` writes, gzipped and in base64.
fn encoded(fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<String> {
    let mut bytes = Vec::new();
    gzip::write(&mut bytes, fill)?;
    Ok(URL_SAFE_NO_PAD.encode(bytes))
}

/// A pattern file, in the format that is shorter.
fn packed(world: &Document, budget: &Budget) -> Result<String> {
    if world.cells.bytes() > MOST_BYTES {
        return Err(too_large());
    }
    let pack = |format: Format| encoded(|out| format.write(world, out, budget));
    let tree = pack(Format::Macrocell);
    let flat = (world.cells.occupied_squares(5) <= MOST_FLAT_SQUARES).then(|| pack(Format::Rle).ok()).flatten();
    match (flat, tree) {
        (Some(flat), Ok(tree)) if tree.len() < flat.len() => Ok(tree),
        (Some(flat), _) => Ok(flat),
        (None, tree) => tree,
    }
}

/// The fields of a soup that any vastlife can make again, if `start` is one.
fn soup_fields(start: &Start) -> Option<Vec<(&'static str, String)>> {
    let Document { rule, grid, generation, .. } = &start.document;
    let (area, soup) = start.soup.as_ref().filter(|_| rule.carried_file().is_none() && generation.bits() == 0)?;
    let mut fields = vec![("soup", soup.seed().to_string()), ("rule", start.document.rule_name())];
    fields.push(("density", soup.density().to_string()));
    fields.extend(grid.is_plane().then(|| ("size", format!("{}x{}", area.width(), area.height()))));
    Some(fields)
}

impl Tab {
    /// The fragment of a link to the world on show.
    pub(super) fn fragment(&mut self, sight: &Sight) -> Result<String> {
        let generation = self.timeline.generation().clone();
        let soup = self.timeline.history.latest().start().and_then(soup_fields).filter(|_| !self.has_own_notes());
        let mut fields = match soup {
            Some(fields) if generation.bits() == 0 => fields,
            Some(fields) => [fields, vec![("generation", generation.to_string())]].concat(),
            None => vec![("pattern", packed(&self.document()?, self.budget())?)],
        };
        if let Some(table) = self.timeline.setup().rule.gollys_file() {
            fields.push(("table", encoded(|out| Ok(out.write_all(table.as_bytes())?))?));
        }
        if let Some(noise) = self.timeline.setup().noise {
            fields.push(("update", f64::from(noise.update).to_string()));
            fields.push(("noise", f64::from(noise.flip).to_string()));
            fields.push(("noise-seed", noise.seed.to_string()));
        }
        fields.push(("x", sight.centre.x.to_string()));
        fields.push(("y", sight.centre.y.to_string()));
        fields.push(("zoom", format!("{:?}", rounded(sight.scale))));
        let fragment = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        if fragment.len() > LONGEST { Err(too_large()) } else { Ok(fragment) }
    }
}

/// To four significant digits.
fn rounded(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number)
}
