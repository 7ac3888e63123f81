//! The order of the modules, as the table in `ARCHITECTURE.md` gives it.

use proc_macro2::{TokenStream, TokenTree};
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn layers() -> Vec<String> {
    let page = std::fs::read_to_string(root().join("ARCHITECTURE.md")).unwrap();
    let cells = page.lines().filter(|line| line.starts_with("| `")).map(|line| line.split('|').nth(1).unwrap());
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(String::from).collect()
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    match std::fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|ending| ending == "rs") => vec![path],
        Err(_) => Vec::new(),
    }
}

/// The names that code takes from the crate's root, which is `depth` modules above it.
fn imports(code: TokenStream, depth: usize) -> Vec<String> {
    let is_colon = |token: &TokenTree| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ':');
    let mut found = Vec::new();
    let mut climbed = 0;
    for token in code.into_iter().filter(|token| !is_colon(token)) {
        let at_root = climbed == depth;
        climbed = match token {
            TokenTree::Ident(name) if name == "crate" => depth,
            TokenTree::Ident(name) if name == "super" => climbed + 1,
            TokenTree::Ident(name) if at_root => {
                found.push(name.to_string());
                0
            }
            TokenTree::Group(list) if at_root => {
                let list: Vec<String> = list.stream().into_iter().map(|token| token.to_string()).collect();
                found.extend(list.split(|token| token == ",").filter_map(|path| path.first().cloned()));
                0
            }
            TokenTree::Group(inner) => {
                found.extend(imports(inner.stream(), depth));
                0
            }
            _ => 0,
        };
    }
    found
}

#[test]
fn every_way_of_reaching_another_module_is_seen() {
    let code = "use crate::{a::B, c}; use super::own; pub(crate) fn f() { super::super::d::g(crate::e::H) }";
    assert_eq!(imports(code.parse().unwrap(), 2), ["a", "c", "d", "e"]);
}

#[test]
fn a_module_imports_only_from_earlier_ones() {
    let layers = layers();
    let source = root().join("src");
    let rank = |name: &str| layers.iter().position(|layer| layer == name);
    let mut checked = 0;
    for file in files(source.clone()) {
        let path = file.strip_prefix(&source).unwrap().with_extension("");
        let modules: Vec<&str> = path.iter().map(|part| part.to_str().unwrap()).filter(|&part| part != "mod").collect();
        if ["lib", "main", "tests", "fuzzing"].contains(&modules[0]) {
            continue;
        }
        let own = rank(modules[0]).unwrap_or_else(|| panic!("ARCHITECTURE.md does not list {}", modules[0]));
        for name in imports(std::fs::read_to_string(&file).unwrap().parse().unwrap(), modules.len()) {
            assert!(rank(&name).is_some_and(|other| other <= own), "{} imports {name}", file.display());
            checked += 1;
        }
    }
    assert!(checked > 200, "only {checked} imports were found");
}

#[test]
fn only_the_rules_and_the_reference_engine_tell_one_family_from_another() {
    let source = root().join("src");
    let homes = ["rule", "engine/reference", "tests", "fuzzing.rs"].map(|folder| source.join(folder));
    for file in files(source).into_iter().filter(|file| !homes.iter().any(|home| file.starts_with(home))) {
        let code = std::fs::read_to_string(&file).unwrap();
        let mut paths = code.split(|c: char| !c.is_alphanumeric() && c != ':');
        let family =
            paths.find(|path| path.strip_prefix("Rule::").is_some_and(|rest| rest.starts_with(char::is_uppercase)));
        assert_eq!(family, None, "in {}", file.display());
    }
}
