//! Walks through one scan: a pass over the picture with all of its coefficients or, if progressive, a part.

use super::{
    Frame,
    bits::Bits,
    block::{Band, Block},
    huffman::Table,
    plane::Plane,
};

const RESTARTS: std::ops::RangeInclusive<u8> = 0xd0..=0xd7;

/// A plane's share in a scan.
struct Part {
    plane: usize,
    /// Its blocks in each unit, across and down.
    blocks: (usize, usize),
    /// For means and for detail.
    tables: [usize; 2],
}

/// What one block leaves for the next, until a restart marker.
#[derive(Default)]
struct Carry {
    means: [i16; 3],
    idle: u32,
}

/// Gives what follows the scan.
pub fn read<'a>(frame: &mut Frame, header: &[u8], data: &'a [u8]) -> Option<&'a [u8]> {
    let [_, selectors @ .., first, last, shifts] = header else { return None };
    let selectors = selectors.as_chunks().0;
    let part = |&[id, tables]: &[u8; 2]| {
        let plane = frame.ids.iter().position(|known| *known == id)?;
        let info = frame.planes[plane].info;
        let blocks = (info.horizontal_sampling_factor, info.vertical_sampling_factor);
        let tables = [tables >> 4, 4 + (tables & 15)].map(usize::from);
        Some(Part { plane, blocks: if selectors.len() == 1 { (1, 1) } else { blocks }, tables })
    };
    let parts: Vec<_> = selectors.iter().map(part).collect::<Option<_>>()?;
    let band = Band { first: usize::from(*first), last: usize::from(*last), shift: shifts & 15 };
    let table = |kind: usize| -> Option<Vec<&Table>> {
        parts.iter().map(|part| frame.tables.get(part.tables[kind])?.as_deref()).collect()
    };
    let (means, detail) = (table(0), table(1));
    let units = match &parts[..] {
        [only] => [frame.planes[only.plane].info.width, frame.planes[only.plane].info.height]
            .map(|edge| edge.div_ceil(8))
            .into(),
        _ => frame.units,
    };
    let walk = Walk { planes: &mut frame.planes, parts: &parts, units, interval: frame.interval, data };
    match (frame.is_progressive, band.first, band.last, shifts >> 4, parts.len()) {
        // Some cameras leave the band at zero, which means nothing here.
        (false, _, _, _, 3) => {
            let (means, detail) = (means?, detail?);
            walk.run(
                true,
                #[inline(always)]
                |bits, mut block, _, part, carry| {
                    block.read_mean(bits, means[part], &mut carry.means[part], 0);
                    block.read_detail(bits, detail[part]);
                },
            )
        }
        (true, 0, 0, 0, 1..=3) => {
            let means = means?;
            walk.run(false, |bits, mut block, _, part, carry| {
                block.read_mean(bits, means[part], &mut carry.means[part], band.shift);
            })
        }
        (true, 0, 0, _, 1..=3) => walk.run(false, |bits, mut block, _, _, _| block.refine_mean(bits, band.shift)),
        (true, 1..64, 1..64, 0, 1) => {
            let table = detail?[0];
            walk.run(false, |bits, mut block, set, _, carry| block.read_band(bits, table, band, set, &mut carry.idle))
        }
        (true, 1..64, 1..64, _, 1) => {
            let table = detail?[0];
            walk.run(false, |bits, mut block, set, _, carry| block.refine_band(bits, table, band, set, &mut carry.idle))
        }
        _ => None,
    }
}

struct Walk<'a, 'b> {
    planes: &'b mut [Plane; 3],
    parts: &'b [Part],
    units: (usize, usize),
    interval: usize,
    data: &'a [u8],
}

impl<'a> Walk<'a, '_> {
    /// With `by_rows`, each row of units is turned into samples at once, and the next takes its room.
    #[inline(never)]
    fn run(self, by_rows: bool, read: impl Fn(&mut Bits, Block, &mut u64, usize, &mut Carry)) -> Option<&'a [u8]> {
        let (mut bits, mut carry, mut since_restart) = (Bits::new(self.data), Carry::default(), 0);
        let mut unit = Vec::new();
        for (at, part @ Part { blocks: (across, down), .. }) in self.parts.iter().enumerate() {
            unit.extend((0..across * down).map(|block| (at, part, block % across, block / across)));
        }
        for row in 0..self.units.1 {
            let row = if by_rows { 0 } else { row };
            for column in 0..self.units.0 {
                if since_restart == self.interval && self.interval > 0 {
                    let (_, rest) = super::marker(bits.finish()?).filter(|(kind, _)| RESTARTS.contains(kind))?;
                    (bits, carry, since_restart) = (Bits::new(rest), Carry::default(), 0);
                }
                since_restart += 1;
                for &(at, part, x, y) in &unit {
                    let (block, set) =
                        self.planes[part.plane].block(column * part.blocks.0 + x, row * part.blocks.1 + y);
                    read(&mut bits, block, set, at, &mut carry);
                }
            }
            if by_rows {
                self.planes.iter_mut().for_each(Plane::flush);
            }
        }
        bits.finish()
    }
}
