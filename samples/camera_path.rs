//! A camera's places over time, which `view` records and `bench` and `check` replay.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use lucerna::glam::{DMat3, DQuat, DVec3, Vec3};
use lucerna::scene::{Camera, Transform};
use serde::{Deserialize, Serialize};

use crate::output::OutputFile;
use crate::versioned;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Key {
    seconds: f64,
    translation: [f64; 3],
    /// A quaternion, as in glTF.
    rotation: [f64; 4],
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CameraPath {
    format: u32,
    keys: Vec<Key>,
}

impl CameraPath {
    /// A path to record into.
    pub fn new() -> Self {
        Self { format: FORMAT, keys: Vec::new() }
    }

    pub fn read(file: &Path) -> Result<Self> {
        let path: Self = versioned::read(file, FORMAT)?;
        path.check().with_context(|| file.display().to_string())?;
        Ok(path)
    }

    fn check(&self) -> Result<()> {
        ensure!(!self.keys.is_empty(), "the path has no keys");
        for (index, key) in self.keys.iter().enumerate() {
            let in_order = if index == 0 { key.seconds >= 0.0 } else { key.seconds > self.keys[index - 1].seconds };
            ensure!(in_order, "key {index}: times must start at 0 or later, and rise");
            let length = DQuat::from_array(key.rotation).length();
            ensure!((0.9..1.1).contains(&length), "key {index}: the rotation must be a unit quaternion");
        }
        Ok(())
    }

    pub fn write(&self, file: &OutputFile) -> Result<()> {
        file.write(|out| Ok(writeln!(out, "{}", serde_json::to_string(self)?)?))
    }

    /// Adds the camera's place, `step` seconds after the last one.
    pub fn push(&mut self, step: f64, camera: &Camera) {
        const SHORTEST_STEP: f64 = 1e-6;
        let DMat3 { y_axis: up, z_axis: back, .. } = camera.axes();
        self.keys.push(Key {
            seconds: self.keys.last().map_or(0.0, |last| last.seconds + step.max(SHORTEST_STEP)),
            translation: camera.world_from_view.translation.into(),
            rotation: DQuat::from_rotation_axes(up.cross(back), up, back).into(),
        });
    }

    /// The time of the last key.
    pub fn seconds(&self) -> f64 {
        self.keys.last().map_or(0.0, |last| last.seconds)
    }

    /// The camera moves and turns evenly between keys, and rests before the first and after the last.
    pub fn at(&self, seconds: f64) -> Transform {
        let next = self.keys.partition_point(|key| key.seconds <= seconds);
        let (from, to) = (&self.keys[next.saturating_sub(1)], &self.keys[next.min(self.keys.len() - 1)]);
        let part = if to.seconds > from.seconds { (seconds - from.seconds) / (to.seconds - from.seconds) } else { 0.0 };
        let rotation = |key: &Key| DQuat::from_array(key.rotation).normalize();
        let translation = DVec3::from(from.translation).lerp(to.translation.into(), part);
        Transform::from_trs(translation, rotation(from).slerp(rotation(to), part).as_quat(), Vec3::ONE)
    }
}
