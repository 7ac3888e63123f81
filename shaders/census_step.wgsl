// One pass: steps each listed tile in an invocation's registers, and lists those within reach of a change.
//# include "census"

fn step_tile(tile: u32) {
    let parity = turn % 2u;
    let slot = tile / TILES;
    let row = tile / 32u % 32u;
    let column = 1u << (tile % 32u);
    // Every tile of the row that is awake is being stepped.
    atomicStore(&slots[slot].awake[32u * parity + row], 0u);
    let old = window(tile, parity);
    //# for y in range(32)
    let row_0_{{ y }} = old[{{ y }}];
    //# endfor
    //# for done in range(census.depth)
    //# for y in range(9 - census.depth + done, 23 + census.depth - done)
    let row_{{ done + 1 }}_{{ y }} = next_row(row_{{ done }}_{{ y - 1 }}, row_{{ done }}_{{ y }}, row_{{ done }}_{{ y + 1 }});
    //# endfor
    //# endfor

    // The columns that changed near the top, at all, and near the bottom; and those that had cells, and have.
    var changed = vec3(0u);
    var filled = vec2(0u);
    //# for y in range(16)
    let own_{{ y }} = (vec2(old[{{ y + 8 }}], row_{{ census.depth }}_{{ y + 8 }}) >> vec2(8u)) & vec2(0xffffu);
    changed |= vec3(own_{{ y }}.x ^ own_{{ y }}.y) & vec3({{ "~0u" if y < census.depth else "0u" }}, ~0u, {{ "~0u" if y >= 16 - census.depth else "0u" }});
    filled |= own_{{ y }};
    //# endfor
    //# for part in range(2)
    cells[4u * tile + 2u * (1u - parity) + {{ part }}u] = vec4({% for y in range(8 * part, 8 * part + 8, 2) %}own_{{ y }}.y | (own_{{ y + 1 }}.y << 16u), {% endfor %});
    //# endfor

    if (filled.x == 0u) != (filled.y == 0u) {
        atomicXor(&slots[slot].live[row], column);
        atomicOr(&slots[slot].seen[row], column);
    }
    let west = select(vec3(0u), vec3(column >> 1u), (changed & vec3(bits(0u, DEPTH))) != vec3(0u));
    let east = select(vec3(0u), vec3(column << 1u), (changed & vec3(bits(16u - DEPTH, 16u))) != vec3(0u));
    let near = west | select(vec3(0u), vec3(column), changed != vec3(0u)) | east;
    wake(slot, row - 1u, near.x, turn + 1u);
    wake(slot, row, near.y, turn + 1u);
    wake(slot, row + 1u, near.z, turn + 1u);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let jobs = atomicLoad(&work.lengths[turn]);
    var done = 0u;
    for (var job = id.x; job < jobs; job += {{ census.invocations }}u) {
        step_tile(work.tiles[turn % 2u * SLOTS * TILES + job]);
        done++;
    }
    sign_off(id.x, done, jobs);
}
