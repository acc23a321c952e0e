//! Picks the camera and the view that a command asks for.

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lucerna::glam::{DVec2, DVec3};
use lucerna::import::{FileCamera, SceneFile};
use lucerna::scene::{Aabb, Camera, Perspective, Projection, Scene, Transform};
use lucerna::{DebugView, TileSize, View};

use crate::probe::parse_point;

/// The longest side that every desktop device takes.
const MAX_SIDE: u32 = 16_384;
/// A frame keeps about 100 bytes a pixel, and this many fill 8K by 8K.
const MAX_PIXELS: u32 = 1 << 26;

#[derive(clap::Args)]
pub struct CameraArgs {
    /// Width and height, in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    pub size: [u32; 2],
    /// A camera, by its name, its node's name, or its place in the list [default: the first, or one that frames the scene]
    #[arg(long, value_name = "NAME|INDEX", group = "viewpoint")]
    camera: Option<String>,
    /// Frame the whole scene from this direction, such as 0,0,1 for its front
    #[arg(long, value_name = "X,Y,Z", group = "viewpoint", allow_hyphen_values = true, value_parser = parse_direction)]
    frame_from: Option<DVec3>,
    /// Look from this point, with a vertical angle of 60°
    #[arg(long, value_name = "X,Y,Z", group = "viewpoint", allow_hyphen_values = true, value_parser = parse_point)]
    eye: Option<DVec3>,
    /// What --eye looks at [default: the middle of the scene]
    #[arg(long, value_name = "X,Y,Z", requires = "eye", allow_hyphen_values = true, value_parser = parse_point)]
    look_at: Option<DVec3>,
    /// Whose exclusion bits apply, such as `reflection` or `widget.primary`; the camera stays as it is
    #[arg(long, value_name = "P", default_value = "direct.primary")]
    perspective: Perspective,
    /// Put every light on every pixel
    #[arg(long)]
    no_light_culling: bool,
    /// Also draw what other objects hide
    #[arg(long)]
    no_occlusion_culling: bool,
    /// The smallest tiles that lights are culled into
    #[arg(long, value_name = "WxH", default_value = "8x4", value_parser = one_of(&TileSize::ALL, TileSize::name))]
    tile_size: TileSize,
    /// Show the renderer's own data in place of the picture
    #[arg(long, value_name = "WHAT", value_parser = one_of(&DebugView::ALL, DebugView::name))]
    debug_view: Option<DebugView>,
}

fn one_of<T: Copy + Send + Sync>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T> {
    let named = move |text: String| *all.iter().find(|&&one| name(one) == text).expect("clap has checked the name");
    PossibleValuesParser::new(all.iter().map(|&one| name(one))).map(named)
}

impl CameraArgs {
    /// A view of the scene as it is posed now.
    pub fn view(&self, file: &SceneFile) -> Result<View> {
        let camera = match (self.file_camera(file)?, self.eye) {
            (Some(camera), _) => Camera::new(file.scene.aim(camera.node)?, camera.projection),
            (None, Some(eye)) => {
                let target = self.look_at.unwrap_or_else(|| subject(&file.scene).center());
                ensure!(eye != target, "--eye is at the point that it looks at");
                Camera::new(Transform::from_translation(eye).looking_at(target), Projection::degrees(60.0))
            }
            (None, None) => framing_camera(&file.scene, self.size, self.frame_from.unwrap_or(DVec3::ONE.normalize())),
        };
        let mut view = View::new(self.size, camera);
        (view.perspective, view.tile_size, view.debug_view) = (self.perspective, self.tile_size, self.debug_view);
        (view.light_culling, view.occlusion_culling) = (!self.no_light_culling, !self.no_occlusion_culling);
        Ok(view)
    }

    /// The file's camera that was asked for; `None` if the view is to have a camera of its own.
    pub fn file_camera<'a>(&self, file: &'a SceneFile) -> Result<Option<&'a FileCamera>> {
        let Some(wanted) = self.camera.as_deref() else {
            return Ok(file.cameras.first().filter(|_| self.eye.or(self.frame_from).is_none()));
        };
        let names = |camera: &'a FileCamera| [file.scene.name(camera.node), camera.name.as_deref()];
        let found = file.cameras.iter().find(|camera| names(camera).contains(&Some(wanted)));
        found.or_else(|| file.cameras.get(wanted.parse::<usize>().ok()?)).map(Some).with_context(|| {
            let known: Vec<_> =
                file.cameras.iter().filter_map(|camera| names(camera).into_iter().flatten().next()).collect();
            format!(
                "no camera has the name or index {wanted:?}; the scene has {}, with the names {known:?}",
                file.cameras.len()
            )
        })
    }
}

pub fn parse_sides(text: &str, longest: u32) -> Result<[u32; 2], String> {
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
    let size: [u32; 2] = sides.ok_or("expected a width and a height, such as 1280x720")?;
    let fits = size.iter().all(|side| (1..=longest).contains(side));
    fits.then_some(size).ok_or_else(|| format!("each side must be from 1 to {longest}"))
}

fn parse_direction(text: &str) -> Result<DVec3, &'static str> {
    parse_point(text)?.try_normalize().ok_or("a direction cannot be 0,0,0")
}

pub fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let size = parse_sides(text, MAX_SIDE)?;
    (size[0] * size[1] <= MAX_PIXELS).then_some(size).ok_or("the area must be at most that of 8192x8192".into())
}

/// The bounds of what is shown, or a unit box where that has no size.
pub fn subject(scene: &Scene) -> Aabb {
    match scene.bounds() {
        bounds if bounds.is_empty() => Aabb::around(DVec3::ZERO, DVec3::ONE),
        bounds if bounds.radius() < 1e-9 => Aabb::around(bounds.center(), DVec3::ONE),
        bounds => bounds,
    }
}

/// Looks at the middle of the scene from a unit direction, from just far enough to hold all of it.
fn framing_camera(scene: &Scene, [width, height]: [u32; 2], from: DVec3) -> Camera {
    const VERTICAL_FOV: f64 = 40f64.to_radians();
    const MARGIN: f64 = 1.05;
    let bounds = subject(scene);
    let turned = Transform::IDENTITY.looking_at(-from);
    let slopes = DVec2::new(f64::from(width) / f64::from(height), 1.0) * (VERTICAL_FOV / 2.0).tan() / MARGIN;
    let distance_to_hold = |corner: DVec3| {
        let corner = turned.linear.as_dmat3().transpose() * (corner - bounds.center());
        corner.z + (corner.truncate().abs() / slopes).max_element()
    };
    let distance = bounds.corners().into_iter().map(distance_to_hold).fold(bounds.radius() * MARGIN, f64::max);
    let translation = bounds.center() + from * distance;
    let near = (bounds.radius() / 200.0) as f32;
    let projection = Projection::Perspective { vertical_fov: VERTICAL_FOV as f32, near, far: f32::INFINITY };
    Camera::new(Transform { translation, ..turned }, projection)
}
