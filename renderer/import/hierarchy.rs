//! Checks that a file's nodes form trees, and finds those of its default scene. Nothing here recurses.

use super::document::{self, Document, Whole};
use super::error::{Fault, Item, Result, ensure, refuse, within};

pub(super) struct Hierarchy<'a> {
    /// The default scene. A file with no scenes shows all its nodes.
    pub scene: Option<(Item<'a>, &'a document::Scene<'a>)>,
    /// The scene's nodes, parents before their children.
    pub order: Vec<Whole>,
    /// For each of the file's nodes.
    pub parents: Vec<Option<Whole>>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(document: &'a Document<'a>) -> Result<Self> {
        let parents = parents(document)?;
        let roots = (0..).map(Whole).zip(&parents).filter(|(_, parent)| parent.is_none());
        let everything = with_descendants(document, roots.map(|(node, _)| node).collect());
        if everything.len() < parents.len() {
            return Err(cycle(document, &parents, &everything));
        }
        let Some(index) = document.scene.or((!document.scenes.is_empty()).then_some(Whole(0))) else {
            return Ok(Self { scene: None, order: everything, parents });
        };
        let scene = index.of(&document.scenes, "scene")?;
        let item = Item("scene", index.get(), scene.name.as_deref());
        let mut roots = scene.nodes.clone();
        roots.sort_unstable_by_key(|root| root.0);
        roots.dedup();
        within(item, || {
            for root in &roots {
                let is_root = root.of(&parents, "node")?.is_none();
                ensure!(is_root, "it lists {} as a root, though that has a parent", document.node_item(root.get()));
            }
            Ok(())
        })?;
        Ok(Self { scene: Some((item, scene)), order: with_descendants(document, roots), parents })
    }
}

fn parents(document: &Document) -> Result<Vec<Option<Whole>>> {
    let mut parents = vec![None; document.nodes.len()];
    for (index, node) in document.nodes.iter().enumerate() {
        within(document.node_item(index), || {
            for child in node.children.iter() {
                if let Some(other) = child.of(&parents, "node")? {
                    let [child, other] = [child, other].map(|node: &Whole| document.node_item(node.get()));
                    refuse!("its child, {child}, is already a child of {other}, which makes a cycle or two parents");
                }
                parents[child.get()] = Some(Whole(index as u32));
            }
            Ok(())
        })?;
    }
    Ok(parents)
}

fn with_descendants(document: &Document, mut nodes: Vec<Whole>) -> Vec<Whole> {
    let mut next = 0;
    while let Some(node) = nodes.get(next) {
        nodes.extend_from_slice(&document.nodes[node.get()].children);
        next += 1;
    }
    nodes
}

/// Names a node on a cycle, given the nodes that have a root above them.
fn cycle(document: &Document, parents: &[Option<Whole>], rooted: &[Whole]) -> Fault {
    let mut is_rooted = vec![false; parents.len()];
    rooted.iter().for_each(|node| is_rooted[node.get()] = true);
    // From any other node, climbing as many steps as there are nodes ends on the cycle.
    let start = is_rooted.iter().position(|rooted| !rooted);
    let on_cycle = std::iter::successors(start, |&node| parents[node].map(Whole::get)).nth(parents.len());
    Fault::new("it is its own ancestor: the nodes form a cycle").at(document.node_item(on_cycle.unwrap_or(0)))
}
