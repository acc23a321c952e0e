//! What instances must agree on to share a draw call: pipeline, textures, faces and order.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk;
use bytemuck::Zeroable;
use glam::Vec4;

use super::{Assets, Numbers, slot_entry};
use crate::Error;
use crate::gpu::{Commands, Device, SamplerState};
use crate::scene::{Filter, Material, Mesh, NodeId, Object, Sampler, Scene, TextureId, Topology, Wrap};
use crate::shaders::{MaterialShader, Shaders};
use crate::shared::*;

/// Which G-buffer shader draws a batch. Each does all that the ones before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Detail {
    /// At most a base colour texture, on the first UV set.
    Plain,
    Detailed,
    Masked,
    Emissive,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Batch {
    /// Queue and priority.
    pub order: (u8, u16),
    pub detail: Detail,
    /// Whether its shadow has holes.
    pub masked: bool,
    /// Whether it is drawn after the resolve, and not in the G-buffer.
    pub blended: bool,
    pub topology: Topology,
    /// Whether the host draws it.
    pub hosted: bool,
    pub double_sided: bool,
    pub mirrored: bool,
    /// Its back faces add nothing to a shadow map that sees it from outside.
    pub solid: bool,
    /// The node whose secondary view takes the place of the emissive texture.
    pub picture: Option<NodeId>,
    custom: Option<MaterialShader>,
    /// Whether custom code decides its shadow, and whether that changes with time.
    pub is_shaped: bool,
    pub is_animated: bool,
    textures: [Option<(TextureId, vk::Sampler)>; TEXTURE_COUNT as usize],
    /// A `TextureUse` as bits, which can be hashed.
    texture_use: [u32; size_of::<TextureUse>() / 4],
}

impl Batch {
    pub fn new(
        device: &Arc<Device>,
        scene: &Scene,
        (node, object): (NodeId, &Object),
        mesh: &Mesh,
        material: &Material,
        mirrored: bool,
    ) -> Result<Self, Error> {
        let hosted = object.drawn_by_host;
        let material = if hosted { &Material::DEFAULT } else { material };
        let (mut textures, texture_use) = ([None; TEXTURE_COUNT as usize], texture_use(scene, material));
        for (which, used) in material.drawn_textures(scene).into_iter().enumerate() {
            let Some(used) = used else { continue };
            textures[which] = Some((used.texture, device.sampler(sampler_state(used.sampler))?));
        }
        let custom = material.custom.as_ref().map(|custom| custom.shader.clone());
        custom.iter().try_for_each(|shader| device.add_material(&shader.modules))?;
        let (is_shaped, is_animated) = material.shaping_code().map_or((false, false), |code| (true, code.animated));
        let masked = material.is_masked();
        let picture = object.secondary.is_some().then_some(node);
        let detail = if material.varies_emission(scene) || picture.is_some() {
            Detail::Emissive
        } else if masked {
            Detail::Masked
        } else if custom.is_some()
            || mesh.has_colors
            || texture_use.present > 1 << TEXTURE_BASE_COLOR
            || texture_use.second_uv != 0
        {
            Detail::Detailed
        } else {
            Detail::Plain
        };
        let (order, double_sided, texture_use) =
            ((object.queue, object.priority), material.double_sided, bytemuck::cast(texture_use));
        let topology = if hosted { Topology::Triangles } else { mesh.topology() };
        let blended = topology != Topology::Triangles || material.is_blended() && picture.is_none();
        let solid = mesh.is_solid && !masked && !double_sided && !is_shaped;
        Ok(Self {
            order,
            detail,
            masked,
            blended,
            topology,
            hosted,
            solid,
            double_sided,
            mirrored,
            picture,
            custom,
            is_shaped,
            is_animated,
            textures,
            texture_use,
        })
    }

    pub fn texture_use(&self) -> TextureUse {
        bytemuck::cast(self.texture_use)
    }

