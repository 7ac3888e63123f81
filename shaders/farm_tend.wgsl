// Ends a round, an invocation for each plot: lifts the ships that were found, or counts a soup that has settled, and
// gives a plot that is free the next soup.
//# include "farm"

fn found_course(plot: u32, index: u32) -> Course {
    let found = plots[plot].found[index];
    var course = orders.known[found >> 18u].course;
    course.span += vec2<i32>(vec2(found >> 9u, found) & vec2(511u)).xyxy;
    return course;
}

fn clear(plot: u32, row: u32, columns: u32) {
    for (var left = columns; left != 0u; left &= left - 1u) {
        let at = 4u * (plot * TILES + 32u * row + firstTrailingBit(left));
        //# for part in range(4)
        cells[at + {{ part }}u] = vec4(0u);
        //# endfor
    }
    atomicAnd(&plots[plot].live[row], ~columns);
}

// Takes all the ships out of the region, if each is clear for good of the rest and of every other.
fn lift(plot: u32, found: u32) {
    let flying = plots[plot].ship_count;
    if flying + found > MOST_SHIPS { return; }
    for (var index = 0u; index < found; index++) {
        let ship = found_course(plot, index);
        if !stays_clear(ship, Course(plots[plot].rest, vec2(0), 0u)) { return; }
        for (var other = 0u; other < flying + index; other++) {
            if !stays_clear(ship, plots[plot].ships[other]) { return; }
        }
        plots[plot].ships[flying + index] = ship;
    }
    plots[plot].ship_count = flying + found;
    let region = plots[plot].region;
    for (var row = region.y; row < region.w; row++) {
        clear(plot, row, atomicLoad(&plots[plot].live[row]) & bits(region.x, region.z));
    }
}

fn count(code: u32, soup: u32) {
    atomicAdd(&harvest.objects[code][0], 1u);
    atomicMax(&harvest.objects[code][1], ~soup);
}

// Tiles of the last soup may still be listed, which does no harm.
fn replant(plot: u32) {
    let soup = atomicAdd(&harvest.taken, 1u);
    if soup >= orders.soups { return; }
    plots[plot].soup = soup + 1u;
    plots[plot].age = 0u;
    plots[plot].ship_count = 0u;
    atomicStore(&plots[plot].is_lost, 0u);
    for (var tile = 0u; tile < BED_TILES; tile++) {
        let place = BED.xy + vec2(tile % BED_WIDTH, tile / BED_WIDTH);
        let bed = 4u * PLOTS * TILES + 2u * (soup * BED_TILES + tile);
        let at = 4u * (plot * TILES + 32u * place.y + place.x);
        cells[at] = cells[bed];
        cells[at + 1u] = cells[bed + 1u];
        atomicOr(&plots[plot].live[place.y], u32(any((cells[bed] | cells[bed + 1u]) != vec4(0u))) << place.x);
    }
    for (var row = BED.y - 1u; row <= BED.w; row++) { wake(plot, row, bits(BED.x - 1u, BED.z + 1u), 0u); }
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let plot = id.x;
    if plot == 0u { atomicStore(&work.lengths[SIFTING], 0u); }
    let task = plots[plot].task;
    let found = atomicExchange(&plots[plot].found_count, 0u);
    let is_known = atomicExchange(&plots[plot].is_unknown, 0u) == 0u;
    let soup = plots[plot].soup;
    if task == LIFTING && is_known { lift(plot, found); }
    if task == COUNTING && is_known {
        for (var index = 0u; index < found; index++) { count(found_course(plot, index).code, soup - 1u); }
        for (var index = 0u; index < plots[plot].ship_count; index++) { count(plots[plot].ships[index].code, soup - 1u); }
    }
    if soup != 0u && (task == COUNTING || atomicLoad(&plots[plot].is_lost) != 0u) {
        harvest.ages[soup - 1u] = select(0u, plots[plot].age, task == COUNTING && is_known);
        atomicAdd(&harvest.ended, 1u);
        for (var row = 1u; row < 31u; row++) { clear(plot, row, atomicLoad(&plots[plot].seen[row])); }
        plots[plot].soup = 0u;
    }
    if plots[plot].soup == 0u && atomicLoad(&harvest.taken) < orders.soups { replant(plot); }
    if soup != 0u || plots[plot].soup != 0u {
        for (var row = 1u; row < 31u; row++) { atomicStore(&plots[plot].seen[row], atomicLoad(&plots[plot].live[row])); }
    }
    sign_off(plot, 1u, PLOTS);
}
