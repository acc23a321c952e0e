//! All that moves in a repeatable run, as a function of the frame's number.

use std::f64::consts::FRAC_PI_2;
use std::path::PathBuf;

use anyhow::Result;
use lucerna::View;
use lucerna::glam::{DVec3, Mat3};
use lucerna::import::SceneFile;
use lucerna::scene::{LightKind, NodeId, Transform};

use crate::camera::CameraArgs;
use crate::camera_path::CameraPath;

const FRAMES_A_SECOND: f64 = 60.0;
/// In metres a second.
const WALK_SPEED: f64 = 5.0;
/// In radians a second.
const TURN_RATE: f64 = FRAC_PI_2;
/// In radians a second.
const SUN_RATE: f64 = 6f64.to_radians();

#[derive(clap::Args)]
pub struct MotionArgs {
    /// Move the camera along a path from `view --record-path`, 1/60 s a frame
    #[arg(long, value_name = "F.json", conflicts_with = "walk")]
    pub path: Option<PathBuf>,
    /// Walk the camera at 5 m/s, turning 90° a second
    #[arg(long)]
    pub walk: bool,
    /// Turn the directional lights 6° a second about the vertical
    #[arg(long)]
    pub moving_sun: bool,
}

pub struct Motion {
    camera_node: Option<NodeId>,
    camera_at_rest: Transform,
    path: Option<CameraPath>,
    walk: bool,
    suns_at_rest: Vec<(NodeId, Mat3)>,
}

impl Motion {
    pub fn new(args: &MotionArgs, camera: &CameraArgs, file: &mut SceneFile) -> Result<(Self, View)> {
        let path = args.path.as_deref().map(CameraPath::read).transpose()?;
        let camera_node = camera.file_camera(file)?.map(|camera| camera.node);
        if camera_node.is_none() {
            // The framing camera holds still, about the scene as it is in frame 0.
            file.pose(0)?;
        }
        let view = camera.view(file)?;
        let mut suns_at_rest = Vec::new();
        if args.moving_sun {
            for (node, _) in file.scene.lights().filter(|(_, light)| light.kind == LightKind::Directional) {
                suns_at_rest.push((node, file.scene.transform(node)?.linear));
            }
        }
        Ok((
            Self { camera_node, camera_at_rest: view.camera.world_from_view, path, walk: args.walk, suns_at_rest },
            view,
        ))
    }

    /// The frames that take the camera from the start of its path to the end, if it has one.
    pub fn frames_of_path(&self) -> Option<u32> {
        self.path.as_ref().map(|path| ((path.seconds() * FRAMES_A_SECOND).ceil() + 1.0) as u32)
    }

    pub fn pose(&self, file: &mut SceneFile, view: &mut View, frame: i64) -> Result<()> {
        puffin::profile_function!();
        file.pose(frame)?;
        let (scene, seconds) = (&mut file.scene, frame as f64 / FRAMES_A_SECOND);
        for &(sun, at_rest) in &self.suns_at_rest {
            let linear = Mat3::from_rotation_y((SUN_RATE * seconds) as f32) * at_rest;
            scene.set_transform(sun, Transform { linear, ..scene.transform(sun)? })?;
        }
        let camera = self.camera_node.map_or(Ok(self.camera_at_rest), |node| scene.aim(node))?;
        view.camera.world_from_view = match &self.path {
            Some(path) => path.at(seconds),
            None if self.walk => walked(camera, seconds),
            None => camera,
        };
        Ok(())
    }
}

/// Where a walker is who sets off level along the camera's heading, and keeps turning left.
fn walked(start: Transform, seconds: f64) -> Transform {
    let ahead = start.forward().as_dvec3().with_y(0.0).normalize_or(DVec3::NEG_Z);
    let angle = TURN_RATE * seconds;
    let path = (ahead * angle.sin() + DVec3::Y.cross(ahead) * (1.0 - angle.cos())) * WALK_SPEED / TURN_RATE;
    Transform { translation: start.translation + path, linear: Mat3::from_rotation_y(angle as f32) * start.linear }
}
