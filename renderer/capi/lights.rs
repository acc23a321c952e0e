//! Lights, their scopes and their shadows.

use glam::{Vec2, Vec3, Vec4};

use super::pointers::*;
use super::status::{LucStatus, Outcome, guard};
use super::values::{LucBool, LucNode, LucScene};
use crate::scene::{Attenuation, CascadeFit, DrawLimits, Light, LightKind, Listing, ShadowSettings, Spot};

/// A light's kind.
pub type LucLightKind = u32;
/// Shines from its node in all directions.
pub const LUC_LIGHT_POINT: LucLightKind = 0;
/// Shines from its node in a cone about the scene's `forward`.
pub const LUC_LIGHT_SPOT: LucLightKind = 1;
/// Shines along its node's `forward` everywhere. Its power is in lux.
pub const LUC_LIGHT_DIRECTIONAL: LucLightKind = 2;
/// A rectangle that shines from its `forward` side. Its power is in nits.
pub const LUC_LIGHT_RECT: LucLightKind = 3;
/// Adds its diffuse colour, times power, times the material's ambient colour, everywhere.
pub const LUC_LIGHT_AMBIENT: LucLightKind = 4;

/// A light of any kind. Its place and direction are its node's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct LucLight {
    /// The struct's size in bytes.
    pub size: usize,
    /// Default: a point.
    pub kind: LucLightKind,
    /// The linear colour of diffuse light. Default: white.
    pub diffuse: [f32; 3],
    /// The linear colour of highlights. Default: white.
    pub specular: [f32; 3],
    /// Multiplies both colours. With the default coefficients, a point's or a spot's is in candela. Default: 1.
    pub power: f32,
    /// In world units. A local light costs the pixels within it. Default: infinite.
    pub range: f32,
    /// c, l and q in 1 / (c + l d + q d d), with d in metres. Default: 0, 0, 1; for a rect 1, 0, 0.
    pub attenuation: [f32; 3],
    /// Whether the light fades to nothing at its range. Default: true.
    pub smooth_range: LucBool,
    /// A spot has full strength inside this whole angle, in radians. Default: 30 degrees.
    pub spot_inner: f32,
    /// A spot gives no light outside this whole angle, in radians. Default: 40 degrees.
    pub spot_outer: f32,
    /// The exponent of the fade between them; 0 gives a hard cone. Default: 2, which costs the least.
    pub spot_falloff: f32,
    /// What is nearer than this along a spot's axis is unlit, in world units. Default: 0, off.
    pub spot_near_clip: f32,
    /// A rect's width and height, in world units. Default: 1 by 1.
    pub rect_size: [f32; 2],
    /// The light reaches an object only if their masks share a bit. Default: all bits.
    pub light_mask: u32,
    /// Whether it has shadow maps. Default: true for a directional light, else false.
    pub cast_shadows: LucBool,
    /// An object casts its shadow only if its visibility flags share a bit with this. Default: all bits.
    pub caster_mask: u32,
    /// Who sees it.
    pub rules: LucRules,
}

/// When a light or an object counts. All zero is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct LucRules {
    /// Whether `visibility_flags` takes the place of the scene's.
    pub has_visibility_flags: LucBool,
    /// Tested against a view's visibility mask, and an object's against a light's caster mask.
    pub visibility_flags: u32,
    /// Whether `query_flags` takes the place of the scene's.
    pub has_query_flags: LucBool,
    /// Tested against a query's mask.
    pub query_flags: u32,
    /// Hidden when farther from the camera than this plus its radius, in world units. 0 is off.
    pub rendering_distance: f32,
    /// Hidden when the diameter of its bounding sphere covers fewer pixels than this. 0 is off.
    pub min_pixel_size: f32,
}

impl LucRules {
    pub(super) fn visibility_flags(&self) -> Option<u32> {
        (self.has_visibility_flags != 0).then_some(self.visibility_flags)
    }

    pub(super) fn query_flags(&self) -> Option<u32> {
        (self.has_query_flags != 0).then_some(self.query_flags)
    }

    pub(super) fn limits(&self) -> DrawLimits {
        DrawLimits { rendering_distance: self.rendering_distance, min_pixel_size: self.min_pixel_size }
    }
}

const CONE: Spot = Spot { falloff: 2.0, ..Spot::degrees(30.0, 40.0) };

fn kind(constant: LucLightKind, cone: Spot, size: Vec2) -> Outcome<LightKind> {
    use LightKind::*;
    choose(constant, &[Point, Spot(cone), Directional, Rect { size }, Ambient], "kind of light")
}

