//! One decoded frame, with all that is needed to develop it.

use super::fits_header::Header;
use super::profile::Profile;
use super::{Error, Metadata, Settings, Warning};
use crate::noise::estimate::estimate;
use crate::{
    Cfa, Levels, Mosaic, Noise, Options, Plane, PlaneMut, Primaries, Rect, Sample, SampleFormat,
    repair_hot_pixels, saturation,
};

/// Samples above this share of their saturation may have lost some of their noise.
const UNSATURATED: f32 = 0.94;

#[derive(Clone)]
pub(super) enum Samples {
    U8(Vec<u8>),
    U16(Vec<u16>),
    F32(Vec<f32>),
    /// Camera RGB from 0 to 1, which needs no interpolation.
    Rgb(Vec<[f32; 3]>),
}

/// A frame's samples, and how to read them.
#[derive(Clone)]
pub(super) struct Sensor {
    pub(super) samples: Samples,
    pub(super) stride: usize,
    /// The part of `samples` that saw light. The pattern and the options refer to it.
    pub(super) area: Rect,
    pub(super) cfa: Cfa,
    pub(super) levels: Levels,
}

impl Sensor {
    /// Samples without padding.
    pub(super) fn new(
        samples: Samples,
        [width, height]: [u32; 2],
        cfa: Cfa,
        levels: Levels,
    ) -> Self {
        Self {
            samples,
            stride: width as usize,
            area: Rect { x: 0, y: 0, width, height },
            cfa,
            levels,
        }
    }

    fn start(&self) -> usize {
        self.area.y as usize * self.stride + self.area.x as usize
    }

    fn plane<'a, T>(&self, data: &'a [T]) -> Result<Plane<'a, T>, Error> {
        let data = data.get(self.start()..).unwrap_or_default();
        Ok(Plane::with_stride(data, self.area.width, self.area.height, self.stride)?)
    }

    pub(super) fn view(&self) -> Result<View<'_>, Error> {
        let mosaic = match &self.samples {
            Samples::U8(data) => Mosaic::new(self.plane(data)?, self.cfa),
            Samples::U16(data) => Mosaic::new(self.plane(data)?, self.cfa),
            Samples::F32(data) => Mosaic::new(self.plane(data)?, self.cfa),
            Samples::Rgb(data) => return Ok(View::Rgb(self.plane(data)?)),
        };
        Ok(View::Mosaic(mosaic.with_levels(self.levels)))
    }

    fn repair_hot_pixels(&mut self) -> Result<usize, Error> {
        fn repair<T: Sample>(sensor: &Sensor, data: &mut [T]) -> Result<usize, Error> {
            let Sensor { area, stride, cfa, levels, .. } = *sensor;
            let plane =
                PlaneMut::with_stride(&mut data[sensor.start()..], area.width, area.height, stride);
            Ok(repair_hot_pixels(plane?, cfa, levels)?)
        }
        let mut samples = std::mem::replace(&mut self.samples, Samples::U8(Vec::new()));
        let repaired = match &mut samples {
            Samples::U8(data) => repair(self, data),
            Samples::U16(data) => repair(self, data),
            Samples::F32(data) => repair(self, data),
            Samples::Rgb(_) => Ok(0),
        };
        self.samples = samples;
        repaired
    }
}

