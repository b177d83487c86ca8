//! anyrender's filters in the vocabulary that twinpass takes.

use anyrender::filters::{self as theirs, FilterEffect, FilterInput, FilterSource};
use twinpass_vector::filter::{self as ours, Filter, Input, Node, Primitive};
use twinpass_vector::peniko::{self, Mix};
use twinpass_vector::{Scene, kurbo};

/// `record` makes the scene of an image.
pub(crate) fn convert(
    filter: &anyrender::Filter,
    mut record: impl FnMut(&anyrender::Scene) -> Scene,
) -> Filter {
    let nodes = filter.nodes();
    let Some(all) = nodes.iter().map(|node| node.region).reduce(|a, b| a.union(b)) else {
        return ours::css(&[]);
    };
    let mut converted = Filter::new(rect(all));
    // Each node's result, and the region that it lies in.
    let mut results: Vec<(Input, kurbo::Rect)> = Vec::with_capacity(nodes.len());
    for node in nodes {
        let (primitive, count) = primitive(&node.effect, &mut record);
        let mut resolve = |input: &Option<FilterInput>| {
            let previous = results.last().copied().unwrap_or((Input::SourceGraphic, all));
            let (input, region) = match input {
                None => previous,
                Some(FilterInput::Result(id)) => {
                    results.get(usize::from(id.0)).copied().unwrap_or(previous)
                }
                Some(FilterInput::Source(FilterSource::SourceGraphic)) => {
                    (Input::SourceGraphic, all)
                }
                Some(FilterInput::Source(FilterSource::SourceAlpha)) => (Input::SourceAlpha, all),
                // Browsers too take the background and the paints to be transparent.
                Some(FilterInput::Source(_)) => {
                    return converted.push(Node::new(flood(peniko::Color::TRANSPARENT), []));
                }
            };
            if region == node.region {
                return input;
            }
            // A list of filters is one graph, in which each cuts its inputs to a region of its own.
            let unmoved = Node::new(Primitive::Offset(ours::Offset::default()), [input]);
            converted.push(Node { subregion: rect(node.region).into(), ..unmoved })
        };
        let inputs = [&node.inputs.primary, &node.inputs.secondary][..count]
            .iter()
            .map(|&input| resolve(input))
            .collect();
        let color_interpolation = match node.color_space {
            theirs::FilterColorSpace::LinearRgb => ours::ColorInterpolation::LinearRgb,
            theirs::FilterColorSpace::Srgb => ours::ColorInterpolation::Srgb,
        };
        let subregion = rect(node.subregion.intersect(node.region)).into();
        results.push((
            converted.push(Node { primitive, inputs, subregion, color_interpolation }),
            node.region,
        ));
    }
    converted
}