    pub fn is_resident(&self, assets: &Assets) -> bool {
        self.textures.iter().flatten().all(|&(id, _)| assets.texture(id).is_some())
    }

    /// Also has the pipelines that follow run its custom code.
    pub fn bind_textures(&self, commands: &mut Commands, assets: &Assets, any_sampler: vk::Sampler) {
        commands.material = self.custom.as_ref().map(|shader| shader.modules.clone());
        for (used, binding) in self.textures.iter().zip(BIND_TEXTURES..) {
            let used = used.and_then(|(id, sampler)| Some((assets.texture(id)?, sampler)));
            let (image, sampler) = used.unwrap_or((&assets.placeholder, any_sampler));
            commands.bind_texture(binding, image, sampler);
        }
    }
}

pub(super) fn texture_use(scene: &Scene, material: &Material) -> TextureUse {
    let mut all = TextureUse::zeroed();
    for (which, used) in material.drawn_textures(scene).into_iter().enumerate() {
        let Some(used) = used else { continue };
        all.linear[which] = Vec4::from_array(used.transform.matrix2.to_cols_array());
        all.offset[which] = used.transform.translation;
        all.present |= 1 << which;
        all.second_uv |= u32::from(used.uv_set) << which;
    }
    all
}

fn sampler_state(sampler: Sampler) -> SamplerState {
    let filter = |filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let mipmaps =
        |filter| if filter == Filter::Linear { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST };
    let wrap = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    SamplerState {
        magnify: filter(sampler.magnify),
        minify: filter(sampler.minify),
        mipmaps: sampler.mipmaps.map(mipmaps),
        wrap,
        bias: 0,
    }
}

/// The batches in use, each with a small number.
#[derive(Default)]
pub struct Batches {
    numbers_of: HashMap<Batch, u32>,
    /// Each batch, and how many parts use it.
    entries: Vec<Option<(Batch, u32)>>,
    numbers: Numbers,
    /// How many blended parts have each topology.
    blended: [u32; 3],
    /// The numbers of those with custom code.
    custom: Vec<u32>,
}

impl Batches {
    pub fn get(&self, number: u32) -> &Batch {
        &self.entries[number as usize].as_ref().expect("a chunk's batch is in use").0
    }

    /// The topologies of the blended batches.
    pub fn blended_topologies(&self) -> impl Iterator<Item = Topology> {
        Topology::ALL.into_iter().filter(|&topology| self.blended[topology as usize] > 0)
    }

    pub fn any_animated(&self) -> bool {
        self.custom.iter().any(|&number| self.get(number).is_animated)
    }

    /// Blended surfaces are lit by their material's own modules.
    pub fn check_light_function(&self, shaders: &Shaders) -> Result<(), Error> {
        let blended = self.custom.iter().map(|&number| self.get(number)).filter(|batch| batch.blended);
        let agree = blended.flat_map(|batch| &batch.custom).all(|material| shaders.lights_like(material));
        if agree { Ok(()) } else { Err(Error::OtherLightFunction) }
    }

    /// The batch's number. Each call needs a `release`.
    pub fn acquire(&mut self, batch: Batch) -> u32 {
        self.blended[batch.topology as usize] += u32::from(batch.blended);
        let number = *self.numbers_of.entry(batch.clone()).or_insert_with(|| {
            let number = self.numbers.take();
            self.custom.extend(batch.custom.is_some().then_some(number));
            number
        });
        slot_entry(&mut self.entries, number).get_or_insert((batch, 0)).1 += 1;
        number
    }

    pub fn release(&mut self, number: u32) {
        let &Batch { topology, blended, .. } = self.get(number);
        self.blended[topology as usize] -= u32::from(blended);
        let last_use = |(_, count): &mut (Batch, u32)| {
            *count -= 1;
            *count == 0
        };
        if let Some((batch, _)) = self.entries[number as usize].take_if(last_use) {
            self.numbers_of.remove(&batch);
            self.custom.retain(|&other| other != number);
            self.numbers.give_back(number);
        }
    }
}
