//! The renderer: a scene's copy on a device, and the frames in flight.
#![allow(unsafe_code, reason = "these are the entry points that take the host's handles")]

use std::collections::VecDeque;
use std::sync::Arc;

use ash::vk;

use crate::census::PendingCensus;
use crate::draw_plan::DrawPlan;
use crate::gpu::{Belt, Commands, Device, HostDevice, Slice, Timers, Uploads};
use crate::passes::Passes;
use crate::resident::Resident;
use crate::scene::Scene;
use crate::shadows::{Cache, ViewShadows};
use crate::shared::Totals;
use crate::timeline::Timeline;
use crate::view_state::ViewState;
use crate::{Error, Frame, FrameReport, RendererSettings, ViewCounters};

/// Abandoned frames may leave this many bytes of uploads beyond twice the most that one frame added.
const MOST_BACKLOG: u64 = 64 << 20;

/// A recorded frame, for [`Renderer::retire`]. Later frames compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameId(pub(crate) u64);

/// A rendered view whose frame has not retired.
pub(crate) struct ViewInFlight {
    pub number: u64,
    pub counters: ViewCounters,
    /// Where the device copies its totals.
    pub totals: Slice,
    pub census: Option<PendingCensus>,
    pub blended_totals: Option<Slice>,
}

pub(crate) struct InFlight {
    pub id: FrameId,
    pub timers: Timers,
    pub views: Vec<ViewInFlight>,
    pub bytes_uploaded: u64,
}

/// Holds a scene's copy on a host's device, and records frames of it into the host's command buffers.
///
/// It never submits, waits, or destroys anything of the host's. Drop it once the device has finished its frames, and
/// before the device itself.
pub struct Renderer {
    /// Its settings.
    pub settings: RendererSettings,
    pub(crate) device: Arc<Device>,
    pub(crate) passes: Passes,
    pub(crate) resident: Resident,
    /// False after an update that failed half way.
    resident_is_whole: bool,
    /// The passes' own tables, until a frame has taken them to the device.
    pub(crate) startup_uploads: Option<Uploads>,
    pub(crate) uploads: Uploads,
    /// For what the device reads or writes in one frame only.
    pub(crate) belt: Belt,
    pub(crate) views: Vec<ViewState>,
    pub(crate) views_made: u64,
    pub(crate) draw_plan: DrawPlan,
    pub(crate) shadows: ViewShadows,
    pub(crate) shadow_cache: Cache,
    pub(crate) in_flight: VecDeque<InFlight>,
    pub(crate) spare: Vec<(Timers, Vec<ViewInFlight>)>,
    report: FrameReport,
    timeline: Timeline,
}

impl Renderer {
    /// Makes a renderer, and builds the pipelines that every scene needs: see [`prepare_all`](Self::prepare_all).
    /// [`Error::Missing`] names what the device lacks.
    ///
    /// # Safety
    ///
    /// The handles are valid and outlive the renderer, and the device was made with what `host` says is enabled.
    pub unsafe fn new(host: &HostDevice, settings: RendererSettings) -> Result<Self, Error> {
        puffin::profile_function!();
        // SAFETY: the caller vouches for the handles.
        let device = unsafe { Device::new(host) }?;
        device.use_shaders(&settings.shaders)?;
        let (mut startup_uploads, mut uploads) = (Uploads::new(&device), Uploads::new(&device));
        Ok(Self {
            settings,
            passes: Passes::new(&device, &mut startup_uploads)?,
            startup_uploads: Some(startup_uploads),
            resident: Resident::new(&device, &mut uploads)?,
            resident_is_whole: true,
            uploads,
            belt: Belt::new(&device, "frame data"),
            views: Vec::new(),
            views_made: 0,
            draw_plan: DrawPlan::default(),
            shadows: ViewShadows::default(),
            shadow_cache: Cache::default(),
            in_flight: VecDeque::new(),
            spare: Vec::new(),
            report: FrameReport::default(),
            timeline: Timeline::new(),
            device,
        })
    }

