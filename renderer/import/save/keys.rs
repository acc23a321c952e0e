//! The `extras.lucerna` of objects, lights and the scene. Keys that have their default are left out.

use std::f32::consts::PI;

use glam::Vec3;
use serde_json::{Map, Value, json};

use crate::scene::{
    Attenuation, Conventions, DrawLimits, ExclusionMask, Light, LightKind, Object, Perspective, SceneDefaults,
    ShadowSettings, Spot,
};

#[derive(Default)]
pub(super) struct Keys(Map<String, Value>);

impl Keys {
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0.insert(key.into(), value.into());
    }

    pub fn set_list(&mut self, key: &str, list: Vec<impl Into<Value>>) {
        if !list.is_empty() {
            self.set(key, list);
        }
    }

    /// Sets a key, unless it has the same value in `default`.
    pub fn differing<T, V: Into<Value>>(&mut self, key: &str, [own, default]: [&T; 2], field: impl Fn(&T) -> V) {
        let value = field(own).into();
        if value != field(default).into() {
            self.set(key, value);
        }
    }

    /// The owner's `extras`, which are null if there are no keys.
    pub fn into_extras(self) -> Value {
        if self.0.is_empty() { Value::Null } else { json!({"lucerna": self.0}) }
    }

    pub fn scene(&mut self, defaults: &SceneDefaults) {
        let both = [defaults, &SceneDefaults::default()];
        self.differing("visibility_flags", both, |it| it.visibility_flags);
        self.differing("query_flags", both, |it| it.query_flags);
        self.differing("shadow_far_distance", both, |it| distance(it.shadow_far_distance));
    }

    pub fn conventions(&mut self, conventions: &Conventions) {
        let both = [conventions, &Conventions::default()];
        self.differing("forward", both, |it| it.forward.to_array());
        self.differing("up", both, |it| it.up.to_array());
        self.differing("left_handed", both, |it| it.left_handed);
        self.differing("units_per_metre", both, |it| it.units_per_metre);
    }

    pub fn exclusion(&mut self, mask: ExclusionMask) {
        let bits =
            Perspective::all().flat_map(|view| [(view, view.draw_bit(), ""), (view, view.shadow_bit(), ".shadow")]);
        let set = bits.filter(|&(_, bit, _)| mask.intersects(bit));
        self.set_list("exclude_from", set.map(|(view, _, ending)| format!("{view}{ending}")).collect());
    }

    pub fn object(&mut self, object: &Object) {
        let both = [object, &Object::from_parts([])];
        self.differing("light_mask", both, |it| it.light_mask);
        self.differing("visibility_flags", both, |it| it.visibility_flags);
        self.differing("query_flags", both, |it| it.query_flags);
        self.differing("cast_shadows", both, |it| it.cast_shadows);
        self.differing("receive_shadows", both, |it| it.receive_shadows);
        self.differing("static", both, |it| it.is_static);
        self.differing("queue", both, |it| it.queue);
        self.differing("priority", both, |it| it.priority);
        self.limits(&object.limits);
    }

    /// Gives the glTF light that the keys amend, if one can stand for `light` in other programs.
    pub fn light(&mut self, light: &Light) -> Option<Value> {
        let (punctual, default) = punctual(light).unzip();
        let default = default.unwrap_or_else(|| {
            self.set("light", light.kind.name());
            Light::new(light.kind)
        });
        let both = [light, &default];
        self.differing("diffuse", both, |it| it.diffuse.to_array());
        self.differing("specular", both, |it| it.specular.to_array());
        self.differing("power", both, |it| it.power);
        self.differing("attenuation", both, |Light { attenuation: it, .. }| {
            [distance(it.range), it.constant.into(), it.linear.into(), it.quadratic.into()]
        });
        self.differing("smooth_range", both, |it| it.attenuation.smooth_range);
        self.differing("light_mask", both, |it| it.light_mask);
        self.differing("visibility_flags", both, |it| it.visibility_flags);
        self.differing("query_flags", both, |it| it.query_flags);
        self.differing("cast_shadows", both, |it| it.cast_shadows);
        self.differing("caster_mask", both, |it| it.caster_mask);
        self.limits(&light.limits);
        match light.kind {
            LightKind::Spot(spot) => {
                let default =
                    if punctual.is_some() { Spot { falloff: 2.0, near_clip: 0.0, ..spot } } else { Spot::default() };
                self.differing("spot", [&spot, &default], |it| {
                    [it.inner.to_degrees(), it.outer.to_degrees(), it.falloff]
                });
                self.differing("spot_near_clip", [&spot, &default], |it| it.near_clip);
            }
            LightKind::Rect { size } => self.set("size", size.to_array()),
            LightKind::Point | LightKind::Directional | LightKind::Ambient => {}
        }
        punctual
    }

    pub fn shadow(&mut self, settings: &ShadowSettings) {
        let both = [settings, &ShadowSettings::default()];
        self.differing("shadow_far_distance", both, |it| it.far_distance.map(distance));
        self.differing("shadow_near_clip", both, |it| it.near_clip);
        self.differing("shadow_far_clip", both, |it| it.far_clip.map(distance));
        self.differing("shadow_bias", both, |it| it.depth_bias);
        self.differing("shadow_normal_bias", both, |it| it.normal_bias);
        self.differing("shadow_priority", both, |it| it.priority);
        self.differing("shadow_resolution", both, |it| it.resolution);
        self.differing("cascade_count", both, |it| it.cascades.count);
        self.set_list("cascade_splits", settings.cascades.splits.clone());
    }

    fn limits(&mut self, limits: &DrawLimits) {
        self.differing("rendering_distance", [limits, &DrawLimits::NONE], |it| distance(it.rendering_distance));
        self.differing("min_pixel_size", [limits, &DrawLimits::NONE], |it| it.min_pixel_size);
    }
}

/// JSON has no infinity, and a number past the largest f32 reads as one.
fn distance(distance: f32) -> f64 {
    f64::from(distance).min(1e39)
}

/// The glTF light with the same diffuse light, if glTF allows its values, and the light that it loads as.
fn punctual(light: &Light) -> Option<(Value, Light)> {
    let Light { kind, diffuse, power, attenuation, .. } = *light;
    let is_physical = attenuation == Attenuation::inverse_square(attenuation.range) && attenuation.range > 0.0;
    let range = Some(attenuation.range).filter(|range| kind.is_local() && range.is_finite());
    let mut source = json!({"type": kind.name(), "color": diffuse.to_array(), "intensity": power, "range": range});
    match kind {
        LightKind::Spot(Spot { inner, outer, .. }) if is_physical && inner < outer && outer <= PI => {
            source["spot"] = json!({"innerConeAngle": inner / 2.0, "outerConeAngle": outer / 2.0});
        }
        LightKind::Point if is_physical => {}
        LightKind::Directional => {}
        _ => return None,
    }
    let cast_shadows = Light::new(kind).cast_shadows;
    let loaded = Light { kind, cast_shadows, ..Light::point(diffuse, power, range.unwrap_or(f32::INFINITY)) };
    (diffuse == diffuse.clamp(Vec3::ZERO, Vec3::ONE) && power >= 0.0).then_some((source, loaded))
}
