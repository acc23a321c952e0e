//! Meshes and textures: their checks, and what preparing them keeps.

use fastrand::Rng;
use lucerna::glam::{DVec3, Vec2, Vec3};
use lucerna::scene::{Aabb, ColorSpace, Mesh, MeshData, Scene, SceneError, Texture, Transform};

use crate::{triangle, triangle_object};

#[test]
fn bad_mesh_data_is_refused() {
    let past = Mesh::new(MeshData { indices: vec![0, 1, 3], ..triangle() });
    assert_eq!(past.err(), Some(SceneError::IndexPastVertices { index: 3, vertices: 3 }));
    for bad in [
        MeshData { indices: vec![0, 1], ..triangle() },
        MeshData { positions: vec![Vec3::X; 4], ..triangle() },
        MeshData { positions: vec![Vec3::NAN; 3], ..triangle() },
        MeshData { normals: vec![Vec3::Z; 2], ..triangle() },
        MeshData { uvs: [Vec::new(), vec![Vec2::INFINITY; 3]], ..triangle() },
    ] {
        assert!(matches!(Mesh::new(bad), Err(SceneError::OutOfRange { .. })));
    }
}

#[test]
fn preparing_a_mesh_keeps_every_triangle_and_its_winding() {
    let rng = &mut Rng::with_seed(1);
    let triangles = |positions: &[Vec3], indices: &[u32]| {
        let corner = |&vertex: &u32| positions[vertex as usize].as_uvec3().to_array();
        let turns = |t: &[u32]| (0..3).map(|turn| [0, 1, 2].map(|i| corner(&t[(turn + i) % 3]))).min();
        let mut all: Vec<_> = indices.chunks(3).map(turns).collect();
        all.sort();
        all
    };
    // With so few vertices, some triangles are degenerate. The last count needs several clusters.
    for count in [1, 50, 3000] {
        let mut number = || f32::from(rng.u8(..));
        let positions: Vec<Vec3> = (0..60).map(|_| Vec3::new(number(), number(), number())).collect();
        let uvs = [(0..60).map(|_| Vec2::new(number(), number())).collect(), Vec::new()];
        let data = MeshData {
            positions,
            uvs,
            indices: (0..3 * count).map(|_| rng.u32(..60)).collect(),
            ..MeshData::default()
        };
        let mesh = Mesh::new(data.clone()).unwrap();
        assert_eq!(triangles(mesh.positions(), mesh.indices()), triangles(&data.positions, &data.indices));
        assert_eq!(
            mesh.bounds(),
            Aabb::of_points(data.indices.iter().map(|&vertex| data.positions[vertex as usize].as_dvec3()))
        );
    }
    assert!(Mesh::new(MeshData::default()).unwrap().bounds().is_empty());
}

#[test]
fn bounds_follow_a_replaced_or_removed_mesh() {
    let mut scene = Scene::new();
    let object = triangle_object(&mut scene);
    let mesh = object.parts[0].mesh;
    let node = scene.add_object(None, Transform::at(5.0, 0.0, 0.0).scaled(Vec3::new(-2.0, 1.0, 1.0)), object).unwrap();
    assert_eq!(scene.bounds(), Aabb { min: DVec3::X * 3.0, max: DVec3::new(5.0, 1.0, 0.0) });
    scene.replace_mesh(mesh, Mesh::new(MeshData { positions: vec![Vec3::Z; 3], ..triangle() }).unwrap()).unwrap();
    assert_eq!(scene.object_bounds(node), Aabb::of_points([DVec3::new(5.0, 0.0, 1.0)]));
    scene.remove_mesh(mesh).unwrap();
    scene.add_mesh(Mesh::new(triangle()).unwrap());
    assert!(scene.bounds().is_empty());
    assert_eq!(scene.edit_object(node, |object| object.queue = 1), Ok(()));
}

