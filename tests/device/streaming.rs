//! Assets that come and go beside a running scene, a little in each frame.

use crate::prelude::*;

const BUDGET: u64 = 128 << 10;

fn streaming() -> Outcome<Gpu> {
    let mut gpu = Gpu::with(RendererSettings { upload_budget: BUDGET, ..RendererSettings::default() })?;
    gpu.set_streaming(true);
    Ok(gpu)
}

/// A mesh of 0.7 MB and a texture of 1.4 MB.
fn level() -> Outcome<Scene> {
    let mut level = Scene::new();
    let image = texture([512, 515], ColorSpace::Srgb, |x, y| [x as u8, (y / 2) as u8, (x ^ y) as u8, 255])?;
    let base_color_texture = Some(level.add_texture(image.with_mipmaps()).into());
    let material = level.add_material(Material { base_color_texture, ..matte(Vec3::ONE) })?;
    let mesh = level.add_mesh(Mesh::new(sphere(1.5, 130))?);
    level.add_object(None, Transform::at(0.0, 1.5, 0.0), Object::new(mesh, material))?;
    Ok(level)
}

fn running(gpu: &mut Gpu, view: &mut View) -> Outcome<(Stage, NodeId, Picture)> {
    let mut stage = floor(14.0)?;
    stage.sun(SLANT)?;
    let ring = stage.put(torus(3.0, 0.3, 150), matte(Vec3::X), Transform::at(0.0, 0.5, 0.0))?;
    let picture = settle(gpu, &stage, view)?;
    Ok((stage, ring, picture))
}

fn settle(gpu: &mut Gpu, scene: &Scene, view: &mut View) -> Outcome<Picture> {
    gpu.set_streaming(false);
    let picture = gpu.radiance(scene, view)?;
    gpu.set_streaming(true);
    Ok(picture)
}

#[test]
fn a_level_arrives_within_the_budget_and_leaves_over_several_frames() -> Outcome {
    let (mut gpu, mut view) = (streaming()?, overview([48, 32]));
    let (mut stage, _, before) = running(&mut gpu, &mut view)?;
    let level = std::thread::spawn(level).join().unwrap()?;
    let graft = stage.graft(&level, None, Transform::IDENTITY)?;
    let (&mesh, &image) = (graft.meshes.values().next().unwrap(), graft.textures.values().next().unwrap());
    let mut frames = 0;
    let arrived = loop {
        if frames % 5 == 1 {
            (0..2).try_for_each(|_| gpu.abandon(&stage, &mut view))?;
        }
        let picture = gpu.radiance(&stage, &mut view)?;
        let renderer = gpu.renderer();
        // This counts the move to larger vertex buffers. A row of texels and the instances may come on top.
        assert!(renderer.report().bytes_uploaded < BUDGET + (16 << 10), "{}", renderer.report().bytes_uploaded);
        assert!(bytes_for(renderer, "staging") <= 2 << 20);
        assert_eq!(renderer.is_loading(), !(renderer.is_mesh_resident(mesh) && renderer.is_texture_resident(image)));
        if !renderer.is_loading() {
            break picture;
        }
        assert_same("while it loads", &picture, &before);
        frames += 1;
    };
    // 0.6 MB to move, and 2.1 MB that are new.
    assert!((19..23).contains(&frames), "{frames}");
    assert!(differing(&arrived, &before) > 100);
    let mut at_once = Gpu::with(RendererSettings { upload_budget: u64::MAX, ..RendererSettings::default() })?;
    assert_same("once it is there", &arrived, &at_once.radiance(&stage, &mut fresh_copy(&view))?);

    let more = [stage.graft(&level, None, Transform::IDENTITY)?, stage.graft(&level, None, Transform::IDENTITY)?];
    settle(&mut gpu, &stage, &mut view)?;
    let each = bytes_for(gpu.renderer(), "texture") / 3;
    more.into_iter().chain([graft]).for_each(|graft| drop(stage.prune(graft)));
    for left in [2, 1, 0] {
        assert_same("once it has gone", &gpu.radiance(&stage, &mut view)?, &before);
        assert_eq!(bytes_for(gpu.renderer(), "texture"), left * each);
    }
    assert!(!gpu.renderer().is_mesh_resident(mesh) && !gpu.renderer().is_texture_resident(image));
    Ok(())
}

