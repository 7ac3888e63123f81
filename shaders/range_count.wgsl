// Reads the layers, and writes the verdicts. An invocation takes one word's width of STRIP rows. It makes the first row's
// sums from the taps at the neighbourhood's edges, and each later row's by adding the taps at its corners.
//
// It holds the sum just before its first cell, and how much each cell's sum exceeds that of the cell a stride before.
// Those steps are small, so several share a register: cell x is in lane x / LANE of register x % LANE. With `in_lanes` the
// sums fit there too, with a bit to spare, and are made and judged a register at a time.
//# include "range"

const STRIP = {{ strip }}u;
const EDGES = {{ edges }}u;
const CORNERS = {{ corners }}u;
// The bits in a lane, the lowest bit of each, and what is added to a step so that it is never negative.
const LANE = {{ lane }}u;
const LOWEST = {{ (2 ** 32 - 1) // (2 ** lane - 1) }}u;
const BIAS = {{ bias }}u;
const HIGHEST = LOWEST << (LANE - 1u);

@group(1) @binding(3) var entries: texture_2d<u32>;
// For each kind of cell the edges and then the corners. A tap is how many rows away it is above ten bits for how many
// columns, plus 512; and then its weight. After them may come a table of verdicts, 32 sums to an entry.
@group(1) @binding(4) var<storage, read> taps: array<vec2<u32>>;
@group(1) @binding(5) var<storage, read_write> verdicts: array<vec2<u32>>;

// With `follows`, the tap reads the entry before its own. Another tap reads that one, so the two share a load.
//# macro add_tap(place, weight, follows)
    {
        let column = {{ place }} & 31u;
        let at = own + vec2(i32(({{ place }} >> 5u) & 31u) - 16, bitcast<i32>({{ place }}) >> 10u);
        //# if follows
        let before = textureLoad(entries, at - vec2(1, 0), 0);
        let entry = vec4(before.y, before.w, before.z + count(before.x), 0u);
        //# else
        let entry = textureLoad(entries, at, 0);
        //# endif
        let cells = (entry.x >> column) | ((entry.y << (31u - column)) << 1u);
        let earlier = entry.x & ((1u << column) - 1u);
        //# if stride == 1
        start_0 += {{ weight }} * (entry.z + countOneBits(earlier));
        //# else
        //# for first in range(2)
        let parity_{{ first }} = (column + {{ first }}u) & 1u;
        start_{{ first }} += {{ weight }} * (((entry.z >> (16u * parity_{{ first }})) & 0xffffu) + countOneBits(earlier & (0x55555555u << parity_{{ first }})));
        //# endfor
        //# endif
        //# for register in range(lane)
        steps_{{ register }} += {{ weight }} * ((cells >> {{ register }}u) & LOWEST);
        //# endfor
    }
//# endmacro

//# macro add_taps(first, count)
    for (var tap = {{ first }}; tap < {{ first }} + {{ count }}; tap++) {
        let listed = taps[tap];
        {{ add_tap("listed.x", "listed.y", false) }}
    }
//# endmacro

// Whether a sum gives birth, and whether a live cell survives it.
fn verdict(sum: u32) -> vec2<u32> {
    //# if spans
    return vec2(
        //# for list in spans
        u32(false{% for first, length in list %} | (sum - {{ first }}u <= {{ length }}u){% endfor %}),
        //# endfor
    );
    //# else
    let above = sum - {{ least }}u;
    return (taps[KINDS * (EDGES + CORNERS) + above / 32u] >> vec2(above % 32u)) & vec2(1u);
    //# endif
}

//# if in_lanes
// The same for each lane's sum, which is counted from the least that there can be. The answer is in its highest bit.
fn verdicts_in_lanes(sums: u32) -> vec2<u32> {
    return vec2(HIGHEST) & vec2(
        //# for list in spans
        0u{% for first, length in list %}{% set above = (first - least) % 2 ** 32 %} | ((sums + (HIGHEST - {{ above }}u * LOWEST)) & ~(sums + (HIGHEST - {{ above + length + 1 }}u * LOWEST))){% endfor %},
        //# endfor
    );
}
//# endif

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    const STRIPS = HEIGHT / STRIP;
    const IN_TILE = KINDS * STRIPS * TILE_WORDS;
    let id = invocation(group, index);
    if !has_work(id, IN_TILE) { return; }
    let word = id % TILE_WORDS;
    let top = id / TILE_WORDS % STRIPS * STRIP;
    let kind = id / (TILE_WORDS * STRIPS) % KINDS;
    var own = vec2(i32(id / IN_TILE * LAYER_WORDS + 4u * MARGIN + word), i32(top + DOWN));
    //# for first in range(stride)
    var start_{{ first }} = 0u;
    //# endfor
    //# for register in range(lane)
    var steps_{{ register }} = BIAS * LOWEST;
    //# endfor
    let first_tap = kind * (EDGES + CORNERS);
    {{ add_taps("first_tap", "EDGES") }}

    for (var y = top; y < top + STRIP; y++) {
        var cells = vec2(0u);
        //# if in_lanes
        // A lane starts from the steps in all lanes before it. Negative steps borrow from the next lane, but only until
        // they are added to a sum.
        //# for first in range(stride)
        let total_{{ first }} = 0u{% for register in range(first, lane, stride) %} + steps_{{ register }}{% endfor %};
        var sums_{{ first }} = (start_{{ first }} - {{ least }}u + (total_{{ first }} << LANE)) * LOWEST;
        //# endfor
        //# for register in range(lane)
        sums_{{ register % stride }} += steps_{{ register }};
        cells |= verdicts_in_lanes(sums_{{ register % stride }}) >> vec2({{ lane - 1 - register }}u);
        //# endfor
        //# else
        //# for first in range(stride)
        var sum_{{ first }} = start_{{ first }};
        //# endfor
        //# for x in range(32)
        sum_{{ x % stride }} += ((steps_{{ x % lane }} >> {{ x // lane * lane }}u) & {{ 2 ** lane - 1 }}u) - BIAS;
        cells |= verdict(sum_{{ x % stride }}) << vec2({{ x }}u);
        //# endfor
        //# endif
        verdicts[id / IN_TILE * TILE_VERDICTS + (kind * HEIGHT + y) * TILE_WORDS + word] = cells;

        //# if strip > 1
        // The step after the last row is never used, and is only kept within the layer.
        own.y = i32(min(y + 1u, top + STRIP - 1u) + DOWN);
        //# for place, weight, follows in few_corners
        {{ add_tap(place ~ "u", weight ~ "u", follows) }}
        //# else
        {{ add_taps("first_tap + EDGES", "CORNERS") }}
        //# endfor
        //# endif
    }
}
