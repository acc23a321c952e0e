//! Buffer views in meshopt compression. The decoder aborts on sizes that it does not expect, so they are checked here.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::document::Compressed;
use super::error::{Fault, Result, ensure, quote, refuse};

/// No mode packs tighter: at best, a 2-bit code stands for one byte of each of a block's 256 vertices.
const BEST_RATIO: u64 = 1024;

type Decoded = meshopt::Result<Vec<u32>>;

/// A vertex of `N` words, since the decoder takes the stride from its type.
#[derive(Clone)]
struct Vertex<const N: usize>([u32; N]);

impl<const N: usize> Default for Vertex<N> {
    fn default() -> Self {
        Self([0; N])
    }
}

fn decode_vertices<const N: usize>(bytes: &[u8], count: usize) -> Decoded {
    let vertices = meshopt::decode_vertex_buffer::<Vertex<N>>(bytes, count)?;
    Ok(vertices.into_iter().map(|vertex| vertex.0).collect::<Vec<_>>().into_flattened())
}

macro_rules! vertex_decoders {
    ($($words:literal)*) => { [$(decode_vertices::<$words>),*] };
}

const VERTEX_DECODERS: [fn(&[u8], usize) -> Decoded; 64] = vertex_decoders!(
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
    33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
);

pub(super) fn decompress(view: &Compressed, bytes: &[u8]) -> Result<Vec<u8>> {
    puffin::profile_function!();
    let (count, stride) = (view.count.get(), view.byte_stride.get());
    let possible = count as u64 * stride as u64 <= BEST_RATIO * bytes.len() as u64;
    ensure!(possible, "its count of {count} is more than {} compressed bytes can hold", bytes.len());
    match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => {
            let mut words = VERTEX_DECODERS[stride / 4 - 1](bytes, count).map_err(damaged)?;
            unfilter(view.filter.as_deref().unwrap_or("NONE"), stride, &mut words)?;
            Ok(cast_slice(&words).to_vec())
        }
        ("TRIANGLES", 2) if count % 3 == 0 => as_bytes(meshopt::decode_index_buffer::<u16>(bytes, count)),
        ("TRIANGLES", 4) if count % 3 == 0 => as_bytes(meshopt::decode_index_buffer::<u32>(bytes, count)),
        ("INDICES", 2) => as_bytes(meshopt::decode_index_sequence::<u16>(bytes, count)),
        ("INDICES", 4) => as_bytes(meshopt::decode_index_sequence::<u32>(bytes, count)),
        (mode, _) => refuse!("meshopt has no mode {} for {count} elements of {stride} bytes", quote(mode)),
    }
}

fn unfilter(filter: &str, stride: usize, words: &mut [u32]) -> Result<()> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(words)),
        _ => refuse!("meshopt has no filter {} for elements of {stride} bytes", quote(filter)),
    }
    Ok(())
}

fn as_bytes<T: Pod>(indices: meshopt::Result<Vec<T>>) -> Result<Vec<u8>> {
    Ok(cast_slice(&indices.map_err(damaged)?).to_vec())
}

fn damaged(_: meshopt::Error) -> Fault {
    Fault::new("its meshopt data is damaged")
}
