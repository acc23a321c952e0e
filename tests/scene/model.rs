//! Random edits, against a model that works everything out from scratch.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use lucerna::glam::{DAffine3, DVec3, Quat, Vec3};
use lucerna::scene::{ExclusionMask, Light, LightKind, Listing, NodeId, Scene, SceneError, Transform};

#[derive(Default)]
struct Node {
    parent: Option<NodeId>,
    local: Transform,
    hidden: bool,
    detached: bool,
    exclusion: ExclusionMask,
    /// A light's lists. Removed nodes stay on them, as they keep a scope from being empty.
    lists: Option<BTreeMap<NodeId, Listing>>,
}

#[derive(Default)]
struct Model(BTreeMap<NodeId, Node>);

impl Model {
    fn ancestry(&self, node: NodeId) -> Vec<NodeId> {
        std::iter::successors(Some(node), |node| self.0[node].parent).collect()
    }

    fn edit(&mut self, scene: &mut Scene, rng: &mut Rng) {
        let local =
            Transform::from_trs(DVec3::X * rng.f64(), Quat::from_rotation_z(rng.f32()), Vec3::new(1.1, 0.9, -1.0));
        let [id, other] = [(); 2].map(|()| rng.choice(self.0.keys()).copied());
        let Some((id, other)) = id.zip(other).filter(|_| rng.usize(..40) < 30 + self.0.len() / 3) else {
            self.0.insert(scene.add_node(id, local).unwrap(), Node { parent: id, local, ..Node::default() });
            return;
        };
        let is_cycle = self.ancestry(other).contains(&id);
        let node = self.0.get_mut(&id).unwrap();
        match rng.u8(..24) {
            0..3 if is_cycle => {
                assert_eq!(scene.attach(id, Some(other)), Err(SceneError::Cycle { node: id, parent: other }))
            }
            choice @ 0..5 => {
                (node.parent, node.detached) = ((choice < 3).then_some(other), choice == 4);
                if node.detached { scene.detach(id) } else { scene.attach(id, node.parent) }.unwrap();
            }
            5 => {
                node.local = local;
                scene.set_transform(id, local).unwrap();
            }
            6 | 7 => {
                node.hidden = rng.u8(..3) == 0;
                scene.set_visible(id, !node.hidden).unwrap();
            }
            8 => {
                node.exclusion =
                    rng.choice([ExclusionMask::NONE, ExclusionMask::PORTAL, ExclusionMask::PRIMARY.shadows()]).unwrap();
                scene.set_exclusion(id, node.exclusion).unwrap();
            }
            9..12 => {
                node.lists.get_or_insert_default();
                scene.set_light(id, Light::new(LightKind::Point)).unwrap();
            }
            12 => assert_eq!(scene.remove_light(id).unwrap().is_some(), node.lists.take().is_some()),
            13 => assert_eq!(scene.clear_scope(id).is_ok(), node.lists.as_mut().map(BTreeMap::clear).is_some()),
            14 => {
                let gone: Vec<NodeId> =
                    self.0.keys().copied().filter(|&node| self.ancestry(node).contains(&id)).collect();
                self.0.retain(|node, _| !gone.contains(node));
                scene.remove_node(id).unwrap();
            }
            _ => {
                let listing = rng.choice([None, Some(Listing::Scope), Some(Listing::Exclusion)]).unwrap();
                let result = scene.set_listing(id, other, listing);
                let Some(lists) = &mut node.lists else { return assert_eq!(result, Err(SceneError::NoLight(id))) };
                lists.remove(&other);
                lists.extend(listing.map(|listing| (other, listing)));
            }
        }
    }

    /// Returns how many pairs of a light and a node were out of scope.
    fn check(&self, scene: &Scene) -> usize {
        assert_eq!(scene.nodes().collect::<BTreeSet<_>>(), self.0.keys().copied().collect());
        let mut unlit = 0;
        for (&id, node) in &self.0 {
            let ancestry = self.ancestry(id);
            let line = || ancestry.iter().map(|id| &self.0[id]);
            assert_eq!(scene.ancestry(id).collect::<Vec<_>>(), ancestry);
            let children = self.0.iter().filter(|(_, child)| child.parent == Some(id)).map(|(&child, _)| child);
            assert_eq!(scene.children(id).collect::<BTreeSet<_>>(), children.collect());
            let world = line().fold(DAffine3::IDENTITY, |below, node| DAffine3::from(node.local) * below);
            assert!(DAffine3::from(scene.world_transform(id).unwrap()).abs_diff_eq(world, 1e-4));
            assert_eq!(scene.is_attached(id), line().all(|node| !node.detached));
            assert_eq!(scene.is_shown(id), line().all(|node| !node.detached && !node.hidden));
            assert_eq!((scene.visible(id), scene.exclusion(id)), (Ok(!node.hidden), Ok(node.exclusion)));
            assert_eq!(
                scene.inherited_exclusion(id),
                Ok(line().fold(ExclusionMask::NONE, |all, node| all | node.exclusion))
            );
            for (&light, lists) in self.0.iter().filter_map(|(light, node)| Some((light, node.lists.as_ref()?))) {
                let lit = match ancestry.iter().find_map(|node| lists.get(node)) {
                    Some(&listing) => listing == Listing::Scope,
                    None => lists.values().all(|&listing| listing == Listing::Exclusion),
                };
                assert_eq!(scene.in_scope(light, id), lit);
                assert_eq!(
                    scene.listings(light).find(|listed| listed.0 == id).map(|listed| listed.1),
                    lists.get(&id).copied()
                );
                unlit += usize::from(!lit);
            }
        }
        unlit
    }
}

#[test]
fn transforms_inheritance_and_scopes_follow_any_edits() {
    for seed in 0..8 {
        let (rng, mut scene, mut model) = (&mut Rng::with_seed(seed), Scene::new(), Model::default());
        let mut unlit = 0;
        for _ in 0..1500 {
            model.edit(&mut scene, rng);
            unlit += model.check(&scene);
        }
        assert!(unlit > 10_000, "{unlit}");
    }
}
