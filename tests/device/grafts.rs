//! One scene copied into another.

use crate::prelude::*;

#[test]
fn a_graft_looks_like_its_source() -> Outcome {
    let (mut gpu, (mut source, [cube, ball, _])) = (Gpu::new()?, yard()?);
    let (board, old) = (lattice(&mut source, 2)?, source.object(cube).unwrap().parts[0].material);
    source.replace_material(old, board)?;
    waving(&mut source)?;
    let sun = source.sun(SLANT)?;
    source.set_name(sun, "sun")?;
    let scoped = source.lamp(Light::ambient(Vec3::X, 1.0), Transform::IDENTITY)?;
    source.add_to_scope(scoped, ball)?;
    let (exit, gone) =
        (source.add_node(Some(cube), Transform::at(0.0, 1.0, 6.0))?, source.add_node(None, Transform::IDENTITY)?);
    let portal = source.put(quad(3.0, 2.0), matte(Vec3::ZERO), Transform::at(0.0, 2.0, -3.0))?;
    source.edit_object(portal, |object| object.secondary = SecondaryKind::Portal { exit }.into())?;

    // None of these lights shines, and this object has lost its material.
    let [confined, hidden, detached] =
        [(); 3].map(|()| source.lamp(Light::ambient(Vec3::Y, 1.0), Transform::IDENTITY).unwrap());
    source.add_to_scope(confined, gone)?;
    source.remove_node(gone)?;
    source.set_visible(hidden, false)?;
    source.detach(detached)?;
    let bare = source.put(cuboid(Vec3::ONE), matte(Vec3::Z), Transform::at(-3.0, 0.5, 2.0))?;
    let material = source.object(bare).unwrap().parts[0].material;
    source.remove_material(material)?;

    // With content of its own, so that no handle stays the same.
    let (mut stage, nodes) = yard()?;
    stage.add_texture(patchwork(1, ColorSpace::Srgb, 0..=255)?);
    let others: Vec<NodeId> = stage.nodes().collect();
    others.iter().try_for_each(|&node| stage.set_visible(node, false))?;
    let graft = stage.graft(&source, None, Transform::at(500.0, 0.0, 0.0))?;
    assert_eq!(stage.find("sun"), Some(graft.nodes[&sun]));
    assert_eq!(stage.world_transform(graft.nodes[&portal])?.translation, dvec3(500.0, 2.0, -3.0));
    stage.set_transform(graft.root, Transform::IDENTITY)?;
    assert_same("grafted", &gpu.radiance(&stage, &mut overview(SMALL))?, &gpu.radiance(&source, &mut overview(SMALL))?);

    let (meshes, textures) = (graft.meshes.len(), graft.textures.len());
    let pruned = stage.prune(graft);
    assert_eq!((pruned.meshes.len(), pruned.textures.len()), (meshes, textures));
    assert_eq!(stage.nodes().collect::<Vec<_>>(), others);

    stage.remove_node(nodes[0])?;
    assert_eq!(stage.graft(&source, Some(nodes[0]), Transform::IDENTITY).err(), Some(SceneError::StaleNode(nodes[0])));
    let other = Scene::with_conventions(Conventions { units_per_metre: 100.0, ..Conventions::default() })?;
    assert!(stage.graft(&other, None, Transform::IDENTITY).is_err());
    assert_eq!(stage.nodes().len(), others.len() - 1);
    Ok(())
}
