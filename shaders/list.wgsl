// Makes a pass's work list. It `lists` the slots that are awake, and puts them back to sleep. Then it `closes` the list:
// it reads and resets the counter, and writes the sizes of the dispatches that will step it.
//
// One workgroup can do both, which saves a dispatch. Several cannot wait for each other, so a large atlas takes two.
//# include "atlas"

struct Plan {
    dispatches: u32,
    tiles_in_dispatch: u32,
    parts_in_workgroup: u32,
    generations: u32,
    // For each of the three kernels that a pass may have: the parts that it takes a tile in.
    parts: vec4<u32>,
    slots: u32,
    // The slots that an invocation lists, 32 at most.
    run: u32,
}

struct Counters {
    listing: atomic<u32>,
    // The length of the last list.
    listed: u32,
    // Tiles computed times generations, low word first.
    computed: array<u32, 2>,
}

@group(1) @binding(0) var<uniform> plan: Plan;
@group(1) @binding(1) var<storage, read_write> work: Work;
@group(1) @binding(2) var<storage, read_write> counters: Counters;
@group(1) @binding(3) var<storage, read_write> sizes: array<vec4<u32>>;

const INVOCATIONS = {{ workgroup }}u;

fn list(first: u32) {
    var found = 0u;
    for (var slot = first; slot < min(first + plan.run, plan.slots); slot++) {
        found |= atomicLoad(&awake[slot]) << (slot - first);
    }
    for (var rest = found; rest != 0u; rest &= rest - 1u) {
        let bit = firstTrailingBit(rest);
        atomicStore(&awake[first + bit], 0u);
        // Ghost tiles, free slots and the empty slot have no extent, and are never stepped.
        found ^= u32(tiles[first + bit].extent == 0u) << bit;
    }
    if found == 0u { return; }
    var at = atomicAdd(&counters.listing, countOneBits(found));
    for (; found != 0u; found &= found - 1u) {
        work.slots[at] = first + firstTrailingBit(found);
        at++;
    }
}

fn close() {
    let count = atomicExchange(&counters.listing, 0u);
    work.count = count;
    counters.listed = count;
    let low = counters.computed[0] + count * plan.generations;
    counters.computed[1] += u32(low < counters.computed[0]);
    counters.computed[0] = low;
    for (var index = 0u; index < plan.dispatches; index++) {
        let tiles_in_it = min(count - min(count, index * plan.tiles_in_dispatch), plan.tiles_in_dispatch);
        // Even a dispatch with no tiles runs, to add to the tally.
        let groups = max((tiles_in_it * plan.parts + plan.parts_in_workgroup - 1u) / plan.parts_in_workgroup, vec4(1u));
        for (var kernel = 0u; kernel < 3u; kernel++) {
            sizes[3u * index + kernel] = vec4(groups[kernel], 1u, 1u, 0u);
        }
    }
}

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    //# if lists
    list((id.y * groups.x * INVOCATIONS + id.x) * plan.run);
    //# endif
    //# if lists and closes
    storageBarrier();
    //# endif
    //# if closes
    if id.x == 0u { close(); }
    //# endif
}
