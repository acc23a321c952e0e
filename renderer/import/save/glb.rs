//! The lists and the buffer of a file that is being written.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use bytemuck::Pod;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

pub(super) const LIGHTS: &str = "lights";
pub(super) const PUNCTUAL: &str = "KHR_lights_punctual";

#[derive(Default)]
pub(super) struct Glb {
    /// Entries are kept as text, which takes far less memory than values do.
    lists: BTreeMap<&'static str, Vec<Box<RawValue>>>,
    binary: Vec<u8>,
    extensions: BTreeSet<&'static str>,
    warnings: BTreeSet<&'static str>,
}

impl Glb {
    pub fn warn(&mut self, warning: &'static str) {
        self.warnings.insert(warning);
    }

    /// Appends to one of the file's lists, leaving out fields that are null, and returns the index.
    pub fn push(&mut self, list: &'static str, mut entry: Value) -> usize {
        drop_nulls(&mut entry);
        let list = self.lists.entry(list).or_default();
        list.push(to_raw_value(&entry).expect("a value is always JSON"));
        list.len() - 1
    }

    pub fn extend(&mut self, owner: &mut Value, extension: &'static str, contents: Value) {
        self.extensions.insert(extension);
        owner["extensions"][extension] = contents;
    }

    /// Adds a buffer view. `target` is glTF's code for vertices or indices.
    pub fn view<T: Pod>(&mut self, data: &[T], target: Option<u32>) -> usize {
        let view =
            json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(data), "target": target});
        self.binary.extend_from_slice(bytemuck::cast_slice(data));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    /// Returns the warnings.
    pub fn finish(mut self, mut out: impl Write) -> io::Result<Vec<String>> {
        #[derive(Serialize)]
        struct Root<Lists, Extensions> {
            #[serde(flatten)]
            head: Value,
            #[serde(flatten)]
            lists: Lists,
            #[serde(skip_serializing_if = "Option::is_none")]
            extensions: Option<Extensions>,
        }
        if !self.binary.is_empty() {
            self.push("buffers", json!({"byteLength": self.binary.len()}));
        }
        let mut head = json!({"asset": {"version": "2.0", "generator": "Lucerna"}, "scene": 0});
        if !self.extensions.is_empty() {
            head["extensionsUsed"] = json!(self.extensions);
        }
        let lights = self.lists.remove(LIGHTS);
        let extensions = lights.map(|lights| BTreeMap::from([(PUNCTUAL, BTreeMap::from([(LIGHTS, lights)]))]));
        let mut text = serde_json::to_vec(&Root { head, lists: self.lists, extensions })?;
        text.resize(text.len().next_multiple_of(4), b' ');

        let chunks = [(b"JSON", text), (b"BIN\0", self.binary)];
        let chunks = || chunks.iter().filter(|(_, bytes)| !bytes.is_empty());
        let length = u32::try_from(12 + chunks().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>());
        let length = length.map_err(|_| io::Error::other("the scene takes more than the 4 GiB that a .glb holds"))?;
        out.write_all([*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
        for (kind, bytes) in chunks() {
            out.write_all([(bytes.len() as u32).to_le_bytes(), **kind].as_flattened())?;
            out.write_all(bytes)?;
        }
        Ok(self.warnings.into_iter().map(String::from).collect())
    }
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(list) => list.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}
