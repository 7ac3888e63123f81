// The step kernel for adapters that are really CPUs, where barriers and workgroup memory are slow. See ring.wgsl.
//
// An invocation walks down one tile and pipelines DEPTH generations: stage i keeps the last two rows of generation i,
// and for each new row passes one row of generation i + 1 on.
//# set by_rows = false
//# include "ring"

@compute @workgroup_size({{ workgroup }})
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= open_dispatch(id.x == 0u) { return; }
    let slot = work.slots[share.first + id.x];
    let top = tiles[slot].y;
    let extent = tiles[slot].extent;
    let above = band(slot, 0u);
    let own = band(slot, 3u);
    let below = band(slot, 6u);
    let columns = column_flags(tiles[slot].x);

    //# for stage in range(depth)
    var older_{{ stage }}: {{ Row }};
    var newer_{{ stage }}: {{ Row }};
    //# endfor
    // The flags of the rows loaded so far, the latest in bit 0.
    var row_flags = 0u;
    var seen_by = 0u;

    for (var y = -DEPTH; y < i32(HEIGHT) + DEPTH; y += BUNCH) {
        let source = either(either(own, above, y < 0), below, y >= i32(HEIGHT));
        let rows_0 = array({% for r in range(rows_at_once) %}load_row(source, u32(y + {{ r }}) % HEIGHT), {% endfor %});
        //# for r in range(rows_at_once)
        row_flags = (row_flags << 1u) | flag(top + y + {{ r }}, share.grid.y);
        //# endfor

        //# for stage in range(depth)
        let seen_{{ stage }} = array(older_{{ stage }}, newer_{{ stage }}{% for r in range(rows_at_once) %}, rows_{{ stage }}[{{ r }}]{% endfor %});
        let rows_{{ stage + 1 }} = next_{{ stage % circuits | length }}(seen_{{ stage }}, columns, row_flags >> {{ stage + 1 }}u);
        older_{{ stage }} = seen_{{ stage }}[BUNCH];
        newer_{{ stage }} = seen_{{ stage }}[BUNCH + 1];
        //# endfor

        if y >= DEPTH {
            //# for r in range(rows_at_once)
            seen_by |= store_row(own.own, extent, u32(y + {{ r }} - DEPTH), rows_{{ depth }}[{{ r }}]);
            //# endfor
        }
    }
    //# if watch
    wake(slot, seen_by);
    //# endif
    atomicAdd(&tally, 1u);
}
