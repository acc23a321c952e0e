//! Buffers and buffer views, each read or decompressed when it is first needed.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::compression::decompress;
use super::document::{Document, Whole};
use super::error::{Item, Result, ensure, refuse, within};
use super::files::{Files, names_file};

type Cached<'a> = OnceLock<Result<Cow<'a, [u8]>>>;

pub(super) struct Buffers<'a> {
    pub document: &'a Document<'a>,
    pub files: &'a Files,
    binary_chunk: Option<&'a [u8]>,
    buffers: Vec<Cached<'a>>,
    decompressed_views: Vec<Cached<'a>>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document<'a>, files: &'a Files, binary_chunk: Option<&'a [u8]>) -> Self {
        let buffers = vec![OnceLock::new(); document.buffers.len()];
        let decompressed_views = vec![OnceLock::new(); document.buffer_views.len()];
        Self { document, files, binary_chunk, buffers, decompressed_views }
    }

    pub fn view(&self, index: Whole) -> Result<&[u8]> {
        let view = index.of(&self.document.buffer_views, "buffer view")?;
        within(Item("buffer view", index.get(), None), || {
            let Some(packed) = view.extensions.khr_meshopt.as_ref().or(view.extensions.ext_meshopt.as_ref()) else {
                return self.range(view.buffer, view.byte_offset, view.byte_length);
            };
            cached(&self.decompressed_views[index.get()], || {
                let bytes = self.range(packed.buffer, packed.byte_offset, packed.byte_length)?;
                self.files.reserve(u64::from(packed.count.0) * u64::from(packed.byte_stride.0))?;
                decompress(packed, bytes).map(Cow::Owned)
            })
        })
    }

    fn range(&self, buffer: Whole, Whole(offset): Whole, Whole(length): Whole) -> Result<&[u8]> {
        let bytes = self.buffer(buffer)?;
        let Some(range) = bytes.get(offset as usize..).and_then(|rest| rest.get(..length as usize)) else {
            refuse!("its {length} bytes from {offset} run past the {} of buffer {}", bytes.len(), buffer.0)
        };
        Ok(range)
    }

    fn buffer(&self, index: Whole) -> Result<&[u8]> {
        let buffer = index.of(&self.document.buffers, "buffer")?;
        let read = || {
            let bytes = match (&buffer.uri, self.binary_chunk) {
                (Some(uri), _) => Cow::Owned(self.files.read_uri(uri)?),
                (None, Some(chunk)) if index.0 == 0 => Cow::Borrowed(chunk),
                (None, _) => refuse!("it has no URI, and is not the binary chunk of a .glb"),
            };
            let length = buffer.byte_length.get();
            ensure!(bytes.len() >= length, "it is cut short: it has {} of its {length} bytes", bytes.len());
            Ok(bytes)
        };
        let file = buffer.uri.as_deref().filter(|uri| names_file(uri));
        within(Item("buffer", index.get(), file), || cached(&self.buffers[index.get()], read))
    }
}

fn cached<'a, 'b>(cell: &'b Cached<'a>, make: impl FnOnce() -> Result<Cow<'a, [u8]>>) -> Result<&'b [u8]> {
    cell.get_or_init(make).as_deref().map_err(Clone::clone)
}
