//! Renders the views that mirrors, water, portals and screens show, before the view that sees them.

mod footprint;
mod polygon;
mod shot;
mod slab;
mod viewer;
mod walls;

use glam::UVec2;
use smallvec::SmallVec;

use self::footprint::Crop;
use self::shot::Shot;
use self::viewer::Viewer;
use self::walls::Walls;
use crate::recording::Picture;
use crate::scene::{Camera, NodeId, Perspective};
use crate::{Error, Frame, View};

/// A secondary view outlasts this many frames unseen, so that a glance away keeps its targets and history.
const IDLE_FRAMES: u32 = 8;

/// The secondary views of a host's view, at every depth, kept from frame to frame.
#[derive(Debug, Default)]
pub(crate) struct SecondaryViews {
    kept: Vec<Kept>,
    /// How many were ever made.
    made: u64,
    /// Indices into `kept` of those that this frame renders, each after the one that sees it.
    chosen: Vec<usize>,
    /// Surfaces that are seen and have no view yet, with the number of the view that sees them.
    waiting: Vec<(u64, Shot)>,
    walls: Walls,
    /// Set on a secondary view itself, if it is part of a larger picture.
    crop: Option<Crop>,
}

#[derive(Debug)]
struct Kept {
    /// From 1; the host's view is 0.
    number: u64,
    seen_by: u64,
    node: NodeId,
    view: View,
    corner: Option<[u32; 2]>,
    idle_frames: u32,
}

impl View {
    /// The most secondary views that one view renders in a frame, over all depths. The largest on screen come first,
    /// and the other surfaces show black.
    pub const MAX_SECONDARY_VIEWS: usize = 32;

    /// The camera and the aspect of the whole picture that this view is a part of.
    pub(crate) fn uncropped(&self) -> (Camera, f64) {
        let Crop { projection, whole, .. } = self.crop();
        (Camera { projection, ..self.camera }, f64::from(whole.x) / f64::from(whole.y))
    }

    /// The same view to a renderer, without its secondary views.
    pub(crate) fn snapshot(&self) -> Self {
        let secondary = SecondaryViews { crop: self.secondary.crop, ..SecondaryViews::default() };
        Self { secondary, identity: self.identity.clone(), ..*self }
    }

    fn crop(&self) -> Crop {
        self.secondary.crop.unwrap_or_else(|| Crop::whole(self.camera.projection, self.size.into()))
    }
}

impl Frame<'_> {
    /// Renders the secondary views that a view sees, and begins it.
    pub(crate) fn begin_with_secondary_views(&mut self, view: &mut View) -> Result<(), Error> {
        self.renderer.steer(view);
        if self.renderer.resident.instances.secondary.is_empty() && view.secondary.kept.is_empty() {
            return self.begin_alone(view, &[]);
        }
        let mut views = std::mem::take(&mut view.secondary);
        let result = views.choose(self, view).and_then(|()| views.render(self, view));
        view.secondary = views;
        result
    }
}

impl SecondaryViews {
    /// Decides which views this frame renders, and aims them.
    fn choose(&mut self, frame: &Frame, host_view: &View) -> Result<(), Error> {
        puffin::profile_function!();
        self.kept.retain_mut(|kept| {
            kept.idle_frames += 1;
            kept.idle_frames <= IDLE_FRAMES
        });
        self.chosen.clear();
        self.waiting.clear();
        self.walls.begin_frame(frame.is_loading());
        find_surfaces(frame, host_view, 0, 1.0, &mut self.walls, &mut self.waiting)?;
        while self.chosen.len() < View::MAX_SECONDARY_VIEWS
            && let Some((seen_by, shot)) = self.take_largest()
        {
            let index = self.aim(seen_by, &shot, host_view);
            self.chosen.push(index);
            let Kept { view, number, .. } = &self.kept[index];
            find_surfaces(
                frame,
                view,
                *number,
                shot.area / view.crop().seen_area(),
                &mut self.walls,
                &mut self.waiting,
            )?;
        }
        Ok(())
    }

    fn take_largest(&mut self) -> Option<(u64, Shot)> {
        let area = |index: usize| self.waiting[index].1.area;
        let largest = (0..self.waiting.len()).max_by(|&a, &b| area(a).total_cmp(&area(b)))?;
        Some(self.waiting.swap_remove(largest))
    }

    /// Finds or makes the view for a shot, sets it up, and returns its index.
    fn aim(&mut self, seen_by: u64, shot: &Shot, host_view: &View) -> usize {
        let &Shot { node, camera, perspective, crop, corner, depth_left, .. } = shot;
        let index = self.kept.iter().position(|kept| (kept.seen_by, kept.node) == (seen_by, node));
        let index = index.unwrap_or_else(|| {
            self.made += 1;
            let view = View::new([0; 2], camera);
            self.kept.push(Kept { number: self.made, seen_by, node, view, corner: None, idle_frames: 0 });
            self.kept.len() - 1
        });
        let kept = &mut self.kept[index];
        (kept.corner, kept.idle_frames) = (corner.map(UVec2::into), 0);
        // Under a size that changes, targets only grow. A screen's picture is filtered, so it has to fill its image.
        let largest_size = host_view.largest_size.and(corner).map(|_| kept.view.target_size());
        kept.view = View {
            size: crop.size.into(),
            largest_size,
            motion_vectors: false,
            anti_aliasing: false,
            auto_exposure: None,
            camera,
            perspective,
            secondary_depth: depth_left,
            debug_view: None,
            air_depth: 0.0,
            secondary: Self { crop: Some(crop), ..Self::default() },
            identity: kept.view.identity.clone(),
            ..*host_view
        };
        index
    }

    fn render(&self, frame: &mut Frame, host_view: &View) -> Result<(), Error> {
        let chosen = self.chosen.iter().map(|&index| &self.kept[index]);
        for (view, number) in chosen.clone().rev().map(|kept| (&kept.view, kept.number)).chain([(host_view, 0)]) {
            let pictures: SmallVec<[Picture; View::MAX_SECONDARY_VIEWS]> = chosen
                .clone()
                .filter(|kept| kept.seen_by == number)
                .map(|kept| Picture { node: kept.node, view: &kept.view, corner: kept.corner })
                .collect();
            frame.begin_alone(view, &pictures)?;
            if number != 0 {
                frame.record_all()?;
            }
        }
        Ok(())
    }
}

/// Appends the surfaces that a view sees. One of its pixels covers `pixel_area` of the host's.
fn find_surfaces(
    frame: &Frame,
    view: &View,
    number: u64,
    pixel_area: f64,
    walls: &mut Walls,
    found: &mut Vec<(u64, Shot)>,
) -> Result<(), Error> {
    let Perspective::Camera(camera_kind, _) = view.perspective else { return Ok(()) };
    if view.secondary_depth > 0 && view.bake.is_none() && !view.size.contains(&0) {
        let viewer = Viewer::new(frame.scene, view, camera_kind, pixel_area)?;
        let surfaces = frame.renderer.resident.instances.secondary.values();
        found.extend(surfaces.filter_map(|&node| Some((number, viewer.shot(node, walls)?))));
    }
    Ok(())
}
