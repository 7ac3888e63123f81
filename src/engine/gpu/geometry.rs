//! How slots are laid out over textures, and what they cost.

use super::Shape;
use super::layout::Tile;
use super::shape::Method;
use minijinja::{Value, context};

/// Below the smallest limit that drivers put on one allocation.
const BANK_BYTES: usize = 1800 << 20;
const MOST_BANKS: u32 = 32;

/// The constants of `shaders/atlas.wgsl`.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    pub texels: usize,
    pub height: usize,
    pub planes: usize,
    /// Slots across a layer, rows of slots in a layer, and layers in a bank.
    pub columns: usize,
    pub rows: usize,
    pub layers: usize,
    pub banks: usize,
}

impl Geometry {
    pub fn new(limits: &wgpu::Limits, shape: &Shape, planes: usize, slots: usize) -> Geometry {
        let texels = shape.texels as usize;
        let height = shape.height as usize;
        let side = limits.max_texture_dimension_2d.min(8192) as usize;
        let widest = match shape.method {
            // A software adapter stores rows one after another, so a layer one workgroup wide reads as a plain stream.
            Method::Strip { workgroup, .. } => workgroup.clamp(8, 64) as usize,
            Method::Block { .. } | Method::Range { .. } => 32,
        };
        let columns = 1 << (side / 2 / (texels * planes)).clamp(1, widest).ilog2();
        let rows = (side / height).max(1);
        let layers = (BANK_BYTES / (columns * rows * texels * height * planes * 16))
            .clamp(1, limits.max_texture_array_layers as usize);
        Geometry { texels, height, planes, columns, rows, layers, banks: slots.div_ceil(columns * rows * layers) }
    }

    /// The 32-bit words in one tile.
    pub fn tile_words(&self) -> usize {
        self.planes * self.height * self.texels * 4
    }

    /// How many of `Piece` in `shaders/atlas.wgsl` a tile has.
    pub fn pieces(&self) -> usize {
        self.height / 32 * self.texels
    }

    pub fn piece_bytes(&self) -> usize {
        12 * self.pieces()
    }

    /// What a slot takes in both textures, and in the tables on the device and the host.
    pub fn slot_bytes(&self) -> usize {
        8 * self.tile_words() + self.piece_bytes() + 160
    }

    /// The most slots that shaders can be given.
    pub fn most_slots(&self, limits: &wgpu::Limits, largest_binding: usize) -> usize {
        let banks = limits.max_storage_textures_per_shader_stage.min(limits.max_sampled_textures_per_shader_stage);
        let in_textures = banks.min(MOST_BANKS) as usize * self.columns * self.rows * self.layers;
        in_textures.min(largest_binding / self.piece_bytes().max(size_of::<Tile>()))
    }

    /// The values for a shader that includes the atlas.
    pub fn values(&self, more: Value) -> Value {
        let Geometry { texels, height, planes, columns, rows, layers, banks } = self;
        context! { texels, height, planes, columns, rows, layers, banks, ..more }
    }
}
