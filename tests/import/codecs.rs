//! Draco meshes and Basis Universal textures.

use base64::prelude::{BASE64_STANDARD, Engine};
use draco_core::{DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute};
use lucerna::glam::{Vec2, Vec3, Vec4};
use lucerna::scene::TextureFormat;
use serde_json::json;

use crate::file::*;

const EXTENSION: &str = "meshes/0/primitives/0/extensions/KHR_draco_mesh_compression";

/// A bumpy grid whose UVs and colours follow from its positions.
fn grid(side: u32) -> (Vec<[f32; 3]>, Vec<u32>) {
    let positions = (0..side * side).map(|i| [i % side, i / side, i % 3].map(|value| value as f32));
    let cells = (0..side * (side - 1)).filter(|i| i % side + 1 < side);
    (positions.collect(), cells.flat_map(|i| [i, i + 1, i + side, i + 1, i + side + 1, i + side]).collect())
}

/// `speed` picks the method: 10 is sequential, and those under 5 follow valences.
pub fn draco_grid(side: u32, speed: i32) -> Gltf {
    let (positions, indices) = grid(side);
    let uvs = Vec::from_iter(positions.iter().map(|&[x, y, _]| [x / 64.0, y / 32.0]));
    let colors = Vec::from_iter(positions.iter().map(|position| position.map(|value| value as u8 * 5)));
    let mut mesh = draco_core::Mesh::new();
    for (kind, width, data_type, bytes) in [
        (GeometryAttributeType::Color, 3, DataType::Uint8, colors.as_flattened()),
        (GeometryAttributeType::Position, 3, DataType::Float32, bytemuck::cast_slice(&positions)),
        (GeometryAttributeType::TexCoord, 2, DataType::Float32, bytemuck::cast_slice(&uvs)),
    ] {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, width, data_type, false, positions.len());
        attribute.buffer_mut().write(0, bytes);
        mesh.add_attribute(attribute);
    }
    mesh.set_num_faces(indices.len() / 3);
    mesh.set_faces_from_flat_indices(&indices);
    let (mut encoder, mut options, mut out) = (MeshEncoder::new(), EncoderOptions::new(), EncoderBuffer::new());
    options.set_compression_level(10 - speed);
    options.set_attribute_int(1, "quantization_bits", 20);
    options.set_attribute_int(2, "quantization_bits", 16);
    encoder.set_mesh(mesh);
    encoder.encode(&options, &mut out).unwrap();

    let mut gltf = Gltf::triangle();
    let accessors = json!([
        {"count": positions.len(), "type": "VEC3", "componentType": FLOAT},
        {"count": positions.len(), "type": "VEC2", "componentType": FLOAT},
        {"count": positions.len(), "type": "VEC3", "componentType": UNSIGNED_BYTE, "normalized": true},
        {"count": indices.len(), "type": "SCALAR", "componentType": UNSIGNED_SHORT},
    ]);
    *gltf.primitive() = json!({"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "COLOR_0": 2}, "indices": 3});
    let draco =
        json!({"bufferView": gltf.view(out.data()), "attributes": {"COLOR_0": 0, "POSITION": 1, "TEXCOORD_0": 2}});
    gltf.set("accessors", accessors)
        .set(EXTENSION, draco)
        .set("extensionsRequired", json!(["KHR_draco_mesh_compression"]));
    gltf
}

#[test]
fn every_draco_method_gives_the_mesh_back() {
    let (positions, indices) = grid(30);
    for speed in [0, 4, 7, 10] {
        let file = draco_grid(30, speed).load();
        assert!(file.triangles() == triangles(&positions, &indices), "speed {speed}");
        let data = file.scene.mesh(file.part().mesh).unwrap().to_data();
        for (i, &at) in data.positions.iter().enumerate() {
            assert!(data.uvs[0][i].abs_diff_eq(at.truncate() / Vec2::new(64.0, 32.0), 1e-3));
            assert!(data.colors[i].abs_diff_eq(Vec4::from((at * Vec3::splat(5.0 / 255.0), 1.0)), 1e-3));
        }
    }
}

#[test]
fn broken_draco_data_names_its_item() {
    let gltf = draco_grid(4, 7);
    for (path, value, words) in [
        ("bufferViews/1/byteLength", json!(40), ["\"Shape\"", "Draco data in buffer view 1"]),
        ("accessors/3/count", json!(3), ["Draco data", "18 faces"]),
        (&format!("{EXTENSION}/bufferView"), json!(0), ["\"Shape\"", "Draco data in buffer view 0"]),
        (&format!("{EXTENSION}/attributes/POSITION"), json!(5), ["POSITION", "Draco attribute 5 does not exist"]),
        (&format!("{EXTENSION}/attributes/POSITION"), json!(2), ["POSITION", "2 components, where 3"]),
    ] {
        gltf.clone().set(path, value).assert_refused(&words);
    }
}

const COLORS: [[u8; 4]; 2] = [[200, 30, 90, 255], [5, 250, 60, 77]];

/// A UASTC image of 7x3 texels in two blocks of one colour each, stored plainly or in a Zstandard frame.
pub fn uastc(is_framed: bool) -> Vec<u8> {
    // The five bits of the solid mode, then the colour.
    let mut level = COLORS.map(|color| (0x17 | u128::from(u32::from_le_bytes(color)) << 5).to_le_bytes()).concat();
    if is_framed {
        // One segment of 32 bytes, as one raw and last block.
        level.splice(..0, [0x28, 0xB5, 0x2F, 0xFD, 0x20, 32, 1, 1, 0]);
    }
    let header = [0, 1, 7, 3, 0, 0, 1, 1, 2 * u32::from(is_framed), 104, 44, 0, 0, 0, 0, 0, 0];
    let index = [148, 0, level.len() as u32, 0, 32, 0];
    let descriptor =
        [44, 0, 2 | 40 << 16, 166 | 1 << 8 | 2 << 16, 3 | 3 << 8, 16, 0, 127 << 16 | 3 << 24, 0, 0, u32::MAX];
    let words = [&header[..], &index, &descriptor].concat();
    [b"\xABKTX 20\xBB\r\n\x1A\n", bytemuck::cast_slice(&words), &level[..]].concat()
}

#[test]
fn a_basis_image_stays_compressed_and_is_preferred_to_a_plain_one() {
    let row = [[COLORS[0]; 4].concat(), [COLORS[1]; 3].concat()].concat();
    for is_framed in [false, true] {
        let mut gltf = Gltf::textured(&uastc(is_framed));
        gltf.set("textures/0", json!({"extensions": {"KHR_texture_basisu": {"source": 0}}}));
        let file = gltf.set("extensionsRequired", json!(["KHR_texture_basisu"])).load();
        let texture = file.texture(file.material().base_color_texture);
        // The file has no mipmaps, so they are made.
        assert_eq!((texture.size(0), texture.format(), texture.levels().len()), ([7, 3], TextureFormat::Bc3, 3));
        assert_near(&texture.rgba(0), &row.repeat(3), 4);
        assert_near(&texture.rgba(1)[..4], &COLORS[0], 8);

        gltf.texture(&png(1, [9; 4]));
        let file = gltf.set("textures/0/source", json!(1)).load();
        assert_eq!(file.texture(file.material().base_color_texture).size(0), [7, 3]);
    }
}

#[track_caller]
fn assert_near(found: &[u8], expected: &[u8], tolerance: u8) {
    let is_near = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| a.abs_diff(*b) <= tolerance);
    assert!(is_near, "{found:?} is not {expected:?}");
}

