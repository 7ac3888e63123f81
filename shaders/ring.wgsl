// What the two step kernels share. A pass reads each listed tile and a halo from the old textures, and writes it some
// generations on to the new. With `watch`, it also wakes the tiles that are near enough to see a change.
//
// A row in registers is a ring: the tile's texels, then one word in plain order with 16 cells from the tile to the
// east and 16 from the tile to the west. The break between those spoils one more cell on each side in each
// generation, and never reaches the tile.
//# include "work"
//# set words = 4 * texels + 1

// The rows of halo above and below a tile, and so the most generations in a pass.
const DEPTH = {{ depth }};
// The bits of a texel's components that are too far from one end for the next tile to see them.
const BEYOND_HALO = u32(32 - (DEPTH + 3) / 4);
// The rows that an invocation steps at once.
const BUNCH = {{ rows_at_once }};
const WORDS = {{ words }};

// Ring and Row are array types that src/device/shaders.rs spells out. naga takes a WGSL alias for a type of its own, and
// would then define one constructor twice in HLSL.

// The rule's circuit, for even and odd generations. `alive` is the 3x3 square, row by row from NW.
//# for circuit in circuits
fn rule_{{ loop.index0 }}(
    alive: array<u32, 9>,
    state: array<u32, PLANES>,
    //# if reads_states
    // Each plane of the 3x3 square.
    bits: array<array<u32, 9>, PLANES>,
    //# endif
    column_flag: u32,
    row_flag: u32,
    //# if passes_terms
    // Whether the row above, and the row below, are known by their terms alone.
    given: vec2<bool>,
    // Two signals that say all that the rule needs of the row above, then two for the row below.
    terms: vec4<u32>,
    //# endif
) -> array<u32, {{ lookup.levels * planes + 1 if lookup else planes }}> {
{{ circuit.rule }}
}
//# endfor
//# if lookup
//# include "lookup"
//# endif

// A word of a ring, with the cells to its west before it and those to its east after it.
//# macro line(ring, w)
    //# set first = w - w % 4
    //# set last = [first + 3, words - 1] | min
    //# if w == first
    ({{ ring }}[{{ last }}] << 1u) | ({{ ring }}[{{ (first + words - 1) % words }}] >> 31u),
    //# else
    {{ ring }}[{{ w - 1 }}],
    //# endif
    {{ ring }}[{{ w }}],
    //# if w == last
    ({{ ring }}[{{ first }}] >> 1u) | ({{ ring }}[{{ (last + 1) % words }}] << 31u),
    //# else
    {{ ring }}[{{ w + 1 }}],
    //# endif
//# endmacro

// The cells in state 1.
fn alive(row: {{ Row }}) -> {{ Ring }} {
    return {{ Ring }}(
        //# for w in range(words)
        row[0][{{ w }}]{% for plane in range(1, planes) %} & ~row[{{ plane }}][{{ w }}]{% endfor %},
        //# endfor
    );
}

// The next generation of all but the first and last of `rows`. Bit n of `row_flags` is for the nth new row from
// the end. Each row's sums are written out for all three rows that see them, and left to the compiler to share.
// Going word by word keeps those sums in a CPU's few registers. Going `by_rows` lets each new row take the registers of
// the old one.
//# for circuit in circuits
//# set phase = loop.index0
fn next_{{ phase }}(rows: array<{{ Row }}, BUNCH + 2>, column_flags: {{ Ring }}, row_flags: u32{% if passes_terms %}, terms: array<{{ Ring }}, 4>{% endif %}) -> array<{{ Row }}, BUNCH> {
    //# for r in range(rows_at_once + 2)
    let alive_{{ r }} = alive(rows[{{ r }}]);
    //# endfor
    var next: array<{{ Row }}, BUNCH>;
    //# for turn in range(words * rows_at_once)
    //# set w, r = (turn % words, turn // words) if by_rows else (turn // rows_at_once, turn % rows_at_once)
    {
        let made = rule_{{ phase }}(
            array({% for row in range(r, r + 3) %}{{ line("alive_" ~ row, w) }}{% endfor %}),
            array({% for plane in range(planes) %}rows[{{ r + 1 }}][{{ plane }}][{{ w }}], {% endfor %}),
            //# if reads_states
            array(
                //# for plane in range(planes)
                array({% for row in range(r, r + 3) %}{{ line("rows[" ~ row ~ "][" ~ plane ~ "]", w) }}{% endfor %}),
                //# endfor
            ),
            //# endif
            column_flags[{{ w }}],
            0u - ((row_flags >> {{ rows_at_once - 1 - r }}u) & 1u),
            //# if passes_terms
            vec2({{ r }} == 0, {{ r }} == BUNCH - 1),
            vec4({% for term in range(4) %}terms[{{ term }}][{{ w }}], {% endfor %}),
            //# endif
        );
        let word = {% if lookup %}looked_up(made, {{ "~0u" if w < words - 1 else "HALO_CELLS" }}){% else %}made{% endif %};
        //# for plane in range(planes)
        next[{{ r }}][{{ plane }}][{{ w }}] = word[{{ plane }}];
        //# endfor
    }
    //# endfor
    return next;
}

