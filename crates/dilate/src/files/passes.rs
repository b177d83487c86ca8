//! A decoded file of any format.

use std::io::{self, Write};

use super::exr_file::{self, Exr, Window};
use super::names::{Channels, Finder};
use super::raster::Raster;
use super::{Error, Grid, flo, npy, pfm};

/// A decoded file: all the channels of an EXR file, or the one image of another format.
#[derive(Clone, Debug)]
pub struct Passes(Content);

#[derive(Clone, Debug)]
enum Content {
    Exr(Box<Exr>),
    Raster(Raster),
}

/// An image, and what its file says about it.
pub(super) struct Pass<T> {
    pub grid: Grid<T>,
    /// Only an EXR file has one.
    pub window: Option<Window>,
    pub is_half: bool,
    pub is_blenders: bool,
}

impl<T> Pass<T> {
    fn bare(grid: Grid<T>, names: Option<impl Sized>) -> Result<Self, Error> {
        match names {
            Some(_) => Err(Error::NotExr("has no named channels")),
            None => Ok(Self { grid, window: None, is_half: false, is_blenders: false }),
        }
    }

    fn of(exr: &Exr, channel: exr_file::Channel, grid: Grid<T>) -> Self {
        Self {
            grid,
            window: Some(exr.window(channel)),
            is_half: exr.is_half(channel),
            is_blenders: false,
        }
    }
}

/// The colour in a file's bytes, as RGBA. Alpha is 1 where the file has none.
pub fn read_colour(bytes: &[u8], channels: &Channels) -> Result<Grid<[f32; 4]>, Error> {
    Ok(Passes::decode(bytes)?.colour_pass(channels)?.grid)
}

