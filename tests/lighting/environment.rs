//! An environment's light on surfaces.

use crate::integrals::{Panorama, gradient};
use crate::prelude::*;

const GOLD: Vec3 = vec3(1.0, 0.77, 0.34);

/// A card that can be given any material, turned any way, and seen from any side.
struct Card {
    gpu: Gpu,
    stage: Stage,
    node: NodeId,
    view: View,
}

impl Card {
    fn new(environment: Environment) -> Outcome<Self> {
        let mut stage = Stage::default();
        stage.set_environment(Some(environment))?;
        let node = stage.put(quad(4.0, 4.0), Material::default(), Transform::IDENTITY)?;
        Ok(Self { gpu: Gpu::new()?, stage, node, view: parallel_view(1, Vec3::Z, 0.1) })
    }

    fn radiance(&mut self, material: Material, normal: DVec3, to_eye: DVec3) -> Outcome<Vec3> {
        let id = self.stage.object(self.node).unwrap().parts[0].material;
        self.stage.replace_material(id, material)?;
        self.stage.set_transform(self.node, Transform::IDENTITY.facing(-normal.as_vec3()))?;
        self.view.camera = parallel_view(1, to_eye.as_vec3(), 0.1).camera;
        Ok(self.gpu.radiance(&self.stage, &mut self.view)?.pixels[0])
    }
}

fn random_direction(random: &mut Rng) -> DVec3 {
    let (height, around) = (2.0 * random.f64() - 1.0, DVec2::from_angle(TAU * random.f64()));
    (around * (1.0 - height * height).sqrt()).extend(height)
}

fn turned_aside(direction: DVec3, angle: f64, random: &mut Rng) -> DVec3 {
    direction * angle.cos() + random_direction(random).cross(direction).normalize() * angle.sin()
}

#[test]
fn white_things_vanish_in_a_white_furnace() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, Stage::default());
    let physical =
        [0.0, 1.0].map(|metallic| [0.0, 0.3, 0.6, 1.0].map(|it| Material::physical(Vec3::ONE, metallic, it)));
    for (material, i) in physical.into_iter().flatten().zip(0..) {
        stage.put(sphere(0.45, 24), material, Transform::at(f64::from(i % 3 - 1), f64::from(i / 3 - 1), 0.0))?;
    }
    let (mut view, white) = (parallel_view(60, Vec3::Z, 3.0), image_of([60; 2], |_| Vec3::splat(0.75)));
    for size in [[1, 1], [37, 11]] {
        let environment = Panorama::new(size, |_| DVec3::splat(3.0)).environment()?;
        stage.set_environment(Some(Environment { intensity: 0.25, ..environment }))?;
        assert_close("furnace", &gpu.radiance(&stage, &mut view)?, &white, 0.004, 0);
        stage.put(sphere(0.45, 24), matte(Vec3::ONE), Transform::at(1.0, 1.0, 0.0))?;
    }
    Ok(())
}

#[test]
fn physical_surfaces_give_the_integral() -> Outcome {
    let (panorama, white) = (Panorama::new([256, 128], gradient), Panorama::new([256, 128], |_| DVec3::ONE));
    let (mut card, mut random) = (Card::new(panorama.environment()?)?, Rng::with_seed(1));
    // Lobes are prefiltered as they are seen head-on.
    for (slant, tolerance) in [(0.0, 0.02), (0.7, 0.08), (1.2, 0.12)] {
        for (metallic, roughness) in [0.0, 0.5, 1.0].into_iter().flat_map(|it| [0.22, 0.4, 0.65, 1.0].map(|r| (it, r)))
        {
            let normal = random_direction(&mut random);
            let to_eye = turned_aside(normal, slant, &mut random);
            let actual = card.radiance(Material::physical(GOLD, metallic, roughness), normal, to_eye)?;
            let expected =
                panorama.physical(&white, GOLD.as_dvec3(), metallic.into(), roughness.into(), normal, to_eye);
            assert_within(
                &format!("slant {slant}, metallic {metallic}, roughness {roughness}"),
                actual,
                expected,
                tolerance,
            );
        }
    }
    Ok(())
}

