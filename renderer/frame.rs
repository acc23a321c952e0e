//! A frame: its views, one after the other, and its end. `recording.rs` has the stages of one view.

use ash::vk;

use crate::gpu::Commands;
use crate::host_objects::HostObjects;
use crate::passes::deform::Deform;
use crate::passes::or_made;
use crate::recording::{Picture, Recording};
use crate::renderer::{InFlight, ViewInFlight};
use crate::scene::Scene;
use crate::shared::*;
use crate::{Error, FrameId, HostDraw, Renderer, Stage, Target, View};

/// A frame that is being recorded. End it with [`finish`](Self::finish) and submit it, or drop it to abandon it.
///
/// After an abandoned frame, the next one makes its uploads and redraws its shadows. After an error, drop the frame.
pub struct Frame<'a> {
    pub(crate) renderer: &'a mut Renderer,
    pub(crate) scene: &'a Scene,
    /// None once it has ended.
    pub(crate) commands: Option<Commands>,
    views: Vec<ViewInFlight>,
    /// None between views, and for a view with no pixels.
    pub(crate) recording: Option<Recording>,
    /// Whether the host has begun a view that has not ended.
    pub(crate) has_view: bool,
    pub(crate) host_draws: &'a dyn Fn(&HostDraw),
}

impl<'a> Frame<'a> {
    pub(crate) fn new(
        renderer: &'a mut Renderer,
        scene: &'a Scene,
        commands: Commands,
        views: Vec<ViewInFlight>,
    ) -> Self {
        Self { renderer, scene, commands: Some(commands), views, recording: None, has_view: false, host_draws: &|_| {} }
    }

    /// Renders a view into its own HDR image, after the secondary views that it sees. A frame can have any number.
    ///
    /// With anti-aliasing it sets the view's `jitter`, and with automatic exposure its `exposure`.
    pub fn render(&mut self, view: &mut View) -> Result<(), Error> {
        self.begin_with_secondary_views(view)?;
        self.record_all()?;
        self.commands.iter_mut().for_each(Commands::yield_to_host);
        Ok(())
    }

    /// Renders the secondary views that a view sees, and makes it the one that [`record`](Self::record) works on.
    ///
    /// It ends with the next view, [`output`](Self::output) or the frame. Changes to `view` until then have no effect.
    pub fn begin_view(&mut self, view: &mut View) -> Result<(), Error> {
        self.begin_with_secondary_views(view)?;
        self.commands.iter_mut().for_each(Commands::yield_to_host);
        Ok(())
    }

    /// Records one stage of the view that was begun. A stage out of order is an error that records nothing.
    ///
    /// The host's commands can go between stages with no barrier of their own, outside a render pass at each call.
    /// Stages leave the bound pipelines, descriptors, vertex buffers and dynamic state undefined.
    pub fn record(&mut self, stage: Stage) -> Result<(), Error> {
        self.record_stage(stage)?;
        self.commands.iter_mut().for_each(Commands::yield_to_host);
        Ok(())
    }

    /// Has later views call `draw` for each of the host's objects that is in them or in a stale part of a shadow map.
    ///
    /// Without it, such objects are not drawn, and cached shadows keep lacking them.
    pub fn with_host_draws(mut self, draw: &'a dyn Fn(&HostDraw)) -> Self {
        self.host_draws = draw;
        self
    }

    /// Records all that follows into another command buffer.
    ///
    /// # Safety
    ///
    /// It is as [`Renderer::begin_frame`] asks, and is submitted after the one before it.
    #[allow(unsafe_code, reason = "takes the host's handles")]
    pub unsafe fn continue_in(&mut self, commands: vk::CommandBuffer) {
        if let Some(own) = &mut self.commands {
            // SAFETY: the caller vouches for the command buffer.
            unsafe { own.switch_to(commands) };
        }
    }

    /// Records [`Stage::LightCulling`] for a compute queue, where it can run beside [`Stage::Shadows`].
    ///
    /// # Safety
    ///
    /// `commands` is recording, for the renderer's family or its compute family. Semaphores make it run after the
    /// G-buffer stage, and before all that the frame records later but the shadow stage.
    #[allow(unsafe_code, reason = "takes the host's handles")]
    pub unsafe fn cull_lights_in(&mut self, commands: vk::CommandBuffer) -> Result<(), Error> {
        // SAFETY: the caller vouches for the command buffer, and the stage has only compute work.
        let Some(graphics) = self.commands.as_mut().map(|own| unsafe { own.switch_to(commands) }) else {
            return Ok(());
        };
        self.commands.iter_mut().for_each(|own| own.set_aside(true));
        let result = self.record(Stage::LightCulling);
        self.commands.iter_mut().for_each(|own| own.set_aside(false));
        self.recording.iter_mut().for_each(|recording| recording.culls_aside |= result.is_ok());
        // SAFETY: it is the one that the frame had.
        unsafe { self.continue_in(graphics) };
        result
    }

