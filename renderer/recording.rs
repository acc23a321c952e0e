//! One view of a frame, stage by stage.

use smallvec::SmallVec;

use crate::census::PendingCensus;
use crate::frustum::Frustum;
use crate::gpu::{Commands, Slice};
use crate::history::History;
use crate::host_objects::HostObjects;
use crate::passes::anti_alias::AntiAlias;
use crate::passes::count::Count;
use crate::passes::cull_instances::Occlusion;
use crate::passes::debug_view::DebugViews;
use crate::passes::gbuffer::{Drawing, ShownPicture};
use crate::passes::meter::Meter;
use crate::passes::motion_vectors::MotionVectors;
use crate::passes::or_made;
use crate::passes::transparents::{BlendedState, Blending};
use crate::renderer::ViewInFlight;
use crate::scene::{NodeId, Scene, Topology};
use crate::shadows::Context;
use crate::shared::*;
use crate::stage::Progress;
use crate::view_state::ViewState;
use crate::{DebugView, Error, Renderer, Stage, View, ViewCounters};

/// A secondary view's picture, for the object that shows it.
pub struct Picture<'a> {
    pub node: NodeId,
    /// It has the exposure of the view that sees it.
    pub view: &'a View,
    /// Where its top left corner is in the view that sees it, in pixels. None lays it on the mesh's first UV set.
    pub corner: Option<[u32; 2]>,
}

/// As `Picture`, with the index of the view's state.
struct KeptPicture {
    node: NodeId,
    index: usize,
    corner: Option<[u32; 2]>,
}

/// The view whose stages are being recorded. Its state is the last of the renderer's.
pub struct Recording {
    /// As it was when it was begun.
    pub view: View,
    pub frustum: Frustum,
    pub progress: Progress,
    /// Whether its lights are culled on another queue, whose results the shadows cannot wait for.
    pub culls_aside: bool,
    uniforms: ViewUniforms,
    uniforms_slice: Slice,
    occlusion: Occlusion,
    mip_bias: i8,
    pictures: SmallVec<[KeptPicture; View::MAX_SECONDARY_VIEWS]>,
    /// Where the device will copy its totals.
    totals: Slice,
    census: Option<PendingCensus>,
    blended_totals: Option<Slice>,
}

fn current(views: &mut [ViewState]) -> (&mut ViewState, &[ViewState]) {
    let (state, others) = views.split_last_mut().expect("a recording has a state");
    (state, others)
}

