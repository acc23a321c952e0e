//! Seeded changes to good files. Each gives one line, or a scene that is safe to draw, pose and save.

use lucerna::import::write_glb;
use serde_json::{Value, json};

use crate::animation::{node, pointer};
use crate::file::*;
use crate::{codecs, deformation, geometry, saving};

const ROUNDS: u64 = 400;

fn good_files() -> Vec<Gltf> {
    let mut packed = geometry::compressed("KHR_meshopt_compression", "TRIANGLES", 2);
    packed.json["materials"][0]["normalTexture"] = packed.texture(&png(2, [7; 4]));
    packed.primitive()["material"] = json!(0);

    let mut moving = deformation::skinned(deformation::morphed());
    moving.punctual("Lamp", json!({"type": "spot", "range": 2}), json!({"scope": ["Thing"], "orbit": [1, 2, 3]}));
    moving.animate(node(0, "weights"), "CUBICSPLINE", &[0.0, 1.0], &[[0.5]; 12]);
    moving.animate(node(0, "scale"), "LINEAR", &[0.0, 1.0], &[[1.0; 3], [0.0; 3]]);
    moving.animate(pointer("/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle"), "STEP", &[0.5], &[[0.1]]);

    let mut saved = Vec::new();
    write_glb(&saving::showroom(), &mut saved).unwrap();
    let basis = [codecs::uastc(false), codecs::uastc(true), codecs::etc1s()].map(|image| Gltf::textured(&image));
    let draco = [0, 7, 10].map(|speed| codecs::draco_grid(4, speed));
    [packed, moving, Gltf::from_glb(&saved)].into_iter().chain(basis).chain(draco).collect()
}

fn paths(value: &Value, path: &str, found: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, value)| (format!("{path}/{key}"), value)).collect(),
        Value::Array(list) => list.iter().enumerate().map(|(i, value)| (format!("{path}/{i}"), value)).collect(),
        _ => Vec::new(),
    };
    for (path, child) in children {
        paths(child, &path, found);
        found.push(path);
    }
}

fn mutate(gltf: &mut Gltf, paths: &[String], random: &mut fastrand::Rng) {
    let at = random.usize(..gltf.binary.len() - 3);
    let number = random
        .choice([0.0, 1.0, 2.0, 3.0, 5.0, 16.0, 0.5, -1.0, 5121.0, 65_536.0, 4_294_967_295.0, 1e-40, 1e12, 1e30, 1e300])
        .unwrap();
    let value = match random.u8(..9) {
        0 => return gltf.binary[at] ^= 1 << random.u8(..8),
        1 => return gltf.binary[at] = random.u8(..),
        2 => return gltf.binary[at & !3..][..4].copy_from_slice(&(number as f32).to_le_bytes()),
        3 => return gltf.binary[at..][..4].copy_from_slice(&(number as u32).to_le_bytes()),
        4 => random.choice([json!(null), json!(""), json!([]), json!({}), json!(true)]).unwrap(),
        5 => gltf.json.pointer(&paths[random.usize(..paths.len())]).cloned().unwrap_or_default(),
        _ => number.into(),
    };
    if let Some(old) = gltf.json.pointer_mut(&paths[random.usize(..paths.len())]) {
        *old = value;
    }
}

fn check(gltf: &Gltf) -> bool {
    let Ok(mut file) = load_bytes(&gltf.glb()) else { return false };
    for frame in [i64::MIN, 0, 45, 60] {
        // A pose may be refused, and must then leave a sound scene too.
        _ = file.pose(frame);
        for (node, part) in file.scene.objects().flat_map(|(node, it)| it.parts.iter().map(move |part| (node, part))) {
            let mesh = file.scene.posed_mesh(node, part.mesh).unwrap();
            assert!(mesh.indices().iter().all(|&index| (index as usize) < mesh.positions().len()));
            assert!(mesh.positions().iter().all(|position| position.is_finite()));
        }
    }
    let mut saved = Vec::new();
    write_glb(&file, &mut saved).unwrap();
    assert_eq!(load_bytes(&saved).unwrap().scene.lights().count(), file.scene.lights().count());
    true
}

#[test]
fn no_changed_value_or_byte_panics() {
    for (index, good) in good_files().iter().enumerate() {
        assert!(check(good));
        let mut found = Vec::new();
        paths(&good.json, "", &mut found);
        let loads = |&seed: &u64| {
            let (mut gltf, mut random) = (good.clone(), fastrand::Rng::with_seed(seed));
            (0..random.u8(1..4)).for_each(|_| mutate(&mut gltf, &found, &mut random));
            std::panic::catch_unwind(|| check(&gltf)).unwrap_or_else(|_| panic!("file {index}, seed {seed}"))
        };
        let loaded = (0..ROUNDS).filter(loads).count() as u64;
        assert!((1..ROUNDS).contains(&loaded), "file {index}: {loaded} loaded");
    }
}
