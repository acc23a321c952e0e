//! Where the objects that have moved or deformed were when a view last saw them.

use glam::Vec4;

use crate::resident::{Resident, pack_pose, slot_entry};
use crate::scene::{NodeId, Transform};
use crate::shared::PosePlace;

/// A part is None while it has not changed.
pub struct Earlier {
    pub node: NodeId,
    pub world: Option<Transform>,
    pub pose: Option<PosePlace>,
}

#[derive(Default)]
pub struct Journal {
    pub entries: Vec<Earlier>,
    pub poses: Vec<Vec4>,
    /// The scene's, if that has changed.
    pub time: Option<f32>,
    /// By node slot.
    places: Vec<Option<u32>>,
}

impl Journal {
    /// Takes in the last update. Of several changes to an object, the first counts.
    pub fn follow(&mut self, resident: &Resident) {
        self.time = self.time.or(resident.instances.earlier_time);
        for &(node, world) in &resident.instances.moves {
            let place = self.place_of(node);
            self.entries[place].world.get_or_insert(world);
        }
        for (node, pose) in resident.deformed.earlier_poses() {
            let place = self.place_of(node);
            self.entries[place].pose.get_or_insert_with(|| pack_pose(pose, &mut self.poses));
        }
    }

    pub fn clear(&mut self) {
        self.entries.drain(..).for_each(|entry| self.places[entry.node.slot() as usize] = None);
        self.poses.clear();
        self.time = None;
    }

    fn place_of(&mut self, node: NodeId) -> usize {
        let unchanged = || Earlier { node, world: None, pose: None };
        let place = *slot_entry(&mut self.places, node.slot()).get_or_insert_with(|| {
            self.entries.push(unchanged());
            self.entries.len() as u32 - 1
        }) as usize;
        if self.entries[place].node != node {
            self.entries[place] = unchanged();
        }
        place
    }
}
