// What the census's kernels share. src/analysis/soups/gpu.rs tells how they work together.
//
// A slot holds one soup, in 32x32 tiles of 16x16 cells. The tiles on its rim stay empty. A tile has two copies, the
// present one by parity, of two vectors each. A word is two rows, the upper in its low half, and bit 0 is leftmost.
// A set of tiles is a word for each row of them.

const SLOTS = {{ census.slots }}u;
const TILES = 1024u;
// The generations of a pass, the passes of a round, and the generations in which a ship moves by its `shift`.
const DEPTH = {{ census.depth }}u;
const PASSES = {{ census.passes }}u;
const SHIP_PERIOD = {{ census.ship_period }}u;
const CLEARANCE = {{ census.clearance }};
const MOST_CODES = {{ census.codes }}u;
const MOST_FOUND = {{ census.found }}u;
const MOST_SHIPS = {{ census.ships }}u;
// The tiles that a soup starts in, as left, top, right and bottom. In every box, right and bottom are exclusive.
const START = vec4<u32>({{ census.start | join(", ") }});
const START_WIDTH = START.z - START.x;
const START_TILES = START_WIDTH * (START.w - START.y);

// What a round is to find out about a slot: nothing, the ships in its `region`, or all its objects.
const RUNNING = 0u;
const LIFTING = 1u;
const COUNTING = 2u;

// An object in one phase and orientation: a box that moves by `shift` every `SHIP_PERIOD` generations.
struct Course {
    span: vec4<i32>,
    shift: vec2<i32>,
    code: u32,
}

struct Known {
    // Its cells now and a generation on, a byte for each of eight rows. The table is sorted by this.
    key: vec4<u32>,
    course: Course,
}

struct Orders {
    seed: vec2<u32>,
    // The number of the batch's first soup, and how many it has.
    first: vec2<u32>,
    soups: u32,
    // The density in units of 2^-16.
    share: u32,
    // A soup is given up at this age, or with more than this many cells.
    most_age: u32,
    most_cells: u32,
    // For each cell of those tiles, row by row, the cell whose coins it takes, as two signed halves. NO_MODEL is dead.
    models: array<u32, START_TILES * 256u>,
    known: array<Known>,
}
const NO_MODEL = 0x80008000u;

struct Slot {
    // For each parity, the tiles that are listed for a pass.
    awake: array<atomic<u32>, 64>,
    live: array<atomic<u32>, 32>,
    // The tiles that have been live at the start or end of any pass of this round.
    seen: array<atomic<u32>, 32>,
    // In tiles.
    region: vec4<u32>,
    // In cells: the box of the live tiles that ships must be clear of.
    rest: vec4<i32>,
    // The soup's index in the batch, plus 1. It is 0 while the slot is idle.
    soup: u32,
    age: u32,
    task: u32,
    ship_count: u32,
    // Set if the soup must be left to the host, and if its task found something unknown.
    is_lost: atomic<u32>,
    is_unknown: atomic<u32>,
    found_count: atomic<u32>,
    // What the task found: an index into `known`, then 9 bits each of x and y.
    found: array<u32, MOST_FOUND>,
    ships: array<Course, MOST_SHIPS>,
}

struct Work {
    // The length of the list for each pass, for the next round's first, and for sifting.
    lengths: array<atomic<u32>, PASSES + 2u>,
    // Room for every tile in each of three lists: by parity, and for sifting.
    tiles: array<u32>,
}
const SIFTING = PASSES + 1u;

struct Results {
    // How many of the batch's soups have ended, and how many have been asked for.
    ended: atomic<u32>,
    taken: atomic<u32>,
    // By code: how many were found, and the complement of the lowest soup that had one.
    objects: array<array<atomic<u32>, 2>, MOST_CODES>,
    // By soup: its age when it was counted, or 0 if it was not.
    ages: array<u32>,
}

// The slots' tiles, and after them the first cells of the batch's soups.
@group(0) @binding(0) var<storage, read_write> cells: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read_write> slots: array<Slot>;
@group(0) @binding(2) var<storage, read_write> work: Work;
@group(0) @binding(3) var<storage, read_write> results: Results;
@group(0) @binding(4) var<storage, read> orders: Orders;
@group(0) @binding(5) var<storage, read_write> tally: atomic<u32>;
// The pass of the round.
@group(1) @binding(0) var<uniform> turn: u32;

fn square(alive: array<u32, 9>) -> array<u32, 1> {
{{ census.rule }}
}

fn next_row(a: u32, b: u32, c: u32) -> u32 {
    return square(array(a << 1u, a, a >> 1u, b << 1u, b, b >> 1u, c << 1u, c, c >> 1u))[0];
}

// A tile and eight cells all around it.
fn window(tile: u32, parity: u32) -> array<u32, 32> {
    //# for part in range(4)
    let at_{{ part }} = 4u * (tile {{ ["- 32u", "", "", "+ 32u"][part] }}) + 2u * parity + {{ (part + 1) % 2 }}u;
    let west_{{ part }} = cells[at_{{ part }} - 4u];
    let own_{{ part }} = cells[at_{{ part }}];
    let east_{{ part }} = cells[at_{{ part }} + 4u];
    let even_{{ part }} = ((west_{{ part }} >> vec4(8u)) & vec4(0xffu)) | ((own_{{ part }} & vec4(0xffffu)) << vec4(8u)) | (east_{{ part }} << vec4(24u));
    let odd_{{ part }} = (west_{{ part }} >> vec4(24u)) | ((own_{{ part }} >> vec4(8u)) & vec4(0xffff00u)) | ((east_{{ part }} >> vec4(16u)) << vec4(24u));
    //# endfor
    return array({% for y in range(32) %}{{ ["even", "odd"][y % 2] }}_{{ y // 8 }}[{{ y // 2 % 4 }}], {% endfor %});
}

fn bits(first: u32, end: u32) -> u32 {
    return insertBits(0u, ~0u, first, end - first);
}

// Adds some of a row of tiles to a list. `row` is the row's first tile.
fn enlist(length: u32, list: u32, row: u32, columns: u32) {
    if columns == 0u { return; }
    var at = list * SLOTS * TILES + atomicAdd(&work.lengths[length], countOneBits(columns));
    for (var left = columns; left != 0u; left &= left - 1u) {
        work.tiles[at] = row + firstTrailingBit(left);
        at++;
    }
}

// Lists some tiles of a row for a pass, unless they are listed.
fn wake(slot: u32, row: u32, columns: u32, for_turn: u32) {
    let awake = &slots[slot].awake[for_turn % 2u * 32u + row];
    if (columns & ~atomicLoad(awake)) == 0u { return; }
    if row == 0u || row == 31u || (columns & 0x80000001u) != 0u {
        atomicStore(&slots[slot].is_lost, 1u);
    } else {
        enlist(for_turn, for_turn % 2u, slot * TILES + 32u * row, columns & ~atomicOr(awake, columns));
    }
}

// Whether two courses are apart along an axis on which they never come closer.
fn stays_clear(a: Course, b: Course) -> bool {
    return any((a.span.xy >= b.span.zw + CLEARANCE) & (a.shift >= b.shift))
        || any((b.span.xy >= a.span.zw + CLEARANCE) & (b.shift >= a.shift));
}

// Each dispatch adds 1 to the stream's tally, if its invocations do `all` their jobs between them.
fn sign_off(id: u32, done: u32, jobs: u32) {
    let sum = done + select(0u, 1u - jobs, id == 0u);
    if sum != 0u { atomicAdd(&tally, sum); }
}
