//! What scripts pass to the calls, and get back.

use super::Dialect;
use crate::error::{Error, Result};

/// An argument or a result of one of Golly's calls.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// Lua's `nil`, or Python's `None`.
    #[default]
    Nothing,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Any other number.
    Float(f64),
    /// A string.
    Text(String),
    /// A cell list, a rectangle or some colours.
    List(Vec<i64>),
    /// The names of files.
    Texts(Vec<String>),
    /// Several results.
    Tuple(Vec<Value>),
    /// An argument that no call can use, by the name of its type.
    Unusable(&'static str),
}

macro_rules! conversions {
    ($($from:ty => $convert:expr,)*) => {
        $(impl From<$from> for Value {
            fn from(value: $from) -> Value {
                ($convert)(value)
            }
        })*
    };
}

conversions! {
    () => |()| Value::Nothing,
    bool => Value::Bool,
    i64 => Value::Int,
    usize => |count| Value::Int(count as i64),
    f64 => Value::Float,
    String => Value::Text,
    &str => |text: &str| Value::Text(text.into()),
    Vec<i64> => Value::List,
    Vec<String> => Value::Texts,
}

impl Value {
    pub(super) fn tuple<T: Into<Value>>(values: impl IntoIterator<Item = T>) -> Value {
        Value::Tuple(values.into_iter().map(Into::into).collect())
    }

    /// The whole number that it is.
    pub fn as_int(&self) -> Option<i64> {
        if let &Value::Int(number) = self { Some(number) } else { None }
    }

    /// Its type, as Lua names that.
    fn kind(&self) -> &'static str {
        match self {
            Value::Nothing => "no value",
            Value::Bool(_) => "boolean",
            Value::Int(_) | Value::Float(_) => "number",
            Value::Text(_) => "string",
            Value::List(_) | Value::Texts(_) | Value::Tuple(_) => "table",
            Value::Unusable(kind) => kind,
        }
    }
}

/// The whole number that a float is, if it is one.
pub fn whole(number: f64) -> Option<i64> {
    (number as i64 as f64 == number).then_some(number as i64)
}

/// The arguments of a call, counted from 0.
#[derive(Clone, Copy)]
pub struct Args<'a> {
    pub call: &'static str,
    pub values: &'a [Value],
    pub dialect: Dialect,
}

impl<'a> Args<'a> {
    fn get(self, at: usize) -> &'a Value {
        self.values.get(at).unwrap_or(&Value::Nothing)
    }

    pub fn has(self, at: usize) -> bool {
        !matches!(self.get(at), Value::Nothing)
    }

    #[cold]
    pub fn bad(self, at: usize, why: &str) -> Error {
        Error::input(format!("bad argument #{} to '{}' ({why})", at + 1, self.call))
    }

    #[cold]
    fn wrong_kind(self, at: usize, wanted: &str) -> Error {
        self.bad(at, &format!("{wanted} expected, got {}", self.get(at).kind()))
    }

    /// An error as Golly words most: `cut error: no selection.`
    pub fn error(self, why: &str) -> Error {
        Error::input(format!("{} error: {why}", self.call))
    }

    /// A whole number. Golly's have 32 bits.
    #[inline]
    pub fn int(self, at: usize) -> Result<i64> {
        let number = match self.get(at) {
            &Value::Int(number) => Some(number),
            &Value::Bool(flag) if self.dialect == Dialect::Python => Some(flag.into()),
            &Value::Float(number) => whole(number),
            Value::Text(text) => whole(text.trim().parse().map_err(|_| self.wrong_kind(at, "number"))?),
            _ => return Err(self.wrong_kind(at, "number")),
        };
        let number = number.ok_or_else(|| self.bad(at, "number has no integer representation"))?;
        i32::try_from(number).map(i64::from).map_err(|_| self.bad(at, "number does not fit in 32 bits"))
    }

    pub fn int_or(self, at: usize, usual: i64) -> Result<i64> {
        if self.has(at) { self.int(at) } else { Ok(usual) }
    }

    /// In Lua, 0 is true.
    pub fn flag_or(self, at: usize, usual: bool) -> bool {
        match self.get(at) {
            Value::Nothing => usual,
            &Value::Bool(flag) => flag,
            Value::Int(0) => self.dialect == Dialect::Lua,
            _ => true,
        }
    }

    pub fn text(self, at: usize) -> Result<String> {
        match self.get(at) {
            Value::Text(text) => Ok(text.clone()),
            Value::Int(number) => Ok(number.to_string()),
            Value::Float(number) => Ok(format!("{number:?}")),
            _ => Err(self.wrong_kind(at, "string")),
        }
    }

    pub fn text_or(self, at: usize, usual: &str) -> Result<String> {
        if self.has(at) { self.text(at) } else { Ok(usual.into()) }
    }

    pub fn list(self, at: usize) -> Result<&'a [i64]> {
        match self.get(at) {
            Value::List(numbers) if numbers.iter().all(|&number| i32::try_from(number).is_ok()) => Ok(numbers),
            Value::List(_) => Err(self.bad(at, "number does not fit in 32 bits")),
            _ => Err(self.wrong_kind(at, if self.dialect == Dialect::Lua { "table" } else { "list" })),
        }
    }
}
