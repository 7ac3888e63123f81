//! `vastlife-bindgen MODULE FOLDER` runs wasm-bindgen. As a member of the workspace, it always has the version that the
//! module was built with.

mod order;

use std::error::Error;
use std::path::PathBuf;
use wasm_bindgen_cli_support::Bindgen;

/// The generated script takes JavaScript Promise Integration for granted, so it is given a `WebAssembly` that has it.
const PRELUDE: &str = "import { WebAssembly } from \"./fibers.js\";\n";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [module, folder] = &arguments[..] else { return Err("usage: vastlife-bindgen MODULE FOLDER".into()) };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("core").web(true)?.omit_default_module_path(false).typescript(true);
    bindgen.generate(folder)?;
    let script = folder.join("core.js");
    std::fs::write(&script, PRELUDE.to_owned() + &std::fs::read_to_string(&script)?)?;
    let module = folder.join("core_bg.wasm");
    std::fs::write(&module, order::by_name(&std::fs::read(&module)?)?)?;
    Ok(())
}
