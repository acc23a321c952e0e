//! Captures frames, when the program runs under RenderDoc.

use std::ffi::c_void;
use std::ptr::null;

use anyhow::{Result, ensure};
use renderdoc::{RenderDoc, V140};

const ABSENT: &str =
    "RenderDoc is not attached; start the program from it, or with `renderdoccmd capture lucerna view`";

pub struct FrameCapture {
    api: Option<RenderDoc<V140>>,
    /// The frame to capture, counted from 1.
    planned: Option<u64>,
    /// Whether the next frame that is shown is to be captured.
    pub is_requested: bool,
    /// The frame that is being captured, and how many captures there were before it.
    started: Option<(u64, u32)>,
}

impl FrameCapture {
    /// Fails if a capture is planned that cannot be made.
    pub fn new(planned: Option<u64>, last_frame: Option<u64>) -> Result<Self> {
        ensure!(last_frame.is_none() || planned <= last_frame, "--frames ends the run before the frame of --capture");
        let api = RenderDoc::new().ok();
        ensure!(api.is_some() || planned.is_none(), "--capture: {ABSENT}");
        Ok(Self { api, planned, is_requested: false, started: None })
    }

    /// Call it before each attempt to draw a frame.
    pub fn begin(&mut self, frame: u64) {
        self.is_requested |= self.planned == Some(frame);
        if let Some(api) = self.api.as_mut().filter(|_| self.is_requested) {
            self.started = Some((frame, api.get_num_captures()));
            // Null stands for any device and any window.
            api.start_frame_capture(null::<c_void>(), null());
        }
    }

    /// Call it after the attempt. If a capture was due, it says where that is, or why there is none.
    pub fn end(&mut self, is_shown: bool) -> Option<String> {
        let Some((api, (frame, index))) = self.api.as_mut().zip(self.started.take()) else {
            return std::mem::take(&mut self.is_requested).then(|| ABSENT.into());
        };
        if !is_shown {
            api.discard_frame_capture(null::<c_void>(), null());
            return None;
        }
        self.is_requested = false;
        api.end_frame_capture(null::<c_void>(), null());
        Some(match api.get_capture(index) {
            Some((path, _)) => format!("captured frame {frame} in {}", path.display()),
            None => format!("RenderDoc could not capture frame {frame}; is its Vulkan layer registered?"),
        })
    }
}
