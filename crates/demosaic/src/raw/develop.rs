//! Makes a file's picture on either backend.

use std::marker::PhantomData;

use super::error::allocate;
use super::file::View;
use super::plain::MAX_PLAIN_LEVEL;
use super::{Error, RawFile};
#[cfg(feature = "gpu")]
use crate::Demosaicer;
use crate::{Options, Pixel, PixelFormat, PlaneMut};

/// Where a frame is interpolated. Pixels that need no interpolation are always developed on the CPU.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Backend<'a> {
    /// The CPU twin.
    Cpu,
    /// A device. In a browser, use [`RawFile::develop_async`].
    #[cfg(all(feature = "gpu", not(target_family = "wasm")))]
    Gpu(&'a Demosaicer),
    /// Holds the lifetime in builds that have no `Gpu`. It cannot be made.
    #[doc(hidden)]
    Never(std::convert::Infallible, PhantomData<&'a ()>),
}

impl RawFile {
    /// The picture, row by row, of [`size`](Self::size). The pixel's type chooses its
    /// [encoding](PixelFormat).
    ///
    /// # Errors
    /// If an option is out of range, the floats of the input do not fit the pixel's type, or the
    /// device fails.
    pub fn develop<P: Pixel>(&self, backend: Backend<'_>) -> Result<Vec<P>, Error> {
        self.check_range(P::FORMAT)?;
        self.pixels(&self.options, backend)
    }

    /// The form of [`develop`](Self::develop) that fills the caller's memory.
    ///
    /// # Errors
    /// As `develop`, and if `out` is not of [`size`](Self::size).
    pub fn develop_into<P: Pixel>(
        &self,
        out: PlaneMut<'_, P>,
        backend: Backend<'_>,
    ) -> Result<(), Error> {
        self.check_range(P::FORMAT)?;
        self.fill(out, &self.options, backend)
    }

    /// The form of [`develop_into`](Self::develop_into) that never blocks on the device.
    ///
    /// # Errors
    /// As `develop_into`.
    #[cfg(feature = "gpu")]
    pub async fn develop_async<P: Pixel>(
        &self,
        out: PlaneMut<'_, P>,
        demosaicer: &Demosaicer,
    ) -> Result<(), Error> {
        self.check_range(P::FORMAT)?;
        match self.mosaic() {
            Some(mosaic) => Ok(demosaicer.run_async(&mosaic, out, &self.options).await?),
            None => self.fill(out, &self.options, Backend::Cpu),
        }
    }

    pub(super) fn check_range(&self, format: PixelFormat) -> Result<(), Error> {
        let clips = format != PixelFormat::Rgba32Float && self.options.range[1] > MAX_PLAIN_LEVEL;
        if clips { Err(Error::FloatRange) } else { Ok(()) }
    }

    /// The picture that `options` make in place of the file's own.
    pub(super) fn pixels<P: Pixel>(
        &self,
        options: &Options,
        backend: Backend<'_>,
    ) -> Result<Vec<P>, Error> {
        let (width, height) = options.output_size(self.sensor.area.width, self.sensor.area.height);
        let mut pixels = allocate([width, height])?;
        self.fill(PlaneMut::new(&mut pixels, width, height)?, options, backend)?;
        Ok(pixels)
    }

    fn fill<P: Pixel>(
        &self,
        out: PlaneMut<'_, P>,
        options: &Options,
        backend: Backend<'_>,
    ) -> Result<(), Error> {
        Ok(match (self.sensor.view()?, backend) {
            #[cfg(all(feature = "gpu", not(target_family = "wasm")))]
            (View::Mosaic(mosaic), Backend::Gpu(demosaicer)) => {
                demosaicer.run(&mosaic, out, options)
            }
            (View::Mosaic(mosaic), _) => crate::demosaic(&mosaic, out, options),
            (View::Rgb(pixels), _) => crate::develop(pixels, out, options),
        }?)
    }
}