impl Passes {
    /// Decodes an EXR, PFM, `.flo`, `.dpt` or `.npy` file.
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        let _span = tracing::info_span!("decode").entered();
        if bytes.starts_with(exr_file::MAGIC) {
            return Ok(Self(Content::Exr(Box::new(Exr::decode(bytes)?))));
        }
        let after = |magic: &[u8]| bytes.strip_prefix(magic);
        let raster = (after(flo::MAGIC).map(flo::parse))
            .or_else(|| after(npy::MAGIC).map(npy::parse))
            .or_else(|| after(b"Pf").map(|rest| pfm::parse(rest, 1)))
            .or_else(|| after(b"PF").map(|rest| pfm::parse(rest, 3)));
        Ok(Self(Content::Raster(raster.ok_or(Error::UnknownFormat)??)))
    }

    /// `channels` once for each layer of an EXR file that has both depth and motion. There is at
    /// least one.
    pub fn layers(&self, channels: &Channels) -> Result<Vec<Channels>, Error> {
        match &self.0 {
            Content::Exr(exr) => Finder::new(exr, channels).layers(),
            Content::Raster(_) => Err(Error::NotExr("cannot hold both depth and motion")),
        }
    }

    /// The depth alone.
    pub fn depth(&self, channels: &Channels) -> Result<Grid<f32>, Error> {
        Ok(self.depth_pass(channels)?.grid)
    }

    /// The motion alone. Blender's Vector pass is turned to have y down.
    pub fn motion(&self, channels: &Channels) -> Result<Grid<[f32; 2]>, Error> {
        Ok(self.motion_pass(channels)?.grid)
    }

    pub(super) fn depth_pass(&self, channels: &Channels) -> Result<Pass<f32>, Error> {
        let exr = match &self.0 {
            Content::Raster(raster) => return Pass::bare(raster.depth()?, channels.depth.as_ref()),
            Content::Exr(exr) => exr,
        };
        let found = Finder::new(exr, channels).depth()?;
        let grid = if found[0] == found[1] {
            let Grid { size, values } = exr.read("depth", [found[0]])?;
            Grid { size, values: values.into_flattened() }
        } else {
            let Grid { size, values } = exr.read("depth", found)?;
            Raster { size, channels: found.len(), samples: values.into_flattened() }.depth()?
        };
        Ok(Pass::of(exr, found[0], grid))
    }

    pub(super) fn motion_pass(&self, channels: &Channels) -> Result<Pass<[f32; 2]>, Error> {
        let exr = match &self.0 {
            Content::Raster(raster) => {
                return Pass::bare(raster.motion()?, channels.motion.as_ref());
            }
            Content::Exr(exr) => exr,
        };
        let found = Finder::new(exr, channels).motion()?;
        let mut grid = exr.read("motion", found.channels)?;
        if found.are_blenders {
            grid.values.iter_mut().for_each(|[_, y]| *y = -*y);
        }
        Ok(Pass { is_blenders: found.are_blenders, ..Pass::of(exr, found.channels[0], grid) })
    }

    pub(super) fn colour_pass(&self, channels: &Channels) -> Result<Pass<[f32; 4]>, Error> {
        let exr = match &self.0 {
            Content::Raster(raster) => {
                return Pass::bare(raster.colour()?, channels.colour.as_ref());
            }
            Content::Exr(exr) => exr,
        };
        let ([r, g, b], alpha) = Finder::new(exr, channels).colour()?;
        let mut grid = exr.read("colour", [r, g, b, alpha.unwrap_or(r)])?;
        if alpha.is_none() {
            grid.values.iter_mut().for_each(|[.., alpha]| *alpha = 1.0);
        }
        Ok(Pass::of(exr, r, grid))
    }

    /// The CIE x and y of the colour's red, green, blue and white, if an EXR file states them.
    /// Otherwise they are sRGB's.
    pub fn chromaticities(&self) -> Option<[[f32; 2]; 4]> {
        match &self.0 {
            Content::Exr(exr) => exr.chromaticities(),
            Content::Raster(_) => None,
        }
    }

    /// `colour`, which stands for the colour that `channels` picks, as a viewer frames it: an EXR
    /// file's display window, which cuts off overscan and is clear where the file has no pixels.
    pub fn displayed(
        &self,
        channels: &Channels,
        colour: Grid<[f32; 4]>,
    ) -> Result<Grid<[f32; 4]>, Error> {
        let Content::Exr(exr) = &self.0 else { return Ok(colour) };
        let ([red, ..], _) = Finder::new(exr, channels).colour()?;
        check_size(exr, red, &colour)?;
        let data = exr.window(red);
        let display = Window::whole(data.display_size);
        if data == display {
            return Ok(colour);
        }
        let size @ [width, height] = display.size.map(u64::from);
        let bytes = (width * height).saturating_mul(size_of::<[f32; 4]>() as u64);
        exr_file::check_limits(size, bytes)?;
        exr_file::check_memory(bytes)?;
        Ok(data.move_to(display, &colour, [0.0; 4]))
    }

    /// Replaces the motion that `channels` picks, in the file's own directions.
    pub fn set_motion(
        &mut self,
        channels: &Channels,
        motion: &Grid<[f32; 2]>,
    ) -> Result<(), Error> {
        let Content::Exr(exr) = &mut self.0 else {
            *self = Self::raster(motion);
            return Ok(());
        };
        let found = Finder::new(exr, channels).motion()?;
        found.channels.iter().try_for_each(|&channel| check_size(exr, channel, motion))?;
        let y = motion.values.iter().map(|&[_, y]| if found.are_blenders { -y } else { y });
        exr.set(found.channels[0], motion.values.iter().map(|&[x, _]| x));
        exr.set(found.channels[1], y);
        Ok(())
    }

    /// Replaces the colour that `channels` picks.
    pub fn set_colour(
        &mut self,
        channels: &Channels,
        colour: &Grid<[f32; 4]>,
    ) -> Result<(), Error> {
        let Content::Exr(exr) = &mut self.0 else {
            *self = Self::raster(colour);
            return Ok(());
        };
        let (rgb, alpha) = Finder::new(exr, channels).colour()?;
        let found = rgb.into_iter().chain(alpha);
        found.clone().try_for_each(|channel| check_size(exr, channel, colour))?;
        for (index, channel) in found.enumerate() {
            exr.set(channel, colour.values.iter().map(|pixel| pixel[index]));
        }
        Ok(())
    }

    fn raster<const N: usize>(grid: &Grid<[f32; N]>) -> Self {
        let samples = grid.values.as_flattened().to_vec();
        Self(Content::Raster(Raster { size: grid.size, channels: N, samples }))
    }

    /// Writes an EXR file. One that was read keeps its parts, channels and attributes, though lossy
    /// compression becomes ZIP. The channels of another format are named R, G, B and A.
    pub fn write_exr(self, out: impl Write) -> io::Result<()> {
        match self.0 {
            Content::Exr(exr) => exr.write(out),
            Content::Raster(Raster { size, channels, samples }) => {
                if samples.len() as u64 != u64::from(size[0]) * u64::from(size[1]) * channels as u64
                {
                    return Err(io::Error::other("the values do not fill the size"));
                }
                Exr::new(size, &["R", "G", "B", "A"][..channels], &samples).write(out)
            }
        }
    }
}

fn check_size<T>(exr: &Exr, channel: exr_file::Channel, grid: &Grid<T>) -> Result<(), Error> {
    let other_size @ [width, height] = exr.window(channel).size;
    if grid.size == other_size && grid.values.len() == width as usize * height as usize {
        return Ok(());
    }
    let (what, other) = ("the new pass", "the file's");
    Err(crate::Error::SizeMismatch { what, size: grid.size, other, other_size }.into())
}
