//! Tells a file's format from its content, reading the comments and titles that stand before the cells.

use super::array::layout::{Layout, starts_with_fault};
use super::array::pbm;
use super::lines::{Lines, strip_prefix};
use super::{Parsed, Placement, apgcode, life, macrocell, mcell, number, plaintext, position, rle};
use crate::error::{Error, Result, quoted};
use crate::rule::table::RuleText;

/// How many lines of prose may stand above a pattern, and how many blank ones.
const MOST_TITLE_LINES: usize = 100;
const MOST_BLANK_LINES: usize = 100_000;

type Reader = fn(&mut Lines, &mut Parsed) -> Result<()>;

/// The reader for a line that announces a format.
fn announced(text: &str) -> Option<Reader> {
    let compact: String = text.chars().filter(|c| !c.is_whitespace()).take(12).collect();
    let signatures: [(&str, Reader); 5] = [
        ("#Life1.05", life::read_blocks),
        ("#Life1.06", life::read_points),
        ("[M2]", macrocell::read),
        ("#MCell", mcell::read),
        ("x=", rle::read),
    ];
    signatures.into_iter().find(|(start, _)| strip_prefix(&compact, start).is_some()).map(|(_, reader)| reader)
}

/// Whether a line can only be the start of a pattern.
pub fn starts_pattern(text: &str) -> bool {
    announced(text).is_some() || apgcode::has_prefix(&text.to_ascii_lowercase())
}

/// Whether a line starts a pattern, or could be one of its lines of cells.
pub fn has_cells(text: &str) -> bool {
    announced(text).or_else(|| implied(text)).is_some()
}

/// The reader for a line of cells in a file that announces nothing.
fn implied(text: &str) -> Option<Reader> {
    let body = text.split('!').next().unwrap_or(text);
    let share =
        |alphabet: &str| body.chars().filter(|c| alphabet.contains(*c)).count() as f64 / body.len().max(1) as f64;
    let words = body.split(|c: char| !c.is_ascii_lowercase()).any(|word| word.contains(['a', 'e', 'i', 'n']));
    if apgcode::has_prefix(&text.to_ascii_lowercase()) {
        Some(apgcode::read)
    } else if position(text).is_ok() {
        Some(life::read_points)
    } else if share(".O*oX ") > 0.7
        && !text.contains(['$', '!'])
        && !text.contains(|c: char| c.is_ascii_digit() || c == 'b')
    {
        Some(plaintext::read)
    } else if !words && (text.contains('$') || share("0123456789bo.ABO") > 0.9) && body.contains(['o', 'O', 'A', '$']) {
        Some(rle::read)
    } else {
        None
    }
}

/// Whether a format is announced soon, before any line that ends a pattern.
fn announcement_follows(lines: &mut Lines) -> Result<bool> {
    for distance in 1..MOST_TITLE_LINES {
        let Some(text) = lines.look_ahead(distance)?.filter(|line| !line.continued).map(|line| line.text()) else {
            break;
        };
        if announced(&text).is_some() || strip_prefix(&text, "!Name:").is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the next line, which has no text, is an empty row of a sheet.
fn is_row_of_tabs(lines: &mut Lines, parsed: &Parsed) -> Result<bool> {
    Ok(parsed.naming.is_spreadsheet() && lines.look_ahead(0)?.is_some_and(|line| line.bytes.contains(&b'\t')))
}

/// A `#` line above the cells, without its `#`.
pub fn read_hash_line(line: &str, number_of_line: u64, parsed: &mut Parsed) -> Result<()> {
    if let Some(fields) = strip_prefix(line, "CXRLE") {
        let fields = fields.split('=').map(str::trim).collect::<Vec<_>>().join("=").replace(", ", ",");
        for field in fields.split_whitespace() {
            if let Some(corner) = strip_prefix(field, "Pos=") {
                parsed.placement = Placement::At(position(corner)?);
            } else if let Some(generation) = strip_prefix(field, "Gen=") {
                parsed.generation = number(generation, "generation")?;
            }
        }
        return Ok(());
    }
    match strip_prefix(line, "r ") {
        // `#R x y` is an old way to give a position, which Golly ignores.
        Some(rule) if position(rule).is_err() => parsed.naming.name(rule, number_of_line),
        _ => parsed.info.read_tagged(line),
    }
}

pub fn read(lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    let (mut titles, mut blanks) = (Vec::new(), 0);
    let mut plaintext_comments = false;
    while let Some(text) = lines.look_ahead(0)?.map(|line| line.text()) {
        let reader = if titles.first().is_some_and(|title: &String| RuleText::starts_with(title)) {
            break;
        } else if strip_prefix(&text, "#P ").is_some()
            && lines.look_ahead(1)?.is_some_and(|next| next.text().starts_with(['.', '*']))
        {
            Some(life::read_blocks as Reader)
        } else if (text.is_empty() && !is_row_of_tabs(lines, parsed)?)
            || (text.starts_with(['#', '!']) && !starts_with_fault(&text))
            || announced(&text).is_some()
        {
            announced(&text)
        } else if pbm::is_plain(lines)? {
            Some(pbm::read_plain as Reader)
        } else if let Some(layout) = Layout::find(lines, titles.last().map(String::as_str), parsed)? {
            titles.iter().try_for_each(|title: &String| parsed.info.add_comment(title))?;
            return layout.read(lines, parsed);
        } else if plaintext_comments && !text.contains(['$', '!']) && !announcement_follows(lines)? {
            Some(plaintext::read as Reader)
        } else if text.ends_with('!') || !announcement_follows(lines)? {
            implied(&text)
        } else {
            None
        };
        if let Some(reader) = reader {
            titles.iter().try_for_each(|title: &String| parsed.info.add_comment(title))?;
            return reader(lines, parsed);
        }
        let binary = text.contains('\0') && (!text.starts_with(['#', '!']) || text[1..].starts_with('\0'));
        if binary || titles.len() >= MOST_TITLE_LINES || blanks >= MOST_BLANK_LINES {
            break;
        }
        let text = lines.next_text()?.unwrap_or_default();
        if let Some(line) = text.strip_prefix('#') {
            read_hash_line(line, lines.number(), parsed)?;
        } else if let Some(comment) = text.strip_prefix('!') {
            plaintext_comments = true;
            parsed.read_comment(comment, lines.number())?;
        } else if text.is_empty() {
            blanks += 1;
        } else {
            titles.push(text);
        }
    }
    if titles.first().is_some_and(|title| RuleText::starts_with(title)) {
        return Err(Error::input("this is a rule file and no pattern; give it as the rule"));
    }
    if plaintext_comments && titles.is_empty() && lines.look_ahead(0)?.is_none() {
        return Ok(());
    }
    if titles.is_empty() && lines.look_ahead(0)?.is_some_and(|line| line.bytes.contains(&0)) {
        return Err(Error::input(
            "found no pattern: this is not text, or is UTF-16 with no byte order mark; save it as UTF-8",
        ));
    }
    let found = titles.first().map_or(String::new(), |title| format!(" (it begins {})", quoted(title)));
    Err(Error::input(format!(
        "found no pattern{found}; the formats are RLE, plaintext, Life 1.05 and 1.06, macrocell, MCell, apgcode, \
         .npy, a matrix of states, PBM and PNG"
    )))
}
