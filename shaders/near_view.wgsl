// Reads tiles from the simulation's textures, and writes their blocks into a raster, at scales 0 to 4.
// An invocation takes one texel's width of one row of blocks.
//# include "view"
//# set side = 2 ** scale

const SCALE = {{ scale }}u;
const SIDE = {{ side }}u;

@group(1) @binding(2) var<storage, read_write> raster: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    const PER_TILE = TEXELS * HEIGHT / SIDE;
    if id.x >= arrayLength(&jobs) * PER_TILE { return; }
    let job = jobs[id.x / PER_TILE];
    let texel = id.x % TEXELS;
    let row = id.x % PER_TILE / TEXELS;
    let y = job.y + i32(row);
    if y < view.clip.y || y >= view.clip.w { return; }
    let tile = address(job.slot);
    let extent = tiles[job.slot].extent;
    //# for r in range(side)
    let row_{{ r }} = plain(occupied(tile, extent, texel, row * SIDE + {{ r }}u));
    //# endfor
    //# for plane in range(planes if scale == 0 else 0)
    let plane_{{ plane }} = plain(load(tile, {{ plane }}u, texel, row));
    //# endfor
    //# for word in ["x", "y", "z", "w"]
    for (var rest = 0u{% for r in range(side) %} | row_{{ r }}.{{ word }}{% endfor %}; rest != 0u;) {
        let bit = firstTrailingBit(rest) / SIDE * SIDE;
        let mask = ((1u << SIDE) - 1u) << bit;
        rest &= ~mask;
        //# if scale == 0
        let value = 0u{% for plane in range(planes) %} | (((plane_{{ plane }}.{{ word }} >> bit) & 1u) << {{ plane }}u){% endfor %};
        //# else
        let value = shade(0u{% for r in range(side) %} + countOneBits(row_{{ r }}.{{ word }} & mask){% endfor %}, SCALE);
        //# endif
        let x = job.x + i32((128u * texel + {{ 32 * loop.index0 }}u + bit) / SIDE);
        if x >= view.clip.x && x < view.clip.z {
            raster[u32(y) * view.width + u32(x)] = value;
        }
    }
    //# endfor
}
