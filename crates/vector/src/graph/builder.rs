//! Adds steps, works out where each can be other than transparent, and leaves out those that change nothing.

use std::collections::HashMap;

use peniko::{Extend, Mix};

use super::blur::{self, MAX_SIGMA};
use super::color;
use super::extent::Extent;
use super::step::{Composite, Op, Step, View};

/// A blur is cut off this many standard deviations from its input, as in browsers. A third of a level is left there.
const BLUR_REACH: f64 = 3.0;

/// The pixels that a primitive gives.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layer {
    pub(super) view: View,
    /// They are in linear light, and not sRGB.
    pub(super) linear: bool,
    pub(super) black: bool,
}

impl Layer {
    pub(super) const NOTHING: Self = Self { view: View::NOTHING, linear: false, black: true };

    pub(super) fn extent(self) -> Extent {
        self.view.extent
    }

    pub(super) fn within(mut self, extent: Extent) -> Self {
        self.view.extent = self.view.extent.intersect(extent);
        if self.view.extent.is_empty() { Self::NOTHING } else { self }
    }

    pub(super) fn shifted(mut self, by: [i64; 2]) -> Self {
        self.view.extent = self.view.extent.shifted(by);
        self.view.shift = [self.view.shift[0] + by[0], self.view.shift[1] + by[1]];
        self.within(Extent::EVERYWHERE)
    }
}

#[derive(Default)]
pub(super) struct Builder {
    steps: Vec<Step>,
    /// For a step, the one that holds it in the other colour space.
    converted: HashMap<usize, usize>,
}

impl Builder {
    /// Adds a step whose result is in the colour space that `linear` names.
    pub(super) fn add(
        &mut self,
        op: Op,
        inputs: &[Layer],
        extent: Extent,
        linear: bool,
        black: bool,
    ) -> Layer {
        if extent.is_empty() {
            return Layer::NOTHING;
        }
        let inputs = [0, 1].map(|at| inputs.get(at).map_or(View::NOTHING, |input| input.view));
        self.steps.push(Step { op, extent, inputs, black });
        Layer { view: View { step: self.steps.len() - 1, shift: [0; 2], extent }, linear, black }
    }

    /// The steps, of which the last gives `result` in sRGB. There are none if it is transparent.
    pub(super) fn finish(mut self, result: Layer) -> Vec<Step> {
        let mut result = self.convert(result, false);
        if result.extent().is_empty() {
            return Vec::new();
        }
        if result.view.shift != [0; 2] {
            let copy = Op::Composite(Composite::COPY);
            result = self.add(copy, &[result], result.extent(), false, result.black);
        }
        self.steps.truncate(result.view.step + 1);
        self.steps[result.view.step].extent = result.extent();
        self.steps
    }

    pub(super) fn convert(&mut self, layer: Layer, linear: bool) -> Layer {
        let mut view = layer.view;
        if layer.linear != linear && !layer.black {
            view.step = *self.converted.entry(view.step).or_insert_with(|| {
                let extent = self.steps[view.step].extent;
                let inputs = [View { step: view.step, shift: [0; 2], extent }, View::NOTHING];
                let op = Op::ColorSpace { to_linear: linear };
                self.steps.push(Step { op, extent, inputs, black: false });
                self.steps.len() - 1
            });
        }
        Layer { view, linear, ..layer }
    }

    pub(super) fn flood(
        &mut self,
        rgb: [f32; 3],
        alpha: f32,
        region: Extent,
        linear: bool,
    ) -> Layer {
        let constant = [rgb[0] * alpha, rgb[1] * alpha, rgb[2] * alpha, alpha];
        let op = Op::Composite(Composite { constant, ..Composite::default() });
        let extent = if alpha > 0.0 { region } else { Extent::EMPTY };
        self.add(op, &[], extent, linear, rgb == [0.0; 3])
    }

