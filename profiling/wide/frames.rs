//! Whole frames at 1280x720, from the first change to the device's finish.

use anyhow::Result;
use lucerna::View;
use lucerna::glam::{DVec3, Quat, Vec3, dvec3, vec2, vec3};
use lucerna::scene::{AlphaMode, DetailLevel, Light, Material, Object, SecondaryKind, Spot, Transform};

use crate::shapes::{cuboid, quad, sphere};
use crate::town::{REACH, Town, object};
use crate::{Case, median, timed};

/// The middle of a second square, behind the camera.
const BEHIND: DVec3 = dvec3(0.0, 0.0, 4.0 * REACH);
const BLOCKS: [usize; 2] = [500, 5000];

pub const CASES: &[Case] = &[
    Case { name: "Frame: still lights", sizes: [10_000, 1_000_000], time: |count| still(lit(count)?) },
    Case { name: "Frame: 10,000 lights, and lights out of view", sizes: [0, 100_000], time: lights_out_of_view },
    Case { name: "Frame: 5,000 objects, and objects out of view", sizes: [0, 50_000], time: objects_out_of_view },
    Case { name: "Frame: rooms with a light each", sizes: [1024, 10_000], time: |count| rooms(count, false) },
    Case { name: "Frame: rooms with a scoped light each", sizes: [1024, 10_000], time: |count| rooms(count, true) },
    Case { name: "Frame: rect lights", sizes: [200, 2000], time: rect_lights },
    Case { name: "Frame: shadowed lights, still", sizes: [100, 1000], time: |count| shadowed(count, false) },
    Case { name: "Frame: shadowed lights, all moving", sizes: [100, 1000], time: |count| shadowed(count, true) },
    Case { name: "Frame: a sun on objects", sizes: BLOCKS, time: |count| sunlit(count, 0.0, 0.0) },
    Case { name: "Frame: a sun on objects, camera at 120 m/s", sizes: BLOCKS, time: |count| sunlit(count, 2.0, 0.0) },
    Case { name: "Frame: a turning sun on objects", sizes: BLOCKS, time: |count| sunlit(count, 0.0, 0.01) },
    Case { name: "Frame: dense balls", sizes: [100, 1000], time: |count| balls(count, false) },
    Case { name: "Frame: dense balls, with levels of detail", sizes: [100, 1000], time: |count| balls(count, true) },
    Case { name: "Frame: 10,000 lights, and blended boxes", sizes: [100, 5000], time: blended },
    Case { name: "Frame: views of 640x360, read back", sizes: [1, 8], time: views },
    Case { name: "Frame: mirrors", sizes: [1, 8], time: |count| panes(count, false) },
    Case { name: "Frame: portals", sizes: [1, 8], time: |count| panes(count, true) },
];

fn still(town: Town) -> Result<f64> {
    town.time_frames(|_, _| Ok(()))
}

fn lit(lamps: usize) -> Result<Town> {
    let mut town = Town::new(BLOCKS[0])?;
    town.add_lamps(lamps, DVec3::ZERO)?;
    Ok(town)
}

fn blended(count: usize) -> Result<f64> {
    let (mut town, across) = (lit(10_000)?, count.isqrt());
    let veil = Material { alpha_mode: AlphaMode::Blend, base_color: Vec3::ONE.extend(0.3), ..Material::default() };
    let block = Object::new(town.block.parts[0].mesh, town.scene.add_material(veil)?);
    for i in 0..count {
        let [x, z] = [i % across, i / across].map(|place| (2.0 * place as f64 / across as f64 - 1.0) * REACH);
        town.scene.add_object(None, Transform::at(x, 1.0, z), block.clone())?;
    }
    still(town)
}

fn lights_out_of_view(count: usize) -> Result<f64> {
    let mut town = lit(10_000)?;
    town.add_lamps(count, BEHIND)?;
    still(town)
}

fn objects_out_of_view(count: usize) -> Result<f64> {
    let mut town = Town::new(BLOCKS[1])?;
    town.add_sun()?;
    town.add_blocks(count, BEHIND)?;
    still(town)
}

