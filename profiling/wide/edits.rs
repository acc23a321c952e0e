//! The CPU time of changes to a scene, up to their recorded upload.

use anyhow::Result;
use lucerna::glam::DVec3;
use lucerna::scene::{Listing, NodeId, Transform};

use crate::town::Town;
use crate::{Case, median, timed};

const SIZES: [usize; 2] = [10_000, 100_000];
const MANY: [usize; 2] = [100_000, 1_000_000];

pub const CASES: &[Case] = &[
    Case { name: "CPU: create objects", sizes: SIZES, time: |count| come_and_go(count, Town::add_blocks, true) },
    Case { name: "CPU: remove objects", sizes: SIZES, time: |count| come_and_go(count, Town::add_blocks, false) },
    Case { name: "CPU: create lights", sizes: SIZES, time: |count| come_and_go(count, Town::add_lamps, true) },
    Case { name: "CPU: remove lights", sizes: SIZES, time: |count| come_and_go(count, Town::add_lamps, false) },
    Case { name: "CPU: move objects", sizes: SIZES, time: |count| move_all(count, Town::add_blocks) },
    Case { name: "CPU: move lights", sizes: MANY, time: |count| move_all(count, Town::add_lamps) },
    Case { name: "CPU: re-parent objects", sizes: SIZES, time: reparent },
    Case { name: "CPU: edit one scope for each light", sizes: SIZES, time: |count| edit_scopes(count, count) },
    Case { name: "CPU: edit ten scopes, among lights", sizes: SIZES, time: |count| edit_scopes(count, 10) },
    Case { name: "CPU: record a still frame of objects", sizes: SIZES, time: record_still },
];

type Add = fn(&mut Town, usize, DVec3) -> Result<Vec<NodeId>>;

fn come_and_go(count: usize, add: Add, time_coming: bool) -> Result<f64> {
    let (mut town, mut nodes) = (Town::new(0)?, Vec::new());
    median(|_| {
        let coming = town.time_change(|town| add(town, count, DVec3::ZERO).map(|added| nodes = added))?;
        let going = town.time_change(|town| Ok(nodes.iter().try_for_each(|&node| town.scene.remove_node(node))?))?;
        Ok(if time_coming { coming } else { going })
    })
}

fn move_all(count: usize, add: Add) -> Result<f64> {
    let mut town = Town::new(0)?;
    let nodes = add(&mut town, count, DVec3::ZERO)?;
    let at_rest = |node| Ok((node, town.scene.transform(node)?.translation));
    let mut moves = nodes.into_iter().map(at_rest).collect::<Result<Vec<_>>>()?;
    median(|_| {
        moves.iter_mut().for_each(|(_, translation)| translation.x += 0.01);
        town.time_change(|town| Ok(town.scene.set_translations(&moves)?))
    })
}

fn reparent(count: usize) -> Result<f64> {
    let mut town = Town::new(0)?;
    let nodes = town.add_blocks(count, DVec3::ZERO)?;
    median(|round| {
        let parent = town.scene.add_node(None, Transform::at(round.into(), 0.0, 0.0))?;
        town.time_change(|town| Ok(nodes.iter().try_for_each(|&node| town.scene.attach(node, Some(parent)))?))
    })
}

/// Each of `count` lights is scoped to its own block, and `edited` of them change their list.
fn edit_scopes(count: usize, edited: usize) -> Result<f64> {
    let mut town = Town::new(0)?;
    let (lamps, blocks) = (town.add_lamps(count, DVec3::ZERO)?, town.add_blocks(count, DVec3::ZERO)?);
    let pairs = || lamps.iter().zip(&blocks);
    pairs().try_for_each(|(&lamp, &block)| town.scene.add_to_scope(lamp, block))?;
    median(|round| {
        let listing = (round % 2 == 1).then_some(Listing::Scope);
        town.time_change(|town| {
            Ok(pairs().take(edited).try_for_each(|(&lamp, &block)| town.scene.set_listing(lamp, block, listing))?)
        })
    })
}

fn record_still(count: usize) -> Result<f64> {
    let mut town = Town::new(count)?;
    town.add_sun()?;
    town.view.size = [64, 36];
    median(|_| {
        town.headless.wait()?;
        timed(|| Ok(town.headless.submit(&town.scene, &mut town.view)?))
    })
}
