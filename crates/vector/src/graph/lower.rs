//! Turns a filter's primitives into steps on a grid of pixels, as Filter Effects Level 1 defines them.

use filtra_types::{
    BlendMode, Color, ColorInterpolation, CompositeOperator, ConvolveMatrix, DropShadow, EdgeMode,
    Filter, Input, LightSource, MorphologyOperator, Primitive,
};
use kurbo::Rect;
use peniko::{Extend, Mix};

use super::builder::{Builder, Layer};
use super::color::{self, Curve, bounded};
use super::extent::{Extent, whole};
use super::light::{Light, Lighting};
use super::noise::Turbulence;
use super::raster::Raster;
use super::step::{Composite, Convolve, Op, Step};

/// Displacements and morphology's radii are held within this many pixels, where `f32` still counts each.
const MAX_REACH: f64 = (1 << 22) as f64;

/// The steps of a filter, of which the last gives its result.
///
/// `drawings` holds the boxes, in user space, of the source and of the images that the filter names by their index
/// there. A `mirrored` source continues beyond its box by reflection, as a backdrop does.
pub(crate) fn lower(
    filter: &Filter<usize>,
    drawings: &[Rect],
    mirrored: bool,
    raster: Raster,
) -> Vec<Step> {
    let pixels = |rect: filtra_types::Rect| {
        let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(f64::from);
        raster.covering(Rect::new(x, y, x + width, y + height))
    };
    let region = pixels(filter.region);
    let mut builder = Builder::default();
    let source = if mirrored {
        let cell = raster.covering(drawings[0]);
        let source = builder.add(Op::Draw(0), &[], cell, false, false);
        builder.tile(source, cell, Some(Extend::Reflect))
    } else {
        draw(&mut builder, 0, raster.covering(drawings[0]))
    };
    let source = source.within(region);
    let source_alpha = builder.alpha(source);

    // Each node's result and subregion.
    let mut results: Vec<(Layer, Extent)> = Vec::with_capacity(filter.nodes().len());
    for (node, subregion) in filter.nodes().iter().zip(filter.subregions()) {
        let resolve = |input: &Input| match *input {
            Input::SourceGraphic => (source, region),
            Input::SourceAlpha => (source_alpha, region),
            Input::Result(index) => results[index],
        };
        let inputs: Vec<_> = node.inputs.iter().map(|input| resolve(input).0).collect();
        let mut lowering = Lowering {
            builder: &mut builder,
            raster,
            drawings,
            subregion,
            region: pixels(subregion).intersect(region),
            cell: node.inputs.first().map_or(region, |input| resolve(input).1),
            filter_region: region,
            linear: node.color_interpolation == ColorInterpolation::LinearRgb,
        };
        let result = lowering.primitive(&node.primitive, &inputs).within(lowering.region);
        results.push((result, pixels(subregion)));
    }
    builder.finish(results.last().map_or(Layer::NOTHING, |last| last.0))
}

fn draw(builder: &mut Builder, drawing: usize, extent: Extent) -> Layer {
    // A thin stroke may be widened to a pixel.
    builder.add(Op::Draw(drawing), &[], extent.grown([1; 2], [1; 2]), false, false)
}

/// One primitive's surroundings.
struct Lowering<'a> {
    builder: &'a mut Builder,
    raster: Raster,
    drawings: &'a [Rect],
    /// In user space.
    subregion: filtra_types::Rect,
    /// The pixels of the subregion that lie in the filter's region.
    region: Extent,
    /// The subregion of the first input.
    cell: Extent,
    filter_region: Extent,
    /// The primitive works in linear light.
    linear: bool,
}

