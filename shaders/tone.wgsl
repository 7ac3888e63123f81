// Reads a raster of densities, and writes how strongly each block shows, out of 255. src/render/tone.rs says why, and
// does the same for files. An invocation walks down a column, with the 5×5 blocks about it as bits.

const ROWS = 16;

struct Raster {
    size: vec2<i32>,
    // How strongly the blocks around a lone one show.
    halo: f32,
}

@group(0) @binding(0) var<uniform> raster: Raster;
@group(0) @binding(1) var<storage, read> densities: array<u32>;
@group(0) @binding(2) var<storage, read_write> tones: array<u32>;

fn density(at: vec2<i32>) -> u32 {
    let inside = clamp(at, vec2(0), raster.size - 1);
    return densities[inside.y * raster.size.x + inside.x];
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let x = i32(id.x);
    let top = i32(id.y) * ROWS;
    var around = 0u;
    for (var y = top - 4; y < min(top + ROWS, raster.size.y); y++) {
        for (var dx = -2; dx <= 2; dx++) {
            around = (around << 1u) | min(density(vec2(x + dx, y + 2)), 1u);
        }
        let company = f32(countOneBits(around & 0x1ffffffu));
        let own = density(vec2(x, y));
        let filled = max(0.22 + 0.78 * sqrt(min(f32(own) / 16777216.0, 1.0)), 0.95 * saturate((18.0 - company) / 14.0));
        let halo = select(0.0, raster.halo * saturate((7.0 - company) / 3.0), (around & 0x739c0u) != 0u);
        if y >= top && x < raster.size.x {
            tones[y * raster.size.x + x] = u32(round(255.0 * select(filled, halo, own == 0u)));
        }
    }
}
