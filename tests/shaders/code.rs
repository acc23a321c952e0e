//! The GLSL that the tests share. Each is compiled once, and parameters choose what it does.

use std::sync::LazyLock;

use lucerna::glam::Vec4;
use lucerna::scene::{CustomMaterial, Material};
use lucerna::shaders::{Compiler, Glsl, MaterialShader};

/// Moves by parameter 0 in the mesh, by 1 each second, by 2 in the world, and by 3 times the normal texture's red.
/// 7 folds the mesh flat.
pub const VERTEX: &str = "
void material_vertex(inout MaterialVertex vertex) {
    vertex.custom = vec4(world_from_mesh(vertex.position), 1.0);
    vertex.position.y = mix(vertex.position.y, abs(vertex.position.y) * 0.1, material_parameter(7).x);
    vertex.position += material_parameter(0).xyz + material_parameter(1).xyz * material_time();
    vertex.position += mesh_from_world(material_parameter(2).xyz);
    vertex.position += material_parameter(3).xyz * textureLod(normal_texture, vertex.uv, 0.0).r;
}";

/// Adds parameter 4 times the world's X to the colour, and 5 times it to the emission. 6 scales alpha by the world's Z.
pub const SURFACE: &str = "
SurfaceValues material_surface(SurfacePoint point) {
    SurfaceValues it = standard_surface(point);
    it.color += material_parameter(4).rgb * point.world_position.x;
    it.emission += material_parameter(5).rgb * point.custom.x;
    it.alpha *= 1.0 + material_parameter(6).x * point.world_position.z;
    return it;
}";

/// Keeps what is left of parameter 0's X plus the time.
const DISCARDS: &str = "
SurfaceValues material_surface(SurfacePoint point) {
    SurfaceValues it = standard_surface(point);
    if (point.world_position.x > material_parameter(0).x + material_time()) discard;
    return it;
}";

pub static GENERAL: LazyLock<MaterialShader> = LazyLock::new(|| {
    let [vertex, surface] =
        [("vertex.glsl", VERTEX), ("surface.glsl", SURFACE)].map(|(name, text)| Glsl::new(name, text));
    Compiler::default().material(Some(vertex), Some(surface)).unwrap()
});

pub static CUTTER: LazyLock<MaterialShader> =
    LazyLock::new(|| Compiler::default().material(None, Some(Glsl::new("cut.glsl", DISCARDS))).unwrap());

/// A material with a shader, a reach of 30 and some of its parameters.
pub fn with(material: Material, shader: &MaterialShader, set: &[(usize, Vec4)]) -> Material {
    let mut parameters = vec![Vec4::ZERO; set.iter().map(|(index, _)| index + 1).max().unwrap_or(0)];
    set.iter().for_each(|&(index, value)| parameters[index] = value);
    Material {
        custom: Some(CustomMaterial { parameters, reach: 30.0, ..CustomMaterial::new(shader.clone()) }),
        ..material
    }
}

pub fn edited(mut material: Material, edit: impl FnOnce(&mut CustomMaterial)) -> Material {
    edit(material.custom.as_mut().unwrap());
    material
}