impl Recording {
    /// Makes the CPU's decisions. `pictures` are those of the view's secondary views, which this frame has rendered.
    pub fn begin(
        renderer: &mut Renderer,
        commands: &mut Commands,
        scene: &Scene,
        view: &View,
        pictures: &[Picture],
    ) -> Result<Self, Error> {
        puffin::profile_function!();
        let frustum = Frustum::new(&view.camera, view.size, view.jitter)?;
        renderer.make_current(view)?;
        let Renderer { settings, device, passes, resident, belt, views, draw_plan, shadows, shadow_cache, .. } =
            renderer;
        let (state, others) = current(views);
        let pictures = pictures.iter().filter_map(|picture| {
            let index = others.iter().position(|state| state.belongs_to(picture.view) && state.rendered.is_some())?;
            Some(KeptPicture { node: picture.node, index, corner: picture.corner })
        });

        draw_plan.plan_view(&resident.instances, view, &frustum);
        shadows.plan(&Context { scene, resident, view, frustum: &frustum, settings }, shadow_cache, state.number)?;
        for topology in resident.instances.batches.blended_topologies() {
            passes.transparents.prepare(state.hdr.shape.format, topology)?;
        }
        if view.air_depth > 0.0 {
            passes.transparents.prepare(state.hdr.shape.format, Topology::Triangles)?;
        }
        passes.shadow.prepare(shadow_cache.shape(), &shadows.redraw)?;
        let (uniforms, occlusion) = state.prepare(commands, belt, scene, resident, view, &frustum)?;
        let census = (settings.count || settings.rank_lights > 0)
            .then(|| PendingCensus::new(belt, scene, resident, shadows, settings.rank_lights))
            .transpose()?;
        state.overdraw.take_if(|_| view.debug_view != Some(DebugView::Overdraw));
        let uniforms = ViewUniforms {
            time: scene.time(),
            global_light_count: shadows.global_lights.len() as u32,
            count: (census.is_some() || view.debug_view == Some(DebugView::LightsPerTile)).into(),
            has_tile_depths: (uniforms.cull_lights != 0 || shadows.has_fleeting()).into(),
            shadow_cells: passes.shadow.cells(),
            shadow_texel: passes.shadow.texel_size(),
            ..uniforms
        };
        commands.bind_image(BIND_MOTION, &resident.assets.placeholder, passes.nearest);
        if let Some(motion) = state.past.prepare(device, view, &frustum)? {
            commands.bind(BIND_MOTION_VIEW, belt.write(&[motion])?);
        }
        let uniforms_slice = belt.write(&[uniforms])?;
        commands.bind(BIND_VIEW, uniforms_slice);
        commands.bind(BIND_GLOBAL_LIGHTS, belt.write(&shadows.global_lights)?);
        commands.bind(BIND_CASCADES, belt.write(&shadows.cascades)?);
        commands.bind(BIND_SHADOWS, belt.write(&shadows.locals)?);
        passes.mark_receivers.prepare(commands, &shadows.cascades)?;
        passes.prefilter_environment.record(device, commands, resident.environment.as_mut())?;
        passes.resolve.prepare(device, resident.resolve_features(view))?;
        passes.resolve.bind_tables(commands, resident);
        Ok(Self {
            view: view.snapshot(),
            frustum,
            progress: Progress::default(),
            culls_aside: false,
            uniforms,
            uniforms_slice,
            occlusion,
            mip_bias: device.bias_samplers(view.mip_bias)?,
            pictures: pictures.collect(),
            totals: belt.write(&[Totals::default()])?,
            census,
            blended_totals: None,
        })
    }

    pub fn record(
        &mut self,
        renderer: &mut Renderer,
        commands: &mut Commands,
        stage: Stage,
        host: HostObjects,
    ) -> Result<(), Error> {
        self.progress.add(stage)?;
        // Views share shadow maps.
        commands.mip_bias = if stage == Stage::Shadows { 0 } else { self.mip_bias };
        match stage {
            Stage::GBuffer => self.gbuffer(renderer, commands, host)?,
            Stage::LightCulling => self.light_culling(renderer, commands),
            Stage::Shadows => self.shadows(renderer, commands, host)?,
            Stage::Resolve => {
                self.resolve(renderer, commands)?;
                self.inspect(renderer, commands)?;
            }
            Stage::Transparents | Stage::Post if self.view.debug_view.is_some() => {}
            Stage::Transparents => self.transparents(renderer, commands)?,
            Stage::Post => self.post(renderer, commands)?,
        }
        Ok(())
    }

    /// What was visible last time, and then what its depth does not hide.
    fn gbuffer(&self, renderer: &mut Renderer, commands: &mut Commands, host: HostObjects) -> Result<(), Error> {
        let Renderer { device, passes, resident, belt, views, draw_plan: plan, .. } = renderer;
        let (state, others) = current(views);
        let pictures = &|node| {
            let &KeptPicture { index, corner, .. } = self.pictures.iter().find(|picture| picture.node == node)?;
            Some(ShownPicture { image: &others[index].hdr, corner })
        };
        passes.cull_instances.prepare(commands, belt, plan)?;
        for phase in [PHASE_EARLY, PHASE_LATE].into_iter().take(if self.occlusion == Occlusion::Off { 1 } else { 2 }) {
            if phase == PHASE_LATE {
                passes.depth_pyramid.record(commands, &state.pyramid_levels);
            }
            passes.cull_instances.record(commands, plan, phase, self.occlusion);
            let (culled, frustum) = (&passes.cull_instances, &self.frustum);
            let drawing = Drawing { resident, plan, culled, frustum, phase, size: self.view.size, pictures, host };
            passes.gbuffer.record(commands, &mut state.gbuffer, &drawing)?;
            if self.view.debug_view == Some(DebugView::Overdraw) {
                let pass = or_made(&mut passes.debug_views, || DebugViews::new(device))?;
                pass.record_overdraw(commands, &mut state.overdraw, self.view.target_size(), &drawing)?;
            }
        }
        if let Some(census) = &self.census {
            let pass = or_made(&mut passes.count, || Count::new(device))?;
            pass.record_instances(commands, census.result, plan.jobs.len() as u32, self.occlusion != Occlusion::Off)?;
        }
        Ok(())
    }

