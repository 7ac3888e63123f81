// Copies some rows of the grid from the old textures to `rows`.
//# include "atlas"
//# include "rows"

@group(1) @binding(1) var<storage, read_write> rows: array<vec4<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&jobs) * HEIGHT { return; }
    let job = jobs[id.x / HEIGHT];
    let y = id.x % HEIGHT;
    for (var at = 0u; at < PLANES * TEXELS; at++) {
        let plane = at / TEXELS;
        let texel = at % TEXELS;
        let wanted = rectangle(job.shared_part, texel, y);
        if merged(wanted) != 0u {
            rows[place_in_rows(job, plane, texel, y)] = plain(load(address(job.slot), plane, texel, y) & wanted);
        }
    }
}
