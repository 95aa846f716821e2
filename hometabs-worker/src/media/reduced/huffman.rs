//! A Huffman table, laid out so that one look-up gives up to two codes and the numbers after them.

use super::bits::Bits;

/// Longer codes are rare, and are searched for.
const WINDOW: u8 = 11;
/// The most bits that a coefficient of 8-bit samples has.
const MAX_SIZE: u8 = 11;
/// A step that leaves the block.
pub const END: u8 = 64;

#[derive(Clone, Copy, Default)]
#[repr(align(4))]
pub struct Code {
    /// With those of the number. Zero where no code is known.
    bits: u8,
    /// The bits of the number that follows.
    pub size: u8,
    /// How many zeros come before that number.
    pub zeros: u8,
    /// How far it moves on in the block.
    pub step: u8,
}

/// The one or two codes that lie within a window with their numbers. One alone is given twice.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub struct Pair {
    pub bits: u8,
    /// From the position before both.
    pub steps: [u8; 2],
    /// The position from which on the second code would be the next block's. Zero if there is no code.
    pub limit: u8,
    pub values: [i16; 2],
}

pub struct Table {
    pairs: [Pair; 1 << WINDOW],
    short: [Code; 1 << WINDOW],
    /// Each with the first 16 bits that come after it in order.
    all: Vec<(u32, Code)>,
}

impl Table {
    /// `counts` is how many of the symbols have a code of each length.
    pub fn new(counts: &[u8; 16], symbols: &[u8]) -> Option<Box<Self>> {
        let mut table = Box::new(Self { pairs: [Pair::default(); _], short: [Code::default(); _], all: Vec::new() });
        let mut start = 0;
        let lengths = (1..).zip(counts).flat_map(|(length, count)| std::iter::repeat_n(length, usize::from(*count)));
        for (length, symbol) in lengths.zip(symbols) {
            let (zeros, size, end) = (symbol >> 4, symbol & 15, start + (1 << (16 - length)));
            if size > MAX_SIZE || end > 1 << 16 {
                return None;
            }
            let code =
                Code { bits: length + size, size, zeros, step: if size == 0 && zeros < 15 { END } else { zeros + 1 } };
            if length <= WINDOW {
                table.short[start >> (16 - WINDOW)..end >> (16 - WINDOW)].fill(code);
            }
            table.all.push((end as u32, code));
            start = end;
        }
        table.pairs = std::array::from_fn(|window| table.pair_in(window));
        Some(table)
    }

    fn pair_in(&self, window: usize) -> Pair {
        let after = |taken: u8| {
            let code = self.short[(window << taken) % (1 << WINDOW)];
            (code.bits > 0 && taken + code.bits <= WINDOW)
                .then(|| (code, number((window as u64) << (64 - WINDOW) << taken, code)))
        };
        let Some((first, value)) = after(0) else { return Pair::default() };
        match after(first.bits).filter(|_| first.step != END) {
            Some((second, other)) => Pair {
                bits: first.bits + second.bits,
                steps: [first.step, first.step + second.step],
                limit: 63 - first.step,
                values: [value, other],
            },
            None => Pair { bits: first.bits, steps: [first.step; 2], limit: 63, values: [value; 2] },
        }
    }

    #[inline(always)]
    pub fn pair(&self, bits: &Bits) -> &Pair {
        &self.pairs[(bits.peek() >> (64 - WINDOW)) as usize]
    }

    /// The next code and its number. Takes 27 bits at most.
    #[inline(always)]
    pub fn read(&self, bits: &mut Bits) -> (Code, i16) {
        let mut code = self.short[(bits.peek() >> (64 - WINDOW)) as usize];
        if code.bits == 0 {
            std::hint::cold_path();
            code = self.long((bits.peek() >> 48) as u32).unwrap_or_else(|| {
                bits.mark_damaged();
                Code { step: END, ..code }
            });
        }
        let number = number(bits.peek(), code);
        bits.skip(code.bits);
        (code, number)
    }

    fn long(&self, next: u32) -> Option<Code> {
        self.all.get(self.all.partition_point(|(end, _)| *end <= next)).map(|(_, code)| *code)
    }
}

/// `bits` begin with `code`.
#[inline(always)]
fn number(bits: u64, code: Code) -> i16 {
    let number = bits << (code.bits - code.size);
    // A number that begins with 0 is negative, and has its bits inverted.
    let sign = !number.cast_signed() >> 63;
    let magnitude = (number ^ sign.cast_unsigned()) >> 1 >> (63 - code.size);
    ((magnitude.cast_signed() ^ sign) - sign) as i16
}
