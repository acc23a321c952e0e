//! A renderer under the validation layers.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use lucerna::host::{Headless, Vulkan, VulkanOptions};
use lucerna::{RendererSettings, View, ViewCounters};

use super::{Agreement, Outcome, Reference, Stage};

/// Devices that no test is using. A test has one to itself, so that a validation message fails the test that caused it.
static IDLE: Mutex<Vec<Arc<Vulkan>>> = Mutex::new(Vec::new());

/// A device on loan, whose messages are checked when it is handed back.
struct Loan(Arc<Vulkan>);

impl Drop for Loan {
    fn drop(&mut self) {
        let messages = self.0.take_messages().join("\n");
        if std::thread::panicking() {
            eprintln!("{messages}");
            return;
        }
        assert!(messages.is_empty(), "the validation layers said:\n{messages}");
        IDLE.lock().unwrap().push(self.0.clone());
    }
}

/// A new [`Headless`] renderer. Dropping it fails the test if the validation layers said anything.
pub struct Gpu {
    // First, so that its teardown is validated too.
    headless: Headless,
    _device: Loan,
}

impl Gpu {
    pub fn new() -> Outcome<Self> {
        Self::with(RendererSettings::default())
    }

    /// One that gathers all counters.
    pub fn counting() -> Outcome<Self> {
        Self::with(RendererSettings { count: true, ..RendererSettings::default() })
    }

    pub fn with(settings: RendererSettings) -> Outcome<Self> {
        let idle = IDLE.lock().unwrap().pop();
        let options = VulkanOptions { validation: true, ..VulkanOptions::default() };
        let device = Loan(idle.map_or_else(|| Vulkan::new(&options), Ok)?);
        Ok(Self { headless: Headless::new(device.0.clone(), settings)?, _device: device })
    }

    /// Renders a frame and requires that it is the reference's picture. `case` names it if it is not.
    #[track_caller]
    pub fn check(&mut self, case: &str, stage: &Stage, view: &mut View) -> Outcome<Agreement> {
        let picture = self.radiance(stage, view)?;
        Ok(Reference::new(stage, view).assert_matches(case, &picture))
    }

    /// The counters of the last frame's first view.
    pub fn counters(&self) -> &ViewCounters {
        &self.renderer().report().views[0]
    }
}

impl Deref for Gpu {
    type Target = Headless;

    fn deref(&self) -> &Headless {
        &self.headless
    }
}

impl DerefMut for Gpu {
    fn deref_mut(&mut self) -> &mut Headless {
        &mut self.headless
    }
}
