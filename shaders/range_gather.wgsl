// Reads each listed tile and its margins from the old textures, and writes its layers. An invocation takes one row.
//# include "range"

@group(1) @binding(3) var entries: texture_storage_2d<rgba32uint, write>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let id = invocation(group, index);
    if !has_work(id, LAYER_ROWS) { return; }
    let slot = work.slots[share.first + id / LAYER_ROWS];
    // Counted from the top of the tile above.
    let y = id % LAYER_ROWS + HEIGHT - DOWN;
    let first = vec2(id / LAYER_ROWS * LAYER_WORDS, id % LAYER_ROWS);
    // An entry is stored once the two words after it are known.
    //# for layer in cell_layers
    var entry_{{ loop.index0 }} = vec4(0u);
    //# endfor
    for (var texel = 0u; texel < TEXELS + 2u * MARGIN; texel++) {
        let x = texel + TEXELS - MARGIN;
        let tile = address(tiles[slot].around[y / HEIGHT * 3u + x / TEXELS]);
        //# for plane in range(planes)
        let plane_{{ plane }} = load(tile, {{ plane }}u, x % TEXELS, y % HEIGHT);
        //# endfor
        //# for states in cell_layers
        //# set layer = loop.index0
        var cells_{{ layer }} = vec4(0u);
        //# for state in states
        cells_{{ layer }} |= vec4(~0u){% for plane in range(planes) %} & {{ "" if state // 2 ** plane % 2 else "~" }}plane_{{ plane }}{% endfor %};
        //# endfor
        //# for word in range(4)
        entry_{{ layer }}.w = plain_word(cells_{{ layer }}, {{ word }}u);
        if 4u * texel + {{ word }}u > 1u {
            textureStore(entries, first + vec2(4u * texel + {{ word }}u - 2u, {{ layer }}u * LAYER_ROWS), entry_{{ layer }});
        }
        entry_{{ layer }} = vec4(entry_{{ layer }}.y, entry_{{ layer }}.w, entry_{{ layer }}.z + count(entry_{{ layer }}.x), 0u);
        //# endfor
        //# endfor
    }
    //# for layer in cell_layers
    //# set last = "entry_" ~ loop.index0
    textureStore(entries, first + vec2(LAYER_WORDS - 2u, {{ loop.index0 }}u * LAYER_ROWS), {{ last }});
    textureStore(entries, first + vec2(LAYER_WORDS - 1u, {{ loop.index0 }}u * LAYER_ROWS), vec4({{ last }}.y, 0u, {{ last }}.z + count({{ last }}.x), 0u));
    //# endfor
}
