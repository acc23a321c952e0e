//! Vulkan's pipeline statistics for the passes of one frame.

/// What the device counted in one pass. Drivers differ in what they count, so compare figures of one driver only.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PassStatistics {
    /// The pass, as its debug label names it.
    pub name: &'static str,
    /// Which of the frame's views it belongs to.
    pub view: usize,
    /// Triangles, lines and points that were read.
    pub primitives: u64,
    /// Runs of a vertex shader.
    pub vertex_invocations: u64,
    /// Primitives that clipping left.
    pub clipped_primitives: u64,
    /// Runs of a fragment shader.
    pub fragment_invocations: u64,
    /// Threads of compute shaders.
    pub compute_invocations: u64,
}

impl PassStatistics {
    /// Each count with its name.
    pub fn by_name(&self) -> [(&'static str, u64); 5] {
        [
            ("primitives", self.primitives),
            ("vertex_invocations", self.vertex_invocations),
            ("clipped_primitives", self.clipped_primitives),
            ("fragment_invocations", self.fragment_invocations),
            ("compute_invocations", self.compute_invocations),
        ]
    }
}
