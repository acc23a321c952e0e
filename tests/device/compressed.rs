//! Textures in compressed blocks.

use lucerna::import::{ImportOptions, SceneFile, load, save};

use crate::prelude::*;

const FORMATS: [TextureFormat; 5] =
    [TextureFormat::Bc1, TextureFormat::Bc3, TextureFormat::Bc4, TextureFormat::Bc5, TextureFormat::Bc7];

/// Any bytes are valid blocks. Its sides are no multiples of a block's.
fn noise(format: TextureFormat) -> Outcome<Texture> {
    let (mut random, size) = (Rng::with_seed(1), [250, 130]);
    let level = |level: u32| {
        (0..format.bytes_for(size.map(|side: u32| (side >> level).max(1)))).map(|_| random.u8(1..)).collect()
    };
    let is_data = matches!(format, TextureFormat::Bc4 | TextureFormat::Bc5);
    let space = if is_data { ColorSpace::Linear } else { ColorSpace::Srgb };
    Ok(Texture::compressed(size[0], size[1], format, (0..8).map(level).collect(), space)?)
}

fn poster(scene: &mut Scene, used: TextureRef) -> Outcome {
    let material = Material { base_color_texture: Some(used), shading: Shading::Unlit, ..Material::default() };
    let material = scene.add_material(Material { alpha_mode: AlphaMode::Mask(0.1), ..material })?;
    let mesh = scene.add_mesh(Mesh::new(quad(4.0, 3.0))?);
    scene.add_object(None, Transform::IDENTITY, Object::new(mesh, material))?;
    Ok(())
}

#[test]
fn blocks_stay_compressed_and_look_as_they_do_decoded() -> Outcome {
    let (mut gpu, mut plain) = (Gpu::new()?, Gpu::new()?);
    remake(&mut plain, |host| host.enabled = Capabilities::required())?;
    for format in FORMATS {
        let mut scene = Scene::new();
        let id = scene.add_texture(noise(format)?);
        poster(&mut scene, id.into())?;
        for gpu in [&mut gpu, &mut plain] {
            gpu.renderer_mut().settings.upload_budget = 10_000;
        }
        for distance in [1.0, 4.0] {
            let [ours, decoded] = [&mut gpu, &mut plain].map(|gpu| gpu.radiance(&scene, &mut front(SMALL, distance)));
            assert_close(&format!("{format:?} at {distance}"), &ours?, &decoded?, 0.05, 60);
        }
        assert!(3 * bytes_for(gpu.renderer(), "texture") < bytes_for(plain.renderer(), "texture"), "{format:?}");
    }
    Ok(())
}

#[test]
fn a_normal_texture_of_two_channels_gets_its_z() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, Stage::default());
    // Both ends of each channel are equal, so the normal is (0.6, 0, 0.8) all over.
    let block = [[204, 204, 0, 0, 0, 0, 0, 0], [128, 128, 0, 0, 0, 0, 0, 0]].concat();
    let leaning = stage.add_texture(Texture::compressed(4, 4, TextureFormat::Bc5, vec![block], ColorSpace::Linear)?);
    stage.put(
        quad(9.0, 9.0),
        Material { normal_texture: Some(leaning.into()), ..matte(Vec3::ONE) },
        Transform::IDENTITY,
    )?;
    stage.sun(Vec3::NEG_Z)?;
    let bumped = energy(&gpu.radiance(&stage, &mut front([8, 8], 2.0))?).x;
    stage.remove_texture(leaning)?;
    let flat = energy(&gpu.radiance(&stage, &mut front([8, 8], 2.0))?).x;
    assert!((bumped / flat - 0.8).abs() < 0.01, "{bumped} of {flat}");
    Ok(())
}

#[test]
fn a_scene_with_compressed_textures_is_saved() -> Outcome {
    let (mut gpu, mut file, folder) = (Gpu::new()?, SceneFile::default(), tempfile::tempdir()?);
    let id = file.scene.add_texture(noise(TextureFormat::Bc7)?);
    poster(&mut file.scene, crisp(id))?;
    save(&file, &folder.path().join("saved.glb"))?;
    let loaded = load(&folder.path().join("saved.glb"), &ImportOptions::default())?;
    let [saved, first] = [&loaded, &file].map(|file| gpu.radiance(&file.scene, &mut front(SMALL, 3.0)));
    assert_close("saved", &saved?, &first?, 0.02, 10);
    Ok(())
}

#[test]
fn blocks_of_the_wrong_number_or_kind_are_refused() {
    let refusal = |format, levels: &[usize], space| {
        let levels = levels.iter().map(|&bytes| vec![0; bytes]).collect();
        Texture::compressed(5, 2, format, levels, space).err().map(|error| error.to_string()).unwrap_or_default()
    };
    assert_eq!(refusal(TextureFormat::Bc7, &[32, 16, 16], ColorSpace::Srgb), "");
    assert!(refusal(TextureFormat::Bc7, &[32, 8], ColorSpace::Srgb).contains("a block for each"));
    assert!(refusal(TextureFormat::Bc7, &[32, 16, 16, 16], ColorSpace::Srgb).contains("mipmaps"));
    assert!(refusal(TextureFormat::Bc1, &[], ColorSpace::Srgb).contains("mipmaps"));
    assert!(refusal(TextureFormat::Bc5, &[32], ColorSpace::Srgb).contains("linear"));
}
