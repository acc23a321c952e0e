//! Meshes and textures in the host's buffers and images.

use bytemuck::{bytes_of, cast_slice};
use vk::Format;

use crate::prelude::*;

/// Interleaves a shape in formats of several kinds, after 6 bytes of something else.
fn pack(shop: &mut Workshop, shape: &MeshData) -> Outcome<(ExternalMesh, LentMesh)> {
    let short: Vec<u16> = shape.indices.iter().map(|&index| index as u16).collect();
    let is_short = shape.positions.len() < 1 << 16;
    let mut bytes = [
        &[7; 8][..if is_short { 6 } else { 8 }],
        if is_short { cast_slice(&short) } else { cast_slice(&shape.indices) },
    ]
    .concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    let first = bytes.len() as u64;
    for (i, position) in shape.positions.iter().enumerate() {
        bytes.extend(bytes_of(position));
        bytes.extend(shape.colors.get(i).unwrap_or(&Vec4::ONE).to_array().map(|value| (value * 255.0).round() as u8));
        bytes.extend(bytes_of(&shape.normals[i].to_array().map(|value| (value * 32767.0).round() as i16)));
        bytes.extend(bytes_of(&shape.tangents.get(i).unwrap_or(&Vec4::W).to_array().map(half::f16::from_f32)));
        bytes.extend(bytes_of(
            &shape.uvs[1].get(i).unwrap_or(&Vec2::ZERO).to_array().map(|value| (value * 65535.0).round() as u16),
        ));
        bytes.extend([0; 2]);
        bytes.extend(bytes_of(&shape.uvs[0][i]));
    }
    let (buffer, _) = shop.buffer(&bytes)?;
    let at = |offset: u64, format| LentValues { buffer, offset: first + offset, stride: 44, format };
    let indices = match is_short {
        true => LentValues { buffer, offset: 6, stride: 2, format: Format::R16_UINT },
        false => LentValues { buffer, offset: 8, stride: 4, format: Format::R32_UINT },
    };
    let lent = LentMesh {
        colors: Some(at(12, Format::R8G8B8A8_UNORM)).filter(|_| !shape.colors.is_empty()),
        normals: Some(at(16, Format::R16G16B16_SNORM)),
        tangents: Some(at(22, Format::R16G16B16A16_SFLOAT)),
        uvs: [Some(at(36, Format::R32G32_SFLOAT)), Some(at(30, Format::R16G16_UNORM))],
        ..LentMesh::new(at(0, Format::R32G32B32_SFLOAT), indices)
    };
    let bounds = Aabb { min: DVec3::splat(-3.0), max: DVec3::splat(3.0) };
    let [vertices, indices] = [shape.positions.len(), shape.indices.len()].map(|count| count as u32);
    Ok((ExternalMesh { vertices, indices, bounds, has_colors: !shape.colors.is_empty() }, lent))
}

/// A sunlit floor with a shape over it.
fn stand(shape: &MeshData, material: impl FnOnce(&mut Stage) -> Outcome<Material>) -> Outcome<(Stage, MeshId)> {
    let mut stage = floor(14.0)?;
    stage.sun(SLANT)?;
    let material = material(&mut stage)?;
    let node = stage.put(shape.clone(), material, Transform::at(0.0, 1.7, 0.0))?;
    let mesh = stage.object(node).unwrap().parts[0].mesh;
    Ok((stage, mesh))
}

/// Makes a mesh external. The stage keeps its shape for the reference.
fn lend(gpu: &mut Gpu, shop: &mut Workshop, scene: &mut Scene, id: MeshId, shape: &MeshData) -> Outcome<Loan> {
    let (external, lent) = pack(shop, shape)?;
    scene.replace_mesh(id, Mesh::external(external)?)?;
    // SAFETY: the buffer holds the shape, and outlives the frames.
    Ok(unsafe { gpu.renderer_mut().lend_mesh(scene, id, &lent) }?)
}

