//! An environment's image on the device, and the layers that it is prefiltered into.

use std::sync::Arc;

use ash::vk;
use glam::{Mat3, Vec3};

use crate::gpu::{Buffer, Device, Image, ImageShape, Uploads};
use crate::scene::{Conventions, Environment, EnvironmentMap, Transform};
use crate::shared::*;
use crate::{Error, View};

const FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;

pub struct EnvironmentImages {
    pub map: Arc<EnvironmentMap>,
    pub image: Image,
    /// As `environment_layers.glsl` lays them out.
    pub layers: Image,
    /// What the layers are made from, until a frame that makes them is submitted.
    pub patches: Option<Buffer>,
    /// The frame that has recorded that. An abandoned frame passes its number on to the next.
    pub filtered_in: Option<u64>,
}

impl EnvironmentImages {
    /// Makes `held` the images of the scene's map.
    pub fn follow(
        held: &mut Option<Self>,
        environment: Option<&Environment>,
        device: &Arc<Device>,
        uploads: &mut Uploads,
    ) -> Result<(), Error> {
        held.take_if(|held| !environment.is_some_and(|environment| Arc::ptr_eq(&environment.map, &held.map)));
        match (&mut *held, environment) {
            (Some(held), _) => {
                let was_submitted = held.filtered_in.take().is_some_and(|frame| frame != device.frame());
                held.patches.take_if(|_| was_submitted);
            }
            (None, Some(environment)) => *held = Some(Self::new(&environment.map, device, uploads)?),
            (None, None) => {}
        }
        Ok(())
    }

    fn new(map: &Arc<EnvironmentMap>, device: &Arc<Device>, uploads: &mut Uploads) -> Result<Self, Error> {
        puffin::profile_function!();
        let levels = Vec::from_iter(map.levels.iter().map(|level| bytemuck::cast_slice::<_, u8>(level)));
        let shape = ImageShape { levels: levels.len() as u32, ..ImageShape::flat(map.size(), FORMAT) };
        let image = uploads.image(device, "environment", shape, &levels)?;
        // The last layer has a step for each of the patches' leaves.
        let shape =
            ImageShape { layers: Some(2 * map.depth - 2), ..ImageShape::flat([(1 << map.depth) + 1; 2], FORMAT) };
        let layers = Image::new(device, "prefiltered environment", shape, vk::ImageUsageFlags::STORAGE)?;
        let patches = Buffer::storage_for::<Patch>(device, "environment patches", map.patches.len() as u32)?;
        uploads.write(patches.slice(), bytemuck::cast_slice::<_, Patch>(&map.patches))?;
        Ok(Self { map: map.clone(), image, layers, patches: Some(patches), filtered_in: None })
    }

    pub fn uniforms(&self, environment: &Environment, conventions: &Conventions, view: &View) -> Surroundings {
        let scale = environment.intensity * self.map.scale;
        let world_from_map =
            Mat3::from_quat(environment.rotation.normalize()) * conventions.aim(Transform::IDENTITY).linear;
        Surroundings {
            axes: Vec3::AXES.map(|axis| (world_from_map * axis).extend(0.0)),
            scale,
            sky_scale: if environment.sky && view.bake.is_none() { scale } else { 0.0 },
            light_mask: environment.light_mask,
            texels_per_radian: self.map.size()[1] as f32 / std::f32::consts::PI,
            layer_texel: (self.layers.shape.size[0] as f32).recip(),
            last_layer: self.layers.shape.layers.map_or(0, |count| count - 1) as f32,
            ..Surroundings::default()
        }
    }
}
