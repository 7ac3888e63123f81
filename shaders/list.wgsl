// Moves the slots that are awake into the work list, and puts them back to sleep.
//# include "atlas"

@group(1) @binding(0) var<uniform> slot_count: u32;
@group(1) @binding(1) var<storage, read_write> work: Work;
@group(1) @binding(2) var<storage, read_write> listed: atomic<u32>;

// The slots that an invocation lists, 32 at most. A long run keeps neighbours together, which suits a CPU's cache.
const RUN = {{ run }}u;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let first = (id.y * groups.x * 64u + id.x) * RUN;
    var found = 0u;
    for (var slot = first; slot < min(first + RUN, slot_count); slot++) {
        found |= atomicLoad(&awake[slot]) << (slot - first);
    }
    for (var rest = found; rest != 0u; rest &= rest - 1u) {
        let bit = firstTrailingBit(rest);
        atomicStore(&awake[first + bit], 0u);
        // Ghost tiles, free slots and the empty slot have no extent, and are never stepped.
        found ^= u32(tiles[first + bit].extent == 0u) << bit;
    }
    if found == 0u { return; }
    var at = atomicAdd(&listed, countOneBits(found));
    for (; found != 0u; found &= found - 1u) {
        work.slots[at] = first + firstTrailingBit(found);
        at++;
    }
}
