//! Runs a script in the user's own Python, which needs nothing installed.
//!
//! The interpreter starts on `bootstrap.py`, which makes a module `golly` whose calls come here as lines of JSON. A line is
//! a list of calls, each `[number, argument, …]`, of which all but the last cannot fail and have no result. It gets one line
//! back, `[outcome, value, states]`. The last tells Python which calls it may hold back: see [`Golly::carefree_states`].

use super::{Dialect, Ending, Escape, Golly, Hint, Question, Shared, Value};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::folders::folder_of;
use serde_json::{Value as Json, json};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

/// Requests that are none of Golly's calls. `bootstrap.py` has the same numbers, and those of the outcomes.
const PRINT: i64 = -1;
const INPUT: i64 = -2;
const FAIL: i64 = -3;
const WAIT: i64 = -4;
/// How long a script has to end by itself once it should, and how often that is looked at.
const GRACE: Duration = Duration::from_millis(500);
const GLANCE: Duration = Duration::from_millis(5);

#[derive(Clone, Copy)]
enum Outcome {
    Returned,
    ReturnedSeveral,
    Raised,
    Stopped,
    Exited,
}

fn from_json(value: &Json) -> Value {
    let whole =
        |value: &Json| value.as_i64().or(value.as_bool().map(i64::from)).or(super::value::whole(value.as_f64()?));
    match value {
        Json::Null => Value::Nothing,
        &Json::Bool(flag) => Value::Bool(flag),
        Json::Number(number) => number.as_i64().map_or(Value::Float(number.as_f64().unwrap_or(f64::NAN)), Value::Int),
        Json::String(text) => Value::Text(text.clone()),
        Json::Array(items) => {
            items.iter().map(whole).collect::<Option<_>>().map_or(Value::Unusable("list of other things"), Value::List)
        }
        Json::Object(_) => Value::Unusable("dict"),
    }
}

fn write_json(value: &Value, out: &mut Vec<u8>) -> serde_json::Result<()> {
    match value {
        Value::Nothing | Value::Unusable(_) => serde_json::to_writer(out, &()),
        Value::Bool(flag) => serde_json::to_writer(out, flag),
        Value::Int(number) => serde_json::to_writer(out, number),
        Value::Float(number) => serde_json::to_writer(out, number),
        Value::Text(text) => serde_json::to_writer(out, text),
        Value::List(numbers) => serde_json::to_writer(out, numbers),
        Value::Texts(texts) => serde_json::to_writer(out, texts),
        Value::Tuple(values) => {
            for (at, value) in values.iter().enumerate() {
                out.push(if at == 0 { b'[' } else { b',' });
                write_json(value, out)?;
            }
            out.push(b']');
            Ok(())
        }
    }
}

fn garbled(why: impl std::fmt::Display) -> Error {
    Error::failed(format!("Python sent something that is no call: {why}"))
}

fn outcome_of(golly: &Golly, result: Result<Value>) -> (Outcome, Value) {
    match result {
        Ok(value @ Value::Tuple(_)) => (Outcome::ReturnedSeveral, value),
        Ok(value) => (Outcome::Returned, value),
        Err(error) if !error.is_stop() => (Outcome::Raised, error.to_string().into()),
        Err(_) if matches!(golly.ending, Some(Ending::Stopped(_))) => (Outcome::Stopped, Value::Nothing),
        Err(_) => (Outcome::Exited, Value::Nothing),
    }
}

/// Carries out one request. If that tells how the script has failed, it goes to `failure`.
fn answer(golly: &Shared, request: &[Json], failure: &mut Result<()>) -> Result<Value> {
    let args: Vec<Value> = request.iter().skip(1).map(from_json).collect();
    let text = || request.get(1).and_then(Json::as_str).unwrap_or_default().to_owned();
    match request.first().and_then(Json::as_i64) {
        Some(PRINT) => golly.borrow_mut().hint(Hint::Output(text())).map(Value::from),
        Some(INPUT) => {
            let question = Question::Text { title: String::new(), prompt: text(), initial: String::new() };
            golly.borrow_mut().insist(question).map(Value::from)
        }
        Some(FAIL) => {
            *failure = Err(Error::failed(text()));
            Ok(Value::Nothing)
        }
        Some(WAIT) => Ok(Value::Nothing),
        Some(index @ 0..) if (index as usize) < super::names().count() => super::call(golly, index as usize, &args),
        _ => Err(garbled("it has no known number")),
    }
}

