//! Reads one block's coefficients, in each of the ways of ITU-T T.81, annexes F and G.
//!
//! A position is an index in the zigzag order, from the block's mean at 0 to its finest detail at 63.

use super::{
    bits::Bits,
    huffman::{END, Table},
};

const LAST: usize = 63;

/// The coefficients up to some position, and then a spare place for all the others.
pub struct Block<'a>(pub &'a mut [i16]);

/// What a progressive scan holds of each block.
#[derive(Clone, Copy)]
pub struct Band {
    pub first: usize,
    pub last: usize,
    /// The lowest bit of each coefficient that it gives.
    pub shift: u8,
}

impl Block<'_> {
    #[inline(always)]
    fn at(&mut self, position: usize) -> &mut i16 {
        &mut self.0[position.min(self.0.len() - 1)]
    }

    /// `mean` is that of the block before.
    #[inline(always)]
    pub fn read_mean(&mut self, bits: &mut Bits, table: &Table, mean: &mut i16, shift: u8) {
        bits.fill();
        *mean = mean.wrapping_add(table.read(bits).1);
        self.0[0] = *mean << shift;
    }

    #[inline(always)]
    pub fn refine_mean(&mut self, bits: &mut Bits, shift: u8) {
        bits.fill();
        self.0[0] |= (bits.take(1) as i16) << shift;
    }

    /// All that follows the mean in a file that is not progressive. Most of a photo's time goes here.
    #[inline(always)]
    pub fn read_detail(&mut self, outer: &mut Bits, table: &Table) {
        // A copy stays in registers.
        let (mut bits, mut position) = (*outer, 0);
        let Some(spare) = self.0.len().checked_sub(1) else { return };
        'block: loop {
            bits.fill();
            // As many pairs as one fill has bits for.
            for _ in 0..4 {
                let pair = *table.pair(&bits);
                if position < usize::from(pair.limit) {
                    bits.skip(pair.bits);
                    self.0[(position + usize::from(pair.steps[0])).min(spare)] = pair.values[0];
                    position += usize::from(pair.steps[1]);
                    self.0[position.min(spare)] = pair.values[1];
                } else {
                    std::hint::cold_path();
                    bits.fill();
                    let (code, value) = table.read(&mut bits);
                    position += usize::from(code.step);
                    self.0[position.min(spare)] = value;
                    if position < LAST {
                        continue 'block;
                    }
                }
                if position >= LAST {
                    break 'block;
                }
            }
        }
        *outer = bits;
    }

    /// `set` has a bit for each position that is not zero, kept or not. `idle` counts the blocks with nothing new.
    #[inline(always)]
    pub fn read_band(&mut self, bits: &mut Bits, table: &Table, band: Band, set: &mut u64, idle: &mut u32) {
        let mut next = band.first;
        while *idle == 0 && next <= band.last {
            bits.fill();
            let (code, value) = table.read(bits);
            if code.step == END {
                *idle = (1 << code.zeros) + bits.take(code.zeros);
            } else {
                next += usize::from(code.step);
                *self.at(next - 1) = value << band.shift;
                *set |= u64::from(value != 0).wrapping_shl(next as u32 - 1);
            }
        }
        *idle = idle.saturating_sub(1);
    }

    /// One more bit of each coefficient. With `set`, runs of zeros are passed without a look at the values.
    #[inline(always)]
    pub fn refine_band(&mut self, bits: &mut Bits, table: &Table, band: Band, set: &mut u64, idle: &mut u32) {
        let mut ahead = (u64::MAX << band.first) & (u64::MAX >> (LAST - band.last));
        while *idle == 0 && ahead != 0 {
            bits.fill();
            let (code, value) = table.read(bits);
            if code.step == END {
                *idle = (1 << code.zeros) + bits.take(code.zeros);
                break;
            }
            let zeros = (0..code.zeros).fold(ahead & !*set, |zeros, _| zeros & zeros.wrapping_sub(1));
            let passed = ahead & (zeros ^ zeros.wrapping_sub(1));
            self.add_bits(bits, passed & *set, band.shift);
            ahead ^= passed;
            if value != 0 {
                *self.at(zeros.trailing_zeros() as usize) = value << band.shift;
                *set |= zeros & passed;
            }
        }
        self.add_bits(bits, ahead & *set, band.shift);
        *idle = idle.saturating_sub(1);
    }

    #[inline(always)]
    fn add_bits(&mut self, bits: &mut Bits, mut positions: u64, shift: u8) {
        while positions != 0 {
            bits.fill();
            let position = positions.trailing_zeros() as usize;
            if position + 1 >= self.0.len() {
                let count = positions.count_ones() as u8;
                bits.skip(count / 2);
                bits.fill();
                return bits.skip(count.div_ceil(2));
            }
            let value = self.at(position);
            *value = value.wrapping_add((value.signum() * bits.take(1) as i16) << shift);
            positions &= positions - 1;
        }
    }
}
