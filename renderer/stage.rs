//! The stages of a view, and what each reads and writes.

/// A part of a view's rendering, for [`Frame::record`](crate::Frame::record).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// Culls and draws the opaque objects.
    GBuffer,
    /// Bins the lights into tiles. It has only compute work.
    LightCulling,
    /// Redraws the stale parts of shadow maps. It may come first, but after light culling it can skip more casters.
    Shadows,
    /// Lights the G-buffer, and makes the motion vectors of a view that has them.
    Resolve,
    /// Draws blended surfaces, lines and points. It may be left out.
    Transparents,
    /// Anti-aliasing and exposure. It may be left out.
    Post,
}

/// Something that a stage hands to later ones, and to the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Resource {
    /// Reversed depth, 0 where nothing was drawn: `D32_SFLOAT`.
    Depth,
    /// Colours, normals and materials, as `gbuffer.glsl` packs them: `R32G32B32A32_UINT`.
    GBuffer,
    /// The lights of each tile of opaque surfaces, in buffers.
    TileLists,
    /// The atlas of all shadow maps: an array of `D32_SFLOAT`.
    ShadowMaps,
    /// Exposed radiance: `R16G16B16A16_SFLOAT`, or 32 bits at full precision. Alpha is the share of the opaque
    /// surface that shows through blended ones. After anti-aliasing it is another image, of 16 bits, with an alpha of 1.
    Hdr,
    /// From each pixel to where its opaque surface was in the view's last frame, in pixels with +Y down, free of jitter:
    /// `R16G16_SFLOAT`. Only with [`View::motion_vectors`](crate::View::motion_vectors) or anti-aliasing.
    MotionVectors,
    /// One pixel with what multiplies radiance for display: `R32_SFLOAT`. Only with
    /// [`View::auto_exposure`](crate::View::auto_exposure).
    Exposure,
}

impl Stage {
    /// All of them, in the order of [`Frame::render`](crate::Frame::render).
    pub const ALL: [Self; 6] =
        [Self::GBuffer, Self::LightCulling, Self::Shadows, Self::Resolve, Self::Transparents, Self::Post];

    /// What it reads, beside the scene. Stages that write those must be recorded before it.
    pub const fn reads(self) -> &'static [Resource] {
        use Resource::*;
        match self {
            Self::GBuffer | Self::Shadows => &[],
            Self::LightCulling => &[Depth, GBuffer],
            Self::Resolve => &[Depth, GBuffer, TileLists, ShadowMaps],
            Self::Transparents => &[Depth, ShadowMaps, Hdr],
            Self::Post => &[Depth, GBuffer, Hdr, MotionVectors],
        }
    }

    /// What it writes.
    pub const fn writes(self) -> &'static [Resource] {
        use Resource::*;
        match self {
            Self::GBuffer => &[Depth, GBuffer],
            Self::LightCulling => &[TileLists],
            Self::Shadows => &[ShadowMaps],
            Self::Resolve => &[Hdr, MotionVectors],
            Self::Transparents => &[Hdr],
            Self::Post => &[Hdr, Exposure],
        }
    }
}

impl Resource {
    /// The first stage that writes it.
    pub fn source(self) -> Stage {
        Stage::ALL.into_iter().find(|stage| stage.writes().contains(&self)).expect("some stage writes each resource")
    }
}

/// The stages that a view has had.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress(u8);

impl Progress {
    pub fn has(self, stage: Stage) -> bool {
        self.0 & 1 << stage as u8 != 0
    }

    pub fn add(&mut self, stage: Stage) -> Result<(), crate::Error> {
        if self.has(stage) || self.has(Stage::Post) {
            return Err(crate::Error::StageTooLate(stage));
        }
        if let Some(needs) = stage.reads().iter().map(|read| read.source()).find(|&source| !self.has(source)) {
            return Err(crate::Error::StageTooEarly { stage, needs });
        }
        self.0 |= 1 << stage as u8;
        Ok(())
    }
}