/// Also returns how many inputs it takes.
fn primitive(
    effect: &FilterEffect,
    record: &mut impl FnMut(&anyrender::Scene) -> Scene,
) -> (Primitive<Scene>, usize) {
    let primitive = match effect {
        FilterEffect::Flood(color) => return (flood(*color), 0),
        FilterEffect::Image(image) => return (Primitive::Image(record(&image.scene)), 0),
        FilterEffect::Turbulence(noise) => return (Primitive::Turbulence(turbulence(noise)), 0),
        FilterEffect::Blend(mix) => {
            return (
                Primitive::Blend(ours::Blend { mode: blend_mode(*mix), no_composite: false }),
                2,
            );
        }
        FilterEffect::Composite(how) => {
            return (Primitive::Composite(ours::Composite { operator: operator(how) }), 2);
        }
        FilterEffect::DisplacementMap(map) => {
            let [x_channel, y_channel] = [&map.x_channel, &map.y_channel].map(channel);
            return (
                Primitive::DisplacementMap(ours::DisplacementMap {
                    scale: map.scale,
                    x_channel,
                    y_channel,
                }),
                2,
            );
        }
        FilterEffect::GaussianBlur(blur) => Primitive::GaussianBlur(ours::GaussianBlur {
            std_dev_x: blur.std_deviation_x,
            std_dev_y: blur.std_deviation_y,
            edge_mode: edge_mode(&blur.edge_mode),
        }),
        FilterEffect::DropShadow(shadow) => Primitive::DropShadow(ours::DropShadow {
            dx: shadow.dx,
            dy: shadow.dy,
            std_dev_x: shadow.std_deviation_x,
            std_dev_y: shadow.std_deviation_y,
            color: color(shadow.color),
            opacity: 1.0,
        }),
        FilterEffect::ColorMatrix(matrix) => {
            Primitive::ColorMatrix(ours::ColorMatrix::Matrix(matrix.0))
        }
        FilterEffect::Offset(by) => {
            Primitive::Offset(ours::Offset { dx: by.x as f32, dy: by.y as f32 })
        }
        FilterEffect::Morphology(shape) => Primitive::Morphology(ours::Morphology {
            operator: match shape.operator {
                theirs::morphology::MorphologyOperator::Erode => ours::MorphologyOperator::Erode,
                theirs::morphology::MorphologyOperator::Dilate => ours::MorphologyOperator::Dilate,
            },
            radius_x: shape.radius_x,
            radius_y: shape.radius_y,
        }),
        FilterEffect::ConvolveMatrix(kernel) => Primitive::ConvolveMatrix(ours::ConvolveMatrix {
            order_x: kernel.columns,
            order_y: kernel.rows,
            kernel: kernel.values.clone(),
            divisor: Some(kernel.divisor),
            bias: kernel.bias,
            target_x: kernel.target_x.try_into().ok(),
            target_y: kernel.target_y.try_into().ok(),
            edge_mode: edge_mode(&kernel.edge_mode),
            kernel_unit_length: None,
            preserve_alpha: kernel.preserve_alpha,
        }),
        FilterEffect::ComponentTransfer(curves) => {
            Primitive::ComponentTransfer(ours::ComponentTransfer {
                red: curve(&curves.red_function),
                green: curve(&curves.green_function),
                blue: curve(&curves.blue_function),
                alpha: curve(&curves.alpha_function),
            })
        }
        FilterEffect::Tile => Primitive::Tile(ours::Tile),
        FilterEffect::DiffuseLighting(lit) => Primitive::DiffuseLighting(ours::DiffuseLighting {
            surface_scale: lit.surface_scale,
            diffuse_constant: lit.diffuse_constant,
            kernel_unit_length: None,
            lighting_color: color(lit.lighting_color),
            light_source: light(&lit.light_source),
        }),
        FilterEffect::SpecularLighting(lit) => {
            Primitive::SpecularLighting(ours::SpecularLighting {
                surface_scale: lit.surface_scale,
                specular_constant: lit.specular_constant,
                specular_exponent: lit.specular_exponent,
                kernel_unit_length: None,
                lighting_color: color(lit.lighting_color),
                light_source: light(&lit.light_source),
            })
        }
    };
    (primitive, 1)
}

fn rect(rect: kurbo::Rect) -> ours::Rect {
    // A region without end stays within what a filter takes.
    let [left, top, right, bottom] =
        [rect.x0, rect.y0, rect.x1, rect.y1].map(|edge| edge.clamp(-1e30, 1e30) as f32);
    ours::Rect::from_ltrb(left, top, right, bottom)
}

fn color(color: peniko::Color) -> ours::Color {
    let [r, g, b, a] = color.components;
    ours::Color::new(r, g, b, a)
}

fn flood(with: peniko::Color) -> Primitive<Scene> {
    Primitive::Flood(ours::Flood { color: color(with), opacity: 1.0 })
}

fn edge_mode(mode: &theirs::EdgeMode) -> ours::EdgeMode {
    match mode {
        theirs::EdgeMode::Duplicate => ours::EdgeMode::Duplicate,
        theirs::EdgeMode::Wrap => ours::EdgeMode::Wrap,
        theirs::EdgeMode::Mirror => ours::EdgeMode::Mirror,
        theirs::EdgeMode::None => ours::EdgeMode::None,
    }
}

fn channel(channel: &theirs::displacement::ColorChannel) -> ours::ColorChannel {
    use theirs::displacement::ColorChannel;
    match channel {
        ColorChannel::Red => ours::ColorChannel::R,
        ColorChannel::Green => ours::ColorChannel::G,
        ColorChannel::Blue => ours::ColorChannel::B,
        ColorChannel::Alpha => ours::ColorChannel::A,
    }
}

