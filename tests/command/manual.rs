//! The manual's own commands. Its Rust runs as a doctest, and its Python in the module's tests.

use super::*;

/// What is left out: the set-up, the window, the page, the suite that has a test of its own, what needs a cluster,
/// and a benchmark.
const ELSEWHERE: [&str; 9] = [
    "cargo ",
    "tests/run.sh",
    "bindings/web/build.sh",
    "python3 -m http.server",
    "vastlife gosper-gun ",
    "sbatch ",
    "vastlife sweep --rule all ",
    "vastlife census.json ",
    "vastlife verify",
];

#[test]
fn the_manuals_commands_run() {
    let pages = ["commands", "formats", "jobs", "batches", "scripts", "clusters"].map(|name| format!("docs/{name}.md"));
    for page in pages.iter().map(String::as_str).chain(["README.md"]) {
        let text = std::fs::read_to_string(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(page)).unwrap();
        let blocks = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        let lines = blocks.filter(|block| !block.contains("#SBATCH")).flat_map(str::lines);
        let script: Vec<&str> = lines.filter(|line| !ELSEWHERE.iter().any(|start| line.starts_with(start))).collect();
        assert!(script.len() > 1, "{page}");
        let preamble = "set -e; PATH=$(dirname \"$VASTLIFE\"):$PATH; ffmpeg() { wc -c; }";
        succeeded(Place::new().shell(&format!("{preamble}\n{}", script.join("\n"))));
    }
}
