//! Textures made in code. All of them tile.

use anyhow::Result;
use lucerna::glam::{Vec2, Vec3, vec2, vec3};
use lucerna::scene::{ColorSpace, Material, Scene, Texture, TextureRef};

const SIDE: u32 = 256;

/// One point of a stone surface.
struct Stone {
    /// In sRGB.
    color: Vec3,
    roughness: f32,
    /// In units of the texture's side.
    height: f32,
}

/// Polished marble tiles, light and dark, two to a side.
pub fn marble(scene: &mut Scene) -> Result<Material> {
    stone(scene, |uv| {
        let (tile, face) = slabs(uv * 2.0, Vec2::splat(0.018));
        let vein = (1.0 - (clouds(uv + tile * 0.37, 3) - 0.5).abs() * 14.0).max(0.0).powi(2);
        let is_light = (tile.x + tile.y) % 2.0 == 0.0;
        let (ground, streak) = if is_light { (vec3(0.8, 0.78, 0.74), 0.62) } else { (vec3(0.5, 0.52, 0.56), 0.64) };
        let color = ground.lerp(Vec3::splat(streak), 0.6 * vein) * (0.45 + 0.55 * face);
        Stone { color, roughness: 0.8 - face * (0.62 - 0.2 * clouds(uv, 4)), height: 0.002 * face }
    })
}

/// Courses of sandstone blocks, two wide and four high.
pub fn masonry(scene: &mut Scene) -> Result<Material> {
    stone(scene, |uv| {
        let stagger = (uv.y * 4.0).floor() % 2.0 / 2.0;
        let (block, face) = slabs(vec2((uv.x * 2.0 + stagger) % 2.0, uv.y * 4.0), vec2(0.02, 0.04));
        let grain = clouds(uv, 12);
        let shade = (0.76 + 0.14 * hash(block) + 0.16 * grain) * (0.65 + 0.35 * face);
        Stone { color: vec3(0.86, 0.8, 0.7) * shade, roughness: 0.8, height: 0.004 * face + 0.007 * grain }
    })
}

/// A material with colour, roughness and normal textures.
fn stone(scene: &mut Scene, at: impl Fn(Vec2) -> Stone) -> Result<Material> {
    let texels: Vec<Stone> =
        (0..SIDE * SIDE).map(|i| at((vec2((i % SIDE) as f32, (i / SIDE) as f32) + 0.5) / SIDE as f32)).collect();
    let texel = |x: u32, y: u32| &texels[(y % SIDE * SIDE + x % SIDE) as usize];
    let normal = |x: u32, y: u32| {
        let rise = |dx: u32, dy: u32| texel(x + dx, y + dy).height - texel(x + SIDE - dx, y + SIDE - dy).height;
        vec3(-rise(1, 0), rise(0, 1), 2.0 / SIDE as f32).normalize() / 2.0 + 0.5
    };
    let mut add = |space, value: &dyn Fn(u32, u32) -> Vec3| -> Result<Option<TextureRef>> {
        let bytes = (0..SIDE * SIDE).flat_map(|i| (value(i % SIDE, i / SIDE).extend(1.0) * 255.0).round().to_array());
        let texture = Texture::new(SIDE, SIDE, bytes.map(|byte| byte as u8).collect(), space)?;
        Ok(Some(scene.add_texture(texture.with_mipmaps()).into()))
    };
    Ok(Material {
        base_color_texture: add(ColorSpace::Srgb, &|x, y| texel(x, y).color)?,
        metallic_roughness_texture: add(ColorSpace::Linear, &|x, y| Vec3::Y * texel(x, y).roughness)?,
        normal_texture: add(ColorSpace::Linear, &normal)?,
        ..Material::physical(Vec3::ONE, 0.0, 1.0)
    })
}

/// The unit slab that a point lies on, and a value that is 0 in a joint and rises to 1 on the slab's face.
fn slabs(point: Vec2, joint: Vec2) -> (Vec2, f32) {
    (point.floor(), ((0.5 - (point.fract() - 0.5).abs()) / joint).min_element().min(1.0))
}

/// Four octaves of value noise, from 0 to 1. The coarsest has `cells` to a side.
pub fn clouds(uv: Vec2, cells: u32) -> f32 {
    let octave = |cells: f32| {
        let (cell, t) = ((uv * cells).floor(), (uv * cells).fract());
        let t = t * t * (3.0 - 2.0 * t);
        let corner = |x: f32, y: f32| hash((cell + vec2(x, y)) % cells);
        let row = |y: f32| corner(0.0, y) * (1.0 - t.x) + corner(1.0, y) * t.x;
        row(0.0) * (1.0 - t.y) + row(1.0) * t.y
    };
    (0..4).map(|level| octave((cells << level) as f32) * (8 >> level) as f32 / 15.0).sum()
}

fn hash(cell: Vec2) -> f32 {
    fastrand::Rng::with_seed(cell.x as u64 * 7919 + cell.y as u64).f32()
}
