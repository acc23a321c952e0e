//! The host that renders with no window.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::offscreen::{Encoding, Offscreen};
use super::runner::{Runner, Semaphores};
use super::{HostError, Vulkan};
use crate::scene::Scene;
use crate::{AutoExposure, Renderer, RendererSettings, ToneMap, View};

/// A picture on the CPU.
#[derive(Clone, Debug, PartialEq)]
pub struct Image<T> {
    /// Width and height, in pixels.
    pub size: [u32; 2],
    /// Row by row, the top one first.
    pub pixels: Vec<T>,
}

/// What becomes of a frame once it is recorded.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Abandon,
    Submit,
    ReadBack,
}

/// Renders into images of its own, and reads them back.
///
/// By default each call first runs frames that only upload, until the scene is resident, so a picture is always whole.
/// Images are kept from one frame to the next while their size holds.
pub struct Headless {
    // First, so that its frames finish before their images go.
    pub(super) runner: Runner,
    /// By a view's place in its frame.
    outputs: HashMap<(usize, Encoding), Offscreen>,
}

impl Headless {
    /// Makes a renderer on `vulkan`, and builds its pipelines.
    pub fn new(vulkan: Arc<Vulkan>, settings: RendererSettings) -> Result<Self, HostError> {
        puffin::profile_function!();
        let mut runner = Runner::new(vulkan, settings)?;
        for encoding in [Encoding::Srgb, Encoding::Float] {
            runner.renderer.prepare_output(encoding.format())?;
        }
        Ok(Self { runner, outputs: HashMap::new() })
    }

    /// The device.
    pub fn vulkan(&self) -> &Arc<Vulkan> {
        &self.runner.vulkan
    }

    /// The renderer, for its report.
    pub fn renderer(&self) -> &Renderer {
        &self.runner.renderer
    }

    /// The renderer, for its settings.
    pub fn renderer_mut(&mut self) -> &mut Renderer {
        &mut self.runner.renderer
    }

    /// With true, each call is one frame, which shows what is resident by then, as a game's would. Default: false.
    pub fn set_streaming(&mut self, streaming: bool) {
        self.runner.streams = streaming;
    }

    /// Renders one frame to an sRGB image, and waits for it.
    pub fn render(&mut self, scene: &Scene, view: &mut View) -> Result<(), HostError> {
        self.submit(scene, view)?;
        self.wait()
    }

    /// As [`render`](Self::render), but leaves up to three frames in flight.
    pub fn submit(&mut self, scene: &Scene, view: &mut View) -> Result<(), HostError> {
        self.frame(scene, std::slice::from_mut(view), Encoding::Srgb, Ending::Submit)
    }

    /// Waits for every frame in flight, and retires it.
    pub fn wait(&mut self) -> Result<(), HostError> {
        self.wait_until_in_flight(0)
    }

    /// Waits for the oldest frames, and retires them, until at most `frames` are in flight.
    pub fn wait_until_in_flight(&mut self, frames: usize) -> Result<(), HostError> {
        self.runner.wait_until(frames)
    }

    /// Records a frame and throws it away, as a host does when it cannot present.
    pub fn abandon(&mut self, scene: &Scene, view: &mut View) -> Result<(), HostError> {
        self.frame(scene, std::slice::from_mut(view), Encoding::Srgb, Ending::Abandon)
    }

    /// One frame as a window would show it, in sRGB with alpha.
    pub fn pixels(&mut self, scene: &Scene, view: &mut View) -> Result<Image<[u8; 4]>, HostError> {
        Ok(self.read(scene, std::slice::from_mut(view), Encoding::Srgb, |pixel| pixel)?.remove(0))
    }

    /// One frame, exposed and tone-mapped as the view says, but still linear, so that frames can be averaged.
    pub fn colors(&mut self, scene: &Scene, view: &mut View) -> Result<Image<Vec3>, HostError> {
        Ok(self.read(scene, std::slice::from_mut(view), Encoding::Float, rgb)?.remove(0))
    }

