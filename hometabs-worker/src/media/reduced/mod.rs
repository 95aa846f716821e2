//! Decodes a colour JPEG to its three planes, each at its full size, a half, a quarter or an eighth.
//!
//! zune-jpeg and libjpeg-turbo spend most of their time on unpacking coefficients, even when they scale. This
//! reads two at a look-up, and transforms only the coarse ones. Whatever is unusual or damaged is left to zune-jpeg.

mod bits;
mod block;
mod cosines;
mod huffman;
mod plane;
mod scan;
#[cfg(test)]
mod tests;

use image::GrayImage;
use zune_jpeg::{JpegDecoder, zune_core::bytestream::ZCursor};

use self::{huffman::Table, plane::Plane};

const BASELINE: u8 = 0xc0;
const EXTENDED: u8 = 0xc1;
const PROGRESSIVE: u8 = 0xc2;
const HUFFMAN_TABLES: u8 = 0xc4;
const END_OF_IMAGE: u8 = 0xd9;
const SCAN: u8 = 0xda;
const QUANTIZATION_TABLES: u8 = 0xdb;
const RESTART_INTERVAL: u8 = 0xdd;
const FIRST_APPLICATION: u8 = 0xe0;

struct Frame {
    is_progressive: bool,
    ids: Vec<u8>,
    planes: [Plane; 3],
    /// Across and down. A unit holds the blocks of all planes for one patch of the picture.
    units: (usize, usize),
    /// Four for means, then four for detail.
    tables: [Option<Box<Table>>; 8],
    /// The units between restart markers, or zero.
    interval: usize,
}

/// `headers` has read those of `bytes`. No plane is reduced to less than its entry in `least`.
pub fn decode(
    bytes: &[u8],
    headers: &mut JpegDecoder<ZCursor<&[u8]>>,
    least: [(u32, u32); 3],
) -> Option<[GrayImage; 3]> {
    let (mut frame, mut rest, mut has_begun) = (Frame::new(headers, least)?, bytes.get(2..)?, false);
    loop {
        let (kind, after) = marker(rest)?;
        if kind == END_OF_IMAGE && frame.is_progressive {
            frame.planes.iter_mut().for_each(Plane::flush);
            break;
        }
        let (segment, after) = after.split_at_checked(u16::from_be_bytes(*after.first_chunk()?).into())?;
        let segment = segment.get(2..)?;
        rest = after;
        match kind {
            HUFFMAN_TABLES => frame.add_tables(segment)?,
            RESTART_INTERVAL => frame.interval = u16::from_be_bytes(*segment.first_chunk()?).into(),
            SCAN => {
                (rest, has_begun) = (scan::read(&mut frame, segment, rest)?, true);
                if !frame.is_progressive {
                    break;
                }
            }
            BASELINE | EXTENDED | PROGRESSIVE if !has_begun && segment.first() == Some(&8) => {}
            QUANTIZATION_TABLES if !has_begun => {}
            FIRST_APPLICATION.. => {}
            _ => return None,
        }
    }
    let [light, blue, red] = frame.planes.map(Plane::into_image);
    Some([light?, blue?, red?])
}

/// The kind of the marker with which `bytes` begin, and what follows it.
fn marker(bytes: &[u8]) -> Option<(u8, &[u8])> {
    let start = bytes.iter().position(|byte| *byte != 0xff).filter(|start| *start > 0)?;
    Some((bytes[start], &bytes[start + 1..]))
}

impl Frame {
    fn new(headers: &mut JpegDecoder<ZCursor<&[u8]>>, least: [(u32, u32); 3]) -> Option<Self> {
        let (is_progressive, (width, height)) = (headers.info()?.sof.is_progressive(), headers.dimensions()?);
        let raw = headers.raw_output();
        let (ids, layout, quantization) =
            (raw.component_ids().filter(|ids| ids.len() == 3)?, raw.layout()?, raw.quantization_tables()?);
        let across = layout.iter().map(|plane| plane.horizontal_sampling_factor).max()?;
        let down = layout.iter().map(|plane| plane.vertical_sampling_factor).max()?;
        let units = (width.div_ceil(across * 8), height.div_ceil(down * 8));
        // A progressive file comes back to each block.
        let held = if is_progressive { units.1 } else { 1 };
        let planes = [0, 1, 2].map(|at| {
            let blocks = (units.0 * layout[at].horizontal_sampling_factor, held * layout[at].vertical_sampling_factor);
            Plane::new(layout[at], quantization[at].values, blocks, least[at])
        });
        Some(Self { is_progressive, ids, planes, units, tables: Default::default(), interval: 0 })
    }

    fn add_tables(&mut self, mut segment: &[u8]) -> Option<()> {
        while let [slot, rest @ ..] = segment {
            let (counts, rest) = rest.split_first_chunk()?;
            let (symbols, rest) = rest.split_at_checked(counts.iter().map(|count| usize::from(*count)).sum())?;
            *self.tables.get_mut(usize::from((slot >> 4) * 4 + (slot & 15)))? = Table::new(counts, symbols);
            segment = rest;
        }
        Some(())
    }
}
