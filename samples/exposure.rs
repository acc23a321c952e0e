//! What makes a picture fit for people: a studio light where the scene has none, exposure, and wireframes.

use anyhow::Result;
use lucerna::View;
use lucerna::host::Headless;
use lucerna::scene::Scene;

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
    /// Readies the scene and the view for people. Gives a meter, unless the view's exposure is settled.
    pub fn apply(&self, scene: &mut Scene, view: &mut View) -> Result<Option<Meter>> {
        (view.debug.lights, view.debug.bounds) = (self.show_lights, self.show_bounds);
        view.exposure = self.exposure.unwrap_or(1.0);
        let has_lights = scene.lights().next().is_some() || scene.environment().is_some();
        if !has_lights {
            scene.set_environment(Some(crate::studio::environment()?))?;
        }
        // The studio light is made for exposure 1, at which a dark model stays dark and a white one white.
        Ok((has_lights && self.exposure.is_none()).then(|| Meter(View::new(view.size, view.camera))))
    }
}

/// Finds an exposure from a small picture of what a view sees.
pub struct Meter(View);

impl Meter {
    /// The exposure for `view`, or `None` if all that it sees is black.
    pub fn read(&mut self, headless: &mut Headless, scene: &Scene, view: &View) -> Result<Option<f32>> {
        puffin::profile_function!();
        let small = &mut self.0;
        let step = view.size[0].max(view.size[1]).div_ceil(METER_SIDE).max(1);
        small.size = view.size.map(|side| side.div_ceil(step));
        (small.camera, small.perspective, small.bake) = (view.camera, view.perspective, view.bake);
        let radiance = headless.radiance(scene, small)?;
        Ok(exposure_for(radiance.pixels.iter().map(|pixel| pixel.max_element()).filter(|&value| value > 0.0).collect()))
    }
}

/// Meets halfway between a mid-grey median and white highlights. Percentiles ignore lamps and glints, and the
/// last term keeps a pool of light from burning out when most of the picture is its dim surroundings.
fn exposure_for(mut values: Vec<f32>) -> Option<f32> {
    values.sort_unstable_by(f32::total_cmp);
    let percentile = |percent: usize| values.get(values.len() * percent / 100).copied();
    let (median, highlight) = (percentile(50)?, percentile(97)?);
    let balanced = (0.18 / median).sqrt() * (0.9 / highlight).sqrt();
    Some(balanced.min(1.5 / highlight).clamp(1e-12, 1e12))
}
