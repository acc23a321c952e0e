//! Builds ahead of time the pipelines that only some scenes and views need.

use ash::vk;

use crate::passes::anti_alias::AntiAlias;
use crate::passes::count::Count;
use crate::passes::debug_view::DebugViews;
use crate::passes::deform::Deform;
use crate::passes::meter::Meter;
use crate::passes::motion_vectors::MotionVectors;
use crate::passes::or_made;
use crate::scene::Topology;
use crate::shaders::MaterialShader;
use crate::shared::*;
use crate::view_state::hdr_format;
use crate::{Error, Renderer};

impl Renderer {
    /// Builds every pipeline that a frame could need, for targets of these formats. Only custom materials are left.
    ///
    /// That is about as many again as [`new`](Self::new) builds. The other `prepare_` methods each build a part.
    pub fn prepare_all(&mut self, target_formats: &[vk::Format]) -> Result<(), Error> {
        target_formats.iter().try_for_each(|&format| self.prepare_output(format))?;
        [false, true].into_iter().try_for_each(|full_precision| self.prepare_transparents(full_precision))?;
        self.prepare_image_lighting()?;
        self.prepare_temporal()?;
        self.prepare_lending()?;
        let Self { device, passes, .. } = self;
        or_made(&mut passes.count, || Count::new(device))?;
        or_made(&mut passes.debug_views, || DebugViews::new(device)).map(drop)
    }

    /// Builds the pipelines that write to targets of this format. Otherwise the first [`output`](crate::Frame::output) does.
    pub fn prepare_output(&mut self, format: vk::Format) -> Result<(), Error> {
        self.passes.output.prepare(format)
    }

    /// Builds the pipelines of blended surfaces, lines and points, for views at full precision or not.
    ///
    /// Otherwise the first frame does whose scene has any.
    pub fn prepare_transparents(&mut self, full_precision: bool) -> Result<(), Error> {
        let format = hdr_format(full_precision);
        Topology::ALL.into_iter().try_for_each(|topology| self.passes.transparents.prepare(format, topology))
    }

    /// Builds a custom material's pipelines: about ten. Otherwise the first frame whose scene uses it does.
    pub fn prepare_material(&mut self, shader: &MaterialShader) -> Result<(), Error> {
        self.device.add_material(&shader.modules)
    }

    /// Builds the pipelines of environments, cookies and profiles. Otherwise the first frame that needs each does.
    pub fn prepare_image_lighting(&mut self) -> Result<(), Error> {
        self.passes.prefilter_environment.pipeline(&self.device)?;
        self.passes.resolve.prepare(&self.device, RESOLVE_IMAGES)?;
        self.passes.resolve.prepare(&self.device, RESOLVE_PLAIN_AND_ENVIRONMENT)
    }

    /// Builds the five pipelines of motion vectors, anti-aliasing, metering and poses.
    ///
    /// Otherwise each is built by the first frame that needs it.
    pub fn prepare_temporal(&mut self) -> Result<(), Error> {
        let Self { device, passes, .. } = self;
        or_made(&mut passes.motion_vectors, || MotionVectors::new(device, passes.nearest))?;
        or_made(&mut passes.anti_alias, || AntiAlias::new(device, passes.nearest))?;
        or_made(&mut passes.meter, || Meter::new(device))?;
        or_made(&mut passes.deform, || Deform::new(device)).map(drop)
    }
}