impl From<&Light> for LucLight {
    fn from(light: &Light) -> Self {
        let (kind, cone, rect_size) = match light.kind {
            LightKind::Point => (LUC_LIGHT_POINT, CONE, Vec2::ONE),
            LightKind::Spot(cone) => (LUC_LIGHT_SPOT, cone, Vec2::ONE),
            LightKind::Directional => (LUC_LIGHT_DIRECTIONAL, CONE, Vec2::ONE),
            LightKind::Rect { size } => (LUC_LIGHT_RECT, CONE, size),
            LightKind::Ambient => (LUC_LIGHT_AMBIENT, CONE, Vec2::ONE),
        };
        let Attenuation { range, constant, linear, quadratic, smooth_range } = light.attenuation;
        Self {
            size: size_of::<Self>(),
            kind,
            diffuse: light.diffuse.into(),
            specular: light.specular.into(),
            power: light.power,
            range,
            attenuation: [constant, linear, quadratic],
            smooth_range: smooth_range.into(),
            spot_inner: cone.inner,
            spot_outer: cone.outer,
            spot_falloff: cone.falloff,
            spot_near_clip: cone.near_clip,
            rect_size: rect_size.into(),
            light_mask: light.light_mask,
            cast_shadows: light.cast_shadows.into(),
            caster_mask: light.caster_mask,
            rules: LucRules {
                has_visibility_flags: light.visibility_flags.is_some().into(),
                visibility_flags: light.visibility_flags.unwrap_or(0),
                has_query_flags: light.query_flags.is_some().into(),
                query_flags: light.query_flags.unwrap_or(0),
                rendering_distance: light.limits.rendering_distance,
                min_pixel_size: light.limits.min_pixel_size,
            },
        }
    }
}

impl Default for LucLight {
    fn default() -> Self {
        (&Light::point(Vec3::ONE, 1.0, f32::INFINITY)).into()
    }
}

impl LucLight {
    fn light(self) -> Outcome<Light> {
        let Self { spot_inner: inner, spot_outer: outer, spot_falloff: falloff, spot_near_clip: near_clip, .. } = self;
        let mut light = Light::new(kind(self.kind, Spot { inner, outer, falloff, near_clip }, self.rect_size.into())?);
        let ([constant, linear, quadratic], smooth_range) = (self.attenuation, self.smooth_range != 0);
        light.attenuation = Attenuation { range: self.range, constant, linear, quadratic, smooth_range };
        (light.diffuse, light.specular, light.power) = (self.diffuse.into(), self.specular.into(), self.power);
        (light.light_mask, light.caster_mask) = (self.light_mask, self.caster_mask);
        (light.visibility_flags, light.query_flags) = (self.rules.visibility_flags(), self.rules.query_flags());
        (light.cast_shadows, light.limits) = (self.cast_shadows != 0, self.rules.limits());
        Ok(light)
    }
}

/// How one light's shadows are drawn. Lengths are in world units; a negative one, or a count of 0, is derived.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucShadowSettings {
    /// The struct's size in bytes.
    pub size: usize,
    /// Shadows are at full strength up to this distance from the camera. Default: -1, the scene's.
    pub far_distance: f32,
    /// What is nearer to the light than this casts no shadow. Default: -1.
    pub near_clip: f32,
    /// What is farther from the light than this casts no shadow. Default: -1.
    pub far_clip: f32,
    /// How far a surface moves toward the light before the test, in shadow texels. Default: 0.5.
    pub depth_bias: f32,
    /// How far a surface moves along its normal before the test, in shadow texels. Default: 0.25.
    pub normal_bias: f32,
    /// Multiplies the resolution that a local light asks of the atlas. Default: 1.
    pub priority: f32,
    /// The side of a cascade, or the most for a local light's face: a power of two from 16 to 8192. Default: 0.
    pub resolution: u32,
    /// How many cascades a directional light has, up to 8. Default: 0.
    pub cascade_count: u32,
    /// The distances from the camera at which each cascade but the last ends. Default: none, a constant ratio apart.
    pub splits: *const f32,
    /// How many there are.
    pub split_count: usize,
}

impl Default for LucShadowSettings {
    fn default() -> Self {
        let ShadowSettings { depth_bias, normal_bias, priority, .. } = ShadowSettings::default();
        let [far_distance, near_clip, far_clip] = [-1.0; 3];
        Self {
            size: size_of::<Self>(),
            far_distance,
            near_clip,
            far_clip,
            depth_bias,
            normal_bias,
            priority,
            ..zeroed()
        }
    }
}

versioned!(LucLight, LucShadowSettings);