#[test]
fn classic_surfaces_give_the_integral() -> Outcome {
    let panorama = Panorama::new([256, 128], gradient);
    let (mut card, mut random) = (Card::new(panorama.environment()?)?, Rng::with_seed(2));
    for (shininess, slant) in [(0.0, 1.0), (8.0, 0.0), (40.0, 0.4), (256.0, 0.8)] {
        let normal = random_direction(&mut random);
        let to_eye = turned_aside(normal, slant, &mut random);
        let (diffuse, specular) = (0.2 * GOLD, Vec3::splat(shininess / 20.0));
        let highlight = panorama.integral(|to_light| {
            let n_h = normal.dot((to_light + to_eye).normalize());
            specular.as_dvec3() * if normal.dot(to_light) > 0.0 { n_h.powf(shininess.into()) } else { 0.0 }
        });
        let actual = card.radiance(Material::classic(diffuse, specular, shininess), normal, to_eye)?;
        let expected = diffuse.as_dvec3() * panorama.diffuse(normal) + highlight;
        assert_within(&format!("shininess {shininess}"), actual, expected, if shininess == 0.0 { 0.01 } else { 0.15 });
    }
    Ok(())
}

#[test]
fn a_sun_of_one_texel_keeps_its_energy_and_gives_no_fireflies() -> Outcome {
    let (white, mut random) = (Panorama::new([512, 256], |_| DVec3::ONE), Rng::with_seed(3));
    let mut panorama = Panorama::new([512, 256], |direction| 0.05 * gradient(direction));
    // One is where the prefiltered layers fold, and one by the pole. They are over a million times as bright as the sky.
    let suns = [[383, 170], [40, 3]].map(|texel| panorama.add_sun(texel, dvec3(10.0, 8.0, 5.0)));
    let mut card = Card::new(panorama.environment()?)?;
    for sun in suns {
        for angle in [0.0, 0.5, 1.0, 1.4, 2.5] {
            let normal = turned_aside(sun, angle, &mut random);
            let (actual, expected) = (card.radiance(matte(Vec3::ONE), normal, normal)?, panorama.diffuse(normal));
            // Where a sun sets, the edge of its light is rounded off between texels.
            let tolerance = if suns.iter().any(|sun| sun.dot(normal).abs() < 0.15) { 0.03 } else { 0.015 };
            assert!(
                actual.as_dvec3().abs_diff_eq(expected, tolerance * 10.0 / PI),
                "{actual}, where {expected} was expected"
            );
        }
        for (roughness, widths) in [0.2, 0.33, 0.55].into_iter().flat_map(|it| [0.0, 1.0, 2.0, 4.0].map(|w| (it, w))) {
            let normal = turned_aside(sun, widths * roughness * roughness, &mut random);
            let actual = card.radiance(Material::physical(Vec3::ONE, 1.0, roughness as f32), normal, normal)?;
            let expected = panorama.physical(&white, DVec3::ONE, 1.0, roughness, normal, normal);

            assert_within(&format!("roughness {roughness}, {widths} widths off"), actual, expected, 0.12);
        }
    }

    // Summed over a ball, a highlight holds a quarter of the sun's flux through the ball's outline, in each steradian.
    let (mut stage, mut dark) = (Stage::default(), Panorama::new([512, 256], |_| DVec3::ZERO));
    let sun = dark.add_sun([100, 90], DVec3::ONE).as_vec3();
    stage.set_environment(Some(dark.environment()?))?;
    let ball = stage.put(sphere(1.0, 128), Material::default(), Transform::IDENTITY)?;
    let material = stage.object(ball).unwrap().parts[0].material;
    for roughness in [0.05, 0.1, 0.15, 0.2] {
        stage.replace_material(material, Material::physical(Vec3::ONE, 1.0, roughness))?;
        let picture = card.gpu.radiance(&stage, &mut parallel_view(400, sun, 0.7))?;
        let flux = energy(&picture) * (0.7f64 / 400.0).powi(2);
        assert_within(&format!("roughness {roughness}"), flux.as_vec3(), DVec3::splat(0.25), 0.05);
    }
    Ok(())
}

