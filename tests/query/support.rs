//! Small scenes, random values, and references that share no code with the queries.

use fastrand::Rng;
use lucerna::glam::{DVec3, Quat, Vec2, Vec3};
use lucerna::query::{Probe, Reading, SceneIndex};
use lucerna::scene::{Aabb, Light, LightKind, Material, Mesh, MeshData, NodeId, Object, Scene, Spot, Transform};

/// 1,600 km out, where f32 has steps of 12.5 cm.
pub const FAR: DVec3 = DVec3::new(1_600_000.3, -1_600_000.7, 1_600_000.1);

/// A square from -1 to 1 in X and Z, facing +Y.
pub fn square() -> MeshData {
    let corners = [Vec2::new(-1.0, -1.0), Vec2::new(-1.0, 1.0), Vec2::new(1.0, 1.0), Vec2::new(1.0, -1.0)];
    MeshData {
        positions: corners.map(|corner| Vec3::new(corner.x, 0.0, corner.y)).into(),
        uvs: [corners.map(|corner| corner * 0.5 + 0.5).into(), Vec::new()],
        indices: vec![0, 1, 2, 0, 2, 3],
        ..MeshData::default()
    }
}

/// Loose triangles in about the cube from -1 to 1.
pub fn shards(rng: &mut Rng, count: usize) -> MeshData {
    let triangles = (0..count).flat_map(|_| {
        let center = vector(rng, 1.0);
        [(); 3].map(|()| (center + vector(rng, 0.6)).as_vec3())
    });
    MeshData { positions: triangles.collect(), ..MeshData::default() }
}

pub fn object(scene: &mut Scene, data: MeshData) -> Object {
    Object::new(scene.add_mesh(Mesh::new(data).unwrap()), scene.add_material(Material::default()).unwrap())
}

pub fn add_square(scene: &mut Scene, parent: Option<NodeId>, place: Transform) -> NodeId {
    let object = object(scene, square());
    scene.add_object(parent, place, object).unwrap()
}

/// A white point light of 100 cd that never ends.
pub fn add_bulb(scene: &mut Scene, at: DVec3) -> NodeId {
    scene.add_light(None, Transform::from_translation(at), Light::point(Vec3::ONE, 100.0, f32::INFINITY)).unwrap()
}

pub fn read(scene: &Scene, point: DVec3, probe: &Probe) -> Reading {
    SceneIndex::new().update(scene).probe(point, probe).unwrap()
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64) {
    assert!((actual - expected).abs() <= 1e-5 * expected.abs(), "{actual} is not {expected}");
}

pub fn vector(rng: &mut Rng, extent: f64) -> DVec3 {
    (DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0) * extent
}

pub fn point_in(rng: &mut Rng, bounds: &Aabb) -> DVec3 {
    bounds.center() + vector(rng, 1.0) * bounds.extent()
}

/// Any rotation, or often none, so that axes line up exactly.
pub fn turned(rng: &mut Rng, at: DVec3) -> Transform {
    let rotation = if rng.u8(..4) == 0 { Quat::IDENTITY } else { Quat::from_scaled_axis(vector(rng, 3.0).as_vec3()) };
    Transform::from_translation(at).rotated(rotation)
}

/// A point, spot or rect light with a hard end. Cones have any angle, the special ones included.
pub fn local_light(rng: &mut Rng) -> Light {
    let outer = if rng.bool() {
        rng.f32() * 360.0
    } else {
        rng.choice([0.0, 0.5, 90.0, 179.9, 180.0, 180.1, 359.0, 360.0]).unwrap()
    };
    let near_clip = if rng.u8(..4) == 0 { rng.f32() } else { 0.0 };
    let mut light = Light::new(match rng.u8(..5) {
        0 => LightKind::Point,
        1 => LightKind::Rect { size: Vec2::new(rng.f32(), rng.f32()) * 3.0 },
        _ => LightKind::Spot(Spot { near_clip, ..Spot::degrees(outer * rng.f32(), outer) }),
    });
    light.attenuation.range = if rng.u8(..12) == 0 { f32::INFINITY } else { 0.5 + 4.0 * rng.f32() };
    light
}

/// Whether a light on an unscaled node shines on `point`, worked out in the node's own space with angles.
pub fn shines_on(light: &Light, world: &Transform, point: DVec3) -> bool {
    let local = world.linear.as_dmat3().inverse() * (point - world.translation);
    let in_range = |offset: DVec3| offset.length() <= light.attenuation.range.into();
    match light.kind {
        LightKind::Directional | LightKind::Ambient => true,
        LightKind::Point => in_range(local),
        LightKind::Spot(cone) => {
            let in_cone = 2.0 * local.truncate().length().atan2(-local.z) <= cone.outer.into();
            in_range(local) && in_cone && (cone.near_clip == 0.0 || -local.z >= cone.near_clip.into())
        }
        LightKind::Rect { size } => {
            let corner = size.as_dvec2().extend(0.0) / 2.0;
            local.z < 0.0 && in_range(local - local.clamp(-corner, corner))
        }
    }
}

/// Whether the segment meets a triangle of a shown caster, by Möller and Trumbore's test on every one.
pub fn is_blocked(scene: &Scene, from: DVec3, to: DVec3) -> bool {
    let mut casters = scene.objects().filter(|(node, object)| scene.is_shown(*node) && object.cast_shadows);
    casters.any(|(node, object)| {
        let world = scene.world_transform(node).unwrap();
        object.parts.iter().filter_map(|part| scene.mesh(part.mesh)).any(|mesh| {
            mesh.indices().chunks(3).any(|triangle| {
                let [a, b, c] =
                    [0, 1, 2].map(|i| world.point(mesh.positions()[triangle[i] as usize].as_dvec3()) - from);
                let (p, q) = ((to - from).cross(c - a), (-a).cross(b - a));
                let [u, v, t] = [(-a).dot(p), (to - from).dot(q), (c - a).dot(q)].map(|x| x / (b - a).dot(p));
                u >= 0.0 && v >= 0.0 && u + v <= 1.0 && t > 0.0 && t < 1.0
            })
        })
    })
}
