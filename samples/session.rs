//! What all commands share: the choice of device, validation, and the profile.

use anyhow::{Result, ensure};
use etcetera::BaseStrategy;
use lucerna::RendererSettings;
use lucerna::host::{Headless, MAX_FRAMES_IN_FLIGHT, Vulkan, VulkanOptions};
use lucerna::shaders::Compiler;

use crate::capture::{Capture, CaptureArgs};

/// Staging memory counts towards the peak, so a scene loads in pieces of this many bytes.
const UPLOAD_BUDGET: u64 = 16 << 20;

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct SessionArgs {
    /// The device, by index or a part of its name [default: a discrete GPU if there is one]
    #[arg(long, global = true, value_name = "INDEX|NAME")]
    device: Option<String>,
    /// Run under Vulkan's validation layer, and fail on any message
    #[arg(long, global = true)]
    validate: bool,
    /// Neither read nor write the built pipelines in the user's cache folder
    #[arg(long, global = true)]
    no_pipeline_cache: bool,
    #[command(flatten)]
    capture: CaptureArgs,
}

pub struct Session {
    pub options: VulkanOptions,
    capture: Option<Capture>,
}

impl Session {
    pub fn start(args: SessionArgs) -> Result<Self> {
        let folders = etcetera::choose_base_strategy().ok().filter(|_| !args.no_pipeline_cache);
        let pipeline_cache = folders.map(|folders| folders.cache_dir().join("lucerna").join("pipelines"));
        let options =
            VulkanOptions { device: args.device, validation: args.validate, pipeline_cache, ..Default::default() };
        Ok(Self { options, capture: Capture::start(&args.capture)? })
    }

    pub fn headless(&self, settings: RendererSettings) -> Result<Headless> {
        Ok(Headless::new(Vulkan::new(&self.options)?, self.with_timers(settings))?)
    }

    /// The settings, with passes timed if there is a profile to put them in.
    pub fn with_timers(&self, settings: RendererSettings) -> RendererSettings {
        RendererSettings { time_passes: self.capture.is_some(), ..settings }
    }

    /// Call it after each frame.
    pub fn end_frame(&self) {
        if let Some(capture) = &self.capture {
            capture.end_frame();
        }
    }

    /// Call it once the device is gone, which is when validation reports leaks.
    pub fn finish(self) -> Result<()> {
        self.capture.map(Capture::save).transpose()?;
        let messages = self.options.messages.take().len();
        ensure!(messages == 0, "the validation layer sent {messages} messages");
        Ok(())
    }
}

/// The renderer's options.
#[derive(clap::Args)]
pub struct RendererArgs {
    /// Redraw every shadow in every frame
    #[arg(long)]
    no_shadow_cache: bool,
    /// Compile the shaders with their source and line numbers, for Nsight, RGP and RenderDoc
    #[arg(long)]
    pub shader_debug_info: bool,
}

impl RendererArgs {
    pub fn compiler(&self) -> Compiler {
        Compiler { debug_info: self.shader_debug_info, ..Default::default() }
    }

    pub fn settings(&self) -> Result<RendererSettings> {
        let shaders = self.shader_debug_info.then(|| self.compiler().shaders()).transpose()?.unwrap_or_default();
        Ok(RendererSettings { shadow_cache: !self.no_shadow_cache, shaders, ..default_settings() })
    }
}

pub fn frames_in_flight_parser() -> clap::builder::RangedU64ValueParser<usize> {
    (1..=MAX_FRAMES_IN_FLIGHT as u64).into()
}

pub fn default_settings() -> RendererSettings {
    RendererSettings { upload_budget: UPLOAD_BUDGET, ..Default::default() }
}
