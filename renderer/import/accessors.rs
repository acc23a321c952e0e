//! Typed reads of accessors: strided, sparse, normalised and quantised.

use std::ops::RangeInclusive;

use super::buffers::Buffers;
use super::document::{Sparse, Whole};
use super::error::{Item, Result, ensure, quote, refuse, within};

/// An accessor with no buffer view is all zeros, and no file size bounds its count.
const MAX_COUNT_WITHOUT_VIEW: usize = 1 << 20;
/// A scene takes no larger value.
const LARGEST: f32 = 1e12;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn new(code: Whole) -> Result<Self> {
        Ok(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            code => refuse!("{code} is not a component type"),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn require_unsigned(self) -> Result<Self> {
        ensure!(matches!(self, Self::U8 | Self::U16 | Self::U32), "indices must be unsigned integers");
        Ok(self)
    }

    #[inline]
    fn bits(self, bytes: &[u8]) -> u32 {
        match self.size() {
            1 => bytes[0].into(),
            2 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    #[inline]
    fn number(self, bytes: &[u8], normalized: bool) -> f32 {
        let bits = self.bits(bytes);
        let (value, one) = match self {
            Self::F32 => return f32::from_bits(bits),
            Self::I8 => (f32::from(bits as i8), 127.0),
            Self::I16 => (f32::from(bits as i16), 32767.0),
            Self::U8 => (bits as f32, 255.0),
            Self::U16 => (bits as f32, 65535.0),
            Self::U32 => (bits as f32, u32::MAX as f32),
        };
        if normalized { (value / one).max(-1.0) } else { value }
    }
}

/// An accessor whose elements all lie within its buffers.
pub(super) struct Accessor<'a> {
    pub item: Item<'static>,
    pub count: usize,
    component: Component,
    normalized: bool,
    width: usize,
    bytes: &'a [u8],
    stride: usize,
    /// The elements that a sparse accessor replaces, in rising order.
    replaced: Vec<(u32, &'a [u8])>,
}

impl<'a> Accessor<'a> {
    /// `widths` are the numbers of components that the caller takes.
    pub fn open(buffers: &'a Buffers, index: Whole, widths: RangeInclusive<usize>) -> Result<Self> {
        let type_of = |width: usize| ["SCALAR", "VEC2", "VEC3", "VEC4"].get(width - 1).copied().unwrap_or("MAT4");
        let accessor = index.of(&buffers.document.accessors, "accessor")?;
        let item = Item("accessor", index.get(), None);
        within(item, || {
            let Some(width) = widths.clone().find(|&width| type_of(width) == accessor.r#type) else {
                refuse!("its type is {}, where {} is needed", quote(&accessor.r#type), type_of(*widths.start()))
            };
            let (component, count) = (Component::new(accessor.component_type)?, accessor.count.get());
            let size = width * component.size();
            let (bytes, stride) = match accessor.buffer_view {
                Some(view) => elements(buffers, view, accessor.byte_offset, count, size)?,
                None if count <= MAX_COUNT_WITHOUT_VIEW => (&[0; 64][..], 0),
                None => {
                    refuse!("its count of {count} is past the limit of {MAX_COUNT_WITHOUT_VIEW} with no buffer view")
                }
            };
            let replaced = match &accessor.sparse {
                Some(sparse) => within("sparse part", || replacements(buffers, sparse, count, size))?,
                None => Vec::new(),
            };
            Ok(Self { item, count, component, normalized: accessor.normalized, width, bytes, stride, replaced })
        })
    }

    /// As many elements as `bytes` holds, with no gaps between them.
    pub fn packed(item: Item<'static>, bytes: &'a [u8], component: Component, width: usize, normalized: bool) -> Self {
        let stride = width * component.size();
        Self { item, count: bytes.len() / stride, component, normalized, width, bytes, stride, replaced: Vec::new() }
    }

    #[inline]
    fn element(&self, index: u32) -> &[u8] {
        match self.replaced.binary_search_by_key(&index, |&(index, _)| index) {
            Ok(found) => self.replaced[found].1,
            Err(_) => &self.bytes[index as usize * self.stride..],
        }
    }

    /// Every element, each checked to be less than `vertices`.
    pub fn indices(&self, vertices: usize) -> Result<Vec<u32>> {
        within(self.item, || {
            let component = self.component.require_unsigned()?;
            let indices: Vec<u32> = (0..self.count as u32).map(|i| component.bits(self.element(i))).collect();
            if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices) {
                refuse!("index {index} is past the {vertices} vertices");
            }
            Ok(indices)
        })
    }

    /// Every component of every element, which has up to four.
    pub fn numbers(&self) -> Result<Vec<f32>> {
        let vectors: Vec<[f32; 4]> = self.vectors(&Vec::from_iter(0..self.count as u32))?;
        let numbers: Vec<f32> = vectors.iter().flat_map(|vector| &vector[..self.width]).copied().collect();
        if let Some(number) = numbers.iter().find(|number| number.abs() > LARGEST) {
            refuse!("{} holds {number:e}, which is past the limit of {LARGEST:e}", self.item);
        }
        Ok(numbers)
    }

    /// The chosen elements, which are less than `count`. A component that the accessor lacks, a colour's alpha, is 1.
    pub fn vectors<T: From<[f32; N]>, const N: usize>(&self, chosen: &[u32]) -> Result<Vec<T>> {
        within(self.item, || {
            let mut vectors = Vec::with_capacity(chosen.len());
            for &index in chosen {
                let (element, mut vector) = (self.element(index), [1.0; N]);
                for (i, value) in vector.iter_mut().enumerate().take(self.width) {
                    *value = self.component.number(&element[i * self.component.size()..], self.normalized);
                }
                ensure!(vector.iter().all(|value| value.is_finite()), "element {index} is not finite: {vector:?}");
                vectors.push(vector.into());
            }
            Ok(vectors)
        })
    }
}

/// The bytes from `offset` in a view, and its stride, once `count` elements of `size` bytes are known to fit.
fn elements<'a>(
    buffers: &'a Buffers,
    view: Whole,
    offset: Whole,
    count: usize,
    size: usize,
) -> Result<(&'a [u8], usize)> {
    let bytes = buffers.view(view)?.get(offset.get()..).unwrap_or_default();
    let stride = match buffers.document.buffer_views[view.get()].byte_stride.get() {
        0 => size,
        stride => stride,
    };
    ensure!(stride >= size, "the stride of buffer view {} is {stride}, less than an element's {size} bytes", view.0);
    let room = bytes.len().checked_sub(size).map_or(0, |rest| rest / stride + 1);
    ensure!(count <= room, "its count of {count} is larger than the {room} that buffer view {} holds", view.0);
    Ok((bytes, stride))
}

fn replacements<'a>(buffers: &'a Buffers, sparse: &Sparse, total: usize, size: usize) -> Result<Vec<(u32, &'a [u8])>> {
    let Sparse { count, indices, values } = sparse;
    let component = Component::new(indices.component_type)?.require_unsigned()?;
    let (indices, step) = elements(buffers, indices.buffer_view, indices.byte_offset, count.get(), component.size())?;
    let (values, stride) = elements(buffers, values.buffer_view, values.byte_offset, count.get(), size)?;
    buffers.files.reserve(u64::from(count.0) * size_of::<(u32, &[u8])>() as u64)?;
    let mut replaced: Vec<_> =
        (0..count.get()).map(|i| (component.bits(&indices[i * step..]), &values[i * stride..])).collect();
    replaced.sort_by_key(|&(index, _)| index);
    if let Some((index, _)) = replaced.last().filter(|(index, _)| *index as usize >= total) {
        refuse!("index {index} is past the accessor's {total} elements");
    }
    Ok(replaced)
}
