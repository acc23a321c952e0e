//! Meshes and textures that live in the host's buffers and images, and when assets are resident.

use ash::vk::Handle;

use super::assets::prepare;
use super::pointers::*;
use super::registry::Registry;
use super::status::{LucStatus, Outcome, guard};
use super::values::*;
use super::vulkan::*;
use crate::gpu::{LentImage, LentMesh, LentValues, Loan};
use crate::scene::{Aabb, ExternalMesh, Mesh, Scene, Texture};
use crate::{Error, Renderer};

static LOANS: Registry<Loan> = Registry::new("loan");

/// A run of values in a host's buffer, which has storage usage. A null buffer is none.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LucLentValues {
    /// The buffer.
    pub buffer: VkBuffer,
    /// Where the first value is, in bytes: a multiple of a component's size.
    pub offset: u64,
    /// From one value to the next, in bytes: a multiple of a component's size, up to 2048.
    pub stride: u32,
    /// For indices, `R16_UINT` or `R32_UINT`. For the rest, two to four components in RGBA order, of 32-bit `SFLOAT`,
    /// 16-bit `SFLOAT`, `SNORM` or `UNORM`, or 8-bit `SNORM` or `UNORM`.
    pub format: VkFormat,
}

impl LucLentValues {
    fn lent(self) -> Option<LentValues> {
        let Self { buffer, offset, stride, format } = self;
        (!buffer.is_null()).then_some(LentValues { buffer, offset, stride, format })
    }
}

/// Where an external mesh's triangles are. All but `size` is zero by default, and all but two may stay so.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LucLentMesh {
    /// The struct's size in bytes.
    pub size: usize,
    /// In the node's space.
    pub positions: LucLentValues,
    /// Three for each triangle.
    pub indices: LucLentValues,
    /// Without them, each triangle is flat.
    pub normals: LucLentValues,
    /// A normal texture needs them.
    pub tangents: LucLentValues,
    /// The two UV sets.
    pub uvs: [LucLentValues; 2],
    /// Linear colour and alpha.
    pub colors: LucLentValues,
}

versioned!(LucLentMesh);

/// Prepares a mesh that is drawn from what `luc_renderer_lend_mesh` gives. It is culled whole, and blocks no query.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_mesh_prepare_external(
    vertex_count: u32,
    index_count: u32,
    bounds: *const LucBounds,
    has_colors: LucBool,
    prepared: *mut LucPrepared,
) -> LucStatus {
    prepare(prepared, || {
        let LucBounds { low, high } = read(bounds, "bounds")?;
        let (bounds, has_colors) = (Aabb { min: low.into(), max: high.into() }, has_colors != 0);
        Ok(Mesh::external(ExternalMesh { vertices: vertex_count, indices: index_count, bounds, has_colors })?)
    })
}

/// Prepares a texture that shows what `luc_renderer_lend_image` gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_texture_prepare_external(prepared: *mut LucPrepared) -> LucStatus {
    prepare(prepared, || Ok(Texture::external()))
}

unsafe fn lend(
    (renderer, scene): (&mut Renderer, LucScene),
    loan: *mut LucLoan,
    lend: impl FnOnce(&mut Renderer, &mut Scene) -> Result<Loan, Error>,
) -> Outcome {
    Out::new(loan, "loan")?.put(LucLoan { bits: LOANS.insert(scene.edit(|scene| lend(renderer, scene))?) })
}

/// Gives an external mesh its vertices, between frames. Call it again when they have changed.
///
/// The next frames copy them on the device, into 52 bytes a vertex. The buffers must stay until the loan is free. It
/// ends when the mesh is lent anew or removed, and when the renderer turns to another scene or is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_renderer_lend_mesh(
    renderer: LucRenderer,
    scene: LucScene,
    id: LucMeshId,
    mesh: *const LucLentMesh,
    loan: *mut LucLoan,
) -> LucStatus {
    renderer.between_frames(|renderer| {
        let it = read_versioned(mesh, "mesh")?;
        let absent = || LucStatus::BadPointer.because("the buffer of `positions` or of `indices` is null");
        let (positions, indices) = it.positions.lent().zip(it.indices.lent()).ok_or_else(absent)?;
        let [normals, tangents, colors] = [it.normals, it.tangents, it.colors].map(LucLentValues::lent);
        let lent = LentMesh { positions, indices, normals, tangents, uvs: it.uvs.map(LucLentValues::lent), colors };
        lend((renderer, scene), loan, |renderer, scene| renderer.lend_mesh(scene, id.id(), &lent))
    })
}

/// Gives an external texture a 2D view that can be sampled, between frames. Nothing is copied.
///
/// The image is in `layout` whenever a frame runs, until the loan is free. That ends as a mesh's does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_renderer_lend_image(
    renderer: LucRenderer,
    scene: LucScene,
    id: LucTextureId,
    view: VkImageView,
    layout: VkImageLayout,
    loan: *mut LucLoan,
) -> LucStatus {
    renderer.between_frames(|renderer| {
        if view.is_null() {
            return Err(LucStatus::BadPointer.because("`view` is null"));
        }
        lend((renderer, scene), loan, |renderer, scene| {
            renderer.lend_image(scene, id.id(), &LentImage { view, layout })
        })
    })
}

/// Whether a loan has ended, and every frame that could read it has retired.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_loan_is_free(loan: LucLoan, is_free: *mut LucBool) -> LucStatus {
    guard(|| Out::new(is_free, "is_free")?.put(LOANS.share(loan.bits)?.is_free().into()))
}

/// Lets go of the handle. That does not end the loan.
#[unsafe(no_mangle)]
pub extern "C" fn luc_loan_destroy(loan: LucLoan) -> LucStatus {
    guard(|| LOANS.remove(loan.bits))
}

/// Whether a mesh was on the device in the last frame. A part is drawn once its mesh and its textures are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_renderer_is_mesh_resident(
    renderer: LucRenderer,
    id: LucMeshId,
    is_resident: *mut LucBool,
) -> LucStatus {
    renderer
        .between_frames(|renderer| Out::new(is_resident, "is_resident")?.put(renderer.is_mesh_resident(id.id()).into()))
}

/// The same of a texture.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_renderer_is_texture_resident(
    renderer: LucRenderer,
    id: LucTextureId,
    is_resident: *mut LucBool,
) -> LucStatus {
    renderer.between_frames(|renderer| {
        Out::new(is_resident, "is_resident")?.put(renderer.is_texture_resident(id.id()).into())
    })
}
