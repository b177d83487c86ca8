//! A camera's colour calibration, and the matrix that it gives for a light (DNG 1.7, chapter 6).

use super::directory::Directory;
use crate::colour::{Matrix, SRGB_TO_XYZ, diagonal, inverse, keeping_grey, narrow, product};
use crate::{Development, Error};

/// The cone responses of the linear Bradford adaptation.
const BRADFORD: Matrix =
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]];
/// The XYZ of the white that forward matrices lead to.
const D50: [f64; 3] = [0.96422, 1.0, 0.82521];
/// EXIF's code for D65, and its temperature.
const D65_CODE: u16 = 21;
const D65_KELVIN: f64 = 6504.0;
/// The light and its matrix depend on each other. They settle within a few rounds.
const ROUNDS: usize = 30;

/// What was measured under one light.
#[derive(Clone, Debug)]
pub(super) struct Calibration {
    /// EXIF's `LightSource` code.
    pub(super) illuminant: u16,
    pub(super) kelvin: Option<f64>,
    /// CIE XYZ to a reference camera of this model.
    pub(super) colour: Matrix,
    /// The reference camera to this one.
    pub(super) camera: Option<Matrix>,
    /// The balanced reference camera to XYZ under D50.
    pub(super) forward: Option<Matrix>,
}

impl Calibration {
    pub(super) fn in_daylight(colour: Matrix) -> Self {
        Self { illuminant: D65_CODE, kelvin: Some(D65_KELVIN), colour, camera: None, forward: None }
    }

    /// The code of the light, or for one that has none, of the light nearest in temperature.
    pub(super) fn standard_illuminant(&self) -> u16 {
        let Some(kelvin) = self.kelvin.filter(|_| kelvin_of(self.illuminant).is_none()) else {
            return self.illuminant;
        };
        let distances = (0..=u8::MAX.into())
            .filter_map(|code| Some(((kelvin_of(code)? - kelvin).abs() as u32, code)));
        distances.min().map_or(D65_CODE, |(_, code)| code)
    }
}

/// Rows and gains are for red, green and blue, whatever the order of the file's planes.
#[derive(Clone, Debug)]
pub(super) struct Profile {
    /// At least one.
    pub(super) calibrations: Vec<Calibration>,
    /// Gains that the stored samples have had already.
    pub(super) analog_balance: [f64; 3],
    /// A DNG's fields that a linear DNG takes over as they are.
    pub(super) fields: Directory,
    /// The name by which editors choose their own profiles.
    pub(super) camera_name: String,
}

impl Profile {
    pub(super) fn new(calibrations: Vec<Calibration>, camera_name: String) -> Self {
        Self { calibrations, analog_balance: [1.0; 3], fields: Directory::default(), camera_name }
    }

    /// The profile of a sensor that has sRGB's primaries after this white balance.
    pub(super) fn assumed(white_balance: [f32; 3], camera_name: String) -> Self {
        let neutral = white_balance.map(|gain| f64::from(white_balance[1] / gain));
        let colour = product(diagonal(neutral), inverse(SRGB_TO_XYZ));
        Self::new(vec![Calibration::in_daylight(colour)], camera_name)
    }

    /// The white balance for D65.
    pub(super) fn daylight_balance(&self) -> [f32; 3] {
        apply(self.xyz_to_camera(D65_KELVIN), d65()).map(|response| response.recip() as f32)
    }

    /// Balanced camera RGB to linear sRGB, under the light that `white_balance` makes grey.
    pub(super) fn matrix(&self, white_balance: [f32; 3]) -> Result<[[f32; 3]; 3], Error> {
        let neutral = white_balance.map(|gain| f64::from(gain).recip());
        let white_at = |kelvin| apply(inverse(self.xyz_to_camera(kelvin)), neutral);
        let kelvin = (0..ROUNDS).fold(D65_KELVIN, |kelvin, _| temperature(white_at(kelvin)));
        let (warm, cool) = self.bracket(kelvin);
        let to_xyz = if warm.forward.is_some() && cool.forward.is_some() {
            let to_reference = inverse(self.reference_to_camera(kelvin));
            let balance = diagonal(apply(to_reference, neutral).map(f64::recip));
            let forward = self.blend(kelvin, |calibration| calibration.forward);
            [to_reference, balance, forward, adaptation(D50)]
                .into_iter()
                .reduce(|a, b| product(b, a))
        } else if self.has_two_lights()
            && apply(BRADFORD, white_at(kelvin)).iter().all(|&cone| cone > 0.0)
        {
            Some(product(adaptation(white_at(kelvin)), inverse(self.xyz_to_camera(kelvin))))
        } else {
            None
        };
        match to_xyz {
            Some(to_xyz) => {
                let to_srgb = product(inverse(SRGB_TO_XYZ), product(to_xyz, diagonal(neutral)));
                Ok(narrow(keeping_grey(to_srgb)))
            }
            // One matrix holds for its own light only. Balancing in the camera's space brings the
            // scene to that light first, as other converters do.
            None => Development::camera_to_srgb(narrow(self.xyz_to_camera(D65_KELVIN))),
        }
    }

