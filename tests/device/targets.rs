//! The formats of a host's target.

use lucerna::{Target, ToneMap};
use vk::Format;

use crate::prelude::*;

const COLOR: Vec3 = vec3(0.7, 0.2, 0.03);
const SIZE: [u32; 2] = [9, 7];

/// A format, the bytes of a texel, what one holds, and how precisely.
type Case = (Format, usize, fn(&[u8]) -> Vec3, f32);

fn from_srgb(codes: [u32; 3], white: f64) -> Vec3 {
    DVec3::from(codes.map(|code| decode_srgb(f64::from(code) / white))).as_vec3()
}

fn ten_bits(bytes: &[u8]) -> Vec3 {
    from_srgb([0, 10, 20].map(|shift| bytemuck::pod_read_unaligned::<u32>(bytes) >> shift & 1023), 1023.0)
}

const CASES: [Case; 5] = [
    (Format::B8G8R8A8_SRGB, 4, |bytes| from_srgb([2, 1, 0].map(|at| bytes[at].into()), 255.0), 6e-3),
    (Format::R8G8B8A8_UNORM, 4, |bytes| from_srgb([0, 1, 2].map(|at| bytes[at].into()), 255.0), 6e-3),
    (Format::A2B10G10R10_UNORM_PACK32, 4, ten_bits, 1.5e-3),
    (
        Format::R16G16B16A16_SFLOAT,
        8,
        |bytes| bytemuck::pod_read_unaligned::<[half::f16; 3]>(&bytes[..6]).map(half::f16::to_f32).into(),
        1e-3,
    ),
    (Format::R32G32B32A32_SFLOAT, 16, |bytes| bytemuck::pod_read_unaligned(&bytes[..12]), 1e-5),
];

#[test]
fn each_format_gets_the_colour_in_its_viewport_and_keeps_the_rest() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, Stage::default(), front([5, 3], 1.0));
    let (vulkan, mut shop) = (gpu.vulkan().clone(), Workshop::new(gpu.vulkan())?);
    stage.put(quad(9.0, 9.0), Material { emissive: COLOR, ..matte(Vec3::ZERO) }, Transform::IDENTITY)?;
    (view.tone_map, view.full_precision, view.exposure) = (ToneMap::None, true, 1.0);
    let renderer = gpu.renderer_mut();
    for (format, texel_bytes, decode, tolerance) in CASES {
        let old = vec![0x33; texel_bytes * (SIZE[0] * SIZE[1]) as usize];
        let ((image, image_view), (buffer, mapped)) = (shop.image(SIZE, format, &old)?, shop.buffer(&old)?);
        let (layout_in, layout_out) = (vk::ImageLayout::GENERAL, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
        renderer.prepare_output(format)?;
        // SAFETY: the image is as the target says, and the buffer is read once the frame has finished.
        let bytes = unsafe {
            let frame = shop.run(|commands| {
                let mut frame = renderer.begin_frame(&stage, commands)?;
                frame.render(&mut view)?;
                frame.output(
                    &view,
                    &Target { image, view: image_view, format, offset: [3, 2], layout_in, layout_out },
                )?;
                let frame = frame.finish();
                vulkan.host_device().device.cmd_copy_image_to_buffer(
                    commands,
                    image,
                    layout_out,
                    buffer,
                    &[whole_copy(SIZE)],
                );
                Ok(frame)
            })?;
            renderer.retire(frame);
            std::slice::from_raw_parts(mapped, old.len())
        };
        for (texel, at) in bytes.chunks(texel_bytes).zip(0..) {
            if (3..8).contains(&(at % SIZE[0])) && (2..5).contains(&(at / SIZE[0])) {
                assert!(decode(texel).abs_diff_eq(COLOR, tolerance), "{format:?}: {}", decode(texel));
            } else {
                assert_eq!(texel, &old[..texel_bytes], "{format:?}");
            }
        }
    }
    Ok(())
}
