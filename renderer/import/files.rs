//! The bytes of a scene file and of what its URIs name, within the allowed folders and the memory limit.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::ImportOptions;
use super::error::{Fault, Result, ensure, refuse, within};

const GLB_MAGIC: &[u8] = b"glTF";
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
/// How much of a file is looked at before the rest is read.
const HEAD: u64 = 4096;
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) struct Files {
    /// The scene's own folder first. All are canonical.
    roots: Vec<PathBuf>,
    max_bytes: u64,
    reserved: AtomicU64,
}

impl Files {
    pub fn beside(scene: &Path, options: &ImportOptions) -> Result<Self> {
        let scene = std::path::absolute(scene)?;
        let mut roots = vec![scene.parent().unwrap_or(&scene).canonicalize()?];
        for root in &options.roots {
            roots.push(within(format_args!("root {root:?}"), || Ok(root.canonicalize()?))?);
        }
        Ok(Self { roots, max_bytes: options.max_bytes, reserved: AtomicU64::new(0) })
    }

    /// Counts memory that is about to be used against the limit.
    pub fn reserve(&self, bytes: u64) -> Result<()> {
        let total = self.reserved.fetch_add(bytes, Ordering::Relaxed).saturating_add(bytes);
        let limit = self.max_bytes >> 20;
        ensure!(total <= self.max_bytes, "its {bytes} bytes take the scene past the limit of {limit} MiB");
        Ok(())
    }

    pub fn read_scene(&self, path: &Path) -> Result<Vec<u8>> {
        self.read_file(path, |head| {
            ensure!(!head.is_empty(), "the file is empty");
            let is_json = without_mark(head).trim_ascii_start().first().is_none_or(|&first| first == b'{');
            ensure!(is_json || head.starts_with(GLB_MAGIC), "not a glTF file: expected a .glb, or JSON in UTF-8");
            Ok(())
        })
    }

    pub fn read_uri(&self, uri: &str) -> Result<Vec<u8>> {
        if !names_file(uri) {
            let Some((_, data)) = uri.split_once(";base64,") else { refuse!("its data URI is not base64") };
            self.reserve(data.len() as u64)?;
            return BASE64.decode(data).map_err(|error| Fault::new(error).at("data URI"));
        }
        self.read_file(&self.locate(uri)?, |_| Ok(()))
    }

    /// The file that a URI names, if it may be read.
    pub fn locate(&self, uri: &str) -> Result<PathBuf> {
        let name = percent_decode_str(uri).decode_utf8()?.replace('\\', "/");
        // On Windows, even looking up a path that starts with two slashes is a network request.
        let has_scheme = uri.split(['/', '\\']).next().is_some_and(|first| first.contains(':'));
        ensure!(!has_scheme && !name.starts_with("//"), "only data URIs and local, relative paths are read");
        let path = self.roots[0].join(name).canonicalize()?;
        let allowed = self.roots.iter().any(|root| path.starts_with(root));
        ensure!(allowed, "it lies outside the scene's folder; move it there, or name a root that holds it");
        Ok(path)
    }

    pub fn read_file(&self, path: &Path, check_head: impl FnOnce(&[u8]) -> Result<()>) -> Result<Vec<u8>> {
        // Before it is opened, since opening a pipe waits for a writer.
        let metadata = path.metadata()?;
        ensure!(metadata.is_file(), "not a regular file");
        let mut file = File::open(path)?.take(metadata.len());
        let mut bytes = Vec::new();
        file.by_ref().take(HEAD).read_to_end(&mut bytes)?;
        let is_pointer = bytes.starts_with(b"version https://git-lfs");
        ensure!(!is_pointer, "a Git LFS pointer, not the file itself; run `git lfs pull`");
        check_head(&bytes)?;
        self.reserve(metadata.len())?;
        bytes.try_reserve_exact(usize::try_from(file.limit())?)?;
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Whether a URI names a file, rather than holding its data.
pub(super) fn names_file(uri: &str) -> bool {
    !uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// A scene file's JSON and, for a `.glb` that has one, its binary chunk.
pub(super) fn split_container(bytes: &[u8]) -> Result<(&str, Option<&[u8]>)> {
    let (json, binary) = if bytes.starts_with(GLB_MAGIC) { split_glb(bytes)? } else { (bytes, None) };
    let json = str::from_utf8(without_mark(json)).map_err(|error| Fault::new(error).at("JSON"))?;
    // Some exporters pad the chunk with zeros in place of spaces.
    Ok((json.trim_end_matches('\0'), binary))
}

fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |bytes: &[u8], at: usize| u32::from_le_bytes(std::array::from_fn(|i| bytes[at + i])) as usize;
    ensure!(bytes.len() >= 12, "the file is cut short, inside its header");
    let (version, length) = (word(bytes, 4), word(bytes, 8));
    ensure!(version == 2, "this is glTF {version}, and only glTF 2 is read");
    ensure!(length <= bytes.len(), "the file is cut short: it has {} of its {length} bytes", bytes.len());
    let mut rest = bytes.get(12..length).unwrap_or_default();
    let mut next_chunk = |kind: &[u8; 4]| {
        let Some((header, body)) = rest.split_at_checked(8).filter(|(header, _)| header.ends_with(kind)) else {
            return Ok(None);
        };
        let size = word(header, 0);
        let Some((chunk, after)) = body.split_at_checked(size) else {
            refuse!("the file is cut short: a chunk has {} of its {size} bytes", body.len())
        };
        rest = after;
        Ok(Some(chunk))
    };
    let Some(json) = next_chunk(b"JSON")? else { refuse!("the first chunk is not JSON") };
    Ok((json, next_chunk(b"BIN\0")?))
}
