//! The short way from a camera's JPEG to a smaller one, in half the time of the way through RGB.
//!
//! A JPEG holds a plane of brightness and two of colour, which have fewer samples. Each is scaled as it is.

use image::{DynamicImage, GrayImage, metadata::Orientation};
use jpeg_encoder::{Encoder, JpegColorType};
use zune_jpeg::{
    JpegDecoder, RawImcuRowStatus,
    zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions},
};

use super::scale::{fitted, resized};

pub struct Photo {
    planes: Planes,
    orientation: Orientation,
    /// What it is to be scaled to.
    size: (u32, u32),
}

struct Planes([GrayImage; 3]);

impl Photo {
    /// `None` for what has to go the long way, which also names any damage.
    pub fn decode(bytes: &[u8], edge: u32) -> Option<Self> {
        let options = DecoderOptions::default().set_strict_mode(false);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
        decoder.decode_headers().ok()?;
        let (width, height) = decoder.dimensions().map(|(width, height)| (width as u32, height as u32))?;
        // From four times the size, the decoder's own scaling is quicker.
        if !(edge + 1..edge * 4).contains(&width.max(height)) || decoder.input_colorspace()? != ColorSpace::YCbCr {
            return None;
        }
        let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
        // In this mode an early end is not filled with grey.
        decoder.set_incremental_mode(true);
        let mut raw = decoder.raw_output();
        let layout = raw.layout().filter(|_| raw.num_components() == Some(3))?;
        let layout = [layout[0], layout[1], layout[2]];
        let widths = layout.map(|plane| plane.width);
        let steps = [(0, edge * 2), (1, edge), (2, edge)].map(|(plane, least)| {
            let (width, height) = (layout[plane].width, layout[plane].height);
            if width.max(height) >= least as usize && width.min(height) > 1 { 2 } else { 1 }
        });
        // A few rows at a time, so that the whole picture is never in memory.
        let mut bands = layout.map(|plane| vec![0; plane.width * plane.vertical_sampling_factor * 8]);
        let mut planes = [0, 1, 2].map(|at| Vec::with_capacity(layout[at].byte_size / steps[at] / steps[at]));
        let mut next = |bands: &mut [Vec<u8>; 3]| {
            raw.decode_next_imcu_row(&mut bands.each_mut().map(Vec::as_mut_slice), &widths).ok()
        };
        while let RawImcuRowStatus::RowReady { rows_written } = next(&mut bands)? {
            for (at, plane) in planes.iter_mut().enumerate() {
                let rows = &bands[at][..rows_written[at] * widths[at]];
                if steps[at] == 2 { add_halved(plane, rows, widths[at]) } else { plane.extend(rows) }
            }
        }
        // Rows are missing if the file breaks off.
        let [light, blue, red] = [0, 1, 2].map(|at| {
            let [width, height] = [layout[at].width, layout[at].height].map(|side| (side / steps[at]) as u32);
            GrayImage::from_raw(width, height, std::mem::take(&mut planes[at]))
        });
        Some(Self {
            planes: Planes([light?, blue?, red?]),
            orientation: orientation.unwrap_or(Orientation::NoTransforms),
            size: fitted((width, height), edge),
        })
    }

    pub fn light(&self) -> &GrayImage {
        &self.planes.0[0]
    }

    /// Scaled and upright.
    pub fn encode(&self, quality: u8) -> Option<Vec<u8>> {
        let (width, height) = self.size;
        let [light, blue, red] = [(0, 1), (1, 2), (2, 2)].map(|(plane, step)| {
            let size = (width.div_ceil(step), height.div_ceil(step));
            let mut plane = DynamicImage::from(resized(&self.planes.0[plane], size)?);
            plane.apply_orientation(self.orientation);
            Some(plane.into_luma8())
        });
        let mut encoded = Vec::new();
        Encoder::new(&mut encoded, quality).encode_image(Planes([light?, blue?, red?])).ok()?;
        Some(encoded)
    }
}

/// The mean of each square of four.
fn add_halved(plane: &mut Vec<u8>, rows: &[u8], width: usize) {
    for pair in rows.chunks_exact(width * 2) {
        let [upper, lower] = [&pair[..width], &pair[width..]].map(|row| row.as_chunks::<2>().0);
        // Read as one number, two neighbours are added with vector instructions.
        let sum = |two: &[u8; 2]| (u16::from_ne_bytes(*two) & 0xff) + (u16::from_ne_bytes(*two) >> 8);
        plane.extend(upper.iter().zip(lower).map(|(upper, lower)| ((sum(upper) + sum(lower) + 2) / 4) as u8));
    }
}

/// For planes of colour that are half as wide and high as that of brightness.
impl jpeg_encoder::ImageBuffer for Planes {
    fn get_jpeg_color_type(&self) -> JpegColorType {
        JpegColorType::Ycbcr
    }

    fn width(&self) -> u16 {
        self.0[0].width() as u16
    }

    fn height(&self) -> u16 {
        self.0[0].height() as u16
    }

    fn fill_buffers(&self, y: u16, buffers: &mut [Vec<u8>; 4]) {
        let (y, width) = (usize::from(y), usize::from(self.width()));
        buffers[0].extend(&self.0[0].as_raw()[y * width..][..width]);
        for (buffer, plane) in buffers.iter_mut().zip(&self.0).skip(1) {
            let (start, half) = (buffer.len(), width.div_ceil(2));
            buffer.extend(plane.as_raw()[y / 2 * half..][..half].iter().flat_map(|sample| [*sample; 2]));
            buffer.truncate(start + width);
        }
    }
}
