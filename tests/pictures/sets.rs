//! Stages, lights and textures that several test files start from.

use crate::prelude::*;

pub const SMALL: [u32; 2] = [96, 64];
/// Large enough that a shadow has an inside, beyond the three pixels at its edge.
pub const LARGE: [u32; 2] = [192, 128];
pub const GRAY: Vec3 = Vec3::splat(0.7);
pub const SLANT: Vec3 = vec3(0.5, -1.0, 0.35);

/// A level matte floor at the origin.
pub fn floor(side: f32) -> Outcome<Stage> {
    let mut stage = Stage::default();
    stage.put(ground(side, side), matte(GRAY), Transform::IDENTITY)?;
    Ok(stage)
}

/// Looks down at the origin, from the front.
pub fn overview(size: [u32; 2]) -> View {
    look(size, dvec3(0.3, 6.0, 5.0), DVec3::ZERO)
}

/// Looks straight down at the origin, with +X to the right and +Z down.
pub fn plan(size: [u32; 2], height: f64) -> View {
    look(size, DVec3::Y * height, DVec3::ZERO)
}

/// Looks along -Z at the origin.
pub fn front(size: [u32; 2], distance: f64) -> View {
    look(size, DVec3::Z * distance, DVec3::ZERO)
}

/// A place that faces down.
pub fn overhead(x: f64, y: f64, z: f64) -> Transform {
    Transform::at(x, y, z).facing(Vec3::NEG_Y)
}

/// A floor with a standing box, a floating slab and a ball, which are returned in that order.
pub fn yard() -> Outcome<(Stage, [NodeId; 3])> {
    let mut stage = floor(14.0)?;
    let turned = Transform::at(-2.2, 0.7, 0.3).rotated(Quat::from_rotation_y(0.5));
    let things = [
        stage.put(cuboid(Vec3::splat(1.4)), matte(vec3(0.8, 0.4, 0.3)), turned)?,
        stage.put(cuboid(vec3(1.5, 0.2, 1.2)), matte(vec3(0.3, 0.7, 0.4)), Transform::at(0.2, 1.5, -0.4))?,
        stage.put(sphere(0.7, 24), Material::physical(vec3(0.4, 0.5, 0.9), 0.0, 0.6), Transform::at(2.3, 1.0, 0.6))?,
    ];
    Ok((stage, things))
}

/// A light of constant strength, up to a hard end at `range`.
pub fn flat(kind: LightKind, range: f32) -> Light {
    Light { attenuation: Attenuation::new(range, 1.0, 0.0, 0.0), ..Light::new(kind) }
}

pub fn shadowed(light: Light) -> Light {
    Light { cast_shadows: true, ..light }
}

/// One light of each kind, each of which lights most of an [`overview`] from [`key_light_place`].
pub fn each_kind() -> [(&'static str, Light); 5] {
    [
        ("directional", flat(LightKind::Directional, 30.0)),
        ("point", flat(LightKind::Point, 30.0)),
        ("spot", flat(LightKind::Spot(Spot::degrees(70.0, 100.0)), 30.0)),
        ("rect", Light { power: 2000.0, ..flat(LightKind::Rect { size: vec2(0.2, 0.15) }, 30.0) }),
        ("ambient", Light::ambient(Vec3::ONE, 0.8)),
    ]
}

/// Those of them that can cast shadows, casting them.
pub fn each_shadowed_kind() -> impl Iterator<Item = (&'static str, Light)> {
    each_kind().into_iter().take(4).map(|(name, light)| (name, shadowed(light)))
}

pub fn key_light_place() -> Transform {
    Transform::at(-1.5, 5.5, -2.0).looking_at(DVec3::ZERO)
}

/// A point in the box that reaches `extent` to each side of the origin.
pub fn within(random: &mut Rng, extent: DVec3) -> DVec3 {
    extent.map(|reach| reach * (2.0 * random.f64() - 1.0))
}

pub fn any_color(random: &mut Rng) -> Vec3 {
    Vec3::ONE.map(|_| 0.2 + 0.8 * random.f32())
}

pub fn any_direction(random: &mut Rng) -> Vec3 {
    within(random, DVec3::ONE).normalize().as_vec3()
}

pub fn texture(size: [u32; 2], space: ColorSpace, mut texel: impl FnMut(u32, u32) -> [u8; 4]) -> Outcome<Texture> {
    let texels = image_of(size, |at| texel(at.x as u32, at.y as u32));
    Ok(Texture::new(size[0], size[1], texels.pixels.concat(), space)?)
}

/// Five by three random texels, with bytes in `range`.
pub fn patchwork(seed: u64, space: ColorSpace, range: std::ops::RangeInclusive<u8>) -> Outcome<Texture> {
    let mut random = Rng::with_seed(seed);
    texture([5, 3], space, |_, _| [0; 4].map(|_| random.u8(range.clone())))
}

/// A normal texture whose texels lean in different ways. It is unfiltered, since a device may filter in 8 bits.
pub fn bumps(stage: &mut Stage) -> Outcome<Option<TextureRef>> {
    let mut random = Rng::with_seed(5);
    let normals = texture([4, 4], ColorSpace::Linear, |_, _| [random.u8(60..196), random.u8(60..196), 230, 255])?;
    Ok(Some(crisp(stage.add_texture(normals))))
}

/// A material that has a hole in every second square of a board, `squares` to a side.
pub fn lattice(stage: &mut Stage, squares: u32) -> Outcome<Material> {
    let board =
        texture([squares; 2], ColorSpace::Srgb, |x, y| [200, 230, 160, if (x + y) % 2 == 0 { 255 } else { 0 }])?;
    let board = crisp(stage.add_texture(board));
    Ok(Material { base_color_texture: Some(board), alpha_mode: AlphaMode::Mask(0.5), ..matte(Vec3::ONE) })
}

/// The texture with no filtering.
pub fn crisp(texture: TextureId) -> TextureRef {
    let sampler = Sampler { magnify: Filter::Nearest, minify: Filter::Nearest, mipmaps: None, ..Sampler::default() };
    TextureRef { sampler, ..texture.into() }
}

/// Requires every pixel to be finite and not negative, and some to be lit.
#[track_caller]
pub fn assert_finite(case: &str, picture: &Picture) {
    assert_eq!(count(picture, |pixel| !pixel.is_finite() || pixel.min_element() < 0.0), 0, "{case}: broken pixels");
    assert!(count(picture, |pixel| pixel.max_element() > 0.01) > 0, "{case}: nothing is lit");
}

/// By what share the summed energy of a frame misses the reference's, in its worst channel.
pub fn energy_error(gpu: &mut Gpu, stage: &Stage, view: &mut View) -> Outcome<f64> {
    let actual = energy(&gpu.radiance(stage, view)?);
    let expected = energy(&Reference::new(stage, view).picture());
    assert!(expected.min_element() > 1.0 && actual.is_finite(), "{actual} against {expected}");
    let error = actual / expected - 1.0;
    Ok(error[error.abs().max_position()])
}
