// Closes the work list: reads and resets its counter, and writes the sizes of the dispatches that will step it.
//# include "atlas"

struct Plan {
    dispatches: u32,
    tiles_in_dispatch: u32,
    parts_in_workgroup: u32,
    generations: u32,
    // For each of the three kernels that a pass may have: the parts that it takes a tile in.
    parts: vec4<u32>,
}

struct Counters {
    listing: u32,
    // The length of the last list.
    listed: u32,
    // Tiles computed times generations, low word first.
    computed: array<u32, 2>,
}

@group(1) @binding(0) var<uniform> plan: Plan;
@group(1) @binding(1) var<storage, read_write> work_count: u32;
@group(1) @binding(2) var<storage, read_write> counters: Counters;
@group(1) @binding(3) var<storage, read_write> sizes: array<vec4<u32>>;

@compute @workgroup_size(1)
fn main() {
    let count = counters.listing;
    work_count = count;
    counters.listed = count;
    counters.listing = 0u;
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
