//! Meshes and textures: prepared on any thread, and then put in a scene at no cost.

use std::any::Any;
use std::sync::Arc;

use super::pointers::*;
use super::registry::Registry;
use super::status::{LucStatus, Outcome, guard};
use super::values::{LucBool, LucMeshId, LucPrepared, LucScene, LucTextureId};
use crate::scene::{ColorSpace, Mesh, MeshData, Texture, TextureFormat, Topology};

static PREPARED: Registry<Arc<dyn Any + Send + Sync>> = Registry::new("prepared item");

/// The body of a call that prepares something.
pub(super) unsafe fn prepare<T: Any + Send + Sync>(
    out: *mut LucPrepared,
    make: impl FnOnce() -> Outcome<T>,
) -> LucStatus {
    guard(|| Out::new(out, "prepared")?.put(LucPrepared { bits: PREPARED.insert(Arc::new(make()?)) }))
}

impl LucPrepared {
    pub(super) fn get<T: Any + Send + Sync>(self) -> Outcome<Arc<T>> {
        let wrong = |_| LucStatus::BadValue.because(format_args!("what was prepared is no {}", short_name::<T>()));
        Arc::clone(&*PREPARED.share(self.bits)?).downcast().map_err(wrong)
    }

    pub(super) fn optional<T: Any + Send + Sync>(self) -> Outcome<Option<Arc<T>>> {
        (self.bits != 0).then(|| self.get()).transpose()
    }
}

/// What a mesh's indices describe. Lines and points are a pixel wide, cast no shadow, and cost as blending does.
pub type LucTopology = u32;
/// Three for each.
pub const LUC_TOPOLOGY_TRIANGLES: LucTopology = 0;
/// Two for each.
pub const LUC_TOPOLOGY_LINES: LucTopology = 1;
/// One for each.
pub const LUC_TOPOLOGY_POINTS: LucTopology = 2;

/// A mesh. Every array but `positions` may be null, and has one entry a vertex. All are copied.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucMeshData {
    /// The struct's size in bytes.
    pub size: usize,
    /// Up to 2 to the 28th.
    pub vertex_count: usize,
    /// 3 floats each, in the node's space.
    pub positions: *const f32,
    /// 3 floats each. Without them, each triangle is flat.
    pub normals: *const f32,
    /// 4 floats each: the direction of +U, and the sign that makes cross(normal, tangent) point up the image. Without
    /// them, they are made from the first UV set.
    pub tangents: *const f32,
    /// The two UV sets, 2 floats each; (0, 0) is a texture's top left corner.
    pub uvs: [*const f32; 2],
    /// 4 floats each: linear colour and alpha, which multiply the base colour.
    pub colors: *const f32,
    /// Without them, the vertices are taken in order.
    pub indices: *const u32,
    /// How many there are.
    pub index_count: usize,
    /// From its front, a triangle is counter-clockwise in a right-handed world and clockwise in a left-handed one.
    /// True is for the other habit. Default: false.
    pub reverse_winding: LucBool,
    /// Lines and points with no normals need an unlit material. Default: triangles.
    pub topology: LucTopology,
}

impl Default for LucMeshData {
    fn default() -> Self {
        Self { size: size_of::<Self>(), ..zeroed() }
    }
}

impl LucMeshData {
    pub(super) unsafe fn data(&self) -> Outcome<MeshData> {
        if self.vertex_count.max(self.index_count) > 1 << 28 {
            return Err(LucStatus::TooLarge.because("a mesh has at most 2^28 vertices and as many indices"));
        }
        let count = |floats: *const f32| if floats.is_null() { 0 } else { self.vertex_count };
        let mut data = MeshData {
            positions: vectors::<3, _>(self.positions, self.vertex_count, "positions")?,
            normals: vectors::<3, _>(self.normals, count(self.normals), "normals")?,
            tangents: vectors::<4, _>(self.tangents, count(self.tangents), "tangents")?,
            uvs: [
                vectors::<2, _>(self.uvs[0], count(self.uvs[0]), "uvs")?,
                vectors::<2, _>(self.uvs[1], count(self.uvs[1]), "uvs")?,
            ],
            colors: vectors::<4, _>(self.colors, count(self.colors), "colors")?,
            indices: slice(self.indices, self.index_count, "indices")?.to_vec(),
            topology: choose(self.topology, &[Topology::Triangles, Topology::Lines, Topology::Points], "topology")?,
            ..MeshData::default()
        };
        if self.reverse_winding != 0 {
            data.reverse_winding();
        }
        Ok(data)
    }
}

/// How a texture's texels are stored. A device without `textureCompressionBC` gets blocks decoded as they are uploaded.
pub type LucTextureFormat = u32;
/// Red, green, blue and alpha, a byte each.
pub const LUC_FORMAT_RGBA8: LucTextureFormat = 0;
/// Colour and one bit of alpha.
pub const LUC_FORMAT_BC1: LucTextureFormat = 1;
/// Colour and alpha.
pub const LUC_FORMAT_BC3: LucTextureFormat = 2;
/// Linear red alone.
pub const LUC_FORMAT_BC4: LucTextureFormat = 3;
/// Linear red and green, for normals.
pub const LUC_FORMAT_BC5: LucTextureFormat = 4;
/// Colour and alpha at high quality.
pub const LUC_FORMAT_BC7: LucTextureFormat = 5;