    fn light_culling(&self, Renderer { passes, views, .. }: &mut Renderer, commands: &mut Commands) {
        let (state, _) = current(views);
        if self.uniforms.has_tile_depths != 0 {
            passes.cull_lights.record_tile_depths(commands, &state.light_lists, 0);
        }
        passes.cull_lights.record(commands, &state.light_lists, &state.counters, &self.uniforms, self.view.tile_size);
    }

    fn shadows(&self, renderer: &mut Renderer, commands: &mut Commands, host: HostObjects) -> Result<(), Error> {
        let is_all_opaque = !self.has_transparents(renderer);
        let Renderer { passes, resident, belt, views, shadows, .. } = renderer;
        if shadows.has_fleeting() {
            let knows_receivers = self.progress.has(Stage::LightCulling) && !self.culls_aside && is_all_opaque;
            passes.mark_receivers.record(commands, knows_receivers.then_some(&current(views).0.light_lists.levels));
        }
        if !shadows.redraw.plan.jobs.is_empty() {
            passes.cull_instances.prepare(commands, belt, &shadows.redraw.plan)?;
            passes.cull_instances.record(commands, &shadows.redraw.plan, PHASE_SHADOW, Occlusion::Off);
        }
        passes.shadow.record(commands, belt, resident, &shadows.redraw, &passes.cull_instances, host)
    }

    fn resolve(&self, renderer: &mut Renderer, commands: &mut Commands) -> Result<(), Error> {
        let Renderer { device, passes, resident, belt, views, .. } = renderer;
        let (state, _) = current(views);
        if let History { motion: Some(image), present: Some(present), journal, .. } = &mut state.past {
            let pass = or_made(&mut passes.motion_vectors, || MotionVectors::new(device, passes.nearest))?;
            present.blended_moves |=
                pass.record(commands, belt, resident, (&self.view, &self.frustum), journal, image)?;
        }
        let features = resident.resolve_features(&self.view);
        passes.resolve.record(commands, &state.hdr, &state.counters, &self.uniforms, features);
        state.rendered = Some((commands.view, self.uniforms_slice));
        Ok(())
    }

    /// Counts and shows what the resolve has read, if that is asked for.
    fn inspect(&self, renderer: &mut Renderer, commands: &mut Commands) -> Result<(), Error> {
        let Renderer { device, passes, resident, belt, views, shadows, shadow_cache, .. } = renderer;
        if let Some((census, pass)) = self.census.as_ref().zip(passes.count.as_ref()) {
            pass.record_lights(commands, census.result, &self.uniforms, census.ranks_lights());
        }
        let Some(shown) = self.view.debug_view else { return Ok(()) };
        let images = [&current(views).0.hdr, &resident.assets.placeholder];
        let pass = or_made(&mut passes.debug_views, || DebugViews::new(device))?;
        pass.record(commands, belt, shown, images, self.view.size, (shadows, shadow_cache))
    }

    fn has_transparents(&self, renderer: &Renderer) -> bool {
        !renderer.draw_plan.blended.is_empty() || self.view.air_depth > 0.0
    }

