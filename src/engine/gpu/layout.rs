//! The tiles of a grid, with the ghosts beyond its joined edges. Positions count from the grid's anchor.

use crate::engine::tile_map::{Place, Slot, TileMap};
use crate::geom::{Grid, Span, Topology};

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

pub struct Layout {
    pub grid: Grid,
    pub tile: (i64, i64),
    /// How deep the ghost cells beyond a joined edge go.
    depth: i64,
    pub map: TileMap,
}

impl Layout {
    pub fn new(grid: Grid, tile: (i64, i64), depth: i64) -> Self {
        Self { grid, tile, depth, map: TileMap::new(grid.laps(tile)) }
    }

    /// The cells that are stored: the grid, and the ghosts beyond its joined edges.
    pub fn stored(&self) -> Span {
        let margin = |lap: i64| if lap == 0 && self.grid.topology() != Topology::Box { self.depth } else { 0 };
        let grid = self.grid.span();
        let x = margin(self.map.laps.0);
        let y = margin(self.map.laps.1);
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

    /// The columns and rows of the tiles that `area` touches.
    pub fn places(&self, area: Span) -> Span {
        area.in_tiles(self.tile.0, self.tile.1)
    }

    /// The tiles that hold cells of both the grid and `area`.
    pub fn touching(&self, area: Span) -> Vec<Slot> {
        self.map.within(self.places(area.meet(&self.grid.span())))
    }

    /// The tiles that are stepped, which are all but those that hold only ghosts.
    pub fn stepped(&self) -> Vec<Slot> {
        self.touching(self.grid.span())
    }

    /// The tiles that show in some columns and rows of the unfolded plane, and those whose ghosts they read.
    /// A tile may come more than once.
    pub fn needed_for(&self, places: Span) -> Vec<Place> {
        let (width, height) = self.tile;
        let area =
            Span::sized(places.left * width, places.top * height, places.width() * width, places.height() * height);
        let mut needed: Vec<Place> =
            self.grid.cover(area, self.tile).iter().map(|piece| self.place_of(piece.source)).collect();
        needed.sort_unstable();
        needed.dedup();
        let grid = self.grid.span();
        let stored = self.stored();
        for index in 0..needed.len() {
            let halo = self.span_of(needed[index]).meet(&grid).grown(self.depth).meet(&stored);
            if halo != halo.meet(&grid) {
                let has_ghosts =
                    |&place: &Place| self.span_of(place).meet(&halo) != self.span_of(place).meet(&halo).meet(&grid);
                needed.extend(self.places(halo).points().filter(has_ghosts));
            }
        }
        needed
    }

    pub fn table(&self) -> Vec<Tile> {
        let mut table = vec![Tile::default(); self.map.slot_count()];
        for slot in self.map.all() {
            let place = self.map[slot].place;
            let around = self.map[slot].around;
            let span = self.span_of(place);
            let extent = self.corners(place, &self.grid.span())[1];
            table[slot as usize] = Tile { around, extent, x: span.left as i32, y: span.top as i32 };
        }
        table
    }
}
