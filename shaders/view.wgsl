// What the two kernels that make rasters share: the tiles to draw, and the raster's shape.
//# include "atlas"

struct Job {
    slot: u32,
    // The raster position of the tile's first block.
    x: i32,
    y: i32,
}

struct View {
    // The part of the raster that may be written: left and top, then right and bottom.
    clip: vec4<i32>,
    width: u32,
    scale: u32,
}

@group(1) @binding(0) var<storage, read> jobs: array<Job>;
@group(1) @binding(1) var<uniform> view: View;

// What `count` cells add to their block of a raster, above scale 0.
fn shade(count: u32, scale: u32) -> u32 {
    if scale <= 12u {
        return count << (24u - 2u * scale);
    }
    return max(count >> min(2u * scale - 24u, 31u), min(count, 1u));
}
