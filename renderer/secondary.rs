//! Renders the views that mirrors, water, portals and screens show, before the view that sees them.

use crate::{Error, Frame, View};

/// The secondary views of one view, kept from frame to frame.
#[derive(Debug, Default)]
pub(crate) struct SecondaryViews;

impl Frame<'_> {
    /// Renders a view into its own HDR image, after the secondary views that it sees. A frame can have any number.
    pub fn render(&mut self, view: &mut View) -> Result<(), Error> {
        self.render_alone(view, &[])
    }
}
