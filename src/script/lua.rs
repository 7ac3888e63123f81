//! Runs a script in the built-in Lua.

use super::golly::ABORT;
use super::value::whole;
use super::{Dialect, Ending, Hint, Shared, Value};
use crate::error::{Error, Result};
use crate::folders::{folder_of, name_of};
use mlua::{Function, HookTriggers, IntoLua, IntoLuaMulti, Lua, MultiValue, Table, Variadic, VmState};
use std::io::Read;
use std::path::Path;

/// In the window, a script that makes no calls is still stopped after so many instructions.
const HOOK_EVERY: u32 = 1 << 16;

/// What went wrong, without the traceback that mlua adds.
fn message_of(error: &mlua::Error) -> String {
    match error {
        // mlua has refused an argument by itself, and has not said where.
        mlua::Error::CallbackError { cause, traceback } if matches!(**cause, mlua::Error::BadArgument { .. }) => {
            let place = traceback
                .lines()
                .find_map(|line| Some(line.trim().split_once(": in ")?.0).filter(|at| at.contains(".lua:")));
            format!("{}: {cause}", place.unwrap_or("?"))
        }
        mlua::Error::CallbackError { cause, .. } => message_of(cause),
        mlua::Error::RuntimeError(text) => text.split("\nstack traceback:").next().unwrap_or(text).into(),
        mlua::Error::SyntaxError { message, .. } => message.clone(),
        other => other.to_string(),
    }
}

/// An error that names the line which made the call.
#[cold]
fn raised(lua: &Lua, error: &Error) -> mlua::Error {
    if error.is_stop() {
        return mlua::Error::runtime(ABORT);
    }
    let place = |level: usize| {
        lua.inspect_stack(level, |frame| Some((frame.source().short_src?.into_owned(), frame.current_line()?)))
    };
    let caller = (1..).map_while(place).flatten().find(|(file, _)| file != "prelude");
    mlua::Error::runtime(caller.map_or(error.to_string(), |(file, line)| format!("{file}:{line}: {error}")))
}

/// The whole number of 32 bits that a float is, if it is one.
#[inline]
fn small(number: f64) -> Option<i64> {
    (f64::from(number as i32) == number).then_some((number as i32).into())
}

fn number_of(value: &mlua::Value) -> Option<i64> {
    match value {
        &mlua::Value::Integer(number) => Some(number),
        &mlua::Value::Number(number) => whole(number),
        mlua::Value::String(text) => whole(text.to_str().ok()?.trim().parse().ok()?),
        _ => None,
    }
}

fn list_of(table: &Table) -> mlua::Result<Option<Vec<i64>>> {
    let mut numbers = Vec::with_capacity(table.raw_len());
    let mut are_whole = true;
    table.for_each_value(|value: mlua::Value| {
        let number = number_of(&value);
        are_whole &= number.is_some();
        numbers.extend(number);
        Ok(())
    })?;
    Ok(are_whole.then_some(numbers))
}

#[inline]
fn from_lua(value: &mlua::Value) -> mlua::Result<Value> {
    Ok(match value {
        &mlua::Value::Integer(number) => Value::Int(number),
        mlua::Value::Nil => Value::Nothing,
        &mlua::Value::Boolean(flag) => Value::Bool(flag),
        &mlua::Value::Number(number) => Value::Float(number),
        mlua::Value::String(text) => Value::Text(text.to_string_lossy()),
        mlua::Value::Table(table) => list_of(table)?.map_or(Value::Unusable("table of other things"), Value::List),
        other => Value::Unusable(other.type_name()),
    })
}

#[inline]
fn to_lua(value: Value, lua: &Lua) -> mlua::Result<mlua::Value> {
    match value {
        Value::Nothing | Value::Unusable(_) | Value::Tuple(_) => Ok(mlua::Value::Nil),
        Value::Bool(flag) => Ok(mlua::Value::Boolean(flag)),
        Value::Int(number) => Ok(mlua::Value::Integer(number)),
        Value::Float(number) => Ok(mlua::Value::Number(number)),
        Value::Text(text) => text.into_lua(lua),
        Value::List(numbers) => numbers.into_lua(lua),
        Value::Texts(texts) => texts.into_lua(lua),
    }
}

