//! PBM, PGM, PPM and PAM, one or several in a file. They have no checksum and no end marker, so the
//! length and the largest sample are the only signs of damage, and both are checked.

use super::Opened;
use crate::samples::{allocate, check_size};
use crate::{Channels, Error, Format, Header, Picture, Sample, Tags};

const TRUNCATED: Error = Error::Truncated { format: Format::Pnm };

fn damaged(reason: impl ToString) -> Error {
    Error::damaged(Format::Pnm, reason)
}

/// One picture of the file.
struct Image<'a> {
    /// The digit after the `P`.
    kind: u8,
    width: u32,
    height: u32,
    channels: Channels,
    white: u32,
    raster: &'a [u8],
}

pub(super) fn open(bytes: &[u8]) -> Opened<'_> {
    let mut text = Text(bytes);
    let Image { width, height, channels, white, .. } = text.image()?;
    let mut frames = 1;
    while !text.0.is_empty() {
        text.image()?;
        frames += 1;
    }
    let (deep, tags) = (white > u8::MAX.into(), Tags::default());
    let mut text = Text(bytes);
    Header { format: Format::Pnm, width, height, channels, deep, frames, tags }
        .with(move |_| text.image()?.decode())
}

/// What is left of the file.
struct Text<'a>(&'a [u8]);

impl<'a> Text<'a> {
    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|byte| wanted(byte)).count());
        self.0 = rest;
        taken
    }

    fn skip_comment(&mut self) {
        if self.0.starts_with(b"#") {
            self.take_while(|byte| !b"\r\n".contains(byte));
        }
    }

    fn skip_blanks(&mut self) {
        self.skip_comment();
        while !self.take_while(u8::is_ascii_whitespace).is_empty() {
            self.skip_comment();
        }
    }

    fn word(&mut self) -> Result<&'a [u8], Error> {
        self.skip_blanks();
        let word = self.take_while(|&byte| !byte.is_ascii_whitespace() && byte != b'#');
        if word.is_empty() { Err(TRUNCATED) } else { Ok(word) }
    }

    fn number(&mut self) -> Result<u32, Error> {
        let number = str::from_utf8(self.word()?).ok().and_then(|word| word.parse().ok());
        number.ok_or_else(|| damaged("it has other text where a number belongs"))
    }

    /// A sample of a plain file. A plain PBM needs no blanks between its digits, and 1 is black.
    fn sample(&mut self, kind: u8) -> Result<u32, Error> {
        if kind != b'1' {
            return self.number();
        }
        self.skip_blanks();
        match self.0.split_off_first().ok_or(TRUNCATED)? {
            b'0' => Ok(1),
            b'1' => Ok(0),
            _ => Err(damaged("it has other text where a 0 or a 1 belongs")),
        }
    }

    /// Width, height, channels and white.
    fn fields(&mut self, kind: u8) -> Result<[u32; 4], Error> {
        if kind != b'7' {
            let (width, height) = (self.number()?, self.number()?);
            let white = if b"14".contains(&kind) { 1 } else { self.number()? };
            return Ok([width, height, if b"36".contains(&kind) { 3 } else { 1 }, white]);
        }
        let mut fields = [0; 4];
        loop {
            match self.word()? {
                b"WIDTH" => fields[0] = self.number()?,
                b"HEIGHT" => fields[1] = self.number()?,
                b"DEPTH" => fields[2] = self.number()?,
                b"MAXVAL" => fields[3] = self.number()?,
                b"ENDHDR" => return Ok(fields),
                _ => _ = self.take_while(|&byte| byte != b'\n'),
            }
        }
    }

    /// Passes over one picture, and stops at the start of the next or at the end.
    fn image(&mut self) -> Result<Image<'a>, Error> {
        let (start, kind) = (self.0, self.0[1]);
        self.0 = &start[2..];
        let [width, height, channels, white] = self.fields(kind)?;
        check_size(width, height)?;
        let channels = Channels::from_count(channels as usize)
            .ok_or_else(|| Error::unsupported(Format::Pnm, format!("{channels} channels")))?;
        if !(1..=u16::MAX.into()).contains(&white) {
            return Err(damaged(format!("its white is {white}, and must be from 1 to 65535")));
        }
        let samples = u64::from(width) * u64::from(height) * channels.count() as u64;
        let raster = if kind <= b'3' {
            let raster = self.0;
            (0..samples).try_for_each(|_| self.sample(kind).map(drop))?;
            self.skip_blanks();
            raster
        } else {
            let len = match (kind, white) {
                (b'4', _) => u64::from(width.div_ceil(8)) * u64::from(height),
                (_, ..256) => samples,
                _ => 2 * samples,
            };
            self.binary_raster(start, len)?
        };
        if !self.at_boundary() {
            let extra = self.0.len();
            return Err(damaged(format!(
                "it has {extra} more bytes than {width}x{height} pixels need"
            )));
        }
        Ok(Image { kind, width, height, channels, white, raster })
    }

    fn at_boundary(&self) -> bool {
        self.0.is_empty() || Format::detect(self.0) == Some(Format::Pnm)
    }

    fn binary_raster(&mut self, start: &[u8], len: u64) -> Result<&'a [u8], Error> {
        let len = usize::try_from(len).map_err(|_| TRUNCATED)?;
        self.skip_comment();
        // One blank ends the header. Programs on Windows write two, as after its other lines.
        let header = &start[..start.len() - self.0.len()];
        let has_crlf = self.0.starts_with(b"\r\n");
        let blanks =
            if has_crlf && (!header.contains(&b'\r') || header.contains(&b'\n')) { 2 } else { 1 };
        let (raster, rest) =
            self.0.get(blanks..).and_then(|rest| rest.split_at_checked(len)).ok_or(TRUNCATED)?;
        // Some end with a newline. After a raster that starts with a blank, or in a file written as
        // text, that may be the last sample of a raster that has slipped.
        let may_have_slipped = has_crlf || raster[0].is_ascii_whitespace();
        self.0 = rest.strip_prefix(b"\n").filter(|_| !may_have_slipped).unwrap_or(rest);
        Ok(raster)
    }
}

