//! Tells the kinds of file apart, and reads their frames one by one.

use std::io::Read;

use super::plain::Plain;
use super::{Dump, Error, RawFile, Settings, camera, fits};

/// The frames of a file or a stream, each decoded when it is asked for. It ends at the first error.
pub struct Frames<'a> {
    source: Source<'a>,
    settings: Settings,
    total: Option<usize>,
    done: usize,
}

enum Source<'a> {
    Camera(&'a [u8]),
    Fits(fits::Images<'a>),
    Pictures(Box<twinpass_picture::Frames<'a>>),
    Dump { layout: Dump, stream: Box<dyn Read + Send + 'a>, bytes: Vec<u8> },
    Ended,
}

impl<'a> Frames<'a> {
    /// The frames of a file: a camera raw's one, a TIFF's pages less its thumbnails, joined PGMs, the
    /// planes and extensions of a FITS file, or those of [`Settings::dump`].
    ///
    /// # Errors
    /// If the kind of file is unknown, does not go with `settings`, or has a damaged header.
    pub fn new(bytes: &'a [u8], settings: &Settings) -> Result<Self, Error> {
        let (source, total) = if let Some(layout) = settings.dump {
            let total = layout.count_frames(bytes.len() as u64)? as usize;
            return Ok(Self { total: Some(total), ..Self::of_stream(bytes, layout, settings)? });
        } else if fits::is_fits(bytes) {
            let images = fits::Images::new(bytes, settings)?;
            let total = images.frames();
            (Source::Fits(images), total)
        } else if camera::is_raw(bytes) {
            settings.cfa.map_or(Ok(()), |_| Err(Error::HasPattern))?;
            (Source::Camera(bytes), 1)
        } else {
            let total = twinpass_picture::header(bytes).map_err(Error::of_picture)?.frames;
            settings.cfa.ok_or(Error::NeedsPattern)?;
            let pictures = twinpass_picture::frames(bytes).map_err(Error::of_picture)?;
            (Source::Pictures(Box::new(pictures)), total)
        };
        Ok(Self { source, settings: settings.clone(), total: Some(total), done: 0 })
    }

    /// The frames of a dump that is read as it arrives, in the memory of one frame.
    ///
    /// # Errors
    /// If `settings` give no pattern, or the layout is impossible.
    pub fn of_stream(
        stream: impl Read + Send + 'a,
        layout: Dump,
        settings: &Settings,
    ) -> Result<Self, Error> {
        settings.cfa.ok_or(Error::NeedsPattern)?;
        layout.frame_bytes()?;
        let source = Source::Dump { layout, stream: Box::new(stream), bytes: Vec::new() };
        Ok(Self { source, settings: settings.clone(), total: None, done: 0 })
    }

    /// How many frames there are in all, or `None` for a stream.
    pub fn total(&self) -> Option<usize> {
        self.total
    }

    fn read(&mut self) -> Result<Option<RawFile>, Error> {
        let (settings, _span) = (&self.settings, tracing::info_span!("decode").entered());
        let plain = match &mut self.source {
            Source::Camera(bytes) => {
                return (self.done == 0).then(|| camera::read(bytes, settings)).transpose();
            }
            Source::Fits(images) => return images.read(self.done, settings),
            Source::Pictures(pictures) => {
                let picture = pictures.next().transpose().map_err(Error::of_picture)?;
                picture.map(Plain::of_picture).transpose()?
            }
            Source::Dump { layout, stream, bytes } => {
                layout.read(stream, self.done as u64, bytes)?
            }
            Source::Ended => None,
        };
        plain.zip(settings.cfa).map(|(plain, cfa)| plain.into_file(cfa, settings)).transpose()
    }
}

impl Iterator for Frames<'_> {
    type Item = Result<RawFile, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let frame = self.read().transpose();
        match frame {
            Some(Ok(_)) => self.done += 1,
            _ => self.source = Source::Ended,
        }
        frame
    }
}

impl std::fmt::Debug for Frames<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Frames")
            .field("total", &self.total)
            .field("done", &self.done)
            .finish_non_exhaustive()
    }
}

impl RawFile {
    /// Decodes a camera raw, or a FITS file that states its pattern, with the default [`Settings`].
    ///
    /// # Errors
    /// As [`decode_with`](Self::decode_with).
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        Self::decode_with(bytes, &Settings::default())
    }

    /// Decodes a file of one frame. Its content tells its kind, never its name or its length.
    ///
    /// # Errors
    /// If the file is unknown, damaged or unsupported, does not go with `settings`, or has several frames.
    pub fn decode_with(bytes: &[u8], settings: &Settings) -> Result<Self, Error> {
        let mut frames = Frames::new(bytes, settings)?;
        if frames.total() > Some(1) {
            return Err(Error::SeveralFrames);
        }
        frames.next().unwrap_or_else(|| Err(Error::damaged("it holds no frame")))
    }
}
