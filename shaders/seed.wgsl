// Writes a soup into the rows of a rectangle in each listed tile of the new textures. src/soup.rs is the definition.
//# include "atlas"
//# include "coins"

struct Job {
    slot: u32,
    // The bit of the soup's word at which the tile starts.
    shift: u32,
    // That word's column, and the tile's first row, in absolute coordinates.
    start: vec2<u32>,
    filled: vec2<u32>,
}

struct Soup {
    keys: array<vec2<u32>, 16>,
    // The density in units of 2^-16.
    share: u32,
}

@group(1) @binding(0) var<storage, read> jobs: array<Job>;
@group(1) @binding(1) var<storage, read> soup: Soup;

fn word(column: u32, y: u32) -> u32 {
    let share = soup.share;
    var cells = 0u - (share >> 16u);
    for (var place = countTrailingZeros(share); place < 16u; place++) {
        cells = toss(cells, share, place, soup.keys[place], column, y);
    }
    return cells;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&jobs) * HEIGHT { return; }
    let job = jobs[id.x / HEIGHT];
    let y = id.x % HEIGHT;
    if y < (job.filled.x >> 16u) || y >= (job.filled.y >> 16u) { return; }
    let row = job.start.y + y;
    var first = word(job.start.x, row);
    for (var texel = 0u; texel < TEXELS; texel++) {
        let column = job.start.x + 4u * texel;
        let later = vec4(word(column + 1u, row), word(column + 2u, row), word(column + 3u, row), word(column + 4u, row));
        let cells = (vec4(first, later.xyz) >> vec4(job.shift)) | ((later << vec4(31u - job.shift)) << vec4(1u));
        store(address(job.slot), 0u, texel, y, interleaved(cells) & rectangle(job.filled, texel, y));
        first = later.w;
    }
}
