// Reads the density pyramid that survey wrote, and adds it into a raster, at scale 5 and above.
// An invocation takes the part of one tile that lies in one block of the raster.
//# include "atlas"

struct Job {
    slot: u32,
    // The raster position of the tile's first block.
    x: i32,
    y: i32,
}

// batch.values is the raster's width and scale, and batch.clip the part of it that may be written.
@group(1) @binding(1) var<storage, read> jobs: array<Job>;
@group(1) @binding(2) var<storage, read_write> raster: array<atomic<u32>>;
@group(1) @binding(3) var<storage, read> summaries: array<vec4<u32>>;
// Two 16-bit populations a word.
@group(1) @binding(4) var<storage, read> blocks: array<u32>;

const BLOCKS = vec2(WIDTH, HEIGHT) / 32u;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let size = min(vec2(1u << min(batch.values.y - 5u, 16u)), BLOCKS);
    let parts = BLOCKS / size;
    if id.x >= batch.count * parts.x * parts.y { return; }
    let job = jobs[id.x / (parts.x * parts.y)];
    let part = vec2(id.x % parts.x, id.x / parts.x % parts.y);
    let at = vec2(job.x, job.y) + vec2<i32>(part);
    var count = summaries[job.slot].x;
    if count == 0u || any(at < batch.clip.xy) || any(at >= batch.clip.zw) { return; }
    if any(size != BLOCKS) {
        count = 0u;
        for (var index = 0u; index < size.x * size.y; index++) {
            let block = part * size + vec2(index % size.x, index / size.x);
            let half = (job.slot * BLOCKS.y + block.y) * BLOCKS.x + block.x;
            count += extractBits(blocks[half / 2u], half % 2u * 16u, 16u);
        }
    }
    atomicAdd(&raster[u32(at.y) * batch.values.x + u32(at.x)], shade(count, batch.values.y));
}
