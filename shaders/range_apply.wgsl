// Reads each listed tile from the old textures, and its verdicts, and writes it to the new. With `watch`, it also wakes the
// tiles that are within range of a change. An invocation takes one texel's width of one row.
//# include "range"

@group(1) @binding(3) var<storage, read> verdicts: array<vec2<u32>>;

fn verdict(at: u32, y: u32) -> vec2<u32> {
    //# if kinds == 2
    let upside_down = vec2(0xaaaaaaaau >> ((y + {{ parity }}u) & 1u));
    return (verdicts[at] & ~upside_down) | (verdicts[at + HEIGHT * TILE_WORDS] & upside_down);
    //# else
    return verdicts[at];
    //# endif
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    const IN_TILE = HEIGHT * TEXELS;
    let id = invocation(group, index);
    if !has_work(id, IN_TILE) { return; }
    let slot = work.slots[share.first + id / IN_TILE];
    let tile = address(slot);
    let texel = id % TEXELS;
    let y = id / TEXELS % HEIGHT;
    //# for word in range(4)
    let verdict_{{ word }} = verdict(id / IN_TILE * TILE_VERDICTS + y * TILE_WORDS + 4u * texel + {{ word }}u, y);
    //# endfor
    let born = interleaved(vec4(verdict_0.x, verdict_1.x, verdict_2.x, verdict_3.x));
    let survives = interleaved(vec4(verdict_0.y, verdict_1.y, verdict_2.y, verdict_3.y));
    let inside = rectangle(vec2(0u, tiles[slot].extent), texel, y);
    //# for plane in range(planes)
    let old_bits_{{ plane }} = load(tile, {{ plane }}u, texel, y) & inside;
    //# endfor
    let dying = vec4(0u){% for plane in range(1, planes) %} | old_bits_{{ plane }}{% endfor %};
    let lives = ((born & ~old_bits_0) | (survives & old_bits_0)) & ~dying & inside;
    // Any other cell counts up to the last state, and then to 0. No state is above the last, so its set bits identify it.
    let last = vec4(~0u){% for plane in range(planes) if (states - 1) // 2 ** plane % 2 %} & old_bits_{{ plane }}{% endfor %};
    let counting = (old_bits_0 | dying) & ~lives & ~last;
    var carry = vec4(~0u);
    var changed = vec4(0u);
    //# for plane in range(planes)
    let new_bits_{{ plane }} = ((old_bits_{{ plane }} ^ carry) & counting){{ " | lives" if plane == 0 else "" }};
    store(tile, {{ plane }}u, texel, y, new_bits_{{ plane }});
    carry &= old_bits_{{ plane }};
    changed |= new_bits_{{ plane }} ^ old_bits_{{ plane }};
    //# endfor
    //# if watch
    let sides = u32(merged(changed & columns_before(ACROSS, texel)) != 0u) | (u32(merged(changed) != 0u) << 1u)
        | (u32(merged(changed & ~columns_before(WIDTH - ACROSS, texel)) != 0u) << 2u);
    let seen_by = sides * (u32(y < DOWN) | 8u | (u32(y >= HEIGHT - DOWN) << 6u));
    for (var rest = seen_by; rest != 0u; rest &= rest - 1u) {
        atomicStore(&awake[tiles[slot].around[firstTrailingBit(rest)]], 1u);
    }
    //# endif
}
