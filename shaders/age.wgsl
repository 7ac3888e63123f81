// Reads a raster of states and the one shown before it, and writes the states with ages above bit 8.
// A live cell's age counts up from 0 to 255. A dead cell's counts down from 255 to 0, and is its trail.

struct Change {
    size: vec2<i32>,
    // The earlier raster's size, 0 if there is none, and where this one's first block is in it.
    earlier_size: vec2<i32>,
    offset: vec2<i32>,
    // Blocks round each axis that wraps; 0 on any other.
    laps: vec2<i32>,
    generations: u32,
    // 0 after an edit or a jump, which leaves no trail and ends those that there were.
    keeps_trails: u32,
}

@group(0) @binding(0) var<uniform> change: Change;
@group(0) @binding(1) var<storage, read> states: array<u32>;
@group(0) @binding(2) var<storage, read> earlier: array<u32>;
@group(0) @binding(3) var<storage, read_write> aged: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(vec2<i32>(id.xy) >= change.size) { return; }
    let index = id.y * u32(change.size.x) + id.x;
    let state = states[index];
    var at = vec2<i32>(id.xy) + change.offset;
    at -= select(vec2(0), change.laps, at >= change.laps);
    var age = 0u;
    if all(at >= vec2(0)) && all(at < change.earlier_size) {
        let before = earlier[at.y * change.earlier_size.x + at.x];
        let was = before & 255u;
        if state == 1u && was == 1u {
            age = min((before >> 8u) + 4u * change.generations, 255u);
        } else if change.keeps_trails == 0u {
            age = 0u;
        } else if state == 0u && was == 0u {
            age = (before >> 8u) - min(before >> 8u, 6u * min(change.generations, 8u));
        } else if state == 0u && change.generations > 0u {
            age = 255u;
        }
    }
    aged[index] = state | (age << 8u);
}
