//! The inverse cosine transform. It takes many blocks at once, so that the compiler can use vector instructions.

use std::array;

const LANES: usize = 128;
/// One number for each of as many blocks.
type Line = [i16; LANES];

/// The bits after the point. A coefficient has 11 before it.
const FRACTION: u8 = 4;
/// Half the cosine of each sixteenth of pi, in 65,536ths.
const COSINES: [i32; 9] = [32_768, 32_138, 30_274, 27_246, 23_170, 18_205, 12_540, 6_393, 0];

/// Where each frequency, down and across, comes in the zigzag order.
const POSITIONS: [[usize; 8]; 8] = [
    [0, 1, 5, 6, 14, 15, 27, 28],
    [2, 4, 7, 13, 16, 26, 29, 42],
    [3, 8, 12, 17, 25, 30, 41, 43],
    [9, 11, 18, 24, 31, 40, 44, 53],
    [10, 19, 23, 32, 39, 45, 52, 54],
    [20, 22, 33, 38, 46, 51, 55, 60],
    [21, 34, 37, 47, 50, 56, 59, 61],
    [35, 36, 48, 49, 57, 58, 62, 63],
];

/// Of a block that holds the coarsest `side` by `side` coefficients and its spare place.
pub const fn length(side: usize) -> usize {
    POSITIONS[side - 1][side - 1] + 2
}

/// Adds `N` rows of `width` to `samples`, from a row of blocks.
pub fn invert<const N: usize>(row: &[i16], quantization: &[u16; 64], width: usize, samples: &mut Vec<u8>) {
    let start = samples.len();
    samples.resize(start + width * N, 0);
    let (mut lines, mut bytes) = ([[[0; LANES]; N]; N], [[0; N]; LANES]);
    let lines = lines.as_flattened_mut();
    for (blocks, left) in row.chunks(LANES * length(N)).zip((0..width).step_by(LANES * N)) {
        for (at, line) in lines.iter_mut().enumerate() {
            let (position, factor) = (POSITIONS[at / N][at % N], quantization[at / N * 8 + at % N] << FRACTION);
            for (value, block) in line.iter_mut().zip(blocks.chunks_exact(length(N))) {
                *value = block[position];
            }
            line.iter_mut().for_each(|value| *value = value.wrapping_mul(factor.cast_signed()));
        }
        (0..N).for_each(|y| transform::<N, 1>(&mut lines[y * N..]));
        (0..N).for_each(|x| transform::<N, N>(&mut lines[x..]));
        let count = (width - left).min(LANES * N);
        for (y, lines) in lines.chunks_exact(N).enumerate() {
            interleave(&mut bytes, lines);
            samples[start + y * width + left..][..count].copy_from_slice(&bytes.as_flattened()[..count]);
        }
    }
}

/// In one direction, in which `N` lines are `STEP` apart.
#[inline(never)]
#[allow(clippy::needless_range_loop, reason = "counted loops are unrolled, so the weights become constants")]
fn transform<const N: usize, const STEP: usize>(lines: &mut [Line]) {
    let (lines, weights) = (&mut lines[..=(N - 1) * STEP], const { weights::<N>() });
    for lane in 0..LANES {
        let values: [_; N] = array::from_fn(|frequency| i32::from(lines[frequency * STEP][lane]));
        // Even waves are the same from both ends, and odd ones the opposite.
        for at in 0..N.div_ceil(2) {
            // Each product is rounded down, by a half on average.
            let mut sums = [N as i16 / 4; 2];
            for frequency in 0..N {
                let product = (values[frequency] * weights[at][frequency]) >> 16;
                sums[frequency % 2] = sums[frequency % 2].wrapping_add(product as i16);
            }
            lines[at * STEP][lane] = sums[0].wrapping_add(sums[1]);
            lines[(N - 1 - at) * STEP][lane] = sums[0].wrapping_sub(sums[1]);
        }
    }
}

/// For each sample, that of each frequency.
const fn weights<const N: usize>() -> [[i32; N]; N] {
    let (mut weights, mut next) = ([[0; N]; N], 0);
    while next < N * N {
        let (at, frequency) = (next / N, next % N);
        let angle = if frequency == 0 { 4 } else { ((frequency * (2 * at + 1) * 8 / N + 16) % 32).abs_diff(16) };
        weights[at][frequency] = if angle <= 8 { COSINES[angle] } else { -COSINES[16 - angle] };
        next += 1;
    }
    weights
}

#[inline(never)]
fn interleave<const N: usize>(bytes: &mut [[u8; N]; LANES], lines: &[Line]) {
    let sample = |value: i16| ((value.wrapping_add(1 << (FRACTION - 1)) >> FRACTION) + 128).clamp(0, 255) as u64;
    for (lane, bytes) in bytes.iter_mut().enumerate() {
        // As one number, or it would be stored byte by byte.
        let packed = lines[..N].iter().rev().fold(0, |packed, line| packed << 8 | sample(line[lane]));
        bytes.copy_from_slice(&packed.to_le_bytes()[..N]);
    }
}