fn function(lua: &Lua, golly: &Shared, index: usize, name: &str) -> mlua::Result<Function> {
    let quick = golly.clone();
    let golly = golly.clone();
    let call = move |lua: &Lua, args: &[Value]| super::call(&golly, index, args).map_err(|error| raised(lua, &error));
    let number = |number: Option<f64>| number.map_or(Value::Nothing, Value::Float);
    // Scripts call these two millions of times, so they first try a way that makes no values.
    match name {
        "setcell" => lua.create_function(move |lua, (x, y, state): (Option<f64>, Option<f64>, Option<f64>)| {
            let is_done = (|| quick.borrow_mut().setcell_quickly(small(x?)?, small(y?)?, small(state?)?))();
            is_done.map_or_else(|| call(lua, &[x, y, state].map(number)).map(drop), Ok)
        }),
        "getcell" => lua.create_function(move |lua, (x, y): (Option<f64>, Option<f64>)| {
            let state = (|| quick.borrow_mut().getcell_quickly(small(x?)?, small(y?)?))();
            state.map_or_else(|| call(lua, &[x, y].map(number)).map(|state| state.as_int()), |state| Ok(Some(state)))
        }),
        _ => lua.create_function(move |lua, args: Variadic<mlua::Value>| {
            match call(lua, &args.iter().map(from_lua).collect::<mlua::Result<Vec<_>>>()?)? {
                Value::Nothing => Ok(MultiValue::new()),
                Value::Tuple(values) => values.into_iter().map(|value| to_lua(value, lua)).collect(),
                value => to_lua(value, lua)?.into_lua_multi(lua),
            }
        }),
    }
}

/// What `prelude.lua` needs of the host.
fn host(lua: &Lua, golly: &Shared, path: &Path) -> mlua::Result<Table> {
    let host = lua.create_table()?;
    let calls = lua.create_table()?;
    for (index, name) in super::names().enumerate() {
        calls.set(name, function(lua, golly, index, name)?)?;
    }
    host.set("calls", calls)?;
    host.set("folder", folder_of(path))?;
    host.set("gollys_folder", super::gollys_folder(Dialect::Lua))?;
    host.set("missing_package", lua.create_function(|_, name: String| Ok(super::missing_package(&name)))?)?;
    let folder = folder_of(path).to_owned();
    host.set("path_of", lua.create_function(move |_, name: std::path::PathBuf| Ok(folder.join(name)))?)?;
    let plain = |lua: &Lua, error: mlua::Value| match error {
        mlua::Value::Error(error) => message_of(&error).into_lua(lua),
        other => Ok(other),
    };
    host.set("plain", lua.create_function(plain)?)?;
    let traceback = |lua: &Lua, (text, level): (Option<String>, usize)| lua.traceback(text.as_deref(), level);
    host.set("traceback", lua.create_function(traceback)?)?;
    let getinfo = |lua: &Lua, level: usize| {
        let info = lua.inspect_stack(level, |frame| {
            let source = frame.source();
            let info = lua.create_table()?;
            info.set("what", source.what)?;
            info.set("source", source.source.as_deref())?;
            info.set("short_src", source.short_src.as_deref())?;
            info.set("currentline", frame.current_line().map_or(-1, |line| line as i64))?;
            info.set("name", frame.names().name.as_deref())?;
            Ok::<_, mlua::Error>(info)
        });
        info.transpose()
    };
    host.set("getinfo", lua.create_function(getinfo)?)?;
    let printer = golly.clone();
    let print = move |lua: &Lua, text: mlua::LuaString| {
        printer.borrow_mut().hint(Hint::Output(text.to_string_lossy())).map_err(|error| raised(lua, &error))
    };
    host.set("print", lua.create_function(print)?)?;
    Ok(host)
}

fn run_source(lua: &Lua, golly: &Shared, path: &Path, source: &[u8]) -> mlua::Result<()> {
    lua.load(include_str!("prelude.lua")).set_name("=prelude").call::<()>(host(lua, golly, path)?)?;
    let budget = golly.borrow().options.budget.with_slack();
    lua.set_memory_limit(budget.room() as usize)?;
    // A hook halves the speed of plain Lua. With no window, a signal or the deadline ends the whole process instead.
    if golly.borrow().frontend.shows_scenes() {
        let golly = golly.clone();
        lua.set_global_hook(HookTriggers::new().every_nth_instruction(HOOK_EVERY), move |lua, _| {
            golly.borrow_mut().poll().map(|()| VmState::Continue).map_err(|error| raised(lua, &error))
        })?;
    }
    lua.load(source).set_name(format!("@{}", path.display())).set_mode(mlua::chunk::ChunkMode::Text).exec()
}

pub fn run(golly: &Shared, path: &Path) -> Result<()> {
    let mut source = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| crate::text::unmarked(file).read_to_end(&mut source));
    read.map_err(|error| Error::input(format!("cannot be read: {error}")).at(path.display()))?;
    // As Lua's own loader does, this passes over a first line such as `#!/usr/bin/lua`.
    if source.starts_with(b"#") {
        source.splice(..0, *b"--");
    }
    match run_source(&Lua::new(), golly, path, &source).map_err(|error| message_of(&error)) {
        Err(message) if message.contains(ABORT) => Err(golly.borrow_mut().abort(Ending::Finished)),
        Err(message) if message.contains(".lua:") => Err(Error::failed(message)),
        Err(message) => Err(Error::failed(message).at(name_of(path))),
        Ok(()) => Ok(()),
    }
}
