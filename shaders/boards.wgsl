// One generation of some boards, with their noise. Reads `cells` and writes `next`, a word for each invocation.
// src/engine/boards/layout.rs says where a word is, and src/engine/boards/device.rs what `data` holds.
//# include "coins"

const PLANES = {{ planes }}u;
const LANES = 16u;
const HEADER = {{ header }}u;
const BOARD_WORDS = {{ board_words }}u;
const DEAD = 0u;
const WRAPPED = 1u;

alias State = array<u32, PLANES>;

struct Orders {
    width: u32,
    height: u32,
    boards: u32,
    strips: u32,
    band_height: u32,
    band_shift: u32,
    bands: u32,
    edges: u32,
    ring: u32,
    rule: u32,
    states: u32,
    live_planes: u32,
    // For the coin that updates and the one that flips: the low word of its threshold, and the high one.
    thresholds: vec4<u32>,
    // The row that the first stands for, the row above which some are skipped, and how many: `RowMap`.
    rows: vec4<u32>,
}

@group(0) @binding(0) var<uniform> orders: Orders;
@group(0) @binding(1) var<storage, read> cells: array<u32>;
@group(0) @binding(2) var<storage, read_write> next: array<u32>;
@group(0) @binding(3) var<storage, read> data: array<u32>;
@group(0) @binding(4) var<storage, read_write> tally: u32;

var<private> board: u32;

fn place(plane: u32, strip: u32, y: u32) -> u32 {
    let band = board * orders.bands + (y >> orders.band_shift);
    let row = y & ((1u << orders.band_shift) - 1u);
    let column = (band / LANES * PLANES + plane) * (orders.strips + 2u) + strip + 1u;
    return HEADER + (column * (orders.band_height + 2u) + row + 1u) * LANES + band % LANES;
}

fn columns(strip: u32) -> u32 {
    return min(orders.width - 32u * strip, 32u);
}

// A coordinate that is less than a side outside a torus, brought into it. In a box it stays outside.
fn wrapped(at: u32, side: u32) -> u32 {
    if at < side || orders.edges != WRAPPED { return at; }
    return (at + side) % side;
}

// The state of a cell that does not live on counts up to the last, and then goes to 0.
fn aged(state: State, born: u32, survives: u32) -> State {
    let dying = 0u{% for plane in range(1, planes) %} | state[{{ plane }}]{% endfor %};
    let lives = ((born & ~state[0]) | (survives & state[0])) & ~dying;
    // No state is above the last, so its set bits identify it.
    let last = orders.states - 1u;
    let ends = ~0u{% for plane in range(planes) %} & (state[{{ plane }}] | (((last >> {{ plane }}u) & 1u) - 1u)){% endfor %};
    let counts = (state[0] | dying) & ~(lives | ends);
    var result: State;
    var carry = ~0u;
    //# for plane in range(planes)
    result[{{ plane }}] = (state[{{ plane }}] ^ carry) & counts;
    carry &= state[{{ plane }}];
    //# endfor
    result[0] |= lives;
    return result;
}

//# if form == "range"
// The 32 cells from (x, y) rightwards, any of which may be outside. Negative coordinates have wrapped round.
fn window(plane: u32, x: u32, y: u32) -> u32 {
    let row = wrapped(y, orders.height);
    var bits = 0u;
    var done = 0u;
    if orders.edges == DEAD && i32(x) < 0 { done = 0u - x; }
    while done < 32u && row < orders.height {
        let at = wrapped(x + done, orders.width);
        if at >= orders.width { break; }
        bits |= (cells[place(plane, at / 32u, row)] >> (at % 32u)) << done;
        done += columns(at / 32u) - at % 32u;
    }
    return bits;
}

// Those of such cells whose states have a value with this bit.
fn valued(bit: u32, x: u32, y: u32) -> u32 {
    //# for plane in range(planes)
    let plane_{{ plane }} = window({{ plane }}u, x, y);
    //# endfor
    var found = 0u;
    for (var state = 0u; state < orders.states; state++) {
        if ((data[orders.rule + 4u + state] >> bit) & 1u) != 0u {
            found |= ~0u{% for plane in range(planes) %} & (plane_{{ plane }} ^ (((state >> {{ plane }}u) & 1u) - 1u)){% endfor %};
        }
    }
    return found;
}

