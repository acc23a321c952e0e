//! What makes a picture fit for people: a studio light where the scene has none, exposure, and wireframes.

use anyhow::Result;
use lucerna::host::Headless;
use lucerna::scene::Scene;
use lucerna::{AutoExposure, View};

/// The longer side of the picture that is metered, in pixels.
const METER_SIDE: u32 = 128;

#[derive(clap::Args, Default, PartialEq)]
pub struct LookArgs {
    /// What multiplies radiance before tone mapping [default: metered from the picture]
    #[arg(long, value_name = "FACTOR", value_parser = parse_exposure)]
    exposure: Option<f32>,
    /// Outline each light's sphere, cone or rectangle
    #[arg(long)]
    show_lights: bool,
    /// Outline each object's bounds
    #[arg(long)]
    show_bounds: bool,
}

fn parse_exposure(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|factor| (1e-12..=1e12).contains(factor)).ok_or("expected a number from 1e-12 to 1e12")
}

impl LookArgs {
    /// Readies the scene and the view for people. Says whether the view's exposure is still to be metered.
    pub fn apply(&self, scene: &mut Scene, view: &mut View) -> Result<bool> {
        (view.debug.lights, view.debug.bounds) = (self.show_lights, self.show_bounds);
        view.exposure = self.exposure.unwrap_or(1.0);
        let has_lights = scene.lights().next().is_some() || scene.environment().is_some();
        if !has_lights {
            scene.set_environment(Some(crate::studio::environment()?))?;
        }
        // The studio light is made for exposure 1, at which a dark model stays dark and a white one white.
        Ok(has_lights && self.exposure.is_none())
    }
}

/// The exposure that automatic exposure settles on, from a small picture of what a view sees.
pub fn meter(headless: &mut Headless, scene: &Scene, view: &View) -> Result<f32> {
    puffin::profile_function!();
    let step = view.size[0].max(view.size[1]).div_ceil(METER_SIDE).max(1);
    let mut small = View::new(view.size.map(|side| side.div_ceil(step)), view.camera);
    (small.perspective, small.bake) = (view.perspective, view.bake);
    // At full precision, one frame holds any radiance.
    (small.full_precision, small.auto_exposure) = (true, Some(AutoExposure::default()));
    headless.render(scene, &mut small)?;
    Ok(headless.renderer().metered_exposure(&small).unwrap_or(1.0))
}
