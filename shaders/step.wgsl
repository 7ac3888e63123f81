// One pass: reads each listed tile and a halo from the old textures, and writes it DEPTH generations on to the new.
// With `watch`, it also wakes the tiles that are near enough to see a change.
//
// An invocation walks down one tile and pipelines the generations in registers: stage i keeps the last two rows of
// generation i, and for each new row passes one row of generation i + 1 on. A row is a ring: the tile's texels, then
// one word in plain order with 16 cells from the tile to the east, then 16 from the tile to the west; the break between them spoils one
// more cell on each side in each generation, and never reaches the tile. No memory is shared, so no barrier is needed.
//# include "atlas"
//# set words = 4 * texels + 1

const DEPTH = {{ depth }};
// The bits of a texel's components that are too far from one end for the next tile to see them.
const BEYOND_HALO = u32(32 - (DEPTH + 3) / 4);
const UNROLL = {{ unroll }};
const WORDS = {{ words }};

struct Work {
    count: u32,
    slots: array<u32>,
}

// batch.values is the grid's width and height, 0 on an infinite side.
@group(1) @binding(1) var<storage, read> work: Work;

alias Ring = array<u32, WORDS>;
alias Row = array<Ring, PLANES>;

// The rule's circuit, for even and odd generations. `alive` is the 3x3 square, row by row from NW.
//# for circuit in circuits
fn rule_{{ loop.index0 }}(alive: array<u32, 9>, state: array<u32, PLANES>, column_flag: u32, row_flag: u32) -> array<u32, PLANES> {
{{ circuit }}
}
//# endfor

// The cells in state 1.
fn alive(row: Row) -> Ring {
    return Ring(
        //# for w in range(words)
        row[0][{{ w }}]{% for plane in range(1, planes) %} & ~row[{{ plane }}][{{ w }}]{% endfor %},
        //# endfor
    );
}

// The next generation of all but the first and last of `rows`. Bit n of `row_flags` is for the nth new row from
// the end. Each row's sums are written out for all three rows that see them, and left to the compiler to share;
// going word by word keeps those sums in registers.
//# for circuit in circuits
//# set phase = loop.index0
fn next_{{ phase }}(rows: array<Row, UNROLL + 2>, column_flags: Ring, row_flags: u32) -> array<Row, UNROLL> {
    //# for r in range(unroll + 2)
    let alive_{{ r }} = alive(rows[{{ r }}]);
    //# endfor
    var next: array<Row, UNROLL>;
    //# for w in range(words)
    //# set first = w - w % 4
    //# set last = [first + 3, words - 1] | min
    //# for r in range(unroll)
    {
        let square = array(
            //# for a in ["alive_" ~ r, "alive_" ~ (r + 1), "alive_" ~ (r + 2)]
            //# if w == first
            ({{ a }}[{{ last }}] << 1u) | ({{ a }}[{{ (first + words - 1) % words }}] >> 31u),
            //# else
            {{ a }}[{{ w - 1 }}],
            //# endif
            {{ a }}[{{ w }}],
            //# if w == last
            ({{ a }}[{{ first }}] >> 1u) | ({{ a }}[{{ (last + 1) % words }}] << 31u),
            //# else
            {{ a }}[{{ w + 1 }}],
            //# endif
            //# endfor
        );
        let state = array({% for plane in range(planes) %}rows[{{ r + 1 }}][{{ plane }}][{{ w }}], {% endfor %});
        let word = rule_{{ phase }}(square, state, column_flags[{{ w }}], 0u - ((row_flags >> {{ unroll - 1 - r }}u) & 1u));
        //# for plane in range(planes)
        next[{{ r }}][{{ plane }}][{{ w }}] = word[{{ plane }}];
        //# endfor
    }
    //# endfor
    //# endfor
    return next;
}
//# endfor

// The addresses of three tiles side by side.
struct Band {
    west: vec4<u32>,
    own: vec4<u32>,
    east: vec4<u32>,
    // With `shuffle`: whether the lanes on either side hold those tiles, and can hand over their ends.
    shared_ends: vec2<bool>,
}

fn band(slot: u32, first: u32, lane: vec2<u32>) -> Band {
    let slots = vec3(tiles[slot].around[first], tiles[slot].around[first + 1u], tiles[slot].around[first + 2u]);
    var shared_ends = vec2(false);
    //# if shuffle
    let beside = vec2(subgroupShuffleUp(slots.y, 1u), subgroupShuffleDown(slots.y, 1u));
    shared_ends = (beside == slots.xz) & vec2(lane.x > 0u, lane.x + 1u < lane.y);
    //# endif
    return Band(address(slots.x), address(slots.y), address(slots.z), shared_ends);
}

fn either(a: Band, b: Band, second: bool) -> Band {
    return Band(
        select(a.west, b.west, second),
        select(a.own, b.own, second),
        select(a.east, b.east, second),
        select(a.shared_ends, b.shared_ends, second),
    );
}

fn load_ring(band: Band, plane: u32, y: u32) -> Ring {
    //# for texel in range(texels)
    let t{{ texel }} = load(band.own, plane, {{ texel }}u, y);
    //# endfor
    //# if shuffle
    var west = subgroupShuffleUp(t{{ texels - 1 }}, 1u);
    var east = subgroupShuffleDown(t0, 1u);
    if !band.shared_ends.x { west = load(band.west, plane, TEXELS - 1u, y); }
    if !band.shared_ends.y { east = load(band.east, plane, 0u, y); }
    //# else
    let west = load(band.west, plane, TEXELS - 1u, y);
    let east = load(band.east, plane, 0u, y);
    //# endif
    let halo = weave((east & vec4(0xfu)) | ((west >> vec4(28u)) << vec4(16u)));
    return Ring({% for t in range(texels) %}t{{ t }}.x, t{{ t }}.y, t{{ t }}.z, t{{ t }}.w, {% endfor %}halo);
}

