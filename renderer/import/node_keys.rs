//! The keys of nodes, cameras and scenes. A new node key is a field of `NodeSettings` and a row of a table.

use std::f32::consts::FRAC_PI_4;

use glam::{Mat4, Vec2, Vec3, Vec4};
use serde_json::Value;

use super::document::{self, LightType};
use super::error::{Result, ensure, refuse};
use super::keys::{Key, Keys, boolean, color, expected, floats, integer, list, mask, nearest, number, numbers, text};
use super::lighting::{EnvironmentKeys, PatternKeys, Source, rotation};
use super::secondary::SecondaryKeys;
use crate::scene::{
    Attenuation, Conventions, ExclusionMask, Light, LightKind, Object, SceneDefaults, ShadowSettings, Spot, Texture,
};

/// All that a glTF scene's keys say.
#[derive(Default)]
pub(super) struct SceneSettings {
    pub conventions: Conventions,
    pub defaults: SceneDefaults,
    pub lightmap: Option<String>,
    pub time: f32,
    pub environment: EnvironmentKeys,
}

pub(super) const SCENE_KEYS: &[Key<SceneSettings>] = &[
    ("visibility_flags", |to, value| mask(value).map(|value| to.defaults.visibility_flags = value)),
    ("query_flags", |to, value| mask(value).map(|value| to.defaults.query_flags = value)),
    ("shadow_far_distance", |to, value| number(value).map(|value| to.defaults.shadow_far_distance = value)),
    ("forward", |to, value| floats(value, "[x, y, z]").map(|value| to.conventions.forward = value.into())),
    ("up", |to, value| floats(value, "[x, y, z]").map(|value| to.conventions.up = value.into())),
    ("left_handed", |to, value| boolean(value).map(|value| to.conventions.left_handed = value)),
    ("units_per_metre", |to, value| number(value).map(|value| to.conventions.units_per_metre = value)),
    ("time", |to, value| number(value).map(|value| to.time = value)),
    ("lightmap", |to, value| name(value).map(|value| to.lightmap = Some(value))),
    ("environment", |to, value| Source::parse(value).map(|value| to.environment.map = Some(value))),
    ("environment_intensity", |to, value| number(value).map(|value| to.environment.intensity = Some(value))),
    ("environment_rotation", |to, value| rotation(value).map(|value| to.environment.rotation = value)),
    ("environment_light_mask", |to, value| mask(value).map(|value| to.environment.light_mask = Some(value))),
    ("sky", |to, value| boolean(value).map(|value| to.environment.sky = Some(value))),
];

pub(super) const CAMERA_KEYS: &[Key<Option<Mat4>>] =
    &[("projection", |to, value| floats(value, "16 numbers").map(|value| *to = Some(Mat4::from_cols_array(&value))))];

const ANY_NODE: &[Key<NodeSettings>] = &[
    ("visible", |to, value| boolean(value).map(|value| to.visible = value)),
    ("exclude_from", |to, value| perspectives(value).map(|value| to.exclusion = value)),
    ("orbit", |to, value| orbit(value).map(|value| to.orbit = Some(value))),
];

const MESH_OR_LIGHT: &[Key<NodeSettings>] = &[
    ("light_mask", |to, value| mask(value).map(|value| to.object.light_mask = value)),
    ("visibility_flags", |to, value| mask(value).map(|value| to.object.visibility_flags = Some(value))),
    ("query_flags", |to, value| mask(value).map(|value| to.object.query_flags = Some(value))),
    ("cast_shadows", |to, value| boolean(value).map(|value| to.cast_shadows = Some(value))),
    ("rendering_distance", |to, value| number(value).map(|value| to.object.limits.rendering_distance = value)),
    ("min_pixel_size", |to, value| number(value).map(|value| to.object.limits.min_pixel_size = value)),
    ("priority", |to, value| integer(value, u16::MAX).map(|value| to.object.priority = value)),
];

const MESH: &[Key<NodeSettings>] = &[
    ("receive_shadows", |to, value| boolean(value).map(|value| to.object.receive_shadows = value)),
    ("static", |to, value| boolean(value).map(|value| to.object.is_static = value)),
    ("queue", |to, value| integer(value, Object::LAST_QUEUE).map(|value| to.object.queue = value)),
    ("mirror", |to, value| boolean(value).map(|value| to.secondary.mirror = value)),
    ("refraction", |to, value| boolean(value).map(|value| to.secondary.refraction = value)),
    ("portal", |to, value| name(value).map(|value| to.secondary.portal = Some(value))),
    ("widget", |to, value| name(value).map(|value| to.secondary.widget = Some(value))),
    ("widget_size", |to, value| pixel_size(value).map(|value| to.secondary.widget_size = Some(value))),
    ("tint", |to, value| color(value).map(|value| to.secondary.tint = Some(value))),
];

