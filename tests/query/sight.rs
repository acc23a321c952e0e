//! What blocks a probe's line to a light.

use fastrand::Rng;
use lucerna::glam::{DVec3, Vec3, Vec4};
use lucerna::query::{Filter, Probe, SceneIndex};
use lucerna::scene::{
    AlphaMode, ColorSpace, ExclusionMask, Light, Material, MeshData, NodeId, Perspective, Scene, Texture, Transform,
};

use crate::support::*;

/// A bulb 2 above the origin, and a shade between them that hangs from a node. Returns the bulb, node and shade.
fn shaded(scene: &mut Scene) -> [NodeId; 3] {
    let holder = scene.add_node(None, Transform::at(0.0, 1.0, 0.0)).unwrap();
    [add_bulb(scene, DVec3::Y * 2.0), holder, add_square(scene, Some(holder), Transform::IDENTITY)]
}

fn is_dark(scene: &Scene, probe: Probe) -> bool {
    read(scene, DVec3::ZERO, &probe).total == 0.0
}

#[test]
fn both_faces_block_even_along_an_edge_that_triangles_share() {
    let mut scene = Scene::new();
    let [bulb, ..] = shaded(&mut scene);
    let [share] = read(&scene, DVec3::ZERO, &Probe::default()).lights[..] else { panic!("there is one light") };
    assert_eq!((share.illuminance, share.occluded), (0.0, true));
    assert_near(share.unoccluded, 25.0);
    assert_eq!(SceneIndex::new().update(&scene).is_lit_by(DVec3::ZERO, bulb, &Probe::default()), Ok(false));
    scene.set_translation(bulb, DVec3::ZERO).unwrap();
    for step in -20..=20 {
        let along_diagonal = DVec3::new(f64::from(step) * 0.097, 2.0, f64::from(step) * 0.097);
        assert_eq!(read(&scene, along_diagonal, &Probe::default()).total, 0.0);
    }
    assert_near(read(&scene, DVec3::new(2.1, 2.0, 0.0), &Probe::default()).total, 100.0 / 8.41);
}

#[test]
fn owners_masks_and_flags_let_light_through() {
    let (mut scene, plain) = (Scene::new(), Probe::default());
    let [bulb, holder, shade] = shaded(&mut scene);
    let dark_for = |owner| is_dark(&scene, Probe { owner: Some(owner), ..plain });
    assert_eq!([bulb, holder, shade].map(dark_for), [true, false, false]);
    scene.edit_object(shade, |shade| (shade.query_flags, shade.visibility_flags) = (Some(2), Some(4))).unwrap();
    let dark_with = |query_mask| is_dark(&scene, Probe { filter: Filter { query_mask, ..plain.filter }, ..plain });
    assert_eq!([2, !2].map(dark_with), [true, false]);
    for (caster_mask, dark) in [(!4, false), (4, true)] {
        scene.edit_light(bulb, |light| light.caster_mask = caster_mask).unwrap();
        assert_eq!(is_dark(&scene, plain), dark);
    }
    scene.set_visible(holder, false).unwrap();
    assert!(!is_dark(&scene, plain));
    scene.set_visible(holder, true).unwrap();
    scene.edit_object(shade, |shade| shade.cast_shadows = false).unwrap();
    assert!(!is_dark(&scene, plain));
}

#[test]
fn a_perspective_brings_its_shadow_bits() {
    let direct =
        Probe { filter: Filter { perspective: Some(Perspective::DIRECT), ..Filter::default() }, ..Probe::default() };
    let (draw, shadow) = (ExclusionMask::DIRECT, ExclusionMask::DIRECT.shadows());
    for (node, mask, dark) in [(1, draw, true), (1, shadow, false), (0, shadow, false), (0, draw | shadow, true)] {
        let mut scene = Scene::new();
        let nodes = shaded(&mut scene);
        scene.set_exclusion(nodes[node], mask).unwrap();
        assert_eq!([is_dark(&scene, direct), is_dark(&scene, Probe::default())], [dark, true]);
    }
}

