//! A decoded input file.

use flashraw::RawMetadata;
use twinpass_demosaic::{Cfa, Levels, Mosaic, Noise, Options, Plane, Rect, Sample};

pub enum Samples {
    U8(Vec<u8>),
    U16(Vec<u16>),
    F32(Vec<f32>),
    /// Camera RGB from 0 to 1, which needs no interpolation.
    Rgb(Vec<[f32; 3]>),
}

pub struct Source {
    pub samples: Samples,
    pub(super) stride: usize,
    /// The part of `samples` that saw light. The pattern and the options refer to it.
    pub area: Rect,
    pub(super) cfa: Cfa,
    /// `None` for the full range of the samples' type.
    pub levels: Option<Levels>,
    /// The development, crop and orientation that the file asks for.
    pub options: Options,
    pub(super) noise_profile: Option<Noise>,
    /// A PGM's white. Its samples are scaled so that white is their type's largest value.
    pub max_value: Option<u32>,
    pub metadata: Option<RawMetadata>,
    pub warnings: Vec<String>,
}

impl Source {
    /// Samples without padding, of which nothing else is known.
    pub(super) fn new(samples: Samples, width: u32, height: u32, cfa: Cfa) -> Self {
        Self {
            samples,
            stride: width as usize,
            area: Rect { x: 0, y: 0, width, height },
            cfa,
            levels: None,
            options: Options::default(),
            noise_profile: None,
            max_value: None,
            metadata: None,
            warnings: Vec::new(),
        }
    }

    fn plane<'a, T>(&self, data: &'a [T]) -> anyhow::Result<Plane<'a, T>> {
        let Rect { x, y, width, height } = self.area;
        let data = data.get(y as usize * self.stride + x as usize..).unwrap_or_default();
        Ok(Plane::with_stride(data, width, height, self.stride)?)
    }

    fn mosaic_of<'a, T: Sample>(&self, data: &'a [T]) -> anyhow::Result<Option<Mosaic<'a>>> {
        let mosaic = Mosaic::new(self.plane(data)?, self.cfa);
        Ok(Some(self.levels.map_or(mosaic, |levels| mosaic.with_levels(levels))))
    }

    /// `None` if the samples are RGB.
    pub fn mosaic(&self) -> anyhow::Result<Option<Mosaic<'_>>> {
        match &self.samples {
            Samples::U8(data) => self.mosaic_of(data),
            Samples::U16(data) => self.mosaic_of(data),
            Samples::F32(data) => self.mosaic_of(data),
            Samples::Rgb(_) => Ok(None),
        }
    }

    pub fn rgb(&self) -> anyhow::Result<Plane<'_, [f32; 3]>> {
        let Samples::Rgb(data) = &self.samples else { anyhow::bail!("the samples are a mosaic") };
        self.plane(data)
    }

    pub fn output_size(&self) -> (u32, u32) {
        self.options.output_size(self.area.width, self.area.height)
    }

    /// The noise that the file states, or else an estimate.
    pub fn noise(&self) -> anyhow::Result<Noise> {
        Ok(match (self.noise_profile, self.mosaic()?) {
            (Some(profile), _) => profile,
            (None, Some(mosaic)) => Noise::estimate(&mosaic)?,
            (None, None) => Noise::NONE,
        })
    }
}
