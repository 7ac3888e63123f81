// Reads a raster of states or densities, and writes the picture. A pixel is the mean of the blocks under it,
// weighted by how much of each it covers, so nothing shimmers as the view moves. Positions are in blocks, counted
// from the raster's first. The colours match src/render/theme.rs.

const HEXAGONS = {{ hexagons }};

struct Picture {
    // The picture's centre, in the target's pixels.
    centre: vec2<f32>,
    // The block at the centre, and how far into it.
    fraction: vec2<f32>,
    block: vec2<i32>,
    size: vec2<i32>,
    // Blocks round each axis that wraps; 0 on any other.
    laps: vec2<i32>,
    // Blocks per pixel: across for a pixel across, and across and down for a pixel down.
    step: f32,
    shear: f32,
    // The grid: left and top, then right and bottom. Unused on an axis that wraps.
    grid: vec4<i32>,
    step_down: f32,
    // 0 states, 1 ages, 2 trails, 3 densities.
    mode: u32,
    dying_states: f32,
    // How strongly the lines between cells show.
    line_strength: f32,
    // In pixels.
    line_width: f32,
    // 0 for the theme's colours, 1 for the rule's own, and 2 for its icons too.
    inked: u32,
    dead: vec4<f32>,
    alive: vec4<f32>,
    middle: vec4<f32>,
    dying: array<vec4<f32>, 2>,
    lines: vec4<f32>,
    outside: vec4<f32>,
}

@group(0) @binding(0) var<uniform> picture: Picture;
// A density, or a state with an age from age.wgsl above bit 8.
@group(0) @binding(1) var<storage, read> raster: array<u32>;
// A rule's own colour for each of 256 states, and then any icons, whose alpha says how much they cover the background.
@group(0) @binding(2) var<storage, read> inks: array<u32>;

const ICON_SIDE = {{ icon_side }}u;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn colour_of(value: u32) -> vec3<f32> {
    if picture.mode == 3u {
        let tone = select(0.22 + 0.78 * sqrt(min(f32(value) / 16777216.0, 1.0)), 0.0, value == 0u);
        return mix(mix(picture.dead.rgb, picture.middle.rgb, min(2.0 * tone, 1.0)), picture.alive.rgb, max(2.0 * tone - 1.0, 0.0));
    }
    let state = value & 255u;
    let age = f32(value >> 8u) / 255.0;
    let dead = mix(picture.dead.rgb, picture.middle.rgb, select(0.0, 0.6 * age * age, picture.mode == 2u));
    let own = unpack4x8unorm(inks[state]).rgb;
    let young = select(picture.alive.rgb, own, picture.inked != 0u);
    let alive = mix(young, picture.middle.rgb, select(0.0, sqrt(age), picture.mode == 1u));
    let fading = mix(picture.dying[0].rgb, picture.dying[1].rgb, (f32(state) - 2.0) / picture.dying_states);
    let dying = select(fading, own, picture.inked != 0u);
    return select(select(dying, alive, state == 1u), dead, state == 0u);
}

fn block_value(offset: vec2<i32>) -> u32 {
    let block = picture.block + offset;
    // The centre is in the first lap, and only one lap is shown.
    let at = block + select(select(vec2(0), -picture.laps, block >= picture.laps), picture.laps, block < vec2(0));
    let known = all(at >= vec2(0)) && all(at < picture.size);
    return select(0u, raster[select(0, at.y * picture.size.x + at.x, known)], known);
}

fn block_colour(offset: vec2<i32>) -> vec3<f32> {
    return colour_of(block_value(offset));
}

// The mean of nine points of the icons in a pixel.
fn icon_colour(at: vec2<f32>) -> vec3<f32> {
    var sum = vec3(0.0);
    for (var index = 0; index < 9; index++) {
        let spot = at + vec2(f32(index % 3 - 1), f32(index / 3 - 1)) * picture.step / 3.0;
        let state = block_value(vec2<i32>(floor(spot))) & 255u;
        let pixel = min(vec2<u32>(fract(spot) * f32(ICON_SIDE)), vec2(ICON_SIDE - 1u));
        let ink = unpack4x8unorm(inks[256u + (state * ICON_SIDE + pixel.y) * ICON_SIDE + pixel.x]);
        sum += mix(picture.dead.rgb, ink.rgb, ink.a);
    }
    return sum / 9.0;
}

// Adds the lines, and blanks what is beyond the grid. An axis that wraps shows one lap around the picture's centre,
// so panning rolls a torus through a frame that stays put. The frame is a line wider, to close the last cells.
fn finished(colour: vec3<f32>, at: vec2<f32>, offset: vec2<i32>, line: f32) -> vec4<f32> {
    let block = picture.block + offset;
    let lap = vec2<f32>(picture.laps) / 2.0;
    let spare = picture.line_strength * picture.line_width * picture.step;
    let beyond_lap = (at - picture.fraction < -lap) | (at - picture.fraction >= lap + spare);
    let beyond = select((block < picture.grid.xy) | (block >= picture.grid.zw), beyond_lap, picture.laps != vec2(0));
    return vec4(select(mix(colour, picture.lines.rgb, line * picture.line_strength), picture.outside.rgb, any(beyond)), 1.0);
}

// A hexagon is the points nearest to its centre.
fn hexagon(at: vec2<f32>) -> vec4<f32> {
    let first = floor(at - 0.5);
    var nearest = first;
    var distances = vec2(9.0);
    for (var index = 0; index < 4; index++) {
        let cell = first + vec2(f32(index & 1), f32(index >> 1u));
        let d = at - 0.5 - cell;
        let squared = d.x * d.x - d.x * d.y + d.y * d.y;
        nearest = select(nearest, cell, squared < distances.x);
        distances = vec2(min(distances.x, squared), min(distances.y, max(distances.x, squared)));
    }
    let from_edge = (distances.y - distances.x) / 2.0 / picture.step;
    let cover = clamp(picture.line_width / 2.0 + 0.5 - from_edge, 0.0, 1.0);
    return finished(block_colour(vec2<i32>(nearest)), nearest + 0.5, vec2<i32>(nearest), cover);
}

@fragment
fn paint(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let moved = pixel.xy - picture.centre;
    let at = picture.fraction + vec2(moved.x * picture.step + moved.y * picture.shear, moved.y * picture.step_down);
    if HEXAGONS {
        return hexagon(at);
    }
    // A line takes the first pixels of each cell, and so stays sharp at any zoom.
    let into = fract(at) / picture.step;
    let line = f32(min(into.x, into.y) < picture.line_width);
    if picture.inked == 2u {
        return finished(icon_colour(at), at, vec2<i32>(floor(at)), line);
    }
    let half = min(vec2(picture.step, picture.step_down), vec2(2.0)) / 2.0;
    let near = at - half;
    let far = at + half;
    var sum = vec3(0.0);
    // A pixel that is a hair over a boundary does not look at the next block.
    let first = floor(near + half / 512.0);
    let last = floor(far - half / 512.0);
    var total = 0.0;
    for (var y = first.y; y <= last.y; y += 1.0) {
        for (var x = first.x; x <= last.x; x += 1.0) {
            let cover = min(far, vec2(x, y) + 1.0) - max(near, vec2(x, y));
            sum += cover.x * cover.y * block_colour(vec2(i32(x), i32(y)));
            total += cover.x * cover.y;
        }
    }
    return finished(sum / total, at, vec2<i32>(floor(at)), line);
}
