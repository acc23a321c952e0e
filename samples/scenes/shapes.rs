//! Meshes made in code. All have normals and one UV set, and are centred on the origin unless they say otherwise.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use lucerna::glam::{Quat, Vec2, Vec3, vec2, vec3};
use lucerna::scene::{MeshData, Transform};

/// A sheet of `cells`, placed by a smooth function of UV. From its front, U runs to the right and V runs down.
pub fn sheet(cells: [u32; 2], position: impl Fn(Vec2) -> Vec3) -> MeshData {
    let [columns, rows] = cells;
    let mut mesh = MeshData::default();
    for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
        let uv = vec2(column as f32 / columns as f32, row as f32 / rows as f32);
        // Slopes are taken just inside the sheet, where a pole has not pinched it to a point.
        let inside = uv.clamp(Vec2::splat(1e-3), Vec2::splat(1.0 - 1e-3));
        let slope = |axis: Vec2| position(inside + axis * 1e-3) - position(inside - axis * 1e-3);
        mesh.positions.push(position(uv));
        mesh.normals.push(slope(Vec2::Y).cross(slope(Vec2::X)).normalize_or_zero());
        mesh.uvs[0].push(uv);
        if row < rows && column < columns {
            let (top, bottom) = (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
            mesh.indices.extend([top, bottom, top + 1, top + 1, bottom, bottom + 1]);
        }
    }
    mesh
}

/// An upright rectangle that faces +Z.
pub fn quad(width: f32, height: f32) -> MeshData {
    sheet([1, 1], |uv| vec3((uv.x - 0.5) * width, (0.5 - uv.y) * height, 0.0))
}

/// A level rectangle that faces +Y.
pub fn ground(width: f32, depth: f32) -> MeshData {
    sheet([1, 1], |uv| vec3((uv.x - 0.5) * width, 0.0, (uv.y - 0.5) * depth))
}

/// A box, with UVs in world units.
pub fn cuboid(size: Vec3) -> MeshData {
    let sides = (0..4).map(|side| Quat::from_rotation_y(side as f32 * FRAC_PI_2));
    let turns = sides.chain([FRAC_PI_2, -FRAC_PI_2].map(Quat::from_rotation_x));
    joined(turns.map(|turn| {
        let [right, up, out] = Vec3::AXES.map(|axis| (turn * axis).round() * size);
        let face = sheet([1, 1], |uv| right * (uv.x - 0.5) + up * (0.5 - uv.y) + out / 2.0);
        tiled(face, vec2(right.length(), up.length()))
    }))
}

/// What a curve of radius and height sweeps about the Y axis. The curve runs from the top, at 0, down to 1.
pub fn lathe(cells: [u32; 2], curve: impl Fn(f32) -> Vec2) -> MeshData {
    sheet(cells, |uv| {
        let ((sin, cos), point) = ((uv.x * TAU).sin_cos(), curve(uv.y));
        vec3(point.x * sin, point.y, point.x * cos)
    })
}

/// A sphere with `segments` around its equator.
pub fn sphere(radius: f32, segments: u32) -> MeshData {
    lathe([segments, segments / 2], |t| vec2((t * PI).sin(), (t * PI).cos()) * radius)
}

/// A level ring.
pub fn torus(radius: f32, tube_radius: f32, segments: u32) -> MeshData {
    lathe([segments, segments / 3], |t| vec2(radius, 0.0) + Vec2::from_angle(-t * TAU) * tube_radius)
}

/// The mesh with its texture repeated so many times along U and V.
pub fn tiled(mut mesh: MeshData, repeats: Vec2) -> MeshData {
    mesh.uvs[0].iter_mut().for_each(|uv| *uv *= repeats);
    mesh
}

/// The mesh with a transform applied to its positions and normals.
pub fn placed(mut mesh: MeshData, transform: Transform) -> MeshData {
    let for_normals = transform.linear.inverse().transpose();
    mesh.positions.iter_mut().for_each(|position| *position = transform.point(position.as_dvec3()).as_vec3());
    mesh.normals.iter_mut().for_each(|normal| *normal = (for_normals * *normal).normalize_or_zero());
    if transform.is_mirrored() {
        mesh.indices.reverse();
    }
    mesh
}

/// Several of these shapes as one mesh.
pub fn joined(parts: impl IntoIterator<Item = MeshData>) -> MeshData {
    parts.into_iter().fold(MeshData::default(), |mut whole, part| {
        whole.indices.extend(part.indices.iter().map(|index| index + whole.positions.len() as u32));
        whole.positions.extend(part.positions);
        whole.normals.extend(part.normals);
        whole.uvs[0].extend(&part.uvs[0]);
        whole
    })
}
