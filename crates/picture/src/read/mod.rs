//! Reading. Each format's `open` reads the headers, and gives a decoder for the frames.

mod bmp;
mod canvas;
mod gif;
mod jpeg;
mod jpeg_scans;
mod png;
mod pnm;
mod tiff;
mod tiff_page;
mod tiff_stack;
mod webp;

use crate::samples::check_size;
use crate::{Error, Format, Header, Picture};

/// Decodes the next frame. It is called once for each frame at most, and never after an error.
type Decoder<'a> = Box<dyn FnMut() -> Result<Picture, Error> + Send + 'a>;

/// A header with the size as stored, and the decoder.
type Opened<'a> = Result<(Header, Decoder<'a>), Error>;

/// The frames of a file, decoded one at a time. It ends after an error.
pub struct Frames<'a> {
    header: Header,
    decoder: Decoder<'a>,
    left: usize,
}

/// Decodes a picture of any [`Format`], or the first frame of several, and turns it upright.
pub fn read(bytes: &[u8]) -> Result<Picture, Error> {
    Ok(frames(bytes)?.next().ok_or(Error::Empty)??.upright())
}

/// Reads what a file says of itself, and decodes no pixels.
pub fn header(bytes: &[u8]) -> Result<Header, Error> {
    Ok(frames(bytes)?.header)
}

/// The frames of an animation as a viewer shows them, the pages of a TIFF without its thumbnails,
/// the frames of an ImageJ stack, the pictures of a PNM that holds several, or the only one.
///
/// They come as stored, which a mosaic's pattern refers to. [`Picture::upright`] turns one.
pub fn frames(bytes: &[u8]) -> Result<Frames<'_>, Error> {
    let (mut header, decoder) = match Format::detect(bytes).ok_or(Error::Unknown)? {
        Format::Png => png::open(bytes),
        Format::Jpeg => jpeg::open(bytes),
        Format::Gif => gif::open(bytes),
        Format::WebP => webp::open(bytes),
        Format::Pnm => pnm::open(bytes),
        Format::Bmp => bmp::open(bytes),
        Format::Tiff => tiff::open(bytes),
    }?;
    check_size(header.width, header.height)?;
    if header.frames == 0 {
        return Err(Error::Empty);
    }
    if header.tags.orientation.swaps_sides() {
        (header.width, header.height) = (header.height, header.width);
    }
    Ok(Frames { left: header.frames, header, decoder })
}

impl Frames<'_> {
    /// What the file says of itself.
    pub fn header(&self) -> &Header {
        &self.header
    }
}

impl Iterator for Frames<'_> {
    type Item = Result<Picture, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        let _span = tracing::info_span!("decode").entered();
        Some((self.decoder)().inspect_err(|_| self.left = 0))
    }
}

impl Header {
    /// A frame that has this header's size, channels and tags.
    fn picture<T: crate::Sample>(&self, samples: Vec<T>) -> Result<Picture, Error> {
        let picture = Picture::new(self.width, self.height, self.channels, samples)?;
        Ok(Picture { tags: self.tags.clone(), ..picture })
    }

    fn allocate<T: bytemuck::Pod>(&self) -> Result<Vec<T>, Error> {
        crate::samples::allocate(self.width, self.height, self.channels.count())
    }

    /// The header with a decoder that is handed a copy of it.
    fn with<'a>(
        self,
        mut decode: impl FnMut(&Header) -> Result<Picture, Error> + Send + 'a,
    ) -> Opened<'a> {
        Ok((self.clone(), Box::new(move || decode(&self))))
    }
}
