//! Failed allocations, a lost device, and renderers side by side.

use std::collections::HashSet;
use std::sync::Mutex;

use lucerna::host::{Headless, HostError};

use crate::prelude::*;
use crate::spy;

const SIZE: [u32; 2] = [32, 24];
const NO_MEMORY: vk::Result = vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;

/// A scene with one of everything that takes memory.
fn everything() -> Outcome<Stage> {
    let (mut stage, [cube, ball, _]) = yard()?;
    let (board, old) = (lattice(&mut stage, 2)?, stage.object(cube).unwrap().parts[0].material);
    let emissive_texture = Some(stage.add_texture(patchwork(1, ColorSpace::Srgb, 0..=255)?.with_mipmaps()).into());
    stage.replace_material(old, Material { emissive: Vec3::splat(0.2), emissive_texture, ..board })?;
    for (_, light) in each_shadowed_kind() {
        let lamp = stage.lamp(Light { power: 0.3, ..light }, key_light_place())?;
        stage.add_to_exclusion_scope(lamp, ball)?;
    }
    let projector = stage.lamp(flat(LightKind::Spot(Spot::default()), 9.0), overhead(1.0, 4.0, 1.0))?;
    stage.set_light_pattern(projector, LightPattern::cookie(Cookie::new([1, 1], vec![200; 4])?))?;
    let sky = EnvironmentMap::from_fn([8, 4], |direction| 0.1 * direction.abs())?;
    stage.set_environment(Some(Environment::new(sky)))?;
    let mirror = stage.put(quad(3.0, 2.0), matte(Vec3::ZERO), Transform::at(0.0, 1.0, -3.0))?;
    stage.edit_object(mirror, |object| object.secondary = SecondaryKind::Mirror.into())?;
    let glass = Material { alpha_mode: AlphaMode::Blend, base_color: Vec4::splat(0.5), ..Material::default() };
    stage.put(quad(2.0, 2.0), glass, Transform::at(-1.0, 1.0, 2.0))?;
    waving(&mut stage)?;
    Ok(stage)
}

/// A view with all that takes memory.
fn busy_view() -> View {
    let mut view = overview(SIZE);
    (view.anti_aliasing, view.auto_exposure) = (true, Some(lucerna::AutoExposure::default()));
    view
}

/// A host's allocator, which fails when the spy says so, or else the first time that it is asked for each thing.
struct Flaky {
    real: DefaultAllocator,
    held: Mutex<HashSet<u64>>,
    asked: Option<Mutex<HashSet<(&'static str, u64)>>>,
}

// SAFETY: it hands on what the default allocator gives.
unsafe impl Allocator for Flaky {
    fn allocate(&self, request: &MemoryRequest) -> Result<Memory, vk::Result> {
        spy::tick()?;
        if self.asked.iter().any(|asked| asked.lock().unwrap().insert((request.purpose, request.requirements.size))) {
            return Err(NO_MEMORY);
        }
        self.real.allocate(request).inspect(|memory| assert!(self.held.lock().unwrap().insert(memory.key)))
    }

