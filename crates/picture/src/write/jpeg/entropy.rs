//! Huffman coding of quantised blocks.

use super::tables::Huffman;
use super::transform::Quantised;

/// 64 coefficients of a 16-bit code and an 11-bit value, and room for the last 8-byte store.
pub(super) const MAX_BLOCK_BYTES: usize = 64 * 27 / 8 + 8;
const END_OF_BLOCK: u32 = 0x00;
const SIXTEEN_ZEROS: u32 = 0xF0;

/// For each symbol: its code, moved up to leave room for the value, and their joint length.
pub(super) struct Codes([(u32, u32); 256]);

impl Codes {
    pub(super) fn new(table: &Huffman) -> Self {
        let (mut codes, mut symbols, mut code) = ([(0, 0); 256], table.symbols(), 0);
        for (length, count) in (1..).zip(table.counts) {
            for symbol in symbols.by_ref().take(count.into()) {
                let size = u32::from(symbol & 15);
                codes[usize::from(symbol)] = (code << size, length + size);
                code += 1;
            }
            code <<= 1;
        }
        Self(codes)
    }
}

/// A place in a stream of bits whose bytes are not yet escaped.
#[derive(Clone, Copy, Default)]
pub(super) struct Bits {
    /// Whole bytes written.
    pub(super) len: usize,
    /// The latest bits, of which the low `pending` are not part of a whole byte.
    latest: u64,
    pending: u32,
}

impl Bits {
    /// Stores eight bytes each time, which is faster than deciding whether any are due.
    #[inline(always)]
    fn put(&mut self, bytes: &mut [u8], codes: &Codes, symbol: u32, value: u32) {
        let (code, length) = codes.0[usize::from(symbol as u8)];
        self.latest = self.latest << length | u64::from(code | value);
        self.pending += length;
        let aligned = self.latest.wrapping_shl(self.pending.wrapping_neg());
        bytes[self.len..self.len + 8].copy_from_slice(&aligned.to_be_bytes());
        self.len += self.pending as usize / 8;
        self.pending %= 8;
    }

    /// Codes the block in `lane`. `bytes` must have [`MAX_BLOCK_BYTES`] to spare.
    #[inline(always)]
    pub(super) fn block(
        &mut self,
        bytes: &mut [u8],
        [dc, ac]: &[Codes; 2],
        blocks: &Quantised,
        lane: usize,
        previous_dc: &mut i32,
    ) {
        let step = blocks.dc[lane] - std::mem::replace(previous_dc, blocks.dc[lane]);
        let size = u32::BITS - step.unsigned_abs().leading_zeros();
        self.put(bytes, dc, size, (step - i32::from(step < 0)) as u32 & ((1 << size) - 1));

        let mut left =
            u64::from(blocks.nonzero[1][lane]) << 32 | u64::from(blocks.nonzero[0][lane]);
        let mut next = 1;
        while left != 0 {
            let k = left.trailing_zeros();
            let mut zeros = k - next;
            while zeros >= 16 {
                self.put(bytes, ac, SIXTEEN_ZEROS, 0);
                zeros -= 16;
            }
            let value = blocks.values[k as usize % 64][lane];
            self.put(bytes, ac, zeros << 4 | value & 15, value >> 4);
            (left, next) = (left & (left - 1), k + 1);
        }
        if next < 64 {
            self.put(bytes, ac, END_OF_BLOCK, 0);
        }
    }

    /// Pads the last byte with ones, and appends the stream to `out` with a zero after each 0xFF.
    pub(super) fn finish(mut self, bytes: &mut [u8], out: &mut Vec<u8>) {
        if self.pending > 0 {
            bytes[self.len] |= 0xFF >> self.pending;
            self.len += 1;
        }
        out.reserve(self.len + self.len / 64);
        let (groups, rest) = bytes[..self.len].as_chunks::<16>();
        let escape = |bytes: &[u8], out: &mut Vec<u8>| {
            for &byte in bytes {
                out.push(byte);
                if byte == 0xFF {
                    out.push(0);
                }
            }
        };
        for group in groups {
            if group.iter().fold(false, |any, &byte| any | (byte == 0xFF)) {
                escape(group, out);
            } else {
                out.extend_from_slice(group);
            }
        }
        escape(rest, out);
    }
}