#[test]
fn a_surface_blocks_neither_a_probe_nor_a_light_that_lies_on_it() {
    let rng = &mut Rng::with_seed(3);
    for case in 0..300 {
        let mut scene = Scene::new();
        let world = turned(rng, if case % 2 == 0 { DVec3::ZERO } else { FAR }).scaled(Vec3::new(50.0, 1.0, 50.0));
        add_square(&mut scene, None, world);
        let on = world.point(vector(rng, 0.5).with_y(-1e-5));
        // Down to a tenth of a degree over the surface.
        let above = world.point(vector(rng, 0.5).with_y(0.05 + rng.f64().powi(4)));
        let bulb = add_bulb(&mut scene, above);
        assert_near(read(&scene, on, &Probe::default()).total, 100.0 / on.distance_squared(above));
        assert_eq!(read(&scene, on - world.linear.y_axis.as_dvec3() * 0.002, &Probe::default()).total, 0.0);
        scene.set_translation(bulb, on).unwrap();
        assert!(read(&scene, above, &Probe::default()).total > 0.0);
    }
}

#[test]
fn a_distant_roof_blocks_the_sun_but_not_ambient_light() {
    let mut scene = Scene::new();
    scene.add_light(None, Transform::IDENTITY.facing(Vec3::NEG_Y), Light::directional(Vec3::ONE, 1000.0)).unwrap();
    scene.add_light(None, Transform::at(0.0, 9e5, 0.0), Light::ambient(Vec3::ONE, 2.0)).unwrap();
    add_square(&mut scene, None, Transform::at(0.0, 5e5, 0.0));
    let sky = Probe { sun: true, ambient: true, ..Probe::default() };
    assert_near(read(&scene, DVec3::X * 0.99, &sky).total, 2.0);
    assert_near(read(&scene, DVec3::X * 1.01, &sky).total, 1002.0);
    assert_near(read(&scene, DVec3::Y * 6e5, &sky).total, 1002.0);
}

#[test]
fn light_passes_the_holes_of_a_cut_out() {
    let mut scene = Scene::new();
    scene.add_light(None, Transform::IDENTITY.facing(Vec3::NEG_Y), Light::directional(Vec3::ONE, 1.0)).unwrap();
    // The top right texel is a hole, and vertex alpha falls under the cut-off where Z is over 0.5.
    let texels = [255, 0, 255, 255].into_iter().flat_map(|alpha| [255, 255, 255, alpha]).collect();
    let texture = scene.add_texture(Texture::new(2, 2, texels, ColorSpace::Srgb).unwrap());
    let colors = [1.0, 0.0, 0.0, 1.0].map(|alpha| Vec4::ONE.with_w(alpha)).into();
    let fence = object(&mut scene, MeshData { colors, ..square() });
    let cut_out =
        Material { alpha_mode: AlphaMode::Mask(0.25), base_color_texture: Some(texture.into()), ..Material::default() };
    scene.replace_material(fence.parts[0].material, cut_out).unwrap();
    scene.add_object(None, Transform::at(0.0, 1.0, 0.0), fence).unwrap();
    let lit = |(x, z)| read(&scene, DVec3::new(x, 0.0, z), &Probe { sun: true, ..Probe::default() }).total > 0.0;
    assert_eq!(
        [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.4), (-0.5, 0.4), (-0.5, 0.6)].map(lit),
        [false, true, false, false, true]
    );
}

#[test]
fn lines_agree_with_a_test_of_every_triangle_under_any_transform() {
    let rng = &mut Rng::with_seed(4);
    let scales = [[1.0, 1.0, 1.0], [-2.0, 0.3, 1.0], [2.0, 0.0, 2.0], [1e-12, 2.0, 2.0], [3.0, 1e-5, 1.0], [0.0; 3]];
    for origin in [DVec3::ZERO, FAR] {
        let mut scene = Scene::new();
        let shards = object(&mut scene, shards(rng, 30));
        for scale in scales.repeat(2) {
            let at = origin + vector(rng, 4.0);
            scene.add_object(None, turned(rng, at).scaled(scale.into()), shards.clone()).unwrap();
        }
        // More than one fan's worth.
        let lights: Vec<NodeId> = (0..70).map(|_| add_bulb(&mut scene, origin + vector(rng, 5.0))).collect();
        let (mut index, mut answers) = (SceneIndex::new(), [0; 2]);
        let queries = index.update(&scene);
        for _ in 0..60 {
            let point = origin + vector(rng, 5.0);
            let reading = queries.probe(point, &Probe { tolerance: 0.0, ..Probe::default() }).unwrap();
            assert_eq!(reading.lights.len(), lights.len());
            for share in reading.lights {
                assert_eq!(share.occluded, is_blocked(&scene, point, scene.placement(share.light).unwrap().position));
                answers[usize::from(share.occluded)] += 1;
            }
        }
        assert!(answers.iter().all(|&count| count > 400), "{answers:?}");
    }
}
