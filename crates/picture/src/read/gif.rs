//! GIF.

use gif::{ColorOutput, DecodeOptions, DecodingError, DisposalMethod};

use super::Opened;
use super::canvas::{Canvas, Disposal, Patch};
use crate::samples::allocate;
use crate::{Channels, Colour, Error, Format, Header};

const TRUNCATED: Error = Error::Truncated { format: Format::Gif };

fn error(error: DecodingError) -> Error {
    match error {
        DecodingError::Io(cause) => Error::reading(Format::Gif, &cause),
        DecodingError::UnexpectedEof => TRUNCATED,
        other => Error::damaged(Format::Gif, other),
    }
}

pub(super) fn open(bytes: &[u8]) -> Opened<'_> {
    let mut skim = DecodeOptions::new();
    skim.skip_frame_decoding(true);
    let mut skim = skim.read_info(bytes).map_err(error)?;
    let mut frames = 0;
    while skim.next_frame_info().map_err(error)?.is_some() {
        frames += 1;
    }
    let colour = skim.icc_profile().map(|icc| Colour::from_icc(icc.to_vec())).unwrap_or_default();
    let header = Header {
        format: Format::Gif,
        width: skim.width().into(),
        height: skim.height().into(),
        channels: Channels::Rgba,
        deep: false,
        frames,
        tags: colour.into(),
    };

    let mut options = DecodeOptions::new();
    options.set_color_output(ColorOutput::RGBA);
    let mut decoder = options.read_info(bytes).map_err(error)?;
    let mut canvas = Canvas::default();
    header.with(move |header| {
        let frame = decoder.next_frame_info().map_err(error)?.ok_or(TRUNCATED)?;
        let &gif::Frame { left, top, width, height, dispose, .. } = frame;
        let mut samples: Vec<u8> = allocate(width.into(), height.into(), 4)?;
        decoder.read_into_buffer(&mut samples).map_err(error)?;
        let patch = Patch {
            left: left.into(),
            top: top.into(),
            width: width.into(),
            pixels: samples.as_chunks().0,
            blends: true,
            disposal: match dispose {
                DisposalMethod::Any | DisposalMethod::Keep => Disposal::Keep,
                DisposalMethod::Background => Disposal::Clear,
                DisposalMethod::Previous => Disposal::Restore,
            },
        };
        header.picture(canvas.draw(header.width, header.height, &patch)?)
    })
}
