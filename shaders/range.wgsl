// What the three kernels of a range rule share. They make one generation, and pass their results on in a texture and a
// buffer with room for one dispatch's tiles. src/rule/range/sums.rs explains the running sums and their taps.
//# include "work"

const ACROSS = {{ across }}u;
const DOWN = {{ down }}u;
// The texels on each side of a tile that its sums read.
const MARGIN = {{ margin }}u;
// A layer is a tile with its margins. Its entries are texels: 32 cells in plain order, the 32 after them, the count of
// those before them in the row, and 32 more. With a stride of 2 that is of the even columns, and above bit 16 of the odd.
// A tile's layers are one below another, and tiles are side by side.
const LAYER_WORDS = 4u * (TEXELS + 2u * MARGIN);
const LAYER_ROWS = HEIGHT + 2u * DOWN;
// A verdict is the cells of a word that would be born, and those that would survive. A tile has them by kind of cell
// (upright, or also upside down), row and word.
const KINDS = {{ kinds }}u;
const TILE_WORDS = 4u * TEXELS;
const TILE_VERDICTS = KINDS * HEIGHT * TILE_WORDS;

fn count(cells: u32) -> u32 {
    //# if stride == 1
    return countOneBits(cells);
    //# else
    return countOneBits(cells & 0x55555555u) + (countOneBits(cells & 0xaaaaaaaau) << 16u);
    //# endif
}

fn invocation(group: vec3<u32>, index: u32) -> u32 {
    return 64u * group.x + index;
}

// Whether this invocation has a tile, if each has so many. The first of each tile vouches for it.
fn has_work(id: u32, in_tile: u32) -> bool {
    let has = id / in_tile < open_dispatch(id == 0u);
    if has && id % in_tile == 0u { atomicAdd(&tally, 1u); }
    return has;
}
