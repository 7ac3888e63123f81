//! Brings the JSON of files that earlier releases wrote to the present layout, as they are loaded. Nothing else knows of
//! the older ones.

use crate::error::{Error, Result};
use crate::geom::Grid;
use crate::rule::{Rule, RuleName, RuleSpec};
use serde_json::{Map, Value, json};

type Object = Map<String, Value>;

fn damaged() -> Error {
    Error::input("the file is damaged: it lacks what its version had")
}

fn object(value: Option<&mut Value>) -> Result<&mut Object> {
    value.and_then(Value::as_object_mut).ok_or_else(damaged)
}

/// The rule of a name from version 1, if it is a MAP of two states. Those had the bit order of a Generations rule.
fn old_map(name: &str) -> Option<(Rule, Grid)> {
    let spec = RuleName::parse(name).ok().filter(|_| name.starts_with("MAP"))?;
    spec.usual().filter(|rule| rule.is_two_state_map())?;
    let as_generations = RuleSpec::parse(&format!("{}/2", name.split(':').next()?)).ok()?;
    Some((as_generations.rule, spec.grid.unwrap_or(Grid::PLANE)))
}

/// A world or a soup had its rule in two fields.
fn move_rule(holder: &mut Object) -> Result<()> {
    let name = holder.get("rule").and_then(Value::as_str).ok_or_else(damaged)?;
    let name = old_map(name).map_or(name.into(), |(rule, grid)| format!("{rule}{grid}"));
    let file = holder.remove("rule_file");
    holder.insert("rule".into(), json!({ "name": name, "file": file }));
    Ok(())
}

/// The first census files had no growers, and could name a hexagonal MAP in the old order.
pub fn census(census: &mut Value) -> Result<()> {
    let census = object(Some(census))?;
    census.entry("growers").or_insert(json!({}));
    let settings = object(census.get_mut("settings"))?;
    if let Some((rule, grid)) = settings.get("rule").and_then(Value::as_str).and_then(old_map) {
        settings.insert("rule".into(), format!("{}{grid}", rule.census_name()).into());
    }
    Ok(())
}

/// A job was known by the options that it was `given`, as they are spelled on the command line.
struct Options(Value);

impl Options {
    fn text(&self, name: &str) -> Option<&str> {
        self.0[name].as_str()
    }

    fn number<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.text(name)?.parse().ok()
    }

    /// `rule` is the job's, with its grid.
    fn soup(&self, rule: &Value) -> Value {
        let is_on_plane = rule["name"].as_str().is_some_and(|name| !name.contains(':'));
        let size = self.text("--size").and_then(|size| size.split_once('x')).filter(|_| is_on_plane);
        let extent: Option<(u64, u64)> = size.and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
        let density: f64 = self.number("--random").unwrap_or(0.5);
        let seed: Option<u64> = self.number("--seed");
        json!({ "soup": { "extent": extent, "density": density, "seed": seed, "symmetry": self.text("--symmetry") } })
    }
}

fn run_job(job: &mut Value, given: &Options, worlds: &Value) -> Result<()> {
    if job["soup"].is_object() {
        move_rule(object(job.get_mut("soup"))?)?;
    }
    let rule = if worlds[0].is_null() { &job["soup"]["rule"] } else { &worlds[0]["rule"] };
    let cells = match given.text("SOURCE") {
        Some(name) => json!({ "source": { "name": name, "fingerprint": job["source"] } }),
        None => given.soup(rule),
    };
    let generations = given.text("-g").unwrap_or("1000000");
    let until_stable = given.text("--until-stable").is_some();
    let task =
        json!({ "run": { "generations": generations, "until_stable": until_stable, "every": given.text("--every") } });
    let identity = json!({ "task": task, "rule": rule, "cells": cells });
    let has_ended = job["searching"] == false && job["last"] == worlds[0]["generation"];
    job["finished"] = job["finished"].as_bool().unwrap_or(has_ended).into();
    job["identity"] = identity;
    Ok(())
}

fn census_job(job: &mut Value, given: &Options) -> Result<()> {
    census(&mut job["census"])?;
    let settings = &job["census"]["settings"];
    let rule = json!({ "name": settings["rule"] });
    let soups: u64 = given.number("--soups").unwrap_or(10_000);
    let task =
        json!({ "census": { "soups": soups, "generations": settings["max_generations"], "range": job["range"] } });
    let identity = json!({ "task": task, "cells": given.soup(&rule), "rule": rule });
    let range = job["range"][0].as_u64().zip(job["range"][1].as_u64()).ok_or_else(damaged)?;
    let has_ended = job["census"]["soups"].as_u64() == range.1.checked_sub(range.0);
    job["finished"] = job["finished"].as_bool().unwrap_or(has_ended).into();
    job["identity"] = identity;
    Ok(())
}

/// The header of a checkpoint, a recovery file or a pickled world, from version 1 to version 2.
pub fn checkpoint(header: &mut Value) -> Result<()> {
    let header = object(Some(header))?;
    for world in header.get_mut("worlds").and_then(Value::as_array_mut).ok_or_else(damaged)? {
        move_rule(object(Some(world))?)?;
    }
    let worlds = header["worlds"].clone();
    let job = header.get_mut("job").ok_or_else(damaged)?;
    let given = Options(job["given"].clone());
    match job["command"].as_str() {
        Some("run") => run_job(job, &given, &worlds),
        Some("census") => census_job(job, &given),
        // The one world that the window kept is now the start of a timeline with no edits.
        Some("window") => {
            job["timelines"] = json!([{ "edits": [], "end": worlds[0]["generation"] }]);
            Ok(())
        }
        _ => Ok(()),
    }
}
