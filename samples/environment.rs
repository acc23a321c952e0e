//! The flags that give a scene an environment, or adjust its own.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use lucerna::glam::Quat;
use lucerna::import::{self, ImportOptions};
use lucerna::scene::{Environment, Scene};

#[derive(clap::Args, Default, PartialEq)]
pub struct EnvironmentArgs {
    /// An equirectangular .hdr or .exr image that lights the scene and is its sky, in place of any that it has
    #[arg(long, value_name = "FILE")]
    environment: Option<PathBuf>,
    /// What multiplies the environment's image
    #[arg(long, value_name = "FACTOR")]
    environment_intensity: Option<f32>,
    /// How far the environment is turned about +Y
    #[arg(long, value_name = "DEGREES")]
    environment_rotation: Option<f32>,
    /// Keep the background black under an environment
    #[arg(long)]
    no_sky: bool,
}

impl EnvironmentArgs {
    pub fn apply(&self, scene: &mut Scene) -> Result<()> {
        let map = self.environment.as_ref().map(|path| import::load_environment(path, &ImportOptions::default()));
        let Some(mut environment) = map.transpose()?.map(Environment::new).or(scene.environment().cloned()) else {
            ensure!(*self == Self::default(), "the scene has no environment to adjust; name one with --environment");
            return Ok(());
        };
        environment.intensity = self.environment_intensity.unwrap_or(environment.intensity);
        if let Some(degrees) = self.environment_rotation {
            environment.rotation = Quat::from_rotation_y(degrees.to_radians());
        }
        environment.sky &= !self.no_sky;
        Ok(scene.set_environment(Some(environment))?)
    }
}
