// What every kernel of a pass shares: the list of tiles to step, its own part of that, and the tally.
//# include "atlas"

struct Share {
    // The grid's width and height, 0 on an infinite side.
    grid: vec2<u32>,
    // Where in the work list this dispatch starts, and the most tiles that it takes.
    first: u32,
    most: u32,
    generations: u32,
}

@group(1) @binding(0) var<uniform> share: Share;
@group(1) @binding(1) var<storage, read> work: Work;
// Each tile that is stepped to the end adds one: see tally.wgsl.
@group(1) @binding(2) var<storage, read_write> tally: atomic<u32>;

// The tiles in this dispatch. The host may not know that number, so one invocation, the `leader`, takes it off the
// tally: a dispatch that runs whole adds the same constant whatever its size.
fn open_dispatch(leader: bool) -> u32 {
    let count = min(work.count - min(work.count, share.first), share.most);
    if leader { atomicAdd(&tally, {{ tally_step }}u - count); }
    return count;
}
