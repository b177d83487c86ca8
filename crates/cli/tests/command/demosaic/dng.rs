//! Small DNG files for the tests.

use std::collections::BTreeMap;

const BYTE: u16 = 1;
const ASCII: u16 = 2;
const SHORT: u16 = 3;
const LONG: u16 = 4;
const UNDEFINED: u16 = 7;
const RATIONAL: u16 = 5;
const SRATIONAL: u16 = 10;
const DOUBLE: u16 = 12;

pub(super) const BLACK: f32 = 512.0;
pub(super) const WHITE: f32 = 16383.0;
/// The camera has sRGB's primaries, and this response to white.
pub(super) const NEUTRAL: [f32; 3] = [0.5, 1.0, 0.625];
pub(super) const XYZ_TO_SRGB: [f32; 9] =
    [3.2405, -1.5371, -0.4985, -0.9693, 1.876, 0.0416, 0.0556, -0.204, 1.0572];

/// Each tag's type, count and little-endian value.
#[derive(Clone, Default)]
pub(super) struct Directory(BTreeMap<u16, (u16, u32, Vec<u8>)>);

impl Directory {
    fn set(
        &mut self,
        tag: u16,
        kind: u16,
        count: usize,
        bytes: impl IntoIterator<Item = u8>,
    ) -> &mut Self {
        self.0.insert(tag, (kind, count as u32, bytes.into_iter().collect()));
        self
    }

    pub(super) fn bytes(&mut self, tag: u16, values: &[u8]) -> &mut Self {
        self.set(tag, BYTE, values.len(), values.iter().copied())
    }

    pub(super) fn shorts(&mut self, tag: u16, values: &[u16]) -> &mut Self {
        self.set(tag, SHORT, values.len(), values.iter().flat_map(|value| value.to_le_bytes()))
    }

    pub(super) fn longs(&mut self, tag: u16, values: &[u32]) -> &mut Self {
        self.set(tag, LONG, values.len(), values.iter().flat_map(|value| value.to_le_bytes()))
    }

    pub(super) fn doubles(&mut self, tag: u16, values: &[f64]) -> &mut Self {
        self.set(tag, DOUBLE, values.len(), values.iter().flat_map(|value| value.to_le_bytes()))
    }

    pub(super) fn ratios(&mut self, tag: u16, values: &[f32]) -> &mut Self {
        let kind = if values.iter().any(|&value| value < 0.0) { SRATIONAL } else { RATIONAL };
        let pairs = values.iter().flat_map(|value| [(value * 1e4).round() as i32, 10_000]);
        self.set(tag, kind, values.len(), pairs.flat_map(i32::to_le_bytes))
    }

    pub(super) fn text(&mut self, tag: u16, value: &str) -> &mut Self {
        self.set(tag, ASCII, value.len() + 1, value.bytes().chain([0]))
    }

    /// A list of required opcodes, from each one's number and parameters.
    pub(super) fn opcodes(&mut self, tag: u16, opcodes: &[(u32, Vec<u8>)]) -> &mut Self {
        self.opcodes_with(tag, [0x0103_0000, 0], opcodes)
    }

    /// The same with another version and other flags.
    pub(super) fn opcodes_with(
        &mut self,
        tag: u16,
        [version, flags]: [u32; 2],
        opcodes: &[(u32, Vec<u8>)],
    ) -> &mut Self {
        let mut bytes = (opcodes.len() as u32).to_be_bytes().to_vec();
        for (id, parameters) in opcodes {
            bytes.extend(
                [*id, version, flags, parameters.len() as u32].map(u32::to_be_bytes).as_flattened(),
            );
            bytes.extend(parameters);
        }
        self.set(tag, UNDEFINED, bytes.len(), bytes)
    }

    /// Appends the directory to `file`, and gives its offset.
    fn append(&self, file: &mut Vec<u8>) -> u32 {
        let mut table = (self.0.len() as u16).to_le_bytes().to_vec();
        for (tag, (kind, count, bytes)) in &self.0 {
            let mut field = bytes.clone();
            if bytes.len() > 4 {
                field = (file.len() as u32).to_le_bytes().to_vec();
                file.extend(bytes);
                file.resize(file.len().next_multiple_of(2), 0);
            }
            field.resize(4, 0);
            table.extend(
                [&tag.to_le_bytes()[..], &kind.to_le_bytes(), &count.to_le_bytes(), &field]
                    .concat(),
            );
        }
        let offset = file.len() as u32;
        file.extend(table.into_iter().chain([0; 4]));
        offset
    }
}

