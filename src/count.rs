//! Counts as people type and read them.

use crate::error::{Error, Result, quoted};
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

/// Counts have this many digits at most, which keeps every tree within its deepest level.
const MOST_DIGITS: f64 = 300.0;

/// Reads `1000`, `1,000`, `1_000`, `1e9`, `2.5e6` or `2^40`, exactly.
pub fn parse(text: &str) -> Result<BigUint> {
    let malformed = || Error::input(format!("{} is no whole number; write it like 1000, 1e9 or 2^40", quoted(text)));
    let too_large = || Error::limit(format!("{} is past the limit of 10^{MOST_DIGITS}", quoted(text)));
    let mut groups = text.trim().split(',').skip(1);
    let plain = text.trim().replace([',', '_'], "").to_ascii_lowercase();
    if plain.len() as f64 > MOST_DIGITS + 1.0 {
        return Err(too_large());
    } else if groups.any(|group| group.len() != 3) {
        return Err(malformed());
    }
    let whole = |digits: &str| digits.parse::<BigUint>().map_err(|_| malformed());
    let (factor, base, exponent) = if let Some((base, exponent)) = plain.split_once('^') {
        (BigUint::from(1u8), whole(base)?, whole(exponent)?)
    } else {
        let (mantissa, exponent) = plain.split_once('e').unwrap_or((&plain, "0"));
        let (units, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let decimals = decimals.trim_end_matches('0');
        let exponent = whole(exponent)?;
        if exponent < decimals.len().into() {
            return Err(malformed());
        }
        (whole(&format!("{units}{decimals}"))?, BigUint::from(10u8), exponent - decimals.len())
    };
    let digits = |number: &BigUint| float(number).max(1.0).log10();
    let exponent = u32::try_from(exponent)
        .ok()
        .filter(|&exponent| digits(&factor) + digits(&base) * f64::from(exponent) <= MOST_DIGITS);
    Ok(factor * base.pow(exponent.ok_or_else(too_large)?))
}

/// The same with a sign, if it has one.
pub fn parse_signed(text: &str) -> Result<BigInt> {
    let text = text.trim();
    match text.strip_prefix(['-', '−']) {
        Some(size) => Ok(-BigInt::from(parse(size)?)),
        None => Ok(parse(text.strip_prefix('+').unwrap_or(text))?.into()),
    }
}

/// Two signed numbers, as in `3 -4`, `3,-4` or `(1,000, 2^40)`.
pub fn parse_pair(text: &str) -> Result<[BigInt; 2]> {
    let inner = text.trim().trim_start_matches(['(', '[']).trim_end_matches([')', ']']);
    let words = inner.split([' ', '\t', ';']).map(|word| word.trim_matches(','));
    let mut words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    if let [only] = words[..] {
        words = only.split(',').collect();
    }
    match words[..] {
        [first, second] => Ok([parse_signed(first)?, parse_signed(second)?]),
        _ => Err(Error::input(format!("{} is not two numbers; write them like 10 -20", quoted(text)))),
    }
}

/// For estimates and charts. A number too large for a float becomes the largest one.
pub fn float(number: &BigUint) -> f64 {
    number.to_f64().map_or(f64::MAX, |number| number.min(f64::MAX))
}

/// `1,234,567`.
pub fn grouped(number: impl ToString) -> String {
    let text = number.to_string();
    let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{sign}{}", groups.join(","))
}

/// [`grouped`] up to twelve digits, then `1.234e15`.
pub fn brief(number: impl ToString) -> String {
    let text = number.to_string();
    let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
    if digits.len() <= 12 {
        grouped(&text)
    } else {
        format!("{sign}{}.{}e{}", &digits[..1], &digits[1..4], digits.len() - 1)
    }
}

/// A rate with a metric prefix: `12.3 G`.
pub fn metric(value: f64) -> String {
    let power = (value.max(1.0).log10() / 3.0) as usize;
    let scaled = value / 1000f64.powi(power as i32);
    match ["", " k", " M", " G", " T", " P"].get(power) {
        Some(prefix) => format!("{scaled:.*}{prefix}", usize::from(scaled < 99.95)),
        None => format!("{value:.1e}"),
    }
}

/// An exact JSON integer of any size.
pub fn json(number: &impl ToString) -> serde_json::Value {
    serde_json::Value::Number(number.to_string().parse().expect("an integer is a JSON number"))
}