    /// Poses the meshes that need it, before any view.
    pub(crate) fn deform(&mut self) -> Result<(), Error> {
        let Renderer { device, passes, belt, resident, .. } = self.renderer;
        let Some(commands) = self.commands.as_mut().filter(|_| resident.deformed.stale().next().is_some()) else {
            return Ok(());
        };
        or_made(&mut passes.deform, || Deform::new(device))?.record(commands, belt, resident)
    }

    /// Begins one view. `pictures` are those of its secondary views, which this frame has rendered already.
    pub(crate) fn begin_alone(&mut self, view: &View, pictures: &[Picture]) -> Result<(), Error> {
        self.end_view();
        if let Some(commands) = self.commands.as_mut().filter(|_| !view.size.contains(&0)) {
            commands.view = self.views.len();
            self.recording = Some(Recording::begin(self.renderer, commands, self.scene, view, pictures)?);
        }
        self.has_view = true;
        Ok(())
    }

    pub(crate) fn record_all(&mut self) -> Result<(), Error> {
        Stage::ALL.into_iter().try_for_each(|stage| self.record_stage(stage))
    }

    fn record_stage(&mut self, stage: Stage) -> Result<(), Error> {
        match self.recording.as_mut().zip(self.commands.as_mut()) {
            Some((recording, commands)) => {
                let eye = recording.view.bake.is_none().then_some(recording.frustum.eye);
                recording.record(
                    self.renderer,
                    commands,
                    stage,
                    HostObjects { draw: self.host_draws, scene: self.scene, eye },
                )
            }
            None if self.has_view => Ok(()),
            None => Err(Error::NoView),
        }
    }

    fn end_view(&mut self) {
        self.has_view = false;
        if let Some((recording, commands)) = self.recording.take().zip(self.commands.as_mut()) {
            self.views.push(recording.end(self.renderer, commands));
        }
    }

    /// Tone-maps a view that this frame has rendered into the host's image.
    ///
    /// # Safety
    ///
    /// The target is as its fields say, has room for the view at its offset, and lives until the frame has retired.
    #[allow(unsafe_code, reason = "takes the host's handles")]
    pub unsafe fn output(&mut self, view: &View, target: &Target) -> Result<(), Error> {
        self.end_view();
        let Some(commands) = self.commands.as_mut().filter(|_| !view.size.contains(&0)) else { return Ok(()) };
        let state = self.renderer.views.iter().find(|state| state.belongs_to(view)).ok_or(Error::NotRendered)?;
        let (index, uniforms) = state.rendered.ok_or(Error::NotRendered)?;
        commands.view = index;
        commands.bind(BIND_VIEW, uniforms);
        self.renderer.passes.output.record(commands, &self.renderer.resident, view, state.output_source(), target)
    }

    /// Whether meshes or textures still wait for the upload budget, so that this frame's views would lack objects.
    pub fn is_loading(&self) -> bool {
        self.renderer.is_loading()
    }

    /// The bytes of the scene that this frame copies to the device.
    pub fn bytes_uploaded(&self) -> u64 {
        self.renderer.uploads.bytes()
    }

    /// Ends the frame, which the host must now submit.
    pub fn finish(mut self) -> FrameId {
        self.end_view();
        let renderer = &mut *self.renderer;
        let (id, bytes_uploaded) = (FrameId(renderer.device.frame()), renderer.uploads.bytes());
        if let Some(commands) = self.commands.take() {
            renderer.in_flight.push_back(InFlight {
                id,
                timers: commands.finish(),
                views: std::mem::take(&mut self.views),
                bytes_uploaded,
            });
        }
        renderer.uploads.submitted();
        renderer.resident.deformed.submitted();
        renderer.views.iter_mut().for_each(|state| state.past.finish(id.0));
        renderer.startup_uploads = None;
        renderer.device.advance_frame();
        id
    }
}

impl Drop for Frame<'_> {
    /// An abandoned frame passes its number on to the next one, so all that it holds lives until that retires.
    fn drop(&mut self) {
        let Some(commands) = self.commands.take() else { return };
        self.views.clear();
        self.renderer.spare.push((commands.abandon(), std::mem::take(&mut self.views)));
        self.renderer.belt.rewind();
        // With the atlas's shape, which may be what the device could not allocate.
        self.renderer.shadow_cache = Default::default();
        self.renderer.passes.shadow.abandon();
        self.renderer.views.iter_mut().for_each(|state| state.has_history = false);
    }
}
