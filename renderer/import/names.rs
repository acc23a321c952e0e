//! Finds the items of a file that keys and users refer to by name.

use std::collections::BTreeMap;

use super::document::Document;
use super::error::{Result, quote, refuse, shorten};
use super::keys::nearest;
use crate::scene::NodeId;

/// For each name, the index in the file and the handle of each node that has it.
pub(super) struct Names<'a>(BTreeMap<&'a str, Vec<(usize, NodeId)>>);

impl<'a> Names<'a> {
    /// `ids` has an entry for each of the file's nodes, which is empty unless the node is in the scene.
    pub fn new(document: &'a Document, ids: &[Option<NodeId>]) -> Self {
        let mut named = BTreeMap::<_, Vec<_>>::new();
        for (index, (node, id)) in document.nodes.iter().zip(ids).enumerate() {
            if let Some((name, id)) = node.name.as_deref().zip(*id) {
                named.entry(name).or_default().push((index, id));
            }
        }
        Self(named)
    }

    pub fn all(&self, name: &str) -> Result<&[(usize, NodeId)]> {
        let Some(nodes) = self.0.get(name) else {
            let hint = nearest(name, self.0.keys().copied());
            let hint = hint.map(|name| format!("; the nearest name is {}", quote(name))).unwrap_or_default();
            refuse!("no node of the scene is named {}{hint}", quote(name))
        };
        Ok(nodes)
    }

    pub fn one(&self, name: &str) -> Result<(usize, NodeId)> {
        match self.all(name)? {
            [node] => Ok(*node),
            nodes => refuse!("{} nodes are named {}; rename all but one", nodes.len(), quote(name)),
        }
    }
}

/// The index of the one of a file's items that a user gave the name or the index of.
pub(super) fn choose<'a>(kind: &str, names: impl Iterator<Item = Option<&'a str>>, wanted: &str) -> Result<usize> {
    let names = Vec::from_iter(names);
    let named = names.iter().position(|&name| name == Some(wanted));
    let Some(index) = named.or(wanted.parse().ok().filter(|&index| index < names.len())) else {
        let (wanted, count) = (quote(wanted), names.len());
        let names = shorten(&format!("{:?}", Vec::from_iter(names.into_iter().flatten())));
        refuse!("no {kind} has the name or index {wanted}; the file has {count}, with the names {names}")
    };
    Ok(index)
}
