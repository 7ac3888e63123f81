//! Joined edges, unfolded. Every joined grid tiles the plane with shifted, mirrored or turned copies of itself,
//! so the cells any distance beyond an edge are copies of cells inside. The fast engines fetch their halos from
//! this picture and then step many generations with no edge in sight. Positions count from [`Grid::anchor`].

use super::{Grid, Span, Topology};

/// A rectangle of the unfolded plane that is a copy of cells from one tile of the grid.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub span: Span,
    /// The grid cell at the span's top-left.
    pub source: (i64, i64),
    /// How the source moves for one step to the right in the span.
    pub across: (i64, i64),
    /// How the source moves for one step down.
    pub down: (i64, i64),
}

impl Piece {
    /// The grid cell `dx` to the right of the span's top-left and `dy` below it.
    pub fn source_at(&self, dx: i64, dy: i64) -> (i64, i64) {
        (self.source.0 + dx * self.across.0 + dy * self.down.0, self.source.1 + dx * self.across.1 + dy * self.down.1)
    }
}

impl Grid {
    /// The one-cell piece at any position. Not for a box, which has no copies.
    fn fold(&self, x: i64, y: i64) -> Piece {
        let (w, h) = (self.width, self.height);
        let copy = |at: i64, side: i64| if side == 0 { 0 } else { at.div_euclid(side) };
        let wrap = |at: i64, side: i64| if side == 0 { at } else { at.rem_euclid(side) };
        let i = copy(x, w);
        let j = copy(y, h);
        let (odd_x, odd_y) = (i & 1 == 1, j & 1 == 1);
        let u = wrap(x, w);
        let v = wrap(y, h);
        let mirrored = |flip_x: bool, flip_y: bool| {
            let (u, du) = if flip_x { (wrap(-1 - self.shift.0 - x, w), -1) } else { (u, 1) };
            let (v, dv) = if flip_y { (wrap(-1 - self.shift.1 - y, h), -1) } else { (v, 1) };
            ((u, v), (du, 0), (0, dv))
        };
        let (source, across, down) = match self.topology {
            Topology::Box | Topology::Torus => {
                ((wrap(x + j * self.shift.0, w), wrap(y + i * self.shift.1, h)), (1, 0), (0, 1))
            }
            Topology::KleinRows => mirrored(odd_y, false),
            Topology::KleinColumns => mirrored(false, odd_x),
            Topology::Cross => mirrored(odd_y, odd_x),
            Topology::Sphere => match (odd_x, odd_y) {
                (false, true) => ((w - 1 - v, u), (0, 1), (-1, 0)),
                (true, false) => ((v, w - 1 - u), (0, -1), (1, 0)),
                _ => mirrored(odd_x, odd_y),
            },
        };
        Piece { span: Span::sized(x, y, 1, 1), source, across, down }
    }

    /// Splits `area` into pieces that each read from one `tile`-sized tile. Cells beyond a dead border get none.
    pub fn cover(&self, area: Span, tile: (i64, i64)) -> Vec<Piece> {
        let grid = self.span();
        let area = if self.topology == Topology::Box { area.meet(&grid) } else { area };
        let mut pieces: Vec<Piece> = Vec::new();
        let mut y = area.top;
        while y < area.bottom && !area.is_empty() {
            let band = pieces.len();
            let mut bottom = area.bottom;
            let mut x = area.left;
            while x < area.right {
                let mut piece = self.fold(x, y);
                let (u, v) = piece.source;
                let room = Span::sized(u - u.rem_euclid(tile.0), v - v.rem_euclid(tile.1), tile.0, tile.1).meet(&grid);
                let reach = |step: (i64, i64)| match step {
                    (1, _) => room.right - u,
                    (-1, _) => u - room.left + 1,
                    (_, 1) => room.bottom - v,
                    _ => v - room.top + 1,
                };
                bottom = bottom.min(y + reach(piece.down));
                x = area.right.min(x + reach(piece.across));
                piece.span.right = x;
                pieces.push(piece);
            }
            pieces[band..].iter_mut().for_each(|piece| piece.span.bottom = bottom);
            y = bottom;
        }
        pieces
    }

    /// The edge flags that a rule circuit takes, for a column and for a row: in a box, whether it lies outside;
    /// otherwise whether it lies in an odd-numbered copy of the grid.
    pub fn edge_flags(&self, x: i64, y: i64) -> (bool, bool) {
        let flag = |at: i64, side: i64| match self.topology {
            _ if side == 0 => false,
            Topology::Box => !(0..side).contains(&at),
            _ => at.div_euclid(side) & 1 == 1,
        };
        (flag(x, self.width), flag(y, self.height))
    }
}
