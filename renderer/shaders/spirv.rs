//! The little that a pipeline has to know about a SPIR-V module. A reflection crate would be a dozen more to build.

use std::collections::HashMap;

const HEADER_WORDS: usize = 5;

const OP_TYPE_IMAGE: u32 = 25;
const OP_TYPE_SAMPLED_IMAGE: u32 = 27;
const OP_TYPE_STRUCT: u32 = 30;
const OP_TYPE_POINTER: u32 = 32;
const OP_FUNCTION: u32 = 54;
const OP_VARIABLE: u32 = 59;
const OP_DECORATE: u32 = 71;
/// `OpKill`, `OpTerminateInvocation` and `OpDemoteToHelperInvocation`.
const OPS_THAT_DISCARD: [u32; 3] = [252, 4416, 5380];

const DECORATION_LOCATION: u32 = 30;
const DECORATION_BINDING: u32 = 33;
const DECORATION_SET: u32 = 34;
const CLASS_INPUT: u32 = 1;
const CLASS_STORAGE_BUFFER: u32 = 12;
/// The "sampled" operand of an image that is used without a sampler.
const IMAGE_IS_STORAGE: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Descriptor {
    UniformBuffer,
    StorageBuffer,
    SampledImage,
    StorageImage,
}

#[derive(Default)]
pub struct Interface {
    /// Each with its kind, or with none if no pipeline takes it: an array, or one outside set 0.
    pub bindings: Vec<(u32, Option<Descriptor>)>,
    /// The locations of its inputs.
    pub inputs: Vec<u32>,
}

/// Each opcode and its operands, up to the first that is malformed.
fn instructions(spirv: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = spirv.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (first, operands) = rest.split_off(..(rest.first()? >> 16) as usize)?.split_first()?;
        Some((first & 0xFFFF, operands))
    })
}

pub fn discards(spirv: &[u32]) -> bool {
    instructions(spirv).any(|(op, _)| OPS_THAT_DISCARD.contains(&op))
}

pub fn interface(spirv: &[u32]) -> Interface {
    let (mut decorations, mut kinds, mut interface) = (HashMap::new(), HashMap::new(), Interface::default());
    // Decorations come before types, and a type before its users.
    for instruction in instructions(spirv).take_while(|&(op, _)| op != OP_FUNCTION) {
        match instruction {
            (OP_DECORATE, &[id, decoration, value]) => _ = decorations.insert((id, decoration), value),
            (OP_TYPE_IMAGE, &[id, _, _, _, _, _, IMAGE_IS_STORAGE, ..]) => {
                _ = kinds.insert(id, Descriptor::StorageImage)
            }
            (OP_TYPE_SAMPLED_IMAGE, &[id, ..]) => _ = kinds.insert(id, Descriptor::SampledImage),
            (OP_TYPE_STRUCT, &[id, ..]) => _ = kinds.insert(id, Descriptor::UniformBuffer),
            (OP_TYPE_POINTER, &[id, class, pointee]) => {
                let kind = |&kind| if class == CLASS_STORAGE_BUFFER { Descriptor::StorageBuffer } else { kind };
                kinds.extend(kinds.get(&pointee).map(|pointee| (id, kind(pointee))));
            }
            (OP_VARIABLE, &[_, id, CLASS_INPUT, ..]) => {
                interface.inputs.extend(decorations.get(&(id, DECORATION_LOCATION)));
            }
            (OP_VARIABLE, &[pointer, id, ..]) => {
                let kind = kinds.get(&pointer).filter(|_| decorations.get(&(id, DECORATION_SET)) == Some(&0));
                interface.bindings.extend(decorations.get(&(id, DECORATION_BINDING)).map(|&at| (at, kind.copied())));
            }
            _ => {}
        }
    }
    interface
}
