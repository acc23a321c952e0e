//! The space between a light and what a camera sees.

use glam::{DMat3, DVec3, DVec4};

use crate::scene::{Aabb, Camera, LightKind, Placement, SceneError};

/// A point this near to a plane, with both of unit length in four dimensions, counts as on it.
const ON_PLANE: f64 = 1e-10;
const ALL_CORNERS: [usize; 8] = [0, 1, 2, 3, 4, 5, 6, 7];
/// The near, far, left, right, top and bottom faces of a frustum, by its corners.
const FACES: [[usize; 4]; 6] = [[0, 1, 2, 3], [4, 5, 6, 7], [0, 2, 4, 6], [1, 3, 5, 7], [0, 1, 4, 5], [2, 3, 6, 7]];

/// The space on the inner side of some planes. With none, it is all of space.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ConvexVolume {
    /// World planes `(n, d)` with unit normals; inside, `dot(n, p) + d >= 0`.
    pub planes: Vec<DVec4>,
}

impl ConvexVolume {
    /// Whether no plane has the whole sphere outside it. Never a false no; near an edge, a yes may be false.
    pub fn touches_sphere(&self, center: DVec3, radius: f64) -> bool {
        self.planes.iter().all(|plane| plane.dot(center.extend(1.0)) >= -radius)
    }

    /// The same for a box.
    pub fn touches_box(&self, bounds: &Aabb) -> bool {
        let is_outside = |plane: &DVec4| {
            let innermost = DVec3::select(plane.truncate().cmpge(DVec3::ZERO), bounds.max, bounds.min);
            plane.dot(innermost.extend(1.0)) < 0.0
        };
        !bounds.is_empty() && !self.planes.iter().any(is_outside)
    }

    /// The convex hull of homogeneous points relative to `origin`, each of unit length.
    /// Trying every three suits nine points, and needs no special case for directions or flat hulls.
    fn hull(origin: DVec3, points: &[DVec4]) -> Self {
        let mut planes: Vec<DVec4> = Vec::new();
        let count = points.len();
        for (a, b, c) in (0..count).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| (a, b, c)))) {
            let Some(through) = plane_through([points[a], points[b], points[c]]).try_normalize() else { continue };
            for plane in [through, -through] {
                let supports = points.iter().all(|point| plane.dot(*point) >= -ON_PLANE);
                if supports && !planes.iter().any(|known| known.abs_diff_eq(plane, 1e-7)) {
                    planes.push(plane);
                }
            }
        }
        let in_world = |plane: DVec4| {
            let plane = plane / plane.truncate().length();
            Some(plane.with_w(plane.w - plane.truncate().dot(origin))).filter(|plane| plane.is_finite())
        };
        Self { planes: planes.into_iter().filter_map(in_world).collect() }
    }
}

fn plane_through(points: [DVec4; 3]) -> DVec4 {
    let minor =
        |axes: [usize; 3]| DMat3::from_cols_array_2d(&points.map(|point| axes.map(|axis| point[axis]))).determinant();
    DVec4::new(minor([1, 2, 3]), -minor([0, 2, 3]), minor([0, 1, 3]), -minor([0, 1, 2]))
}

/// A view's corners and a light, as unit homogeneous points relative to the camera.
struct Setting {
    origin: DVec3,
    corners: [DVec4; 8],
    light: DVec4,
    /// Whether the corners go past an oblique far plane, so that their faces are not the view's.
    is_extended: bool,
}