    /// Both inputs are in the same colour space.
    pub(super) fn composite(
        &mut self,
        how: Composite,
        [a, b]: [Layer; 2],
        region: Extent,
    ) -> Layer {
        let shown =
            |layer: Layer, weight: f32| if weight > 0.0 { layer.extent() } else { Extent::EMPTY };
        let both = a.extent().intersect(b.extent());
        let mut extent = both.union(shown(a, how.first[0])).union(shown(b, how.second[0]));
        let constant = how.constant[3] > 0.0;
        if constant {
            extent = region;
        } else if how.constant == [0.0; 4] && b.extent().is_empty() && how.first[0] == 1.0 {
            return a;
        } else if how.constant == [0.0; 4] && a.extent().is_empty() && how.second[0] == 1.0 {
            return b;
        }
        let colors =
            |layer: Layer, factors| !layer.black && (factors != [0.0; 2] || how.product != 0.0);
        let black = !(constant || colors(a, how.first) || colors(b, how.second));
        self.add(Op::Composite(how), &[a, b], extent, a.linear, black)
    }

    pub(super) fn over(&mut self, top: Layer, under: Layer) -> Layer {
        self.composite(Composite::OVER, [top, under], Extent::EMPTY)
    }

    pub(super) fn blend(&mut self, mix: Mix, [top, under]: [Layer; 2]) -> Layer {
        if mix == Mix::Normal || top.extent().intersect(under.extent()).is_empty() {
            return self.over(top, under);
        }
        self.add(
            Op::Blend(mix),
            &[top, under],
            top.extent().union(under.extent()),
            top.linear,
            false,
        )
    }

    pub(super) fn color_matrix(
        &mut self,
        matrix: [f32; 20],
        mut input: Layer,
        region: Extent,
        linear: bool,
    ) -> Layer {
        let rows = matrix.as_chunks::<5>().0;
        let reads_color = |row: &[f32; 5]| !input.black && row[..3] != [0.0; 3];
        let black = rows[..3].iter().all(|row| !reads_color(row) && row[3..] == [0.0; 2]);
        if rows.iter().any(reads_color) {
            input = self.convert(input, linear);
        }
        let extent = if matrix[19] > 0.0 { region } else { input.extent() };
        self.add(Op::ColorMatrix(matrix), &[input], extent, linear, black)
    }

    pub(super) fn alpha(&mut self, input: Layer) -> Layer {
        if input.black {
            return input;
        }
        self.color_matrix(color::ALPHA_ONLY, input, Extent::EMPTY, input.linear)
    }

    /// Continues `input` beyond `cell`, without end.
    pub(super) fn tile(&mut self, input: Layer, cell: Extent, extend: Option<Extend>) -> Layer {
        let input = input.within(cell);
        match extend {
            Some(extend) if !input.extent().is_empty() => self.add(
                Op::Tile { cell, extend },
                &[input],
                Extent::EVERYWHERE,
                input.linear,
                input.black,
            ),
            _ => input,
        }
    }

    /// `sigma` is in pixels. One that is not above zero leaves its axis sharp.
    pub(super) fn blur(&mut self, input: Layer, sigma: [f64; 2]) -> Layer {
        let sigma = sigma.map(|sigma| sigma.clamp(0.0, MAX_SIGMA));
        let reach = sigma.map(|sigma| (BLUR_REACH * sigma).ceil() as i64);
        let blurred = blur::passes(sigma).into_iter().fold(input, |layer, pass| {
            let extent = pass.reaches(layer.extent());
            self.add(Op::Resample(pass), &[layer], extent, layer.linear, layer.black)
        });
        blurred.within(input.extent().grown(reach, reach))
    }

    /// Each step doubles the window, so a radius of r pixels takes about log2(r) steps along each axis.
    pub(super) fn morphology(&mut self, mut layer: Layer, radius: [i64; 2], dilate: bool) -> Layer {
        for (axis, radius) in radius.into_iter().enumerate() {
            let along = |by: i64| if axis == 0 { [by, 0] } else { [0, by] };
            let (mut window, wanted) = (1, 2 * radius + 1);
            while window < wanted {
                let growth = window.min(wanted - window);
                let ahead = layer.shifted(along(-growth));
                let combine = if dilate { Extent::union } else { Extent::intersect };
                let extent = combine(layer.extent(), ahead.extent());
                layer = self.add(
                    Op::Morphology { dilate },
                    &[layer, ahead],
                    extent,
                    layer.linear,
                    layer.black,
                );
                window += growth;
            }
            layer = layer.shifted(along(radius));
        }
        layer
    }
}
