//! `vastlife patterns` and `vastlife adapters`.

use super::output;
use crate::catalogue::{ENTRIES, Entry};
use crate::error::Result;
use crate::{device, memory};
use serde_json::{Value, json};

pub fn patterns(search: &str, as_json: bool) -> Result<()> {
    let found = ENTRIES.iter().filter(|entry| entry.matches(search));
    if as_json {
        let describe = |entry: &Entry| {
            let Entry { title, rule, discoverer, about, behaviour, .. } = entry;
            json!({ "name": entry.name(), "title": title, "kind": behaviour.kind(), "rule": rule, "discoverer": discoverer, "description": about })
        };
        return output::print(found.map(describe).collect::<Value>());
    }
    let row = |entry: &Entry| {
        vec![
            entry.name(),
            entry.behaviour.kind().into(),
            entry.rule.into(),
            format!("{} ({})", entry.about, entry.discoverer),
        ]
    };
    output::print(output::table(&found.map(row).collect::<Vec<_>>(), &[]))
}

pub fn adapters(as_json: bool) -> Result<()> {
    let found = device::adapters(&device::instance(None));
    if found.is_empty() {
        output::tell("no GPU adapter was found; install a Vulkan driver, or use the cpu and hashlife engines");
    }
    let mut list = Vec::new();
    let mut rows =
        vec![["", "adapter", "type", "driver", "texture", "layers", "buffer", "subgroups"].map(String::from).to_vec()];
    for (index, adapter) in found.iter().enumerate() {
        let info = adapter.get_info();
        let limits = adapter.limits();
        let subgroups = adapter.features().contains(wgpu::Features::SUBGROUP);
        let kind = format!("{:?}", info.device_type);
        let driver = format!("{} {}", info.driver, info.driver_info).trim().to_owned();
        list.push(json!({
            "index": index,
            "name": info.name,
            "backend": format!("{:?}", info.backend),
            "type": kind,
            "driver": driver,
            "max_texture_side": limits.max_texture_dimension_2d,
            "max_texture_layers": limits.max_texture_array_layers,
            "max_buffer_binding": limits.max_storage_buffer_binding_size,
            "subgroups": subgroups,
        }));
        let sizes = [limits.max_texture_dimension_2d.to_string(), limits.max_texture_array_layers.to_string()];
        let more = [
            memory::describe(limits.max_storage_buffer_binding_size as f64),
            (if subgroups { "yes" } else { "no" }).into(),
        ];
        rows.push([&[index.to_string(), device::describe(&info), kind, driver][..], &sizes, &more].concat());
    }
    match (as_json, found.is_empty()) {
        (true, _) => output::print(Value::Array(list)),
        (false, true) => Ok(()),
        (false, false) => output::print(output::table(&rows, &[4, 5, 6])),
    }
}
