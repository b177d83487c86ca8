//! The numbers of the lighting primitives. Light is worked out in user space.

use filtra_types::LightSource;

use super::color::bounded;
use super::extent::Extent;
use super::raster::Raster;

/// The width of a spot light's soft edge, as a difference of cosines. Browsers use the same.
pub(crate) const CONE_SOFTNESS: f32 = 0.016;

/// Lights the first input's alpha as a height map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lighting {
    /// The height map's edges, where slopes are taken on one side only.
    pub(crate) edges: Extent,
    /// The height of opaque pixels, in user units.
    pub(crate) height: f32,
    /// A pixel's width and height, in user units.
    pub(crate) pitch: [f32; 2],
    /// The light's colour times the reflection constant.
    pub(crate) color: [f32; 3],
    /// The exponent of a specular reflection. A diffuse one has none.
    pub(crate) shininess: Option<f32>,
    pub(crate) light: Light,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Light {
    /// The unit vector towards it.
    Distant([f32; 3]),
    /// x and y are in pixels, and the height is in user units.
    Near { position: [f64; 2], height: f32, spot: Option<Spot> },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    /// The unit vector that it points along.
    pub(crate) axis: [f32; 3],
    pub(crate) exponent: f32,
    /// The cosine of the angle at which its cone ends.
    pub(crate) cone: f32,
}

impl Light {
    pub(super) fn new(source: &LightSource, raster: Raster) -> Self {
        let near = |x, y, z, spot| Self::Near {
            position: raster.point([x, y].map(bounded)),
            height: bounded(z),
            spot,
        };
        match *source {
            LightSource::Distant(light) => {
                let (y, x) = light.azimuth.to_radians().sin_cos();
                let (up, along) = light.elevation.to_radians().sin_cos();
                Self::Distant([x * along, y * along, up])
            }
            LightSource::Point(light) => near(light.x, light.y, light.z, None),
            LightSource::Spot(light) => {
                let (from, to) = (
                    [light.x, light.y, light.z],
                    [light.points_at_x, light.points_at_y, light.points_at_z],
                );
                let axis = [0, 1, 2].map(|at| f64::from(to[at]) - f64::from(from[at]));
                let length = axis[0].hypot(axis[1]).hypot(axis[2]).max(f64::MIN_POSITIVE);
                let spot = Spot {
                    axis: axis.map(|part| (part / length) as f32),
                    exponent: bounded(light.specular_exponent),
                    cone: light.limiting_cone_angle.map_or(-1.0, |angle| angle.to_radians().cos()),
                };
                near(light.x, light.y, light.z, Some(spot))
            }
        }
    }
}

impl Lighting {
    /// The vector to the light from the centre of a pixel at height zero, and how it changes for each pixel along x
    /// and y and for each unit of alpha.
    pub(crate) fn ray(&self, pixel: [i64; 2]) -> [[f32; 3]; 2] {
        match self.light {
            Light::Distant(direction) => [direction, [0.0; 3]],
            Light::Near { position, height, .. } => {
                let [x, y] = [0, 1]
                    .map(|at| (position[at] - pixel[at] as f64 - 0.5) as f32 * self.pitch[at]);
                [[x, y, height], [-self.pitch[0], -self.pitch[1], -self.height]]
            }
        }
    }

    pub(crate) fn spot(&self) -> Option<Spot> {
        match self.light {
            Light::Distant(_) => None,
            Light::Near { spot, .. } => spot,
        }
    }
}
