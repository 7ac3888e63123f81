// Reads a raster of states or tones, and writes the picture. A pixel is the mean of the blocks under it,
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
    // The centre's coordinates and then the grid's sides, modulo ten, for the bold lines.
    tens: vec4<i32>,
    // Where the centre's lap of a torus starts and ends, from the centre.
    lap: vec4<i32>,
    step_down: f32,
    // 0 states, 1 ages, 2 trails, 3 changes, 4 tones.
    mode: u32,
    dying_states: f32,
    // How strongly the lines between cells show.
    line_strength: f32,
    // In pixels.
    line_width: f32,
    // 0 for the theme's colours, 1 for the rule's own, and 2 for its icons too.
    inked: u32,
    // The width of every tenth line, or 0 if it is like the others.
    bold_width: f32,
    // Pixels for a dot of the neighbour counts, or 0 for no counts.
    dot: f32,
    dead: vec4<f32>,
    alive: vec4<f32>,
    middle: vec4<f32>,
    dying: array<vec4<f32>, 2>,
    lines: vec4<f32>,
    outside: vec4<f32>,
    bold: vec4<f32>,
    born: vec4<f32>,
    doomed: vec4<f32>,
}

@group(0) @binding(0) var<uniform> picture: Picture;
// `raster` has a tone from tone.wgsl, or a state with an age from age.wgsl at bit 8 and the notes of outlook.wgsl from
// bit 16. `inks` has a rule's own colour for each of 256 states, and then any icons, whose alpha says how much they cover
// the background. WebGL has no storage buffers, so there each is in the rows of a texture.
//# for name in ["raster", "inks"]
//# if has_buffers
@group(0) @binding({{ loop.index }}) var<storage, read> {{ name }}: array<u32>;

fn {{ name }}_word(index: u32) -> u32 {
    return {{ name }}[index];
}
//# else
@group(0) @binding({{ loop.index }}) var {{ name }}: texture_2d<u32>;

fn {{ name }}_word(index: u32) -> u32 {
    let width = textureDimensions({{ name }}).x;
    return textureLoad({{ name }}, vec2(index % width, index / width), 0).x;
}
//# endif
//# endfor

// How far from dead to alive the colour of a block is that the raster lacks.
const UNDRAWN = 0.2;
const ICON_SIDE = {{ icon_side }}u;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn colour_of(value: u32) -> vec3<f32> {
    if picture.mode == 4u {
        let tone = f32(value) / 255.0;
        return mix(mix(picture.dead.rgb, picture.middle.rgb, min(2.0 * tone, 1.0)), picture.alive.rgb, max(2.0 * tone - 1.0, 0.0));
    }
    let state = value & 255u;
    let age = f32((value >> 8u) & 255u) / 255.0;
    let dead = mix(picture.dead.rgb, picture.middle.rgb, select(0.0, 0.6 * age * age, picture.mode == 2u));
    let own = unpack4x8unorm(inks_word(state)).rgb;
    let young = select(picture.alive.rgb, own, picture.inked != 0u);
    let alive = mix(young, picture.middle.rgb, select(0.0, sqrt(age), picture.mode == 1u));
    let fading = mix(picture.dying[0].rgb, picture.dying[1].rgb, (f32(state) - 2.0) / picture.dying_states);
    let dying = select(fading, own, picture.inked != 0u);
    let changing = select(picture.doomed.rgb, picture.born.rgb, state == 0u);
    let steady = select(select(dying, alive, state == 1u), dead, state == 0u);
    return select(steady, changing, picture.mode == 3u && (value >> 20u) != 0u);
}

// Where a block is in the raster, if it is.
fn raster_place(offset: vec2<i32>) -> vec2<i32> {
    let block = picture.block + offset;
    // The centre is in the first lap, and only one lap is shown. WebGL has no `select` between vectors of integers.
    return block + picture.laps * (vec2<i32>(block < vec2(0)) - vec2<i32>(block >= picture.laps));
}

fn is_in_raster(at: vec2<i32>) -> bool {
    return all(vec2<u32>(at) < vec2<u32>(picture.size));
}

fn block_value(offset: vec2<i32>) -> u32 {
    let at = raster_place(offset);
    let known = is_in_raster(at);
    return select(0u, raster_word(u32(select(0, at.y * picture.size.x + at.x, known))), known);
}

// A block's colour with its count of neighbours written on it. `from_middle` is in pixels.
fn counted(value: u32, colour: vec3<f32>, from_middle: vec2<f32>) -> vec3<f32> {
    // Seven rows of four dots, the top row in the highest digit.
    var digits = array(0x6999996u, 0x2622227u, 0x691248fu, 0x6916196u, 0x999f111u, 0xf8e1196u, 0x688e996u, 0xf122444u, 0x6996996u);
    let count = (value >> 16u) & 15u;
    let place = vec2<i32>(floor(from_middle / picture.dot + vec2(2.0, 3.5)));
    let is_inked = ((digits[min(count, 8u)] >> u32(clamp(27 - 4 * place.y - place.x, 0, 27))) & 1u) != 0u;
    let shows = is_inked && all(place >= vec2(0)) && all(place < vec2(4, 7)) && count != 0u;
    let ink = select(1.0, 0.0, dot(colour, vec3(0.3, 0.59, 0.11)) > 0.5);
    return mix(colour, vec3(ink), select(0.0, select(0.9, 0.6, (value & 0x1000ffu) == 0u), shows));
}

