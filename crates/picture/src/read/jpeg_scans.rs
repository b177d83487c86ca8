//! Finds the damage to a JPEG that its decoder passes over, even when strict. Where a stretch is
//! missing or overwritten, the codes of a scan stand for another number of blocks than the picture
//! has. The decoder then makes up the last blocks, or skips the last codes. This counts them.

/// Some cameras leave a few stray bytes after their last block. A lost sector leaves hundreds.
const MAX_STRAY_BYTES: usize = 24;
/// Codes of up to this many bits are looked up at once.
const FAST_BITS: u32 = 9;
/// The decoder refuses more scans than this, and encoders write about ten.
const MAX_SCANS: usize = 100;

/// Whether a scan's codes do not fit its blocks. What this cannot follow is left to the decoder.
pub(super) fn is_garbled(bytes: &[u8]) -> bool {
    search(bytes).is_some()
}

fn search(bytes: &[u8]) -> Option<()> {
    let (mut rest, mut state) = (bytes.get(2..)?, State::default());
    loop {
        rest = &rest[next_marker(rest)..];
        let &[_, marker, high, low] = rest.first_chunk().filter(|start| start[1] != 0xD9)?;
        let segment;
        (segment, rest) = rest[2..].split_at_checked(u16::from_be_bytes([high, low]).into())?;
        let segment = segment.get(2..)?;
        match marker {
            // Huffman-coded frames: baseline, extended and progressive.
            0xC0..=0xC2 => state.frame = segment,
            0xC4 => state.define_tables(segment)?,
            0xDD => state.restart_interval = u16::from_be_bytes(*segment.first_chunk()?).into(),
            0xDA if state.scan_is_garbled(segment, &mut rest)? => return Some(()),
            _ => {}
        }
    }
}

/// The offset of the next marker, or the length if there is none.
fn next_marker(bytes: &[u8]) -> usize {
    let is_marker = |pair: &[u8]| pair[0] == 0xFF && pair[1] != 0 && pair[1] != 0xFF;
    bytes.windows(2).position(is_marker).unwrap_or(bytes.len())
}

#[derive(Default)]
struct State<'a> {
    frame: &'a [u8],
    /// Four for DC, and four for AC.
    tables: [Option<Table<'a>>; 8],
    restart_interval: usize,
    scans: usize,
    /// For each component and block, a bit for each coefficient that earlier scans made nonzero.
    nonzero: [Vec<u64>; 4],
}

impl<'a> State<'a> {
    fn define_tables(&mut self, mut segment: &'a [u8]) -> Option<()> {
        while let Some(([id, counts @ ..], rest)) = segment.split_first_chunk::<17>() {
            let symbols;
            (symbols, segment) =
                rest.split_at_checked(counts.iter().map(|&n| usize::from(n)).sum())?;
            *self.tables.get_mut(usize::from(id >> 4) * 4 + usize::from(id & 3))? =
                Table::new(counts, symbols);
        }
        Some(())
    }

    /// Counts the blocks of the scan at the start of `rest`, and passes over it.
    fn scan_is_garbled(&mut self, header: &[u8], rest: &mut &[u8]) -> Option<bool> {
        let (&[_, h0, h1, w0, w1, _], components) = self.frame.split_first_chunk()?;
        let (selectors, &[first, last, approximation]) = header.get(1..)?.split_last_chunk()?;
        let (components, selectors) = (components.as_chunks::<3>().0, selectors.as_chunks::<2>().0);
        let sampling = |&[_, factors, _]: &[u8; 3]| [factors >> 4, factors & 15].map(usize::from);
        let most =
            components.iter().map(sampling).fold([1, 1], |[a, b], [c, d]| [a.max(c), b.max(d)]);

        let band = Band { first, last: last.min(63), refines: approximation >> 4 != 0 };
        self.scans =
            Some(self.scans + 1).filter(|&scans| scans <= MAX_SCANS && first <= band.last)?;

        // A unit is one block of a lone component, or else several blocks of each.
        let (mut blocks, mut lone, mut component) = (Vec::new(), [1, 1], 0);
        for &[id, tables] in selectors {
            component = components.iter().position(|component| component[0] == id)?;
            let mut factors = sampling(&components[component]);
            if selectors.len() == 1 {
                std::mem::swap(&mut lone, &mut factors);
            }
            let [dc, ac] =
                [tables >> 4 & 3, 4 + (tables & 3)].map(|i| self.tables[usize::from(i)].as_ref());
            // Motion JPEG leaves its tables out.
            if dc.is_none() && first == 0 && !band.refines || ac.is_none() && last > 0 {
                return None;
            }
            blocks.extend(std::iter::repeat_n([dc, ac], factors[0] * factors[1]));
        }
        let size = [[w0, w1], [h0, h1]].map(|bytes| usize::from(u16::from_be_bytes(bytes)));
        let [across, down] = [0, 1].map(|i| (size[i] * lone[i]).div_ceil(8 * most[i]));
        let mut units = 0..Some(across * down).filter(|&units| units > 0)?;
        // Only a progressive scan starts after the DC, and it has one component.
        let nonzero = self.nonzero.get_mut(component)?;
        if first > 0 {
            nonzero.resize(units.len(), 0);
        }

        let mut bits = Bits::default();
        let per_interval =
            if self.restart_interval > 0 { self.restart_interval } else { units.len() };
        loop {
            let interval;
            (interval, *rest) = rest.split_at(next_marker(rest));
            bits.load(interval);
            let followed = units.by_ref().take(per_interval).try_for_each(|unit| match first {
                0 => blocks.iter().try_for_each(|&tables| bits.skip_from_dc(tables, band)),
                _ => bits.skip_ac(blocks.first()?[1]?, band, &mut nonzero[unit]),
            });
            if followed
                .and_then(|()| bits.stray_bytes())
                .is_none_or(|stray| stray > MAX_STRAY_BYTES)
            {
                return Some(true);
            }
            match *rest {
                [_, 0xD0..=0xD7, after @ ..] => *rest = after,
                _ => return Some(!units.is_empty()),
            }
        }
    }
}

