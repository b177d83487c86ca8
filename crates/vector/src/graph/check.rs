//! Refuses a filter that cannot be worked out.

use filtra_types::{
    Color, ColorMatrix, CompositeOperator, Filter, LightSource, Primitive, Subregion,
    TransferFunction,
};

use crate::Error;
use crate::error::check_limit;

/// The most primitives in a filter, with each input of a merge.
const MAX_PRIMITIVES: usize = 4096;
/// The most weights in a kernel: 64 by 64.
const MAX_WEIGHTS: usize = 4096;

/// Any finite number is allowed. SVG files say "very large" in many ways, so lowering bounds them.
pub(crate) fn check<I>(filter: &Filter<I>) -> Result<(), Error> {
    let primitives = filter.nodes().iter().map(|node| node.inputs.len().max(2) - 1).sum();
    check_limit("primitives in a filter", primitives, MAX_PRIMITIVES)?;
    let region = filter.region;
    let mut numbers = vec![region.x, region.y, region.width, region.height];
    for node in filter.nodes() {
        let Subregion { x, y, width, height } = node.subregion;
        numbers.extend([x, y, width, height].into_iter().flatten());
        if let Primitive::ConvolveMatrix(matrix) = &node.primitive {
            check_limit("weights in a filter's kernel", matrix.kernel.len(), MAX_WEIGHTS)?;
        }
        gather(&node.primitive, &mut numbers);
    }
    match numbers.into_iter().find(|number| !number.is_finite()) {
        Some(number) => {
            Err(Error::NotFinite { what: "a number in a filter", value: number.into() })
        }
        None => Ok(()),
    }
}

fn gather<I>(primitive: &Primitive<I>, numbers: &mut Vec<f32>) {
    let rgba = |color: Color| [color.r, color.g, color.b, color.a];
    let mut add = |more: &[f32]| numbers.extend(more);
    let mut light = None;
    match primitive {
        Primitive::ColorMatrix(ColorMatrix::Matrix(matrix)) => add(matrix),
        Primitive::ColorMatrix(ColorMatrix::Saturate(by) | ColorMatrix::HueRotate(by)) => {
            add(&[*by])
        }
        Primitive::ComponentTransfer(transfer) => {
            for function in [&transfer.red, &transfer.green, &transfer.blue, &transfer.alpha] {
                match *function {
                    TransferFunction::Identity => {}
                    TransferFunction::Table(ref values)
                    | TransferFunction::Discrete(ref values) => add(values),
                    TransferFunction::Linear { slope, intercept } => add(&[slope, intercept]),
                    TransferFunction::Gamma { amplitude, exponent, offset } => {
                        add(&[amplitude, exponent, offset])
                    }
                }
            }
        }
        Primitive::Composite(composite) => {
            if let CompositeOperator::Arithmetic { k1, k2, k3, k4 } = composite.operator {
                add(&[k1, k2, k3, k4]);
            }
        }
        Primitive::ConvolveMatrix(matrix) => {
            add(&matrix.kernel);
            add(&[matrix.bias, matrix.divisor.unwrap_or_default()]);
        }
        Primitive::DiffuseLighting(lit) => {
            add(&[lit.surface_scale, lit.diffuse_constant]);
            light = Some((lit.light_source, lit.lighting_color));
        }
        Primitive::SpecularLighting(lit) => {
            add(&[lit.surface_scale, lit.specular_constant, lit.specular_exponent]);
            light = Some((lit.light_source, lit.lighting_color));
        }
        Primitive::DisplacementMap(map) => add(&[map.scale]),
        Primitive::DropShadow(shadow) => {
            add(&[shadow.dx, shadow.dy, shadow.std_dev_x, shadow.std_dev_y, shadow.opacity]);
            add(&rgba(shadow.color));
        }
        Primitive::Flood(flood) => {
            add(&rgba(flood.color));
            add(&[flood.opacity]);
        }
        Primitive::GaussianBlur(blur) => add(&[blur.std_dev_x, blur.std_dev_y]),
        Primitive::Morphology(shape) => add(&[shape.radius_x, shape.radius_y]),
        Primitive::Offset(offset) => add(&[offset.dx, offset.dy]),
        Primitive::Turbulence(noise) => {
            add(&[noise.base_frequency_x, noise.base_frequency_y, noise.seed])
        }
        Primitive::Blend(_)
        | Primitive::ColorMatrix(ColorMatrix::LuminanceToAlpha)
        | Primitive::Image(_)
        | Primitive::Merge(_)
        | Primitive::Tile(_) => {}
    }
    let Some((light, color)) = light else { return };
    add(&rgba(color));
    match light {
        LightSource::Distant(light) => add(&[light.azimuth, light.elevation]),
        LightSource::Point(light) => add(&[light.x, light.y, light.z]),
        LightSource::Spot(light) => {
            add(&[
                light.x,
                light.y,
                light.z,
                light.points_at_x,
                light.points_at_y,
                light.points_at_z,
            ]);
            add(&[light.specular_exponent, light.limiting_cone_angle.unwrap_or_default()]);
        }
    }
}