/// A UASTC image of 4x4 texels, whose two levels each have one of `COLORS`.
fn uastc_with_mipmaps() -> Vec<u8> {
    let whole = uastc(false);
    let header = [0, 1, 4, 4, 0, 0, 1, 2, 0, 128, 44, 0, 0, 0, 0, 0, 0];
    let index = [172, 0, 16, 0, 16, 0, 188, 0, 16, 0, 16, 0u32];
    [&whole[..12], bytemuck::cast_slice(&[&header[..], &index].concat()), &whole[104..]].concat()
}

#[test]
fn a_basis_image_keeps_its_own_mipmaps_unless_it_is_cut_out() {
    let mut gltf = Gltf::textured(&uastc_with_mipmaps());
    let file = gltf.load();
    let texture = file.texture(file.material().base_color_texture);
    assert_eq!((texture.format(), texture.levels().len()), (TextureFormat::Bc7, 2));
    assert_near(&texture.rgba(0), &COLORS[0].repeat(16), 1);
    assert_near(&texture.rgba(1), &COLORS[1].repeat(4), 1);

    // The file's second level would be all hole.
    let file = gltf.set("materials/0/alphaMode", json!("MASK")).load();
    let texture = file.texture(file.material().base_color_texture);
    assert_eq!(texture.format(), TextureFormat::Bc3);
    assert_near(&texture.rgba(1), &COLORS[0].repeat(4), 8);

    let mut bytes = uastc_with_mipmaps();
    bytes[124] = 1;
    Gltf::textured(&bytes).assert_refused(&["image 0", "claims"]);
}

