// Makes the first cells of a batch's soups, eight rows of a tile in each invocation. src/soup.rs is the definition.
//# include "census"
//# include "coins"

// Numbers of 64 bits, the low word first.
fn plus(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return a + b + vec2(0u, u32(a.x + b.x < a.x));
}

fn times(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let low = vec2(a.x, b.x) & vec2(0xffffu);
    let high = vec2(a.x, b.x) >> vec2(16u);
    let crossed = low * high.yx;
    let straight = vec2(low.x * low.y, high.x * high.y + a.x * b.y + a.y * b.x);
    return plus(plus(straight, vec2(crossed.x << 16u, crossed.x >> 16u)), vec2(crossed.y << 16u, crossed.y >> 16u));
}

fn shifted(a: vec2<u32>, by: u32) -> vec2<u32> {
    return vec2((a.x >> by) | (a.y << (32u - by)), a.y >> by);
}

fn split_mix(seed: vec2<u32>, index: vec2<u32>) -> vec2<u32> {
    var z = plus(seed, times(plus(index, vec2(1u, 0u)), vec2(0x7f4a7c15u, 0x9e3779b9u)));
    z = times(z ^ shifted(z, 30u), vec2(0x1ce4e5b9u, 0xbf58476du));
    z = times(z ^ shifted(z, 27u), vec2(0x133111ebu, 0x94d049bbu));
    return z ^ shifted(z, 31u);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let jobs = orders.soups * 2u * START_TILES;
    if id.x >= jobs { return; }
    let seed = shifted(split_mix(orders.seed, plus(orders.first, vec2(id.x / (2u * START_TILES), 0u))), 11u);
    let tile = id.x / 2u % START_TILES;
    let first = (tile / START_WIDTH * 16u + id.x % 2u * 8u) * 16u * START_WIDTH + tile % START_WIDTH * 16u;
    let share = orders.share;
    var rows = vec4(0u);
    for (var cell = 0u; cell < 128u; cell++) {
        let model = orders.models[first + cell / 16u * 16u * START_WIDTH + cell % 16u];
        let at = vec2(i32(model << 16u), i32(model)) >> vec2(16u);
        var word = 0u - (share >> 16u);
        for (var place = countTrailingZeros(share); place < 16u; place++) {
            word = toss(word, share, place, split_mix(seed, vec2(place, 0u)), u32(at.x >> 5u), u32(at.y));
        }
        let bit = select((word >> u32(at.x & 31)) & 1u, 0u, model == NO_MODEL) << (cell % 32u);
        rows |= select(vec4(0u), vec4(bit), vec4(0u, 1u, 2u, 3u) == vec4(cell / 32u));
    }
    cells[4u * SLOTS * TILES + id.x] = rows;
    sign_off(id.x, 1u, jobs);
}
