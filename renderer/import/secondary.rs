//! The keys that make a mesh a mirror, water, a portal or a screen.

use glam::Vec3;

use super::error::{Result, ensure, quote, refuse, within};
use super::names::Names;
use crate::scene::{Projection, SecondaryKind, SecondaryView};

const DEFAULT_WIDGET_SIZE: [u32; 2] = [512, 512];

#[derive(Clone, Default)]
pub(super) struct SecondaryKeys {
    pub mirror: bool,
    pub refraction: bool,
    pub portal: Option<String>,
    pub widget: Option<String>,
    pub widget_size: Option<[u32; 2]>,
    pub tint: Option<Vec3>,
}

impl SecondaryKeys {
    /// How many kinds of view the keys ask for.
    pub fn count(&self) -> usize {
        [self.mirror, self.refraction, self.portal.is_some(), self.widget.is_some()].map(usize::from).iter().sum()
    }

    /// `projection_of` gives the camera of a node, by its index in the file.
    pub fn resolve(
        &self,
        names: &Names,
        projection_of: impl FnOnce(usize) -> Result<Option<Projection>>,
    ) -> Result<SecondaryView> {
        ensure!(self.count() == 1, "it may have only one of \"mirror\", \"refraction\", \"portal\" and \"widget\"");
        let kind = match (&self.portal, &self.widget) {
            (Some(exit), _) => SecondaryKind::Portal { exit: within("key \"portal\"", || names.one(exit))?.1 },
            (_, Some(name)) => within("key \"widget\"", || {
                let (index, camera) = names.one(name)?;
                let Some(projection) = projection_of(index)? else { refuse!("node {} has no camera", quote(name)) };
                Ok(SecondaryKind::Widget { camera, projection, size: self.widget_size.unwrap_or(DEFAULT_WIDGET_SIZE) })
            })?,
            _ if self.mirror => SecondaryKind::Mirror,
            _ => SecondaryKind::Refraction,
        };
        Ok(SecondaryView { kind, tint: self.tint.unwrap_or(Vec3::ONE) })
    }
}
