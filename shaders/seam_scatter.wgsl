// Stores the texels that seam_gather made. It is bound so that the textures it writes are the ones about to be read.
//# include "atlas"

@group(1) @binding(0) var<storage, read> ghosts: array<vec4<u32>>;
@group(1) @binding(1) var<storage, read> patches: array<vec4<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let index = id.y * groups.x * 64u + id.x;
    if index >= arrayLength(&ghosts) * PLANES { return; }
    let ghost = ghosts[index / PLANES];
    store(address(ghost.x), index % PLANES, ghost.y & 3u, ghost.y >> 10u, patches[index]);
}