pub(super) enum View<'a> {
    Mosaic(Mosaic<'a>),
    Rgb(Plane<'a, [f32; 3]>),
}

/// One frame of sensor data, with the development that its file and the [`Settings`] ask for.
///
/// Decoding also repairs hot pixels, finds where the sensor saturates and estimates its noise, all
/// on the CPU. [`develop`](Self::develop) then runs on either backend.
#[derive(Clone)]
pub struct RawFile {
    pub(super) sensor: Sensor,
    pub(super) options: Options,
    /// The largest code that the input can hold, if its type could hold more.
    pub(super) max_code: Option<u32>,
    pub(super) profile: Option<Profile>,
    pub(super) metadata: Option<Metadata>,
    pub(super) fits: Option<Header>,
    pub(super) warnings: Vec<Warning>,
}

impl RawFile {
    pub(super) fn new(sensor: Sensor) -> Self {
        Self {
            sensor,
            options: Options::default(),
            max_code: None,
            profile: None,
            metadata: None,
            fits: None,
            warnings: Vec::new(),
        }
    }

    /// The steps that every kind of file shares. `stated_noise` is the file's own.
    pub(super) fn finish(
        mut self,
        settings: &Settings,
        stated_noise: Option<Noise>,
    ) -> Result<Self, Error> {
        if let View::Mosaic(mosaic) = self.sensor.view()? {
            mosaic.sensor.validate()?;
            if settings.hot_pixels.unwrap_or(self.metadata.is_some()) {
                let repaired = self.sensor.repair_hot_pixels()?;
                tracing::info!(repaired, "hot pixels");
            }
        }
        let (view, mut ceiling) = (self.sensor.view()?, f32::INFINITY);
        if let Some(development) = &mut self.options.development {
            development.exposure *= settings.exposure.exp2();
            development.convert_to(settings.primaries);
            if development.recover_highlights {
                let found = match &view {
                    View::Mosaic(mosaic) => mosaic.find_saturation()?,
                    View::Rgb(pixels) => saturation::of_pixels(*pixels),
                };
                tracing::info!(?found, "saturation");
                development.saturation = [0, 1, 2].map(|c| found[c].min(development.saturation[c]));
                ceiling = UNSATURATED * found[0].min(found[1]).min(found[2]);
            }
            development.validate()?;
        } else if settings.exposure != 0.0 || settings.primaries != Primaries::Srgb {
            self.warnings.push(Warning::UnusedDevelopment);
        }
        let noise = match &view {
            View::Mosaic(mosaic) => {
                settings.noise.or(stated_noise).unwrap_or_else(|| estimate(mosaic, ceiling))
            }
            View::Rgb(_) => {
                let unused = settings.noise.filter(|&noise| noise != Noise::NONE);
                self.warnings.extend(unused.map(|_| Warning::UnusedNoise));
                Noise::NONE
            }
        };
        tracing::info!(shot = noise.shot, read = noise.read, pedestal = noise.pedestal, "noise");
        (self.options.method, self.options.noise) = (settings.method, noise);
        Ok(self)
    }

    /// The samples, or `None` for a monochrome or linear raw, which needs no interpolation.
    pub fn mosaic(&self) -> Option<Mosaic<'_>> {
        match self.sensor.view() {
            Ok(View::Mosaic(mosaic)) => Some(mosaic),
            _ => None,
        }
    }

    /// The options that make the picture of the [`mosaic`](Self::mosaic).
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The width and height of the picture.
    pub fn size(&self) -> [u32; 2] {
        self.options.output_size(self.sensor.area.width, self.sensor.area.height).into()
    }

    /// The type of sample that holds the picture without loss, for a mosaic that is only
    /// interpolated: `U8`, `U16` or `F32`. It is `None` for one that is developed.
    pub fn plain_format(&self) -> Option<SampleFormat> {
        self.options.development.is_none().then_some(match self.sensor.samples {
            Samples::U8(_) => SampleFormat::U8,
            Samples::U16(_) => SampleFormat::U16,
            Samples::F32(_) | Samples::Rgb(_) => SampleFormat::F32,
        })
    }

    /// The input's code for the picture's white, where that is not its type's largest value: a
    /// PGM's maximum, or 1023 for RAW10.
    pub fn max_code(&self) -> Option<u32> {
        self.max_code
    }

    /// What a camera raw records of the shot.
    pub fn metadata(&self) -> Option<&Metadata> {
        self.metadata.as_ref()
    }

    /// What the picture lacks, or what had to be assumed.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl std::fmt::Debug for RawFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RawFile")
            .field("mosaic", &self.mosaic())
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