fn stepped(state: State, strip: u32, y: u32) -> State {
    //# for cell in range(32)
    var sum_{{ cell }} = 0u;
    //# endfor
    var at = orders.rule + 4u + orders.states;
    for (var tap = 0u; tap < data[orders.rule]; tap++) {
        let x = 32u * strip + data[at];
        let mask = data[at + 2u];
        // Under a triangular rule, odd rows have their cells the other way up.
        let having = select(data[at + 4u], (data[at + 4u] << 1u) | (data[at + 4u] >> 31u), (y & 1u) != 0u);
        for (var bit = 0u; bit < data[orders.rule + 1u]; bit++) {
            let low = valued(bit, x, y + data[at + 1u]);
            let high = valued(bit, x + 32u, y + data[at + 1u]);
            let weights = select(vec2(0u), vec2(data[at + 3u] << bit), (vec2(having) & vec2(1u, 2u)) != vec2(0u));
            sum_0 += weights.x * countOneBits(low & mask);
            //# for cell in range(1, 32)
            sum_{{ cell }} += weights[{{ cell % 2 }}] * countOneBits(((low >> {{ cell }}u) | (high << {{ 32 - cell }}u)) & mask);
            //# endfor
        }
        at += 5u;
    }
    var lives = vec2(0u);
    let births = data[orders.rule + 2u];
    for (var span = 0u; span < births + data[orders.rule + 3u]; span++) {
        let least = data[at];
        let more = data[at + 1u] - least;
        let within = 0u{% for cell in range(32) %} | (u32(sum_{{ cell }} - least <= more) << {{ cell }}u){% endfor %};
        lives |= select(vec2(0u, within), vec2(within, 0u), span < births);
        at += 2u;
    }
    return aged(state, lives.x, lives.y);
}
//# else
// A cell that is in the board or beside it. A coordinate of -1 has wrapped round.
fn cell(plane: u32, x: u32, y: u32) -> u32 {
    var at = vec2(wrapped(x, orders.width), wrapped(y, orders.height));
    if at.x >= orders.width || at.y >= orders.height {
        if orders.edges == DEAD { return 0u; }
        let row = orders.width + 2u;
        var index = 2u * row + y + select(0u, orders.height, x == orders.width);
        if y >= orders.height { index = x + 1u + select(0u, row, y == orders.height); }
        at = vec2(data[orders.ring + 2u * index], data[orders.ring + 2u * index + 1u]);
    }
    return (cells[place(plane, at.x / 32u, at.y)] >> (at.x % 32u)) & 1u;
}

// A strip's cells in one row: their neighbours to the west, themselves, and their neighbours to the east.
fn three(plane: u32, strip: u32, y: u32) -> vec3<u32> {
    let left = 32u * strip;
    let count = columns(strip);
    let row = wrapped(y, orders.height);
    var own = 0u;
    if row < orders.height {
        own = cells[place(plane, strip, row)];
    } else if orders.edges != DEAD {
        for (var bit = 0u; bit < count; bit++) {
            own |= cell(plane, left + bit, y) << bit;
        }
    }
    let west = (own << 1u) | cell(plane, left - 1u, y);
    let east = (own >> 1u) | (cell(plane, left + count, y) << (count - 1u));
    return vec3(west, own, east);
}

//# if form == "diagram"
fn stepped(state: State, strip: u32, y: u32) -> State {
    // The cells that each level reads. An array would be looked up by a variable, which takes it out of the registers.
    //# for level in range(9)
    var read_{{ level }}: State;
    //# endfor
    for (var row = 0u; row < 3u; row++) {
        //# for plane in range(planes)
        let plane_{{ plane }} = three({{ plane }}u, strip, y + row - 1u);
        //# endfor
        //# for level in range(9)
        let column_{{ level }} = data[orders.rule + {{ 2 + level }}u] - 3u * row;
        if column_{{ level }} < 3u {
            read_{{ level }} = State({% for plane in range(planes) %}plane_{{ plane }}[column_{{ level }}], {% endfor %});
        }
        //# endfor
    }
    let levels = data[orders.rule + 1u];
    var result: State;
    for (var bit = 0u; bit < columns(strip); bit++) {
        var node = data[orders.rule];
        //# for level in range(9)
        if {{ level }}u < levels {
            let read = 0u{% for plane in range(planes) %} | (((read_{{ level }}[{{ plane }}] >> bit) & 1u) << {{ plane }}u){% endfor %};
            node = data[orders.rule + 11u + node + read];
        }
        //# endfor
        //# for plane in range(planes)
        result[{{ plane }}] |= ((node >> {{ plane }}u) & 1u) << bit;
        //# endfor
    }
    return result;
}
//# else
// `three` of the cells in state 1.
fn alive(strip: u32, y: u32) -> vec3<u32> {
    var found = three(0u, strip, y);
    for (var plane = 1u; plane < PLANES; plane++) {
        found &= ~three(plane, strip, y);
    }
    return found;
}

