//! Holds one plane's coefficients until they are turned into samples.

use image::GrayImage;
use zune_jpeg::PlaneInfo;

use super::{block::Block, cosines};

pub struct Plane {
    pub info: PlaneInfo,
    quantization: [u16; 64],
    /// The coarsest `side` by `side` of a block's 8 by 8 coefficients describe it at that size.
    side: usize,
    /// A block's length in `values`.
    length: usize,
    /// In blocks.
    columns: usize,
    values: Vec<i16>,
    /// For progressive scans: which of each block's coefficients are not zero.
    set: Vec<u64>,
    samples: Vec<u8>,
}

impl Plane {
    /// It has room for `columns` by `rows` blocks, and comes out as small as `least` allows.
    pub fn new(info: PlaneInfo, quantization: [u16; 64], (columns, rows): (usize, usize), least: (u32, u32)) -> Self {
        let is_enough = |side: &usize| matches!(size(&info, *side), (width, height) if width >= least.0 as usize && height >= least.1 as usize);
        let side = [1, 2, 4].into_iter().find(is_enough).unwrap_or(8);
        let (length, blocks) = (cosines::length(side), columns * rows);
        let samples = Vec::with_capacity(columns * (info.height.div_ceil(8) + 4) * side * side);
        Self {
            info,
            quantization,
            side,
            length,
            columns,
            values: vec![0; blocks * length],
            set: vec![0; blocks],
            samples,
        }
    }

    #[inline(always)]
    pub fn block(&mut self, column: usize, row: usize) -> (Block<'_>, &mut u64) {
        let at = row * self.columns + column;
        (Block(&mut self.values[at * self.length..][..self.length]), &mut self.set[at])
    }

    /// Turns the blocks into further rows of samples, and clears them.
    pub fn flush(&mut self) {
        let invert = match self.side {
            1 => cosines::invert::<1>,
            2 => cosines::invert::<2>,
            4 => cosines::invert::<4>,
            _ => cosines::invert::<8>,
        };
        let width = size(&self.info, self.side).0;
        for row in self.values.chunks_exact_mut(self.columns * self.length) {
            invert(row, &self.quantization, width, &mut self.samples);
            row.fill(0);
        }
    }

    pub fn into_image(mut self) -> Option<GrayImage> {
        let (width, height) = size(&self.info, self.side);
        self.samples.truncate(width * height);
        GrayImage::from_raw(width as u32, height as u32, self.samples)
    }
}

fn size(info: &PlaneInfo, side: usize) -> (usize, usize) {
    [info.width, info.height].map(|edge| (edge * side).div_ceil(8)).into()
}
