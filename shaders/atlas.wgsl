// What every kernel of the GPU engine shares: the ping-pong textures, and the table of the tiles that they hold.
//
// A tile is TEXELS texels wide and HEIGHT rows tall, and lives in a numbered slot. A texel is 128 cells of one bit
// plane, interleaved: cell x is bit x / 4 of component x % 4, so most cells have their neighbours in the same bit of
// another component, with no shift. A tile's planes lie side by side. Slots fill the columns of a layer, then its
// rows, then the layers of a texture, then further textures, called banks. Slot 0 is always empty.

const TEXELS = {{ texels }}u;
const WIDTH = 128u * TEXELS;
const HEIGHT = {{ height }}u;
const PLANES = {{ planes }}u;
const COLUMNS = {{ columns }}u;
const ROWS = {{ rows }}u;
const LAYERS = {{ layers }}u;

struct Tile {
    // The slots of the 3x3 square of tiles, row by row from NW.
    around: array<u32, 9>,
    // The width of the part inside the grid, and above bit 16 its height. Other cells are ghosts or garbage.
    extent: u32,
    // The top-left cell, counted from the grid's. Unused on an infinite side.
    x: i32,
    y: i32,
}

// The density pyramid's lower level, for one texel's width of 32 rows. They are kept by slot, row and column.
struct Piece {
    // Of the four 32x32 blocks, 16 bits each.
    populations: array<u32, 2>,
    // A byte each: left, top, right and bottom, the last two exclusive. 0 if the piece is empty.
    bounds: u32,
}
const PIECES = HEIGHT / 32u * TEXELS;

// The list of tiles that a pass steps.
struct Work {
    count: u32,
    slots: array<u32>,
}

@group(0) @binding(0) var<storage, read> tiles: array<Tile>;
// Non-zero for each slot that the next pass must compute.
@group(0) @binding(1) var<storage, read_write> awake: array<atomic<u32>>;
//# for bank in range(banks)
@group(0) @binding({{ 2 + 2 * bank }}) var old_{{ bank }}: texture_2d_array<u32>;
@group(0) @binding({{ 3 + 2 * bank }}) var new_{{ bank }}: texture_storage_2d_array<rgba32uint, write>;
//# endfor

// A slot's first texel: x, y, layer and bank.
fn address(slot: u32) -> vec4<u32> {
    let layer = slot / (COLUMNS * ROWS);
    return vec4(slot % COLUMNS * (TEXELS * PLANES), slot / COLUMNS % ROWS * HEIGHT, layer % LAYERS, layer / LAYERS);
}

fn load(tile: vec4<u32>, plane: u32, texel: u32, y: u32) -> vec4<u32> {
    let at = tile.xy + vec2(plane * TEXELS + texel, y);
    //# for bank in range(1, banks)
    if tile.w == {{ bank }}u { return textureLoad(old_{{ bank }}, at, tile.z, 0); }
    //# endfor
    return textureLoad(old_0, at, tile.z, 0);
}

fn store(tile: vec4<u32>, plane: u32, texel: u32, y: u32, cells: vec4<u32>) {
    let at = tile.xy + vec2(plane * TEXELS + texel, y);
    //# for bank in range(1, banks)
    if tile.w == {{ bank }}u { textureStore(new_{{ bank }}, at, tile.z, cells); return; }
    //# endfor
    textureStore(new_0, at, tile.z, cells);
}

// Cells 32 * word.. of a texel in plain order, the leftmost in bit 0.
fn plain_word(cells: vec4<u32>, word: u32) -> u32 {
    var spread = (cells >> vec4(8u * word)) & vec4(0xffu);
    spread = (spread | (spread << vec4(12u))) & vec4(0x000f000fu);
    return weave(spread);
}

// Weaves the four nibbles at bit 0 into the low half of a word, and the four at bit 16 into the high half.
// No sum here carries, and a GPU shifts and adds in one instruction.
fn weave(nibbles: vec4<u32>) -> u32 {
    var spread = (nibbles + (nibbles << vec4(6u))) & vec4(0x03030303u);
    spread = (spread + (spread << vec4(3u))) & vec4(0x11111111u);
    return spread.x + (spread.y << 1u) + (spread.z << 2u) + (spread.w << 3u);
}

fn plain(cells: vec4<u32>) -> vec4<u32> {
    return vec4(plain_word(cells, 0u), plain_word(cells, 1u), plain_word(cells, 2u), plain_word(cells, 3u));
}

// The texel that has only the cells of this plain word.
fn interleaved_word(cells: u32, word: u32) -> vec4<u32> {
    var gathered = (vec4(cells) >> vec4(0u, 1u, 2u, 3u)) & vec4(0x11111111u);
    gathered = (gathered | (gathered >> vec4(3u))) & vec4(0x03030303u);
    gathered = (gathered | (gathered >> vec4(6u))) & vec4(0x000f000fu);
    return ((gathered | (gathered >> vec4(12u))) & vec4(0xffu)) << vec4(8u * word);
}

fn interleaved(words: vec4<u32>) -> vec4<u32> {
    return interleaved_word(words.x, 0u) | interleaved_word(words.y, 1u) | interleaved_word(words.z, 2u) | interleaved_word(words.w, 3u);
}

fn merged(cells: vec4<u32>) -> u32 {
    return cells.x | cells.y | cells.z | cells.w;
}

// A texel's share of the cells in a row's columns 0..end.
fn columns_before(end: u32, texel: u32) -> vec4<u32> {
    let count = (clamp(end, 128u * texel, 128u * texel + 128u) - 128u * texel + vec4(3u, 2u, 1u, 0u)) / 4u;
    return select((vec4(1u) << (count & vec4(31u))) - 1u, vec4(~0u), count == vec4(32u));
}

// A texel's share of a rectangle in its tile: left and top, then right and bottom, each a pair of 16-bit numbers.
fn rectangle(corners: vec2<u32>, texel: u32, y: u32) -> vec4<u32> {
    let columns = columns_before(corners.y & 0xffffu, texel) & ~columns_before(corners.x & 0xffffu, texel);
    return select(vec4(0u), columns, y >= (corners.x >> 16u) && y < (corners.y >> 16u));
}

// A texel's cells that are in the grid and in any state but 0, or with `counted` have a bit in so many planes.
fn occupied(tile: vec4<u32>, extent: u32, texel: u32, y: u32) -> vec4<u32> {
    var cells = vec4(0u);
    //# for plane in range(counted | default(planes))
    cells |= load(tile, {{ plane }}u, texel, y);
    //# endfor
    return cells & rectangle(vec2(0u, extent), texel, y);
}

// Wakes some of the nine tiles around a slot, a bit each.
fn wake(slot: u32, which: u32) {
    for (var position = 0u; position < 9u; position++) {
        if ((which >> position) & 1u) != 0u {
            atomicStore(&awake[tiles[slot].around[position]], 1u);
        }
    }
}