    unsafe fn free(&self, memory: Memory) {
        assert!(self.held.lock().unwrap().remove(&memory.key));
        // SAFETY: the caller vouches for it.
        unsafe { self.real.free(memory) };
    }
}

/// Runs a test with a flaky allocator behind the spy, and then requires that nothing is left on the device.
fn without_leaks(fails_when_new: bool, test: impl FnOnce(&mut Headless, &HostDevice, &Flaky) -> Outcome) -> Outcome {
    let (vulkan, options) = own_device()?;
    {
        let (own, dispatch) = (vulkan.host_device(), spy::dispatch(&vulkan));
        let host = HostDevice { enabled: own.enabled, ..dispatch.host_device(own.physical_device, own.queue_family) };
        // SAFETY: it is dropped before the device.
        let real = unsafe { DefaultAllocator::new(&host) }?;
        let flaky = Arc::new(Flaky { real, held: Mutex::default(), asked: fails_when_new.then(Mutex::default) });
        let host = HostDevice { allocator: Some(flaky.clone()), ..host };
        test(&mut Headless::new(vulkan.clone(), RendererSettings::default())?, &host, &flaky)?;
        assert_eq!(flaky.held.lock().unwrap().len(), 0);
    }
    drop(vulkan);
    assert_eq!(options.messages.take(), [""; 0]);
    Ok(())
}

fn renderer(host: &HostDevice) -> Result<Renderer, Error> {
    // SAFETY: every test drops its renderers before the device.
    unsafe { Renderer::new(host, RendererSettings { shadow_atlas_size: 256, ..RendererSettings::default() }) }
}

fn is_no_memory(error: &Error) -> bool {
    matches!(error, Error::Vulkan(NO_MEMORY) | Error::Allocation { cause: NO_MEMORY, .. })
}

fn expected(stage: &Stage) -> Outcome<Picture> {
    let mut gpu = Gpu::with(RendererSettings { shadow_atlas_size: 256, ..RendererSettings::default() })?;
    Ok(gpu.radiance(stage, &mut busy_view())?)
}

#[test]
fn each_allocation_of_a_new_renderer_fails_once() -> Outcome {
    let stage = everything()?;
    let expected = expected(&stage)?;
    without_leaks(true, |headless, host, flaky| {
        let mut failures = 0;
        let mut note = |error: Error| {
            assert!(matches!(error, Error::Allocation { bytes: 1.., cause: NO_MEMORY, .. }), "{error}");
            failures += 1;
        };
        *headless.renderer_mut() = loop {
            match renderer(host) {
                Ok(renderer) => break renderer,
                Err(error) => note(error),
            }
            assert_eq!(flaky.held.lock().unwrap().len(), 0);
        };
        let mut view = busy_view();
        let picture = loop {
            match headless.radiance(&stage, &mut view) {
                Err(HostError::Render(error)) => note(error),
                other => break other?,
            }
        };
        assert_same("after the failures", &picture, &expected);
        let asked = flaky.asked.as_ref().unwrap().lock().unwrap();
        // Light lists make do with a smaller pool.
        let needed = asked.iter().filter(|(purpose, _)| *purpose != "light list pool").count();
        assert!(needed > 60 && (needed..=asked.len()).contains(&failures), "{failures} of {needed}");
        let counted: u32 = headless.renderer().memory().iter().map(|used| used.allocations).sum();
        assert_eq!(counted as usize, flaky.held.lock().unwrap().len());
        Ok(())
    })
}

#[test]
fn each_object_and_allocation_of_a_frame_fails_in_turn() -> Outcome {
    // Small, since it is drawn a hundred times.
    let (mut stage, [cube, ..]) = yard()?;
    let (board, old) = (lattice(&mut stage, 2)?, stage.object(cube).unwrap().parts[0].material);
    stage.replace_material(old, board)?;
    stage.lamp(shadowed(flat(LightKind::Spot(Spot::degrees(60.0, 80.0)), 12.0)), key_light_place())?;
    without_leaks(false, |headless, host, _| {
        *headless.renderer_mut() = renderer(host)?;
        let expected = headless.radiance(&stage, &mut overview(SIZE))?;
        let (mut held, mut made_do) = (Vec::new(), 0);
        for calls in 0.. {
            // Another scene and another view need everything anew.
            let (mut scene, mut view) = (Scene::new(), overview(SIZE));
            scene.graft(&stage, None, Transform::IDENTITY)?;
            spy::fail_after(calls, NO_MEMORY);
            let outcome = headless.radiance(&scene, &mut view);
            if spy::defuse() {
                assert!(outcome.is_ok() && calls > 60, "{calls}");
                break;
            }
            let picture = match outcome {
                Err(HostError::Render(error)) if is_no_memory(&error) => headless.radiance(&scene, &mut view)?,
                other => other.inspect(|_| made_do += 1)?,
            };
            assert_same(&format!("after call {calls} failed"), &picture, &expected);
            held.push(headless.renderer().memory_bytes() - bytes_for(headless.renderer(), "staging"));
        }
        // Only the pools of light lists can do without.
        assert!(made_do <= 8, "{made_do}");
        assert!(held.iter().all(|&bytes| bytes <= held[0] + (1 << 20)), "{held:?}");
        Ok(())
    })
}

#[test]
fn the_first_objects_of_a_new_renderer_fail_in_turn() -> Outcome {
    without_leaks(false, |_, host, _| {
        // Later ones repeat these: a sampler, a pipeline's parts, a buffer and its memory.
        for calls in 0..30 {
            spy::fail_after(calls, NO_MEMORY);
            assert!(renderer(host).is_err_and(|error| is_no_memory(&error)), "call {calls}");
        }
        Ok(())
    })
}

#[test]
fn a_scene_and_its_view_go_on_after_a_lost_device() -> Outcome {
    let (mut stage, mut view) = (everything()?, busy_view());
    without_leaks(false, |headless, host, _| {
        *headless.renderer_mut() = renderer(host)?;
        (0..3).try_for_each(|_| headless.submit(&stage, &mut view))?;
        stage.put(sphere(1.0, 40), matte(Vec3::X), Transform::at(1.0, 1.0, 1.0))?;
        spy::fail_after(1, vk::Result::ERROR_DEVICE_LOST);
        let error = headless.submit(&stage, &mut view).unwrap_err();
        assert!(matches!(error, HostError::Render(error) if error.is_device_lost()));
        Ok(())
    })?;
    let mut gpu = Gpu::with(RendererSettings { shadow_atlas_size: 256, ..RendererSettings::default() })?;
    assert_same("on a new device", &gpu.radiance(&stage, &mut view)?, &expected(&stage)?);
    Ok(())
}

/// Moves a light through some places, with frames in flight, and gives the picture at each.
fn film(headless: &mut Headless, seed: u64, mut between: impl FnMut() -> Outcome) -> Outcome<Vec<Picture>> {
    let ((mut stage, _), mut view, mut random) = (yard()?, overview(SIZE), Rng::with_seed(seed));
    let lamp = stage.lamp(shadowed(flat(LightKind::Point, 12.0)), Transform::IDENTITY)?;
    let shot = |_| {
        stage.put(
            sphere(0.5, 12),
            matte(any_color(&mut random)),
            Transform::from_translation(within(&mut random, DVec3::splat(3.0))),
        )?;
        headless.submit(&stage, &mut view)?;
        between()?;
        stage.set_translation(lamp, within(&mut random, DVec3::ONE) + 5.0 * DVec3::Y)?;
        Ok(headless.radiance(&stage, &mut view)?)
    };
    (0..6).map(shot).collect()
}

#[test]
fn two_renderers_on_one_device_do_not_disturb_each_other() -> Outcome {
    let mut gpu = Gpu::new()?;
    let alone = [film(&mut gpu, 1, || Ok(()))?, film(&mut gpu, 2, || Ok(()))?];
    let (vulkan, mut shared) = (gpu.vulkan().clone(), yard()?.0);
    shared.sun(SLANT)?;

    let (mut other, mut view) = (Headless::new(vulkan.clone(), RendererSettings::default())?, overview(SIZE));
    assert_eq!(film(&mut gpu, 1, || Ok(other.submit(&shared, &mut view)?))?, alone[0]);
    // One scene and one view can serve both.
    assert_same("one scene", &other.radiance(&shared, &mut view)?, &gpu.radiance(&shared, &mut view)?);
    drop(other);

    // SAFETY: it is dropped before the device.
    let allocator: Arc<dyn Allocator> = Arc::new(unsafe { DefaultAllocator::new(&vulkan.host_device()) }?);
    let on_thread = |seed| {
        let mut headless = Headless::new(vulkan.clone(), RendererSettings::default())?;
        remake(&mut headless, |host| host.allocator = Some(allocator.clone()))?;
        film(&mut headless, seed, || Ok(()))
    };
    let together = std::thread::scope(|scope| {
        [1, 2].map(|seed| scope.spawn(move || on_thread(seed))).map(|thread| thread.join().unwrap().unwrap())
    });
    assert_eq!(together, alone);
    Ok(())
}
