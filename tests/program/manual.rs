//! The manual's commands work, its links lead somewhere, and its Rust is among the doctests.

use std::path::{Path, PathBuf};
use std::process::Command;

use lucerna::glam::Vec3;
use serde_json::json;

use crate::fixture::*;
use crate::window::Display;

/// Values that make a command quick. The first three are added where the command has that option.
const SHRUNK: [(&str, &str); 6] = [
    ("--size", "32x18"),
    ("--frames", "4"),
    ("--warmup", "1"),
    ("--lights", "50"),
    ("--sweep-lights", "10,20"),
    ("--sweep-sizes", "16x9,32x18"),
];

struct Page {
    path: PathBuf,
    text: String,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<Page> {
    let docs = root().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain([root().join("README.md")]).filter(|path| path.extension() == Some("md".as_ref()));
    paths.map(|path| Page { text: std::fs::read_to_string(&path).unwrap(), path }).collect()
}

impl Page {
    /// The contents of its code blocks in one language.
    fn blocks(&self, language: &str) -> impl Iterator<Item = &str> {
        let fenced = self.text.split("```").skip(1).step_by(2);
        fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
    }

    fn prose(&self) -> String {
        self.text.split("```").step_by(2).collect()
    }

    /// What GitHub calls its headings.
    fn anchors(&self) -> Vec<String> {
        let is_kept = |c: &char| c.is_alphanumeric() || "-_".contains(*c);
        let anchor = |title: &str| title.trim().to_lowercase().replace(' ', "-").chars().filter(is_kept).collect();
        self.prose().lines().filter(|line| line.starts_with('#')).map(|line| anchor(line.trim_matches('#'))).collect()
    }
}

/// A folder with the inputs that the manual speaks of, and the files that a page's blocks name in their first line.
fn folder_for(page: &Page) -> Folder {
    let terrain = json!({"mesh": 0, "extras": {"lucerna": {"queue": 25, "static": true}}});
    let folder = Folder::with_scene(&[terrain, camera_above(), sun(1.0), lamp(Vec3::Y, 1.0)]);
    let level = lucerna::import::load(&folder.path("scene.gltf"), &Default::default()).unwrap();
    lucerna::import::save(&level, &folder.path("level.glb")).unwrap();
    for name in ["old.png", "new.png"] {
        image::RgbImage::new(8, 8).save(folder.path(name)).unwrap();
    }
    folder.write("sky.hdr", [b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n".as_slice(), &[128; 32]].concat());
    std::os::unix::fs::symlink(root().join("shaders-glsl"), folder.path("shaders-glsl")).unwrap();
    for block in ["toml", "glsl"].into_iter().flat_map(|language| page.blocks(language)) {
        let first_line = block.lines().next().unwrap();
        if let ["#" | "//", name] = first_line.split(' ').collect::<Vec<_>>()[..] {
            folder.write(name, block.replace("320x180", "32x18"));
        }
    }
    folder
}

fn shrunk(command: &str) -> String {
    let mut words: Vec<_> = command.split(' ').collect();
    let help = Folder::new().run(&format!("help {}", words[1]));
    let takes =
        |option: &str| help.contains(&format!(" {option} <")) && (option != "--size" || !command.contains("sizes"));
    for (index, (option, value)) in SHRUNK.into_iter().enumerate() {
        match words.iter().position(|&word| word == option) {
            Some(at) => words[at + 1] = value,
            None if index < 3 && takes(option) => words.splice(2..2, [option, value]).for_each(drop),
            None => {}
        }
    }
    words.join(" ")
}

#[test]
fn every_command_of_the_program_succeeds() {
    let screen = Folder::new();
    let display = Display::start(&screen);
    let programs = Path::new(env!("CARGO_BIN_EXE_lucerna")).parent().unwrap();
    let search_path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let (mut ran, mut failures) = (0, Vec::new());
    for page in pages() {
        let folder = folder_for(&page);
        for line in page.blocks("sh").collect::<String>().replace("\\\n", "").lines() {
            let line = line.split(" #").next().unwrap().trim();
            let command = match line.split(' ').next().unwrap() {
                "lucerna" => shrunk(line),
                "source" => line.into(),
                script if script.starts_with(".ci/") => format!("test -x '{}'", root().join(script).display()),
                _ => continue,
            };
            let mut shell = Command::new("bash");
            shell.args(["-c", &command]).current_dir(folder.path("")).env_remove("WAYLAND_DISPLAY");
            let output = shell.env("PATH", &search_path).env("DISPLAY", &display.name).output().unwrap();
            ran += 1;
            if !output.status.success() {
                failures.push(format!(
                    "{}: {command}: {}",
                    page.path.display(),
                    String::from_utf8_lossy(&output.stderr)
                ));
            }
        }
    }
    assert!(ran > 20 && failures.is_empty(), "of {ran}:\n{}", failures.join("\n"));
}

#[test]
fn every_link_has_its_file_and_heading_and_the_readme_lists_every_page_and_scene() {
    let (pages, mut broken) = (pages(), Vec::new());
    for page in &pages {
        for link in page.prose().split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let is_target = |other: &&Page| other.path.canonicalize().ok() == target.canonicalize().ok();
            let has_anchor =
                || pages.iter().find(is_target).is_some_and(|page| page.anchors().contains(&anchor.into()));
            if !link.starts_with("https://") && !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    let (readme, docs) = pages.split_last().unwrap();
    let scenes = Folder::new().run("samples");
    let pictures = scenes.lines().map(|line| format!("(docs/gallery/{}.jpg)", line.split(' ').next().unwrap()));
    let links = docs.iter().map(|page| format!("(docs/{})", page.path.file_name().unwrap().display()));
    broken.extend(
        links.chain(pictures).filter(|link| !readme.text.contains(link)).map(|link| format!("README: no {link}")),
    );
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_page_with_rust_is_among_the_doctests() {
    let library = include_str!("../../renderer/lib.rs");
    let with_rust = pages().into_iter().filter(|page| page.text.contains("```rust"));
    let names = with_rust.map(|page| page.path.strip_prefix(root()).unwrap().display().to_string());
    assert_eq!(names.filter(|name| !library.contains(&format!("\"../{name}\""))).collect::<Vec<_>>(), [""; 0]);
}
