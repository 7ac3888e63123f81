//! The spellings: `R5,C0,M1,S34..58,B34..45,NM`, Kellie Evans's `5,34,45,34,58`, HROT's `R2,C2,S2,4-5,B3,NN`, and
//! Catagolue's `r5b34t45s34t58`.

use super::{RangeRule, Spans, Sums, Terms, Weights};

const LONGEST_RULE: usize = 60_000;
const LETTERS: &str = "MNC2+X*#BDHA3LG";
const FORM: &str = "it should read like R5,C0,M1,S34..58,B34..45,NM or R2,C2,S2,4-5,B3-4,NN";

fn number(text: &str, what: &str, least: i64, most: i64) -> Result<i64, String> {
    let number = text.parse().ok().filter(|number| (least..=most).contains(number));
    number.ok_or_else(|| format!("{what} must be a number from {least} to {most}"))
}

/// A list such as `2,4-5` or `34..58`, sorted and merged.
fn spans(list: &str) -> Result<Spans, String> {
    let mut spans = Spans::new();
    for item in list.split(',').filter(|item| !item.is_empty()) {
        let (first, last) = item.split_once("..").or(item.split_once('-')).unwrap_or((item, item));
        let [first, last] = [first, last].map(|count| count.parse::<u32>().map(i64::from).map_err(|_| FORM));
        spans.push(
            Some((first?, last?))
                .filter(|(first, last)| first <= last)
                .ok_or("a range of counts must start with its least")?,
        );
    }
    spans.sort_unstable();
    spans.dedup_by(|next, span| {
        let joins = next.0 <= span.1 + 1;
        span.1 = if joins { span.1.max(next.1) } else { span.1 };
        joins
    });
    Ok(spans)
}

fn hex_digits(text: &str) -> Result<Vec<u8>, String> {
    let digits: Option<Vec<u8>> = text.chars().map(|digit| digit.to_digit(16).map(|digit| digit as u8)).collect();
    digits.ok_or_else(|| "a custom neighbourhood is written in hexadecimal digits".into())
}

/// Reads what follows `N` into the terms.
fn neighbourhood(text: &str, terms: &mut Terms) -> Result<(), String> {
    let range = terms.range;
    let cells = ((2 * terms.range + 1).pow(2)) as usize;
    let Some(custom) = text.strip_prefix(['@', 'W']) else {
        let letter = Some(text).filter(|text| text.len() == 1 && LETTERS.contains(text));
        let letter =
            letter.ok_or_else(|| format!("N must be followed by one of {LETTERS}, or by @ or W and digits"))?;
        let most = [("L", 250), ("G", 50)].into_iter().find(|&(own, most)| own == letter && range > most);
        terms.weights = Weights::Named(letter.as_bytes()[0]);
        terms.is_triangular = letter == "L";
        terms.is_hexagonal = "HA3".contains(letter);
        return most.map_or(Ok(()), |(_, most)| Err(format!("the range of N{letter} is limited to {most}")));
    };
    terms.is_triangular = custom.ends_with('L');
    terms.is_hexagonal = custom.ends_with('H');
    let custom = custom.strip_suffix(['L', 'H']).unwrap_or(custom);
    let (digits, multipliers) = custom
        .split_once(',')
        .filter(|_| text.starts_with('W'))
        .map_or((custom, None), |(digits, more)| (digits, Some(more)));
    let digits = hex_digits(digits)?;
    let signed = |code: u8, sign: u8| if code & sign == 0 { code as i8 } else { -((code ^ sign) as i8) };
    terms.weights = Weights::Listed(match (text.starts_with('@'), digits.len()) {
        (true, length) if length == cells / 4 => {
            let mut bits: Vec<i8> =
                digits.iter().flat_map(|digit| [3, 2, 1, 0].map(|bit| (digit >> bit & 1) as i8)).collect();
            bits.insert(cells / 2, 0);
            bits
        }
        (true, _) => return Err(format!("N@ takes {} digits at range {range}", cells / 4)),
        (false, length) if length == cells => digits.iter().map(|&digit| signed(digit, 8)).collect(),
        (false, length) if length == 2 * cells => {
            digits.chunks(2).map(|pair| signed(pair[0] << 4 | pair[1], 128)).collect()
        }
        (false, _) => return Err(format!("NW takes {cells} or {} digits at range {range}", 2 * cells)),
    });
    if text.starts_with('W') {
        terms.middle = 0;
    }
    terms.multipliers = multipliers.map(hex_digits).transpose()?;
    if terms.multipliers.as_ref().is_some_and(|multipliers| multipliers.len() != usize::from(terms.states)) {
        return Err(format!("the weights of states take a digit for each of the {} states", terms.states));
    }
    Ok(())
}

