//! The scene's lights as shaders read them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{DVec3, Vec3, Vec4};

use super::light_groups::{LightClass, LightGroups, Newcomer};
use super::patterns::Patterns;
use super::{Numbers, slot_entry};
use crate::Error;
use crate::gpu::{Device, Table, WordPool};
use crate::scene::{Change, Cursor, DrawLimits, Light, LightKind, Listing, NodeId, Scene, Spot, Transform};
use crate::shared::*;

/// An infinite range counts as this, whose square is still finite.
const LONGEST_RANGE: f32 = 1e15;
/// Under this, the simple lights' form of the smooth range is off by over 0.1% where the divisor is held at its least.
const SHORTEST_SIMPLE_RANGE: f32 = 0.04;

/// Edits of up to this many lights in a frame allocate nothing.
const KEPT_SCRATCH: usize = 1 << 17;

/// A directional or ambient light. Each view lists those that shine in it.
pub struct Global {
    pub id: NodeId,
    pub record: LightRecord,
}

pub struct Lights {
    /// Point, spot and rect lights. Unused entries have no visibility flags.
    pub records: Table<LightRecord>,
    pub positions: Table<LightPosition>,
    /// It ends at the last light that has a direction.
    pub axes: Table<LightAxes>,
    pub groups: LightGroups,

    /// By node slot.
    pub globals: BTreeMap<u32, Global>,
    /// The local lights that cast shadows, by node slot, each with its index in a view's shadow table.
    pub shadowed: BTreeMap<u32, (NodeId, u32)>,
    /// Each local light's index in the tables, by node slot.
    indices: Vec<Option<u32>>,
    shadow_numbers: Numbers,
    patterns: Patterns,
    /// How many lights need each resolve shader.
    needing: [u32; RESOLVE_IMAGES as usize + 1],
    /// The slots of the lights that an update writes, with their old extra words.
    renewed: Vec<(u32, Range<u32>)>,
    scratch: Vec<u32>,
}

