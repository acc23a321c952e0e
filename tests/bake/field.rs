//! A level field under two floating slabs, whose lightmap has a formula.

use crate::prelude::*;

/// The field's corners in X and Z. It is off centre and not square, so that a flip or a swap shows.
pub const AREA: [DVec2; 2] = [dvec2(2.0, -3.0), dvec2(18.0, 5.0)];
pub const GRASS: Vec3 = vec3(0.3, 0.6, 0.2);
pub const SUN: Vec3 = vec3(3.0, 2.4, 1.5);
pub const AMBIENT: Vec3 = vec3(0.1, 0.2, 0.3);
/// Its cosine with the vertical is 2/3, and it moves the shadow of what is 2 up by 2 in X and 1 in Z.
pub const RAY: Vec3 = vec3(2.0, -2.0, 1.0);
/// The middles of the slabs' shadows, which are 2 by 2.
pub const STATIC_SHADOW: DVec2 = dvec2(8.0, 0.0);
pub const MOVING_SHADOW: DVec2 = dvec2(14.0, 2.0);

pub struct Field {
    pub stage: Stage,
    pub ground: NodeId,
    pub sun: NodeId,
    pub fixed: NodeId,
    pub moving: NodeId,
}

impl Field {
    pub fn new() -> Outcome<Self> {
        let mut stage = Stage::default();
        let ground = stage.put(shapes::ground(16.0, 8.0), matte(GRASS), Transform::at(10.0, 0.0, 1.0))?;
        stage.edit_object(ground, |object| (object.queue, object.is_static) = (Object::TERRAIN_QUEUE, true))?;
        let fixed = stage.put(shapes::ground(2.0, 2.0), matte(Vec3::X), Transform::at(6.0, 2.0, -1.0))?;
        stage.edit_object(fixed, |object| object.is_static = true)?;
        let moving = stage.put(shapes::ground(2.0, 2.0), matte(Vec3::Z), Transform::at(12.0, 2.0, 1.0))?;
        let sun = stage.lamp(Light::directional(SUN, 1.0), Transform::IDENTITY.facing(RAY))?;
        stage.lamp(Light::ambient(AMBIENT, 1.0), Transform::IDENTITY)?;
        Ok(Self { stage, ground, sun, fixed, moving })
    }

    /// Makes the ground a static hill.
    pub fn with_hill(mut self) -> Outcome<Self> {
        let hill = shapes::sheet([32, 16], |uv| {
            vec3(16.0 * uv.x - 8.0, 0.5 * (9.0 * uv.x).sin() * (5.0 * uv.y).cos(), 8.0 * uv.y - 4.0)
        });
        let mesh = self.stage.object(self.ground).unwrap().parts[0].mesh;
        self.stage.replace_mesh(mesh, hill)?;
        Ok(self)
    }

    pub fn plan(&self, size: [u32; 2]) -> Outcome<BakePlan> {
        Ok(BakePlan::lightmap(&self.stage, Some(size), None)?)
    }

    pub fn bake_and_apply(&mut self, gpu: &mut Gpu) -> Outcome {
        let plan = self.plan([256, 128])?;
        let lightmap = plan.to_lightmap(plan.rows(gpu, &self.stage, |_, _| ()))?;
        Ok(self.stage.set_lightmap(Some(lightmap))?)
    }
}

pub fn draw(gpu: &mut Gpu, scene: &Scene, plan: &BakePlan) -> Outcome<Picture> {
    let rows: Result<Vec<_>, _> = plan.rows(gpu, scene, |_, _| ()).collect();
    Ok(Picture { size: plan.size(), pixels: rows?.concat() })
}

/// Whether a point of the field is within 1 of `center` along both axes.
pub fn is_under(center: DVec2, at: DVec2) -> bool {
    (at - center).abs().max_element() < 1.0
}

/// The light on white ground, with shadows at these places.
pub fn light_at(at: DVec2, shadows: &[DVec2]) -> Vec3 {
    AMBIENT + if shadows.iter().any(|&shadow| is_under(shadow, at)) { Vec3::ZERO } else { SUN * 2.0 / 3.0 }
}

/// Requires a map of the field to be `expected` at each point that is over 3 texels from a change in that.
#[track_caller]
pub fn assert_map(map: &Picture, expected: impl Fn(DVec2) -> Vec3) {
    let texel = (AREA[1] - AREA[0]) / dvec2(map.size[0].into(), map.size[1].into());
    let points = image_of(map.size, |pixel| AREA[0] + pixel * texel).pixels;
    assert_eq!(map.pixels.len(), points.len());
    for (&found, at) in map.pixels.iter().zip(points) {
        let (value, corners) = (expected(at), [DVec2::ONE, DVec2::NEG_ONE, dvec2(1.0, -1.0), dvec2(-1.0, 1.0)]);
        let is_at_edge = corners.iter().any(|corner| expected(at + 3.0 * texel.min_element() * corner) != value);
        assert!(is_at_edge || (found - value).abs().cmple(value * 0.02 + 0.002).all(), "{at} is {found}, not {value}");
    }
}