// The mean of nine points of the icons in a pixel.
fn icon_colour(at: vec2<f32>) -> vec3<f32> {
    var sum = vec3(0.0);
    for (var index = 0; index < 9; index++) {
        let spot = at + vec2(f32(index % 3 - 1), f32(index / 3 - 1)) * picture.step / 3.0;
        let state = block_value(vec2<i32>(floor(spot))) & 255u;
        let pixel = min(vec2<u32>(fract(spot) * f32(ICON_SIDE)), vec2(ICON_SIDE - 1u));
        let ink = unpack4x8unorm(inks_word(256u + (state * ICON_SIDE + pixel.y) * ICON_SIDE + pixel.x));
        sum += mix(picture.dead.rgb, ink.rgb, ink.a);
    }
    return sum / 9.0;
}

// Adds the lines, and blanks what is beyond the grid. An axis that wraps shows one lap around the picture's centre,
// so panning rolls a torus through a frame that stays put. The frame is a line wider, to close the last cells.
fn finished(colour: vec3<f32>, at: vec2<f32>, offset: vec2<i32>, line: vec4<f32>) -> vec4<f32> {
    let block = picture.block + offset;
    let lap = vec2<f32>(picture.laps) / 2.0;
    let spare = picture.line_strength * picture.line_width * picture.step;
    let beyond_lap = (at - picture.fraction < -lap) | (at - picture.fraction >= lap + spare);
    let beyond_grid = (block < picture.grid.xy) | (block >= picture.grid.zw);
    let beyond = (beyond_lap & (picture.laps != vec2(0))) | (beyond_grid & (picture.laps == vec2(0)));
    let lined = mix(colour, line.rgb, line.a * picture.line_strength);
    // What the engine has yet to draw must not pass for dead.
    let drawn = select(mix(picture.dead.rgb, picture.alive.rgb, UNDRAWN), lined, is_in_raster(raster_place(offset)));
    return vec4(select(drawn, picture.outside.rgb, any(beyond)), 1.0);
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
    let value = block_value(vec2<i32>(nearest));
    var colour = colour_of(value);
    if picture.dot > 0.0 {
        let within = at - 0.5 - nearest;
        colour = counted(value, colour, vec2((within.x - within.y / 2.0) / picture.step, within.y / picture.step_down));
    }
    return finished(colour, nearest + 0.5, vec2<i32>(nearest), vec4(picture.lines.rgb, cover));
}

// The colour of the line at a point, with an alpha of 0 if there is none. A line takes the first pixels of each cell,
// and so stays sharp at any zoom.
fn line_at(at: vec2<f32>) -> vec4<f32> {
    let into = fract(at) / picture.step;
    let offset = vec2<i32>(floor(at));
    let laps = vec2<i32>(offset < picture.lap.xy) - vec2<i32>(offset >= picture.lap.zw);
    // Kept positive, since GL leaves the remainder of a negative number undefined.
    let is_tenth = (picture.tens.xy + offset + laps * picture.tens.zw + 1000000) % 10 == vec2(0);
    let is_bold = any(is_tenth & (into < vec2(picture.bold_width)));
    return select(vec4(picture.lines.rgb, f32(min(into.x, into.y) < picture.line_width)), picture.bold, is_bold);
}

@fragment
fn paint(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let moved = pixel.xy - picture.centre;
    let at = picture.fraction + vec2(moved.x * picture.step + moved.y * picture.shear, moved.y * picture.step_down);
    if HEXAGONS {
        return hexagon(at);
    }
    let line = line_at(at);
    if picture.inked == 2u {
        return finished(icon_colour(at), at, vec2<i32>(floor(at)), line);
    }
    let half = min(vec2(picture.step, picture.step_down), vec2(2.0)) / 2.0;
    let near = at - half;
    let far = at + half;
    // A pixel that is a hair over a boundary does not look at the next block.
    let first = floor(near + half / 512.0);
    let last = floor(far - half / 512.0);
    // Colours times the area that they cover, and that area, for the empty blocks and for the others.
    var empty = vec4(0.0);
    var filled = vec4(0.0);
    // A pixel is two blocks wide at most. Far from the centre, adding one to a float may leave it as it is.
    let more = vec2<i32>(min(last - first, vec2(2.0)));
    for (var y = 0; y <= more.y; y++) {
        for (var x = 0; x <= more.x; x++) {
            let corner = first + vec2(f32(x), f32(y));
            let cover = min(far, corner + 1.0) - max(near, corner);
            let value = block_value(vec2<i32>(corner));
            let part = cover.x * cover.y * vec4(colour_of(value), 1.0);
            empty += select(vec4(0.0), part, (value & 255u) == 0u);
            filled += select(part, vec4(0.0), (value & 255u) == 0u);
        }
    }
    // A block of about a pixel may be spread over four, and would fade away if it were given only its share.
    let share = filled.a / max(filled.a + empty.a, 1e-30);
    let boosted = select(pow(share, mix(1.0, 0.3, saturate(2.0 * picture.step - 1.0))), 0.0, share <= 0.0);
    var colour = mix(empty.rgb / max(empty.a, 1e-20), filled.rgb / max(filled.a, 1e-20), boosted);
    if picture.dot > 0.0 {
        let from_middle = (fract(at) - 0.5) / picture.step - picture.line_width / 2.0;
        colour = counted(block_value(vec2<i32>(floor(at))), colour, from_middle);
    }
    return finished(colour, at, vec2<i32>(floor(at)), line);
}