    /// One frame's plain radiance: full precision, exposure 1, no tone map and no anti-aliasing, whatever the view says.
    pub fn radiance(&mut self, scene: &Scene, view: &mut View) -> Result<Image<Vec3>, HostError> {
        Ok(self.radiances(scene, std::slice::from_mut(view))?.remove(0))
    }

    /// The [`radiance`](Self::radiance) of several views, rendered in one frame.
    pub fn radiances(&mut self, scene: &Scene, views: &mut [View]) -> Result<Vec<Image<Vec3>>, HostError> {
        let exchange = |view: &mut View, look: (f32, ToneMap, bool, Option<AutoExposure>, bool, Vec2)| {
            let View { exposure, tone_map, full_precision, auto_exposure, anti_aliasing, jitter, .. } = view;
            let old = (*exposure, *tone_map, *full_precision, *auto_exposure, *anti_aliasing, *jitter);
            (*exposure, *tone_map, *full_precision, *auto_exposure, *anti_aliasing, *jitter) = look;
            old
        };
        let plain = |view: &mut View| {
            let jitter = if view.anti_aliasing { Vec2::ZERO } else { view.jitter };
            exchange(view, (1.0, ToneMap::None, true, None, false, jitter))
        };
        let looks: Vec<_> = views.iter_mut().map(plain).collect();
        let images = self.read(scene, views, Encoding::Float, rgb);
        for (view, look) in views.iter_mut().zip(looks) {
            exchange(view, look);
        }
        images
    }

    fn read<P: bytemuck::Pod, T>(
        &mut self,
        scene: &Scene,
        views: &mut [View],
        encoding: Encoding,
        convert: fn(P) -> T,
    ) -> Result<Vec<Image<T>>, HostError> {
        self.frame(scene, views, encoding, Ending::ReadBack)?;
        self.wait()?;
        let image = |(index, view): (usize, &View)| {
            let pixels = if has_pixels(view) { self.outputs[&(index, encoding)].read(convert)? } else { Vec::new() };
            Ok(Image { size: view.size, pixels })
        };
        views.iter().enumerate().map(image).collect()
    }

    fn frame(
        &mut self,
        scene: &Scene,
        views: &mut [View],
        encoding: Encoding,
        ending: Ending,
    ) -> Result<(), HostError> {
        let shown: Vec<usize> = (0..views.len()).filter(|&index| has_pixels(&views[index])).collect();
        for &index in &shown {
            let output = self.output((index, encoding), views[index].size)?;
            if ending == Ending::ReadBack {
                output.prepare_readback()?;
            }
        }
        let recorded = self.runner.record(scene, |mut frame| {
            for &index in &shown {
                frame.render(&mut views[index])?;
                // SAFETY: the image is this device's, has the view's size, and lives until the frame has retired.
                unsafe { frame.output(&views[index], &self.outputs[&(index, encoding)].target()) }?;
            }
            Ok((ending != Ending::Abandon).then(|| frame.finish()))
        })?;
        let Some(recorded) = recorded else { return Ok(()) };
        if ending == Ending::ReadBack {
            for &index in &shown {
                self.outputs[&(index, encoding)].copy(recorded.commands);
            }
        }
        self.runner.submit(recorded, &Semaphores::default())
    }

    fn output(&mut self, key: (usize, Encoding), size: [u32; 2]) -> Result<&mut Offscreen, HostError> {
        if self.outputs.get(&key).is_some_and(|output| output.size != size) {
            self.wait()?;
            self.outputs.remove(&key);
        }
        Ok(match self.outputs.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Offscreen::new(&self.runner.vulkan, size, key.1)?),
        })
    }
}

fn has_pixels(view: &View) -> bool {
    !view.size.contains(&0)
}

fn rgb([red, green, blue, _]: [f32; 4]) -> Vec3 {
    Vec3::new(red, green, blue)
}
