//! What a caller can choose.

use std::str::FromStr;

use crate::{Development, Error, Method, Noise, Orientation, Rect, Warp};

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let method = Self::ALL.iter().find(|method| method.name() == name);
        method.copied().ok_or_else(|| Error::Parameter {
            name: "the method",
            value: format!("{name:?}"),
            expected: "bilinear, ahd, edge-aware, fast, balanced or best",
        })
    }
}

/// The choices for one frame. The default interpolates a whole, clean frame with
/// [`Method::Balanced`] and does no colour processing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// How to interpolate.
    pub method: Method,
    /// The sensor's noise, from its profile or from [`Noise::estimate`]. With none, measured samples
    /// are kept.
    pub noise: Noise,
    /// The colour processing. Without it, black to white is only scaled to the output's range.
    pub development: Option<Development>,
    /// The values that black and white get in a picture that is not developed, where 1 is an
    /// integer's largest value. The default is 0 and 1.
    pub range: [f32; 2],
    /// Lens corrections, made in this order after interpolation and the gain map. At most four.
    pub warps: Vec<Warp>,
    /// The part of the mosaic to make. Samples around it still inform its edge.
    pub crop: Option<Rect>,
    /// Factors from 1/4 to 4 on the crop's width and height, for pixels that are not square.
    pub scale: [f32; 2],
    /// How to turn the cropped picture.
    pub orientation: Orientation,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::default(),
            noise: Noise::NONE,
            development: None,
            range: [0.0, 1.0],
            warps: Vec::new(),
            crop: None,
            scale: [1.0; 2],
            orientation: Orientation::Upright,
        }
    }
}

impl Options {
    /// The width and height of the picture that these options make of a mosaic of this size.
    pub fn output_size(&self, width: u32, height: u32) -> (u32, u32) {
        let size = self.crop.map_or([width, height], |crop| [crop.width, crop.height]);
        let scaled = |axis: usize| {
            let length = (f64::from(size[axis]) * f64::from(self.scale[axis])).round() as u32;
            length.max(size[axis].min(1))
        };
        self.orientation.axes([scaled(0), scaled(1)]).into()
    }
}
