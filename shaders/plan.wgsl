// Closes the work list: reads and resets its counter, and writes the sizes of the dispatches that will step it.
//# include "atlas"

struct Counters {
    listed: u32,
    // Tiles computed times generations, low word first.
    computed: array<u32, 2>,
}

// batch.count is the number of dispatches, and batch.values the tiles in each and in a workgroup.
// batch.first is the number of generations in the pass.
@group(1) @binding(1) var<storage, read_write> work_count: u32;
@group(1) @binding(2) var<storage, read_write> counters: Counters;
@group(1) @binding(3) var<storage, read_write> dispatches: array<vec4<u32>>;

@compute @workgroup_size(1)
fn main() {
    let count = counters.listed;
    work_count = count;
    counters.listed = 0u;
    let low = counters.computed[0] + count * batch.first;
    counters.computed[1] += u32(low < counters.computed[0]);
    counters.computed[0] = low;
    for (var index = 0u; index < batch.count; index++) {
        let tiles_in_it = min(count - min(count, index * batch.values.x), batch.values.x);
        dispatches[index] = vec4((tiles_in_it + batch.values.y - 1u) / batch.values.y, 1u, 1u, 0u);
    }
}
