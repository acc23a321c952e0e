//! One record for each combination of material, light mask and scopes in use. The G-buffer holds its index.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use smallvec::SmallVec;

use super::batches::texture_use;
use super::{Numbers, slot_entry};
use crate::Error;
use crate::gpu::{Device, Table, WordPool};
use crate::scene::{AlphaMode, Change, Cursor, Material, MaterialId, NodeId, Object, Scene, Shading};
use crate::shared::*;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Rules {
    light_mask: u32,
    receive_shadows: bool,
    is_terrain: bool,
    is_hosted: bool,
    /// The bits of the tint of the secondary view that it shows.
    picture_tint: Option<[u32; 3]>,
    /// The slots of the listed nodes above the object, nearest first.
    scopes: SmallVec<[u32; 4]>,
}

pub struct Surfaces {
    pub table: Table<Surface>,
    /// By material, so that editing one finds its records.
    indices: BTreeMap<MaterialId, BTreeMap<Rules, u32>>,
    /// Each record's key, and how many parts use it.
    users: Vec<Option<(MaterialId, Rules, u32)>>,
    /// Each record's words: its scopes, and what custom code reads.
    runs: Vec<Range<u32>>,
    scratch: Vec<u32>,
    numbers: Numbers,
    classic_count: u32,
}

impl Surfaces {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        // In the G-buffer, index 0 means that there is no record to read.
        let numbers = Numbers { count: 1, free: Vec::new() };
        Ok(Self {
            table: Table::storage(device, "surfaces")?,
            indices: BTreeMap::new(),
            users: Vec::new(),
            runs: Vec::new(),
            scratch: Vec::new(),
            numbers,
            classic_count: 0,
        })
    }

    pub fn has_classic(&self) -> bool {
        self.classic_count > 0
    }

    /// Rewrites the records of edited materials.
    pub fn update(&mut self, scene: &Scene, since: Cursor, words: &mut WordPool) -> Result<(), Error> {
        for slot in scene.changed(Change::Material, since) {
            // By slot, since a removed material has records too. Handles sort by slot, and generations start at 1.
            let Some(first) = thunderdome::Index::from_bits(1 << 32 | u64::from(slot)) else { continue };
            let in_slot = self.indices.range(MaterialId(first)..).take_while(|(id, _)| id.slot() == slot);
            for (material, (rules, &index)) in in_slot.flat_map(|(&id, all)| all.iter().map(move |one| (id, one))) {
                let run = &mut self.runs[index as usize];
                *run = words.replace(run.clone(), words_of(&mut self.scratch, scene, material, rules))?;
                let new = record(scene, material, rules, run.start);
                self.classic_count = self.classic_count + is_classic(&new) - is_classic(self.table.get(index));
                self.table.set(index, new);
            }
        }
        Ok(())
    }

    /// The record for one part of an object. Each call needs a `release`.
    pub fn acquire(
        &mut self,
        scene: &Scene,
        node: NodeId,
        object: &Object,
        material: MaterialId,
        words: &mut WordPool,
    ) -> Result<u32, Error> {
        let scopes = scene.listed_ancestry(node).map(NodeId::slot).collect();
        let rules = Rules {
            light_mask: object.light_mask,
            receive_shadows: object.receive_shadows,
            is_terrain: object.queue == Object::TERRAIN_QUEUE,
            is_hosted: object.drawn_by_host,
            picture_tint: object.secondary.as_ref().map(|view| bytemuck::cast(view.tint)),
            scopes,
        };
        let indices = self.indices.entry(material).or_default();
        if let Some(&index) = indices.get(&rules) {
            self.users[index as usize].iter_mut().for_each(|(_, _, count)| *count += 1);
            return Ok(index);
        }
        let index = self.numbers.take();
        Error::check_limit(
            "combinations of material, light mask and scope",
            index.into(),
            (1 << SURFACE_INDEX_BITS) - 1,
        )?;
        let run = words.replace(0..0, words_of(&mut self.scratch, scene, material, &rules))?;
        let new = record(scene, material, &rules, run.start);
        *slot_entry(&mut self.runs, index) = run;
        self.classic_count += is_classic(&new);
        self.table.set(index, new);
        indices.insert(rules.clone(), index);
        *slot_entry(&mut self.users, index) = Some((material, rules, 1));
        Ok(index)
    }

    pub fn release(&mut self, index: u32, words: &mut WordPool) -> Result<(), Error> {
        let last_use = |(_, _, count): &mut (MaterialId, Rules, u32)| {
            *count -= 1;
            *count == 0
        };
        let Some((material, rules, _)) = self.users[index as usize].take_if(last_use) else { return Ok(()) };
        let indices = self.indices.entry(material).or_default();
        indices.remove(&rules);
        if indices.is_empty() {
            self.indices.remove(&material);
        }
        self.classic_count -= is_classic(self.table.get(index));
        self.numbers.give_back(index);
        words.replace(self.runs[index as usize].clone(), &[]).map(drop)
    }
}