    /// Starts a frame, and records the upload of what changed in `scene`. Another scene than last time is uploaded whole.
    ///
    /// # Safety
    ///
    /// `commands` is recording, outside a render pass, for the queue family that the renderer was made with, and stays
    /// so while the [`Frame`] lives. Finished frames are submitted once each, in order, to one queue. After an error or
    /// a dropped frame, `commands` is not submitted.
    pub unsafe fn begin_frame<'a>(
        &'a mut self,
        scene: &'a Scene,
        commands: vk::CommandBuffer,
    ) -> Result<Frame<'a>, Error> {
        puffin::profile_function!();
        let most = self.device.frames_in_flight.map_or(usize::MAX, |count| count.get() as usize);
        if let Some(finished) = self.in_flight.len().checked_sub(most) {
            // SAFETY: the host has promised that no more than the later frames still run.
            unsafe { self.retire(self.in_flight[finished].id) };
        }
        if self.device.use_shaders(&self.settings.shaders)? {
            self.shadow_cache.clear();
        }
        self.device.forget_dropped_materials();
        self.views.retain(|state| state.identity.strong_count() > 0);
        self.views.iter_mut().for_each(|state| state.rendered = None);
        // Abandoned frames leave their uploads to the next. Past a point, it is less to upload the scene anew.
        let has_backlog = self.uploads.bytes() > MOST_BACKLOG + 2 * self.uploads.largest_frame();
        let starts_over = !self.resident_is_whole || has_backlog || !self.resident.can_follow(scene);
        if starts_over {
            (self.resident_is_whole, self.uploads) = (false, Uploads::new(&self.device));
            let new = Resident::new(&self.device, &mut self.uploads)?;
            self.resident.assets.loans = std::mem::replace(&mut self.resident, new).assets.loans;
            self.shadow_cache.clear();
        }
        if starts_over || self.uploads.is_empty() {
            // SAFETY: no upload that is left names a dropped object.
            unsafe { self.device.release_unrecorded(self.in_flight.back().map(|frame| frame.id.0)) };
        }
        self.resident.instances.notes_moves = self.views.iter().any(|state| state.past.has_motion());
        self.resident_is_whole = false;
        self.resident.update(scene, &mut self.uploads, self.settings.upload_budget)?;
        self.resident_is_whole = true;
        self.views.iter_mut().for_each(|state| state.past.begin_frame(&self.resident, starts_over));
        self.shadow_cache.begin_frame(&self.resident.instances.caster_changes);
        self.resident.instances.batches.check_light_function(&self.settings.shaders)?;

        let (mut timers, views) =
            self.spare.pop().map_or_else(|| Ok::<_, Error>((Timers::new(&self.device)?, Vec::new())), Ok)?;
        timers.ask_for(self.settings.time_passes, self.settings.pipeline_statistics)?;
        // SAFETY: the caller vouches for the command buffer.
        let mut commands = unsafe { Commands::new(&self.device, commands, timers) };
        self.startup_uploads.iter_mut().chain([&mut self.uploads]).for_each(|uploads| uploads.record(&mut commands));
        self.resident.bind(&mut commands);
        let mut frame = Frame::new(self, scene, commands, views);
        frame.deform()?;
        Ok(frame)
    }

    /// Frees or reuses what that frame and those before it held, and reads its [`report`](Self::report).
    ///
    /// # Safety
    ///
    /// The device has finished that frame.
    pub unsafe fn retire(&mut self, frame: FrameId) {
        puffin::profile_function!();
        while self.in_flight.front().is_some_and(|oldest| oldest.id <= frame)
            && let Some(InFlight { timers, mut views, bytes_uploaded, .. }) = self.in_flight.pop_front()
        {
            self.report.start = timers.read(&mut self.report.passes, &mut self.report.statistics);
            self.timeline.add(&self.report);
            self.report.bytes_uploaded = bytes_uploaded;
            self.report.views.clear();
            self.report.costliest_lights.clear();
            for view in views.drain(..) {
                self.take_totals(&view);
            }
            self.spare.push((timers, views));
        }
        self.views.iter_mut().for_each(|state| state.past.retire(frame.0, &self.belt));
        self.uploads.retire(frame.0);
        self.belt.retire(frame.0);
        // SAFETY: the caller vouches that the frame has finished.
        unsafe { self.device.retire(frame.0) };
        (self.report.pipelines_built, self.report.memory_bytes) =
            (self.device.pipelines_built(), self.device.memory_bytes());
        self.device.list_memory(&mut self.report.memory);
    }

    /// Lets go of the staging memory that no frame holds, as after a level has loaded. Otherwise that happens a few
    /// frames after its last use.
    pub fn trim(&mut self) {
        self.uploads.trim();
    }

    /// Whether meshes or textures still wait for the upload budget. Objects appear once theirs are resident.
    pub fn is_loading(&self) -> bool {
        self.resident.assets.is_loading()
    }

    /// Bytes of device and staging memory that it holds now.
    pub fn memory_bytes(&self) -> u64 {
        self.device.memory_bytes()
    }

    /// The same by purpose, in the order of their names.
    pub fn memory(&self) -> Vec<crate::gpu::MemoryUse> {
        let mut uses = Vec::new();
        self.device.list_memory(&mut uses);
        uses
    }

    /// The times and counters of the newest retired frame.
    pub fn report(&self) -> &FrameReport {
        &self.report
    }

    fn take_totals(&mut self, view: &ViewInFlight) {
        let totals: Totals = self.belt.read(view.totals);
        if let Some(state) = self.views.iter_mut().find(|state| state.number == view.number) {
            state.light_lists.follow(&totals);
            if let Some((blended, totals)) = state.blended.as_mut().zip(view.blended_totals) {
                blended.light_lists.follow(&self.belt.read(totals));
            }
        }
        let mut counters = ViewCounters {
            lights_in_view: totals.lights_in_view,
            instances_drawn: totals.instances_drawn,
            triangles_drawn: totals.triangles_drawn,
            shadow_triangles_drawn: totals.shadow_triangles_drawn,
            ..view.counters
        };
        if let Some(census) = &view.census {
            census.read(&self.belt, self.report.views.len(), &mut counters, &mut self.report.costliest_lights);
        }
        self.report.views.push(counters);
    }
}
