//! What a host's upscaler reads, and what anti-aliasing, metering and poses cost its heap.

use std::sync::Arc;

use lucerna::Stage::*;
use lucerna::ash::vk;
use lucerna::glam::{Vec3, Vec4, dvec3};
use lucerna::scene::{Influences, Mesh, MorphTarget, Object, Projection, RigData, Scene, Skin, Transform};
use lucerna::{Resource, jitter_sequence};

use crate::host::Host;
use crate::pipelines::Kit;
use crate::stages::yard;
use crate::support::shapes::sphere;
use crate::support::*;

#[test]
fn a_host_reads_motion_and_exposure_and_may_leave_post_out() -> Outcome {
    let ((stage, _), mut host) = (yard()?, Host::new()?);
    let mut view = look([16, 16], dvec3(0.0, 0.5, 5.0), dvec3(0.0, 0.5, 0.0));
    view.camera.projection = Projection::Orthographic { height: 8.0, near: 0.0, far: 20.0 };
    (view.largest_size, view.anti_aliasing, view.auto_exposure) = (Some([32, 20]), true, Some(Default::default()));
    let (mut kit, commands) = (Kit::new(&host.vulkan)?, host.commands);
    let read = kit.compute("void main() { results[0] = vec4(motion_at(vec2(15.0)), 0.0, 0.0); }")?;
    for (number, has_post) in (0..).zip([true, false, true]) {
        view.camera.world_from_view.translation.x += 1.5;
        host.frame(&stage, |mut frame| {
            frame.begin_view(&mut view)?;
            assert!(frame.image(Resource::MotionVectors).is_none());
            [GBuffer, LightCulling, Shadows, Resolve].into_iter().try_for_each(|stage| frame.record(stage))?;
            kit.dispatch(commands, &frame, read, &[0], [1, 1]);
            let (motion, plain) = (frame.image(Resource::MotionVectors).unwrap(), frame.image(Resource::Hdr).unwrap());
            assert_eq!((motion.format, motion.size), (vk::Format::R16G16_SFLOAT, [32, 20]));
            if has_post {
                frame.record(Post)?;
            }
            let exposure = frame.image(Resource::Exposure).map(|image| (image.format, image.size));
            assert_eq!(exposure, has_post.then_some((vk::Format::R32_SFLOAT, [1, 1])));
            assert_eq!(frame.image(Resource::Hdr).unwrap().image != plain.image, has_post);
            Ok(frame.finish())
        })?;
        assert_eq!(view.jitter, jitter_sequence(number, 16));
        assert!(kit.results(1)?[0].abs_diff_eq(Vec4::X * if number == 0 { 0.0 } else { 3.0 }, 0.01));
        assert_eq!(host.renderer.metered_exposure(&view).is_some(), has_post);
    }
    Ok(())
}

#[test]
fn a_steady_frame_allocates_nothing_with_all_of_them() -> Outcome {
    let ((mut stage, mut view), mut host, data) = (yard()?, Host::new()?, sphere(0.5, 8));
    let influences = [vec![Influences { joints: [0; 4], weights: Vec4::X }; data.positions.len()], Vec::new()];
    let targets = vec![MorphTarget { positions: data.positions.clone(), ..Default::default() }];
    let mesh = Scene::add_mesh(&mut stage, Mesh::rigged(data, &RigData { influences, targets })?);
    let object = Object::new(mesh, stage.add_material(matte(Vec3::ONE))?);
    let body = stage.add_object(None, Transform::IDENTITY, object)?;
    let joint = stage.add_node(Some(body), Transform::IDENTITY)?;
    stage.set_skin(body, Some(Arc::new(Skin { joints: vec![(joint, Transform::IDENTITY)], space: None })))?;
    (view.anti_aliasing, view.auto_exposure, view.mip_bias) = (true, Some(Default::default()), -1.0);
    view.largest_size = Some(view.size);
    for number in 0..12 {
        let counted = allocation_counter::measure(|| {
            let shift = dvec3(0.3, 0.0, 0.0) * f64::from(number % 2);
            stage.set_translations([(joint, shift), (body, shift)]).unwrap();
            stage.set_morph_weights(body, &[shift.x as f32]).unwrap();
            view.size[0] = 96 - 2 * (number % 2);
            let recorded = host.frame(&stage, |mut frame| {
                frame.render(&mut view)?;
                Ok(frame.finish())
            });
            recorded.unwrap();
        });
        assert!(number < 6 || counted.count_total == 0, "frame {number}: {counted:?}");
    }
    Ok(())
}