const LIGHT: &[Key<NodeSettings>] = &[
    ("light", |to, value| light_kind(value).map(|value| to.light.kind = value)),
    ("diffuse", |to, value| color(value).map(|value| to.light.diffuse = value)),
    ("specular", |to, value| color(value).map(|value| to.light.specular = value)),
    ("power", |to, value| number(value).map(|value| to.light.power = value)),
    ("attenuation", |to, value| set_attenuation(&mut to.light.attenuation, value)),
    ("smooth_range", |to, value| boolean(value).map(|value| to.light.attenuation.smooth_range = value)),
    ("spot", |to, value| set_cone(&mut to.spot, value)),
    ("spot_near_clip", |to, value| number(value).map(|value| to.spot.near_clip = value)),
    ("size", |to, value| floats(value, "[width, height]").map(|value| to.size = value.into())),
    ("cookie", |to, value| Source::parse(value).map(|value| to.pattern.cookie = Some(value))),
    ("cookie_size", |to, value| floats(value, "[width, height]").map(|it| to.pattern.cookie_size = Some(it.into()))),
    ("ies", |to, value| Source::parse(value).map(|value| to.pattern.ies = Some(value))),
    ("ies_candela", |to, value| boolean(value).map(|value| to.pattern.ies_candela = value)),
    ("scope", |to, value| names(value).map(|value| to.scope = value)),
    ("exclusion_scope", |to, value| names(value).map(|value| to.exclusion_scope = value)),
    ("caster_mask", |to, value| mask(value).map(|value| to.light.caster_mask = value)),
    ("parameters", |to, value| list(value, parameter).map(|value| to.parameters = value)),
    ("shadow_far_distance", |to, value| number(value).map(|value| to.shadow().far_distance = Some(value))),
    ("shadow_near_clip", |to, value| number(value).map(|value| to.shadow().near_clip = Some(value))),
    ("shadow_far_clip", |to, value| number(value).map(|value| to.shadow().far_clip = Some(value))),
    ("shadow_bias", |to, value| number(value).map(|value| to.shadow().depth_bias = value)),
    ("shadow_normal_bias", |to, value| number(value).map(|value| to.shadow().normal_bias = value)),
    ("shadow_priority", |to, value| number(value).map(|value| to.shadow().priority = value)),
    ("shadow_resolution", |to, value| integer(value, u32::MAX).map(|value| to.shadow().resolution = Some(value))),
    ("cascade_count", |to, value| integer(value, u8::MAX).map(|value| to.shadow().cascades.count = Some(value.into()))),
    ("cascade_splits", |to, value| list(value, number).map(|value| to.shadow().cascades.splits = value)),
];

/// All that a node's keys, and its glTF light, say. Keys may be stored in any order.
pub(super) struct NodeSettings {
    pub visible: bool,
    pub exclusion: ExclusionMask,
    /// Radius, period and phase.
    pub orbit: Option<[f64; 3]>,
    pub scope: Vec<String>,
    pub exclusion_scope: Vec<String>,
    pub parameters: Vec<Vec4>,
    pub shadow: Option<ShadowSettings>,
    pub secondary: SecondaryKeys,
    pub pattern: PatternKeys,
    has_mesh: bool,
    has_light: bool,
    /// Also holds the keys that meshes and lights share.
    object: Object,
    light: Light,
    cast_shadows: Option<bool>,
    spot: Spot,
    size: Vec2,
}

impl NodeSettings {
    pub fn new(node: &document::Node, punctual: Option<&document::Light>) -> Self {
        let light = punctual.map_or(Light::new(LightKind::Point), punctual_light);
        Self {
            visible: node.extensions.visibility.visible.unwrap_or(true),
            exclusion: ExclusionMask::NONE,
            orbit: None,
            scope: Vec::new(),
            exclusion_scope: Vec::new(),
            parameters: Vec::new(),
            shadow: None,
            secondary: SecondaryKeys::default(),
            pattern: PatternKeys::default(),
            has_mesh: node.mesh.is_some(),
            has_light: punctual.is_some(),
            object: Object::from_parts([]),
            light,
            cast_shadows: None,
            spot: if let LightKind::Spot(spot) = light.kind { spot } else { Spot::default() },
            size: Vec2::ONE,
        }
    }

