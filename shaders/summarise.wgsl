// Reads the pieces that survey wrote, and writes the upper level of the density pyramid: a summary of each tile.
//# include "atlas"

@group(1) @binding(0) var<storage, read> slots: array<u32>;
@group(1) @binding(1) var<storage, read> pieces: array<Piece>;
// By slot: population; left and top; right and bottom, exclusive. Each pair is two 16-bit numbers.
@group(1) @binding(2) var<storage, read_write> summaries: array<vec4<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&slots) { return; }
    let slot = slots[id.x];
    var population = 0u;
    var near = vec2(WIDTH, HEIGHT);
    var far = vec2(0u);
    for (var index = 0u; index < PIECES; index++) {
        let piece = pieces[slot * PIECES + index];
        if piece.bounds != 0u {
            let corner = vec2(index % TEXELS * 128u, index / TEXELS * 32u);
            let bounds = (vec4(piece.bounds) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u);
            let halves = piece.populations[0] + piece.populations[1];
            population += (halves & 0xffffu) + (halves >> 16u);
            near = min(near, corner + bounds.xy);
            far = max(far, corner + bounds.zw);
        }
    }
    summaries[slot] = vec4(population, near.x | (near.y << 16u), far.x | (far.y << 16u), 0u);
}