impl Lowering<'_> {
    /// A primitive with the wrong number of inputs is transparent.
    fn primitive(&mut self, primitive: &Primitive<usize>, inputs: &[Layer]) -> Layer {
        let Self { raster, region, linear, .. } = *self;
        match (primitive, inputs) {
            (Primitive::Flood(flood), []) => {
                let color = flood.color.with_opacity(flood.opacity);
                self.builder.flood(color::rgb(color, linear), color.a, region, linear)
            }
            (&Primitive::Image(drawing), []) => {
                draw(self.builder, drawing, raster.covering(self.drawings[drawing]))
            }
            (Primitive::Turbulence(noise), []) => {
                let noise = Turbulence::new(noise, self.subregion, raster);
                self.builder.add(Op::Turbulence(noise), &[], region, linear, false)
            }
            (Primitive::Offset(offset), &[input]) => {
                input.shifted(raster.lengths([offset.dx, offset.dy]).map(whole))
            }
            (Primitive::Tile(_), &[input]) => {
                self.builder.tile(input, self.cell, Some(Extend::Repeat))
            }
            (Primitive::ColorMatrix(kind), &[input]) => {
                self.builder.color_matrix(color::matrix(kind), input, region, linear)
            }
            (Primitive::ComponentTransfer(transfer), &[input]) => {
                let curves = [&transfer.red, &transfer.green, &transfer.blue, &transfer.alpha]
                    .map(Curve::new);
                let extent = if curves[3].lifts_zero() { region } else { input.extent() };
                let black = input.black && !curves[..3].iter().any(Curve::lifts_zero);
                let input = self.converted(input);
                self.builder.add(Op::Transfer(Box::new(curves)), &[input], extent, linear, black)
            }
            (Primitive::GaussianBlur(blur), &[input]) => {
                let input = self.extended(input, blur.edge_mode);
                self.builder.blur(input, raster.lengths([blur.std_dev_x, blur.std_dev_y]))
            }
            (Primitive::DropShadow(shadow), &[input]) => self.drop_shadow(shadow, input),
            (Primitive::Morphology(shape), &[input])
                if shape.radius_x >= 0.0 && shape.radius_y >= 0.0 =>
            {
                let radius = raster.lengths([shape.radius_x, shape.radius_y]);
                let (input, dilate) =
                    (self.converted(input), shape.operator == MorphologyOperator::Dilate);
                self.builder.morphology(
                    input,
                    radius.map(|radius| whole(radius.min(MAX_REACH))),
                    dilate,
                )
            }
            (Primitive::Morphology(_), &[input]) => input,
            (Primitive::ConvolveMatrix(matrix), &[input]) => self.convolve(matrix, input),
            (Primitive::DiffuseLighting(lit), &[input]) => {
                let (light, color) = (&lit.light_source, lit.lighting_color);
                self.lighting(input, lit.surface_scale, light, color, lit.diffuse_constant, None)
            }
            (Primitive::SpecularLighting(lit), &[input]) => {
                let (light, color) = (&lit.light_source, lit.lighting_color);
                let shininess = Some(lit.specular_exponent.clamp(1.0, 128.0));
                self.lighting(
                    input,
                    lit.surface_scale,
                    light,
                    color,
                    lit.specular_constant,
                    shininess,
                )
            }
            (Primitive::DisplacementMap(displacement), &[input, map]) => {
                let scale = raster
                    .lengths([displacement.scale; 2])
                    .map(|by| by.clamp(-MAX_REACH, MAX_REACH));
                let reach = scale.map(|scale| (scale.abs() / 2.0).ceil() as i64);
                let channels = [displacement.x_channel, displacement.y_channel]
                    .map(|channel| channel as usize);
                let op = Op::Displace { scale: scale.map(|scale| scale as f32), channels };
                let inputs = [input, self.converted(map)];
                self.builder.add(
                    op,
                    &inputs,
                    input.extent().grown(reach, reach),
                    input.linear,
                    input.black,
                )
            }
            (Primitive::Blend(blend), &[top, under]) => {
                let inputs = [self.converted(top), self.converted(under)];
                self.builder.blend(mix(blend.mode), inputs)
            }
            (Primitive::Composite(composite), &[top, under]) => {
                let inputs = [self.converted(top), self.converted(under)];
                self.builder.composite(factors(composite.operator), inputs, region)
            }
            (Primitive::Merge(_), inputs) => inputs.iter().fold(Layer::NOTHING, |under, &top| {
                let (top, under) = (self.converted(top), self.converted(under));
                self.builder.over(top, under)
            }),
            _ => Layer::NOTHING,
        }
    }

    fn converted(&mut self, input: Layer) -> Layer {
        self.builder.convert(input, self.linear)
    }

    /// The first input in the primitive's colour space, and continued beyond its subregion.
    fn extended(&mut self, input: Layer, edges: EdgeMode) -> Layer {
        let extend = match edges {
            EdgeMode::None => None,
            EdgeMode::Duplicate => Some(Extend::Pad),
            EdgeMode::Wrap => Some(Extend::Repeat),
            EdgeMode::Mirror => Some(Extend::Reflect),
        };
        let input = self.converted(input);
        self.builder.tile(input, self.cell.intersect(self.filter_region), extend)
    }

    fn drop_shadow(&mut self, shadow: &DropShadow, input: Layer) -> Layer {
        let color = shadow.color.with_opacity(shadow.opacity);
        let mut tint = [0.0; 20];
        [tint[4], tint[9], tint[14]] = color::rgb(color, self.linear);
        tint[18] = color.a;
        let alpha = self.builder.alpha(input);
        let blurred =
            self.builder.blur(alpha, self.raster.lengths([shadow.std_dev_x, shadow.std_dev_y]));
        let moved = blurred.shifted(self.raster.lengths([shadow.dx, shadow.dy]).map(whole));
        let tinted = self.builder.color_matrix(tint, moved, self.region, self.linear);
        let input = self.converted(input);
        self.builder.over(input, tinted)
    }

    fn convolve(&mut self, matrix: &ConvolveMatrix, input: Layer) -> Layer {
        let size = [matrix.order_x, matrix.order_y];
        let target = [0, 1].map(|axis| {
            [matrix.target_x, matrix.target_y][axis].map_or(i64::from(size[axis] / 2), i64::from)
        });
        // As in SVG 1.1, a kernel that disagrees with its order or its target gives nothing.
        if matrix.kernel.len() as u64 != u64::from(size[0]) * u64::from(size[1])
            || (0..2).any(|axis| !Extent::of_size(size).holds(axis, target[axis]))
        {
            return Layer::NOTHING;
        }
        let sum = matrix.kernel.iter().map(|&weight| f64::from(weight)).sum();
        let divisors = matrix.divisor.map(f64::from).into_iter().chain([sum]);
        // Weights such as tenths that should sum to zero miss it by `f32`'s rounding.
        let noise =
            matrix.kernel.iter().map(|&weight| f64::from(weight.abs() * f32::EPSILON)).sum();
        let divisor = divisors.into_iter().find(|divisor| divisor.abs() > noise).unwrap_or(1.0);
        let weights =
            matrix.kernel.iter().rev().map(|&weight| bounded((f64::from(weight) / divisor) as f32));
        let (bias, preserve_alpha) = (bounded(matrix.bias), matrix.preserve_alpha);
        let convolve = Convolve { size, target, weights: weights.collect(), bias, preserve_alpha };
        let input = self.extended(input, matrix.edge_mode);
        let reach = size.map(i64::from);
        let extent = if bias > 0.0 { self.region } else { input.extent().grown(reach, reach) };
        self.builder.add(Op::Convolve(convolve), &[input], extent, self.linear, false)
    }

    fn lighting(
        &mut self,
        input: Layer,
        height: f32,
        light: &LightSource,
        color: Color,
        constant: f32,
        shininess: Option<f32>,
    ) -> Layer {
        // The specification takes slopes from one pixel to the next, so the height is in pixels.
        let pixel = (self.raster.scale[0] * self.raster.scale[1]).sqrt().recip();
        let lighting = Lighting {
            edges: self.region,
            height: bounded((f64::from(height) * pixel) as f32),
            pitch: self.raster.scale.map(|scale| bounded(scale.recip() as f32)),
            color: color::rgb(color, self.linear).map(|value| value * bounded(constant).max(0.0)),
            shininess,
            light: Light::new(light, self.raster),
        };
        let input = self.builder.alpha(input);
        let input = self.builder.tile(input, self.region, Some(Extend::Pad));
        self.builder.add(Op::Lighting(lighting), &[input], self.region, self.linear, false)
    }
}

