// Whole rows of the grid in a buffer, in plain bit order: by row, then plane, then texel.

struct Job {
    slot: u32,
    // The texels in one plane of a row of the buffer.
    stride: u32,
    // The texel of a row at which the tile starts, and the row. That wraps round if the tile starts above the buffer.
    start: vec2<u32>,
    // The part of the tile that the buffer has.
    shared_part: vec2<u32>,
}

@group(1) @binding(0) var<storage, read> jobs: array<Job>;

fn place_in_rows(job: Job, plane: u32, texel: u32, y: u32) -> u32 {
    return ((job.start.y + y) * PLANES + plane) * job.stride + job.start.x + texel;
}
