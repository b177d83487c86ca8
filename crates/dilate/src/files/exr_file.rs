//! The channels of an OpenEXR file, whichever parts they are in.

use std::fmt;
use std::io::{self, Cursor, Write};
use std::ops::Range;

use exr::prelude::{
    AnyChannel, AnyChannels, Compression, Encoding, FlatImage, FlatSamples, Image, ImageAttributes,
    IntegerBounds, Layer, LayerAttributes, ReadChannels, ReadLayers, Text, WritableImage, f16,
};

use super::{Error, Grid};
use crate::MAX_SIDE;

pub(super) const MAGIC: &[u8] = &exr::meta::magic_number::BYTES;
const FORMAT: &str = "EXR";

/// Of all channels together: a 16K frame with 30 float channels.
const MAX_DECODED_BYTES: u64 = 16 << 30;

/// A channel, as the index of its part and its index there.
pub(super) type Channel = (usize, usize);

/// Where a part's pixels lie in the frame that the file shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Window {
    /// From the corner of the display window.
    pub corner: [i64; 2],
    pub size: [u32; 2],
    pub display_size: [u32; 2],
}

impl Window {
    /// The window that covers a frame of this size.
    pub(super) fn whole(size: [u32; 2]) -> Self {
        Self { corner: [0; 2], size, display_size: size }
    }

    /// The columns and the rows of the frame that both cover.
    pub(super) fn overlap(self, other: Self) -> [Range<i64>; 2] {
        let end = |window: Self, axis: usize| window.corner[axis] + i64::from(window.size[axis]);
        [0, 1].map(|axis| {
            let start = self.corner[axis].max(other.corner[axis]);
            start..end(self, axis).min(end(other, axis)).max(start)
        })
    }

    /// The pixels of `grid`, which covers this window, in another. `fill` is where it has none.
    pub(super) fn move_to<T: Copy>(self, to: Self, grid: &Grid<T>, fill: T) -> Grid<T> {
        let ([columns, rows], mut moved) = (self.overlap(to), Grid::filled(to.size, fill));
        let width = (columns.end - columns.start) as usize;
        for y in rows.filter(|_| width > 0) {
            let [source, target] = [self, to].map(|Self { corner, size, .. }| {
                ((y - corner[1]) * i64::from(size[0]) + columns.start - corner[0]) as usize
            });
            moved.values[target..][..width].copy_from_slice(&grid.values[source..][..width]);
        }
        moved
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { corner: [x, y], size: [width, height], .. } = self;
        write!(f, "{width}x{height} at ({x}, {y})")
    }
}

#[derive(Clone, Debug)]
pub(super) struct Exr(FlatImage);

impl Exr {
    pub(super) fn decode(bytes: &[u8]) -> Result<Self, Error> {
        check_extent(bytes)?;
        let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
        let image = reader.all_layers().all_attributes().from_buffered(Cursor::new(bytes));
        Ok(Self(image.map_err(describe)?))
    }

    /// A file with a float channel for each of `names`, which take a pixel's samples in turn.
    pub(super) fn new(size: [u32; 2], names: &[&str], samples: &[f32]) -> Self {
        let size = (size[0] as usize, size[1] as usize);
        let channels = names.iter().enumerate().map(|(index, &name)| {
            let samples = samples.iter().skip(index).step_by(names.len()).copied();
            AnyChannel::new(name, FlatSamples::F32(samples.collect()))
        });
        let channels = AnyChannels::sort(channels.collect());
        let part = Layer::new(size, LayerAttributes::default(), Encoding::SMALL_LOSSLESS, channels);
        Self(Image::from_layers(
            ImageAttributes::new(IntegerBounds::from_dimensions(size)),
            vec![part],
        ))
    }

    /// Each channel by its own name, and by its full one. Blender puts the whole name on the
    /// channel, and other writers put its start on the part.
    pub(super) fn names(&self) -> Vec<([String; 2], Channel)> {
        let text = |text: &Text| String::from_utf8_lossy(text.as_slice()).into_owned();
        let mut names = Vec::new();
        for (part_index, part) in self.0.layer_data.iter().enumerate() {
            for (index, channel) in part.channel_data.list.iter().enumerate() {
                let own = text(&channel.name);
                let full = match &part.attributes.layer_name {
                    Some(part) if !own.contains('.') => format!("{}.{own}", text(part)),
                    _ => own.clone(),
                };
                names.push(([own, full], (part_index, index)));
            }
        }
        names
    }

    fn samples(&self, (part, index): Channel) -> &FlatSamples {
        &self.0.layer_data[part].channel_data.list[index].sample_data
    }

    pub(super) fn window(&self, (part, _): Channel) -> Window {
        let (part, display) = (&self.0.layer_data[part], self.0.attributes.display_window);
        let (corner, origin) = (part.attributes.layer_position, display.position);
        Window {
            corner: [(corner.0, origin.0), (corner.1, origin.1)]
                .map(|(a, b)| i64::from(a) - i64::from(b)),
            size: [part.size.0 as u32, part.size.1 as u32],
            display_size: [display.size.0 as u32, display.size.1 as u32],
        }
    }

    /// CIE x and y of red, green, blue and white.
    pub(super) fn chromaticities(&self) -> Option<[[f32; 2]; 4]> {
        let stated = self.0.attributes.chromaticities?;
        Some([stated.red, stated.green, stated.blue, stated.white].map(|point| [point.0, point.1]))
    }

