// Reads the density pyramid that survey wrote, and adds it into a raster, at scale 5 and above.
// An invocation takes the part of one tile that lies in one block of the raster.
//# include "view"

@group(1) @binding(2) var<storage, read_write> raster: array<atomic<u32>>;
@group(1) @binding(3) var<storage, read> summaries: array<vec4<u32>>;
@group(1) @binding(4) var<storage, read> pieces: array<Piece>;

const BLOCKS = vec2(WIDTH, HEIGHT) / 32u;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let size = min(vec2(1u << min(view.scale - 5u, 16u)), BLOCKS);
    let parts = BLOCKS / size;
    if id.x >= arrayLength(&jobs) * parts.x * parts.y { return; }
    let job = jobs[id.x / (parts.x * parts.y)];
    let part = vec2(id.x % parts.x, id.x / parts.x % parts.y);
    let at = vec2(job.x, job.y) + vec2<i32>(part);
    var count = summaries[job.slot].x;
    if count == 0u || any(at < view.clip.xy) || any(at >= view.clip.zw) { return; }
    if any(size != BLOCKS) {
        count = 0u;
        for (var index = 0u; index < size.x * size.y; index++) {
            let block = part * size + vec2(index % size.x, index / size.x);
            let half = (job.slot * BLOCKS.y + block.y) * BLOCKS.x + block.x;
            count += extractBits(pieces[half / 4u].populations[half / 2u % 2u], half % 2u * 16u, 16u);
        }
    }
    atomicAdd(&raster[u32(at.y) * view.width + u32(at.x)], shade(count, view.scale));
}