fn factors(operator: CompositeOperator) -> Composite {
    let (none, all, inside, outside) = ([0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, -1.0]);
    let [first, second] = match operator {
        CompositeOperator::Over => [all, outside],
        CompositeOperator::In => [inside, none],
        CompositeOperator::Out => [outside, none],
        CompositeOperator::Atop => [inside, outside],
        CompositeOperator::Xor => [outside, outside],
        CompositeOperator::Lighter => [all, all],
        CompositeOperator::Arithmetic { k1, k2, k3, k4 } => {
            let [product, first, second, constant] = [k1, k2, k3, k4].map(bounded);
            return Composite {
                first: [first, 0.0],
                second: [second, 0.0],
                product,
                constant: [constant; 4],
            };
        }
    };
    Composite { first, second, ..Composite::default() }
}

fn mix(mode: BlendMode) -> Mix {
    match mode {
        BlendMode::Normal => Mix::Normal,
        BlendMode::Multiply => Mix::Multiply,
        BlendMode::Screen => Mix::Screen,
        BlendMode::Overlay => Mix::Overlay,
        BlendMode::Darken => Mix::Darken,
        BlendMode::Lighten => Mix::Lighten,
        BlendMode::ColorDodge => Mix::ColorDodge,
        BlendMode::ColorBurn => Mix::ColorBurn,
        BlendMode::HardLight => Mix::HardLight,
        BlendMode::SoftLight => Mix::SoftLight,
        BlendMode::Difference => Mix::Difference,
        BlendMode::Exclusion => Mix::Exclusion,
        BlendMode::Hue => Mix::Hue,
        BlendMode::Saturation => Mix::Saturation,
        BlendMode::Color => Mix::Color,
        BlendMode::Luminosity => Mix::Luminosity,
    }
}