/// Sets a struct of `size` bytes to the defaults for a kind of light.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_light_init(light: *mut LucLight, size: usize, light_kind: LucLightKind) -> LucStatus {
    guard(|| {
        let defaults = match kind(light_kind, CONE, Vec2::ONE)? {
            LightKind::Rect { size } => Light::rect(Vec3::ONE, 1.0, f32::INFINITY, size),
            kind => Light {
                kind,
                cast_shadows: kind == LightKind::Directional,
                ..Light::point(Vec3::ONE, 1.0, f32::INFINITY)
            },
        };
        init(light, size, (&defaults).into())
    })
}

/// Gives each of `count` nodes a light, in place of any that it had: all of them or, on an error, none.
///
/// Scopes and shadow settings are kept. To move lights, set their nodes' translations, which costs far less.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_nodes_set_lights(
    scene: LucScene,
    nodes: *const LucNode,
    lights: *const LucLight,
    count: usize,
) -> LucStatus {
    guard(|| {
        let (nodes, lights) = (slice(nodes, count, "nodes")?, VersionedArray::new(lights, count, "lights")?);
        scene.edit(|scene| -> Outcome {
            for (i, node) in nodes.iter().enumerate() {
                scene.check_light(node.id(), &lights.get(i)?.light()?)?;
            }
            nodes.iter().enumerate().try_for_each(|(i, node)| Ok(scene.set_light(node.id(), lights.get(i)?.light()?)?))
        })
    })
}

/// Fills `light`, whose size is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_node_get_light(scene: LucScene, node: LucNode, light: *mut LucLight) -> LucStatus {
    guard(|| scene.read(|scene| put_versioned(light, scene.require_light(node.id())?.into())))
}

/// Takes any light off a node, with its scopes, shadow settings and parameters. The node stays.
#[unsafe(no_mangle)]
pub extern "C" fn luc_node_remove_light(scene: LucScene, node: LucNode) -> LucStatus {
    guard(|| scene.edit(|scene| scene.remove_light(node.id()).map(drop)))
}

/// Sets up to 256 values, of 4 floats each, that shaders read with `light_parameter`. Default: none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_light_set_parameters(
    scene: LucScene,
    light: LucNode,
    values: *const f32,
    count: usize,
) -> LucStatus {
    guard(|| {
        let values: Vec<Vec4> = vectors(values, count, "values")?;
        scene.edit(|scene| scene.set_light_parameters(light.id(), &values))
    })
}

/// Sets a struct of `size` bytes to the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_shadow_settings_init(settings: *mut LucShadowSettings, size: usize) -> LucStatus {
    guard(|| init(settings, size, Default::default()))
}

/// Sets how a light's shadows are drawn, when it casts them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_light_set_shadow_settings(
    scene: LucScene,
    light: LucNode,
    settings: *const LucShadowSettings,
) -> LucStatus {
    guard(|| {
        let it = read_versioned(settings, "settings")?;
        let length = |value: f32| if value < 0.0 { None } else { Some(value) };
        let settings = ShadowSettings {
            far_distance: length(it.far_distance),
            near_clip: length(it.near_clip),
            far_clip: length(it.far_clip),
            depth_bias: it.depth_bias,
            normal_bias: it.normal_bias,
            priority: it.priority,
            resolution: (it.resolution != 0).then_some(it.resolution),
            cascades: CascadeFit {
                count: (it.cascade_count != 0).then_some(it.cascade_count as usize),
                splits: slice(it.splits, it.split_count, "splits")?.to_vec(),
            },
            ..ShadowSettings::default()
        };
        scene.edit(|scene| scene.set_shadow_settings(light.id(), settings))
    })
}

/// Which of a light's two lists a node is on.
pub type LucListing = u32;
/// Neither, which is the default.
pub const LUC_LISTING_NONE: LucListing = 0;
/// The scope: the node's subtree is lit, and whatever is under no listed node is not.
pub const LUC_LISTING_SCOPE: LucListing = 1;
/// The exclusion scope: the node's subtree is not lit.
pub const LUC_LISTING_EXCLUSION: LucListing = 2;

/// Puts `count` nodes on one of a light's lists and takes them off the other: all of them or, on an error, none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_light_set_listings(
    scene: LucScene,
    light: LucNode,
    nodes: *const LucNode,
    listing: LucListing,
    count: usize,
) -> LucStatus {
    guard(|| {
        let listing = choose(listing, &[None, Some(Listing::Scope), Some(Listing::Exclusion)], "listing")?;
        let nodes = slice(nodes, count, "nodes")?;
        scene.edit(|scene| {
            super::nodes::edit_each(scene, nodes, |scene, node| scene.set_listing(light.id(), node, listing))
        })
    })
}

/// Empties both of a light's lists.
#[unsafe(no_mangle)]
pub extern "C" fn luc_light_clear_scope(scene: LucScene, light: LucNode) -> LucStatus {
    guard(|| scene.edit(|scene| scene.clear_scope(light.id())))
}
