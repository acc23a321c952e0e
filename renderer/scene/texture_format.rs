//! How a texture's texels are stored.

/// How a texture's texels are stored. A block is 4x4 texels, and blocks go row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureFormat {
    /// Red, green, blue and alpha, a byte each.
    Rgba8,
    /// Colour and one bit of alpha, in 8 bytes a block.
    Bc1,
    /// Colour and alpha, in 16 bytes a block.
    Bc3,
    /// Linear red alone, in 8 bytes a block: for occlusion.
    Bc4,
    /// Linear red and green, in 16 bytes a block: for normals, whose Z follows from them.
    Bc5,
    /// Colour and alpha at high quality, in 16 bytes a block.
    Bc7,
}

impl TextureFormat {
    /// The bytes that a mipmap of that width and height takes.
    pub fn bytes_for(self, size: [u32; 2]) -> usize {
        let [across, down] = size.map(|side| side.div_ceil(self.block_side()) as usize);
        across * down * self.block_bytes()
    }

    pub(crate) fn block_side(self) -> u32 {
        if self == Self::Rgba8 { 1 } else { 4 }
    }

    pub(super) fn block_bytes(self) -> usize {
        match self {
            Self::Rgba8 => 4,
            Self::Bc1 | Self::Bc4 => 8,
            Self::Bc3 | Self::Bc5 | Self::Bc7 => 16,
        }
    }

    /// A block's texels as a device reads them, row by row.
    pub(super) fn decode(self, block: &[u8]) -> [[u8; 4]; 16] {
        let (mut texels, mut channels) = ([[0, 0, 0, 255]; 16], [0; 32]);
        match self {
            Self::Rgba8 => texels[0].copy_from_slice(block),
            Self::Bc1 => bcdec_rs::bc1(block, texels.as_flattened_mut(), 16),
            Self::Bc3 => bcdec_rs::bc3(block, texels.as_flattened_mut(), 16),
            Self::Bc7 => bcdec_rs::bc7(block, texels.as_flattened_mut(), 16),
            Self::Bc4 => {
                bcdec_rs::bc4(block, &mut channels, 4, false);
                texels.iter_mut().zip(channels).for_each(|(texel, red)| texel[0] = red);
            }
            Self::Bc5 => {
                bcdec_rs::bc5(block, &mut channels, 8, false);
                texels.iter_mut().zip(channels.chunks(2)).for_each(|(texel, pair)| texel[..2].copy_from_slice(pair));
            }
        }
        texels
    }
}