#[test]
fn every_attribute_of_a_lent_mesh_is_drawn() -> Outcome {
    let mut gpu = Gpu::with(RendererSettings { upload_budget: 3000, ..RendererSettings::default() })?;
    let (mut shop, mut shape) = (Workshop::new(gpu.vulkan())?, torus(1.5, 0.7, 30));
    shape.colors =
        shape.uvs[0].iter().map(|uv| ((uv.extend(1.0).extend(1.0) * 127.0).round() + 128.0) / 255.0).collect();
    shape.uvs[1] = shape.uvs[0].iter().map(|uv| vec2(uv.y, uv.x)).collect();
    shape.generate_tangents(0)?;
    let (mut stage, mesh) = stand(&shape, |stage| {
        let patches = stage.add_texture(patchwork(3, ColorSpace::Srgb, 60..=255)?);
        let base_color_texture = Some(TextureRef { uv_set: 1, ..patches.into() });
        Ok(Material { base_color_texture, normal_texture: bumps(stage)?, ..matte(Vec3::ONE) })
    })?;

    let owned = gpu.radiance(&stage, &mut overview(LARGE))?;
    Reference::new(&stage, &overview(LARGE)).assert_matches("owned", &owned).assert_shadowed(300);

    remake(&mut gpu, |_| ())?;
    gpu.renderer_mut().settings.upload_budget = 3000;
    lend(&mut gpu, &mut shop, &mut stage, mesh, &shape)?;
    gpu.abandon(&stage, &mut overview(LARGE))?;
    assert_close("lent", &gpu.radiance(&stage, &mut overview(LARGE))?, &owned, 0.02, 100);
    Ok(())
}

#[test]
fn a_mesh_is_lent_anew_when_it_changes_and_each_buffer_comes_back() -> Outcome {
    let (mut gpu, mut view) = (Gpu::new()?, overview(SMALL));
    let mut shop = Workshop::new(gpu.vulkan())?;
    // The second has more vertices than one dispatch takes.
    let shapes = [cuboid(Vec3::splat(2.0)), sphere(1.5, 364), cuboid(vec3(4.0, 0.5, 1.0))];
    let (mut stage, mesh) = stand(&shapes[0], |_| Ok(matte(GRAY)))?;
    let mut expected = Vec::new();
    for shape in &shapes {
        stage.replace_mesh(mesh, shape.clone())?;
        expected.push(gpu.radiance(&stage, &mut view)?);
    }
    Scene::replace_mesh(&mut stage, mesh, Mesh::external(pack(&mut shop, &shapes[0])?.0)?)?;
    gpu.render(&stage, &mut view)?;
    assert!(!gpu.renderer().is_mesh_resident(mesh) && !gpu.renderer().is_loading());

    let mut last: Option<Loan> = None;
    for (shape, expected) in shapes.iter().zip(&expected) {
        let loan = lend(&mut gpu, &mut shop, &mut stage, mesh, shape)?;
        assert!(last.iter().all(|last| !last.is_free()));
        assert_close("lent anew", &gpu.radiance(&stage, &mut view)?, expected, 0.02, 30);
        assert!(last.iter().all(Loan::is_free) && !loan.is_free());
        last = Some(loan);
    }
    let loan = last.unwrap();
    gpu.submit(&stage, &mut view)?;
    stage.remove_mesh(mesh)?;
    gpu.submit(&stage, &mut view)?;
    assert!(!loan.is_free());
    gpu.wait()?;
    assert!(loan.is_free());
    Ok(())
}

#[test]
fn a_lent_image_is_sampled_where_it_is() -> Outcome {
    let (mut gpu, mut view) = (Gpu::new()?, overview(SMALL));
    let (mut shop, patches) = (Workshop::new(gpu.vulkan())?, Arc::new(patchwork(3, ColorSpace::Srgb, 0..=255)?));
    let mut used = None;
    let (mut stage, _) = stand(&ground(4.0, 4.0), |stage| {
        used = Some(crisp(stage.add_texture(patches.clone())));
        Ok(Material { base_color_texture: used, alpha_mode: AlphaMode::Mask(0.5), ..matte(Vec3::ONE) })
    })?;
    let (id, expected) = (used.unwrap().texture, gpu.radiance(&stage, &mut view)?);
    let (_, image) = shop.image(patches.size(0), Format::R8G8B8A8_SRGB, &patches.levels()[0])?;
    let lent = LentImage { view: image, layout: vk::ImageLayout::GENERAL };
    stage.replace_texture(id, Texture::external())?;
    assert!(differing(&gpu.radiance(&stage, &mut view)?, &expected) > 300 && !gpu.renderer().is_texture_resident(id));

    // SAFETY: the image is in that layout, and outlives the frames.
    let loan = unsafe { gpu.renderer_mut().lend_image(&mut stage, id, &lent) }?;
    assert_same("lent", &gpu.radiance(&stage, &mut view)?, &expected);
    assert_eq!((bytes_for(gpu.renderer(), "texture"), loan.is_free()), (0, false));
    gpu.submit(&stage, &mut view)?;
    gpu.submit(&Scene::new(), &mut view)?;
    assert!(!loan.is_free());
    gpu.wait()?;
    assert!(loan.is_free());
    Ok(())
}

