//! A scene in a host's own axes, handedness, unit and clip space gives the picture of the native one.

use lucerna::glam::{DAffine3, DMat4, Mat3, Mat4};
use lucerna::query::{Probe, SceneIndex};

use crate::prelude::*;

/// A way to write down the same world.
struct Host {
    name: &'static str,
    /// Where its right, up and back lie.
    axes: [Vec3; 3],
    units_per_metre: f32,
}

const NATIVE: Host = Host { name: "native", axes: Vec3::AXES, units_per_metre: 1.0 };
const X_FORWARD: Host =
    Host { name: "Z-up, left-handed, centimetres", axes: [Vec3::Y, Vec3::Z, Vec3::NEG_X], units_per_metre: 100.0 };
const HOSTS: [Host; 4] = [
    Host { name: "Z-up", axes: [Vec3::X, Vec3::Z, Vec3::NEG_Y], ..NATIVE },
    Host { name: "left-handed", axes: [Vec3::X, Vec3::Y, Vec3::NEG_Z], ..NATIVE },
    Host { name: "millimetres", units_per_metre: 1000.0, ..NATIVE },
    X_FORWARD,
];

impl Host {
    fn turn(&self) -> Mat3 {
        Mat3::from_cols(self.axes[0], self.axes[1], self.axes[2])
    }

    fn conventions(&self) -> Conventions {
        let left_handed = self.turn().determinant() < 0.0;
        Conventions { forward: -self.axes[2], up: self.axes[1], left_handed, units_per_metre: self.units_per_metre }
    }

    fn point(&self, native: DVec3) -> DVec3 {
        self.turn().as_dmat3() * native * f64::from(self.units_per_metre)
    }

    fn place(&self, native: Transform) -> Transform {
        let linear = self.turn() * native.linear * self.turn().transpose();
        Transform { translation: self.point(native.translation), linear }
    }

    /// Its triangles keep their order, so they are counter-clockwise in either hand.
    fn mesh(&self, mut mesh: MeshData) -> Outcome<Mesh> {
        mesh.positions.iter_mut().for_each(|position| *position = self.point(position.as_dvec3()).as_vec3());
        mesh.normals.iter_mut().for_each(|normal| *normal = self.turn() * *normal);
        if self.conventions().left_handed {
            mesh.reverse_winding();
        }
        Ok(Mesh::new(mesh)?)
    }

    fn lens(&self) -> Projection {
        Projection::Perspective { vertical_fov: 1.0, near: 0.1 * self.units_per_metre, far: f32::INFINITY }
    }

    fn view(&self) -> View {
        let place = self.place(Transform::at(0.3, 5.0, 6.0).looking_at(DVec3::ZERO));
        View::new(LARGE, self.conventions().camera(place, self.lens()))
    }

