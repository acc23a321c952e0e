//! A probe agrees with the rendered picture of a white surface that faces the light.

use lucerna::glam::{DVec3, Vec2, Vec3};
use lucerna::host::{Headless, Vulkan, VulkanOptions};
use lucerna::query::Probe;
use lucerna::scene::{Attenuation, Camera, Light, LightKind, Material, Projection, Scene, Spot, Transform, luminance};
use lucerna::{RendererSettings, View};

use crate::support::*;

const COLOR: Vec3 = Vec3::new(1.0, 0.6, 0.3);

/// The luminance that is rendered, and the illuminance that is probed, on a small white card 3 from `light`.
fn measure(headless: &mut Headless, origin: DVec3, light: Light, shaded: bool) -> [f64; 2] {
    let mut scene = Scene::new();
    let root = Some(scene.add_node(None, Transform::from_translation(origin)).unwrap());
    let card = object(&mut scene, square());
    scene.replace_material(card.parts[0].material, Material::classic(Vec3::ONE, Vec3::ZERO, 0.0)).unwrap();
    scene.add_object(root, Transform::IDENTITY, card).unwrap();
    // A spot looks 20° past the card, which is between its two cones.
    let aside = if matches!(light.kind, LightKind::Spot(_)) { 20f32.to_radians().tan() } else { 0.0 };
    let place = Transform::at(0.0, 3.0, 0.0).facing(Vec3::new(aside, -1.0, 0.0));
    scene.add_light(root, place, Light { cast_shadows: shaded, ..light }).unwrap();
    if shaded {
        add_square(&mut scene, root, Transform::at(0.0, 2.0, 0.0));
    }
    let above = Transform::from_translation(origin + DVec3::Y).facing(Vec3::NEG_Y);
    let mut view = View::new([9, 9], Camera::new(above, Projection::Orthographic { height: 1.0, near: 0.1, far: 5.0 }));
    let middle = headless.radiance(&scene, &mut view).unwrap().pixels[40];
    [luminance(middle).into(), read(&scene, origin, &Probe { sun: true, ambient: true, ..Probe::default() }).total]
}

#[test]
fn a_probe_reads_what_a_white_card_shows() {
    let options = VulkanOptions { validation: true, ..VulkanOptions::default() };
    let mut headless = Headless::new(Vulkan::new(&options).unwrap(), RendererSettings::default()).unwrap();
    let classic =
        Light { attenuation: Attenuation::new(9.0, 1.0, 0.5, 0.1), power: 5.0, ..Light::new(LightKind::Point) };
    // A card shows a rect's form factor, which for a small one is its solid angle over π.
    let lights = [
        (Light::point(COLOR, 30.0, 4.0), 1.0),
        (classic, 1.0),
        (Light::spot(COLOR, 60.0, f32::INFINITY, Spot { falloff: 2.0, ..Spot::degrees(10.0, 70.0) }), 1.0),
        (Light::rect(COLOR, 900.0, 6.0, Vec2::new(0.3, 0.2)), std::f64::consts::PI),
        (Light::directional(COLOR, 3.0), 1.0),
        (Light::ambient(COLOR, 2.0), 1.0),
    ];
    for (light, lux_per_nit) in lights {
        for (origin, shaded) in [(DVec3::ZERO, false), (FAR, false), (DVec3::ZERO, true), (FAR, true)] {
            let [seen, probed] = measure(&mut headless, origin, light, shaded);
            assert_eq!(probed > 1.0, !shaded || light.kind == LightKind::Ambient, "{light:?}");
            assert!(
                (seen * lux_per_nit - probed).abs() <= 0.02 * probed + 0.002,
                "{seen} and {probed}: {light:?} {shaded}"
            );
        }
    }
    drop(headless);
    assert_eq!(options.messages.take(), Vec::<String>::new());
}
