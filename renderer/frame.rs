//! A frame, from top to bottom.

use crate::frustum::Frustum;
use crate::gpu::Commands;
use crate::passes::cull_instances::Occlusion;
use crate::passes::gbuffer::{Drawing, ShownPicture};
use crate::renderer::{InFlight, ViewInFlight};
use crate::scene::{NodeId, Scene};
use crate::shadows::Context;
use crate::shared::*;
use crate::view_state::ViewState;
use crate::{Error, FrameId, Renderer, Target, View, ViewCounters};

/// A frame that is being recorded. End it with [`finish`](Self::finish) and submit it, or drop it to abandon it.
///
/// After an abandoned frame, the next one makes its uploads and redraws its shadows. After an error, drop the frame.
pub struct Frame<'a> {
    pub(crate) renderer: &'a mut Renderer,
    pub(crate) scene: &'a Scene,
    /// None once it has ended.
    commands: Option<Commands>,
    views: Vec<ViewInFlight>,
}

/// A secondary view's picture, for the object that shows it.
pub(crate) struct Picture<'a> {
    pub node: NodeId,
    /// It has the exposure of the view that sees it.
    pub view: &'a View,
    /// Where its top left corner is in the view that sees it, in pixels. None lays it on the mesh's first UV set.
    pub corner: Option<[u32; 2]>,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(
        renderer: &'a mut Renderer,
        scene: &'a Scene,
        commands: Commands,
        views: Vec<ViewInFlight>,
    ) -> Self {
        Self { renderer, scene, commands: Some(commands), views }
    }

    /// Renders one view. `pictures` are those of its secondary views, which this frame has rendered already.
    pub(crate) fn render_alone(&mut self, view: &View, pictures: &[Picture]) -> Result<(), Error> {
        puffin::profile_function!();
        if view.size.contains(&0) {
            return Ok(());
        }
        let frustum = &Frustum::new(&view.camera, view.size, view.jitter)?;
        let index = self.state_of(view)?;
        let Some(commands) = &mut self.commands else { return Ok(()) };
        let Renderer { settings, passes, resident, belt, views, draw_plan: plan, shadows, shadow_cache, .. } =
            self.renderer;
        // Last in the list, so that the others' pictures can be read while it is written.
        let last = views.len() - 1;
        views.swap(index, last);
        let Some((state, others)) = views.split_last_mut() else { return Ok(()) };
        let pictures = &|node| {
            let picture = pictures.iter().find(|picture| picture.node == node)?;
            let state = others.iter().find(|state| state.belongs_to(picture.view) && state.rendered.is_some())?;
            Some(ShownPicture { image: &state.hdr, corner: picture.corner })
        };
        commands.view = self.views.len();

        // What the CPU decides.
        plan.plan_view(&resident.instances, view, frustum);
        shadows.plan(&Context { scene: self.scene, resident, view, frustum, settings }, shadow_cache, state.number)?;
        passes.shadow.prepare(shadow_cache.shape(), &shadows.redraw)?;
        let (uniforms, occlusion) = state.prepare(commands, belt, self.scene, resident, view, frustum)?;
        let uniforms = ViewUniforms {
            global_light_count: shadows.global_lights.len() as u32,
            count: settings.count.into(),
            has_tile_depths: (uniforms.cull_lights != 0 || shadows.has_fleeting()).into(),
            shadow_cells: passes.shadow.cells(),
            shadow_texel: passes.shadow.texel_size(),
            ..uniforms
        };
        let uniforms_slice = belt.write(&[uniforms])?;
        commands.bind(BIND_VIEW, uniforms_slice);
        commands.bind(BIND_GLOBAL_LIGHTS, belt.write(&shadows.global_lights)?);
        commands.bind(BIND_CASCADES, belt.write(&shadows.cascades)?);
        commands.bind(BIND_SHADOWS, belt.write(&shadows.locals)?);

        passes.mark_receivers.prepare(commands, &shadows.cascades)?;

        // What was visible last time, and then what its depth does not hide.
        passes.cull_instances.prepare(commands, belt, plan)?;
        for phase in [PHASE_EARLY, PHASE_LATE].into_iter().take(if occlusion == Occlusion::Off { 1 } else { 2 }) {
            if phase == PHASE_LATE {
                passes.depth_pyramid.record(commands, &state.pyramid_levels);
            }
            passes.cull_instances.record(commands, plan, phase, occlusion);
            let drawing =
                Drawing { resident, plan, culled: &passes.cull_instances, mirrored: frustum.mirrored, phase, pictures };
            passes.gbuffer.record(commands, &mut state.gbuffer, &drawing)?;
        }

        if uniforms.has_tile_depths != 0 {
            passes.cull_lights.record_tile_depths(commands, &state.light_lists);
        }
        passes.cull_lights.record(commands, &state.light_lists, &state.counters, &uniforms);

        if shadows.has_fleeting() {
            passes.mark_receivers.record(commands, &state.light_lists.levels);
        }
        if !shadows.redraw.plan.jobs.is_empty() {
            passes.cull_instances.prepare(commands, belt, &shadows.redraw.plan)?;
            passes.cull_instances.record(commands, &shadows.redraw.plan, PHASE_SHADOW, Occlusion::Off);
        }
        passes.shadow.record(commands, belt, resident, &shadows.redraw, &passes.cull_instances)?;

        passes.resolve.bind_lightmap(commands, &resident.assets);
        passes.resolve.record(commands, &state.hdr, &state.counters, &uniforms, resident.resolve_features(view));

        let totals = belt.write(&[Totals::default()])?;
        commands.begin_transfers();
        commands.copy(state.counters.totals(), totals);
        state.rendered = Some((self.views.len(), uniforms_slice));
        let counters = ViewCounters {
            pixels: uniforms.size.as_u64vec2().element_product(),
            shadow_texels_redrawn: shadows.redraw.texels,
            shadow_faces_drawn: shadows.redraw.faces,
            ..Default::default()
        };
        self.views.push(ViewInFlight { number: state.number, counters, totals });
        Ok(())
    }

    /// Tone-maps a view that this frame has rendered into the host's image.
    ///
    /// # Safety
    ///
    /// The target is as its fields say, has room for the view at its offset, and lives until the frame has retired.
    #[allow(unsafe_code, reason = "takes the host's handles")]
    pub unsafe fn output(&mut self, view: &View, target: &Target) -> Result<(), Error> {
        let Some(commands) = self.commands.as_mut().filter(|_| !view.size.contains(&0)) else { return Ok(()) };
        let state = self.renderer.views.iter().find(|state| state.belongs_to(view)).ok_or(Error::NotRendered)?;
        let (index, uniforms) = state.rendered.ok_or(Error::NotRendered)?;
        commands.view = index;
        commands.bind(BIND_VIEW, uniforms);
        self.renderer.passes.output.record(commands, &self.renderer.resident, view, &state.hdr, target)
    }

    /// Whether meshes or textures still wait for the upload budget, so that this frame's views would lack objects.
    pub fn is_loading(&self) -> bool {
        self.renderer.is_loading()
    }

    /// The bytes of the scene that this frame copies to the device.
    pub fn bytes_uploaded(&self) -> u64 {
        self.renderer.uploads.bytes()
    }

    /// Ends the frame, which the host must now submit.
    pub fn finish(mut self) -> FrameId {
        let renderer = &mut *self.renderer;
        let (id, bytes_uploaded) = (FrameId(renderer.device.frame()), renderer.uploads.bytes());
        if let Some(commands) = self.commands.take() {
            renderer.in_flight.push_back(InFlight {
                id,
                timers: commands.finish(),
                views: std::mem::take(&mut self.views),
                bytes_uploaded,
            });
        }
        renderer.uploads.submitted();
        renderer.startup_uploads = None;
        renderer.device.advance_frame();
        id
    }

    /// Finds, makes or remakes what the renderer keeps for a view.
    fn state_of(&mut self, view: &View) -> Result<usize, Error> {
        let Renderer { views, views_made, device, .. } = self.renderer;
        let Some(index) = views.iter().position(|state| state.belongs_to(view)) else {
            *views_made += 1;
            views.push(ViewState::new(device, view, *views_made)?);
            return Ok(views.len() - 1);
        };
        if !views[index].fits(view) {
            views[index] = ViewState::new(device, view, views[index].number)?;
        }
        Ok(index)
    }
}

impl Drop for Frame<'_> {
    /// An abandoned frame passes its number on to the next one, so all that it holds lives until that retires.
    fn drop(&mut self) {
        let Some(commands) = self.commands.take() else { return };
        self.views.clear();
        self.renderer.spare.push((commands.abandon(), std::mem::take(&mut self.views)));
        self.renderer.belt.rewind();
        // With the atlas's shape, which may be what the device could not allocate.
        self.renderer.shadow_cache = Default::default();
        self.renderer.passes.shadow.abandon();
        self.renderer.views.iter_mut().for_each(|state| state.has_history = false);
    }
}
