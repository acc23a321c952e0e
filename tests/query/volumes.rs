//! Clip volumes, and the casters that can shadow a view.

use fastrand::Rng;
use lucerna::glam::{DVec3, Mat4, Vec3};
use lucerna::query::{ConvexVolume, Filter, SceneIndex};
use lucerna::scene::{
    Camera, ExclusionMask, Light, LightKind, Perspective, Placement, Projection, Scene, ShadowSettings, Spot, Transform,
};

use crate::support::*;

const ASPECT: f64 = 1.5;

/// Sees the square from -1 to 1 at depth 1, when the picture is square.
fn right_angled(far: f32) -> Camera {
    Camera::new(Transform::IDENTITY, Projection::Perspective { vertical_fov: 90f32.to_radians(), near: 1.0, far })
}

fn any_camera(rng: &mut Rng, at: DVec3) -> Camera {
    let far = rng.choice([30.0, 1e4, f32::INFINITY]).unwrap();
    let pinhole = Projection::Perspective { vertical_fov: 0.1 + 2.8 * rng.f32(), near: 0.01 + rng.f32(), far };
    let oblique = Camera {
        clip_plane: Some(vector(rng, 0.3).with_z(-1.0).extend(-1.0)),
        ..Camera::new(Transform::IDENTITY, pinhole)
    };
    let projection = match rng.u8(..5) {
        0 => Projection::Orthographic { height: 5.0, near: -2.0, far: 30.0 },
        1 => Projection::Matrix(
            Mat4::from_translation(Vec3::new(1.5, -0.3, 0.0)) * pinhole.clip_from_view(ASPECT).as_mat4(),
        ),
        2 => Projection::Matrix(oblique.clip_from_view(ASPECT).as_mat4()),
        _ => pinhole,
    };
    Camera::new(turned(rng, at).scaled(Vec3::new(rng.choice([1.0, -1.0]).unwrap(), 1.0, 1.0)), projection)
}

fn is_in_view(camera: &Camera, point: DVec3) -> bool {
    let clip = camera.clip_from_relative(ASPECT) * (point - camera.world_from_view.translation).extend(1.0);
    clip.x.abs().max(clip.y.abs()).max(clip.z) <= clip.w && clip.z >= 0.0
}

#[test]
fn every_line_from_the_view_to_the_light_stays_in_the_volumes() {
    let rng = &mut Rng::with_seed(8);
    let holds = |volume: &ConvexVolume, point| volume.touches_sphere(point, 1e-5);
    let mut outside = 0;
    for case in 0..1500 {
        let origin = if case % 2 == 0 { DVec3::ZERO } else { FAR };
        let camera = any_camera(rng, origin);
        let kind = rng.choice([LightKind::Point, LightKind::Directional]).unwrap();
        // A torch at the eye lies in four of the view's planes.
        let at = origin + vector(rng, if case % 10 < 2 { 0.0 } else { 10.0 });
        let light = Placement::new(&Light::new(kind), &turned(rng, at));
        let near = light.near_clip_volume(&camera, ASPECT).unwrap();
        let sides = light.frustum_clip_volumes(&camera, ASPECT).unwrap();
        for _ in 0..20 {
            let toward = |point: DVec3, share: f64| match kind {
                LightKind::Point => point.lerp(light.position, share),
                _ => point - light.direction.as_dvec3() * share * 100.0,
            };
            let unproject = |clip: DVec3| camera.clip_from_relative(ASPECT).inverse() * clip.extend(1.0);
            let [on_near, seen] =
                [1.0, rng.f64().powi(3).max(1e-3)].map(|depth| unproject(vector(rng, 1.0).with_z(depth)));
            let [on_near, seen] = [on_near, seen]
                .map(|point| (point.w > 0.0).then(|| toward(origin + point.truncate() / point.w, rng.f64())));
            assert!(on_near.is_none_or(|point| holds(&near, point)), "{camera:?} {light:?}");
            if let Some(point) = seen.filter(|&point| !is_in_view(&camera, point)) {
                assert!(sides.iter().any(|side| holds(side, point)), "{camera:?} {light:?} {point}");
                outside += 1;
            }
        }
    }
    assert!(outside > 5000);
}

