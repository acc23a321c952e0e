//! A scene's copy on the device, which follows the scene's changes.

mod assets;
mod batches;
mod chunks;
mod deformed;
mod environment;
mod instances;
mod light_groups;
mod lights;
mod loans;
mod meshes;
mod overview;
mod patterns;
mod surfaces;
mod textures;

use std::sync::Arc;

pub use assets::Assets;
pub use batches::{Batch, Detail};
pub use chunks::{Chunk, Chunks, Summary};
pub use deformed::{Deformed, pack_pose};
pub use environment::EnvironmentImages;
pub use instances::{CasterChange, Instances, placement};
pub use lights::{Global, Lights};
pub use loans::{MeshLoan, Repacker};
pub use meshes::VERTEX_STRIDES;
pub use surfaces::Surfaces;

use crate::Error;
use crate::gpu::{Commands, Device, Uploads, WordPool};
use crate::scene::{Cursor, Scene};
use crate::shared::*;

pub struct Resident {
    cursor: Cursor,
    pub assets: Assets,
    pub deformed: Deformed,
    pub surfaces: Surfaces,
    pub instances: Instances,
    pub lights: Lights,
    pub environment: Option<EnvironmentImages>,
    device: Arc<Device>,
    /// Scope lists, cookies, profiles and the lights' rarer values.
    words: WordPool,
}

impl Resident {
    pub fn new(device: &Arc<Device>, uploads: &mut Uploads) -> Result<Self, Error> {
        Ok(Self {
            cursor: Cursor::default(),
            assets: Assets::new(device, uploads)?,
            deformed: Deformed::new(device)?,
            surfaces: Surfaces::new(device)?,
            instances: Instances::new(device)?,
            lights: Lights::new(device)?,
            environment: None,
            device: device.clone(),
            // Lights with nothing extra all point at the first words.
            words: WordPool::new(device, "words", EXTRA_SCOPE_ENTRIES)?,
        })
    }

    /// Whether this is a copy of that scene, or of none yet.
    pub fn can_follow(&self, scene: &Scene) -> bool {
        self.cursor == Cursor::default() || self.cursor.same_scene(scene.cursor())
    }

    /// Takes in what changed. After an error the copy is in no known state, and has to be made anew.
    pub fn update(&mut self, scene: &Scene, uploads: &mut Uploads, budget: u64) -> Result<(), Error> {
        puffin::profile_function!();
        let since = std::mem::replace(&mut self.cursor, scene.cursor());
        self.assets.update(scene, since, uploads, budget)?;
        self.deformed.update(scene, since, &mut self.assets, uploads)?;
        self.surfaces.update(scene, since, &mut self.words)?;
        self.instances.update(scene, since, (&self.assets, &self.deformed), &mut self.surfaces, &mut self.words)?;
        self.lights.update(scene, since, &mut self.words)?;
        EnvironmentImages::follow(&mut self.environment, scene.environment(), &self.device, uploads)?;

        puffin::profile_scope!("stage changes");
        self.surfaces.table.upload(uploads)?;
        self.instances.chunks.placements.upload(uploads)?;
        self.instances.chunks.records.upload(uploads)?;
        self.lights.records.upload(uploads)?;
        self.lights.positions.upload(uploads)?;
        self.lights.axes.upload(uploads)?;
        self.words.table.upload(uploads)
    }

    /// Gives the tables to the shaders that follow.
    pub fn bind(&self, commands: &mut Commands) {
        commands.bind(BIND_SURFACES, self.surfaces.table.slice());
        commands.bind(BIND_RIGS, self.deformed.rigs());
        commands.bind(BIND_CULL_RECORDS, self.instances.chunks.records.slice());
        commands.bind(BIND_LIGHTS, self.lights.records.slice());
        commands.bind(BIND_LIGHT_POSITIONS, self.lights.positions.slice());
        commands.bind(BIND_LIGHT_AXES, self.lights.axes.slice());
        commands.bind(BIND_WORDS, self.words.table.slice());
    }

    /// The simplest resolve shader that is right for a view of the scene.
    pub fn resolve_features(&self, view: &crate::View) -> u32 {
        let classic = if self.surfaces.has_classic() || self.assets.lightmap.is_some() || view.bake.is_some() {
            RESOLVE_SCOPES_AND_CLASSIC
        } else {
            RESOLVE_PLAIN
        };
        match self.lights.resolve_features().max(classic) {
            features if self.environment.is_none() => features,
            RESOLVE_PLAIN => RESOLVE_PLAIN_AND_ENVIRONMENT,
            _ => RESOLVE_IMAGES,
        }
    }
}

/// The entry for `slot`, in a list that grows to hold it.
pub fn slot_entry<T: Default>(entries: &mut Vec<T>, slot: u32) -> &mut T {
    if entries.len() <= slot as usize {
        entries.resize_with(slot as usize + 1, T::default);
    }
    &mut entries[slot as usize]
}

/// Hands out small numbers, and takes them back for reuse.
#[derive(Default)]
struct Numbers {
    count: u32,
    free: Vec<u32>,
}

impl Numbers {
    fn take(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.count += 1;
            self.count - 1
        })
    }

    fn give_back(&mut self, number: u32) {
        self.free.push(number);
    }
}
