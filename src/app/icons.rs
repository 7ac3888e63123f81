//! Icons, drawn as strokes on a square of 16 units so that they are sharp at any size.

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, vec2};

#[derive(Clone, Copy)]
pub enum Part {
    /// Points as x and y in turn.
    Line(&'static [i8]),
    Outline(&'static [i8]),
    /// A convex shape.
    Solid(&'static [i8]),
    /// A centre and a radius.
    Ring(i8, i8, f32),
    Dot(i8, i8, f32),
}

use Part::{Dot, Line, Outline, Ring, Solid};

pub type Icon = &'static [Part];

pub const RUN: Icon = &[Solid(&[4, 2, 14, 8, 4, 14])];
pub const PAUSE: Icon = &[Solid(&[3, 2, 7, 2, 7, 14, 3, 14]), Solid(&[9, 2, 13, 2, 13, 14, 9, 14])];
pub const RESET: Icon = &[Line(&[2, 3, 2, 13]), Solid(&[8, 4, 8, 12, 3, 8]), Solid(&[14, 4, 14, 12, 8, 8])];
pub const BACK: Icon = &[Line(&[12, 3, 12, 13]), Solid(&[10, 3, 10, 13, 3, 8])];
pub const STEP: Icon = &[Line(&[4, 3, 4, 13]), Solid(&[6, 3, 13, 8, 6, 13])];
pub const MINUS: Icon = &[Line(&[3, 8, 13, 8])];
pub const PLUS: Icon = &[Line(&[3, 8, 13, 8]), Line(&[8, 3, 8, 13])];
pub const BOLT: Icon = &[Solid(&[10, 0, 8, 9, 3, 9]), Solid(&[8, 7, 13, 7, 6, 16])];
pub const CLOSE: Icon = &[Line(&[4, 4, 12, 12]), Line(&[12, 4, 4, 12])];
pub const SMALL_CLOSE: Icon = &[Line(&[5, 5, 11, 11]), Line(&[11, 5, 5, 11])];
pub const SIDE_BY_SIDE: Icon = &[Outline(&[1, 3, 15, 3, 15, 13, 1, 13]), Line(&[8, 3, 8, 13])];
pub const STACKED: Icon = &[Outline(&[1, 2, 11, 2, 11, 10, 1, 10]), Outline(&[5, 6, 15, 6, 15, 14, 5, 14])];
pub const LINE: Icon = &[Line(&[3, 13, 13, 3]), Dot(3, 13, 2.2), Dot(13, 3, 2.2)];
pub const BUCKET: Icon = &[Outline(&[6, 2, 12, 8, 6, 14, 1, 9]), Solid(&[1, 9, 11, 9, 6, 14]), Dot(14, 12, 1.9)];
pub const MOVE: Icon = &[
    Line(&[8, 3, 8, 13]),
    Line(&[3, 8, 13, 8]),
    Solid(&[8, 0, 11, 4, 5, 4]),
    Solid(&[8, 16, 5, 12, 11, 12]),
    Solid(&[0, 8, 4, 5, 4, 11]),
    Solid(&[16, 8, 12, 11, 12, 5]),
];
pub const PENCIL: Icon = &[Outline(&[2, 14, 3, 10, 11, 2, 14, 5, 6, 13]), Line(&[9, 4, 12, 7])];
pub const ERASER: Icon = &[Outline(&[1, 10, 9, 2, 15, 8, 9, 14, 5, 14]), Solid(&[5, 6, 9, 2, 15, 8, 11, 12])];
pub const SELECT: Icon = &[
    Line(&[2, 5, 2, 2, 5, 2]),
    Line(&[11, 2, 14, 2, 14, 5]),
    Line(&[14, 11, 14, 14, 11, 14]),
    Line(&[5, 14, 2, 14, 2, 11]),
    Line(&[7, 2, 9, 2]),
    Line(&[7, 14, 9, 14]),
    Line(&[2, 7, 2, 9]),
    Line(&[14, 7, 14, 9]),
];
pub const DROPPER: Icon = &[Line(&[8, 5, 3, 10, 2, 14, 6, 13, 11, 8]), Solid(&[7, 4, 12, 1, 15, 4, 12, 9])];
pub const FIT: Icon = &[Line(&[9, 2, 14, 2, 14, 7]), Line(&[7, 14, 2, 14, 2, 9]), Line(&[14, 2, 2, 14])];
pub const TARGET: Icon = &[
    Ring(8, 8, 5.0),
    Dot(8, 8, 1.8),
    Line(&[8, 0, 8, 3]),
    Line(&[8, 13, 8, 16]),
    Line(&[0, 8, 3, 8]),
    Line(&[13, 8, 16, 8]),
];
pub const GLIDER: Icon = &[Dot(8, 3, 2.2), Dot(13, 8, 2.2), Dot(3, 13, 2.2), Dot(8, 13, 2.2), Dot(13, 13, 2.2)];
pub const STAMP: Icon =
    &[Ring(8, 4, 2.8), Line(&[8, 7, 8, 10]), Solid(&[3, 9, 13, 9, 14, 13, 2, 13]), Line(&[2, 15, 14, 15])];
pub const GLOBE: Icon =
    &[Ring(8, 8, 6.8), Line(&[1, 8, 15, 8]), Outline(&[8, 1, 10, 4, 11, 8, 10, 12, 8, 15, 6, 12, 5, 8, 6, 4])];
pub const EYE: Icon = &[Outline(&[0, 8, 4, 4, 8, 3, 12, 4, 16, 8, 12, 12, 8, 13, 4, 12]), Dot(8, 8, 2.6)];
pub const INFO: Icon = &[Ring(8, 8, 6.8), Dot(8, 5, 1.1), Line(&[8, 7, 8, 12])];
pub const CAMERA: Icon = &[Outline(&[1, 4, 5, 4, 6, 2, 10, 2, 11, 4, 15, 4, 15, 14, 1, 14]), Ring(8, 9, 2.6)];
pub const LEFT: Icon = &[Line(&[10, 3, 5, 8, 10, 13])];
pub const RIGHT: Icon = &[Line(&[6, 3, 11, 8, 6, 13])];
pub const UP: Icon = &[Line(&[3, 10, 8, 5, 13, 10])];
pub const DOWN: Icon = &[Line(&[3, 6, 8, 11, 13, 6])];
pub const CLOCKWISE: Icon = &[Line(&[3, 14, 3, 9, 4, 6, 7, 5, 10, 5]), Solid(&[10, 1, 15, 5, 10, 9])];
pub const ANTICLOCKWISE: Icon = &[Line(&[13, 14, 13, 9, 12, 6, 9, 5, 6, 5]), Solid(&[6, 1, 6, 9, 1, 5])];
pub const FLIP_X: Icon = &[Solid(&[6, 2, 6, 14, 0, 14]), Outline(&[10, 3, 15, 13, 10, 13])];
pub const FLIP_Y: Icon = &[Solid(&[2, 6, 14, 0, 14, 6]), Outline(&[3, 10, 13, 10, 13, 15])];

/// Draws an icon 16 points wide in the middle of `frame`.
pub fn paint(painter: &Painter, icon: Icon, frame: Rect, colour: Color32) {
    let corner = (frame.center() - vec2(8.0, 8.0)).round();
    let stroke = Stroke::new(1.5, colour);
    let at = |x: i8, y: i8| corner + vec2(x.into(), y.into());
    let path = |points: &[i8]| points.chunks(2).map(|point| at(point[0], point[1])).collect::<Vec<Pos2>>();
    painter.extend(icon.iter().map(|part| match *part {
        Line(points) => Shape::line(path(points), stroke),
        Outline(points) => Shape::closed_line(path(points), stroke),
        Solid(points) => Shape::convex_polygon(path(points), colour, Stroke::NONE),
        Ring(x, y, radius) => Shape::circle_stroke(at(x, y), radius - 0.75, stroke),
        Dot(x, y, radius) => Shape::circle_filled(at(x, y), radius, colour),
    }));
}
