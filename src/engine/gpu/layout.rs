//! Which tile lives in which slot, and who its neighbours are. Positions count from the grid's anchor.

use crate::geom::{Grid, Span, Topology};
use rustc_hash::{FxHashMap, FxHashSet};

pub type Slot = u32;
/// A tile's column and row.
pub type Place = (i64, i64);

/// `Tile` in `shaders/atlas.wgsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Tile {
    around: [Slot; 9],
    extent: u32,
    x: i32,
    y: i32,
}
const _: () = assert!(size_of::<Tile>() == 48);

/// Two numbers below 2¹⁶ in one word, as the shaders take them.
pub fn pair(low: i64, high: i64) -> u32 {
    (low | high << 16) as u32
}

#[derive(Clone)]
pub struct Layout {
    pub grid: Grid,
    pub tile: (i64, i64),
    /// How deep the ghost cells beyond a joined edge go.
    depth: i64,
    slots: FxHashMap<Place, Slot>,
    /// By slot. Slot 0 and free slots have none.
    places: Vec<Option<Place>>,
    free: Vec<Slot>,
    /// See [`Grid::laps`].
    laps: (i64, i64),
}

impl Layout {
    pub fn new(grid: Grid, tile: (i64, i64), depth: u32) -> Self {
        let laps = grid.laps(tile);
        Self {
            grid,
            tile,
            depth: depth.into(),
            slots: FxHashMap::default(),
            places: vec![None],
            free: Vec::new(),
            laps,
        }
    }

    /// The cells that are stored: the grid, and the ghosts beyond its joined edges.
    pub fn stored(&self) -> Span {
        let margin = |lap: i64| if lap == 0 && self.grid.topology() != Topology::Box { self.depth } else { 0 };
        let (grid, x, y) = (self.grid.span(), margin(self.laps.0), margin(self.laps.1));
        Span { left: grid.left - x, top: grid.top - y, right: grid.right + x, bottom: grid.bottom + y }
    }

    pub fn span_of(&self, (column, row): Place) -> Span {
        Span::sized(column * self.tile.0, row * self.tile.1, self.tile.0, self.tile.1)
    }

    pub fn place_of(&self, (x, y): (i64, i64)) -> Place {
        (x.div_euclid(self.tile.0), y.div_euclid(self.tile.1))
    }

    /// The part of `area` in a tile, as the shaders' `rectangle` takes it.
    pub fn corners(&self, place: Place, area: &Span) -> [u32; 2] {
        let tile = self.span_of(place);
        let part = area.meet(&tile).moved(-tile.left, -tile.top);
        if part.is_empty() { [0; 2] } else { [pair(part.left, part.top), pair(part.right, part.bottom)] }
    }

    pub fn slot_at(&self, place: Place) -> Slot {
        self.slots.get(&place).copied().unwrap_or(0)
    }

    /// One more than the highest slot ever used.
    pub fn slot_count(&self) -> usize {
        self.places.len()
    }

    /// Every tile, ghosts included, by slot.
    pub fn all(&self) -> impl Iterator<Item = (Slot, Place)> {
        (0..).zip(&self.places).filter_map(|(slot, place)| Some((slot, (*place)?)))
    }

    /// The tiles that hold cells of both the grid and `area`, by slot.
    pub fn touching(&self, area: Span) -> impl Iterator<Item = (Slot, Place)> {
        let places = area.meet(&self.grid.span()).in_tiles(self.tile.0, self.tile.1);
        self.all().filter(move |&(_, (column, row))| places.has(column, row))
    }

    /// Gives slots to those of `places` that have none, and returns them.
    pub fn add(&mut self, places: impl IntoIterator<Item = Place>) -> Vec<Slot> {
        let mut added = Vec::new();
        for place in places {
            self.slots.entry(place).or_insert_with(|| {
                let slot = self.free.pop().unwrap_or(self.places.len() as Slot);
                self.places.resize(self.places.len().max(slot as usize + 1), None);
                self.places[slot as usize] = Some(place);
                added.push(slot);
                slot
            });
        }
        added
    }

    /// The tiles that cells in `areas` can reach in `generations`, with the ghosts that those tiles read.
    pub fn within_reach(&self, areas: impl Iterator<Item = Span>, generations: i64) -> FxHashSet<Place> {
        let pieces = areas.flat_map(|area| self.grid.cover(area.grown(generations), self.tile));
        let mut places: FxHashSet<Place> = pieces.map(|piece| self.place_of(piece.source)).collect();
        let grid = self.grid.span();
        for place in places.clone() {
            let halo = self.span_of(place).meet(&grid).grown(self.depth).meet(&self.stored());
            let has_ghosts =
                |&place: &Place| self.span_of(place).meet(&halo) != self.span_of(place).meet(&halo).meet(&grid);
            places.extend(halo.in_tiles(self.tile.0, self.tile.1).points().filter(has_ghosts));
        }
        places
    }

    /// Frees every tile that is not in `wanted`. Returns whether there was any.
    pub fn keep_only(&mut self, wanted: &FxHashSet<Place>) -> bool {
        let unwanted: Vec<(Slot, Place)> = self.all().filter(|(_, place)| !wanted.contains(place)).collect();
        for &(slot, place) in unwanted.iter().rev() {
            self.slots.remove(&place);
            self.places[slot as usize] = None;
            self.free.push(slot);
        }
        !unwanted.is_empty()
    }

    pub fn table(&self) -> Vec<Tile> {
        let wrap = |at: i64, lap: i64| if lap == 0 { at } else { at.rem_euclid(lap) };
        let tile = |place: Place| {
            let beside = |at: i64| (wrap(place.0 + at % 3 - 1, self.laps.0), wrap(place.1 + at / 3 - 1, self.laps.1));
            let (span, extent) = (self.span_of(place), self.corners(place, &self.grid.span())[1]);
            Tile {
                around: std::array::from_fn(|at| self.slot_at(beside(at as i64))),
                extent,
                x: span.left as i32,
                y: span.top as i32,
            }
        };
        self.places.iter().map(|place| place.map(tile).unwrap_or_default()).collect()
    }
}
