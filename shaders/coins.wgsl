// The random function of soups. src/soup.rs is the definition.

fn scramble(value: u32) -> u32 {
    var z = (value ^ (value >> 16u)) * 0x7feb352du;
    z = (z ^ (z >> 15u)) * 0x846ca68bu;
    return z ^ (z >> 16u);
}

// Adds one binary place of the density, `share`, to 32 cells that hold the lower places.
fn toss(cells: u32, share: u32, place: u32, key: vec2<u32>, column: u32, y: u32) -> u32 {
    let coins = scramble(scramble(scramble(y ^ key.x) + column) ^ scramble(y + key.y));
    return select(cells & coins, cells | coins, ((share >> place) & 1u) != 0u);
}