impl Lights {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        Ok(Self {
            records: Table::storage(device, "lights")?,
            positions: Table::storage(device, "light positions")?,
            axes: Table::storage(device, "light axes")?,
            globals: BTreeMap::new(),
            shadowed: BTreeMap::new(),
            indices: Vec::new(),
            groups: LightGroups::default(),

            shadow_numbers: Numbers::default(),
            patterns: Patterns::default(),
            needing: Default::default(),
            renewed: Vec::new(),
            scratch: Vec::new(),
        })
    }

    /// A shown local light's index in the tables.
    pub fn index(&self, slot: u32) -> Option<u32> {
        *self.indices.get(slot as usize)?
    }

    /// One more than the highest shadow index.
    pub fn shadow_count(&self) -> u32 {
        self.shadow_numbers.count
    }

    pub fn resolve_features(&self) -> u32 {
        self.needing.iter().rposition(|&count| count > 0).unwrap_or(0) as u32
    }

    pub fn update(&mut self, scene: &Scene, since: Cursor, words: &mut WordPool) -> Result<(), Error> {
        puffin::profile_function!();
        let mut newcomers = Vec::new();
        for slot in scene.changed(Change::Light, since) {
            newcomers.extend(self.withdraw(scene, slot, words)?);
        }
        self.groups.admit(&mut newcomers, |slot, index| self.indices[slot as usize] = Some(index));
        let capacity = self.groups.capacity();
        Error::check_limit("local lights", capacity.into(), ((1 << ENTRY_INDEX_BITS) - GROUP_SIZE).into())?;
        self.records.grow_to(capacity);
        self.positions.grow_to(capacity);
        while let Some((slot, old_words)) = self.renewed.pop() {
            self.write(scene, slot, old_words, words)?;
        }
        self.renewed.shrink_to(KEPT_SCRATCH);

        scene.changed(Change::Moved, since).for_each(|slot| {
            if let Some((index, world)) = self.index(slot).zip(scene.world_in_slot(slot)) {
                let position = self.positions.edit(index);
                (position.high, position.low) = position_of(world);
                self.groups.touch(index);
            }
        });
        for slot in scene.changed(Change::Turned, since) {
            if let Some((index, world)) = self.index(slot).zip(scene.aim_in_slot(slot)) {
                self.turn(index, &world);
            }
        }
        self.groups.refit(|index| (self.positions.get(index).high, self.positions.get(index).reach));
        Ok(())
    }

    /// Takes a slot's old light out of the counts. It keeps its index while its class stays, or else is returned.
    fn withdraw(&mut self, scene: &Scene, slot: u32, words: &WordPool) -> Result<Option<Newcomer>, Error> {
        let old_index = *slot_entry(&mut self.indices, slot);
        let old =
            old_index.map(|index| *self.records.get(index)).or(self.globals.remove(&slot).map(|global| global.record));
        if let Some(old) = &old {
            self.needing[resolve_features(old)] -= 1;
        }
        if let Some((_, shadow)) = self.shadowed.remove(&slot) {
            self.shadow_numbers.give_back(shadow);
        }
        self.renewed.push((slot, old.map_or(0..0, |old| extra_words(words, old.extra))));

        let local = shown_light(scene, slot).filter(|(_, light)| light.kind.is_local());
        let class = local.map(|(id, light)| class_of(scene, id, light));
        if class == old_index.map(|index| self.groups.class_of(index)) {
            return Ok(None);
        }
        if let Some(index) = self.indices[slot as usize].take() {
            self.groups.release(index);
            self.records.set(index, LightRecord::zeroed());
        }
        let Some(((id, _), class)) = local.zip(class) else { return Ok(None) };
        Ok(Some(Newcomer { position: position_of(&scene.world_transform(id)?).0, class, slot }))
    }

    fn write(&mut self, scene: &Scene, slot: u32, old_words: Range<u32>, words: &mut WordPool) -> Result<(), Error> {
        // A hidden light keeps its pattern, so that blinking uploads nothing.
        let pattern = scene.node_in_slot(slot).and_then(|id| scene.light_pattern(id));
        let pattern_words = self.patterns.assign(slot, pattern, words)?;
        let Some((id, light)) = shown_light(scene, slot) else { return words.replace(old_words, &[]).map(drop) };
        let mut record = record(scene, id, &scene.conventions().in_world_units(light))?;
        // Numbers come back in the order last in, first out, so a light that stays keeps its own.
        let shadow = (light.kind.is_local() && light.cast_shadows).then(|| self.shadow_numbers.take());
        if let Some(shadow) = shadow {
            self.shadowed.insert(slot, (id, shadow));
            record.flags |= LIGHT_SHADOWED;
        }
        write_extra(&mut self.scratch, scene, id, light, shadow, pattern_words);
        record.extra = words.replace(old_words, &self.scratch)?.start;
        self.needing[resolve_features(&record)] += 1;
        let Some(index) = self.index(slot) else {
            self.globals.insert(slot, Global { id, record });
            return Ok(());
        };
        self.records.set(index, record);
        let world = scene.aim(id)?;
        self.turn(index, &world);
        let extent = if let LightKind::Rect { size } = light.kind { size.length() / 2.0 } else { 0.0 };
        let (high, low) = position_of(&world);
        self.positions.set(index, LightPosition { high, reach: record.range + extent, low, unused: 0 });
        self.groups.touch(index);
        Ok(())
    }

    fn turn(&mut self, index: u32, world: &Transform) {
        if self.records.get(index).flags & (LIGHT_SPOT | LIGHT_RECT | LIGHT_PATTERNED) != 0 {
            let up_sign = if world.is_mirrored() { -1.0 } else { 1.0 };
            self.axes.set(index, LightAxes { forward: world.forward(), right: world.right(), up_sign, unused: 0 });
        }
    }
}

fn shown_light(scene: &Scene, slot: u32) -> Option<(NodeId, &Light)> {
    let id = scene.node_in_slot(slot).filter(|&id| scene.is_shown(id))?;
    Some((id, scene.light(id)?))
}

fn class_of(scene: &Scene, id: NodeId, light: &Light) -> LightClass {
    let falloff = light.attenuation;
    let is_simple = light.diffuse == light.specular
        && !light.cast_shadows
        && scene.light_pattern(id).is_none()
        && [falloff.constant, falloff.linear, falloff.quadratic] == [0.0, 0.0, 1.0]
        && falloff.range >= SHORTEST_SIMPLE_RANGE
        && (falloff.smooth_range || falloff.range >= LONGEST_RANGE);
    match light.kind {
        LightKind::Point if is_simple => LightClass::SimplePoint,
        LightKind::Spot(spot) if is_simple && spot.falloff == 2.0 && spot.near_clip == 0.0 => LightClass::SimpleSpot,
        _ => LightClass::General,
    }
}

fn resolve_features(record: &LightRecord) -> usize {
    let needs = [
        (LIGHT_PATTERNED, RESOLVE_IMAGES),
        (LIGHT_RECT, RESOLVE_RECTS),
        (LIGHT_SHADOWED, RESOLVE_LOCAL_SHADOWS),
        (LIGHT_SCOPED | LIGHT_INTRICATE, RESOLVE_SCOPES_AND_CLASSIC),
    ];
    needs.into_iter().find(|(flag, _)| record.flags & flag != 0).map_or(RESOLVE_PLAIN, |(_, features)| features)
        as usize
}

#[inline]
fn position_of(world: &Transform) -> (Vec3, Vec3) {
    split(if world.translation.length_squared() < 1e34 { world.translation } else { DVec3::splat(1e17) })
}

