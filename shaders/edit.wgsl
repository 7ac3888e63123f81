// Copies tiles from the old textures to the new, clearing a rectangle and adding uploaded cells, and wakes them.
//# include "atlas"

struct Job {
    slot: u32,
    // Where the tile's cells start in `uploads`, or ~0 for none.
    upload: u32,
    cleared: vec2<u32>,
}

@group(1) @binding(0) var<storage, read> jobs: array<Job>;
// Whole tiles in plain bit order, by plane, then row, then texel.
@group(1) @binding(1) var<storage, read> uploads: array<vec4<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&jobs) * HEIGHT { return; }
    let job = jobs[id.x / HEIGHT];
    let y = id.x % HEIGHT;
    for (var at = 0u; at < PLANES * TEXELS; at++) {
        let plane = at / TEXELS;
        let texel = at % TEXELS;
        var cells = load(address(job.slot), plane, texel, y) & ~rectangle(job.cleared, texel, y);
        if job.upload != ~0u {
            cells |= interleaved(uploads[job.upload + (plane * HEIGHT + y) * TEXELS + texel]);
        }
        store(address(job.slot), plane, texel, y, cells);
    }
    if y == 0u { wake(job.slot, 0x1ffu); }
}