const _: () = {
    assert!(std::mem::offset_of!(TextureUse, offset) == 4 * CUSTOM_UV_OFFSET as usize);
    assert!(std::mem::offset_of!(TextureUse, present) == 4 * CUSTOM_PRESENT_TEXTURES as usize);
    assert!(size_of::<TextureUse>() == 4 * CUSTOM_REACH as usize);
};

fn words_of<'a>(words: &'a mut Vec<u32>, scene: &Scene, material: MaterialId, rules: &Rules) -> &'a [u32] {
    words.clear();
    words.extend(&rules.scopes);
    if let Some(material) = scene.material(material)
        && let Some(custom) = &material.custom
    {
        words.extend(bytemuck::cast_slice::<_, u32>(&[texture_use(scene, material)]));
        words.extend([custom.reach.to_bits(), custom.animated.into(), custom.parameters.len() as u32]);
        words.extend(bytemuck::cast_slice::<_, u32>(&custom.parameters));
    }
    words
}

fn is_classic(surface: &Surface) -> u32 {
    u32::from(surface.flags & SURFACE_CLASSIC != 0)
}

fn record(scene: &Scene, material: MaterialId, rules: &Rules, first_scope: u32) -> Surface {
    let material = scene.material(material).unwrap_or(&Material::DEFAULT);
    let (kind, metallic, roughness, specular, shininess) = match material.shading {
        Shading::Physical { metallic, roughness } => (0, metallic, roughness, Vec3::ZERO, 0.0),
        Shading::Classic { shininess: 0.0, .. } => (SURFACE_CLASSIC, 0.0, 1.0, Vec3::ZERO, 1.0),
        Shading::Classic { specular, shininess } => (SURFACE_CLASSIC, 0.0, 1.0, specular, shininess),
        Shading::Unlit => (SURFACE_UNLIT, 0.0, 1.0, Vec3::ZERO, 0.0),
    };
    let color_scale = material.base_color.truncate().max_element().max(1.0);
    let light_mask = if kind == SURFACE_UNLIT { 0 } else { rules.light_mask };
    let emissive_texture = material.varies_emission(scene) && !rules.is_hosted || rules.picture_tint.is_some();
    let flag = |holds: bool, flag: u32| if holds { flag } else { 0 };

    let mut flags =
        kind | flag(material.ambient.is_some(), SURFACE_OWN_AMBIENT) | flag(emissive_texture, SURFACE_EMISSIVE_TEXTURE);
    flags |= flag(flags != 0 || color_scale > 1.0 || material.emissive != Vec3::ZERO, SURFACE_OWN_COLORS);
    flags |= flag(!rules.receive_shadows, SURFACE_UNSHADOWED) | flag(rules.is_terrain, SURFACE_TERRAIN);
    flags |= flag(rules.picture_tint.is_some(), SURFACE_PICTURE);
    flags |= flag(material.alpha_mode == AlphaMode::Blend, SURFACE_BLENDED);
    let has_transmission_texture = material.drawn_transmission_texture(scene).is_some();
    flags |=
        flag(has_transmission_texture, SURFACE_TRANSMISSION_TEXTURE) | flag(material.is_blended(), SURFACE_SPECIAL);
    let occlusion_strength = if has_transmission_texture { 1.0 } else { material.occlusion_strength };
    flags |= flag(flags != 0 || light_mask != u32::MAX || !rules.scopes.is_empty(), SURFACE_SPECIAL);
    Surface {
        base_color: material.base_color / Vec3::splat(color_scale).extend(1.0),
        factors: Vec4::new(metallic, roughness, material.normal_scale, occlusion_strength),
        emissive: rules.picture_tint.map_or(material.emissive, bytemuck::cast),
        alpha_cutoff: material.alpha_mode.cutoff().unwrap_or(0.0),
        specular,
        shininess,
        ambient: material.ambient.unwrap_or_default(),
        color_scale,
        flags,
        light_mask,
        first_scope,
        scope_count: rules.scopes.len() as u32,
        transmission: material.transmission,
        unused: [0; 3],
    }
}