    pub(super) fn is_half(&self, channel: Channel) -> bool {
        matches!(self.samples(channel), FlatSamples::F16(_))
    }

    /// These channels as the samples of one pixel after another.
    pub(super) fn read<const N: usize>(
        &self,
        what: &'static str,
        channels: [Channel; N],
    ) -> Result<Grid<[f32; N]>, Error> {
        let window = self.window(channels[0]);
        let mut grid = Grid::filled(window.size, [0.0; N]);
        for (index, channel) in channels.into_iter().enumerate() {
            if self.window(channel) != window {
                let (window, other_window) = (window.to_string(), self.window(channel).to_string());
                return Err(Error::Windows {
                    what,
                    window,
                    other: "another channel of it",
                    other_window,
                });
            }
            let out = grid.values.iter_mut().map(|pixel| &mut pixel[index]);
            match self.samples(channel) {
                FlatSamples::F16(from) => out.zip(from).for_each(|(to, from)| *to = from.to_f32()),
                FlatSamples::F32(from) => out.zip(from).for_each(|(to, from)| *to = *from),
                FlatSamples::U32(_) => {
                    let detail =
                        format!("a channel of {what} holds integers, not halves or floats");
                    return Err(Error::Unreadable { format: FORMAT, detail });
                }
            }
        }
        Ok(grid)
    }

    /// Replaces a channel's samples, in the type that it has.
    pub(super) fn set(&mut self, (part, index): Channel, values: impl Iterator<Item = f32>) {
        let samples = &mut self.0.layer_data[part].channel_data.list[index].sample_data;
        *samples = match samples {
            FlatSamples::F16(_) => FlatSamples::F16(values.map(f16::from_f32).collect()),
            _ => FlatSamples::F32(values.collect()),
        };
    }

    pub(super) fn write(mut self, mut out: impl Write) -> io::Result<()> {
        for part in &mut self.0.layer_data {
            // A second lossy pass would change every channel, and smear the new edges.
            if part.encoding.compression.may_loose_data() {
                part.encoding.compression = Compression::ZIP16;
            }
            // In any other order, blocks are written as their threads finish.
            part.encoding.line_order = exr::prelude::LineOrder::Increasing;
        }
        // The encoder seeks, and the output may be a pipe.
        let mut bytes = Cursor::new(Vec::new());
        self.0
            .write()
            .skip_compatibility_checks()
            .to_buffered(&mut bytes)
            .map_err(io::Error::other)?;
        sort_attributes(bytes.get_mut(), self.0.layer_data.len());
        out.write_all(bytes.get_ref())
    }
}

/// The encoder writes custom attributes in a hash map's order, which differs from run to run.
///
/// After the magic number and the version, each part's header is attributes and then a zero. An
/// attribute is a name and a type that each end in a zero, a length, and so many bytes.
fn sort_attributes(file: &mut [u8], parts: usize) -> Option<()> {
    let mut rest = file.get_mut(8..)?;
    for _ in 0..parts {
        let (mut attributes, mut unread) = (Vec::new(), &*rest);
        while *unread.first()? != 0 {
            let after_type = unread.splitn(3, |&byte| byte == 0).nth(2)?;
            let (&length, value) = after_type.split_first_chunk()?;
            let end = unread.len() - value.len() + u32::from_le_bytes(length) as usize;
            attributes.push(unread.split_off(..end)?);
        }
        attributes.sort_unstable();
        let header = attributes.concat();
        rest.split_off_mut(..=header.len())?[..header.len()].copy_from_slice(&header);
    }
    Some(())
}

/// Refuses a file that claims too much or holds too little, before its pixels are allocated.
fn check_extent(bytes: &[u8]) -> Result<(), Error> {
    let reader = exr::block::read(Cursor::new(bytes), false).map_err(describe)?;
    let mut total = 0u64;
    for header in reader.headers() {
        let size @ [width, height] = [header.layer_size.0 as u64, header.layer_size.1 as u64];
        let pixel_bytes = header.channels.bytes_per_pixel as u64;
        total = total.saturating_add(width.saturating_mul(height).saturating_mul(pixel_bytes));
        check_limits(size, total)?;
    }
    let mut chunks = reader.all_chunks(false).map_err(describe)?;
    chunks.try_for_each(|chunk| chunk.map(drop)).map_err(describe)?;
    check_memory(total)
}

pub(super) fn check_limits(size: [u64; 2], bytes: u64) -> Result<(), Error> {
    let fits = size[0].max(size[1]) <= MAX_SIDE.into() && bytes <= MAX_DECODED_BYTES;
    if fits { Ok(()) } else { Err(Error::TooLarge { size, bytes }) }
}

/// Tries an allocation that would abort if it were refused.
pub(super) fn check_memory(bytes: u64) -> Result<(), Error> {
    let reserve = |bytes| Vec::<u8>::new().try_reserve_exact(bytes).ok();
    usize::try_from(bytes).ok().and_then(reserve).ok_or(Error::OutOfMemory(bytes))
}

fn describe(error: exr::error::Error) -> Error {
    match &error {
        exr::error::Error::Invalid(cause) if cause.contains("missing bytes") => {
            Error::Truncated { format: FORMAT, detail: "it ends before its pixels do".into() }
        }
        _ => Error::Unreadable { format: FORMAT, detail: error.to_string() },
    }
}
