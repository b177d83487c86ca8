//! Finds what repeats in the filtered rows of a drawing, a pixel at a time.
//!
//! zlib looks at every byte, also in the runs of zeros that make up most of a drawing. Here a run
//! costs one comparison for 32 bytes, and only whole pixels are looked up.

/// The lengths and the greatest distance that deflate can code (RFC 1951, section 3.2.5).
const MIN_LENGTH: usize = 3;
const MAX_LENGTH: usize = 258;
const MAX_DISTANCE: usize = 1 << 15;
/// The least that a match starts with: one pixel of RGBA.
const KEY_BYTES: usize = 4;
/// A window holds 2^13 such pixels, of which few are not zero.
const TABLE_BITS: u32 = 12;
/// After a run of this many bytes, a search further back seldom finds a shorter code.
const LONG_RUN: usize = 64;

#[derive(Clone, Copy)]
pub(super) enum Token {
    Literal(u8),
    Copy { length: u16, distance: u16 },
}

/// Hands `emit` the tokens of `data`, whose rows are a filter's byte and then pixels.
pub(super) fn find(data: &[u8], stride: usize, pixel_bytes: usize, mut emit: impl FnMut(Token)) {
    let mut seen = Seen { data, places: [[0; 1 << TABLE_BITS]; 2] };
    for start in (0..data.len()).step_by(stride) {
        emit(Token::Literal(data[start]));
        let (mut at, end) = (start + 1, start + stride);
        while at < end {
            let mut best = (seen.length(at, pixel_bytes, end), pixel_bytes);
            if best.0 < LONG_RUN {
                // Each part of a longer copy would pay for the distance again, where a run may follow.
                let end = end.min(at + MAX_LENGTH);
                for distance in seen.replace(at) {
                    let length = seen.length(at, distance, end);
                    best = if length > best.0 { (length, distance) } else { best };
                }
            }
            let length = if best.0 == 0 { 0 } else { best.0 - best.0 % pixel_bytes };
            if length < MIN_LENGTH {
                data[at..at + pixel_bytes].iter().for_each(|&byte| emit(Token::Literal(byte)));
                at += pixel_bytes;
            } else {
                copy(length, best.1, &mut emit);
                at += length;
                // An edge tends to follow the same flat colour again.
                seen.replace(at - pixel_bytes);
            }
        }
    }
}

/// Where the bytes at each pixel were last met.
struct Seen<'a> {
    data: &'a [u8],
    /// By the hash of 4 bytes and of 8. A place wraps round, and one that is stale only fails to match.
    places: [[u16; 1 << TABLE_BITS]; 2],
}

impl Seen<'_> {
    /// Notes a place, and returns how far back the last ones like it lie, or 0.
    #[inline(always)]
    fn replace(&mut self, at: usize) -> [usize; 2] {
        /// 2^64 over the golden ratio, as in Knuth's multiplicative hashing.
        const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;

        let Some(&bytes) = self.data[at..].first_chunk() else { return [0; 2] };
        let key = u64::from_le_bytes(bytes);
        let swap = |places: &mut [u16; 1 << TABLE_BITS], key: u64| {
            let place =
                &mut places[(key.wrapping_mul(SPREAD) >> (u64::BITS - TABLE_BITS)) as usize];
            usize::from((at as u16).wrapping_sub(std::mem::replace(place, at as u16)))
        };
        [swap(&mut self.places[0], key & u64::from(u32::MAX)), swap(&mut self.places[1], key)]
    }

    /// How many of the bytes `at..end` repeat those a distance before, or 0 if that is less than a key.
    #[inline(always)]
    fn length(&self, at: usize, distance: usize, end: usize) -> usize {
        if distance == 0 || distance > at.min(MAX_DISTANCE) {
            return 0;
        }
        let (earlier, later) = (&self.data[at - distance..], &self.data[at..end]);
        match (earlier.first_chunk::<KEY_BYTES>(), later.first_chunk()) {
            (Some(first), Some(second)) if first == second => common_prefix(earlier, later),
            _ => 0,
        }
    }
}

/// `earlier` is at least as long as `later`.
#[inline(always)]
fn common_prefix(earlier: &[u8], later: &[u8]) -> usize {
    let word = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes);
    let blocks = earlier.as_chunks::<32>().0.iter().zip(later.as_chunks::<32>().0);
    let mut length = 32 * blocks.take_while(|(a, b)| a == b).count();
    for (a, b) in earlier[length..].as_chunks().0.iter().zip(later[length..].as_chunks().0) {
        let difference = word(a) ^ word(b);
        if difference != 0 {
            return length + difference.trailing_zeros() as usize / 8;
        }
        length += 8;
    }
    length + earlier[length..].iter().zip(&later[length..]).take_while(|(a, b)| a == b).count()
}

/// Cuts a match into the lengths that deflate can code.
#[inline(always)]
fn copy(mut length: usize, distance: usize, emit: &mut impl FnMut(Token)) {
    while length > 0 {
        let part = if length <= MAX_LENGTH { length } else { MAX_LENGTH.min(length - MIN_LENGTH) };
        emit(Token::Copy { length: part as u16, distance: distance as u16 });
        length -= part;
    }
}
