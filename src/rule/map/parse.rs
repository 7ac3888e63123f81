//! Every spelling of a 3×3 rule that people use.

use super::name::ALIASES;
use super::{CENTRE, MapRule, NAMED_RULES, Neighbourhood, TruthTable};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

const LONGEST_RULE: usize = 1000;

/// Why a text is no rule.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Misspelling {
    #[error("this is no spelling that vastlife knows, such as B3/S23, B2-a/S12, 345/2/4 or MAP…")]
    Unknown,
    /// It looks like one of the spellings, and has this fault.
    #[error("{0}")]
    Faulty(String),
    /// It is of a family that vastlife does not run, which is given with its verb.
    #[error("{0} not supported")]
    Unsupported(&'static str),
}

/// A rule that is written out, or else why it is none.
pub fn spelled(name: &str) -> Result<MapRule, Misspelling> {
    if name.len() > LONGEST_RULE {
        return Err(Misspelling::Faulty(format!("it is longer than the limit of {LONGEST_RULE} characters")));
    }
    let compact: String = name.chars().filter(|c| !c.is_whitespace()).collect();
    let lower = compact.to_ascii_lowercase();
    let rule = if lower == "life" {
        MapRule::life()
    } else if lower.starts_with("map") && lower.len() > 8 {
        map(&compact[3..])?
    } else if let Some(number) = lower.strip_prefix('w').and_then(|number| number.parse::<u8>().ok()) {
        wolfram(number)?
    } else {
        lists(&lower)?
    };
    if rule.states > 2 && rule.lives(0) {
        return Err(Misspelling::Faulty("a Generations rule cannot have B0".into()));
    }
    Ok(rule)
}

/// A rule by its common name.
pub fn named(name: &str) -> Option<MapRule> {
    let key = |name: &str| crate::text::key(&name.replace('&', "and"));
    let wanted = key(name);
    spelled(NAMED_RULES.iter().chain(&ALIASES).find(|(name, _)| key(name) == wanted)?.1).ok()
}

fn state_count(digits: &str) -> Result<u16, Misspelling> {
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(Misspelling::Unknown);
    }
    digits
        .parse()
        .ok()
        .filter(|n| (2..=256).contains(n))
        .ok_or_else(|| Misspelling::Faulty("the number of states must be 2 to 256".into()))
}

/// One row of Wolfram's elementary automaton `number` grows below the last; live cells never die.
fn wolfram(number: u8) -> Result<MapRule, Misspelling> {
    if number % 2 == 1 {
        return Err(Misspelling::Faulty("only even Wolfram rules leave empty space empty".into()));
    }
    let table = TruthTable::from_fn(|index| index & CENTRE != 0 || number >> (index >> 6) & 1 == 1);
    Ok(MapRule { table, states: 2, neighbourhood: Neighbourhood::Moore })
}

fn map(text: &str) -> Result<MapRule, Misspelling> {
    let config = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent);
    // Base64 has slashes of its own, so the length tells where a count of states begins.
    for (length, neighbourhood) in
        [(86, Neighbourhood::Moore), (22, Neighbourhood::Hexagonal), (6, Neighbourhood::VonNeumann)]
    {
        let Some((digits, rest)) = text.split_at_checked(length) else { continue };
        let (states, generations) = match rest.trim_start_matches('=') {
            "" => (2, false),
            rest if rest.starts_with('/') && rest.len() <= 4 => (state_count(&rest[1..])?, true),
            _ => continue,
        };
        let bytes = GeneralPurpose::new(&base64::alphabet::STANDARD, config).decode(digits).unwrap_or_default();
        let cells = neighbourhood.map_order(generations);
        if bytes.len() * 8 != 1 << cells.len() {
            return Err(Misspelling::Faulty("what follows MAP is not base64".into()));
        }
        let table = TruthTable::from_fn(|index| {
            let bit = cells.iter().fold(0, |bit, cell| bit << 1 | index >> cell & 1);
            bytes[bit / 8] << (bit % 8) & 0x80 != 0
        });
        return Ok(MapRule { table, states, neighbourhood });
    }
    Err(Misspelling::Faulty("MAP takes 86 base64 digits (22 for a hexagonal rule, 6 for von Neumann)".into()))
}

