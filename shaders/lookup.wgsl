// For a table that is too large to be a circuit: looks each cell up in its diagram. See src/rule/diagram.rs.

@group(1) @binding(3) var<storage, read> diagram: array<u32>;

// Four cells of a word are handled at once, each in a byte.
const QUARTER = 0x01010101u;
// The cells of a ring's halo word that a later generation of the pass will read.
const HALO_CELLS = {{ 2 ** (depth - 1) - 1 }}u | ~(~0u >> {{ depth - 1 }}u);

// `seen` has the planes of each cell that the diagram reads, and then the cells that are in the grid.
//# set last = lookup.levels * planes
fn looked_up(seen: array<u32, {{ last + 1 }}>, wanted: u32) -> array<u32, PLANES> {
    // Under most tables, empty space stays empty.
    let near_life = {{ "~0u" if lookup.fills_space else "0u" }}{% for at in range(last) %} | seen[{{ at }}]{% endfor %};
    let cells = near_life & wanted & seen[{{ last }}];
    let halves = cells | (cells >> 16u);
    //# for plane in range(planes)
    var next_{{ plane }} = 0u;
    //# endfor
    for (var shifts = (halves | (halves >> 8u)) & 255u; shifts != 0u; shifts &= shifts - 1u) {
        let shift = firstTrailingBit(shifts);
        var nodes = vec4({{ lookup.root }}u);
        //# for level in range(lookup.levels)
        let bytes_{{ level }} = 0u{% for plane in range(planes) %} | (((seen[{{ level * planes + plane }}] >> shift) & QUARTER) << {{ plane }}u){% endfor %};
        nodes += (vec4(bytes_{{ level }}) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u);
        nodes = vec4(diagram[nodes.x], diagram[nodes.y], diagram[nodes.z], diagram[nodes.w]);
        //# endfor
        let bytes = nodes.x | (nodes.y << 8u) | (nodes.z << 16u) | (nodes.w << 24u);
        //# for plane in range(planes)
        next_{{ plane }} |= ((bytes >> {{ plane }}u) & QUARTER) << shift;
        //# endfor
    }
    return array({% for plane in range(planes) %}next_{{ plane }} & cells, {% endfor %});
}
