//! An island in the evening. The shadows of its hills, pines and lighthouse are baked, and those of its balloons are live.

use std::f32::consts::PI;

use anyhow::Result;
use lucerna::bake::BakePlan;
use lucerna::glam::{DVec3, Vec2, Vec3, dvec3, vec2, vec3};
use lucerna::host::Headless;
use lucerna::import::SceneFile;
use lucerna::scene::{ColorSpace, Light, Material, MeshData, Object, Scene, Shading, Texture, TextureRef, Transform};

use super::patterns::clouds;
use super::shapes::{cuboid, ground, joined, lathe, placed, quad, sheet};
use super::{add_camera, object};
use crate::picture::srgb_bytes;

const SIDE: f32 = 80.0;
const EYE: DVec3 = dvec3(6.0, 47.0, 70.0);
const FOCUS: DVec3 = dvec3(9.0, 0.0, 3.0);
const MINIMAP_SIDE: u32 = 320;

/// The ground at a point of the map, which is from 0 to 1 each way. The sea is at height 0.
fn land(uv: Vec2) -> Vec3 {
    let inland = (1.0 - (uv - 0.5).length_squared() * 4.0).max(0.0);
    let height = inland * (4.5 + 24.0 * clouds(uv + 0.3, 3).powi(3)) - 2.0;
    vec3((uv.x - 0.5) * SIDE, height, (uv.y - 0.5) * SIDE)
}

fn matte(color: Vec3) -> Material {
    Material::classic(color, Vec3::ZERO, 0.0)
}

/// The mesh with a colour at each vertex, from its position and normal.
fn painted(mut mesh: MeshData, color: impl Fn(Vec3, Vec3) -> Vec3) -> MeshData {
    mesh.colors = mesh.positions.iter().zip(&mesh.normals).map(|(&at, &up)| color(at, up).extend(1.0)).collect();
    mesh
}

/// The scene before its bake, which needs a device.
pub fn build() -> Result<SceneFile> {
    let mut file = SceneFile::default();
    let scene = &mut file.scene;
    let sunlight = Light::directional(vec3(1.0, 0.82, 0.6), 2.6);
    let sun = scene.add_light(None, Transform::IDENTITY.facing(vec3(0.9, -0.62, 0.1)), sunlight)?;
    scene.set_name(sun, "sun")?;
    scene.add_light(None, Transform::IDENTITY, Light::ambient(vec3(0.45, 0.6, 1.0), 0.4))?;

    let (sand, grass, rock) = (vec3(0.62, 0.52, 0.33), vec3(0.17, 0.3, 0.07), vec3(0.3, 0.27, 0.24));
    let island = painted(sheet([160, 160], land), |at, up| {
        let ramp = |value: f32| value.clamp(0.0, 1.0);
        sand.lerp(grass, ramp(at.y * 2.0 - 1.0)).lerp(rock, ramp((0.82 - up.y) * 8.0))
    });
    let mut fixed =
        |shape, color| -> Result<Object> { Ok(Object { is_static: true, ..object(scene, shape, matte(color))? }) };
    let island = Object { queue: Object::TERRAIN_QUEUE, ..fixed(island, Vec3::ONE)? };
    let sea = fixed(ground(1000.0, 1000.0), vec3(0.03, 0.15, 0.24))?;
    let bough = |y: f32| lathe([9, 1], |t| vec2(t * (1.2 - 0.3 * y), y + 1.6 * (1.0 - t)));
    let pine = fixed(joined([0.0, 0.8, 1.6].map(bough)), vec3(0.04, 0.15, 0.06))?;
    let stripe = |index: f32, color: Vec3| if index.rem_euclid(2.0) < 1.0 { color } else { Vec3::splat(0.8) };
    let tower = lathe([20, 80], |t| vec2((12.0 * t).min(0.8 + 0.7 * t), 11.0 * (1.0 - t)));
    let tower = fixed(painted(tower, |at, _| stripe(at.y / 1.6, vec3(0.6, 0.04, 0.03))), Vec3::ONE)?;

    scene.add_object(None, Transform::IDENTITY, island)?;
    scene.add_object(None, Transform::IDENTITY, sea)?;
    scene.add_object(None, Transform::from_translation(land(vec2(0.24, 0.7)).as_dvec3() - DVec3::Y), tower)?;
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..900 {
        let (uv, scale) = (vec2(random.f32(), random.f32()), 0.7 + 0.6 * random.f32());
        if land(uv).y > 1.0 && clouds(uv, 4) > 0.56 {
            let place = Transform::from_translation(land(uv).as_dvec3()).scaled(Vec3::splat(scale));
            scene.add_object(None, place, pine.clone())?;
        }
    }

    let envelope = lathe([96, 24], |t| vec2((0.97 * PI * t).sin() * (1.2 - 0.55 * t * t), (PI * t).cos() * 1.2) * 2.0);
    let balloon = joined([envelope, placed(cuboid(Vec3::splat(0.6)), Transform::at(0.0, -3.0, 0.0))]);
    for (color, height, radius, period, phase) in
        [(vec3(0.8, 0.25, 0.02), 15.0, 14.0, 30.0, -0.6), (vec3(0.05, 0.25, 0.7), 13.0, 17.0, -40.0, 3.6)]
    {
        let striped = painted(balloon.clone(), |at, _| stripe(at.x.atan2(at.z) * 6.0 / PI, color));
        let (balloon, rest) = (object(scene, striped, matte(Vec3::ONE))?, dvec3(-12.0, height, 3.0));
        let node = scene.add_object(None, Transform::from_translation(rest), balloon)?;
        file.orbits.add(node, rest, radius, period, phase);
    }
    add_camera(&mut file, "island", EYE, FOCUS, 42.0)?;
    Ok(file)
}

/// Applies the lightmap, and puts the minimap on a board in the corner of the camera's picture.
pub fn bake(scene: &mut Scene, headless: &mut Headless) -> Result<()> {
    let plan = BakePlan::lightmap(scene, None, None)?;
    let lightmap = plan.to_lightmap(plan.rows(headless, scene, |_, _| ()))?;
    scene.set_lightmap(Some(lightmap))?;

    let mut rgba = Vec::new();
    for row in BakePlan::minimap(scene, Some([MINIMAP_SIDE; 2]))?.rows(headless, scene, |_, _| ()) {
        rgba.extend(srgb_bytes(&row?).chunks(3).flat_map(|rgb| [rgb[0], rgb[1], rgb[2], u8::MAX]));
    }
    let map = scene.add_texture(Texture::new(MINIMAP_SIDE, MINIMAP_SIDE, rgba, ColorSpace::Srgb)?.with_mipmaps());
    let camera = scene.add_node(None, Transform::from_translation(EYE).looking_at(FOCUS))?;
    for (side, depth, texture) in [(2.6, -10.0, Some(TextureRef::from(map))), (2.68, -10.01, None)] {
        let material = Material { shading: Shading::Unlit, base_color_texture: texture, ..Material::default() };
        let board = Object { cast_shadows: false, ..object(scene, quad(side, side), material)? };
        scene.add_object(Some(camera), Transform::at(5.2, 2.2, depth), board)?;
    }
    Ok(())
}
