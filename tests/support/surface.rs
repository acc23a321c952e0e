//! What a material and a mesh give at one point, by glTF's rules. Textures are read at full size only.

use lucerna::glam::{DAffine3, DVec2, DVec3, DVec4};
use lucerna::scene::{AlphaMode, ColorSpace, Filter, Material, MeshData, Scene, Shading, TextureRef, Wrap};

use super::rays::Hit;

pub fn decode_srgb(encoded: f64) -> f64 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

pub fn encode_srgb(linear: f64) -> f64 {
    if linear <= 0.0031308 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// A point that is seen, with all that lighting needs.
pub struct Surface {
    pub position: DVec3,
    pub normal: DVec3,
    pub to_eye: DVec3,
    /// In the first set.
    pub uv: DVec2,
    pub base: DVec3,
    /// What ambient lights multiply, occlusion included.
    pub ambient: DVec3,
    pub emission: DVec3,
    /// The share of the pixel that it covers, and the share of diffuse light that goes through.
    pub alpha: f64,
    pub transmission: f64,
    /// With its textures applied.
    pub shading: Shading,
}

impl Surface {
    /// How much of what is behind it shows.
    pub fn transmittance(&self) -> DVec3 {
        let metallic = if let Shading::Physical { metallic, .. } = self.shading { metallic.into() } else { 0.0 };
        let fresnel = 0.04 + 0.96 * (1.0 - self.normal.dot(self.to_eye).abs()).powi(5);
        1.0 - self.alpha + self.alpha * self.transmission * (1.0 - metallic) * (1.0 - fresnel) * self.base
    }
}

/// One part of an object, placed in the world.
pub struct Patch<'a> {
    pub scene: &'a Scene,
    pub shape: &'a MeshData,
    pub material: Material,
    pub world: DAffine3,
}

