//! Which lines of sight the scene's casters block.

use glam::{DVec3, Vec2};
use obvhs::bvh2::node::Bvh2Node;

use super::fan::{Fan, Lines, each, walk};
use super::triangles::Sight;
use super::{Probe, Queries, TriangleTree};
use crate::scene::{Material, Mesh, Part, Scene, Texture, TextureRef, Wrap};

impl Queries<'_> {
    /// Those of `lines` that are blocked. Each runs from `start` along its span, to a light with that caster mask.
    pub(super) fn blocked(
        &self,
        start: DVec3,
        spans: &[DVec3],
        caster_masks: &[u32],
        lines: Lines,
        probe: &Probe,
    ) -> Lines {
        let sight = Sight { start, spans, tolerance: probe.tolerance, fan: Fan::new(start, spans, lines) };
        let in_object = |leaf: &Bvh2Node, lines: Lines| {
            let Some(object) = self.index.object(leaf.first_index).filter(|object| probe.filter.takes_caster(object))
            else {
                return 0;
            };
            if probe.owner.is_some_and(|owner| self.scene.ancestry(object.node).any(|node| node == owner)) {
                return 0;
            }
            let passing = each(lines).filter(|&line| caster_masks[line] & object.flags.visibility == 0);
            let lines = passing.fold(lines, |lines, line| lines & !(1 << line));
            let parts = self.scene.object(object.node).into_iter().flat_map(|object| &object.parts);
            parts.enumerate().filter(|(_, part)| self.scene.mesh(part.mesh).is_some()).fold(0, |blocked, (i, part)| {
                let Some(at_rest) = self.index.triangle_tree(part.mesh) else { return blocked };
                let posed =
                    || TriangleTree::new(self.scene.posed_mesh(object.node, part.mesh).unwrap_or(at_rest.mesh.clone()));
                let own = object.posed.get(i).filter(|_| at_rest.mesh.rig.is_some());
                let tree = own.map_or(at_rest, |tree| tree.get_or_init(posed));
                let is_solid = |vertices, weights| is_solid(self.scene, part, &tree.mesh, vertices, weights);
                blocked | tree.blocked(&object.world, &sight, lines & !blocked, is_solid)
            })
        };
        walk(&self.index.object_tree.bvh.nodes, lines, |bounds, lines| sight.fan.crossing(bounds, lines), in_object)
    }
}

/// False in a hole of a cut-out material and in glass, which light passes as it does in shadow maps.
fn is_solid(scene: &Scene, part: &Part, mesh: &Mesh, vertices: [u32; 3], weights: DVec3) -> bool {
    let material = scene.material(part.material).unwrap_or(&Material::DEFAULT);
    let Some(cutoff) = material.alpha_mode.cutoff().filter(|_| material.casts_shadows()) else {
        return material.casts_shadows();
    };
    let (vertices, weights) = (vertices.map(|vertex| vertex as usize), weights.as_vec3());
    let mut alpha = material.base_color.w;
    if mesh.has_colors {
        alpha *= weights.dot(vertices.map(|vertex| f32::from(mesh.detail[vertex].color[3]) / 65535.0).into());
    }
    if let Some((used, texture)) =
        material.base_color_texture.as_ref().and_then(|used| Some((used, scene.texture(used.texture)?)))
    {
        let uv = |vertex: usize| if used.uv_set == 0 { mesh.surface[vertex].uv } else { mesh.detail[vertex].second_uv };
        alpha *= nearest_alpha(texture, used, (0..3).map(|corner| uv(vertices[corner]) * weights[corner]).sum());
    }
    alpha >= cutoff
}

fn nearest_alpha(texture: &Texture, used: &TextureRef, uv: Vec2) -> f32 {
    let (uv, size) = (used.transform.transform_point2(uv), texture.size(0));
    let [x, y] = [0, 1].map(|axis| {
        let wrapped = match used.sampler.wrap[axis] {
            Wrap::Repeat => uv[axis].rem_euclid(1.0),
            Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
            Wrap::Clamp => uv[axis],
        };
        ((wrapped * size[axis] as f32) as u32).min(size[axis] - 1)
    });
    f32::from(texture.texel([x, y])[3]) / 255.0
}
