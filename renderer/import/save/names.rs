//! Names that pick out one node each, for the keys that refer to nodes.

use std::collections::HashMap;

use crate::scene::{NodeId, Scene, SecondaryKind};

pub(super) struct Names<'a> {
    scene: &'a Scene,
    /// How many of the scene's nodes have each name.
    counts: HashMap<&'a str, usize>,
    renamed: HashMap<NodeId, String>,
    last_number: usize,
}

impl<'a> Names<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let mut names = Self { scene, counts: HashMap::new(), renamed: HashMap::new(), last_number: 0 };
        scene.nodes().filter_map(|node| scene.name(node)).for_each(|name| *names.counts.entry(name).or_default() += 1);
        let listed = scene.lights().flat_map(|(light, _)| scene.listings(light)).map(|(node, _)| node);
        let linked = scene.objects().filter_map(|(_, object)| match object.secondary.as_ref()?.kind {
            SecondaryKind::Portal { exit: node } | SecondaryKind::Widget { camera: node, .. } => Some(node),
            SecondaryKind::Mirror | SecondaryKind::Refraction => None,
        });
        for node in listed.chain(linked).chain(scene.lightmap().map(|lightmap| lightmap.light)) {
            let is_unique = scene.name(node).is_some_and(|name| names.counts[name] == 1);
            if !is_unique && scene.contains(node) && !names.renamed.contains_key(&node) {
                let name = names.fresh(node);
                names.renamed.insert(node, name);
            }
        }
        names
    }

    /// A node that a key refers to has one, unless it was removed.
    pub fn of(&self, node: NodeId) -> Option<&str> {
        self.renamed.get(&node).map(String::as_str).or(self.scene.name(node))
    }

    /// A name that nothing has: that of `node`, and a number.
    pub fn fresh(&mut self, node: NodeId) -> String {
        loop {
            self.last_number += 1;
            let name = format!("{}.{}", self.scene.name(node).unwrap_or("Node"), self.last_number);
            if !self.counts.contains_key(name.as_str()) {
                return name;
            }
        }
    }
}
