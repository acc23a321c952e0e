//! Reads a primitive's joints, weights and morph targets.

use glam::Vec4;

use super::document::{self, Attributes};
use super::error::{Item, Result, ensure, refuse, within};
use super::vertices::Vertices;
use crate::scene::{Influences, MorphTarget, RigData};

pub(super) fn read(vertices: &Vertices, targets: &[document::MorphTarget]) -> Result<RigData> {
    let targets = targets.iter().enumerate().map(|(index, target)| {
        within(Item("target", index, None), || {
            Ok(MorphTarget {
                positions: vertices.plain("POSITION", target.position, 3..=3)?,
                normals: vertices.plain("NORMAL", target.normal, 3..=3)?,
                tangents: vertices.plain("TANGENT", target.tangent, 3..=4)?,
            })
        })
    });
    Ok(RigData {
        targets: targets.collect::<Result<_>>()?,
        influences: [influences(vertices, 0)?, influences(vertices, 1)?],
    })
}

fn influences(vertices: &Vertices, set: usize) -> Result<Vec<Influences>> {
    let [joints, weights] = ["JOINTS", "WEIGHTS"].map(|name| format!("{name}_{set}"));
    let numbers: Vec<Vec4> = vertices.read(&joints, |of: &Attributes| [of.joints_0, of.joints_1][set], 4..=4)?;
    let shares: Vec<Vec4> = vertices.read(&weights, |of: &Attributes| [of.weights_0, of.weights_1][set], 4..=4)?;
    ensure!(numbers.len() == shares.len(), "it has only one of {joints} and {weights}");
    let influence = |(numbers, shares): (Vec4, Vec4)| {
        // Exporters leave any number where the weight is 0.
        let numbers = Vec4::select(shares.cmpgt(Vec4::ZERO), numbers, Vec4::ZERO);
        let whole = numbers.as_u16vec4();
        if whole.as_vec4() != numbers {
            refuse!("{joints} holds {numbers}, which are not all numbers of joints");
        }
        Ok(Influences { joints: whole.to_array(), weights: shares.max(Vec4::ZERO) })
    };
    numbers.into_iter().zip(shares).map(influence).collect()
}
