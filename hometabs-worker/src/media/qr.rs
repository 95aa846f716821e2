//! The QR codes in a picture.

use image::RgbImage;
use rqrr::PreparedImage;

use super::text;

const MAX_CODES: usize = 5;
/// Light is judged for each square of this many pixels.
const TILE: usize = 16;
/// How many tiles on each side count as a tile's surroundings.
const REACH: usize = 4;

pub fn read(image: &RgbImage) -> Vec<String> {
    let (width, height) = (image.width() as usize, image.height() as usize);
    // Green is nearly all of brightness.
    let light: Vec<u8> = image.as_chunks::<3>().0.iter().map(|pixel| pixel[1]).collect();
    let (limits, columns) = (dark_limits(&light, width), width.div_ceil(TILE));
    let is_dark = |x: usize, y: usize| light[y * width + x] < limits[y / TILE * columns + x / TILE];
    let mut codes = Vec::new();
    for grid in PreparedImage::prepare_from_bitmap(width, height, is_dark).detect_grids() {
        let mut bytes = Vec::new();
        // Payment codes may be in Latin-1 or Windows-1251.
        let code = grid.decode_to(&mut bytes).ok().map(|_| text::decode(&bytes));
        codes.extend(code.filter(|code| !codes.contains(code)));
    }
    codes.truncate(MAX_CODES);
    codes
}

/// For each tile, a little under the mean of its surroundings, so that a shadow across the paper does no harm.
/// rqrr's own threshold looks along one row only, and takes longer than decoding the photo.
fn dark_limits(light: &[u8], width: usize) -> Vec<u8> {
    let (columns, rows) = (width.div_ceil(TILE), (light.len() / width).div_ceil(TILE));
    let mut tiles = vec![(0, 0); columns * rows];
    for (y, line) in light.chunks(width).enumerate() {
        for ((sum, count), part) in tiles[y / TILE * columns..].iter_mut().zip(line.chunks(TILE)) {
            *sum += part.iter().map(|light| u32::from(*light)).sum::<u32>();
            *count += part.len() as u32;
        }
    }
    let near = |at: usize, end: usize| at.saturating_sub(REACH)..(at + REACH + 1).min(end);
    let limit = |tile: usize| {
        let around = near(tile / columns, rows).flat_map(|row| &tiles[row * columns..][near(tile % columns, columns)]);
        let (sum, count) = around.fold((0, 0), |all, tile| (all.0 + tile.0, all.1 + tile.1));
        (sum / count * 7 / 8) as u8
    };
    (0..tiles.len()).map(limit).collect()
}