impl Image<'_> {
    fn decode(&self) -> Result<Picture, Error> {
        if self.white > u8::MAX.into() {
            self.decode_as(|bytes| u16::from_be_bytes([bytes[0], bytes[1]]))
        } else {
            self.decode_as(|bytes| bytes[0])
        }
    }

    fn decode_as<T>(&self, from_bytes: impl Fn(&[u8]) -> T) -> Result<Picture, Error>
    where
        T: Sample + Ord + TryFrom<u32> + Into<u32>,
    {
        let &Self { kind, width, height, channels, white, raster } = self;
        let too_bright =
            |sample: u32| damaged(format!("a sample is {sample}, over its white of {white}"));
        let mut samples: Vec<T> = allocate(width, height, channels.count())?;
        match kind {
            b'1'..=b'3' => {
                let mut text = Text(raster);
                for sample in &mut samples {
                    let value = text.sample(kind)?;
                    *sample = T::try_from(value).map_err(|_| too_bright(value))?;
                }
            }
            b'4' => {
                let rows = raster.chunks(width.div_ceil(8) as usize);
                for (row, bits) in samples.chunks_mut(width as usize).zip(rows) {
                    for (x, sample) in row.iter_mut().enumerate() {
                        *sample = from_bytes(&[!bits[x / 8] >> (7 - x % 8) & 1]);
                    }
                }
            }
            _ => {
                let codes = raster.chunks_exact(size_of::<T>());
                samples
                    .iter_mut()
                    .zip(codes)
                    .for_each(|(sample, bytes)| *sample = from_bytes(bytes));
            }
        }
        let largest = samples.iter().copied().fold(T::zeroed(), T::max);
        if Into::<u32>::into(largest) > white {
            return Err(too_bright(largest.into()));
        }
        let white = Some(white).filter(|&white| white != Into::<u32>::into(T::FULL));
        Ok(Picture { white, ..Picture::new(width, height, channels, samples)? })
    }
}
