// Reads each listed tile, and writes its population and bounds, and the populations of its 32x32 blocks. These are
// the two levels of the density pyramid.
//# include "atlas"

@group(1) @binding(1) var<storage, read> slots: array<u32>;
// By slot: population; left and top; right and bottom, exclusive. Each pair is two 16-bit numbers.
@group(1) @binding(2) var<storage, read_write> summaries: array<vec4<u32>>;
// By slot, row of blocks and texel: four 16-bit populations.
@group(1) @binding(3) var<storage, read_write> blocks: array<vec2<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= batch.count { return; }
    let slot = slots[id.x];
    let tile = address(slot);
    let extent = tiles[slot].extent;
    var population = 0u;
    var near = vec2(WIDTH, HEIGHT);
    var far = vec2(0u);
    for (var block = 0u; block < HEIGHT / 32u * TEXELS; block++) {
        let texel = block % TEXELS;
        let top = block / TEXELS * 32u;
        var counts = vec4(0u);
        var columns = vec4(0u);
        var rows = 0u;
        for (var y = 0u; y < 32u; y++) {
            let cells = occupied(tile, extent, texel, top + y);
            // Block n has byte n of each component.
            let pairs = (cells.xz & vec2(0x00ff00ffu)) | ((cells.yw << vec2(8u)) & vec2(0xff00ff00u));
            let others = ((cells.xz >> vec2(8u)) & vec2(0x00ff00ffu)) | (cells.yw & vec2(0xff00ff00u));
            let first = vec2(pairs.x, others.x);
            let second = vec2(pairs.y, others.y);
            counts += countOneBits(vec4((first & vec2(0xffffu)) | (second << vec2(16u)), (first >> vec2(16u)) | (second & vec2(0xffff0000u))));
            columns |= cells;
            rows |= u32(any(cells != vec4(0u))) << y;
        }
        blocks[slot * (HEIGHT / 32u * TEXELS) + block] = counts.xz | (counts.yw << vec2(16u));
        if rows != 0u {
            columns = plain(columns);
            let starts = 128u * texel + vec4(0u, 32u, 64u, 96u);
            let lefts = select(vec4(WIDTH), starts + firstTrailingBit(columns), columns != vec4(0u));
            let rights = select(vec4(0u), starts + firstLeadingBit(columns) + 1u, columns != vec4(0u));
            population += counts.x + counts.y + counts.z + counts.w;
            near = min(near, vec2(min(min(lefts.x, lefts.y), min(lefts.z, lefts.w)), top + firstTrailingBit(rows)));
            far = max(far, vec2(max(max(rights.x, rights.y), max(rights.z, rights.w)), top + firstLeadingBit(rows) + 1u));
        }
    }
    summaries[slot] = vec4(population, near.x | (near.y << 16u), far.x | (far.y << 16u), 0u);
}