    /// Bumpy shapes, a mirror, a portal and a screen, under a light of each kind and each law, and a cookie.
    /// With shadows comes a sky.
    fn scene(&self, cast_shadows: bool) -> Outcome<Scene> {
        let (mut scene, metre) = (Scene::with_conventions(self.conventions())?, self.units_per_metre);
        let leaning = texture([2, 2], ColorSpace::Linear, |x, y| [90 + 80 * x as u8, 70 + 90 * y as u8, 230, 255])?;
        let normal_texture = Some(crisp(scene.add_texture(leaning)));
        let material = scene.add_material(Material { normal_texture, ..Material::physical(GRAY, 0.0, 0.5) })?;
        let eye = scene.add_node(None, self.place(Transform::at(3.0, 2.0, 3.0).looking_at(DVec3::Y)))?;
        let screen = SecondaryKind::Widget { camera: eye, projection: self.lens(), size: [32, 32] };
        for (shape, place, secondary) in [
            (ground(12.0, 12.0), Transform::IDENTITY, None),
            (cuboid(vec3(1.0, 1.6, 0.7)), Transform::at(-1.5, 0.8, 0.5).rotated(Quat::from_rotation_y(0.5)), None),
            (cuboid(Vec3::ONE), Transform::at(1.0, 1.0, 0.0).scaled(vec3(-1.0, 0.4, 1.5)), None),
            (quad(2.5, 2.0), Transform::at(-2.7, 1.0, -2.0), SecondaryKind::Mirror.into()),
            (quad(2.5, 2.0), Transform::at(0.0, 1.0, -2.0), SecondaryKind::Portal { exit: eye }.into()),
            (quad(2.0, 2.0), Transform::at(2.7, 1.0, -2.0), screen.into()),
        ] {
            let object = Object { secondary, ..Object::new(scene.add_mesh(self.mesh(shape)?), material) };
            scene.add_object(None, self.place(place), object)?;
        }
        let ogre = Attenuation::new(9.0 * metre, 1.0, 0.3, 0.1);
        let cone = Spot { falloff: 2.0, ..Spot::degrees(30.0, 70.0) };
        for (light, from) in [
            (Light::directional(vec3(1.0, 0.9, 0.7), 0.6), dvec3(-2.0, 4.0, 1.0)),
            (Light::point(Vec3::X, 9.0, 8.0 * metre), dvec3(-3.0, 2.5, 2.0)),
            (Light::spot(Vec3::Y, 30.0, 12.0 * metre, cone), dvec3(3.0, 4.0, 1.0)),
            (Light { attenuation: ogre, diffuse: Vec3::Z, ..Light::new(LightKind::Point) }, dvec3(0.0, 3.0, 2.0)),
            (Light::rect(Vec3::ONE, 3.0, 10.0 * metre, vec2(3.0, 0.2) * metre), dvec3(2.5, 0.8, 2.5)),
            (Light::ambient(Vec3::ONE, 0.02), DVec3::Y),
        ] {
            let place = self.place(Transform::from_translation(from).looking_at(DVec3::ZERO));
            let node = scene.add_light(None, place, Light { cast_shadows, ..light })?;
            if light.attenuation == ogre {
                let quarters = [255, 40, 120, 200].map(|gray| [gray, gray, gray, 255]);
                scene.set_light_pattern(node, LightPattern::cookie(Cookie::new([2, 2], quarters.concat())?))?;
            }
        }
        if cast_shadows {
            scene.set_environment(Some(Environment::new(EnvironmentMap::from_fn([16, 8], |toward| {
                0.1 * toward + 0.1
            })?)))?;
        }
        Ok(scene)
    }
}

#[test]
fn each_convention_gives_the_native_picture() -> Outcome {
    let mut gpu = Gpu::new()?;
    let unshadowed = gpu.radiance(&NATIVE.scene(false)?, &mut NATIVE.view())?;
    let shadowed = gpu.radiance(&NATIVE.scene(true)?, &mut NATIVE.view())?;
    for host in HOSTS {
        assert_close(host.name, &gpu.radiance(&host.scene(false)?, &mut host.view())?, &unshadowed, 0.01, 25);
        // Shadow texels lie along the world's axes, so pixels on a shadow's edge differ. About 1,900 are in shadow.
        assert_close(host.name, &gpu.radiance(&host.scene(true)?, &mut host.view())?, &shadowed, 0.03, 190);
    }
    Ok(())
}

#[test]
fn world_transforms_in_bulk_move_and_turn_objects_and_lights() -> Outcome {
    let mut gpu = Gpu::new()?;
    let step = Transform::at(0.4, 0.0, -0.3).rotated(Quat::from_rotation_y(0.7));
    let (mut scene, mut view) = (X_FORWARD.scene(false)?, X_FORWARD.view());
    let before = gpu.radiance(&scene, &mut view)?;
    let moved = |node| Ok((node, X_FORWARD.place(step) * scene.world_transform(node)?));
    let mut moves = scene.nodes().map(moved).collect::<Outcome<Vec<_>>>()?;

    let cursor = scene.cursor();
    moves.push((moves[0].0, Transform::at(f64::NAN, 0.0, 0.0)));
    assert!(scene.set_transforms(&moves).is_err());
    assert_eq!(scene.cursor(), cursor, "a refused batch changes nothing");
    moves.pop();
    scene.set_transforms(&moves)?;
    assert!(differing(&gpu.radiance(&scene, &mut view)?, &before) > 2000);
    view.camera.world_from_view = X_FORWARD.place(step) * view.camera.world_from_view;
    assert_close("everything moved alike", &gpu.radiance(&scene, &mut view)?, &before, 0.01, 25);
    Ok(())
}

