//! The shaders' sources. They are WGSL with Jinja holes for constants, and `//#` lines that unroll or select
//! statements, since no driver can be trusted to unroll a loop over registers.

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior, Value};
use std::sync::LazyLock;

macro_rules! shaders {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../shaders/", $name, ".wgsl")))),*] };
}

/// The shaders that have entry points.
pub const PROGRAMS: [(&str, &str); 29] = shaders![
    "age",
    "outlook",
    "tone",
    "block",
    "boards",
    "download",
    "draw",
    "edit",
    "far_view",
    "census_sift",
    "census_fill",
    "census_step",
    "census_survey",
    "census_finish",
    "list",
    "naive",
    "near_view",
    "range_apply",
    "range_count",
    "range_gather",
    "rows_read",
    "rows_write",
    "seam_gather",
    "seam_scatter",
    "seed",
    "strip",
    "summarise",
    "survey",
    "tally"
];
const INCLUDED: [(&str, &str); 9] =
    shaders!["atlas", "coins", "census", "lookup", "range", "ring", "rows", "view", "work"];

#[cfg(test)]
thread_local! {
    /// How many shaders this thread has rendered.
    pub static RENDERED: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

static TEMPLATES: LazyLock<Environment> = LazyLock::new(|| {
    let mut templates = Environment::new();
    templates.set_syntax(SyntaxConfig::builder().line_statement_prefix("//#").build().expect("a fixed syntax"));
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.add_global("Ring", "array<u32, WORDS>");
    templates.add_global("Row", "array<array<u32, WORDS>, PLANES>");
    for (name, source) in PROGRAMS.into_iter().chain(INCLUDED) {
        templates.add_template(name, source).unwrap_or_else(|error| panic!("shader {name}: {error:#}"));
    }
    templates
});

/// The WGSL of one shader. The tests render every variant, so a failure here is a fault in the program.
pub fn source(name: &str, values: &Value) -> String {
    #[cfg(test)]
    RENDERED.set(RENDERED.get() + 1);
    let rendered = TEMPLATES.get_template(name).and_then(|template| template.render(values));
    rendered.unwrap_or_else(|error| panic!("shader {name}: {error:#}"))
}