/// How a file's samples cover the picture.
#[derive(Clone, Copy)]
pub(super) enum Sensor {
    /// The letters of a square pattern.
    Mosaic(&'static str),
    Monochrome,
    Rgb,
}

#[derive(Clone)]
pub(super) struct Dng {
    pub(super) tags: Directory,
    pub(super) samples: Vec<u16>,
}

impl Dng {
    /// A picture of `scene`, which gives linear sRGB.
    pub(super) fn new(
        sensor: Sensor,
        width: u32,
        height: u32,
        scene: impl Fn(u32, u32) -> [f32; 3],
    ) -> Self {
        let mut tags = Directory::default();
        let planes = if matches!(sensor, Sensor::Rgb) { 3 } else { 1 };
        tags.longs(254, &[0])
            .longs(256, &[width])
            .longs(257, &[height])
            .shorts(258, &vec![16; planes]);
        tags.shorts(259, &[1])
            .shorts(262, &[34892])
            .shorts(277, &[planes as u16])
            .longs(278, &[height]);
        tags.text(271, "Acme")
            .text(272, "Pinhole 1")
            .text(50708, "Acme Pinhole 1")
            .text(315, "Zoë");
        tags.set(50706, BYTE, 4, [1, 4, 0, 0])
            .ratios(50714, &vec![BLACK; planes])
            .longs(50717, &vec![WHITE as u32; planes]);
        if !matches!(sensor, Sensor::Monochrome) {
            let matrix: Vec<f32> = (0..9).map(|i| XYZ_TO_SRGB[i] * NEUTRAL[i / 3]).collect();
            tags.ratios(50721, &matrix).shorts(50778, &[21]).ratios(50728, &NEUTRAL);
        }
        let mut pattern = Vec::new();
        if let Sensor::Mosaic(letters) = sensor {
            pattern = letters.chars().map(|letter| "RGB".find(letter).unwrap() as u8).collect();
            let side = pattern.len().isqrt() as u16;
            tags.shorts(262, &[32803]).shorts(33421, &[side; 2]).set(
                33422,
                BYTE,
                pattern.len(),
                pattern.clone(),
            );
        }
        let side = pattern.len().isqrt() as u32;
        let pixel = |i: u32| {
            let (x, y) = (i % width, i / width);
            let first = match sensor {
                Sensor::Mosaic(_) => usize::from(pattern[(y % side * side + x % side) as usize]),
                Sensor::Monochrome => 1,
                Sensor::Rgb => 0,
            };
            let light = scene(x, y);
            (first..first + planes).map(move |c| {
                (BLACK + light[c] * NEUTRAL[c] * (WHITE - BLACK)).round().min(WHITE) as u16
            })
        };
        Self { tags, samples: (0..width * height).flat_map(pixel).collect() }
    }

    /// The file. Its samples come last, so that cutting it short loses them first.
    pub(super) fn bytes(&self) -> Vec<u8> {
        self.with_strips(&[self.samples.iter().flat_map(|sample| sample.to_le_bytes()).collect()])
    }

    /// The file with these strips in place of its samples.
    pub(super) fn with_strips(&self, strips: &[Vec<u8>]) -> Vec<u8> {
        const SAMPLES_OFFSET: usize = 2048;
        let mut file = b"II*\0\0\0\0\0".to_vec();
        let mut exif = Directory::default();
        exif.ratios(0x829A, &[0.004]).shorts(0x8827, &[800]).text(0x9003, "2024:05:31 14:02:09");
        let mut tags = self.tags.clone();
        tags.longs(34665, &[exif.append(&mut file)]);
        let lengths: Vec<u32> = strips.iter().map(|strip| strip.len() as u32).collect();
        let offset = |i: usize| SAMPLES_OFFSET as u32 + lengths[..i].iter().sum::<u32>();
        tags.longs(273, &(0..strips.len()).map(offset).collect::<Vec<_>>()).longs(279, &lengths);
        let offset = tags.append(&mut file);
        file[4..8].copy_from_slice(&offset.to_le_bytes());
        assert!(file.len() <= SAMPLES_OFFSET);
        file.resize(SAMPLES_OFFSET, 0);
        file.extend(strips.concat());
        file
    }
}

/// A `GainMap` opcode that rises from 1 at the left to `right`, for every `pitch`th row and column
/// of `area`, which is top, left, bottom and right.
pub(super) fn gain_map(area: [u32; 4], pitch: u32, right: f32) -> (u32, Vec<u8>) {
    let words = area.into_iter().chain([0, 1, pitch, pitch, 1, 2]).flat_map(u32::to_be_bytes);
    let grid = [1.0, 1.0, 0.0, 0.0].into_iter().flat_map(f64::to_be_bytes);
    let gains = [1.0, right].into_iter().flat_map(f32::to_be_bytes);
    (9, words.chain(grid).chain(1u32.to_be_bytes()).chain(gains).collect())
}

/// A `FixVignetteRadial` opcode whose gain is `1 + k * r^2` about the centre.
pub(super) fn vignette(k: f64) -> (u32, Vec<u8>) {
    (3, [k, 0.0, 0.0, 0.0, 0.0, 0.5, 0.5].into_iter().flat_map(f64::to_be_bytes).collect())
}

/// A `WarpRectilinear` opcode about the centre, with `kr0` and `kr1` for each plane.
pub(super) fn warp(planes: &[[f64; 2]]) -> (u32, Vec<u8>) {
    let numbers =
        planes.iter().flat_map(|&[kr0, kr1]| [kr0, kr1, 0.0, 0.0, 0.0, 0.0]).chain([0.5; 2]);
    (
        1,
        (planes.len() as u32)
            .to_be_bytes()
            .into_iter()
            .chain(numbers.flat_map(f64::to_be_bytes))
            .collect(),
    )
}
