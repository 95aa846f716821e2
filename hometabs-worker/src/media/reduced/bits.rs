//! Reads the bits of a scan, in which a zero follows each byte of 0xff that is no marker.

/// Past a marker or the end it gives zeros, and [`Bits::finish`] tells. That keeps checks out of the inner loops.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    rest: &'a [u8],
    /// The next bit is the highest.
    buffer: u64,
    count: u32,
    made_up: u32,
}

impl<'a> Bits<'a> {
    pub fn new(rest: &'a [u8]) -> Self {
        Self { rest, buffer: 0, count: 0, made_up: 0 }
    }

    /// Afterwards 56 bits may be taken.
    #[inline(always)]
    pub fn fill(&mut self) {
        match self.rest.first_chunk().map(|bytes| u64::from_be_bytes(*bytes)) {
            Some(word) if !has_ff(word) => {
                self.buffer |= word >> self.count;
                self.rest = &self.rest[((self.count ^ 63) as usize / 8) & 7..];
                self.count |= 56;
            }
            _ => self.fill_by_bytes(),
        }
    }

    #[inline(always)]
    fn fill_by_bytes(&mut self) {
        std::hint::cold_path();
        while self.count < 56 {
            match self.rest {
                [byte @ 0xff, 0, rest @ ..] | [byte @ ..=0xfe, rest @ ..] => {
                    self.buffer |= u64::from(*byte) << (56 - self.count);
                    self.rest = rest;
                }
                _ => self.made_up = self.made_up.saturating_add(8),
            }
            self.count += 8;
        }
    }

    #[inline(always)]
    pub fn peek(&self) -> u64 {
        self.buffer
    }

    #[inline(always)]
    pub fn skip(&mut self, count: u8) {
        self.buffer <<= count;
        self.count -= u32::from(count);
    }

    #[inline(always)]
    pub fn take(&mut self, count: u8) -> u32 {
        let taken = self.buffer >> 1 >> (63 - count);
        self.skip(count);
        taken as u32
    }

    #[inline(always)]
    pub fn mark_damaged(&mut self) {
        self.made_up = u32::MAX;
    }

    /// The file from the next marker on, if the bits were sound and enough.
    pub fn finish(self) -> Option<&'a [u8]> {
        let marker = self.rest.windows(2).position(|pair| pair[0] == 0xff && pair[1] != 0);
        (self.made_up <= self.count).then(|| &self.rest[marker.unwrap_or(self.rest.len())..])
    }
}

#[inline(always)]
fn has_ff(word: u64) -> bool {
    (!word).wrapping_sub(0x0101_0101_0101_0101) & word & 0x8080_8080_8080_8080 != 0
}
