// Ends each of a stream's submissions by adding its stamp to the stream's tally. Kernels add what they have
// done to it too. The host keeps the same sum, so a submission, an upload or a tile that was lost shows at readback.

@group(0) @binding(0) var<storage, read> stamp: u32;
@group(0) @binding(1) var<storage, read_write> tally: u32;

@compute @workgroup_size(1)
fn main() {
    tally += stamp;
}