/// The coefficients that a scan codes, in zigzag order.
#[derive(Clone, Copy)]
struct Band {
    first: u8,
    last: u8,
    /// Whether it adds a bit to those of an earlier scan.
    refines: bool,
}

/// A Huffman table.
struct Table<'a> {
    counts: &'a [u8; 16],
    symbols: &'a [u8],
    /// The length and symbol of the code that starts with these bits, or zeros for a longer one.
    fast: [[u8; 2]; 1 << FAST_BITS],
}

impl<'a> Table<'a> {
    fn new(counts: &'a [u8; 16], symbols: &'a [u8]) -> Option<Self> {
        let (mut fast, mut next) = ([[0; 2]; 1 << FAST_BITS], 0);
        let lengths = (1..=FAST_BITS)
            .zip(counts)
            .flat_map(|(length, &n)| std::iter::repeat_n(length, n.into()));
        for (length, &symbol) in lengths.zip(symbols) {
            let start = next;
            next += 1 << (FAST_BITS - length);
            fast.get_mut(start..next)?.fill([length as u8, symbol]);
        }
        Some(Self { counts, symbols, fast })
    }

    /// The length and symbol of the code in the high bits of `window`.
    #[inline]
    fn decode(&self, window: u32) -> Option<[u8; 2]> {
        let found = self.fast[(window >> (32 - FAST_BITS)) as usize];
        if found[0] > 0 {
            return Some(found);
        }
        let (mut first_code, mut first_symbol) = (0, 0);
        for (length, &count) in (1..).zip(self.counts) {
            let rank = (window >> (32 - length)).checked_sub(first_code)?;
            if rank < count.into() {
                return Some([length, self.symbols[first_symbol + rank as usize]]);
            }
            (first_code, first_symbol) =
                ((first_code + u32::from(count)) << 1, first_symbol + usize::from(count));
        }
        None
    }
}

const WINDOW_BYTES: usize = size_of::<u64>();

/// One restart interval's bits.
#[derive(Default)]
struct Bits {
    /// Without escapes, and followed by zeros to read a window from.
    bytes: Vec<u8>,
    position: usize,
    /// Blocks that an earlier code has said are empty.
    empty_blocks: u32,
}

impl Bits {
    fn load(&mut self, escaped: &[u8]) {
        self.bytes.clear();
        for (index, run) in escaped.split_inclusive(|&byte| byte == 0xFF).enumerate() {
            self.bytes.extend(&run[index.min(1)..]);
        }
        self.bytes.extend([0; WINDOW_BYTES]);
        (self.position, self.empty_blocks) = (0, 0);
    }

    #[inline]
    fn window(&self) -> Option<u32> {
        let word = u64::from_be_bytes(*self.bytes.get(self.position / 8..)?.first_chunk()?);
        Some((word << (self.position % 8) >> 32) as u32)
    }

    /// Passes over a code and its value, and gives its run of zeros and the value's size.
    #[inline]
    fn symbol(&mut self, table: &Table<'_>) -> Option<(u8, u8)> {
        let [length, symbol] = table.decode(self.window()?)?;
        self.position += usize::from(length + (symbol & 15));
        Some((symbol >> 4, symbol & 15))
    }

    fn skip_from_dc(&mut self, [dc, ac]: [Option<&Table<'_>>; 2], band: Band) -> Option<()> {
        if band.refines {
            self.position += 1;
        } else {
            self.symbol(dc?)?;
        }
        if band.last == 0 { Some(()) } else { self.skip_ac(ac?, Band { first: 1, ..band }, &mut 0) }
    }

    /// A refining scan's runs count only zeros, and each nonzero coefficient that it passes has a bit.
    #[inline]
    fn skip_ac(&mut self, table: &Table<'_>, band: Band, nonzero: &mut u64) -> Option<()> {
        let earlier = if band.refines { *nonzero & u64::MAX >> (63 - band.last) } else { 0 };
        let from = |k: u32| earlier.checked_shr(k).unwrap_or(0);
        let mut k = u32::from(band.first);
        while self.empty_blocks == 0 && k <= band.last.into() {
            let (run, size) = self.symbol(table)?;
            if size == 0 && run < 15 {
                self.empty_blocks = (1 << run) + (u64::from(self.window()?) << run >> 32) as u32;
                self.position += usize::from(run);
                break;
            }
            if from(k) == 0 {
                k += u32::from(run);
            } else {
                let zeros = (0..run).fold(!from(k), |zeros, _| zeros & zeros.wrapping_sub(1));
                self.position += zeros.trailing_zeros().checked_sub(run.into())? as usize;
                k += zeros.trailing_zeros();
            }
            *nonzero |= u64::from(size > 0).checked_shl(k).unwrap_or(0);
            k += 1;
        }
        if self.empty_blocks > 0 {
            self.empty_blocks -= 1;
            self.position += from(k).count_ones() as usize;
        }
        Some(())
    }

    /// The bytes after the last block that are not padding, or `None` if it ends past the data.
    fn stray_bytes(&self) -> Option<usize> {
        let rest = self.bytes.get(self.position.div_ceil(8)..self.bytes.len() - WINDOW_BYTES)?;
        Some(rest.iter().filter(|&&byte| byte != 0 && byte != 0xFF).count())
    }
}