#[test]
fn mipmaps_average_in_linear_light() {
    let smallest =
        |space| Texture::new(2, 1, [[0; 4], [255; 4]].concat(), space).unwrap().with_mipmaps().levels()[1].clone();
    // Half of white is 187.5 in sRGB.
    assert!(matches!(smallest(ColorSpace::Srgb)[..], [187 | 188, 187 | 188, 187 | 188, 128]));
    assert_eq!(smallest(ColorSpace::Linear), [128; 4]);
}

#[test]
fn a_plain_colour_stays_the_same_at_every_size() {
    for byte in 0..=255 {
        let texture = Texture::new(13, 3, vec![byte; 13 * 3 * 4], ColorSpace::Srgb).unwrap().with_mipmaps();
        assert_eq!(texture.levels(), [39, 6, 3, 1].map(|texels| vec![byte; 4 * texels]));
    }
}

#[test]
fn cut_out_mipmaps_keep_their_coverage() {
    let rng = &mut Rng::with_seed(2);
    let leaves: Vec<bool> = (0..32 * 32).map(|_| rng.f32() < 0.2).collect();
    let texels = (0..256 * 256).flat_map(|i| [255, 255, 255, 255 * u8::from(leaves[i / 2048 * 32 + i % 256 / 8])]);
    let texture = Texture::new(256, 256, texels.collect(), ColorSpace::Srgb).unwrap().with_cutout_mipmaps(0.5);
    let coverages = texture.levels()[..6].iter().zip(0..).map(|(level, number)| {
        let side = 256 >> number;
        let alpha = |x: usize, y: usize| f32::from(level[4 * (y % side * side + x % side) + 3]);
        let passes = |_: &u32| {
            let (x, y, across, down) = (rng.usize(..side), rng.usize(..side), rng.f32(), rng.f32());
            let row = |y| alpha(x, y) * (1.0 - across) + alpha(x + 1, y) * across;
            row(y) * (1.0 - down) + row(y + 1) * down >= 127.5
        };
        (0..10_000).filter(passes).count() as f32 / 10_000.0
    });
    let coverages: Vec<f32> = coverages.collect();
    assert!(coverages.iter().all(|coverage| (coverage - 0.2).abs() < 0.05), "{coverages:?}");
}

#[test]
fn bad_texture_sizes_are_refused() {
    for (width, height, bytes) in [(0, 1, 0), (2, 2, 15), (16385, 1, 4 * 16385), (u32::MAX, u32::MAX, 4)] {
        assert!(Texture::new(width, height, vec![0; bytes], ColorSpace::Linear).is_err());
    }
}

#[test]
fn cut_out_mipmaps_keep_an_edge_where_it_is_on_a_slope_of_alpha() {
    // Alpha is the row's number, but for thin opaque lines on the left, which mipmaps blur.
    let alpha = |x: usize, y: usize| if x < 128 && x % 8 == 3 { 255 } else { y as u8 };
    let texels: Vec<u8> = (0..256 * 256).flat_map(|i| [255, 255, 255, alpha(i % 256, i / 256)]).collect();
    for row in [64u8, 192] {
        let texture = Texture::new(256, 256, texels.clone(), ColorSpace::Srgb).unwrap();
        let texture = texture.with_cutout_mipmaps((f32::from(row) - 0.5) / 255.0);
        assert!(texture.levels()[0] == texels);
        for level in 1..=3 {
            let (side, bytes) = (256 >> level, &texture.levels()[level]);
            let edge = (0..side).position(|y| bytes[4 * (y * side + side * 3 / 4) + 3] >= row);
            assert_eq!(edge, Some(usize::from(row) >> level), "level {level}");
        }
    }
}

#[test]
fn lines_have_no_winding_to_reverse() {
    let (indices, topology) = (vec![0, 1, 2, 3], lucerna::scene::Topology::Lines);
    let mut lines = MeshData { indices: indices.clone(), topology, ..MeshData::default() };
    lines.reverse_winding();
    assert_eq!(lines.indices, indices);
}
