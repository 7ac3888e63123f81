// Takes each listed tile apart into pieces, whose cells touch in one generation or from one to the next, and looks
// them up. A piece belongs to the tile that has its first cell. It may be 7x7 at most, so it lies well inside the window.
//# include "census"

fn is_before(a: vec4<u32>, b: vec4<u32>) -> bool {
    let weights = vec4(8u, 4u, 2u, 1u);
    return dot(vec4<u32>(a < b), weights) > dot(vec4<u32>(a > b), weights);
}

// The index of the first known object that is not before `key`. The table ends with one that none is after.
fn look_up(key: vec4<u32>) -> u32 {
    var low = 0u;
    var high = arrayLength(&orders.known) - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        if is_before(orders.known[middle].key, key) { low = middle + 1u; } else { high = middle; }
    }
    return low;
}

// Returns whether every piece is known, and of the sort that the slot's task is for.
fn sift(tile: u32) -> bool {
    let slot = tile / TILES;
    let wants_ships = slots[slot].task == LIFTING;
    var now = window(tile, 0u);
    var next: array<u32, 32>;
    var change = 0u;
    //# for y in range(1, 31)
    next[{{ y }}] = next_row(now[{{ y - 1 }}], now[{{ y }}], now[{{ y + 1 }}]);
    //# endfor
    //# for y in range(2, 30)
    change |= now[{{ y }}] ^ next_row(next[{{ y - 1 }}], next[{{ y }}], next[{{ y + 1 }}]);
    //# endfor
    // Pieces that each repeat by themselves might still do more together.
    if !wants_ships && (change & bits(2u, 30u)) != 0u { return false; }

    // A ship's sparks lie a cell further off.
    let reach = select(1u, 2u, wants_ships);
    var piece: array<u32, 32>;
    var y = 8u;
    while y < 24u {
        let seeds = now[y] & bits(8u, 24u);
        if seeds == 0u {
            y++;
            continue;
        }
        let seed = seeds & (0u - seeds);
        var top = y;
        var bottom = y;
        var columns = seed;
        piece[y] = seed;
        for (var has_grown = true; has_grown;) {
            has_grown = false;
            for (var at = top - reach; at <= bottom + reach; at++) {
                var near = piece[at];
                for (var far = 1u; far <= reach; far++) { near |= piece[max(at, far) - far] | piece[min(at + far, 31u)]; }
                near |= (near << 1u) | (near >> 1u);
                let row = (near | (near << (reach - 1u)) | (near >> (reach - 1u))) & (now[at] | next[at]);
                if row != piece[at] {
                    piece[at] = row;
                    has_grown = true;
                    top = min(top, at);
                    bottom = max(bottom, at);
                    columns |= row;
                    if bottom - top >= 7u || columns >> firstTrailingBit(columns) > 0x7fu { return false; }
                }
            }
        }
        let left = firstTrailingBit(columns);
        var key = vec4(0u);
        var is_own = true;
        for (var at = top; at <= bottom; at++) {
            let rows = vec2(now[at], next[at]) & vec2(piece[at]);
            is_own = is_own && (rows.x & select(select(0u, seed - 1u, at == y), ~0u, at < y)) == 0u;
            let bytes = (rows >> vec2(left)) << vec2((at - top) % 4u * 8u);
            key |= select(vec4(bytes.x, 0u, bytes.y, 0u), vec4(0u, bytes.x, 0u, bytes.y), at - top >= 4u);
            now[at] ^= rows.x;
            next[at] ^= rows.y;
            piece[at] = 0u;
        }
        if !is_own { continue; }
        let index = look_up(key);
        let known = orders.known[index];
        if any(known.key != key) || any(known.course.shift != vec2(0)) != wants_ships { return false; }
        let found = atomicAdd(&slots[slot].found_count, 1u);
        if found >= MOST_FOUND { return false; }
        let corner = 16u * vec2(tile % 32u, tile / 32u % 32u) + vec2(left, top) - 8u;
        slots[slot].found[found] = (index << 18u) | (corner.x << 9u) | corner.y;
    }
    return true;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let jobs = atomicLoad(&work.lengths[SIFTING]);
    var done = 0u;
    for (var job = id.x; job < jobs; job += {{ census.invocations }}u) {
        let tile = work.tiles[2u * SLOTS * TILES + job];
        if !sift(tile) { atomicStore(&slots[tile / TILES].is_unknown, 1u); }
        done++;
    }
    sign_off(id.x, done, jobs);
}
