//! Turns the inputs into frames, in one colour space and with one type of sample.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use twinpass_picture::{Conversion, Convertible, Header, Picture, Samples, Tags};

use super::video::{self, Video};
use super::{Error, FrameName, Input, Pixels};
use crate::frame::check_size;
use crate::{Frame, Page, Rect, Sample};

/// The channel type of a page that is read and written.
pub(super) trait Channel: Sample + Convertible + twinpass_picture::Sample {
    fn rgba(picture: Picture) -> Vec<[Self; 4]>;

    fn pixels(page: Page<Self>) -> Pixels;
}

impl Channel for u8 {
    fn rgba(picture: Picture) -> Vec<[Self; 4]> {
        picture.into_rgba8()
    }

    fn pixels(page: Page<Self>) -> Pixels {
        Pixels::Eight(page)
    }
}

impl Channel for u16 {
    fn rgba(picture: Picture) -> Vec<[Self; 4]> {
        picture.into_rgba16()
    }

    fn pixels(page: Page<Self>) -> Pixels {
        Pixels::Sixteen(page)
    }
}

pub(super) enum Kind {
    Still(Header),
    Animation(Header),
    Video { demuxer: &'static str },
}

/// One file.
pub(super) struct Source {
    pub(super) input: Input,
    path: Arc<Path>,
    pub(super) kind: Kind,
    /// Whether it is a single picture that the caller named, which must be placed.
    pub(super) is_named: bool,
}

/// Reads every file's header, so that a bad file is reported before any work is done.
pub(super) fn scan(inputs: &[Input]) -> Result<Vec<Source>, Error> {
    let mut files = Vec::new();
    for input in inputs {
        match input.is_folder() {
            true => files.extend(input.files()?.into_iter().map(|path| (Input::path(path), false))),
            false => files.push((input.clone(), true)),
        }
    }
    let open = |(input, is_named)| Source::open(input, is_named);
    files.into_par_iter().map(open).collect::<Vec<_>>().into_iter().collect()
}

impl Source {
    fn open(mut input: Input, is_named: bool) -> Result<Self, Error> {
        // A pipe can be read only once.
        if !input.path.is_file() {
            input = input.in_memory()?;
        }
        let mut start = Vec::new();
        let read = match &input.bytes {
            Some(bytes) => bytes.take(video::SIGNATURE_BYTES).read_to_end(&mut start),
            None => File::open(&input.path)
                .and_then(|file| file.take(video::SIGNATURE_BYTES).read_to_end(&mut start)),
        };
        if read.map_err(|source| input.unreadable(source))? == 0 {
            return Err(Error::Empty { path: input.path });
        }
        let path: Arc<Path> = input.path.as_path().into();
        let is_picture = twinpass_picture::Format::detect(&start).is_some();
        if let Some(demuxer) = video::demuxer(&start).filter(|_| !is_picture) {
            return Ok(Self { input, path, kind: Kind::Video { demuxer }, is_named: false });
        }
        let frame = FrameName { path: path.clone(), number: None };
        let header =
            twinpass_picture::header(&if is_picture { input.read()? } else { start.into() })
                .map_err(|source| Error::Picture { frame: frame.clone(), source })?;
        check_size(header.width, header.height)
            .map_err(|source| Error::Frames { frames: vec![frame], source })?;
        Ok(match header.frames {
            1 => Self { input, path, kind: Kind::Still(header), is_named },
            _ => Self {
                input: input.in_memory()?,
                path,
                kind: Kind::Animation(header),
                is_named: false,
            },
        })
    }

    pub(super) fn header(&self) -> Option<&Header> {
        match &self.kind {
            Kind::Still(header) | Kind::Animation(header) => Some(header),
            Kind::Video { .. } => None,
        }
    }

    pub(super) fn name(&self, number: Option<usize>) -> FrameName {
        FrameName { path: self.path.clone(), number }
    }

    /// A single picture, which is decoded when its turn comes.
    pub(super) fn still(&self) -> Entry<'_> {
        Entry { source: self, number: None, picture: None }
    }

