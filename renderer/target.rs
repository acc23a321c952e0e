//! Where a view's picture goes.

use ash::vk::{self, Format, ImageLayout};

/// A host's image that takes a view's picture. The rest of the image is left as it is.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// It needs `COLOR_ATTACHMENT` usage, one mipmap, one layer and one sample.
    pub image: vk::Image,
    /// A 2D view of it.
    pub view: vk::ImageView,
    /// The view's format. A float format gets linear values, and any other gets sRGB.
    pub format: Format,
    /// Where the picture's top left corner goes, in pixels.
    pub offset: [u32; 2],
    /// The layout that it is in; `UNDEFINED` if its contents do not matter.
    pub layout_in: ImageLayout,
    /// The layout to leave it in. Both transitions wait for, and hold back, all commands.
    pub layout_out: ImageLayout,
}
