//! Writes a picture as a FITS file of three planes.

use rayon::prelude::*;

use super::fits_header::{BLOCK_BYTES, CARD_BYTES, Card, Header, keyword};
use super::{Backend, Error, Metadata, RawFile};
use crate::{Options, Orientation, Pixel, SampleFormat};

/// The input's cards that describe its storage or its mosaic, and would be false of the output.
const OUTDATED: &[&str] = &[
    "SIMPLE", "XTENSION", "BITPIX", "EXTEND", "PCOUNT", "GCOUNT", "INHERIT", "BZERO", "BSCALE",
    "BLANK", "CHECKSUM", "DATASUM", "DATAMIN", "DATAMAX", "BAYERPAT", "XBAYROFF", "YBAYROFF",
    "COLORTYP",
];
/// Unsigned 16-bit values are stored less this.
const ZERO_OF_16_BITS: u16 = 32768;

impl RawFile {
    /// The bytes of a FITS file with a plane for each of red, green and blue.
    ///
    /// A mosaic that is only interpolated keeps the input's units, and its type unless `floats`
    /// asks for 32-bit floats. A developed picture is linear floats with white at 1. A FITS input
    /// keeps its order of rows and its other cards.
    ///
    /// # Errors
    /// As [`develop`](Self::develop).
    pub fn to_fits(&self, floats: bool, backend: Backend<'_>) -> Result<Vec<u8>, Error> {
        let format = self.plain_format().filter(|_| !floats).unwrap_or(SampleFormat::F32);
        let mut options = self.options.clone();
        let levels = [self.sensor.levels.black[0], self.sensor.levels.white[0]];
        if options.development.is_none() {
            options.range = levels.map(|code| code / format.full_scale());
        }
        if self.fits.is_some() {
            options.orientation = Orientation::Upright;
        }
        match format {
            SampleFormat::U8 => self.planes(&options, backend, 8, |code: u8| [code]),
            SampleFormat::U16 => self
                .planes(&options, backend, 16, |code: u16| (code ^ ZERO_OF_16_BITS).to_be_bytes()),
            _ => self.planes(&options, backend, -32, f32::to_be_bytes),
        }
    }

    fn planes<T: Copy + Sync, const BYTES: usize>(
        &self,
        options: &Options,
        backend: Backend<'_>,
        bits: i32,
        encode: impl Fn(T) -> [u8; BYTES] + Sync,
    ) -> Result<Vec<u8>, Error>
    where
        [T; 3]: Pixel,
    {
        let pixels: Vec<[T; 3]> = self.pixels(options, backend)?;
        let (width, height) = options.output_size(self.sensor.area.width, self.sensor.area.height);
        let mut cards = vec![number("SIMPLE", "T"), number("BITPIX", bits), number("NAXIS", 3)];
        cards.extend([number("NAXIS1", width), number("NAXIS2", height), number("NAXIS3", 3)]);
        if bits == 16 {
            cards.extend([number("BZERO", ZERO_OF_16_BITS), number("BSCALE", 1)]);
        }
        match &self.fits {
            Some(header) => cards.extend(still_true(header)),
            None => cards.push(text("ROWORDER", "TOP-DOWN")),
        }
        cards.extend(self.metadata.iter().flat_map(of_shot));
        let version = env!("CARGO_PKG_VERSION");
        cards.push(card(&format!(
            "HISTORY Demosaiced by twinpass {version}, method {}",
            options.method
        )));
        cards.push(card("END"));

        let mut file = cards.concat();
        let (start, plane_bytes) = (file.len().next_multiple_of(BLOCK_BYTES), pixels.len() * BYTES);
        file.resize(start, b' ');
        let length = (start + 3 * plane_bytes).next_multiple_of(BLOCK_BYTES);
        file.try_reserve_exact(length - start).map_err(|_| Error::OutOfMemory { width, height })?;
        file.resize(length, 0);
        for (colour, plane) in file[start..].chunks_exact_mut(plane_bytes).take(3).enumerate() {
            let pairs = plane.as_chunks_mut().0.par_iter_mut().zip(&pixels).with_min_len(1 << 14);
            pairs.for_each(|(bytes, pixel)| *bytes = encode(pixel[colour]));
        }
        Ok(file)
    }
}

fn still_true(header: &Header) -> impl Iterator<Item = Card> {
    let holds = |card: &&Card| {
        let name = keyword(card);
        !name.starts_with(b"NAXIS") && !OUTDATED.iter().any(|outdated| outdated.as_bytes() == name)
    };
    header.0.iter().filter(holds).map(|card| card.map(printable))
}

fn of_shot(metadata: &Metadata) -> impl Iterator<Item = Card> {
    let camera = format!("{} {}", metadata.make, metadata.model);
    let cards = [
        Some(text("INSTRUME", camera.trim())),
        // The camera's clock is local, and DATE-OBS would mean UTC.
        metadata
            .capture_time
            .as_ref()
            .and_then(|time| time.get(..19))
            .map(|time| text("DATE-LOC", time)),
        metadata.exposure_seconds.map(|seconds| number("EXPTIME", format!("{seconds:.6E}"))),
        metadata.iso.map(|iso| number("ISOSPEED", iso)),
        metadata.focal_length_mm.map(|length| number("FOCALLEN", format!("{length:.1}"))),
    ];
    cards.into_iter().flatten()
}

fn printable(byte: u8) -> u8 {
    if (b' '..=b'~').contains(&byte) { byte } else { b'?' }
}

fn card(line: &str) -> Card {
    std::array::from_fn(|i| line.as_bytes().get(i).copied().map_or(b' ', printable))
}

fn number(name: &str, value: impl std::fmt::Display) -> Card {
    card(&format!("{name:8}= {value:>20}"))
}

fn text(name: &str, value: &str) -> Card {
    // What the keyword and the quotes leave.
    const ROOM: usize = CARD_BYTES - 12;
    let value = value[..value.floor_char_boundary(ROOM)].replace('\'', " ");
    card(&format!("{name:8}= '{value:8}'"))
}