//# if passes_terms
fn terms_of_square_{{ phase }}(alive: array<u32, 9>) -> array<u32, 4> {
{{ circuit.terms }}
}

// The terms of one ring as the row above, and of another as the row below.
fn terms_{{ phase }}(above: {{ Ring }}, below: {{ Ring }}) -> array<{{ Ring }}, 4> {
    //# for w in range(words)
    let word_{{ w }} = terms_of_square_{{ phase }}(array({{ line("above", w) }} 0u, 0u, 0u, {{ line("below", w) }}));
    //# endfor
    return array(
        //# for term in range(4)
        {{ Ring }}({% for w in range(words) %}word_{{ w }}[{{ term }}], {% endfor %}),
        //# endfor
    );
}
//# endif
//# endfor

// The addresses of three tiles side by side.
struct Band {
    west: vec4<u32>,
    own: vec4<u32>,
    east: vec4<u32>,
}

// `first` is 0 for the band above a slot, 3 for its own and 6 for the one below.
fn band(slot: u32, first: u32) -> Band {
    return Band(address(tiles[slot].around[first]), address(tiles[slot].around[first + 1u]), address(tiles[slot].around[first + 2u]));
}

fn either(a: Band, b: Band, second: bool) -> Band {
    return Band(select(a.west, b.west, second), select(a.own, b.own, second), select(a.east, b.east, second));
}

fn load_ring(band: Band, plane: u32, y: u32) -> {{ Ring }} {
    //# for texel in range(texels)
    let t{{ texel }} = load(band.own, plane, {{ texel }}u, y);
    //# endfor
    let west = load(band.west, plane, TEXELS - 1u, y);
    let east = load(band.east, plane, 0u, y);
    let halo = weave((east & vec4(0xfu)) | ((west >> vec4(28u)) << vec4(16u)));
    return {{ Ring }}({% for t in range(texels) %}t{{ t }}.x, t{{ t }}.y, t{{ t }}.z, t{{ t }}.w, {% endfor %}halo);
}

fn load_row(band: Band, y: u32) -> {{ Row }} {
    return {{ Row }}({% for plane in range(planes) %}load_ring(band, {{ plane }}u, y), {% endfor %});
}

fn texel_of(ring: {{ Ring }}, texel: u32) -> vec4<u32> {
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

fn flag_word(first: i32, count: i32, stride: i32) -> u32 {
    var flags = 0u;
    for (var x = 0; x < count; x++) {
        flags |= flag(first + x * stride, share.grid.x) << u32(x);
    }
    return flags;
}

// The flags of a ring whose tile starts at column `left`. Only a tile at an edge has any.
fn column_flags(left: i32) -> {{ Ring }} {
    //# if flags
    if share.grid.x != 0u && (left == 0 || u32(left) + WIDTH + 16u > share.grid.x) {
        return {{ Ring }}(
            //# for w in range(words - 1)
            flag_word(left + {{ w // 4 * 128 + w % 4 }}, 32, 4),
            //# endfor
            flag_word(left + i32(WIDTH), 16, 1) | (flag_word(left - 16, 16, 1) << 16u),
        );
    }
    //# endif
    return {{ Ring }}();
}

// Writes row `y` of a tile. With `watch`, returns which of the nine tiles around can see a change in it.
fn store_row(tile: vec4<u32>, extent: u32, y: u32, row: {{ Row }}) -> u32 {
    //# for t in range(texels)
    var changed_{{ t }} = vec4(0u);
    //# for plane in range(planes)
    store(tile, {{ plane }}u, {{ t }}u, y, texel_of(row[{{ plane }}], {{ t }}u));
    //# if watch
    changed_{{ t }} |= load(tile, {{ plane }}u, {{ t }}u, y) ^ texel_of(row[{{ plane }}], {{ t }}u);
    //# endif
    //# endfor
    changed_{{ t }} &= rectangle(vec2(0u, extent), {{ t }}u, y);
    //# endfor
    let anywhere = vec4(0u){% for t in range(texels) %} | changed_{{ t }}{% endfor %};
    let sides = u32((merged(changed_0) << BEYOND_HALO) != 0u) | (u32(merged(anywhere) != 0u) << 1u)
        | (u32((merged(changed_{{ texels - 1 }}) >> BEYOND_HALO) != 0u) << 2u);
    return sides * (u32(y < u32(DEPTH)) | 8u | (u32(y >= HEIGHT - u32(DEPTH)) << 6u));
}