    /// Leaves their light lists bound, for the host.
    fn transparents(&mut self, renderer: &mut Renderer, commands: &mut Commands) -> Result<(), Error> {
        if !self.has_transparents(renderer) {
            return Ok(());
        }
        let Renderer { device, passes, resident, belt, views, draw_plan, .. } = renderer;
        let (state, _) = current(views);
        let (draws, depth, mirrored) = (&draw_plan.blended, &state.gbuffer.depth, self.frustum.mirrored);
        let blending = Blending { resident, draws, depth, size: self.view.size, mirrored };
        if self.uniforms.cull_lights != 0 {
            let own = or_made(&mut state.blended, || BlendedState::new(device, state.hdr.shape.size))?;
            let mut uniforms = self.uniforms;
            commands.begin_transfers();
            own.light_lists.prepare(commands, uniforms.light_count, &mut uniforms)?;
            own.counters.start(commands);
            commands.bind(BIND_VIEW, belt.write(&[ViewUniforms { has_planes: 0, ..uniforms }])?);
            passes.transparents.record_depths(commands, &blending, own, self.view.air_depth.min(1e9));
            passes.cull_lights.record_tile_depths(commands, &own.light_lists, 1);
            passes.cull_lights.record(commands, &own.light_lists, &own.counters, &uniforms, self.view.tile_size);
            commands.begin_transfers();
            commands.copy(own.counters.totals(), *self.blended_totals.insert(belt.write(&[Totals::default()])?));
        }
        passes.transparents.record(commands, &blending, &state.hdr, resident.resolve_features(&self.view));
        Ok(())
    }

    fn post(&self, renderer: &mut Renderer, commands: &mut Commands) -> Result<(), Error> {
        let Renderer { device, passes, belt, views, .. } = renderer;
        let (ViewState { past, hdr, .. }, view) = (current(views).0, &self.view);
        let has_past_exposure = past.has_past_exposure(view);
        let Some(present) = &mut past.present else { return Ok(()) };
        commands.bind_image(BIND_HDR, hdr, passes.nearest);
        if let Some((options, state)) = view.auto_exposure.as_ref().zip(past.meter.as_ref()) {
            let reading = *present.reading.insert(belt.write(&[Metered::default()])?);
            let pass = or_made(&mut passes.meter, || Meter::new(device))?;
            pass.record(commands, state, (options, view.size.into()), has_past_exposure, reading);
        }
        if let Some(images) = &past.accumulation {
            present.is_accumulated = true;
            let take = *present;
            commands.bind_image(BIND_EXPOSURE, past.exposure().unwrap_or(hdr), passes.nearest);
            let pass = or_made(&mut passes.anti_alias, || AntiAlias::new(device, passes.nearest))?;
            pass.record(commands, images, view.size, &take);
        }
        Ok(())
    }

    /// Has the device copy out its counters.
    pub fn end(self, renderer: &mut Renderer, commands: &mut Commands) -> ViewInFlight {
        let (state, _) = current(&mut renderer.views);
        // Those of blended surfaces may be bound.
        commands.bind(BIND_VIEW, self.uniforms_slice);
        state.light_lists.bind(commands);
        state.counters.bind(commands);
        commands.begin_transfers();
        commands.copy(state.counters.totals(), self.totals);
        let mut counters = ViewCounters {
            pixels: self.uniforms.size.as_u64vec2().element_product(),
            lights_in_scene: renderer.resident.lights.groups.light_count(),
            global_lights: renderer.shadows.global_nodes.len() as u32,
            ..Default::default()
        };
        if self.progress.has(Stage::Shadows) {
            counters.shadow_texels_redrawn = renderer.shadows.redraw.texels;
            counters.shadow_causes = renderer.shadows.redraw.causes;
            counters.shadow_faces_drawn = renderer.shadows.redraw.faces;
        } else {
            // It had counted on the redraw.
            renderer.shadow_cache.clear();
        }
        ViewInFlight {
            number: state.number,
            counters,
            census: self.census,
            totals: self.totals,
            blended_totals: self.blended_totals,
        }
    }
}

impl Renderer {
    /// Finds, makes or remakes a view's state, and puts it last, so that the others can be read while it is written.
    fn make_current(&mut self, view: &View) -> Result<(), Error> {
        let Self { views, views_made, device, .. } = self;
        let Some(index) = views.iter().position(|state| state.belongs_to(view)) else {
            *views_made += 1;
            views.push(ViewState::new(device, view, *views_made)?);
            return Ok(());
        };
        if !views[index].fits(view) {
            let mut new = ViewState::new(device, view, views[index].number)?;
            new.past = std::mem::take(&mut views[index].past);
            views[index] = new;
        }
        let last = views.len() - 1;
        views.swap(index, last);
        Ok(())
    }
}
