//! Keeps every pipeline built for the renderer's present shaders, and for each custom material that has modules of it.
//!
//! So a pass names only built-in modules, and holds its pipelines for good.

use std::sync::{Arc, Mutex, Weak};

use super::Device;
use super::device::lock;
use super::pipeline::{Built, Recipe};
use crate::Error;
use crate::shaders::{Modules, Shaders, WeakModules};

pub(crate) struct Pipeline(Arc<Variants>);

struct Variants {
    recipe: Recipe,
    standard: Mutex<Arc<Built>>,
    custom: Mutex<Vec<(WeakModules, Arc<Built>)>>,
}

/// A device's pipelines, and what they are built for.
#[derive(Default)]
pub(super) struct Registry {
    shaders: Shaders,
    materials: Vec<WeakModules>,
    pipelines: Vec<Weak<Variants>>,
}

impl Registry {
    fn pipelines(&self) -> impl Iterator<Item = Arc<Variants>> {
        self.pipelines.iter().filter_map(Weak::upgrade)
    }
}

impl Pipeline {
    pub(super) fn new(device: &Arc<Device>, recipe: Recipe) -> Result<Self, Error> {
        let mut registry = lock(&device.registry);
        let standard = Mutex::new(recipe.build(device, registry.shaders.0.as_ref())?);
        let variants = Arc::new(Variants { recipe, standard, custom: Mutex::default() });
        for material in registry.materials.iter().filter_map(WeakModules::upgrade) {
            variants.add_material(device, &material)?;
        }
        registry.pipelines.retain(|pipeline| pipeline.strong_count() > 0);
        registry.pipelines.push(Arc::downgrade(&variants));
        Ok(Self(variants))
    }

    /// The variant for a custom material, or else the standard one.
    pub(super) fn variant(&self, material: Option<&Modules>) -> Arc<Built> {
        material.and_then(|material| self.0.custom(material)).unwrap_or_else(|| lock(&self.0.standard).clone())
    }
}

impl Variants {
    fn custom(&self, material: &Modules) -> Option<Arc<Built>> {
        lock(&self.custom).iter().find(|(owner, _)| owner.is(material)).map(|(_, built)| built.clone())
    }

    fn add_material(&self, device: &Arc<Device>, material: &Modules) -> Result<(), Error> {
        if self.recipe.is_replaced_by(material) && self.custom(material).is_none() {
            let built = self.recipe.build(device, Some(material))?;
            lock(&self.custom).push((material.downgrade(), built));
        }
        Ok(())
    }
}

impl Device {
    /// Rebuilds the pipelines whose modules differ in `shaders`: all of them, or none. False if it has those already.
    pub fn use_shaders(self: &Arc<Self>, shaders: &Shaders) -> Result<bool, Error> {
        let mut registry = lock(&self.registry);
        if registry.shaders == *shaders {
            return Ok(false);
        }
        let (old, new) = (registry.shaders.0.as_ref(), shaders.0.as_ref());
        let mut rebuilt = Vec::new();
        for pipeline in registry.pipelines().filter(|it| it.recipe.spirv(old).ne(it.recipe.spirv(new))) {
            rebuilt.push((pipeline.recipe.build(self, new)?, pipeline));
        }
        rebuilt.into_iter().for_each(|(built, pipeline)| *lock(&pipeline.standard) = built);
        registry.shaders = shaders.clone();
        Ok(true)
    }

    /// Builds what is missing of a material's pipelines. Later pipelines get their variants as they are made.
    pub fn add_material(self: &Arc<Self>, material: &Modules) -> Result<(), Error> {
        let mut registry = lock(&self.registry);
        if registry.materials.iter().any(|known| known.is(material)) {
            return Ok(());
        }
        registry.pipelines().try_for_each(|pipeline| pipeline.add_material(self, material))?;
        registry.materials.push(material.downgrade());
        Ok(())
    }

    /// Lets go of the pipelines of materials that nothing holds.
    pub fn forget_dropped_materials(&self) {
        let mut registry = lock(&self.registry);
        if registry.materials.extract_if(.., |material| material.upgrade().is_none()).count() > 0 {
            registry.pipelines().for_each(|it| lock(&it.custom).retain(|(owner, _)| owner.upgrade().is_some()));
        }
    }
}
