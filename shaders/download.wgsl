// Copies tiles from the old textures to `cells` in plain bit order, by plane, then row, then texel.
//# include "atlas"

@group(1) @binding(0) var<storage, read> slots: array<u32>;
@group(1) @binding(1) var<storage, read_write> cells: array<vec4<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&slots) * HEIGHT { return; }
    let job = id.x / HEIGHT;
    let y = id.x % HEIGHT;
    for (var at = 0u; at < PLANES * TEXELS; at++) {
        let plane = at / TEXELS;
        let texel = at % TEXELS;
        cells[((job * PLANES + plane) * HEIGHT + y) * TEXELS + texel] = plain(load(address(slots[job]), plane, texel, y));
    }
}
