//! Writes tokens as one deflate block with Huffman codes of its own (RFC 1951, section 3.2).

use super::matches::Token;

const END_OF_BLOCK: usize = 256;
const LENGTH_SYMBOLS: usize = 286;
const DISTANCE_SYMBOLS: usize = 30;
const MAX_CODE_BITS: u8 = 15;
/// The alphabet in which the two codes' lengths are written: its order in the header, and its limit.
const HEADER_ORDER: [usize; 19] =
    [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
const MAX_HEADER_CODE_BITS: u8 = 7;

/// A symbol, and the bits that follow its code.
#[derive(Clone, Copy)]
struct Symbol {
    index: usize,
    extra: u32,
    extra_bits: u32,
}

impl Symbol {
    fn plain(index: usize) -> Self {
        Self { index, extra: 0, extra_bits: 0 }
    }

    /// Lengths and distances are coded as floats are: `2^mantissa_bits` symbols to an octave.
    #[inline]
    fn ranged(first: usize, value: u32, mantissa_bits: u32) -> Self {
        let extra_bits = (value | 1).ilog2().saturating_sub(mantissa_bits);
        let index = first + ((extra_bits << mantissa_bits) + (value >> extra_bits)) as usize;
        Self { index, extra: value & ((1 << extra_bits) - 1), extra_bits }
    }

    #[inline]
    fn length(length: u16) -> Self {
        match length {
            258 => Self::plain(LENGTH_SYMBOLS - 1),
            _ => Self::ranged(END_OF_BLOCK + 1, u32::from(length) - 3, 2),
        }
    }

    #[inline]
    fn distance(distance: u16) -> Self {
        Self::ranged(0, u32::from(distance) - 1, 1)
    }
}

/// Tokens, and how often each symbol occurs in them.
pub(super) struct Block {
    tokens: Vec<Token>,
    lengths: [u32; LENGTH_SYMBOLS],
    distances: [u32; DISTANCE_SYMBOLS],
}

impl Block {
    pub(super) fn new() -> Self {
        Self { tokens: Vec::new(), lengths: [0; LENGTH_SYMBOLS], distances: [0; DISTANCE_SYMBOLS] }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, token: Token) {
        match token {
            Token::Literal(byte) => self.lengths[usize::from(byte)] += 1,
            Token::Copy { length, distance } => {
                self.lengths[Symbol::length(length).index] += 1;
                self.distances[Symbol::distance(distance).index] += 1;
            }
        }
        self.tokens.push(token);
    }

    /// The block, which is not final, and an empty one that ends on a byte boundary.
    pub(super) fn finish(mut self) -> Vec<u8> {
        const DYNAMIC: u32 = 0b100;
        const STORED: u32 = 0b000;

        self.lengths[END_OF_BLOCK] = 1;
        let lengths = Code::new(self.lengths, MAX_CODE_BITS);
        let distances = Code::new(self.distances, MAX_CODE_BITS);
        let mut out = Bits { bytes: Vec::with_capacity(self.tokens.len()), pending: 0, count: 0 };
        out.put(DYNAMIC, 3);
        write_header(&[&lengths.bits[..], &distances.bits].concat(), &mut out);
        for &token in &self.tokens {
            match token {
                Token::Literal(byte) => lengths.put(Symbol::plain(byte.into()), &mut out),
                Token::Copy { length, distance } => {
                    lengths.put(Symbol::length(length), &mut out);
                    distances.put(Symbol::distance(distance), &mut out);
                }
            }
        }
        lengths.put(Symbol::plain(END_OF_BLOCK), &mut out);
        out.put(STORED, 3);
        let mut bytes = out.finish();
        // A length of zero, and its complement.
        bytes.extend([0x00, 0x00, 0xFF, 0xFF]);
        bytes
    }
}

/// Writes the length of every symbol's code, with runs of zeros as their counts.
fn write_header(bits: &[u8], out: &mut Bits) {
    let runs = bits.chunk_by(|a, b| (*a, *b) == (0, 0)).flat_map(|run| run.chunks(138));
    let mut symbols = Vec::new();
    for run in runs {
        match run.len() as u32 {
            count @ 11.. => symbols.push(Symbol { index: 18, extra: count - 11, extra_bits: 7 }),
            count @ 3.. => symbols.push(Symbol { index: 17, extra: count - 3, extra_bits: 3 }),
            _ => symbols.extend(run.iter().map(|&bits| Symbol::plain(bits.into()))),
        }
    }
    let mut counts = [0; HEADER_ORDER.len()];
    symbols.iter().for_each(|symbol| counts[symbol.index] += 1);
    let code = Code::new(counts, MAX_HEADER_CODE_BITS);
    out.put(LENGTH_SYMBOLS as u32 - 257, 5);
    out.put(DISTANCE_SYMBOLS as u32 - 1, 5);
    out.put(HEADER_ORDER.len() as u32 - 4, 4);
    HEADER_ORDER.iter().for_each(|&index| out.put(code.bits[index].into(), 3));
    symbols.into_iter().for_each(|symbol| code.put(symbol, out));
}

/// A canonical Huffman code.
struct Code<const N: usize> {
    bits: [u8; N],
    /// With the first bit lowest, as they are written.
    words: [u16; N],
}

impl<const N: usize> Code<N> {
    fn new(counts: [u32; N], max_bits: u8) -> Self {
        let bits = code_lengths(counts, max_bits);
        let mut next = [0_u32; MAX_CODE_BITS as usize + 2];
        bits.iter().filter(|&&bits| bits > 0).for_each(|&bits| next[usize::from(bits) + 1] += 1);
        (1..next.len()).for_each(|bits| next[bits] = 2 * (next[bits - 1] + next[bits]));
        let words = bits.map(|bits| {
            let word = next[usize::from(bits)];
            next[usize::from(bits)] += 1;
            word.reverse_bits().unbounded_shr(u32::BITS - u32::from(bits)) as u16
        });
        Self { bits, words }
    }

    #[inline(always)]
    fn put(&self, Symbol { index, extra, extra_bits }: Symbol, out: &mut Bits) {
        let bits = u32::from(self.bits[index]);
        out.put(u32::from(self.words[index]) | extra << bits, bits + extra_bits);
    }
}

/// Huffman's lengths. While one is above `max_bits` the counts are halved, which evens them out.
fn code_lengths<const N: usize>(counts: [u32; N], max_bits: u8) -> [u8; N] {
    let mut used: Vec<usize> = (0..N).filter(|&symbol| counts[symbol] > 0).collect();
    // Decoders want a complete code, which takes two symbols.
    let missing = 2_usize.saturating_sub(used.len());
    used.extend((0..N).filter(|&symbol| counts[symbol] == 0).take(missing));
    used.sort_by_key(|&symbol| counts[symbol]);
    let mut weights: Vec<u32> = used.iter().map(|&symbol| counts[symbol]).collect();
    loop {
        let depths = leaf_depths(&weights);
        if depths.iter().all(|&depth| depth <= max_bits) {
            let mut bits = [0; N];
            used.iter().zip(depths).for_each(|(&symbol, depth)| bits[symbol] = depth);
            return bits;
        }
        weights.iter_mut().for_each(|weight| *weight = weight.div_ceil(2));
    }
}

/// For weights in rising order. Inner nodes then arise in rising order too, so two queues serve as
/// the heap (van Leeuwen's method).
fn leaf_depths(leaves: &[u32]) -> Vec<u8> {
    let (mut weights, nodes) = (leaves.to_vec(), 2 * leaves.len() - 1);
    let (mut parents, mut leaf, mut inner) = (vec![0; nodes], 0, leaves.len());
    for parent in leaves.len()..nodes {
        let mut sum = 0;
        for _ in 0..2 {
            let is_leaf =
                leaf < leaves.len() && (inner == parent || weights[leaf] <= weights[inner]);
            let queue = if is_leaf { &mut leaf } else { &mut inner };
            (parents[*queue], sum) = (parent, sum + weights[*queue]);
            *queue += 1;
        }
        weights.push(sum);
    }
    let mut depths = vec![0; nodes];
    (0..nodes - 1).rev().for_each(|node| depths[node] = depths[parents[node]] + 1);
    depths.truncate(leaves.len());
    depths
}

/// Bytes that fill from their lowest bit.
struct Bits {
    bytes: Vec<u8>,
    pending: u64,
    count: u32,
}

impl Bits {
    #[inline(always)]
    fn put(&mut self, value: u32, bits: u32) {
        self.pending |= u64::from(value) << self.count;
        self.count += bits;
        if self.count >= u32::BITS {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            (self.pending, self.count) = (self.pending >> u32::BITS, self.count - u32::BITS);
        }
    }

    fn finish(mut self) -> Vec<u8> {
        self.bytes.extend(&self.pending.to_le_bytes()[..self.count.div_ceil(8) as usize]);
        self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_that_double_still_give_a_complete_code_within_the_limit() {
        let bits = code_lengths::<30>(std::array::from_fn(|symbol| 1 << symbol), MAX_CODE_BITS);
        let share = |&bits: &u8| 1_u32 << (MAX_CODE_BITS - bits);
        assert_eq!(bits.iter().map(share).sum::<u32>(), 1 << MAX_CODE_BITS);
    }
}