    fn has_two_lights(&self) -> bool {
        self.bracket(0.0).0.kelvin != self.bracket(f64::MAX).1.kelvin
    }

    /// The calibrations next below and above `kelvin`, or one twice.
    fn bracket(&self, kelvin: f64) -> (&Calibration, &Calibration) {
        let mut known: Vec<_> =
            self.calibrations.iter().filter_map(|c| Some((c.kelvin?, c))).collect();
        known.sort_by(|a, b| a.0.total_cmp(&b.0));
        let above = known.partition_point(|&(light, _)| light < kelvin);
        let at = |index: usize| {
            known.get(index).or(known.last()).map_or(&self.calibrations[0], |&(_, c)| c)
        };
        (at(above.saturating_sub(1)), at(above))
    }

    /// Interpolates in inverse temperature. A matrix that is missing is the identity.
    fn blend(&self, kelvin: f64, of: impl Fn(&Calibration) -> Option<Matrix>) -> Matrix {
        let (warm, cool) = self.bracket(kelvin);
        let weight = match warm.kelvin.zip(cool.kelvin) {
            Some((low, high)) if low < high => {
                (kelvin.recip() - high.recip()) / (low.recip() - high.recip())
            }
            _ => 1.0,
        };
        let [a, b] = [warm, cool].map(|calibration| of(calibration).unwrap_or(diagonal([1.0; 3])));
        std::array::from_fn(|r| {
            std::array::from_fn(|c| weight * a[r][c] + (1.0 - weight) * b[r][c])
        })
    }

    fn reference_to_camera(&self, kelvin: f64) -> Matrix {
        product(diagonal(self.analog_balance), self.blend(kelvin, |calibration| calibration.camera))
    }

    fn xyz_to_camera(&self, kelvin: f64) -> Matrix {
        product(
            self.reference_to_camera(kelvin),
            self.blend(kelvin, |calibration| Some(calibration.colour)),
        )
    }
}

fn apply(matrix: Matrix, vector: [f64; 3]) -> [f64; 3] {
    matrix.map(|row| (0..3).map(|c| row[c] * vector[c]).sum())
}

fn d65() -> [f64; 3] {
    apply(SRGB_TO_XYZ, [1.0; 3])
}

/// From XYZ under `white` to XYZ under D65.
fn adaptation(white: [f64; 3]) -> Matrix {
    let [from, to] = [white, d65()].map(|white| apply(BRADFORD, white));
    product(inverse(BRADFORD), product(diagonal([0, 1, 2].map(|c| to[c] / from[c])), BRADFORD))
}

/// The correlated colour temperature of an XYZ, by McCamy's cubic (1992). It is held to the range
/// in which the cubic rises, from about 1,600 K to 20,000 K.
pub(super) fn temperature([x, y, z]: [f64; 3]) -> f64 {
    let (x, y) = (x / (x + y + z), y / (x + y + z));
    let slope = ((0.3320 - x) / (y - 0.1858).max(1e-3)).clamp(-1.28, 1.2);
    ((449.0 * slope + 3525.0) * slope + 6823.3) * slope + 5520.33
}

/// The temperature of one of EXIF's `LightSource` codes. Fluorescent lamps get the middle of their class.
pub(super) fn kelvin_of(illuminant: u16) -> Option<f64> {
    Some(match illuminant {
        3 | 17 => 2856.0,            // Tungsten, and illuminant A
        16 => 2925.0,                // Warm white fluorescent
        24 => 3200.0,                // ISO studio tungsten
        15 => 3525.0,                // White fluorescent
        2 | 14 => 4150.0,            // Fluorescent, and cool white fluorescent
        18 => 4874.0,                // Illuminant B
        23 => 5003.0,                // D50
        13 => 5050.0,                // Day white fluorescent
        1 | 4 | 9 | 20 => 5503.0,    // Daylight, flash, fine weather, and D55
        12 => 6400.0,                // Daylight fluorescent
        10 | D65_CODE => D65_KELVIN, // Cloudy weather, and D65
        19 => 6774.0,                // Illuminant C
        11 | 22 => 7504.0,           // Shade, and D75
        _ => return None,
    })
}
