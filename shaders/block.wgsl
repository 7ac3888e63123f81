// The step kernel for real GPUs. See ring.wgsl.
//
// A workgroup holds one tile and its halo in registers for the whole pass. Its invocations are stacked down the tile,
// with BUNCH rows each. In each generation they show each other their first and last rows through workgroup memory:
// the live cells, or if there is room the terms that the rule makes of them, so that those are made only once; or for
// a rule that reads whole states, each plane in turn. The top and bottom of the stack see garbage, which spoils one more
// row of the halo in each generation, and never reaches the tile. One shader serves every length of pass.
//# set by_rows = true
//# include "ring"
//# set rings = 4 if passes_terms else 2

const INVOCATIONS = {{ workgroup }}u;

// What an invocation shows: the first half of the rings are for the one below it, and the rest for the one above.
// Its size is an odd number of vec4s, so that neighbouring invocations use different banks of the memory.
struct Shown {
    texels: array<array<vec4<u32>, TEXELS>, {{ rings }}>,
    halos: vec{{ rings }}<u32>,
}

var<workgroup> shown: array<Shown, INVOCATIONS>;
//# if watch
var<workgroup> seen_by_any: atomic<u32>;
//# endif

// Shows some rings, and returns those that the invocations above and below show to this one.
fn exchange(rings: array<{{ Ring }}, {{ rings }}>, index: u32) -> array<{{ Ring }}, {{ rings }}> {
    workgroupBarrier();
    //# for ring in range(rings)
    //# for t in range(texels)
    shown[index].texels[{{ ring }}][{{ t }}] = texel_of(rings[{{ ring }}], {{ t }}u);
    //# endfor
    //# endfor
    shown[index].halos = vec{{ rings }}({% for ring in range(rings) %}rings[{{ ring }}][WORDS - 1], {% endfor %});
    workgroupBarrier();
    let beside = vec2(max(index, 1u) - 1u, min(index + 1u, INVOCATIONS - 1u));
    //# for ring in range(rings)
    //# set other = "shown[beside[" ~ (2 * ring // rings) ~ "]]"
    //# for t in range(texels)
    let texel_{{ ring }}_{{ t }} = {{ other }}.texels[{{ ring }}][{{ t }}];
    //# endfor
    let ring_{{ ring }} = {{ Ring }}(
        //# for t in range(texels)
        {% for part in "xyzw" %}texel_{{ ring }}_{{ t }}.{{ part }}, {% endfor %}
        //# endfor
        {{ other }}.halos[{{ ring }}],
    );
    //# endfor
    return array({% for ring in range(rings) %}ring_{{ ring }}, {% endfor %});
}

//# for circuit in circuits
fn generation_{{ loop.index0 }}(rows: array<{{ Row }}, BUNCH>, columns: {{ Ring }}, row_flags: u32, index: u32) -> array<{{ Row }}, BUNCH> {
    var seen = array({{ Row }}(), {% for r in range(rows_at_once) %}rows[{{ r }}], {% endfor %}{{ Row }}());
    //# if passes_terms
    let terms = exchange(terms_{{ loop.index0 }}(alive(rows[BUNCH - 1]), alive(rows[0])), index);
    return next_{{ loop.index0 }}(seen, columns, row_flags, terms);
    //# elif reads_states
    //# for plane in range(planes)
    let beyond_{{ plane }} = exchange(array(rows[BUNCH - 1][{{ plane }}], rows[0][{{ plane }}]), index);
    seen[0][{{ plane }}] = beyond_{{ plane }}[0];
    seen[BUNCH + 1][{{ plane }}] = beyond_{{ plane }}[1];
    //# endfor
    return next_{{ loop.index0 }}(seen, columns, row_flags);
    //# else
    let beyond = exchange(array(alive(rows[BUNCH - 1]), alive(rows[0])), index);
    seen[0][0] = beyond[0];
    seen[BUNCH + 1][0] = beyond[1];
    return next_{{ loop.index0 }}(seen, columns, row_flags);
    //# endif
}
//# endfor

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    if group.x >= open_dispatch(group.x == 0u && index == 0u) { return; }
    let slot = work.slots[share.first + group.x];
    let top = i32(index) * BUNCH - DEPTH;
    //# if watch
    if index == 0u { atomicStore(&seen_by_any, 0u); }
    //# endif

    // The rows cross from one band of tiles to the next once at most.
    let bands = vec2<u32>(vec2(top, top + BUNCH - 1) + i32(HEIGHT)) / HEIGHT;
    let upper = band(slot, 3u * bands.x);
    let lower = band(slot, 3u * bands.y);
    let y = u32(top) % HEIGHT;
    var rows = array(
        //# for r in range(rows_at_once)
        load_row(either(upper, lower, y + {{ r }}u >= HEIGHT), (y + {{ r }}u) % HEIGHT),
        //# endfor
    );
    let columns = column_flags(tiles[slot].x);
    var row_flags = 0u;
    //# for r in range(rows_at_once)
    row_flags = (row_flags << 1u) | flag(tiles[slot].y + top + {{ r }}, share.grid.y);
    //# endfor

    var left = share.generations;
    loop {
        rows = generation_0(rows, columns, row_flags, index);
        //# if circuits | length == 2
        left--;
        if left == 0u { break; }
        rows = generation_1(rows, columns, row_flags, index);
        //# endif
        continuing {
            left--;
            break if left == 0u;
        }
    }

    let tile = address(slot);
    let extent = tiles[slot].extent;
    var seen_by = 0u;
    //# for r in range(rows_at_once)
    if u32(top + {{ r }}) < HEIGHT { seen_by |= store_row(tile, extent, u32(top + {{ r }}), rows[{{ r }}]); }
    //# endfor
    //# if watch
    if seen_by != 0u { atomicOr(&seen_by_any, seen_by); }
    workgroupBarrier();
    if index == 0u { wake(slot, atomicLoad(&seen_by_any)); }
    //# endif
    if index == 0u { atomicAdd(&tally, 1u); }
}
