//! What changed since a reader last looked.
//!
//! Each slot carries the time of its last change, under two levels of "newest below here". Any number of readers
//! find their changes in slot order, and nothing grows while one of them is not reading.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Scene;

const FAN_OUT: usize = 32;

/// The kinds of change. The first five are by node slot, the others by the asset's slot.
#[derive(Clone, Copy)]
pub(crate) enum Change {
    /// The world transform of a node that has an object or a light.
    Moved,
    /// The same of a light, where more than the position changed.
    Turned,
    /// A node's object, or anything that it inherits or uses, apart from its transform.
    Object,
    /// A node's light, or anything that it inherits, apart from its transform.
    Light,
    /// What a node's skin or morph weights come to.
    Pose,
    Mesh,
    Material,
    Texture,
}

/// A moment in one scene's history. The default is before every change of any scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    scene: u64,
    time: u64,
}

impl Cursor {
    /// Whether both cursors come from one scene.
    pub fn same_scene(self, other: Self) -> bool {
        self.scene == other.scene
    }
}

#[derive(Default)]
struct Stamps {
    slots: Vec<u64>,
    blocks: Vec<u64>,
    groups: Vec<u64>,
}

pub(super) struct Changes {
    now: Cursor,
    stamps: [Stamps; 8],
}

impl Default for Changes {
    fn default() -> Self {
        static SCENES: AtomicU64 = AtomicU64::new(1);
        Self { now: Cursor { scene: SCENES.fetch_add(1, Ordering::Relaxed), time: 0 }, stamps: Default::default() }
    }
}

impl Changes {
    #[inline]
    pub fn mark(&mut self, change: Change, slot: u32) {
        let (stamps, slot) = (&mut self.stamps[change as usize], slot as usize);
        let (block, group) = (slot / FAN_OUT, slot / (FAN_OUT * FAN_OUT));
        if group >= stamps.groups.len() {
            stamps.groups.resize(group + 1, 0);
            stamps.blocks.resize((group + 1) * FAN_OUT, 0);
            stamps.slots.resize((group + 1) * FAN_OUT * FAN_OUT, 0);
        }
        self.now.time += 1;
        stamps.slots[slot] = self.now.time;
        stamps.blocks[block] = self.now.time;
        stamps.groups[group] = self.now.time;
    }
}

impl Scene {
    /// The present moment. It equals a later one only if no object, light or asset changed in between.
    pub fn cursor(&self) -> Cursor {
        self.changes.now
    }

    /// The slots that changed after `since`, in order. A slot may by now be empty, or hold a newer item.
    pub(crate) fn changed(&self, change: Change, since: Cursor) -> impl Iterator<Item = u32> + '_ {
        let stamps = &self.changes.stamps[change as usize];
        let time = if since.same_scene(self.cursor()) { since.time } else { 0 };
        let below = |parent: usize| parent * FAN_OUT..(parent + 1) * FAN_OUT;
        (0..stamps.groups.len())
            .filter(move |&group| stamps.groups[group] > time)
            .flat_map(below)
            .filter(move |&block| stamps.blocks[block] > time)
            .flat_map(below)
            .filter(move |&slot| stamps.slots[slot] > time)
            .map(|slot| slot as u32)
    }
}
