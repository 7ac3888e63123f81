// The benchmark's baseline, as in the usual demo: one cell per texel, one generation per pass, on a torus.
// Reads `cells` and writes `next`.

// Bit n is set if n neighbours give birth, or survival.
const BIRTH = {{ birth }}u;
const SURVIVAL = {{ survival }}u;

@group(0) @binding(0) var cells: texture_2d<u32>;
@group(0) @binding(1) var next: texture_storage_2d<r32uint, write>;

fn cell(x: u32, y: u32) -> u32 {
    return textureLoad(cells, vec2(x, y), 0).x;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let size = textureDimensions(cells);
    if any(id.xy >= size) { return; }
    let before = select(id.xy, size, id.xy == vec2(0u)) - 1u;
    let after = select(id.xy + 1u, vec2(0u), id.xy + 1u == size);
    let count = cell(before.x, before.y) + cell(id.x, before.y) + cell(after.x, before.y)
        + cell(before.x, id.y) + cell(after.x, id.y)
        + cell(before.x, after.y) + cell(id.x, after.y) + cell(after.x, after.y);
    let counts = select(BIRTH, SURVIVAL, cell(id.x, id.y) != 0u);
    textureStore(next, id.xy, vec4((counts >> count) & 1u));
}