const QUARTERS: [[u8; 4]; 4] = [[200, 30, 90, 255], [20, 220, 60, 255], [40, 60, 230, 128], [240, 240, 240, 0]];

/// An ETC1S image of 8x8 texels with `QUARTERS`, as the Basis Universal encoder wrote it.
pub fn etc1s() -> Vec<u8> {
    const TEXT: &str = "\
        q0tUWCAyMLsNChoKAAAAAAEAAAAIAAAACAAAAAAAAAAAAAAAAQAAAAEAAAABAAAAaAAAADwAAACkAAAAJAAAAMgAAAAAAAAAmAAA\
        AAAAAABgAQAAAAAAAAQAAAAAAAAAAAAAAAAAAAA8AAAAAAAAAAIAOACjAQIAAwMAAAgIAAAAAAAAAAA/AAAAAAAAAAAA/////0AA\
        Pw8AAAAAAAAAAP////8fAAAAS1RYd3JpdGVyAEJhc2lzIFVuaXZlcnNhbCAyLjUwAAAHAAIANwAAAAkAAAAwAAAAAAAAAAAAAAAA\
        AAAAAgAAAAIAAAACAAAAHsDUAAIAACAAGAzwwYkigIkAAAAAAABkgQcQJ2AAAAAQ5CkjAwhAFAAAAABASIwYQLA6jlf3AAQAAABQ\
        VVVVBQDBRAAAAAAAAPLfK8ABMAVAAAAAAICUYQSIGjAAAAAIGkYjJxAATAAAAAAAACCAALM+UA8=";
    BASE64_STANDARD.decode(TEXT).unwrap()
}

#[test]
fn an_etc1s_image_has_its_colours_and_alpha() {
    let file = Gltf::textured(&etc1s()).load();
    let texture = file.texture(file.material().base_color_texture);
    assert_eq!(texture.size(0), [8, 8]);
    for (i, texel) in texture.rgba(0).chunks(4).enumerate() {
        let expected = QUARTERS[i % 8 / 4 + i / 32 * 2];
        // Colours have five bits a channel.
        assert!(texel.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 8), "{i}: {texel:?}");
    }
}

#[test]
fn a_broken_basis_image_is_refused_before_it_takes_memory() {
    let whole = uastc(true);
    for length in [20, 150] {
        Gltf::textured(&whole[..length]).assert_refused(&["image 0", "cut short"]);
    }
    for (at, word, cause) in [
        (20, 70_000u32, "past the limit of 16384"),
        (20, 64, "damaged"),
        (32, u32::MAX, "an array"),
        (40, 4, "4 mipmaps"),
        (100, 1 << 20, "claims"),
        (12, 37, "neither ETC1S nor UASTC"),
        (148, 0, "damaged"),
    ] {
        let mut bytes = whole.clone();
        bytes[at..][..4].copy_from_slice(&word.to_le_bytes());
        Gltf::textured(&bytes).assert_refused(&["image 0", cause]);
    }
}
