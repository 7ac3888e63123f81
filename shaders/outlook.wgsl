// Reads a raster of states and ages, and writes it with what the next generation holds for each cell: its live
// neighbours from bit 16, and bit 20 if it is about to be born or to die.

struct Outlook {
    size: vec2<i32>,
    // Blocks round each axis that wraps; 0 on any other.
    laps: vec2<i32>,
    // Whether the centre lives, for each 3×3 square of live cells, with NW in the highest bit.
    table: array<vec4<u32>, 4>,
    // The cells of that square that are neighbours.
    neighbours: u32,
    // Whether the cells beyond the raster may be taken for dead. If not, nothing is said of those next to them.
    is_open: u32,
}

@group(0) @binding(0) var<uniform> outlook: Outlook;
@group(0) @binding(1) var<storage, read> cells: array<u32>;
@group(0) @binding(2) var<storage, read_write> noted: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(vec2<i32>(id.xy) >= outlook.size) { return; }
    var square = 0u;
    var is_known = true;
    for (var index = 0; index < 9; index++) {
        let beside = vec2<i32>(id.xy) + vec2(index % 3 - 1, index / 3 - 1);
        let at = beside + select(select(vec2(0), -outlook.laps, beside >= outlook.laps), outlook.laps, beside < vec2(0));
        let inside = all(at >= vec2(0)) && all(at < outlook.size);
        let state = cells[select(0, at.y * outlook.size.x + at.x, inside)] & 255u;
        square = (square << 1u) | u32(inside && state == 1u);
        is_known = is_known && (inside || outlook.is_open != 0u);
    }
    let own = id.y * u32(outlook.size.x) + id.x;
    let lives = (outlook.table[square >> 7u][(square >> 5u) & 3u] >> (square & 31u)) & 1u;
    let changes = (cells[own] & 255u) == 1u - lives;
    let notes = (countOneBits(square & outlook.neighbours) << 16u) | (u32(changes) << 20u);
    noted[own] = cells[own] | select(0u, notes, is_known);
}