#[test]
fn the_volumes_are_pyramids_and_prisms() {
    let bulb = |x, z| Placement::new(&Light::new(LightKind::Point), &Transform::at(x, 0.0, z));
    let camera = &right_angled(10.0);
    let pyramid = bulb(0.0, 3.0).near_clip_volume(camera, 1.0).unwrap();
    let inside = |volume: &ConvexVolume, (x, z)| volume.touches_sphere(DVec3::new(x, 0.0, z), 0.0);
    assert_eq!(pyramid.planes.len(), 5);
    assert_eq!(
        [(0.49, 1.0), (0.51, 1.0), (0.0, -1.1), (0.0, 3.1)].map(|at| inside(&pyramid, at)),
        [true, false, false, false]
    );
    let prism = Placement::new(&Light::new(LightKind::Directional), &Transform::IDENTITY)
        .near_clip_volume(camera, 1.0)
        .unwrap();
    assert_eq!([(0.99, 1e4), (1.01, 1e4), (0.0, -1.1)].map(|at| inside(&prism, at)), [true, false, false]);
    let count = |x, z| bulb(x, z).frustum_clip_volumes(camera, 1.0).unwrap().len();
    assert_eq!([count(0.0, -5.0), count(7.0, -5.0), count(0.0, -11.0), count(0.0, 3.0)], [0, 1, 1, 5]);
    assert!(
        bulb(0.0, 0.0).near_clip_volume(camera, 0.0).is_err()
            && bulb(0.0, 0.0).near_clip_volume(&right_angled(0.5), 1.0).is_err()
    );
}

#[test]
fn casters_are_those_between_the_light_and_the_view() {
    let mut scene = Scene::new();
    let sun =
        scene.add_light(None, Transform::IDENTITY.facing(Vec3::NEG_Y), Light::directional(Vec3::ONE, 1.0)).unwrap();
    let places = [
        [0.0, 0.0, -5.0],
        [0.0, 500.0, -5.0],
        [0.0, 0.0, -900.0],
        [0.0, -50.0, -5.0],
        [20.0, 9.0, -5.0],
        [0.0, 9.0, 3.0],
    ];
    let [seen, overhead, distant, ..] = places.map(|[x, y, z]| add_square(&mut scene, None, Transform::at(x, y, z)));
    let direct = Filter { perspective: Some(Perspective::DIRECT), ..Filter::default() };
    let casters = |scene: &Scene| {
        SceneIndex::new().update(scene).shadow_casters(sun, &right_angled(f32::INFINITY), 1.0, &direct).unwrap()
    };
    scene.set_exclusion(seen, ExclusionMask::FIRST_PERSON).unwrap();
    assert_eq!(casters(&scene), [seen, overhead, distant]);
    scene.set_shadow_settings(sun, ShadowSettings { far_distance: Some(100.0), ..ShadowSettings::default() }).unwrap();
    assert_eq!(casters(&scene), [seen, overhead]);
    scene.set_exclusion(seen, ExclusionMask::DIRECT.shadows()).unwrap();
    assert_eq!(casters(&scene), [overhead]);
    scene.edit_light(sun, |light| light.caster_mask = 0).unwrap();
    assert_eq!(casters(&scene), []);

    // A spot's near clip leaves a caster unlit, but it still casts.
    scene
        .set_light(
            sun,
            Light { cast_shadows: true, ..Light::new(LightKind::Spot(Spot { near_clip: 50.0, ..Spot::default() })) },
        )
        .unwrap();
    scene.set_translation(sun, DVec3::new(0.0, 510.0, -5.0)).unwrap();
    assert_eq!(casters(&scene), [overhead]);
    scene.edit_light(sun, |light| light.cast_shadows = false).unwrap();
    assert_eq!(casters(&scene), []);
}

#[test]
fn no_caster_of_a_shadow_in_view_is_missed() {
    let rng = &mut Rng::with_seed(9);
    let mut cases = 0;
    while cases < 400 {
        let (camera, mut scene) = (any_camera(rng, FAR), Scene::new());
        let light = if cases % 4 == 0 { Light::new(LightKind::Directional) } else { local_light(rng) };
        let (at, seen) = (FAR + vector(rng, 4.0), FAR + vector(rng, 4.0));
        let world = turned(rng, at);
        if !is_in_view(&camera, seen) || !shines_on(&light, &world, seen) {
            continue;
        }
        let end = if light.kind.is_local() { at } else { seen + world.linear.z_axis.as_dvec3() * 500.0 };
        let light = scene.add_light(None, world, Light { cast_shadows: true, ..light }).unwrap();
        let far_distance = rng.bool().then_some(seen.distance(FAR) as f32);
        scene.set_shadow_settings(light, ShadowSettings { far_distance, ..ShadowSettings::default() }).unwrap();
        let between = seen.lerp(end, rng.f64());
        let caster = add_square(&mut scene, None, turned(rng, between).scaled(Vec3::splat(0.01)));
        assert_eq!(
            SceneIndex::new().update(&scene).shadow_casters(light, &camera, ASPECT, &Filter::default()),
            Ok(vec![caster])
        );
        cases += 1;
    }
}
