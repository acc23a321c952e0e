//! A frame's counters as named numbers, and its dearest lights by name.

use std::collections::BTreeMap;
use std::fmt;

use lucerna::scene::Scene;
use lucerna::{FrameReport, LightCost, LightsPerTile, PassStatistics};
use serde::Serialize;

use crate::report::Counters;

/// Every counter of a frame that was counted. Lights are those of the camera's view; the rest is summed over views.
pub fn all(frame: &FrameReport) -> BTreeMap<String, f64> {
    let mut all = Counters::of(frame).by_name();
    let mut add = |name: &str, value: f64| *all.entry(identifier(name)).or_default() += (value * 1e4).round() / 1e4;
    if let Some(seen) = frame.views.last() {
        add("lights_in_scene", seen.lights_in_scene.into());
        add("global_lights", seen.global_lights.into());
        add("evaluations_per_pixel", seen.evaluations_per_pixel);
        add("pixels_drawn", seen.pixels_drawn as f64);
        add("lights_per_tile.mean", seen.lights_per_tile.mean);
        add("lights_per_tile.most", seen.lights_per_tile.most.into());
        for (bin, &tiles) in seen.lights_per_tile.histogram.iter().enumerate() {
            // The zeros keep the bins in order.
            add(&format!("tiles_with_lights_from.{:05}", LightsPerTile::least_in_bin(bin)), tiles.into());
        }
    }
    for view in &frame.views {
        for (stage, left) in view.culling.by_name() {
            add(&format!("instances.{stage}"), left.instances.into());
            add(&format!("triangles.{stage}"), left.triangles as f64);
        }
        for (cause, texels) in view.shadow_causes.by_name() {
            add(&format!("shadow_texels.{cause}"), texels as f64);
        }
    }
    for held in &frame.memory {
        add(&format!("memory_bytes.{}", held.purpose), held.bytes as f64);
    }
    for (name, count) in passes_of_the_picture(frame).flat_map(PassStatistics::by_name) {
        add(&format!("statistics.{name}"), count as f64);
    }
    all
}

/// Leaves out the parts of a total that are 0.
pub fn worth_showing(counters: &BTreeMap<String, f64>) -> impl Iterator<Item = (&str, f64)> {
    counters.iter().map(|(name, &value)| (&**name, value)).filter(|&(name, value)| value != 0.0 || !name.contains('.'))
}

/// Each pass's pipeline statistics, summed where it repeats.
pub fn by_pass(frame: &FrameReport) -> BTreeMap<&'static str, BTreeMap<&'static str, u64>> {
    let mut passes = BTreeMap::<_, BTreeMap<_, _>>::new();
    for pass in passes_of_the_picture(frame) {
        for (name, count) in pass.by_name() {
            *passes.entry(pass.name).or_default().entry(name).or_default() += count;
        }
    }
    passes
}

fn passes_of_the_picture(frame: &FrameReport) -> impl Iterator<Item = &PassStatistics> {
    frame.statistics.iter().filter(|pass| pass.name != "count")
}

/// A name that needs no quotes in a CSV header.
pub fn identifier(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric() && !".-".contains(letter), "_")
}

/// One of the lights that cost the most.
#[derive(Serialize)]
pub struct DearLight {
    name: Option<String>,
    kind: &'static str,
    /// In the world, to find a light that has no name.
    position: [f64; 3],
    evaluations: u64,
    shadow_texels_redrawn: u64,
    share: f64,
}

impl DearLight {
    /// Those of the camera's view that the scene still has.
    pub fn all(frame: &FrameReport, scene: &Scene) -> Vec<Self> {
        let describe = |&LightCost { light, evaluations, shadow_texels_redrawn, share, .. }: &LightCost| {
            let (kind, position) = (scene.light(light)?.kind.name(), scene.world_transform(light).ok()?.translation);
            let name = scene.name(light).map(String::from);
            Some(Self { name, kind, position: position.into(), evaluations, shadow_texels_redrawn, share })
        };
        frame.costliest_lights.iter().filter(|cost| cost.view + 1 == frame.views.len()).filter_map(describe).collect()
    }

    pub const HEADING: &str = "  share  evaluations  shadow texels  kind         costliest lights";
}

/// A row under [`DearLight::HEADING`].
impl fmt::Display for DearLight {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, kind, position: [x, y, z], evaluations, shadow_texels_redrawn, share } = self;
        write!(out, "{:6.2}%{evaluations:13}{shadow_texels_redrawn:15}  {kind:13}", share * 100.0)?;
        match name {
            Some(name) => write!(out, "{}", name.replace(char::is_control, " ")),
            None => write!(out, "(at {x:.2}, {y:.2}, {z:.2})"),
        }
    }
}