impl Patch<'_> {
    /// The normal of the triangle's front. A mirroring transform turns the winding round, not the front.
    pub fn front(&self, hit: &Hit) -> DVec3 {
        hit.triangle.winding_normal() * self.handedness()
    }

    /// False in the holes of an alpha mask.
    pub fn is_solid(&self, hit: &Hit) -> bool {
        match self.material.alpha_mode {
            AlphaMode::Mask(cutoff) => self.base_color(hit).w >= cutoff.into(),
            AlphaMode::Opaque | AlphaMode::Blend => true,
        }
    }

    pub fn blocks_light(&self, hit: &Hit) -> bool {
        let is_faint = self.material.alpha_mode == AlphaMode::Blend && self.base_color(hit).w < 0.5;
        self.is_solid(hit) && !is_faint && self.material.transmission < 0.5
    }

    pub fn surface(&self, hit: &Hit, position: DVec3, to_eye: DVec3) -> Surface {
        let material = &self.material;
        let base = self.base_color(hit).truncate();
        let read = |texture| self.read(texture, hit).unwrap_or(DVec4::ONE);
        let occlusion = 1.0 + f64::from(material.occlusion_strength) * (read(material.occlusion_texture).x - 1.0);
        let mut shading = material.shading;
        if let Shading::Physical { metallic, roughness } = &mut shading {
            let texel = read(material.metallic_roughness_texture).as_vec4();
            (*metallic, *roughness) = (*metallic * texel.z, *roughness * texel.y);
        }
        Surface {
            position,
            normal: self.normal(hit) * self.front(hit).dot(to_eye).signum(),
            to_eye,
            uv: self.uv(0, hit),
            base,
            ambient: material.ambient.map_or(base, |ambient| ambient.as_dvec3()) * occlusion,
            emission: material.emissive.as_dvec3() * read(material.emissive_texture).truncate(),
            alpha: if material.alpha_mode == AlphaMode::Blend { self.base_color(hit).w } else { 1.0 },
            transmission: f64::from(material.transmission) * read(material.transmission_texture).x,
            shading,
        }
    }

    fn handedness(&self) -> f64 {
        self.world.matrix3.determinant().signum()
    }

    fn base_color(&self, hit: &Hit) -> DVec4 {
        let vertex_color = blend(hit, &self.shape.colors, |color| color.as_dvec4());
        let factors = [vertex_color, self.read(self.material.base_color_texture, hit)];
        factors.into_iter().flatten().product::<DVec4>() * self.material.base_color.as_dvec4()
    }

    fn normal(&self, hit: &Hit) -> DVec3 {
        let for_normals = self.world.matrix3.inverse().transpose();
        let smooth = blend(hit, &self.shape.normals, |normal| (for_normals * normal.as_dvec3()).normalize());
        let normal = smooth.map_or_else(|| self.front(hit), DVec3::normalize);
        let Some(texel) = self.read(self.material.normal_texture, hit) else { return normal };
        let (tangent, sign) = self.tangent(hit);
        let tangent = tangent.reject_from(normal).normalize();
        let local = texel.truncate() * 2.0 - 1.0;
        let lean = tangent * local.x + normal.cross(tangent) * sign * local.y;
        (lean * f64::from(self.material.normal_scale) + normal * local.z).normalize()
    }

    /// The tangent and its bitangent's sign in the world. Where the mesh has none, X is along +U and Y along -V.
    fn tangent(&self, hit: &Hit) -> (DVec3, f64) {
        let in_world = |tangent: DVec4| (self.world.matrix3 * tangent.truncate()).normalize().extend(tangent.w);
        if let Some(tangent) = blend(hit, &self.shape.tangents, |tangent| in_world(tangent.as_dvec4())) {
            return (tangent.truncate(), tangent.w.signum() * self.handedness());
        }
        let ([a, b, c], uv) = (hit.triangle.corners, hit.triangle.vertices.map(|i| self.shape.uvs[0][i].as_dvec2()));
        let (to_b, to_c) = (uv[1] - uv[0], uv[2] - uv[0]);
        let along_u = ((b - a) * to_c.y - (c - a) * to_b.y) / to_b.perp_dot(to_c);
        let along_v = ((c - a) * to_b.x - (b - a) * to_c.x) / to_b.perp_dot(to_c);
        (along_u, self.front(hit).cross(along_u).dot(-along_v).signum())
    }

    fn uv(&self, set: u8, hit: &Hit) -> DVec2 {
        blend(hit, &self.shape.uvs[usize::from(set)], |uv| uv.as_dvec2()).unwrap_or_default()
    }

    fn read(&self, used: Option<TextureRef>, hit: &Hit) -> Option<DVec4> {
        let used = used?;
        let texture = self.scene.texture(used.texture)?;
        let uv = self.uv(used.uv_set, hit);
        let size = texture.size(0).map(f64::from);
        let at = used.transform.as_daffine2().transform_point2(uv) * DVec2::from(size);
        let texel = |cell: DVec2| {
            let [x, y] = [0, 1].map(|axis| wrap(cell[axis], size[axis], used.sampler.wrap[axis]));
            let bytes = &texture.levels()[0][4 * (y * size[0] + x) as usize..];
            let value = DVec4::from_array(std::array::from_fn(|channel| f64::from(bytes[channel]) / 255.0));
            match texture.color_space() {
                ColorSpace::Srgb => value.truncate().map(decode_srgb).extend(value.w),
                ColorSpace::Linear => value,
            }
        };
        let (cell, t) = ((at - 0.5).floor(), (at - 0.5).fract_gl());
        let row = |start: DVec2| texel(start).lerp(texel(start + DVec2::X), t.x);
        Some(match used.sampler.magnify {
            Filter::Nearest => texel(at.floor()),
            Filter::Linear => row(cell).lerp(row(cell + DVec2::Y), t.y),
        })
    }
}

fn wrap(cell: f64, size: f64, mode: Wrap) -> f64 {
    match mode {
        Wrap::Repeat => cell.rem_euclid(size),
        Wrap::Mirror => cell.rem_euclid(2.0 * size).min((-1.0 - cell).rem_euclid(2.0 * size)),
        Wrap::Clamp => cell.clamp(0.0, size - 1.0),
    }
}

/// A vertex attribute at the hit, if the mesh has it.
fn blend<T, V>(hit: &Hit, attribute: &[T], convert: impl Fn(&T) -> V) -> Option<V>
where
    V: std::ops::Mul<f64, Output = V> + std::iter::Sum,
{
    let corner = |i: usize| convert(&attribute[hit.triangle.vertices[i]]) * hit.weights[i];
    (!attribute.is_empty()).then(|| (0..3).map(corner).sum())
}