/// The spellings with lists of counts, in lower case: `b3/s23`, `b3s23`, `23/3`, `345/2/4`, `g4b2s345`.
fn lists(text: &str) -> Result<MapRule, Misspelling> {
    let neighbourhood = match (text.matches('v').count(), text.matches('h').count()) {
        (0, 0) => Neighbourhood::Moore,
        (1, 0) => Neighbourhood::VonNeumann,
        (0, 1) => Neighbourhood::Hexagonal,
        _ => return Err(Misspelling::Unknown),
    };
    let text = text.replace('_', "/").replace("v/", "/").replace("h/", "/");
    let text = text.strip_suffix(['v', 'h']).unwrap_or(&text);

    // A field ends at a slash, or before a letter that can only open a field. `c` is a Hensel letter too.
    let mut fields: Vec<String> = vec![String::new()];
    for c in text.chars() {
        let open = fields.last().is_some_and(|field| !field.is_empty());
        if c == '/' || (open && "bsg".contains(c)) {
            fields.push(String::new());
        }
        fields.last_mut().expect("starts with one field").extend((c != '/').then_some(c));
    }
    let mut slots: [Option<&str>; 3] = [None; 3];
    let mut untagged: Vec<&str> = Vec::new();
    for field in &fields {
        match ["s", "b", "c", "g"].iter().position(|tag| field.starts_with(tag)) {
            Some(tag) if slots[tag.min(2)].replace(&field[1..]).is_some() => return Err(Misspelling::Unknown),
            Some(_) => {}
            None => untagged.push(field),
        }
    }
    if fields.len() > 3 || (fields.len() == 1 && slots[..2] == [None, None]) {
        return Err(Misspelling::Unknown);
    }
    for (slot, field) in slots.iter_mut().filter(|slot| slot.is_none()).zip(untagged) {
        *slot = Some(field);
    }
    let survival = counts(slots[0].unwrap_or(""), neighbourhood)?;
    let birth = counts(slots[1].unwrap_or(""), neighbourhood)?;
    let table = TruthTable::from_fn(|index| if index & CENTRE == 0 { birth.get(index) } else { survival.get(index) });
    Ok(MapRule { table, states: slots[2].map_or(Ok(2), state_count)?, neighbourhood })
}

/// The neighbourhoods that a list such as `2-a34q` picks.
fn counts(list: &str, neighbourhood: Neighbourhood) -> Result<TruthTable, Misspelling> {
    let mask = neighbourhood.mask();
    let mut picked = TruthTable::default();
    let mut rest = list;
    while let Some(first) = rest.chars().next() {
        let count = first.to_digit(10).ok_or(Misspelling::Unknown)?;
        let (letters, tail) =
            rest[1..].split_at(rest[1..].find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len() - 1));
        let excluded = letters.starts_with('-');
        let letters = letters.strip_prefix('-').unwrap_or(letters);
        if !letters.chars().all(|c| c.is_ascii_lowercase()) {
            return Err(Misspelling::Unknown);
        }
        if count > mask.count_ones() {
            return Err(Misspelling::Faulty(format!(
                "a cell has only {} neighbours, so {count} is no count",
                mask.count_ones()
            )));
        }
        if !letters.is_empty() && neighbourhood == Neighbourhood::VonNeumann {
            return Err(Misspelling::Faulty("letters after a count need eight neighbours or six, so no V".into()));
        }
        let known = neighbourhood.letters_of(count);
        if let Some(wrong) = letters.chars().find(|&c| !known.contains(c)) {
            return Err(Misspelling::Faulty(format!("count {count} has no letter {wrong}; its letters are '{known}'")));
        }
        picked = picked
            | TruthTable::from_fn(|index| {
                let is_listed = || neighbourhood.letter(index).is_some_and(|letter| letters.contains(letter));
                (index & mask).count_ones() == count && (letters.is_empty() || is_listed() != excluded)
            });
        rest = tail;
    }
    Ok(picked)
}