fn rooms(count: usize, scoped: bool) -> Result<f64> {
    let (mut town, across) = (Town::new(0)?, count.isqrt());
    let side = 2.0 * REACH / across as f64;
    let room = object(&mut town.scene, cuboid(vec3(0.95, 0.2, 0.95) * side as f32))?;
    let light = Light::point(Vec3::ONE, 0.1, 2.0 * side as f32);
    for i in 0..count {
        let [x, z] = [i % across, i / across].map(|place| place as f64 * side - REACH);
        let room = town.scene.add_object(None, Transform::at(x, 0.0, z), room.clone())?;
        let lamp = town.scene.add_light(None, Transform::at(x, side, z), light)?;
        if scoped {
            town.scene.add_to_scope(lamp, room)?;
        }
    }
    still(town)
}

fn rect_lights(count: usize) -> Result<f64> {
    let mut town = Town::new(BLOCKS[0])?;
    town.add_lights(count, DVec3::Y * 1.5, Light::rect(Vec3::ONE, 1.0, 3.0, vec2(1.0, 0.5)))?;
    still(town)
}

fn shadowed(count: usize, moving: bool) -> Result<f64> {
    let mut town = Town::new(BLOCKS[0])?;
    let spot = Light { cast_shadows: true, ..Light::spot(Vec3::ONE, 1.0, 6.0, Spot::degrees(60.0, 80.0)) };
    let lamps = town.add_lights(count, DVec3::Y * 3.0, spot)?;
    town.time_frames(|town, _| {
        lamps.iter().filter(|_| moving).try_for_each(|&lamp| {
            let translation = town.scene.transform(lamp)?.translation + DVec3::X * 0.01;
            Ok(town.scene.set_translation(lamp, translation)?)
        })
    })
}

/// In each frame the camera goes `step` sideways, and the sun turns by `turn`.
fn sunlit(blocks: usize, step: f64, turn: f32) -> Result<f64> {
    let mut town = Town::new(blocks)?;
    let sun = town.add_sun()?;
    town.time_frames(|town, _| {
        town.view.camera.world_from_view.translation.x += step;
        let place = town.scene.transform(sun)?.rotated(Quat::from_rotation_y(turn));
        Ok(town.scene.set_transform(sun, place)?)
    })
}

fn balls(count: usize, with_levels: bool) -> Result<f64> {
    let mut town = Town::new(0)?;
    town.block = object(&mut town.scene, sphere(0.5, 64))?;
    for (below_pixels, segments) in [(80.0, 24), (30.0, 10)].into_iter().filter(|_| with_levels) {
        let parts = object(&mut town.scene, sphere(0.5, segments))?.parts;
        town.block.detail_levels.push(DetailLevel { below_pixels, parts });
    }
    town.add_blocks(count, DVec3::Y)?;
    town.add_sun()?;
    still(town)
}

fn views(count: usize) -> Result<f64> {
    let mut town = lit(1000)?;
    town.add_sun()?;
    let mut views: Vec<View> = (0..count).map(|_| View::new([640, 360], town.view.camera)).collect();
    for (view, i) in views.iter_mut().zip(0..) {
        view.camera.world_from_view.translation.x += 3.0 * f64::from(i);
    }
    median(|_| timed(|| Ok(town.headless.radiances(&town.scene, &mut views).map(drop)?)))
}

/// A row of panes before the camera, each of which covers about a fiftieth of the picture.
fn panes(count: usize, are_portals: bool) -> Result<f64> {
    let mut town = lit(1000)?;
    town.add_sun()?;
    let pane = object(&mut town.scene, quad(2.0, 2.5))?;
    for i in 0..count {
        let exit = Transform::from_translation(town.anywhere(DVec3::Y * 4.0).translation / 2.0);
        let exit = town.scene.add_node(None, exit)?;
        let kind = if are_portals { SecondaryKind::Portal { exit } } else { SecondaryKind::Mirror };
        let place = Transform::at(2.2 * i as f64 - 7.7, 4.0, 20.0);
        town.scene.add_object(None, place, Object { secondary: kind.into(), ..pane.clone() })?;
    }
    still(town)
}
