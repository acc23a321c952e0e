//! A level that comes and goes beside a running scene. The longest frame should stay within 1.25 times the steady one.
//!
//! The level is the file that `LUCERNA_LEVEL` names, or else one made here, of Sponza's size.

use anyhow::Result;
use lucerna::glam::Vec3;
use lucerna::import::{ImportOptions, load};
use lucerna::scene::{ColorSpace, Material, Mesh, Object, Scene, Texture, Transform};

use crate::shapes::sphere;
use crate::town::{REACH, Town};
use crate::{Case, timed};

/// The running scene's lights.
const LIGHTS: [usize; 2] = [100, 10_000];

#[derive(Clone, Copy, PartialEq)]
enum Level {
    None,
    WithinBounds,
    /// The sun's cascades follow the scene's bounds, so they are redrawn.
    BeyondBounds,
}

pub const CASES: &[Case] = &[
    Case {
        name: "Streaming: no level, median frame",
        sizes: LIGHTS,
        time: |lights| quantile(lights, Level::None, 0.5),
    },
    Case {
        name: "Streaming: no level, longest frame",
        sizes: LIGHTS,
        time: |lights| quantile(lights, Level::None, 1.0),
    },
    Case {
        name: "Streaming: a level, longest frame",
        sizes: LIGHTS,
        time: |lights| quantile(lights, Level::WithinBounds, 1.0),
    },
    Case {
        name: "Streaming: a level that widens the scene, longest frame",
        sizes: LIGHTS,
        time: |lights| quantile(lights, Level::BeyondBounds, 1.0),
    },
];

fn level() -> Result<Scene> {
    if let Some(path) = std::env::var_os("LUCERNA_LEVEL") {
        return Ok(load(path.as_ref(), &ImportOptions::default())?.scene);
    }
    let mut level = Scene::new();
    let image = Texture::new(1024, 1024, vec![128; 4 << 20], ColorSpace::Srgb)?.with_mipmaps();
    let ball = Mesh::new(sphere(0.5, 62))?;
    for x in 0..69 {
        let base_color_texture = Some(level.add_texture(image.clone()).into());
        let material =
            level.add_material(Material { base_color_texture, ..Material::physical(Vec3::ONE, 0.0, 0.5) })?;
        let mesh = level.add_mesh(ball.clone());
        level.add_object(None, Transform::at(x.into(), 0.0, 0.0), Object::new(mesh, material))?;
    }
    Ok(level)
}

/// Each frame counts with its least time in three runs, which keeps its work and drops the machine's noise.
fn quantile(lights: usize, streamed: Level, share: f64) -> Result<f64> {
    let mut times = frame_times(lights, streamed)?;
    for _ in 0..2 {
        times.iter_mut().zip(frame_times(lights, streamed)?).for_each(|(least, time)| *least = least.min(time));
    }
    times.sort_by(f64::total_cmp);
    Ok(times[((times.len() - 1) as f64 * share) as usize])
}

fn frame_times(lights: usize, streamed: Level) -> Result<Vec<f64>> {
    let mut town = Town::new(500)?;
    if streamed != Level::BeyondBounds {
        for corner in [Transform::at(-100.0, -20.0, 5.0 * REACH), Transform::at(100.0, 20.0, 5.0 * REACH)] {
            town.scene.add_object(None, corner, town.block.clone())?;
        }
    }
    town.add_sun()?;
    town.add_lamps(lights, Default::default())?;
    let level = if streamed != Level::None {
        std::thread::spawn(level).join().expect("loading does not panic")?
    } else {
        Scene::new()
    };
    let frame = |town: &mut Town| Ok(town.headless.render(&town.scene, &mut town.view)?);
    (0..3).try_for_each(|_| frame(&mut town))?;
    town.headless.set_streaming(true);

    let mut graft = None;
    let mut times = vec![timed(|| {
        graft = Some(town.scene.graft(&level, None, Transform::at(0.0, 0.0, 4.0 * REACH))?);
        frame(&mut town)
    })?];
    while town.headless.renderer().is_loading() || times.len() < 60 {
        times.push(timed(|| frame(&mut town))?);
    }
    for _ in 0..20 {
        times.push(timed(|| {
            graft.take().map(|graft| town.scene.prune(graft));
            frame(&mut town)
        })?);
    }
    Ok(times)
}
