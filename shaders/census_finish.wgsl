// Ends a round, an invocation for each slot: lifts the ships that were found, or counts a soup that has settled, and
// gives a slot that is free the next soup.
//# include "census"

fn found_course(slot: u32, index: u32) -> Course {
    let found = slots[slot].found[index];
    var course = orders.known[found >> 18u].course;
    course.span += vec2<i32>(vec2(found >> 9u, found) & vec2(511u)).xyxy;
    return course;
}

fn clear(slot: u32, row: u32, columns: u32) {
    for (var left = columns; left != 0u; left &= left - 1u) {
        let at = 4u * (slot * TILES + 32u * row + firstTrailingBit(left));
        //# for part in range(4)
        cells[at + {{ part }}u] = vec4(0u);
        //# endfor
    }
    atomicAnd(&slots[slot].live[row], ~columns);
}

// Takes all the ships out of the region, if each is clear for good of the rest and of every other.
fn lift(slot: u32, found: u32) {
    let flying = slots[slot].ship_count;
    if flying + found > MOST_SHIPS { return; }
    for (var index = 0u; index < found; index++) {
        let ship = found_course(slot, index);
        if !stays_clear(ship, Course(slots[slot].rest, vec2(0), 0u)) { return; }
        for (var other = 0u; other < flying + index; other++) {
            if !stays_clear(ship, slots[slot].ships[other]) { return; }
        }
        slots[slot].ships[flying + index] = ship;
    }
    slots[slot].ship_count = flying + found;
    let region = slots[slot].region;
    for (var row = region.y; row < region.w; row++) {
        clear(slot, row, atomicLoad(&slots[slot].live[row]) & bits(region.x, region.z));
    }
}

fn count(code: u32, soup: u32) {
    atomicAdd(&results.objects[code][0], 1u);
    atomicMax(&results.objects[code][1], ~soup);
}

// Tiles of the last soup may still be listed, which does no harm.
fn start_next_soup(slot: u32) {
    let soup = atomicAdd(&results.taken, 1u);
    if soup >= orders.soups { return; }
    slots[slot].soup = soup + 1u;
    slots[slot].age = 0u;
    slots[slot].ship_count = 0u;
    atomicStore(&slots[slot].is_lost, 0u);
    for (var tile = 0u; tile < START_TILES; tile++) {
        let place = START.xy + vec2(tile % START_WIDTH, tile / START_WIDTH);
        let start = 4u * SLOTS * TILES + 2u * (soup * START_TILES + tile);
        let at = 4u * (slot * TILES + 32u * place.y + place.x);
        cells[at] = cells[start];
        cells[at + 1u] = cells[start + 1u];
        atomicOr(&slots[slot].live[place.y], u32(any((cells[start] | cells[start + 1u]) != vec4(0u))) << place.x);
    }
    for (var row = START.y - 1u; row <= START.w; row++) { wake(slot, row, bits(START.x - 1u, START.z + 1u), 0u); }
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = id.x;
    if slot == 0u { atomicStore(&work.lengths[SIFTING], 0u); }
    let task = slots[slot].task;
    let found = atomicExchange(&slots[slot].found_count, 0u);
    let is_known = atomicExchange(&slots[slot].is_unknown, 0u) == 0u;
    let soup = slots[slot].soup;
    if task == LIFTING && is_known { lift(slot, found); }
    if task == COUNTING && is_known {
        for (var index = 0u; index < found; index++) { count(found_course(slot, index).code, soup - 1u); }
        for (var index = 0u; index < slots[slot].ship_count; index++) { count(slots[slot].ships[index].code, soup - 1u); }
    }
    if soup != 0u && (task == COUNTING || atomicLoad(&slots[slot].is_lost) != 0u) {
        results.ages[soup - 1u] = select(0u, slots[slot].age, task == COUNTING && is_known);
        atomicAdd(&results.ended, 1u);
        for (var row = 1u; row < 31u; row++) { clear(slot, row, atomicLoad(&slots[slot].seen[row])); }
        slots[slot].soup = 0u;
    }
    if slots[slot].soup == 0u && atomicLoad(&results.taken) < orders.soups { start_next_soup(slot); }
    if soup != 0u || slots[slot].soup != 0u {
        for (var row = 1u; row < 31u; row++) { atomicStore(&slots[slot].seen[row], atomicLoad(&slots[slot].live[row])); }
    }
    sign_off(slot, 1u, SLOTS);
}
