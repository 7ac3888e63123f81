//! How strongly each block of a zoomed-out raster shows. `shaders/tone.wgsl` does the same for the window.
//!
//! Ash is 3% alive, so the scale favours low densities. A far glider has next to no density at all, so a block also
//! shows by how little company it has in the 5×5 blocks about it, and a lone one gets a halo.

use crate::engine::FULL;

/// How many blocks away company is counted.
pub const REACH: u32 = 2;
/// The middle 3×3 of 5×5 bits.
const NEXT_DOOR: u32 = 0b00000_01110_01110_01110_00000;
/// Empty space is passed over this many blocks at a time.
const RUN: usize = 64;

/// The tone of a lone block's neighbours. Nearer in, ash is made of lone objects, and halos would hide its shapes.
pub fn halo(scale: u32) -> f32 {
    if scale >= 3 { 0.68 } else { 0.0 }
}

/// The tone of a block with plenty of company, from 0 to 1.
pub fn of_density(density: u32) -> f32 {
    0.22 + 0.78 * (density as f32 / FULL as f32).min(1.0).sqrt()
}

/// A block's tone out of 255. `around` has a bit for each of the 5×5 blocks about it that has life.
fn tone(density: u32, around: u32, halo: f32) -> u8 {
    let loneliness = |crowd: f32| ((crowd - around.count_ones() as f32) / (crowd - 4.0)).clamp(0.0, 1.0);
    let tone = match density {
        0 if around & NEXT_DOOR == 0 => return 0,
        0 => halo * loneliness(7.0),
        _ => of_density(density).max(0.95 * loneliness(18.0)),
    };
    (255.0 * tone + 0.5) as u8
}

/// The tones of a raster's densities, out of 255. Its edges are taken to go on as they are.
pub fn tones(densities: &[u32], width: usize, scale: u32) -> Vec<u8> {
    let rows = densities.chunks(width).collect::<Vec<_>>();
    let halo = halo(scale);
    let mut around = vec![0u32; width];
    let mut tones = Vec::with_capacity(densities.len());
    for y in -4..rows.len() as isize {
        let below = rows[(y + 2).clamp(0, rows.len() as isize - 1) as usize];
        let bit = |x: usize| below[x.min(width - 1)].min(1);
        let mut five = (bit(0) * 0b1110) | bit(1);
        for (x, around) in around.iter_mut().enumerate() {
            five = (five << 1 | bit(x + 2)) & 0x1f;
            *around = (*around << 5 | five) & 0x1ff_ffff;
        }
        let Ok(y) = usize::try_from(y) else { continue };
        for (own, around) in rows[y].chunks(RUN).zip(around.chunks(RUN)) {
            if around.iter().fold(0, |any, around| any | around) & NEXT_DOOR == 0 {
                tones.resize(tones.len() + own.len(), 0);
            } else {
                tones.extend(own.iter().zip(around).map(|(&own, &around)| tone(own, around, halo)));
            }
        }
    }
    tones
}
