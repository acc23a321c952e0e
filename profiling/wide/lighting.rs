//! Environments, cookies and profiles.

use anyhow::Result;
use lucerna::glam::DVec3;
use lucerna::scene::{Cookie, Environment, EnvironmentMap, LightPattern, LightProfile};

use crate::town::Town;
use crate::{Case, median, timed};

pub const CASES: &[Case] = &[
    Case {
        name: "Environment: make a map, by width",
        sizes: [1024, 4096],
        time: |width| median(|_| timed(|| sky(width).map(drop))),
    },
    Case { name: "Frame: a new environment, by width", sizes: [256, 1024], time: new_environments },
    Case { name: "Frame: an environment, and lights", sizes: [0, 10_000], time: environment },
    Case { name: "Frame: lights with a cookie", sizes: [1000, 10_000], time: |count| patterned(count, cookie()?) },
    Case { name: "Frame: lights with a profile", sizes: [1000, 10_000], time: |count| patterned(count, profile()?) },
];

fn sky(width: usize) -> Result<Environment> {
    Ok(Environment::new(EnvironmentMap::from_fn([width as u32, width as u32 / 2], |direction| direction + 1.0)?))
}

fn cookie() -> Result<LightPattern> {
    Ok(LightPattern::cookie(Cookie::new([512; 2], (0..4 << 18).map(|byte| (byte % 251) as u8).collect())?))
}

fn profile() -> Result<LightPattern> {
    Ok(LightPattern::profile(LightProfile::new(&[0.0, 32.5, 180.0], &[0.0, 90.0], &[9.0, 5.0, 1.0, 9.0, 2.0, 1.0])?))
}

fn new_environments(width: usize) -> Result<f64> {
    let skies = [sky(width)?, sky(width)?];
    Town::new(500)?
        .time_frames(|town, round| Ok(town.scene.set_environment(Some(skies[round as usize % 2].clone()))?))
}

fn environment(lamps: usize) -> Result<f64> {
    let mut town = Town::new(500)?;
    town.add_lamps(lamps, DVec3::ZERO)?;
    town.scene.set_environment(Some(sky(1024)?))?;
    town.time_frames(|_, _| Ok(()))
}

fn patterned(lamps: usize, pattern: LightPattern) -> Result<f64> {
    let mut town = Town::new(500)?;
    town.add_lamps(lamps, DVec3::ZERO)?;
    for lamp in Vec::from_iter(town.scene.lights().map(|(node, _)| node)) {
        town.scene.set_light_pattern(lamp, pattern.clone())?;
    }
    town.time_frames(|_, _| Ok(()))
}
