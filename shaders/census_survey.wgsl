// After a round's passes, an invocation for each slot: flies its ships on, and lists the tiles that are to be sifted.
//# include "census"

// The empty rows or columns of tiles that must lie between ships and the rest.
const GAP = 2u;
// The most tiles that are sifted for ships, and for objects.
const MOST_LIFTED = 12u;
const MOST_COUNTED = 192u;

// The lowest run of set bits that has no GAP in it, as its first and its end.
fn lowest_group(word: u32) -> vec2<u32> {
    let first = firstTrailingBit(word);
    var end = first + 1u;
    while ((word >> end) & bits(0u, GAP)) != 0u { end++; }
    return vec2(first, end);
}

// The cells of a set of rows and columns of tiles. With none, it is far away in every direction.
fn box_of(rows: u32, columns: u32) -> vec4<i32> {
    if rows == 0u { return vec4(1 << 20u, 1 << 20u, -(1 << 20u), -(1 << 20u)); }
    let both = vec2(columns, rows);
    return 16 * vec4<i32>(vec4(firstTrailingBit(both), firstLeadingBit(both) + 1u));
}

// Whether cells may have come near a ship in this round. None is further than a pass from a tile that was seen.
fn is_crowded(slot: u32, path: vec4<i32>) -> bool {
    let berth = i32(DEPTH) + 1;
    let near = vec4<u32>(clamp((path + vec4(-berth, -berth, berth + 15, berth + 15)) >> vec4(4u), vec4(0), vec4(32)));
    var seen = 0u;
    for (var row = near.y; row < near.w; row++) { seen |= atomicLoad(&slots[slot].seen[row]); }
    return near.x < near.z && (seen & bits(near.x, near.z)) != 0u;
}

fn population(slot: u32) -> u32 {
    var counts = vec4(0u);
    for (var row = 1u; row < 31u; row++) {
        for (var left = atomicLoad(&slots[slot].live[row]); left != 0u; left &= left - 1u) {
            let at = 4u * (slot * TILES + 32u * row + firstTrailingBit(left));
            counts += countOneBits(cells[at]) + countOneBits(cells[at + 1u]);
        }
    }
    return counts.x + counts.y + counts.z + counts.w;
}

// The part of a slot that lies beyond a gap on one side, if it is small and all awake. Returns whether there is one.
fn choose_ships(slot: u32, side: u32, rows: u32, columns: u32) -> bool {
    let word = select(columns, rows, side % 2u == 1u);
    let group = select(lowest_group(word), 32u - lowest_group(reverseBits(word)).yx, side >= 2u);
    let region = select(vec4(group.x, 1u, group.y, 31u), vec4(1u, group.x, 31u, group.y), side % 2u == 1u);
    var count = 0u;
    var rest = vec2(0u);
    for (var row = firstTrailingBit(rows); row <= firstLeadingBit(rows); row++) {
        let live = atomicLoad(&slots[slot].live[row]);
        let inside = select(0u, live & bits(region.x, region.z), row >= region.y && row < region.w);
        count += countOneBits(inside);
        if count > MOST_LIFTED || (inside & ~atomicLoad(&slots[slot].awake[row])) != 0u { return false; }
        rest |= vec2(u32(live != inside) << row, live ^ inside);
    }
    slots[slot].region = region;
    slots[slot].rest = box_of(rest.x, rest.y);
    return true;
}

// The slot's task, unless it is lost.
fn survey(slot: u32) -> u32 {
    let age = slots[slot].age + PASSES * DEPTH;
    slots[slot].age = age;
    var rows = 0u;
    var columns = 0u;
    var tiles = 0u;
    var awake = 0u;
    for (var row = 1u; row < 31u; row++) {
        let live = atomicLoad(&slots[slot].live[row]);
        rows |= u32(live != 0u) << row;
        columns |= live;
        tiles += countOneBits(live);
        awake |= atomicLoad(&slots[slot].awake[row]);
    }
    // A tile's other phase may reach a cell beyond it.
    let ash = Course(box_of(rows, columns) + vec4(-1, -1, 1, 1), vec2(0), 0u);
    let flying = 49u * slots[slot].ship_count;
    var is_lost = age > orders.most_age;
    is_lost = is_lost || (256u * tiles + flying > orders.most_cells && population(slot) + flying > orders.most_cells);
    var is_settled = awake == 0u;
    for (var index = 0u; index < slots[slot].ship_count; index++) {
        var ship = slots[slot].ships[index];
        let before = ship.span;
        ship.span += ship.shift.xyxy * i32(PASSES * DEPTH / SHIP_PERIOD);
        slots[slot].ships[index].span = ship.span;
        is_lost = is_lost || is_crowded(slot, vec4(min(before, ship.span).xy, max(before, ship.span).zw));
        is_settled = is_settled && stays_clear(ship, ash);
    }
    if is_lost || (is_settled && tiles > MOST_COUNTED) {
        atomicStore(&slots[slot].is_lost, 1u);
        return RUNNING;
    }
    if is_settled {
        slots[slot].region = vec4(1u, 1u, 31u, 31u);
        return COUNTING;
    }
    // The sides take turns to be first, so that what is no ship on one does not hide the others.
    for (var tried = 0u; tried < 4u && awake != 0u && rows != 0u; tried++) {
        if choose_ships(slot, (age / (PASSES * DEPTH) + tried) % 4u, rows, columns) { return LIFTING; }
    }
    return RUNNING;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = id.x;
    if slot == 0u {
        atomicStore(&work.lengths[0], atomicLoad(&work.lengths[PASSES]));
        for (var later = 1u; later <= PASSES; later++) { atomicStore(&work.lengths[later], 0u); }
    }
    var task = RUNNING;
    if slots[slot].soup != 0u && atomicLoad(&slots[slot].is_lost) == 0u { task = survey(slot); }
    slots[slot].task = task;
    if task != RUNNING {
        let region = slots[slot].region;
        for (var row = region.y; row < region.w; row++) {
            enlist(SIFTING, 2u, slot * TILES + 32u * row, atomicLoad(&slots[slot].live[row]) & bits(region.x, region.z));
        }
    }
    sign_off(slot, 1u, SLOTS);
}