/// An image, top row first, which is copied.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucTextureData {
    /// The struct's size in bytes.
    pub size: usize,
    /// One mipmap or more, largest first, with no gaps.
    pub texels: *const u8,
    /// How many bytes there are.
    pub byte_count: usize,
    /// In texels, from 1 to 16,384.
    pub width: u32,
    /// In texels, from 1 to 16,384.
    pub height: u32,
    /// True for colours, and false for normals, roughness and occlusion. Default: true.
    pub srgb: LucBool,
    /// Whether RGBA of one mipmap gets the others made, which take a third more memory. Default: true.
    pub make_mipmaps: LucBool,
    /// If above 0, the same share of each mipmap that is made passes this alpha, so leaves stay as dense. Default: 0.
    pub alpha_cutoff: f32,
    /// Default: `LUC_FORMAT_RGBA8`.
    pub format: LucTextureFormat,
}

impl Default for LucTextureData {
    fn default() -> Self {
        Self { size: size_of::<Self>(), srgb: 1, make_mipmaps: 1, ..zeroed() }
    }
}

versioned!(LucMeshData, LucTextureData);

/// Sets a struct of `size` bytes to the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_mesh_data_init(data: *mut LucMeshData, size: usize) -> LucStatus {
    guard(|| init(data, size, Default::default()))
}

/// Checks a mesh and orders it for drawing, on any thread. Costs n log n in triangles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_mesh_prepare(data: *const LucMeshData, prepared: *mut LucPrepared) -> LucStatus {
    prepare(prepared, || Ok(Mesh::new(read_versioned(data, "data")?.data()?)?))
}

/// Sets a struct of `size` bytes to the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_texture_data_init(data: *mut LucTextureData, size: usize) -> LucStatus {
    guard(|| init(data, size, Default::default()))
}

/// Copies a texture and makes its mipmaps, on any thread. Costs n in texels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_texture_prepare(data: *const LucTextureData, prepared: *mut LucPrepared) -> LucStatus {
    prepare(prepared, || {
        let it = read_versioned(data, "data")?;
        let format = {
            use TextureFormat::*;
            choose(it.format, &[Rgba8, Bc1, Bc3, Bc4, Bc5, Bc7], "texture format")?
        };
        if it.width.max(it.height) > Texture::MAX_SIDE {
            return Err(LucStatus::TooLarge.because("a texture's side must be at most 16384"));
        }
        let (mut rest, mut levels) = (slice(it.texels, it.byte_count, "texels")?, Vec::new());
        while !rest.is_empty() {
            let size = [it.width, it.height].map(|side| side.unbounded_shr(levels.len() as u32));
            let level = rest.split_off(..format.bytes_for(size.map(|side| side.max(1)))).filter(|_| size != [0; 2]);
            levels.push(
                level.ok_or_else(|| LucStatus::BadValue.because("`byte_count` is not that of whole mipmaps"))?.to_vec(),
            );
        }
        let makes_mipmaps = it.make_mipmaps != 0 && levels.len() == 1 && format == TextureFormat::Rgba8;
        let space = if it.srgb != 0 { ColorSpace::Srgb } else { ColorSpace::Linear };
        let mut texture = Texture::compressed(it.width, it.height, format, levels, space)?;
        if makes_mipmaps {
            texture = texture.with_cutout_mipmaps(it.alpha_cutoff);
        }
        Ok(texture)
    })
}

/// Lets go of what was prepared. Scenes that use it share it, and keep it for as long as they need.
#[unsafe(no_mangle)]
pub extern "C" fn luc_prepared_destroy(prepared: LucPrepared) -> LucStatus {
    guard(|| PREPARED.remove(prepared.bits))
}

/// Adds a prepared mesh, which any number of objects can use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_mesh_add(scene: LucScene, prepared: LucPrepared, id: *mut LucMeshId) -> LucStatus {
    guard(|| Out::new(id, "id")?.put(scene.edit(|scene| prepared.get::<Mesh>().map(|it| scene.add_mesh(it)))?.into()))
}

/// Replaces a mesh in every object that uses it.
#[unsafe(no_mangle)]
pub extern "C" fn luc_mesh_replace(scene: LucScene, id: LucMeshId, prepared: LucPrepared) -> LucStatus {
    guard(|| prepared.get::<Mesh>().and_then(|it| scene.edit(|scene| scene.replace_mesh(id.id(), it))))
}

/// Removes a mesh. Parts that use it are no longer drawn.
#[unsafe(no_mangle)]
pub extern "C" fn luc_mesh_remove(scene: LucScene, id: LucMeshId) -> LucStatus {
    guard(|| scene.edit(|scene| scene.remove_mesh(id.id()).map(drop)))
}

/// Adds a prepared texture, which any number of materials can use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_texture_add(scene: LucScene, prepared: LucPrepared, id: *mut LucTextureId) -> LucStatus {
    guard(|| {
        Out::new(id, "id")?.put(scene.edit(|scene| prepared.get::<Texture>().map(|it| scene.add_texture(it)))?.into())
    })
}

/// Replaces a texture in every material that uses it.
#[unsafe(no_mangle)]
pub extern "C" fn luc_texture_replace(scene: LucScene, id: LucTextureId, prepared: LucPrepared) -> LucStatus {
    guard(|| prepared.get::<Texture>().and_then(|it| scene.edit(|scene| scene.replace_texture(id.id(), it))))
}

/// Removes a texture. Materials that use it are drawn as if they had none there.
#[unsafe(no_mangle)]
pub extern "C" fn luc_texture_remove(scene: LucScene, id: LucTextureId) -> LucStatus {
    guard(|| scene.edit(|scene| scene.remove_texture(id.id()).map(drop)))
}