    pub fn apply(&mut self, keys: &Keys) -> Result<()> {
        self.has_light |= keys.contains("light");
        let tables = [
            (ANY_NODE, true, ""),
            (MESH_OR_LIGHT, self.has_mesh || self.has_light, "mesh or light, and is not inherited"),
            (MESH, self.has_mesh, "mesh, and is not inherited"),
            (LIGHT, self.has_light, "light, which the key \"light\" makes"),
        ];
        keys.apply_all(tables.iter().flat_map(|(table, ..)| *table), self)?;
        for (table, _, lacking) in tables.iter().filter(|(_, applies, _)| !applies) {
            if let Some(key) = keys.names().find(|key| table.iter().any(|(name, _)| name == key)) {
                let valid = tables.iter().filter(|(_, applies, _)| *applies).flat_map(|(table, ..)| *table);
                let nearest = nearest(key, valid.map(|(name, _)| *name)).unwrap_or_default();
                refuse!("key \"{key}\" needs a node with a {lacking}; the nearest valid key here is \"{nearest}\"");
            }
        }
        Ok(())
    }

    /// The node's object, without its parts.
    pub fn object(&self) -> Object {
        Object { cast_shadows: self.cast_shadows.unwrap_or(true), ..self.object.clone() }
    }

    pub fn light(&self) -> Option<Light> {
        let kind = match self.light.kind {
            LightKind::Spot(_) => LightKind::Spot(self.spot),
            LightKind::Rect { .. } => LightKind::Rect { size: self.size },
            kind => kind,
        };
        let cast_shadows = self.cast_shadows.unwrap_or(Light::new(kind).cast_shadows);
        let Object { light_mask, visibility_flags, query_flags, limits, .. } = self.object;
        let light = Light { kind, cast_shadows, light_mask, visibility_flags, query_flags, limits, ..self.light };
        self.has_light.then_some(light)
    }

    fn shadow(&mut self) -> &mut ShadowSettings {
        self.shadow.get_or_insert_default()
    }
}

fn punctual_light(source: &document::Light) -> Light {
    let kind = match source.r#type {
        LightType::Point => LightKind::Point,
        LightType::Directional => LightKind::Directional,
        LightType::Spot => LightKind::Spot(Spot {
            inner: 2.0 * source.spot.inner_cone_angle,
            outer: 2.0 * source.spot.outer_cone_angle.unwrap_or(FRAC_PI_4),
            falloff: 2.0,
            near_clip: 0.0,
        }),
    };
    // glTF forbids a range of 0, which some exporters write for none.
    let range = source.range.filter(|&range| range != 0.0).unwrap_or(f32::INFINITY);
    Light { kind, ..Light::point(source.color.map_or(Vec3::ONE, Vec3::from), source.intensity.unwrap_or(1.0), range) }
}

fn light_kind(value: &Value) -> Result<LightKind> {
    Ok(match value.as_str() {
        Some("point") => LightKind::Point,
        Some("spot") => LightKind::Spot(Spot::default()),
        Some("directional") => LightKind::Directional,
        Some("rect") => LightKind::Rect { size: Vec2::ONE },
        Some("ambient") => LightKind::Ambient,
        _ => return Err(expected("\"point\", \"spot\", \"directional\", \"rect\" or \"ambient\"", value)),
    })
}

fn set_attenuation(to: &mut Attenuation, value: &Value) -> Result<()> {
    [to.range, to.constant, to.linear, to.quadratic] = floats(value, "[range, constant, linear, quadratic]")?;
    Ok(())
}

fn set_cone(to: &mut Spot, value: &Value) -> Result<()> {
    let [inner, outer, falloff] = floats(value, "[inner degrees, outer degrees, falloff]")?;
    *to = Spot { falloff, near_clip: to.near_clip, ..Spot::degrees(inner, outer) };
    Ok(())
}

fn orbit(value: &Value) -> Result<[f64; 3]> {
    let orbit @ [_, period, _] = numbers(value, "[radius, period, phase]")?;
    ensure!(orbit.iter().all(|number| number.abs() <= 1e12), "its numbers must be between -1e12 and 1e12");
    ensure!(period.abs() >= 1e-6, "its period must not be 0, or shorter than a microsecond");
    Ok(orbit)
}

fn perspectives(value: &Value) -> Result<ExclusionMask> {
    let masks = list(value, |entry| Ok(text(entry)?.parse::<ExclusionMask>()?))?;
    Ok(masks.into_iter().fold(ExclusionMask::NONE, |all, mask| all | mask))
}

fn name(value: &Value) -> Result<String> {
    text(value).map(String::from)
}

fn names(value: &Value) -> Result<Vec<String>> {
    list(value, name)
}

fn pixel_size(value: &Value) -> Result<[u32; 2]> {
    let sides = list(value, |side| integer(side, Texture::MAX_SIDE))?;
    sides.try_into().map_err(|_| expected("[width, height]", value))
}

fn parameter(value: &Value) -> Result<Vec4> {
    floats(value, "[x, y, z, w]").map(Vec4::from)
}
