//! NumPy's `.npy` files: a header that is a Python dictionary, and then the elements.

use super::{PIECE, check_nothing_follows, checked_size, no_state, read_exact, state_of};
use crate::budget::Budget;
use crate::error::{Error, Result, quoted};
use crate::format::Parsed;
use crate::geom::{Point, Rect};
use crate::pattern::{Pattern, RowBuilder, array_size};
use crate::rule::{Orientation, Rule};
use num_bigint::BigUint;
use std::io::Read;
use std::ops::Range;

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy itself reads no more than 10,000 bytes of header unless it is told to.
const LONGEST_HEADER: usize = 1 << 16;

/// Turns elements, as bytes, into numbers.
type Decoder = fn(&[u8], &mut Vec<f64>);

macro_rules! decoder {
    ($element:ty, $is_big_endian:expr) => {{
        let decoders: [Decoder; 2] = [
            |bytes, out| out.extend(bytes.as_chunks().0.iter().map(|&each| <$element>::from_le_bytes(each) as f64)),
            |bytes, out| out.extend(bytes.as_chunks().0.iter().map(|&each| <$element>::from_be_bytes(each) as f64)),
        ];
        (size_of::<$element>(), decoders[usize::from($is_big_endian)])
    }};
}

/// The size and the decoder of a type of element, such as `<f8`.
fn element(name: &str) -> Option<(usize, Decoder)> {
    let big = name.starts_with('>');
    Some(match name.trim_start_matches(['<', '>', '|', '=']) {
        "b1" | "u1" => decoder!(u8, big),
        "u2" => decoder!(u16, big),
        "u4" => decoder!(u32, big),
        "u8" => decoder!(u64, big),
        "i1" => decoder!(i8, big),
        "i2" => decoder!(i16, big),
        "i4" => decoder!(i32, big),
        "i8" => decoder!(i64, big),
        "f4" => decoder!(f32, big),
        "f8" => decoder!(f64, big),
        _ => return None,
    })
}

pub struct Header {
    element: (usize, Decoder),
    /// Whether the elements go column by column.
    pub by_columns: bool,
    pub size: (usize, usize),
}

fn damaged() -> Error {
    Error::input("the header of this .npy file is damaged")
}

/// The dictionary, without its blanks and quotes.
fn header_text(input: &mut dyn Read) -> Result<String> {
    let mut opening = [0; 8];
    let mut length = [0; 4];
    read_exact(input, &mut opening)?;
    match opening.strip_prefix(MAGIC).ok_or_else(damaged)?[0] {
        1 => read_exact(input, &mut length[..2]),
        2 | 3 => read_exact(input, &mut length),
        version => Err(Error::input(format!("this .npy file has version {version}, and only 1 to 3 are read"))),
    }?;
    let length = Some(u32::from_le_bytes(length) as usize).filter(|&length| length <= LONGEST_HEADER);
    let mut text = vec![0; length.ok_or_else(damaged)?];
    read_exact(input, &mut text)?;
    Ok(String::from_utf8_lossy(&text).replace([' ', '\t', '\n', '\'', '"'], ""))
}

pub fn read_header(input: &mut dyn Read) -> Result<Header> {
    let text = header_text(input)?;
    let value = |key: &str, ends: &[char]| Some(text.split_once(key)?.1.split_once(ends)?.0);
    let name = value("descr:", &[',', '}']).ok_or_else(damaged)?;
    let element = element(name).ok_or_else(|| {
        let advice = "save it with astype('uint8')";
        Error::input(format!("its dtype {} is not bool, an integer, float32 or float64; {advice}", quoted(name)))
    })?;
    let by_columns = match value("fortran_order:", &[',', '}']) {
        Some(order @ ("True" | "False")) => order == "True",
        _ => return Err(damaged()),
    };
    // Python 2 wrote an L after a long integer.
    let side = |side: &str| side.trim_end_matches('L').parse::<u64>().map_err(|_| damaged());
    let shape = value("shape:(", &[')']).ok_or_else(damaged)?.split_terminator(',').map(side);
    match shape.collect::<Result<Vec<u64>>>()?[..] {
        // An image has an axis for its one channel.
        [height, width] | [height, width, 1] => Ok(Header { element, by_columns, size: checked_size(width, height)? }),
        ref shape => Err(Error::input(format!("cells need an array of two dimensions, and its shape is {shape:?}"))),
    }
}

/// Reads the next rows, or columns if the elements go by those. The cells count from (0, 0).
pub fn read_lines(
    input: &mut dyn Read,
    header: &Header,
    lines: Range<usize>,
    rule: &Rule,
    budget: &Budget,
) -> Result<Pattern> {
    let Header { element: (bytes_each, decode), by_columns, size } = *header;
    let length = if by_columns { size.1 } else { size.0 };
    let mut builder = RowBuilder::new(rule.planes(), budget);
    let states = rule.states();
    let mut bytes = Vec::new();
    let mut values = Vec::new();
    for line in lines.clone() {
        for start in (0..length).step_by(PIECE) {
            bytes.resize((length - start).min(PIECE) * bytes_each, 0);
            read_exact(input, &mut bytes)?;
            if bytes_each > 1 || bytes.iter().max().is_some_and(|&highest| u16::from(highest) >= states.min(128)) {
                values.clear();
                decode(&bytes, &mut values);
                if let Some(at) = values.iter().position(|&value| state_of(value, states).is_none()) {
                    let index = if by_columns { [start + at, line] } else { [line, start + at] };
                    return Err(no_state(values[at], rule).at(format!("element {index:?}")));
                }
                bytes.clear();
                bytes.extend(values.iter().map(|&value| value as u8));
            }
            builder.add(&bytes)?;
            budget.check()?;
        }
        builder.end_row()?;
    }
    let cells = builder.finish()?;
    if !by_columns {
        return Ok(cells);
    }
    budget.check_memory("the array", 3.0 * cells.bytes())?;
    Ok(cells.oriented(Orientation::TRANSPOSE, &Rect::sized(&Point::default(), length, lines.len())))
}

pub fn read(input: &mut dyn Read, parsed: &mut Parsed) -> Result<()> {
    let rule = parsed.naming.rule()?;
    let header = read_header(input)?;
    let (width, height) = array_size(header.size.0, header.size.1)?;
    let lines = if header.by_columns { width } else { height };
    let cells = read_lines(input, &header, 0..lines, &rule, &parsed.budget)?;
    parsed.take_array(cells, header.size);
    check_nothing_follows(input)
}

/// What comes before the bytes of an array of this shape. It is as long for any shape.
pub fn header(shape: &[BigUint]) -> Vec<u8> {
    const LENGTH: u16 = 128 - 10;
    let sides: Vec<String> = shape.iter().map(BigUint::to_string).collect();
    let text = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({}), }}", sides.join(", "));
    let line = format!("{text:0$}\n", usize::from(LENGTH) - 1);
    [MAGIC, &[1, 0], &LENGTH.to_le_bytes(), line.as_bytes()].concat()
}