    pub(super) fn entries(&self) -> Box<dyn Iterator<Item = Result<Entry<'_>, Error>> + Send + '_> {
        let entry = move |(number, picture): (usize, Result<Picture, Error>)| {
            Ok(Entry { source: self, number: Some(number), picture: Some(picture?) })
        };
        let undecodable = move |number, source| Error::Picture { frame: self.name(number), source };
        match (&self.kind, &self.input.bytes) {
            (Kind::Video { demuxer }, _) => match Video::open(&self.input, demuxer) {
                Ok(video) => Box::new(video.enumerate().map(entry)),
                Err(error) => Box::new(std::iter::once(Err(error))),
            },
            (Kind::Animation(_), Some(bytes)) => match twinpass_picture::frames(bytes) {
                Ok(frames) => Box::new(frames.enumerate().map(move |(number, picture)| {
                    entry((number, picture.map_err(|source| undecodable(Some(number), source))))
                })),
                Err(source) => Box::new(std::iter::once(Err(undecodable(None, source)))),
            },
            _ => Box::new(std::iter::once(Ok(self.still()))),
        }
    }
}

/// One frame of a file.
pub(super) struct Entry<'a> {
    pub(super) source: &'a Source,
    pub(super) number: Option<usize>,
    picture: Option<Picture>,
}

impl Entry<'_> {
    pub(super) fn name(&self) -> FrameName {
        self.source.name(self.number)
    }

    pub(super) fn pixels(&self) -> u64 {
        let declared = self.source.header().map(|header| [header.width, header.height]);
        let size =
            self.picture.as_ref().map(|picture| [picture.width, picture.height]).or(declared);
        size.map_or(0, |[width, height]| u64::from(width) * u64::from(height))
    }
}

/// Decodes frames, and notes what the page's file will need.
pub(super) struct Reader<'a> {
    /// Those of the first file that has colour, or else of the first.
    pub(super) tags: Tags,
    ignored: &'a [Rect],
    has_colour: AtomicBool,
    has_alpha: AtomicBool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(sources: &[Source], ignored: &'a [Rect]) -> Self {
        let is_colour = |source: &&Source| source.header().is_none_or(|h| h.channels.has_colour());
        let first = sources.iter().find(is_colour).or(sources.first()).and_then(Source::header);
        let mut tags = first.map(|header| header.tags.clone()).unwrap_or_default();
        if std::mem::take(&mut tags.orientation).swaps_sides() {
            tags.density.iter_mut().for_each(|d| std::mem::swap(&mut d.across, &mut d.down));
        }
        Self { tags, ignored, has_colour: false.into(), has_alpha: false.into() }
    }

    /// Whether any frame so far was stored with colour, and with alpha.
    pub(super) fn channels(&self) -> [bool; 2] {
        [&self.has_colour, &self.has_alpha].map(|seen| seen.load(Ordering::Relaxed))
    }

    pub(super) fn frame<T: Channel>(&self, entry: Entry<'_>) -> Result<Frame<T>, Error> {
        let frame = entry.name();
        let picture = match entry.picture {
            Some(picture) => picture.upright(),
            None => twinpass_picture::read(&entry.source.input.read()?)
                .map_err(|source| Error::Picture { frame: frame.clone(), source })?,
        };
        let white = picture.white.map_or(1.0, |white| white as f32);
        let is_clipped = match &picture.samples {
            Samples::I16(samples) => samples.iter().any(|&sample| sample < 0),
            Samples::F32(samples) => !samples.iter().all(|sample| (0.0..=white).contains(sample)),
            _ => false,
        };
        if is_clipped {
            return Err(Error::OutOfRange { frame });
        }
        self.has_colour.fetch_or(picture.channels.has_colour(), Ordering::Relaxed);
        self.has_alpha.fetch_or(picture.channels.has_alpha(), Ordering::Relaxed);

        let (width, height) = (picture.width, picture.height);
        let conversion = Conversion::new(&picture.tags.colour, &self.tags.colour);
        let mut pixels = T::rgba(picture);
        if let Some(conversion) = conversion {
            conversion.apply(&mut pixels);
        }
        let whole = Frame::new(pixels, width, height)
            .map_err(|source| Error::Frames { frames: vec![frame], source })?;
        Ok(self.ignored.iter().fold(whole, |frame, &rect| frame.ignore(rect)))
    }
}
