// Reads the cells that show beyond the grid's joined edges, and writes the texels that hold them to `patches`.
// With `watch`, wakes the tiles around any that changed. A texture cannot be read and written at once, so seam_scatter stores them.
//# include "atlas"

// A ghost texel: its slot; its texel (2 bits), the number of real cells that it starts with (8) and its row;
// and the first and the end of its runs.
@group(1) @binding(0) var<storage, read> ghosts: array<vec4<u32>>;
// A run of cells from one word, or if bit 31 of its slot is set from one column: its slot;
// then its source's word in the row (4 bits), lowest bit (5) and row (10),
// its length less one (5), its first cell in the ghost texel (7), and whether it is reversed (1).
@group(1) @binding(1) var<storage, read> runs: array<vec2<u32>>;
@group(1) @binding(2) var<storage, read_write> patches: array<vec4<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let index = id.y * groups.x * 64u + id.x;
    if index >= arrayLength(&ghosts) * PLANES { return; }
    let ghost = ghosts[index / PLANES];
    let plane = index % PLANES;
    let real = columns_before(extractBits(ghost.y, 2u, 8u), 0u);
    var cells = vec4(0u);
    for (var at = ghost.z; at < ghost.w; at++) {
        let run = runs[at];
        let tile = address(run.x & 0x7fffffffu);
        let texel = extractBits(run.y, 2u, 2u);
        let row = extractBits(run.y, 9u, 10u);
        let spare = 31u - extractBits(run.y, 19u, 5u);
        let x = 32u * (run.y & 3u) + extractBits(run.y, 4u, 5u);
        var source = plain_word(load(tile, plane, texel, row), x / 32u) >> (x % 32u);
        let cell = select(vec4(0u), vec4(1u << (x / 4u)), vec4(x % 4u) == vec4(0u, 1u, 2u, 3u));
        for (var down = 1u; down < (run.x >> 31u) * (32u - spare); down++) {
            source = insertBits(source, u32(any((load(tile, plane, texel, row + down) & cell) != vec4(0u))), down, 1u);
        }
        let high = source << spare;
        let bits = select(high >> spare, reverseBits(high), (run.y >> 31u) != 0u);
        let to = extractBits(run.y, 24u, 7u);
        cells |= interleaved_word(bits << (to % 32u), to / 32u);
    }
    //# if watch
    if any(cells != (patches[index] & ~real)) {
        wake(ghost.x, 0x1ffu);
    }
    //# endif
    patches[index] = cells | (load(address(ghost.x), plane, ghost.y & 3u, ghost.y >> 10u) & real);
}