/// Answers calls until the interpreter closes its end. An error is the script's.
fn serve(golly: &Shared, requests: impl BufRead, mut replies: impl Write) -> Result<()> {
    let mut reply = Vec::new();
    let mut failure = Ok(());
    for line in requests.split(b'\n') {
        let requests: Vec<Vec<Json>> = serde_json::from_slice(&line?).map_err(garbled)?;
        let result = requests.iter().try_fold(Value::Nothing, |_, request| answer(golly, request, &mut failure));
        let mut golly = golly.borrow_mut();
        let (outcome, value) = outcome_of(&golly, result);
        reply.clear();
        let words = vec![Value::Int(outcome as i64), value, Value::Int(golly.carefree_states().into())];
        write_json(&Value::Tuple(words), &mut reply).map_err(garbled)?;
        reply.push(b'\n');
        // If the interpreter has gone, its exit status says why.
        if replies.write_all(&reply).is_err() {
            break;
        }
    }
    failure
}

impl Golly {
    /// How many states there are, if any cell can be set to any of them and nobody is to see that at once. Otherwise 0.
    fn carefree_states(&mut self) -> u16 {
        let is_watched = self.updates_always;
        let world = self.universe().world.outline();
        if world.grid.is_plane() && !is_watched { world.rule.states() } else { 0 }
    }
}

/// Waits for the interpreter, and kills it if it runs on after it has been asked to stop.
fn watch(mut child: Child, escape: &Escape, budget: &Budget) -> std::io::Result<ExitStatus> {
    let mut overdue = Duration::ZERO;
    while child.try_wait()?.is_none() && overdue < GRACE {
        std::thread::sleep(GLANCE);
        if escape.presses() > 0 || budget.is_spent() {
            overdue += GLANCE;
        }
    }
    child.kill().and_then(|()| child.wait())
}

fn interpreter(named: Option<PathBuf>) -> PathBuf {
    let usual = if cfg!(windows) { "python" } else { "python3" };
    let program = named.or(std::env::var_os("VASTLIFE_PYTHON").map(PathBuf::from)).unwrap_or(usual.into());
    // It starts in the script's folder, and a path counts from the user's.
    if program.components().count() > 1 { std::path::absolute(&program).unwrap_or(program) } else { program }
}

pub fn run(golly: &Shared, path: &Path) -> Result<()> {
    let program = interpreter(golly.borrow().python.clone());
    let settings = json!({
        "calls": super::names().collect::<Vec<_>>(),
        "gollys_folder": super::gollys_folder(Dialect::Python).map(|folder| folder.to_string_lossy().into_owned()),
        "missing_glife": super::missing_package("glife"),
    });
    let mut command = Command::new(&program);
    // With -c the script's folder comes first in the path, where a file could stand in for a module that the start needs.
    command.arg("-c").arg(concat!("import sys; sys.path[:] = filter(None, sys.path)\n", include_str!("bootstrap.py")));
    command.arg(settings.to_string()).arg(path).current_dir(folder_of(path));
    let (child, requests, replies) = super::channel::connect(command).map_err(|error| {
        let program = program.display();
        Error::failed(format!("{program} cannot be started: {error}; install Python 3, or name it in VASTLIFE_PYTHON"))
    })?;
    let escape = golly.borrow().escape.clone();
    let budget = golly.borrow().options.budget.clone();
    let watcher = std::thread::spawn(move || watch(child, &escape, &budget));
    let served = serve(golly, BufReader::with_capacity(1 << 16, requests), replies);
    let status = watcher.join().expect("waiting does not panic")?;
    let mut golly = golly.borrow_mut();
    served.and_then(|()| golly.poll())?;
    match golly.ending {
        Some(_) => Err(golly.abort(Ending::Finished)),
        None if status.success() => Ok(()),
        None => Err(Error::failed(format!("Python ended with {status}")).at(path.display())),
    }
}
