//! wasm-bindgen puts a module's functions in order of size. In order of name, like lies beside like, and the module gzips to
//! a twentieth less.

use std::convert::Infallible;
use std::error::Error;
use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser, Payload};

type Outcome<T> = Result<T, reencode::Error>;

struct Sorter {
    /// The imported functions come first, and stay where they are.
    imported: usize,
    /// The old index of each function, in the new order; and the new index of each, in the old.
    old: Vec<usize>,
    new: Vec<usize>,
}

impl Sorter {
    /// Takes something for each of the module's own functions.
    fn in_order<T: Clone>(&self, items: impl IntoIterator<Item = wasmparser::Result<T>>) -> Outcome<Vec<T>> {
        let items = items.into_iter().collect::<Result<Vec<T>, _>>()?;
        Ok(self.old[self.imported..].iter().map(|old| items[old - self.imported].clone()).collect())
    }
}

impl Reencode for Sorter {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Outcome<u32> {
        Ok(self.new[old as usize] as u32)
    }

    fn parse_function_section(&mut self, section: &mut FunctionSection, types: FunctionSectionReader) -> Outcome<()> {
        self.in_order(types)?.into_iter().for_each(|type_index| _ = section.function(type_index));
        Ok(())
    }

    fn parse_code_section(&mut self, section: &mut CodeSection, bodies: CodeSectionReader) -> Outcome<()> {
        self.in_order(bodies)?.into_iter().try_for_each(|body| self.parse_function_body(section, body))
    }

    /// The names are left out.
    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader) -> Outcome<()> {
        Ok(())
    }
}

fn function_names(module: &[u8], count: usize) -> wasmparser::Result<Vec<&str>> {
    let mut names = vec![""; count];
    for payload in Parser::new(0).parse_all(module) {
        let Payload::CustomSection(section) = payload? else { continue };
        let KnownCustom::Name(parts) = section.as_known() else { continue };
        for part in parts {
            let Name::Function(namings) = part? else { continue };
            for naming in namings {
                let naming = naming?;
                names[naming.index as usize] = naming.name;
            }
        }
    }
    Ok(names)
}

pub fn by_name(module: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let count = wasmparser::validate(module)?.as_ref().function_count() as usize;
    let is_body = |payload: &wasmparser::Result<Payload>| matches!(payload, Ok(Payload::CodeSectionEntry(_)));
    let imported = count - Parser::new(0).parse_all(module).filter(is_body).count();
    let names = function_names(module, count)?;
    let mut old: Vec<usize> = (0..count).collect();
    old[imported..].sort_by_key(|&index| names[index]);
    let mut new: Vec<usize> = (0..count).collect();
    new.sort_by_key(|&index| old[index]);
    let mut sorted = Module::new();
    Sorter { imported, old, new }.parse_core_module(&mut sorted, Parser::new(0), module)?;
    Ok(sorted.finish())
}