#[test]
fn bad_loans_are_refused_and_bad_indices_do_no_harm() -> Outcome {
    let (mut gpu, mut shape) = (Gpu::new()?, ground(3.0, 3.0));
    let (mut shop, (mut stage, id)) = (Workshop::new(gpu.vulkan())?, stand(&shape, |_| Ok(matte(GRAY)))?);
    let expected = gpu.radiance(&stage, &mut overview(SMALL))?;
    *shape.indices.iter_mut().find(|index| **index == 3).unwrap() = 60_000;
    let (external, lent) = pack(&mut shop, &shape)?;
    // SAFETY: here and below, the buffer holds the shape, and outlives the frames.
    let mut refusal =
        |scene: &mut Scene, lent| unsafe { gpu.renderer_mut().lend_mesh(scene, id, &lent) }.unwrap_err().to_string();
    assert!(refusal(&mut stage, lent).contains("external"));
    Scene::replace_mesh(&mut stage, id, Mesh::external(external)?)?;
    for (positions, word) in [
        (LentValues { format: Format::R32_UINT, ..lent.positions }, "format"),
        (LentValues { format: Format::BC1_RGB_UNORM_BLOCK, ..lent.positions }, "format"),
        (LentValues { offset: 2, ..lent.positions }, "multiples"),
        (LentValues { stride: 4096, ..lent.positions }, "2048"),
        (LentValues { buffer: vk::Buffer::null(), ..lent.positions }, "null"),
    ] {
        assert!(refusal(&mut stage, LentMesh { positions, ..lent }).contains(word), "{word}");
    }
    for bad in [
        ExternalMesh { vertices: 0, ..external },
        ExternalMesh { indices: 4, ..external },
        ExternalMesh { bounds: Aabb::EMPTY, ..external },
    ] {
        assert!(Mesh::external(bad).is_err(), "{bad:?}");
    }
    // SAFETY: as above.
    unsafe { gpu.renderer_mut().lend_mesh(&mut stage, id, &LentMesh::new(lent.positions, lent.indices)) }?;
    assert_close("no normals", &gpu.radiance(&stage, &mut overview(SMALL))?, &expected, 0.02, 30);
    Ok(())
}

#[test]
fn a_loan_outlasts_a_failed_upload() -> Outcome {
    let (mut gpu, mut view, shape) = (Gpu::new()?, overview(SMALL), cuboid(Vec3::splat(2.0)));
    let (mut shop, (mut stage, mesh)) = (Workshop::new(gpu.vulkan())?, stand(&shape, |_| Ok(matte(GRAY)))?);
    let (host, dispatch) = (gpu.vulkan().host_device(), crate::spy::dispatch(gpu.vulkan()));
    let host = dispatch.host_device(host.physical_device, host.queue_family);
    // SAFETY: the headless host drops its renderer before its device.
    *gpu.renderer_mut() = unsafe { Renderer::new(&host, RendererSettings::default()) }?;
    let loan = lend(&mut gpu, &mut shop, &mut stage, mesh, &shape)?;
    let expected = gpu.radiance(&stage, &mut view)?;
    stage.add_texture(patchwork(1, ColorSpace::Srgb, 0..=255)?);
    crate::spy::fail_after(0, vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
    assert!(gpu.radiance(&stage, &mut view).is_err());
    assert_same("uploaded anew", &gpu.radiance(&stage, &mut view)?, &expected);
    assert!(!loan.is_free());
    Ok(())
}
