//! What a view carries from one frame to the next: its last camera, what has moved since, its picture and its exposure.
//!
//! "Past" is the last finished frame that rendered the view, however long ago. Abandoned frames leave no trace.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{DMat4, UVec2, Vec2};

use crate::frustum::Frustum;
use crate::gpu::{Belt, Device, Image, Slice};
use crate::passes::anti_alias::Accumulation;
use crate::passes::meter::MeterState;
use crate::passes::motion_vectors;
use crate::resident::Resident;
use crate::shared::*;
use crate::temporal::{AutoExposure, Journal, Take, jitter_sequence};
use crate::{DebugView, Error, Renderer, View};

#[derive(Default)]
pub(crate) struct History {
    past: Option<Take>,
    /// The frame being recorded, once it has begun the view.
    pub present: Option<Take>,
    pub journal: Journal,
    pub motion: Option<Image>,
    pub accumulation: Option<Accumulation>,
    pub meter: Option<MeterState>,
    /// By frame, for those that have not retired.
    readings: VecDeque<(u64, Slice)>,
    metered: Option<f32>,
}

impl History {
    /// Whether it needs to be told what moves.
    pub fn has_motion(&self) -> bool {
        self.past.is_some_and(|past| past.has_motion)
    }

    /// `is_new` says that the resident scene was made anew, so that it may be another.
    pub fn begin_frame(&mut self, resident: &Resident, is_new: bool) {
        self.present = None;
        if is_new {
            self.journal.clear();
        }
        if self.has_motion() {
            self.journal.follow(resident);
        }
    }

    /// Makes or frees its images, and relates this frame to the past. None if the view has no motion vectors.
    pub fn prepare(
        &mut self,
        device: &Arc<Device>,
        view: &View,
        frustum: &Frustum,
    ) -> Result<Option<MotionUniforms>, Error> {
        view.auto_exposure.iter().try_for_each(AutoExposure::check)?;
        let has_motion = view.motion_vectors || view.anti_aliasing || view.debug_view == Some(DebugView::Motion);
        let room = view.target_size();
        self.motion.take_if(|image| !has_motion || image.shape.size != room);
        self.accumulation.take_if(|images| !view.anti_aliasing || images.size() != room);
        self.meter.take_if(|_| view.auto_exposure.is_none());
        if let Some(past) = &mut self.past {
            past.is_accumulated &= self.accumulation.is_some();
            past.reading.take_if(|_| self.meter.is_none());
        }
        if has_motion && self.motion.is_none() {
            self.motion = Some(motion_vectors::image(device, room)?);
        }
        if view.anti_aliasing && self.accumulation.is_none() {
            self.accumulation = Some(Accumulation::new(device, room)?);
        }
        if view.auto_exposure.is_some() && self.meter.is_none() {
            self.meter = Some(MeterState::new(device)?);
        }

        let size = UVec2::from(view.size).as_dvec2();
        let past = self.past_of(view).filter(|past| past.has_motion);
        let present = Take {
            number: self.past.map_or(0, |past| past.number + 1),
            cuts: view.cuts,
            position: frustum.eye.position,
            clip_from_relative: view.camera.clip_from_relative(size.x / size.y),
            size: view.size,
            exposure: view.exposure,
            has_motion,
            has_past_picture: past.is_some_and(|past| past.is_accumulated && past.exposure > 0.0),
            blended_moves: past.is_some_and(|past| past.position != frustum.eye.position),
            is_accumulated: false,
            reading: None,
        };
        self.present = Some(present);
        if past.is_none() {
            self.journal.clear();
        }
        let past = past.unwrap_or(present);
        Ok(has_motion.then(|| {
            let past_clip_from_relative =
                past.clip_from_relative * DMat4::from_translation(present.position - past.position);
            let (past_camera_high, past_camera_low) = split(past.position);
            MotionUniforms {
                // A difference, so that a camera that holds still gives exactly 0.
                change_from_clip: ((past_clip_from_relative - present.clip_from_relative) * frustum.relative_from_clip)
                    .as_mat4(),
                past_clip_from_relative: past.clip_from_relative.as_mat4(),
                past_camera_high,
                exposure_ratio: (view.exposure / past.exposure).clamp(1e-12, 1e12),
                past_camera_low,
                has_past_picture: present.has_past_picture.into(),
                clip_jitter: view.clip_jitter(),
                past_size: UVec2::from(past.size).as_vec2(),
            }
        }))
    }

    /// Whether the meter's state is from the past, and not from before a cut.
    pub fn has_past_exposure(&self, view: &View) -> bool {
        self.past_of(view).is_some_and(|past| past.reading.is_some())
    }

    /// The anti-aliased picture, if this frame has made one.
    pub fn picture(&self) -> Option<&Image> {
        self.accumulation
            .as_ref()
            .filter(|_| self.present.is_some_and(|present| present.is_accumulated))
            .map(Accumulation::picture)
    }

    /// The exposure, if this frame has metered one.
    pub fn exposure(&self) -> Option<&Image> {
        self.present?.reading.and(self.meter.as_ref()).map(|meter| &meter.image)
    }

    /// Makes the frame the past, if it rendered the view.
    pub fn finish(&mut self, frame: u64) {
        let Some(present) = self.present.take() else { return };
        self.past = Some(present);
        self.journal.clear();
        self.accumulation.iter_mut().filter(|_| present.is_accumulated).for_each(Accumulation::advance);
        match present.reading {
            Some(reading) => self.readings.push_back((frame, reading)),
            None => self.forget_readings(),
        }
    }

    /// Call it before the belt retires that frame.
    pub fn retire(&mut self, frame: u64, belt: &Belt) {
        while let Some(&(_, reading)) = self.readings.front().filter(|(taken, _)| *taken <= frame) {
            self.metered = Some(belt.read::<Metered>(reading).exposure);
            self.readings.pop_front();
        }
    }

    fn past_of(&self, view: &View) -> Option<Take> {
        self.past.filter(|past| past.cuts == view.cuts)
    }

    fn forget_readings(&mut self) {
        self.readings.clear();
        self.metered = None;
    }
}

impl Renderer {
    /// The exposure that the newest retired frame metered for a view with [`auto_exposure`](View::auto_exposure).
    pub fn metered_exposure(&self, view: &View) -> Option<f32> {
        self.views.iter().find(|state| state.belongs_to(view))?.past.metered
    }

    /// Sets what anti-aliasing and automatic exposure decide of a view, for its next frame.
    pub(crate) fn steer(&mut self, view: &mut View) {
        let history = self.views.iter_mut().find(|state| state.belongs_to(view)).map(|state| &mut state.past);
        if view.debug_view.is_some() {
            view.jitter = if view.anti_aliasing { Vec2::ZERO } else { view.jitter };
        } else if view.anti_aliasing {
            let number = history.as_ref().and_then(|history| history.past).map_or(0, |past| past.number + 1);
            view.jitter = jitter_sequence(number, ACCUMULATED_FRAMES);
        }
        if let Some(history) = history.filter(|history| view.auto_exposure.is_some() && history.past.is_some()) {
            if history.past_of(view).is_none() {
                // At 1, half floats hold both a candle and the day.
                history.forget_readings();
                view.exposure = 1.0;
            }
            view.exposure = history.metered.unwrap_or(view.exposure);
        }
    }
}
