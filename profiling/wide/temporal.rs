//! Motion vectors, anti-aliasing, metering, a size that changes, and poses.

use anyhow::Result;
use lucerna::View;
use lucerna::glam::{DVec3, Quat, Vec3, Vec4};
use lucerna::scene::{Influences, Mesh, RigData, Transform};

use crate::shapes::sphere;
use crate::town::Town;
use crate::{Case, median};

const MOVERS: [usize; 2] = [0, 5000];
const JOINTS: usize = 64;

pub const CASES: &[Case] = &[
    Case { name: "Frame: moving objects", sizes: MOVERS, time: |count| moving(count, |_| ()) },
    Case {
        name: "Frame: moving objects, with motion vectors",
        sizes: MOVERS,
        time: |count| moving(count, |view| view.motion_vectors = true),
    },
    Case {
        name: "Frame: moving objects, anti-aliased",
        sizes: MOVERS,
        time: |count| moving(count, |view| view.anti_aliasing = true),
    },
    Case {
        name: "Frame: moving objects, metered",
        sizes: MOVERS,
        time: |count| moving(count, |view| view.auto_exposure = Some(Default::default())),
    },
    Case {
        name: "Frame: moving objects, in part of larger targets",
        sizes: MOVERS,
        time: |count| moving(count, |view| view.largest_size = Some([1920, 1080])),
    },
    Case { name: "Frame: figures of 64 joints, all moving", sizes: [10, 100], time: |count| figures(count, true) },
    Case { name: "Pose figures of 64 joints", sizes: [10, 1000], time: |count| figures(count, false) },
];

fn moving(count: usize, set_up: fn(&mut View)) -> Result<f64> {
    let mut town = Town::new(500)?;
    town.add_lamps(1000, DVec3::ZERO)?;
    let movers = town.add_blocks(count, DVec3::ZERO)?;
    set_up(&mut town.view);
    town.time_frames(|town, _| {
        movers.iter().try_for_each(|&node| {
            let translation = town.scene.transform(node)?.translation + DVec3::X * 0.05;
            Ok(town.scene.set_translation(node, translation)?)
        })
    })
}

/// Balls of about 8,000 vertices, in bands that each follow two joints. Without `draws`, only the CPU is timed.
fn figures(count: usize, draws: bool) -> Result<f64> {
    let (mut town, data) = (Town::new(0)?, sphere(1.0, 128));
    let influences = |at: &Vec3| {
        let place = (at.y + 1.0) / 2.0 * (JOINTS - 2) as f32;
        let (joint, share) = (place as u16, place.fract());
        Influences { joints: [joint, joint + 1, 0, 0], weights: Vec4::new(1.0 - share, share, 0.0, 0.0) }
    };
    let rig =
        RigData { influences: [data.positions.iter().map(influences).collect(), Vec::new()], targets: Vec::new() };
    town.block.parts[0].mesh = town.scene.add_mesh(Mesh::rigged(data, &rig)?);
    town.add_sun()?;
    let nodes = town.add_blocks(count, DVec3::Y)?;
    let pose = |town: &mut Town, round: u32| {
        let twist = |joint| Transform::IDENTITY.rotated(Quat::from_rotation_y(0.01 * (round * joint) as f32));
        let joints: Vec<Transform> = (0..JOINTS as u32).map(twist).collect();
        nodes.iter().try_for_each(|&node| Ok(town.scene.set_joint_transforms(node, &joints)?))
    };
    if draws { town.time_frames(pose) } else { median(|round| town.time_change(|town| pose(town, round))) }
}
