// Copies tiles from the old textures to the new, with some rows from `rows`. It wakes the tiles that this changes.
//# include "atlas"
//# include "rows"

@group(1) @binding(1) var<storage, read> rows: array<vec4<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&jobs) * HEIGHT { return; }
    let job = jobs[id.x / HEIGHT];
    let y = id.x % HEIGHT;
    var changed = 0u;
    for (var at = 0u; at < PLANES * TEXELS; at++) {
        let plane = at / TEXELS;
        let texel = at % TEXELS;
        let replaced = rectangle(job.shared_part, texel, y);
        var cells = load(address(job.slot), plane, texel, y);
        if merged(replaced) != 0u {
            let change = (cells ^ interleaved(rows[place_in_rows(job, plane, texel, y)])) & replaced;
            changed |= merged(change);
            cells ^= change;
        }
        store(address(job.slot), plane, texel, y, cells);
    }
    if changed != 0u { wake(job.slot, 0x1ffu); }
}
