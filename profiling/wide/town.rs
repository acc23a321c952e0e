//! A scene that the cases add to: a square of ground with blocks on it, and a renderer.

use anyhow::Result;
use fastrand::Rng;
use lucerna::glam::{DVec3, Vec3, dvec3, vec3};
use lucerna::host::{Headless, Vulkan, VulkanOptions};
use lucerna::scene::{Camera, Light, Material, Mesh, MeshData, NodeId, Object, Projection, Scene, Transform};
use lucerna::{RendererSettings, View};

use crate::shapes::{cuboid, ground};
use crate::{median, timed};

/// The ground reaches this far from the origin.
pub const REACH: f64 = 40.0;

pub struct Town {
    pub scene: Scene,
    pub view: View,
    pub headless: Headless,
    pub random: Rng,
    pub block: Object,
}

impl Town {
    pub fn new(blocks: usize) -> Result<Self> {
        let mut scene = Scene::new();
        let floor = object(&mut scene, ground(2.0 * REACH as f32, 2.0 * REACH as f32))?;
        scene.add_object(None, Transform::IDENTITY, floor)?;
        let block = object(&mut scene, cuboid(vec3(0.6, 3.0, 0.6)))?;
        let camera = Camera::new(Transform::at(0.0, 6.0, 30.0).looking_at(DVec3::ZERO), Projection::degrees(60.0));
        let headless = Headless::new(Vulkan::new(&VulkanOptions::default())?, RendererSettings::default())?;
        let mut town = Self { scene, view: View::new([1280, 720], camera), headless, random: Rng::with_seed(1), block };
        town.add_blocks(blocks, DVec3::ZERO)?;
        Ok(town)
    }

    /// A random place in a square of the ground's size around `center`, facing down.
    pub fn anywhere(&mut self, center: DVec3) -> Transform {
        let [x, z] = [(); 2].map(|()| REACH * (2.0 * self.random.f64() - 1.0));
        Transform::from_translation(center + dvec3(x, 0.0, z)).facing(Vec3::NEG_Y)
    }

    pub fn add_blocks(&mut self, count: usize, center: DVec3) -> Result<Vec<NodeId>> {
        let mut add = || {
            let place = Transform::from_translation(self.anywhere(center).translation);
            Ok(self.scene.add_object(None, place, self.block.clone())?)
        };
        (0..count).map(|_| add()).collect()
    }

    pub fn add_lights(&mut self, count: usize, center: DVec3, light: Light) -> Result<Vec<NodeId>> {
        let mut add = || {
            let place = self.anywhere(center);
            Ok(self.scene.add_light(None, place, light)?)
        };
        (0..count).map(|_| add()).collect()
    }

    /// Adds point lights of which about ten reach each point of the ground.
    pub fn add_lamps(&mut self, count: usize, center: DVec3) -> Result<Vec<NodeId>> {
        let range = 2.0 * REACH / (count as f64).sqrt() * 2.0;
        self.add_lights(count, center + DVec3::Y * range / 2.0, Light::point(Vec3::ONE, 0.1, range as f32))
    }

    pub fn add_sun(&mut self) -> Result<NodeId> {
        let place = Transform::IDENTITY.facing(vec3(0.5, -1.0, 0.3));
        Ok(self.scene.add_light(None, place, Light::directional(Vec3::ONE, 1.0))?)
    }

    /// The median time of a whole frame, with `change` before each.
    pub fn time_frames(mut self, mut change: impl FnMut(&mut Self, u32) -> Result<()>) -> Result<f64> {
        median(|round| {
            timed(|| {
                change(&mut self, round)?;
                Ok(self.headless.render(&self.scene, &mut self.view)?)
            })
        })
    }

    /// The CPU time of `change`, and of taking it to the device in a frame with no view.
    pub fn time_change(&mut self, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<f64> {
        self.view.size = [0, 0];
        self.headless.render(&self.scene, &mut self.view)?;
        timed(|| {
            change(self)?;
            Ok(self.headless.abandon(&self.scene, &mut self.view)?)
        })
    }
}

pub fn object(scene: &mut Scene, shape: MeshData) -> Result<Object> {
    Ok(Object::new(
        scene.add_mesh(Mesh::new(shape)?),
        scene.add_material(Material::physical(Vec3::splat(0.7), 0.0, 0.5))?,
    ))
}
