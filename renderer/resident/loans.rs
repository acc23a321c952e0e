//! What the host has lent for a scene's external meshes and textures. It outlasts any one copy of the scene.

use std::collections::HashMap;
use std::mem::offset_of;
use std::ops::Range;
use std::sync::Arc;

use super::meshes::STRIDES;
use crate::Error;
use crate::gpu::{Buffer, Device, Lease, LentImage, LentMesh, Pipeline, Slice, Uploads};
use crate::scene::{Change, Cursor, DetailVertex, Mesh, MeshId, Scene, SurfaceVertex, TextureId};
use crate::shared::*;

pub struct MeshLoan {
    pub id: MeshId,
    pub counts: [u32; 2],
    pub lent: LentMesh,
    pub _lease: Lease,
}

#[derive(Default)]
pub struct Loans {
    scene: Cursor,
    /// By slot, as the next.
    pub meshes: HashMap<u32, MeshLoan>,
    pub images: HashMap<u32, (TextureId, LentImage, Arc<Lease>)>,
    /// Made with the first loan of a mesh.
    pub repacker: Option<Repacker>,
}

impl Loans {
    /// Ends all loans for another scene.
    pub fn keep_to(&mut self, scene: &Scene) {
        if !std::mem::replace(&mut self.scene, scene.cursor()).same_scene(scene.cursor()) {
            self.meshes.clear();
            self.images.clear();
        }
    }

    /// Ends the loans for what has been removed, or replaced by something that they do not fit.
    pub fn update(&mut self, scene: &Scene, since: Cursor) {
        self.keep_to(scene);
        for slot in scene.changed(Change::Mesh, since) {
            let holds =
                |loan: &MeshLoan| scene.mesh(loan.id).is_some_and(|it| it.is_external() && it.counts() == loan.counts);
            if self.meshes.get(&slot).is_some_and(|loan| !holds(loan)) {
                self.meshes.remove(&slot);
            }
        }
        for slot in scene.changed(Change::Texture, since) {
            if self.images.get(&slot).is_some_and(|&(id, ..)| !scene.texture(id).is_some_and(|it| it.is_external())) {
                self.images.remove(&slot);
            }
        }
    }
}

/// Copies a host's vertices and indices into the renderer's layout.
pub struct Repacker {
    pipeline: Arc<Pipeline>,
    /// The vertex buffers themselves may be larger than a shader can bind.
    scratch: Buffer,
}

impl Repacker {
    /// At the largest stride, these lie within the 128 MiB that every device can bind.
    pub const MOST_ITEMS: u32 = 60_000;

    pub fn new(device: &Arc<Device>, pipeline: Pipeline) -> Result<Self, Error> {
        let scratch = Buffer::storage_for::<DetailVertex>(device, "lent vertices", Self::MOST_ITEMS)?;
        Ok(Self { pipeline: Arc::new(pipeline), scratch })
    }

    /// Fills `to` with some items of one of a mesh's streams.
    pub fn repack(
        &self,
        (mesh, lent): (&Mesh, &LentMesh),
        stream: usize,
        items: Range<u32>,
        to: Slice,
        uploads: &mut Uploads,
    ) {
        let attributes = [
            (0, 0, PACK_POSITION, Some(lent.positions)),
            (1, offset_of!(SurfaceVertex, normal), PACK_DIRECTION, lent.normals),
            (1, offset_of!(SurfaceVertex, uv), PACK_UV, lent.uvs[0]),
            (2, offset_of!(DetailVertex, tangent), PACK_DIRECTION, lent.tangents),
            (2, offset_of!(DetailVertex, second_uv), PACK_UV, lent.uvs[1]),
            (2, offset_of!(DetailVertex, color), PACK_COLOR, lent.colors),
            (3, 0, PACK_INDEX, Some(lent.indices)),
        ];
        let jobs = attributes.into_iter().filter(|&(of, ..)| of == stream).map(|(_, offset, packing, values)| {
            let (from, job) = values.unwrap_or(lent.positions).locate(items.start, items.len() as u32);
            let job = Repacking {
                components: if values.is_some() { job.components } else { 0 },
                packing,
                first_word: offset as u32 / 4,
                words_apart: STRIDES[stream] as u32 / 4,
                last_vertex: mesh.counts()[0] - 1,
                ..job
            };
            (from, job)
        });
        uploads.repack(&self.pipeline, jobs, self.scratch.slice(), to);
    }
}
