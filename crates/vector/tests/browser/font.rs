//! Fonts whose glyphs are boxes, so that a text's picture can be written down.

use std::io::Write;
use std::ops::RangeInclusive;

/// An em is 1000 units. Each glyph fills its cell, from 200 below the baseline to 800 above, and the space is empty.
pub(crate) struct TestFont {
    pub(crate) family: &'static str,
    pub(crate) weight: i32,
    pub(crate) width: i32,
    pub(crate) characters: RangeInclusive<char>,
}

fn words(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u16).to_be_bytes()).collect()
}

fn longs(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u32).to_be_bytes()).collect()
}

fn padded(mut bytes: Vec<u8>, length: usize) -> Vec<u8> {
    bytes.resize(length, 0);
    bytes
}

impl TestFont {
    pub(crate) fn new(family: &'static str) -> Self {
        Self { family, weight: 400, width: 1000, characters: '!'..='~' }
    }

    /// Glyph 0 is for what is missing, 1 is the space, and 2 is the box.
    fn tables(&self) -> [(&'static [u8; 4], Vec<u8>); 9] {
        let width = self.width;
        let outline = [
            words(&[1, 0, -200, width, 800, 3, 0]),
            vec![1; 4],
            words(&[0, 0, width, 0, -200, 1000, 0, -1000, 0]),
        ]
        .concat();
        let groups =
            [(' '..=' ', 1)].into_iter().chain(self.characters.clone().map(|it| (it..=it, 2)));
        let groups: Vec<u8> = groups
            .flat_map(|(it, glyph)| longs(&[*it.start() as usize, *it.end() as usize, glyph]))
            .collect();
        let name: Vec<u8> = self.family.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let record = |id| words(&[3, 1, 0x409, id, name.len() as i32, 0]);
        let head = [
            words(&[1, 0, 0, 0, 0, 0, 0x5f0f, 0x3cf5, 0, 1000]),
            vec![0; 16],
            words(&[0, -200, width, 800, 0, 8, 2, 0, 0]),
        ];
        [
            (b"OS/2", padded(words(&[0, width, self.weight, 5]), 78)),
            (
                b"cmap",
                [
                    words(&[0, 1, 3, 10, 0, 12, 12, 0]),
                    longs(&[16 + groups.len(), 0, groups.len() / 12]),
                    groups,
                ]
                .concat(),
            ),
            (b"glyf", outline.clone()),
            (b"head", head.concat()),
            (b"hhea", [padded(words(&[1, 0, 800, -200]), 34), words(&[3])].concat()),
            (b"hmtx", words(&[width, 0, width, 0, width, 0])),
            (b"loca", words(&[0, 0, 0, outline.len() as i32 / 2])),
            (b"maxp", padded(words(&[1, 0, 3, 4, 1]), 32)),
            (b"name", [words(&[0, 2, 30]), record(1), record(6), name].concat()),
        ]
    }

    pub(crate) fn true_type(&self) -> Vec<u8> {
        let (mut directory, mut data) = (words(&[1, 0, 9, 128, 3, 16]), Vec::new());
        for (tag, table) in self.tables() {
            directory.extend(
                [tag.to_vec(), longs(&[0, 12 + 9 * 16 + data.len(), table.len()])].concat(),
            );
            data.extend(padded(table.clone(), table.len().next_multiple_of(4)));
        }
        [directory, data].concat()
    }

    /// The first 20 bytes of either WOFF header, padded to its length.
    fn header(&self, signature: &[u8], rest: usize, length: usize) -> Vec<u8> {
        padded(
            [signature.to_vec(), longs(&[0x10000, length + rest, 9 << 16, self.true_type().len()])]
                .concat(),
            length,
        )
    }

    pub(crate) fn woff(&self) -> Vec<u8> {
        let (mut directory, mut data) = (Vec::new(), Vec::new());
        for (tag, table) in self.tables() {
            let mut encoder =
                flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::best());
            encoder.write_all(&table).unwrap();
            let packed = Some(encoder.finish().unwrap())
                .filter(|it| it.len() < table.len())
                .unwrap_or(table.clone());
            directory.extend(
                [tag.to_vec(), longs(&[44 + 9 * 20 + data.len(), packed.len(), table.len(), 0])]
                    .concat(),
            );
            data.extend(padded(packed.clone(), packed.len().next_multiple_of(4)));
        }
        [self.header(b"wOFF", directory.len() + data.len(), 44), directory, data].concat()
    }

    /// With no table transformed, in one uncompressed Brotli block.
    pub(crate) fn woff2(&self) -> Vec<u8> {
        let (mut tables, mut directory, mut data) = (self.tables(), Vec::new(), Vec::new());
        tables.sort_by_key(|(tag, _)| *tag == b"glyf" || *tag == b"loca");
        for (tag, table) in tables {
            directory.push(if tag == b"glyf" || tag == b"loca" { 0xff } else { 0x3f });
            directory.extend(tag);
            directory.extend((table.len() > 127).then_some(0x80 | (table.len() >> 7) as u8));
            directory.push(table.len() as u8 & 0x7f);
            data.extend(table);
        }
        let block = ((data.len() as u32 - 1) << 4 | 1 << 20).to_le_bytes();
        let stream = [&block[..3], &data, &[3]].concat();
        let rest = (directory.len() + stream.len()).next_multiple_of(4);
        let mut header = self.header(b"wOF2", rest, 48);
        header[20..24].copy_from_slice(&longs(&[stream.len()]));
        padded([header, directory, stream].concat(), 48 + rest)
    }
}