fn operator(operator: &theirs::composite::CompositeOperator) -> ours::CompositeOperator {
    use theirs::composite::CompositeOperator;
    match operator {
        CompositeOperator::Over => ours::CompositeOperator::Over,
        CompositeOperator::In => ours::CompositeOperator::In,
        CompositeOperator::Out => ours::CompositeOperator::Out,
        CompositeOperator::Atop => ours::CompositeOperator::Atop,
        CompositeOperator::Xor => ours::CompositeOperator::Xor,
        CompositeOperator::Lighter => ours::CompositeOperator::Lighter,
        CompositeOperator::Arithmetic(k) => {
            ours::CompositeOperator::Arithmetic { k1: k.k1, k2: k.k2, k3: k.k3, k4: k.k4 }
        }
    }
}

fn curve(function: &theirs::component_transfer::TransferFunction) -> ours::TransferFunction {
    use theirs::component_transfer::TransferFunction;
    match function {
        TransferFunction::Identity => ours::TransferFunction::Identity,
        TransferFunction::Table(values) => ours::TransferFunction::Table(values.to_vec()),
        TransferFunction::Discrete(values) => ours::TransferFunction::Discrete(values.clone()),
        TransferFunction::Linear(line) => {
            ours::TransferFunction::Linear { slope: line.slope, intercept: line.intercept }
        }
        TransferFunction::Gamma(power) => ours::TransferFunction::Gamma {
            amplitude: power.amplitude,
            exponent: power.exponent,
            offset: power.offset,
        },
    }
}

fn turbulence(noise: &theirs::turbulence::TurbulenceFilter) -> ours::Turbulence {
    ours::Turbulence {
        base_frequency_x: noise.base_frequency_x,
        base_frequency_y: noise.base_frequency_y,
        num_octaves: noise.num_octaves.try_into().unwrap_or(i32::MAX),
        seed: noise.seed,
        stitch_tiles: noise.stitch_tiles,
        kind: match noise.turbulence_type {
            theirs::turbulence::TurbulenceType::FractalNoise => ours::TurbulenceType::FractalNoise,
            theirs::turbulence::TurbulenceType::Turbulence => ours::TurbulenceType::Turbulence,
        },
    }
}

fn light(source: &theirs::lighting::LightSource) -> ours::LightSource {
    use theirs::lighting::LightSource;
    match source {
        LightSource::Distant(light) => ours::LightSource::Distant(ours::DistantLight {
            azimuth: light.azimuth,
            elevation: light.elevation,
        }),
        LightSource::Point(light) => {
            ours::LightSource::Point(ours::PointLight { x: light.x, y: light.y, z: light.z })
        }
        LightSource::Spot(light) => ours::LightSource::Spot(ours::SpotLight {
            x: light.x,
            y: light.y,
            z: light.z,
            points_at_x: light.points_at_x,
            points_at_y: light.points_at_y,
            points_at_z: light.points_at_z,
            specular_exponent: light.specular_exponent,
            limiting_cone_angle: light.limiting_cone_angle,
        }),
    }
}

fn blend_mode(mix: Mix) -> ours::BlendMode {
    use ours::BlendMode;
    match mix {
        Mix::Normal => BlendMode::Normal,
        Mix::Multiply => BlendMode::Multiply,
        Mix::Screen => BlendMode::Screen,
        Mix::Overlay => BlendMode::Overlay,
        Mix::Darken => BlendMode::Darken,
        Mix::Lighten => BlendMode::Lighten,
        Mix::ColorDodge => BlendMode::ColorDodge,
        Mix::ColorBurn => BlendMode::ColorBurn,
        Mix::HardLight => BlendMode::HardLight,
        Mix::SoftLight => BlendMode::SoftLight,
        Mix::Difference => BlendMode::Difference,
        Mix::Exclusion => BlendMode::Exclusion,
        Mix::Hue => BlendMode::Hue,
        Mix::Saturation => BlendMode::Saturation,
        Mix::Color => BlendMode::Color,
        Mix::Luminosity => BlendMode::Luminosity,
    }
}