#[test]
fn a_hosts_matrices_give_the_picture_of_the_same_camera() -> Outcome {
    let (mut gpu, scene, mut view) = (Gpu::new()?, X_FORWARD.scene(false)?, X_FORWARD.view());
    // View space is left-handed: X right, Y up and Z forward.
    let world_from_view = DAffine3::from(view.camera.world_from_view.scaled(vec3(1.0, 1.0, -1.0)));
    let view_from_world = DMat4::from(world_from_view.inverse());
    let (near, far, focal, aspect) = (10.0, 1000.0, 0.5f32.tan().recip(), 1.5);
    let lenses = [
        (
            Projection::Perspective { vertical_fov: 1.0, near, far },
            focal,
            vec2(far, -near * far) / (far - near),
            Vec2::X,
        ),
        (X_FORWARD.lens(), focal, vec2(1.0, -near), Vec2::X),
        (Projection::Orthographic { height: 800.0, near, far }, 1.0 / 400.0, vec2(1.0, -near) / (far - near), Vec2::Y),
    ];
    for (projection, scale, z, w) in lenses {
        let mut expected_view = View::new(LARGE, Camera { projection, ..X_FORWARD.view().camera });
        let expected = gpu.radiance(&scene, &mut expected_view)?;
        for (depth, z, y_up) in [
            (DepthRange::ZeroToOne, z, false),
            (DepthRange::MinusOneToOne, 2.0 * z - w, true),
            (DepthRange::Reversed, w - z, true),
        ] {
            let (x, y) = (Vec4::X * scale / aspect, Vec4::Y * if y_up { scale } else { -scale });
            let clip_from_view = Mat4::from_cols(x, y, vec4(0.0, 0.0, z.x, w.x), vec4(0.0, 0.0, z.y, w.y));
            view.camera = Camera::from_matrices(view_from_world, clip_from_view, ClipSpace { depth, y_up })?;
            assert_close(&format!("{projection:?}, {depth:?}"), &gpu.radiance(&scene, &mut view)?, &expected, 0.01, 25);
        }
    }
    assert!(Camera::from_matrices(DMat4::ZERO, Mat4::IDENTITY, ClipSpace::default()).is_err());
    assert!(Camera::from_matrices(DMat4::IDENTITY, Mat4::NAN, ClipSpace::default()).is_err());
    Ok(())
}

#[test]
fn probes_read_lux_in_any_unit() -> Outcome {
    let mut scene = Scene::with_conventions(X_FORWARD.conventions())?;
    scene.add_light(None, Transform::IDENTITY, Light::spot(Vec3::ONE, 100.0, f32::INFINITY, Spot::default()))?;
    let mut index = SceneIndex::new();
    let mut lux = |point| index.update(&scene).probe(point, &Probe::default()).map(|reading| reading.total);
    assert!((lux(DVec3::X * 200.0)? - 25.0).abs() < 1e-3, "100 cd at 2 m");
    assert_eq!(lux(DVec3::NEG_Z * 200.0)?, 0.0);
    Ok(())
}

#[test]
fn what_cannot_be_meant_is_refused() -> Outcome {
    let native = Conventions::default();
    assert!(Scene::with_conventions(Conventions { up: Vec3::Z, ..native }).is_err());
    assert!(Scene::with_conventions(Conventions { units_per_metre: f32::NAN, ..native }).is_err());
    let mut scene = X_FORWARD.scene(false)?;
    let (floor, _) = scene.objects().next().unwrap();
    scene.edit_object(floor, |floor| floor.queue = Object::TERRAIN_QUEUE)?;
    let refusal = lucerna::bake::BakePlan::minimap(&scene, None).err().unwrap();
    assert!(refusal.to_string().contains("default conventions"), "{refusal}");
    Ok(())
}
