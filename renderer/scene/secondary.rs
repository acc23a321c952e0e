//! Surfaces that show another view: mirrors, water and glass, portals and screens.

use glam::Vec3;

use super::error::{require, require_non_negative};
use super::{NodeId, Projection, SceneError, Texture};

/// Which view a surface shows. The first three treat the object as flat, and show the view where it is on screen.
///
/// The object's plane lies across the thinnest axis of its local bounds, once they are scaled. Each surface in view
/// costs a view of the screen rectangle around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SecondaryKind {
    /// The camera's `reflection`, in the object's plane.
    Mirror,
    /// The camera's `refraction`: what lies behind the object's plane, as through water or glass.
    Refraction,
    /// A `portal` camera, which stands to `exit` as the viewer's camera stands to the object's node.
    ///
    /// The scale of both nodes is ignored. Through a quad that faces +Z, one looks along the exit's -Z.
    Portal {
        /// The node that the portal leads to. Once it is removed, the portal shows black.
        exit: NodeId,
    },
    /// A `widget` camera, whose picture lies on the mesh's first UV set.
    Widget {
        /// The node that it looks from, along -Z. Once it is removed, the screen shows black.
        camera: NodeId,
        /// How it projects.
        projection: Projection,
        /// The most pixels of its picture, and their aspect. It has fewer while it is small on screen.
        size: [u32; 2],
    },
}

/// Makes an object show another view of the scene, in place of its materials' emission. They are still lit as usual.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SecondaryView {
    /// Which view.
    pub kind: SecondaryKind,
    /// Multiplies the view's radiance. Default: white.
    pub tint: Vec3,
}

impl From<SecondaryKind> for Option<Box<SecondaryView>> {
    fn from(kind: SecondaryKind) -> Self {
        Some(Box::new(SecondaryView { kind, tint: Vec3::ONE }))
    }
}

impl SecondaryView {
    pub(super) fn check(&self) -> Result<(), SceneError> {
        if let SecondaryKind::Widget { projection, size, .. } = self.kind {
            projection.check()?;
            require(
                size.iter().all(|side| (1..=Texture::MAX_SIDE).contains(side)),
                "a widget's side",
                "from 1 to 16384",
            )?;
        }
        require_non_negative(&self.tint.to_array(), "a secondary view's tint")
    }
}