#[test]
fn edits_at_any_point_of_a_load_are_neither_late_nor_lost() -> Outcome {
    let (mut gpu, mut oracle, level) = (streaming()?, Gpu::new()?, level()?);
    for edited_in in [1, 2, 4, 7, 14] {
        let mut view = overview([48, 32]);
        let (mut stage, ring, _) = running(&mut gpu, &mut view)?;
        let joint = waving(&mut stage)?;
        settle(&mut gpu, &stage, &mut view)?;
        let graft = stage.graft(&level, None, Transform::IDENTITY)?;
        (0..edited_in).try_for_each(|_| gpu.render(&stage, &mut view))?;
        let ring = stage.object(ring).unwrap().parts[0].mesh;
        stage.set_translation(joint, dvec3(-2.0, 2.0, 2.0))?;
        // One takes the place of the old ring, and the other has to go past the buffers' ends.
        stage.replace_mesh(ring, torus(2.2, 0.5, if edited_in == 2 { 200 } else { 30 }))?;
        stage.replace_mesh(*graft.meshes.values().next().unwrap(), sphere(1.0, 100))?;
        stage.replace_texture(*graft.textures.values().next().unwrap(), patchwork(2, ColorSpace::Srgb, 0..=255)?)?;
        gpu.render(&stage, &mut view)?;
        assert!(gpu.renderer().is_mesh_resident(ring));
        let expected = oracle.radiance(&stage, &mut fresh_copy(&view))?;
        assert_same(&format!("edited in frame {edited_in}"), &settle(&mut gpu, &stage, &mut view)?, &expected);
    }
    Ok(())
}

#[test]
fn a_level_that_is_pruned_half_loaded_leaves_nothing() -> Outcome {
    let (mut gpu, mut view, level) = (streaming()?, overview([48, 32]), level()?);
    let (mut stage, _, before) = running(&mut gpu, &mut view)?;
    for frames in [2, 8, 12] {
        let graft = stage.graft(&level, None, Transform::IDENTITY)?;
        (0..frames).try_for_each(|_| gpu.submit(&stage, &mut view))?;
        gpu.abandon(&stage, &mut view)?;
        assert!(gpu.renderer().is_loading());
        stage.prune(graft);
        assert_same("pruned", &settle(&mut gpu, &stage, &mut view)?, &before);
        assert_eq!(bytes_for(gpu.renderer(), "texture"), 0);
    }
    Ok(())
}

#[test]
fn shadows_are_redrawn_only_for_the_parts_that_arrive() -> Outcome {
    let (mut gpu, mut view) = (streaming()?, overview([48, 32]));
    let (mut stage, ..) = running(&mut gpu, &mut view)?;
    let image = Arc::new(texture([256; 2], ColorSpace::Srgb, |_, _| [200; 4])?);
    let last = (0..4).map(|_| stage.add_texture(image.clone())).last().map(TextureRef::from);
    let looks = [matte(GRAY), Material { base_color_texture: last, ..matte(GRAY) }];
    let mut parts = Vec::new();
    for (material, x) in looks.into_iter().zip([-1.0, 1.0]) {
        parts.extend(stage.model(placed(cuboid(Vec3::splat(0.3)), Transform::at(x, 0.6, 0.0)), material)?.parts);
    }
    stage.add_object(None, Transform::IDENTITY, Object::from_parts(parts))?;
    let mut redraws = Vec::new();
    while redraws.is_empty() || gpu.renderer().is_loading() {
        gpu.render(&stage, &mut view)?;
        redraws.push(gpu.counters().shadow_texels_redrawn > 0);
    }
    assert!(redraws.len() > 8 && redraws.iter().filter(|&&redraws| redraws).count() == 2, "{redraws:?}");
    assert_same("cached", &gpu.radiance(&stage, &mut view)?, &Gpu::new()?.radiance(&stage, &mut fresh_copy(&view))?);
    Ok(())
}

#[test]
fn assets_that_change_every_frame_arrive_though_they_exceed_the_budget() -> Outcome {
    let (mut gpu, mut view) = (streaming()?, overview([16, 16]));
    let (mut stage, _, _) = running(&mut gpu, &mut view)?;
    let video = || Texture::new(512, 512, vec![200; 512 * 512 * 4], ColorSpace::Srgb);
    let (texture, mesh) = (stage.add_texture(video()?), stage.add_mesh(torus(1.0, 0.3, 150))?);
    gpu.render(&stage, &mut view)?;
    assert!(gpu.renderer().is_loading());
    for _ in 0..12 {
        stage.replace_texture(texture, video()?)?;
        stage.replace_mesh(mesh, torus(1.0, 0.3, 150))?;
        gpu.render(&stage, &mut view)?;
    }
    assert!(gpu.renderer().is_texture_resident(texture) && gpu.renderer().is_mesh_resident(mesh));
    assert!(!gpu.renderer().is_loading());
    Ok(())
}