#[test]
fn it_is_scaled_turned_masked_and_occluded() -> Outcome {
    let panorama = Panorama::new([64, 32], gradient);
    let (rotation, normal) = (Quat::from_rotation_y(1.0) * Quat::from_rotation_x(0.6), dvec3(0.6, 0.0, 0.8));
    let mut card = Card::new(Environment { intensity: 3.0, rotation, light_mask: 6, ..panorama.environment()? })?;
    let expected = 3.0 * panorama.diffuse(rotation.as_dquat().inverse() * normal);
    assert_within("turned", card.radiance(matte(Vec3::ONE), normal, normal)?, expected, 0.01);

    let shiny = Material::physical(GOLD, 0.5, 0.4);
    let open = card.radiance(shiny.clone(), normal, normal)?.as_dvec3();
    let texture = card.stage.add_texture(Texture::new(1, 1, vec![51; 4], ColorSpace::Linear)?);
    let occluded = Material { occlusion_texture: Some(texture.into()), ..shiny };
    assert_within("occluded", card.radiance(occluded, normal, normal)?, 0.2 * open, 0.04);
    let unlit = Material { shading: Shading::Unlit, ..matte(GOLD) };
    assert_within("unlit", card.radiance(unlit, normal, normal)?, GOLD.as_dvec3(), 0.01);

    // Other lights add to it, whichever shader they need.
    let lamp = Light { cast_shadows: true, ..Light::point(Vec3::ONE, 4.0, f32::INFINITY) };
    card.stage.lamp(lamp, Transform::from_translation(2.0 * normal))?;
    for (mask, expected) in [(2, expected + 1.0), (9, DVec3::ONE)] {
        card.stage.edit_object(card.node, |object| object.light_mask = mask)?;
        assert_within("masked", card.radiance(matte(Vec3::ONE), normal, normal)?, expected, 0.01);
    }
    Ok(())
}

#[test]
fn it_is_prefiltered_once_and_again_after_an_abandoned_frame() -> Outcome {
    let mut gpu = Gpu::with(lucerna::RendererSettings { time_passes: true, ..Default::default() })?;
    let (mut stage, mut view) = (Stage::default(), parallel_view(1, Vec3::Z, 0.1));
    stage.put(quad(1.0, 1.0), Material::physical(Vec3::ONE, 0.0, 1.0), Transform::IDENTITY)?;
    let uniform = |radiance: f64| Panorama::new([8, 4], |_| DVec3::splat(radiance)).environment();
    let mut expect = |gpu: &mut Gpu, stage: &Stage, radiance: f64, prefilters: bool| -> Outcome {
        assert_within("card", gpu.radiance(stage, &mut view)?.pixels[0], DVec3::splat(radiance), 0.01);
        let passes = &gpu.renderer().report().passes;
        assert_eq!(passes.iter().any(|pass| pass.name == "prefilter environment"), prefilters);
        Ok(())
    };
    expect(&mut gpu, &stage, 0.0, false)?;
    let plain = gpu.renderer().report().pipelines_built;
    gpu.renderer_mut().prepare_image_lighting()?;
    for radiance in [5.0, 2.0] {
        stage.set_environment(Some(uniform(radiance)?))?;
        gpu.abandon(&stage, &mut parallel_view(1, Vec3::Z, 0.1))?;
    }
    expect(&mut gpu, &stage, 2.0, true)?;
    let brighter = Environment { intensity: 2.0, ..stage.environment().unwrap().clone() };
    stage.set_environment(Some(brighter))?;
    gpu.abandon(&stage, &mut parallel_view(1, Vec3::Z, 0.1))?;
    expect(&mut gpu, &stage, 4.0, false)?;
    stage.set_environment(Some(uniform(3.0)?))?;
    expect(&mut gpu, &stage, 3.0, true)?;
    stage.set_environment(None)?;
    expect(&mut gpu, &stage, 0.0, false)?;
    assert_eq!(gpu.renderer().report().pipelines_built, plain + 3);
    Ok(())
}

#[test]
fn bad_values_are_refused() -> Outcome {
    for (size, value) in [([0, 1], 1.0), ([2, 1], 1.0), ([1, 1], f32::NAN), ([1, 1], f32::INFINITY)] {
        assert!(EnvironmentMap::new(size, vec![Vec3::splat(value)]).is_err());
    }
    assert!(EnvironmentMap::from_fn([1 << 30; 2], |_| Vec3::ONE).is_err());
    let (mut scene, good) = (Scene::new(), Environment::new(EnvironmentMap::new([1, 1], vec![Vec3::NEG_ONE])?));
    assert_eq!(good.map.radiance([0, 0]), Some(Vec3::ZERO));
    for (intensity, rotation) in [(-1.0, Quat::IDENTITY), (f32::NAN, Quat::IDENTITY), (1.0, Quat::NAN)] {
        assert!(scene.set_environment(Some(Environment { intensity, rotation, ..good.clone() })).is_err());
    }
    assert!(scene.environment().is_none());
    Ok(())
}