impl Setting {
    /// The view ends `far` deep at the most. `None` if no volume short of all space holds the view and the light.
    fn new(light: &Placement, camera: &Camera, aspect: f64, far: f64) -> Result<Option<Self>, SceneError> {
        camera.check()?;
        if !(aspect > 0.0 && aspect.is_finite()) {
            return Err(SceneError::OutOfRange { what: "a picture's aspect", expected: "finite and more than 0" });
        }
        // A clip plane only takes from the view.
        let relative_from_clip = Camera { clip_plane: None, ..*camera }.clip_from_relative(aspect).inverse();
        let rectangle = |depth| {
            [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)]
                .map(|(x, y)| relative_from_clip * DVec4::new(x, y, depth, 1.0))
        };
        let (near, mut end) = (rectangle(1.0), rectangle(0.0));
        // A very oblique near plane misses an edge of the view.
        if light.kind == LightKind::Ambient || near.iter().any(|corner| corner.w <= 0.0) {
            return Ok(None);
        }
        let edges: [DVec4; 4] = std::array::from_fn(|i| (end[i] * near[i].w - near[i] * end[i].w).with_w(0.0));
        // An oblique far plane does too, and the view then has no end.
        let is_extended = end.iter().any(|corner| corner.w < -ON_PLANE * corner.length());
        if end.iter().any(|corner| corner.w <= 0.0) {
            end = edges;
        }
        let beyond_far = (-camera.axes().z_axis).extend(-far);
        if far.is_finite() && (0..4).all(|i| beyond_far.dot(near[i]) < 0.0 && beyond_far.dot(end[i]) > 0.0) {
            end = std::array::from_fn(|i| near[i] - edges[i] * (beyond_far.dot(near[i]) / beyond_far.dot(edges[i])));
        }
        let (origin, light) = (camera.world_from_view.translation, light.homogeneous());
        let corners = std::array::from_fn(|i| if i < 4 { near[i] } else { end[i - 4] }.normalize());
        Ok(Some(Self { origin, corners, light: (light - origin.extend(0.0) * light.w).normalize(), is_extended }))
    }

    fn toward_light(&self, corners: &[usize]) -> ConvexVolume {
        let points: Vec<DVec4> = corners.iter().map(|&corner| self.corners[corner]).chain([self.light]).collect();
        ConvexVolume::hull(self.origin, &points)
    }

    /// Whether the light is on the outer side of a face.
    fn faces_light(&self, face: [usize; 4]) -> bool {
        let plane = plane_through([0, 1, 2].map(|i| self.corners[face[i]])).normalize_or_zero();
        let inside = plane.dot(self.corners.iter().sum());
        plane.dot(self.light) * inside.signum() < -ON_PLANE
    }
}

/// `aspect` is the picture's width over its height. A rect light counts as its centre.
impl Placement {
    /// The space between the light and the camera's near rectangle: a pyramid, or for a directional light a prism.
    ///
    /// Only what touches it can put the near rectangle in shadow. An ambient light's is all of space.
    pub fn near_clip_volume(&self, camera: &Camera, aspect: f64) -> Result<ConvexVolume, SceneError> {
        let setting = Setting::new(self, camera, aspect, f64::INFINITY)?;
        Ok(setting.map(|setting| setting.toward_light(&FACES[0])).unwrap_or_default())
    }

    /// The space between the light and each face of the view that it is outside of.
    ///
    /// What is outside the view can shadow it only if it touches one of them. A light inside the view has none.
    /// A projection whose planes are too oblique to close its view gets one volume that holds the view as well.
    pub fn frustum_clip_volumes(&self, camera: &Camera, aspect: f64) -> Result<Vec<ConvexVolume>, SceneError> {
        let Some(setting) = Setting::new(self, camera, aspect, f64::INFINITY)? else {
            return Ok(vec![ConvexVolume::default()]);
        };
        if setting.is_extended {
            return Ok(vec![setting.toward_light(&ALL_CORNERS)]);
        }
        Ok(FACES.iter().filter(|&&face| setting.faces_light(face)).map(|face| setting.toward_light(face)).collect())
    }
}

/// Holds every line from the light to what the camera sees within `far`.
pub(super) fn shadowing_volume(
    light: &Placement,
    camera: &Camera,
    aspect: f64,
    far: f64,
) -> Result<ConvexVolume, SceneError> {
    let setting = Setting::new(light, camera, aspect, far)?;
    Ok(setting.map(|setting| setting.toward_light(&ALL_CORNERS)).unwrap_or_default())
}