// The two binary digits of a sum of three cells.
fn added(terms: vec3<u32>) -> vec2<u32> {
    return vec2(terms.x ^ terms.y ^ terms.z, (terms.x & terms.y) | (terms.z & (terms.x | terms.y)));
}

fn stepped(state: State, strip: u32, y: u32) -> State {
    let above = alive(strip, y - 1u);
    let own = alive(strip, y);
    let below = alive(strip, y + 1u);
    //# if form == "counts"
    let upper = added(above);
    let middle = added(vec3(own.x, 0u, own.z));
    let lower = added(below);
    let ones = added(vec3(upper.x, middle.x, lower.x));
    let twos = added(vec3(upper.y, middle.y, lower.y));
    let carry = ones.y & twos.x;
    let digits = vec4(ones.x, ones.y ^ twos.x, carry ^ twos.y, carry & twos.y);
    let rule = (vec2(data[board * BOARD_WORDS]) >> vec2(0u, 16u));
    var lives = vec2(0u);
    //# for count in range(9)
    let has_{{ count }} = ~0u{% for digit in range(4) %} & {{ "" if count // 2 ** digit % 2 else "~" }}digits[{{ digit }}]{% endfor %};
    lives |= ((rule >> vec2({{ count }}u)) & vec2(1u)) * has_{{ count }};
    //# endfor
    return aged(state, lives.x, lives.y);
    //# else
    var lives = 0u;
    for (var bit = 0u; bit < columns(strip); bit++) {
        let shift = vec3(bit);
        let rows = (((above >> shift) & vec3(1u)) << vec3(6u)) | (((own >> shift) & vec3(1u)) << vec3(3u)) | ((below >> shift) & vec3(1u));
        let index = (rows.x << 2u) | (rows.y << 1u) | rows.z;
        lives |= ((data[orders.rule + index / 32u] >> (index % 32u)) & 1u) << bit;
    }
    return aged(state, lives, lives);
    //# endif
}
//# endif
//# endif

// Which coins of a word show heads. src/noise.rs is the definition.
fn heads(coin: u32, threshold: vec2<u32>, strip: u32, y: u32) -> u32 {
    if threshold.x == 0u { return 0u - threshold.y; }
    let keys = board * BOARD_WORDS + 1u + 2u * coin;
    let first = scramble(scramble(data[keys] ^ cells[0]) + cells[1]);
    let second = scramble(scramble(data[keys + 1u] ^ cells[0]) + cells[1]);
    var of_word = scramble(scramble(y ^ first) + strip);
    let of_row = scramble(y + second);
    var found = 0u;
    var undecided = ~0u;
    for (var digits = threshold.x; digits != 0u && undecided != 0u; digits <<= 1u) {
        let digit = 0u - (digits >> 31u);
        let differs = scramble(of_word ^ of_row) ^ digit;
        found |= undecided & differs & digit;
        undecided &= ~differs;
        of_word += {{ place_step }}u;
    }
    return found;
}

@compute @workgroup_size({{ workgroup }})
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = id.y * {{ groups_across * workgroup }}u + id.x;
    if index == 0u {
        next[0] = cells[0] + 1u;
        next[1] = cells[1] + u32(cells[0] == ~0u);
        tally += {{ tally_step }}u;
    }
    let column = index / LANES / orders.band_height;
    let strip = column % orders.strips;
    let band = column / orders.strips * LANES + index % LANES;
    let y = band % orders.bands * orders.band_height + index / LANES % orders.band_height;
    board = band / orders.bands;
    if board >= orders.boards || y >= orders.height { return; }

    let state = State({% for plane in range(planes) %}cells[place({{ plane }}u, strip, y)], {% endfor %});
    let result = stepped(state, strip, y);
    let row = y + orders.rows.x + select(orders.rows.z, 0u, y < orders.rows.y);
    let updated = heads(0u, orders.thresholds.xy, strip, row);
    let flipped = heads(1u, orders.thresholds.zw, strip, row);
    let mask = ~0u >> (32u - columns(strip));
    var born = flipped;
    //# for plane in range(planes)
    let word_{{ plane }} = (result[{{ plane }}] & updated) | (state[{{ plane }}] & ~updated);
    born &= select(~0u, ~word_{{ plane }}, {{ plane }}u < orders.live_planes);
    //# endfor
    //# for plane in range(planes)
    next[place({{ plane }}u, strip, y)] = ((word_{{ plane }} & ~flipped){{ " | born" if plane == 0 else "" }}) & mask;
    //# endfor
}
