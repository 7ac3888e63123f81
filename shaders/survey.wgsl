// Reads each listed tile, and writes the lower level of the density pyramid. An invocation takes one piece.
//# include "atlas"

@group(1) @binding(0) var<storage, read> slots: array<u32>;
@group(1) @binding(1) var<storage, read_write> pieces: array<Piece>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&slots) * PIECES { return; }
    let slot = slots[id.x / PIECES];
    let piece = id.x % PIECES;
    let tile = address(slot);
    let extent = tiles[slot].extent;
    var counts = vec4(0u);
    var columns = vec4(0u);
    var rows = 0u;
    for (var y = 0u; y < 32u; y++) {
        let cells = occupied(tile, extent, piece % TEXELS, piece / TEXELS * 32u + y);
        // Block n has byte n of each component.
        let pairs = (cells.xz & vec2(0x00ff00ffu)) | ((cells.yw << vec2(8u)) & vec2(0xff00ff00u));
        let others = ((cells.xz >> vec2(8u)) & vec2(0x00ff00ffu)) | (cells.yw & vec2(0xff00ff00u));
        let first = vec2(pairs.x, others.x);
        let second = vec2(pairs.y, others.y);
        counts += countOneBits(vec4((first & vec2(0xffffu)) | (second << vec2(16u)), (first >> vec2(16u)) | (second & vec2(0xffff0000u))));
        columns |= cells;
        rows |= u32(any(cells != vec4(0u))) << y;
    }
    let lefts = select(vec4(128u), 4u * firstTrailingBit(columns) + vec4(0u, 1u, 2u, 3u), columns != vec4(0u));
    let rights = select(vec4(0u), 4u * firstLeadingBit(columns) + vec4(1u, 2u, 3u, 4u), columns != vec4(0u));
    let left = min(min(lefts.x, lefts.y), min(lefts.z, lefts.w));
    let right = max(max(rights.x, rights.y), max(rights.z, rights.w));
    let bounds = left | (firstTrailingBit(rows) << 8u) | (right << 16u) | ((firstLeadingBit(rows) + 1u) << 24u);
    let populations = counts.xz | (counts.yw << vec2(16u));
    pieces[slot * PIECES + piece] = Piece(array(populations.x, populations.y), select(0u, bounds, rows != 0u));
}