fn record(scene: &Scene, id: NodeId, light: &Light) -> Result<LightRecord, Error> {
    let flag = |holds: bool, flag: u32| if holds { flag } else { 0 };
    let (kind, shape) = match light.kind {
        LightKind::Spot(spot) => {
            (LIGHT_SPOT | flag(![0.0, 1.0, 2.0].contains(&spot.falloff), LIGHT_ANY_FALLOFF), cone(spot))
        }
        LightKind::Rect { size } => (LIGHT_RECT, (size / 2.0).extend(0.0).extend(0.0)),
        LightKind::Ambient => (LIGHT_AMBIENT, Vec4::ZERO),
        LightKind::Point | LightKind::Directional => (0, cone(Spot::degrees(360.0, 360.0))),
    };
    let is_patterned = scene.light_pattern(id).is_some_and(|pattern| {
        light.kind.is_local() || light.kind == LightKind::Directional && pattern.cookie.is_some()
    });
    let confined = scene.is_confined(id);
    let scoped = flag(confined, LIGHT_CONFINED) | flag(confined || scene.listings(id).next().is_some(), LIGHT_SCOPED);
    let lists_one = scene.listings(id).take(2).map(|(_, listing)| listing).eq([Listing::Scope]);
    let is_intricate = light.light_mask != u32::MAX || (scoped != 0 && !lists_one);
    let falloff = light.attenuation;
    let smooth = if falloff.smooth_range { falloff.range.powi(-2).min(f32::MAX) } else { 0.0 };
    Ok(LightRecord {
        diffuse: light.diffuse * light.power,
        flags: kind
            | scoped
            | flag(is_patterned, LIGHT_PATTERNED)
            | flag(class_of(scene, id, light) != LightClass::General, LIGHT_SIMPLE)
            | flag(is_intricate, LIGHT_INTRICATE)
            | flag(light.limits != DrawLimits::NONE, LIGHT_LIMITED),
        specular: light.specular * light.power,
        light_mask: light.light_mask,
        attenuation: Vec4::new(falloff.constant, falloff.linear, falloff.quadratic, smooth),
        shape,
        range: falloff.range.min(LONGEST_RANGE),
        visibility_flags: light.visibility_flags.unwrap_or(scene.defaults().visibility_flags),
        exclusion: scene.inherited_exclusion(id)?.bits(),
        extra: 0,
    })
}

fn cone(spot: Spot) -> Vec4 {
    let [inner, outer] = [spot.inner, spot.outer].map(|whole| (f64::from(whole) / 2.0).cos());
    let near_clip = if spot.near_clip > 0.0 { spot.near_clip } else { f32::MIN };
    if inner > outer && spot.falloff > 0.0 {
        return Vec4::new(outer as f32, (inner - outer).recip() as f32, spot.falloff, near_clip);
    }
    // A hard cone of 360° has to hold the direction straight back too.
    Vec4::new(if outer as f32 <= -1.0 { -2.0 } else { outer as f32 }, 1e30, 1.0, near_clip)
}

/// Replaces `words` with the light's extra words, or with none if they would all be zero.
fn write_extra(words: &mut Vec<u32>, scene: &Scene, id: NodeId, light: &Light, shadow: Option<u32>, pattern: [u32; 2]) {
    words.clear();
    words.resize(EXTRA_SCOPE_ENTRIES as usize, 0);
    words.extend(scene.listings(id).map(|(node, listing)| 2 * node.slot() + u32::from(listing == Listing::Scope)));
    words[EXTRA_SCOPE_COUNT as usize] = words.len() as u32 - EXTRA_SCOPE_ENTRIES;
    words.extend(bytemuck::cast_slice::<Vec4, u32>(scene.light_parameters(id)));
    words[EXTRA_PARAMETER_COUNT as usize] = scene.light_parameters(id).len() as u32;
    [words[EXTRA_COOKIE as usize], words[EXTRA_PROFILE as usize]] = pattern;
    words[EXTRA_SHADOW as usize] = shadow.unwrap_or(0);
    words[EXTRA_RENDERING_DISTANCE as usize] = light.limits.rendering_distance.to_bits();
    words[EXTRA_MIN_PIXEL_SIZE as usize] = light.limits.min_pixel_size.to_bits();
    if words.iter().all(|&word| word == 0) {
        words.clear();
    }
}

fn extra_words(words: &WordPool, first: u32) -> Range<u32> {
    let count = |field: u32| *words.table.get(first + field);
    if first == 0 {
        0..0
    } else {
        first..first + EXTRA_SCOPE_ENTRIES + count(EXTRA_SCOPE_COUNT) + 4 * count(EXTRA_PARAMETER_COUNT)
    }
}
