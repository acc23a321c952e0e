//! Writes small glTF files, and loads them.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageFormat};
use lucerna::glam::Vec3;
use lucerna::import::{ImportOptions, SceneFile, load};
use lucerna::scene::{Material, NodeId, Part, Texture, TextureRef};
use serde_json::{Value, json};

pub const BYTE: u32 = 5120;
pub const UNSIGNED_BYTE: u32 = 5121;
pub const SHORT: u32 = 5122;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const UNSIGNED_INT: u32 = 5125;
pub const FLOAT: u32 = 5126;
pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]];

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    /// One node, "Thing", with mesh 0: a triangle with material 0. Its positions are accessor 0.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "nodes": [{"name": "Thing", "mesh": 0}],
            "meshes": [{"name": "Shape", "primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
            "materials": [{"name": "Paint"}],
        });
        let mut gltf = Self { json, binary: Vec::new() };
        gltf.accessor(&TRIANGLE, FLOAT, "VEC3");
        gltf
    }

    /// The triangle, with `image` as its base colour.
    pub fn textured(image: &[u8]) -> Self {
        let mut gltf = Self::triangle();
        gltf.json["materials"][0]["pbrMetallicRoughness"] = json!({"baseColorTexture": gltf.texture(image)});
        gltf
    }

    pub fn from_glb(bytes: &[u8]) -> Self {
        let (text, rest) = bytes[20..].split_at(bytemuck::pod_read_unaligned::<u32>(&bytes[12..16]) as usize);
        Self { json: serde_json::from_slice(text).unwrap(), binary: rest[8..].into() }
    }

    /// Appends to a top-level list, and returns the index.
    pub fn push(&mut self, list: &str, entry: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    }

    /// Sets the value at a path such as `nodes/0/mesh`, making the objects on the way.
    pub fn set(&mut self, path: &str, value: Value) -> &mut Self {
        let step = |at, name: &str| match name.parse::<usize>() {
            Ok(index) => std::ops::IndexMut::index_mut(at, index),
            Err(_) => std::ops::IndexMut::index_mut(at, name),
        };
        *path.split('/').fold(&mut self.json, step) = value;
        self
    }

    pub fn view<T: bytemuck::Pod>(&mut self, data: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(data)});
        self.binary.extend(bytemuck::cast_slice::<T, u8>(data));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, data: &[T], component: u32, kind: &str) -> Value {
        let accessor =
            json!({"bufferView": self.view(data), "componentType": component, "type": kind, "count": data.len()});
        self.push("accessors", accessor).into()
    }

    /// Adds a texture, and returns what a material needs to use it.
    pub fn texture(&mut self, image: &[u8]) -> Value {
        let image = json!({"bufferView": self.view(image)});
        let texture = json!({"source": self.push("images", image)});
        json!({"index": self.push("textures", texture)})
    }

    /// Adds a named node with those `extras.lucerna`, and returns its path.
    pub fn node(&mut self, name: &str, keys: Value) -> String {
        format!("nodes/{}", self.push("nodes", json!({"name": name, "extras": {"lucerna": keys}})))
    }

    /// The same, with a glTF light.
    pub fn punctual(&mut self, name: &str, light: Value, keys: Value) {
        let lights = &mut self.json["extensions"]["KHR_lights_punctual"]["lights"];
        let index = lights.as_array().map_or(0, Vec::len);
        *lights = lights.as_array().into_iter().flatten().cloned().chain([light]).collect();
        let node = self.node(name, keys);
        self.set(&format!("{node}/extensions/KHR_lights_punctual/light"), index.into());
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.binary.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    pub fn load(&self) -> SceneFile {
        load_bytes(&self.glb()).unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, words: &[&str]) {
        assert_refused(load_bytes(&self.glb()), words);
    }
}

pub fn load_bytes(bytes: &[u8]) -> Result<SceneFile, String> {
    let folder = tempfile::tempdir().unwrap();
    write_and_load(&folder.path().join("level.glb"), bytes, &ImportOptions::default())
}

/// An error comes back as its message, once that is known to be one short line that names the file.
pub fn write_and_load(path: &Path, bytes: &[u8], options: &ImportOptions) -> Result<SceneFile, String> {
    std::fs::write(path, bytes).unwrap();
    load(path, options).map_err(|error| {
        let message = error.to_string();
        let rest = message.strip_prefix(path.to_str().unwrap()).unwrap();
        assert!(!rest.contains(['\n', '\r']) && rest.len() < 600, "{message}");
        rest.into()
    })
}

#[track_caller]
pub fn assert_refused(result: Result<SceneFile, String>, words: &[&str]) {
    let Err(message) = result else { panic!("it loaded; expected {words:?}") };
    assert!(words.iter().all(|word| message.contains(word)), "expected {words:?} in: {message}");
}

pub fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png(side: u32, texel: [u8; 4]) -> Vec<u8> {
    encode(image::RgbaImage::from_pixel(side, side, texel.into()), ImageFormat::Png)
}

/// Short ways into a loaded file.
pub trait Loaded {
    fn node(&self, name: &str) -> NodeId;
    fn part(&self) -> Part;
    fn material(&self) -> &Material;
    fn texture(&self, used: Option<TextureRef>) -> &Texture;
    /// The triangles of "Thing", in a form that does not depend on their order or first corner.
    fn triangles(&self) -> Vec<[[i32; 3]; 3]>;
}

impl Loaded for SceneFile {
    fn node(&self, name: &str) -> NodeId {
        self.scene.find(name).unwrap()
    }

    fn part(&self) -> Part {
        self.scene.object(self.node("Thing")).unwrap().parts[0]
    }

    fn material(&self) -> &Material {
        self.scene.material(self.part().material).unwrap()
    }

    fn texture(&self, used: Option<TextureRef>) -> &Texture {
        self.scene.texture(used.unwrap().texture).unwrap()
    }

    fn triangles(&self) -> Vec<[[i32; 3]; 3]> {
        let mesh = self.scene.posed_mesh(self.node("Thing"), self.part().mesh).unwrap();
        triangles(bytemuck::cast_slice(mesh.positions()), mesh.indices())
    }
}

/// Sorted triangles, each turned to start at its least corner, in thousandths.
pub fn triangles(positions: &[[f32; 3]], indices: &[u32]) -> Vec<[[i32; 3]; 3]> {
    let corner = |index: u32| (Vec3::from(positions[index as usize]) * 1000.0).round().as_ivec3().to_array();
    let turned = |corners: &[u32]| (0..3).map(|first| [0, 1, 2].map(|i| corner(corners[(first + i) % 3]))).min();
    let mut triangles: Vec<_> = indices.chunks(3).filter_map(turned).collect();
    triangles.sort_unstable();
    triangles
}