fn merged(cells: vec4<u32>) -> u32 {
    return cells.x | cells.y | cells.z | cells.w;
}

fn texel_of(ring: Ring, texel: u32) -> vec4<u32> {
    //# for t in range(1, texels)
    if texel == {{ t }}u { return vec4(ring[{{ 4 * t }}], ring[{{ 4 * t + 1 }}], ring[{{ 4 * t + 2 }}], ring[{{ 4 * t + 3 }}]); }
    //# endfor
    return vec4(ring[0], ring[1], ring[2], ring[3]);
}

// The flag of a column or row: in a box, whether it is outside; otherwise whether it is in an odd copy of the grid.
fn flag(at: i32, side: u32) -> u32 {
    //# if flags == "outside"
    return u32(side != 0u && u32(at) >= side);
    //# elif flags == "copy"
    return select(u32(at) / side, u32(-1 - at) / side + 1u, at < 0) & 1u;
    //# else
    return 0u;
    //# endif
}

fn column_flags(first: i32, count: i32, stride: i32) -> u32 {
    var flags = 0u;
    //# if flags
    for (var x = 0; x < count; x++) {
        flags |= flag(first + x * stride, batch.values.x) << u32(x);
    }
    //# endif
    return flags;
}

@compute @workgroup_size({{ workgroup }})
fn main(
    @builtin(global_invocation_id) id: vec3<u32>,
    //# if shuffle
    @builtin(subgroup_invocation_id) lane_index: u32,
    @builtin(subgroup_size) lane_count: u32,
    //# endif
) {
    let listed = batch.first + id.x < work.count;
    //# if shuffle
    // A lane with no work steps the empty slot, since its neighbours may shuffle from it.
    let lane = vec2(lane_index, min(lane_count, {{ workgroup }}u));
    let slot = select(0u, work.slots[min(batch.first + id.x, work.count - 1u)], listed);
    //# else
    if !listed { return; }
    let lane = vec2(0u);
    let slot = work.slots[batch.first + id.x];
    //# endif
    let corner = vec2(tiles[slot].x, tiles[slot].y);
    let extent = tiles[slot].extent;
    let above = band(slot, 0u, lane);
    let own = band(slot, 3u, lane);
    let below = band(slot, 6u, lane);
    let columns = Ring(
        //# for w in range(words - 1)
        column_flags(corner.x + {{ w // 4 * 128 + w % 4 }}, 32, 4),
        //# endfor
        column_flags(corner.x + i32(WIDTH), 16, 1) | (column_flags(corner.x - 16, 16, 1) << 16u),
    );

    //# for stage in range(depth)
    var older_{{ stage }}: Row;
    var newer_{{ stage }}: Row;
    //# endfor
    // The flags of the rows loaded so far, the latest in bit 0.
    var row_flags = 0u;
    var seen_by = 0u;

    for (var y = -DEPTH; y < i32(HEIGHT) + DEPTH; y += UNROLL) {
        let source = either(either(own, above, y < 0), below, y >= i32(HEIGHT));
        let rows_0 = array(
            //# for r in range(unroll)
            Row({% for plane in range(planes) %}load_ring(source, {{ plane }}u, u32(y + {{ r }}) % HEIGHT), {% endfor %}),
            //# endfor
        );
        //# for r in range(unroll)
        row_flags = (row_flags << 1u) | flag(corner.y + y + {{ r }}, batch.values.y);
        //# endfor

        //# for stage in range(depth)
        let seen_{{ stage }} = array(older_{{ stage }}, newer_{{ stage }}{% for r in range(unroll) %}, rows_{{ stage }}[{{ r }}]{% endfor %});
        let rows_{{ stage + 1 }} = next_{{ stage % circuits | length }}(seen_{{ stage }}, columns, row_flags >> {{ stage + 1 }}u);
        older_{{ stage }} = seen_{{ stage }}[UNROLL];
        newer_{{ stage }} = seen_{{ stage }}[UNROLL + 1];
        //# endfor

        if y >= DEPTH && listed {
            //# for r in range(unroll)
            {
                let out = u32(y + {{ r }} - DEPTH);
                //# for t in range(texels)
                var changed_{{ t }} = vec4(0u);
                //# for plane in range(planes)
                store(own.own, {{ plane }}u, {{ t }}u, out, texel_of(rows_{{ depth }}[{{ r }}][{{ plane }}], {{ t }}u));
                //# if watch
                changed_{{ t }} |= load(own.own, {{ plane }}u, {{ t }}u, out) ^ texel_of(rows_{{ depth }}[{{ r }}][{{ plane }}], {{ t }}u);
                //# endif
                //# endfor
                changed_{{ t }} &= rectangle(vec2(0u, extent), {{ t }}u, out);
                //# endfor
                let anywhere = vec4(0u){% for t in range(texels) %} | changed_{{ t }}{% endfor %};
                let sides = u32((merged(changed_0) << BEYOND_HALO) != 0u) | (u32(merged(anywhere) != 0u) << 1u)
                    | (u32((merged(changed_{{ texels - 1 }}) >> BEYOND_HALO) != 0u) << 2u);
                seen_by |= sides * (u32(out < u32(DEPTH)) | 8u | (u32(out >= HEIGHT - u32(DEPTH)) << 6u));
            }
            //# endfor
        }
    }
    //# if watch
    wake(slot, seen_by);
    //# endif
}