/// Reads a rule in capitals, without its leading `R`.
fn fields(text: &str) -> Result<RangeRule, String> {
    let (text, shape) = text.split_once(",N").unwrap_or((text, "M"));
    let (text, birth) = text.split_once(",B").ok_or(FORM)?;
    let (text, survival) = text.split_once(",S").ok_or(FORM)?;
    let (text, middle) = text.split_once(",M").map_or((text, None), |(text, middle)| (text, Some(middle)));
    let (range, states) = text.split_once(",C").unwrap_or((text, "2"));
    let range = number(range, "the range", 1, 500)?;
    let states = number(states, "C", 0, 256)?.max(2) as u16;
    let middle = middle.map(|middle| number(middle, "M", 0, 1)).transpose()?;
    let mut terms = Terms {
        range,
        states,
        weights: Weights::Named(b'M'),
        middle: middle.unwrap_or(0),
        multipliers: None,
        birth: spans(birth)?,
        survival: spans(survival)?,
        is_triangular: false,
        is_hexagonal: false,
    };
    neighbourhood(shape, &mut terms)?;
    let (total, positive) =
        terms.all_weights().fold((0, 0), |(total, positive), weight| (total + weight, positive + weight.max(0)));
    // A count may be one more than a neighbourhood without its centre can reach.
    let most = (positive + 1 - terms.middle) * (0..states).map(|state| terms.value(state as u8)).max().unwrap_or(1);
    if terms.birth.iter().chain(&terms.survival).any(|&(_, last)| last > most) {
        return Err(format!("no count can be above {most} in this neighbourhood"));
    }
    let name = match (middle, &terms.survival[..], &terms.birth[..]) {
        (Some(middle), [survival], [birth]) => {
            let [survival, birth] = [survival, birth].map(|(first, last)| format!("{first}..{last}"));
            let states = if states == 2 { 0 } else { states };
            format!("R{range},C{states},M{middle},S{survival},B{birth},N{shape}")
        }
        (Some(_), ..) => return Err("with M, S and B each take one range, such as 34..58".into()),
        (None, survival, birth) => {
            let item =
                |&(first, last): &(i64, i64)| if first == last { first.to_string() } else { format!("{first}-{last}") };
            let [survival, birth] = [survival, birth].map(|spans| spans.iter().map(item).collect::<Vec<_>>().join(","));
            format!(
                "R{range},C{states},S{survival},B{birth}{}",
                if shape == "M" { String::new() } else { format!(",N{shape}") }
            )
        }
    };
    Ok(RangeRule { name, sums: Sums::of(&terms, total)?, terms, total })
}

/// One of Catagolue's names in capitals, such as `G4R5B34T45S34T58`, as [`fields`] takes it.
fn from_catagolue(text: &str) -> Option<String> {
    let (states, text) = text.split_once('R')?;
    let states = if states.is_empty() { "0" } else { states.strip_prefix('G')? };
    let (range, text) = text.split_once('B')?;
    let (birth, survival) = text.split_once('S')?;
    let (least, most) = birth.split_once('T')?;
    let (fewest, fullest) = survival.split_once('T')?;
    let are_numbers = [states, range, least, most, fewest, fullest].into_iter().all(is_number);
    are_numbers.then(|| format!("{range},C{states},M1,S{fewest}..{fullest},B{least}..{most}"))
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl RangeRule {
    /// The rule, or why it is none; `None` if the text does not look like one at all.
    pub fn parse(text: &str) -> Option<Result<RangeRule, String>> {
        let text: String = text.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_ascii_uppercase()).collect();
        let parts: Vec<&str> = text.splitn(6, ',').collect();
        match parts[..] {
            [range, least, most, fewest, fullest] if parts.iter().copied().all(is_number) => {
                Some(fields(&format!("{range},C0,M1,S{fewest}..{fullest},B{least}..{most}")))
            }
            [first, _, ..] if first.strip_prefix('R').is_some_and(is_number) => Some(match text.len() {
                ..=LONGEST_RULE => fields(&text[1..]),
                _ => Err(format!("it is longer than the limit of {LONGEST_RULE} characters")),
            }),
            _ => from_catagolue(&text).map(|text| fields(&text)),
        }
    }
}
