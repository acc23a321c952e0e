//! The program, from its start to its exit.

use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::{Case, timed};

const LIGHTS: [usize; 2] = [10_000, 100_000];

pub const CASES: &[Case] = &[
    Case {
        name: "Program: render a file of lights to EXR",
        sizes: LIGHTS,
        time: |count| run("render lights.gltf --out a.exr", count),
    },
    Case {
        name: "Program: probe a file of lights",
        sizes: LIGHTS,
        time: |count| run("probe lights.gltf --at 1,1,1", count),
    },
    Case {
        name: "Program: render the gallery's lights to PNG",
        sizes: [2000, 100_000],
        time: |count| run(&format!("render gallery --lights {count} --out a.png"), 0),
    },
    Case {
        name: "Program: bake a lightmap of this side",
        sizes: [1024, 8192],
        time: |side| run(&format!("bake terrain --lightmap a.png --size {side}x{side}"), 0),
    },
];

/// The faster of two runs in a folder whose `lights.gltf` has that many lights. The first fills the driver's caches.
fn run(arguments: &str, lights: usize) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let keys = json!({ "light": "point", "attenuation": [3, 0, 0, 1] });
    let nodes = (0..lights).map(|i| json!({ "translation": [i % 300, 1, i / 300], "extras": { "lucerna": keys } }));
    let scenes = json!([{ "nodes": (0..lights).collect::<Vec<_>>() }]);
    let file = json!({ "asset": { "version": "2.0" }, "scenes": scenes, "nodes": nodes.collect::<Vec<_>>() });
    std::fs::write(folder.path().join("lights.gltf"), file.to_string())?;
    let once = || {
        timed(|| {
            let output =
                Command::new(env!("CARGO_BIN_EXE_lucerna")).args(arguments.split(' ')).current_dir(&folder).output()?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            Ok(())
        })
    };
    Ok(once()?.min(once()?))
}
