//! Streams a map's rows into a PNG or an EXR.

use std::io::{self, Seek, Write};

use exr::block::UncompressedBlock;
use exr::block::writer::ChunksWriter;
use exr::meta::attribute::{AttributeValue, ChannelDescription, LineOrder, SampleType, Text};
use exr::meta::{BlockDescription, header::Header};
use exr::prelude::Compression;
use glam::Vec3;

use super::{BakeError, BakePlan, Row};
use crate::Bake;
use crate::import::LightmapHeader;

impl BakePlan {
    /// Writes a lightmap as linear RGB of 16 bits, with a text chunk that records its scale and area.
    pub fn write_png(&self, rows: impl IntoIterator<Item = Row>, out: impl Write) -> Result<(), BakeError> {
        puffin::profile_function!();
        let header = self.header(self.brightest).ok_or(BakeError::NotALightmap)?;
        let ([width, height], mut rows) = (self.size(), rows.into_iter());
        let mut encoder = png::Encoder::new(out, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_depth(png::BitDepth::Sixteen);
        // The default level would take longer than the bake.
        encoder.set_compression(png::Compression::Fast);
        encoder.set_source_gamma(png::ScaledFloat::new(1.0));
        encoder.add_itxt_chunk(LightmapHeader::KEY.into(), header)?;
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer()?;
        let sample = |value: f32| ((value / self.brightest * f32::from(u16::MAX)).round() as u16).to_be_bytes();
        for _ in 0..height {
            let samples: Vec<_> = self.next_row(&mut rows)?.iter().flat_map(Vec3::to_array).map(sample).collect();
            stream.write_all(samples.as_flattened())?;
        }
        stream.finish()?;
        Ok(writer.finish()?)
    }

    /// Writes either kind of map as it is, in f32 channels R, G and B. A lightmap records its area in an attribute.
    pub fn write_exr(&self, rows: impl IntoIterator<Item = Row>, out: impl Write + Seek) -> Result<(), BakeError> {
        puffin::profile_function!();
        let ([width, height], mut rows) = (self.size().map(|side| side as usize), rows.into_iter());
        // The format sorts channels by name.
        let channels = ["B", "G", "R"].map(|name| ChannelDescription::named(name, SampleType::F32));
        let mut header = Header::new(Text::default(), (width, height), channels.into_iter().collect()).with_encoding(
            Compression::ZIP16,
            BlockDescription::ScanLines,
            LineOrder::Increasing,
        );
        header.own_attributes.layer_name = None;
        if let Some(text) = self.header(1.0) {
            let value = AttributeValue::Text(Text::from_slice_unchecked(text.as_bytes()));
            header.own_attributes.other.insert(LightmapHeader::KEY.into(), value);
        }
        let mut drawn = Ok(());
        let written = exr::block::write(out, [header].into_iter().collect(), true, |meta, writer| {
            let mut blocks = meta.enumerate_ordered_header_block_indices().map_while(|(index, block)| {
                let lines: Result<Vec<_>, _> = (0..block.pixel_size.y()).map(|_| self.next_row(&mut rows)).collect();
                let lines = lines.map_err(|error| drawn = Err(error)).ok()?;
                let planes = lines.iter().flat_map(|line| [2, 1, 0].map(|channel| (line, channel)));
                let samples = planes.flat_map(|(line, channel)| line.iter().map(move |texel| texel[channel]));
                Some((index, UncompressedBlock { index: block, data: samples.flat_map(f32::to_ne_bytes).collect() }))
            });
            let mut compressor = writer.sequential_blocks_compressor(&meta);
            blocks.try_for_each(|(index, block)| compressor.compress_block(index, block))
        });
        drawn?;
        Ok(written.map_err(io::Error::other)?)
    }

    fn next_row(&self, rows: &mut impl Iterator<Item = Row>) -> Row {
        rows.next().transpose()?.filter(|row| row.len() == self.size()[0] as usize).ok_or(BakeError::Mismatch)
    }

    fn header(&self, scale: f32) -> Option<String> {
        (self.bake != Bake::Minimap).then(|| LightmapHeader::text(self.area(), scale, self.light_name.clone()))
    }
}

impl From<png::EncodingError> for BakeError {
    fn from(error: png::EncodingError) -> Self {
        Self::Write(error.into())
    }
}
