//! Each rule, a pixel at a time, as its description reads.

use twinpass_dilate::{DepthKind, Options, Rect, Rule, SkyFill};

use crate::cases::{Case, Grid, Outputs, Vector};
use crate::mask::Samples;

type Pixel = [i32; 2];

const E: f32 = 1e-7;

/// A viewport of an image.
struct View<'a, T>(&'a Grid<T>, Rect);

impl<'a, T: bytemuck::Pod> View<'a, T> {
    fn new(grid: &'a Grid<T>, rect: Option<Rect>) -> Self {
        Self(grid, rect.unwrap_or(Rect { x: 0, y: 0, width: grid.size[0], height: grid.size[1] }))
    }

    fn size(&self) -> Pixel {
        [self.1.width as i32, self.1.height as i32]
    }

    fn clamp(&self, pixel: Pixel) -> Pixel {
        [0, 1].map(|axis| pixel[axis].clamp(0, self.size()[axis] - 1))
    }

    fn get(&self, pixel: Pixel) -> Option<T> {
        (self.clamp(pixel) == pixel).then(|| self.at(pixel))
    }

    fn at(&self, [x, y]: Pixel) -> T {
        self.0.at(self.1.x + x as u32, self.1.y + y as u32)
    }
}

fn square([x, y]: Pixel, radius: i32) -> impl Iterator<Item = Pixel> + Clone {
    (-radius..=radius).flat_map(move |dy| (-radius..=radius).map(move |dx| [x + dx, y + dy]))
}

fn squared_distance(a: Pixel, b: Pixel) -> i32 {
    (a[0] - b[0]).pow(2) + (a[1] - b[1]).pow(2)
}

#[derive(Clone, Copy, PartialEq)]
enum Surface {
    Invalid,
    /// With the nearness at which it begins.
    Sky(f32),
    /// Inverse distance, or for linear depth minus the distance.
    At(f32),
}

struct Reference<'a, M> {
    options: &'a Options,
    depth: View<'a, f32>,
    motion: View<'a, M>,
}

fn is_known(motion: [f32; 2]) -> bool {
    motion.iter().all(|value| value.abs() <= 1e9)
}

impl<M: Vector> Reference<'_, M> {
    fn surface(&self, depth: f32) -> Surface {
        let far_term = self.options.clip_planes.map_or(0.0, |[near, far]| near / (far - near));
        let (valid, sky, nearness): (_, _, &dyn Fn(f32) -> f32) = match self.options.depth_kind {
            DepthKind::Standard => (0.0..=1.0, 1.0, &|depth| (1.0 + far_term) - depth),
            DepthKind::Reversed => (0.0..=1.0, f32::MIN_POSITIVE, &|depth| depth + far_term),
            _ => (f32::MIN_POSITIVE..=f32::INFINITY, 1e9, &|depth| -depth),
        };
        let sky = nearness(self.options.sky_depth.unwrap_or(sky));
        match nearness(depth) {
            _ if !valid.contains(&depth) => Surface::Invalid,
            value if value > sky => Surface::At(value),
            _ => Surface::Sky(sky),
        }
    }

    /// Whether the distance of `back` is over `1 + threshold` times that of `front`.
    fn is_in_front(&self, front: f32, back: f32, threshold: f32) -> bool {
        let is_linear = self.options.depth_kind == DepthKind::Linear;
        let factor = if is_linear { 1.0 / (1.0 + threshold) } else { 1.0 + threshold };
        match (self.surface(front), self.surface(back)) {
            (Surface::At(front), Surface::At(back)) => front > back * factor,
            (front, back) => matches!((front, back), (Surface::At(_), Surface::Sky(_))),
        }
    }

    /// The nearness of the closest pixel that the image has, and whether it is sky.
    fn nearness(&self, pixel: Pixel) -> Option<(f32, bool)> {
        match self.surface(self.depth.at(self.depth.clamp(pixel))) {
            Surface::Invalid => None,
            Surface::Sky(nearness) => Some((nearness, true)),
            Surface::At(nearness) => Some((nearness, false)),
        }
    }

    fn rounding(&self, nearness: f32) -> f32 {
        let least = if self.options.depth_kind == DepthKind::Standard { -22 } else { -64 };
        nearness.abs() * 2f32.powi(-20) + 2f32.powi(least)
    }

    /// The part of the step from `pixel` to `tap` that no slope explains, if it is above rounding.
    fn jump(&self, pixel @ [x, y]: Pixel, tap: Pixel) -> Option<f32> {
        let ([dx, dy], own, there) =
            ([tap[0] - x, tap[1] - y], self.nearness(pixel)?.0, self.nearness(tap)?.0);
        let before = self.nearness([x - dx, y - dy]).map_or(0.0, |(behind, _)| own - behind);
        let below = self.nearness([tap[0], tap[1] + dy]).filter(|_| dy > 0);
        let after = below.map_or(0.0, |(below, _)| below - there);
        Some(there - own - 2.0 * before.max(0.0) - after.max(0.0))
            .filter(|&jump| jump > self.rounding(own))
    }

    fn scan_default(&self, pixel: Pixel, is_allowed: impl Fn(Pixel) -> bool) -> Pixel {
        if self.options.threshold == 0.0 {
            let taps = square(pixel, self.options.radius as i32)
                .filter(|&tap| is_allowed(self.depth.clamp(tap)));
            let jumps: Vec<_> =
                taps.filter_map(|tap| Some((tap, self.jump(pixel, tap)?))).collect();
            let greatest = jumps.iter().map(|&(_, jump)| jump).fold(0.0, f32::max);
            let ties =
                jumps.iter().filter(|&&(_, jump)| jump > greatest / 4.0).map(|&(tap, _)| tap);
            return ties
                .min_by_key(|&tap| squared_distance(tap, pixel))
                .map_or(pixel, |tap| self.depth.clamp(tap));
        }
        let in_front = square(pixel, self.options.radius as i32).filter_map(|tap| {
            let depth = self.depth.get(tap)?;
            let Surface::At(nearness) = self.surface(depth) else { return None };
            (is_allowed(tap)
                && self.is_in_front(depth, self.depth.at(pixel), self.options.threshold))
            .then_some((tap, nearness))
        });
        let in_front: Vec<_> = in_front.collect();
        let nearest = in_front.iter().map(|&(_, nearness)| nearness).fold(f32::MIN, f32::max);
        let tie = if self.options.depth_kind == DepthKind::Linear { 1.02 } else { 1.0 / 1.02f32 };
        let ties = in_front.iter().filter(|&&(_, nearness)| nearness > nearest * tie);
        ties.map(|&(tap, _)| tap).min_by_key(|&tap| squared_distance(tap, pixel)).unwrap_or(pixel)
    }

    fn scan_preset(&self, pixel: Pixel) -> Pixel {
        let (r, is_reversed) =
            (self.options.radius as i32, self.options.depth_kind == DepthKind::Reversed);
        let fsr2 = [[1, 0], [0, 1], [0, -1], [-1, 0], [-1, 1], [1, 1], [-1, -1], [1, -1]];
        let taps: Vec<_> = match self.options.rule {
            Rule::D4r => square([0, 0], r.min(2)).collect(),
            Rule::Fsr2 => fsr2.into_iter().filter(|_| r > 0).chain(square([0, 0], r)).collect(),
            _ => vec![[-r, r], [r, r], [-r, -r], [r, -r]],
        };
        let is_nearer = |a: f32, b: f32| if is_reversed { a > b } else { a < b };
        let mut source = pixel;
        for [dx, dy] in taps {
            let tap = self.depth.clamp([pixel[0] + dx, pixel[1] + dy]);
            if is_nearer(self.depth.at(tap), self.depth.at(source)) {
                source = tap;
            }
        }
        let own = self.depth.at(pixel);
        let threshold = if is_reversed { own * 1.02 + E } else { own * 0.98 - E };
        if self.options.rule != Rule::D4r || is_nearer(self.depth.at(source), threshold) {
            source
        } else {
            pixel
        }
    }

    /// Whether a pixel is sky, and whether it is foreground.
    fn classify(&self, pixel: Pixel) -> (bool, bool) {
        let Some(depth) = self.depth.get(pixel) else { return (false, false) };
        match (self.options.rule, self.options.depth_kind, self.surface(depth)) {
            (Rule::D4r, DepthKind::Reversed, _) => (depth <= E, depth > E),
            (Rule::D4r, ..) => (depth >= 1.0 - E, depth < 1.0 - E),
            (.., surface) => {
                (matches!(surface, Surface::Sky(_)), matches!(surface, Surface::At(_)))
            }
        }
    }

    fn is_donor(&self, [x, y]: Pixel) -> bool {
        let in_run = |dx: i32, dy: i32| {
            (-3..=0)
                .any(|first| (first..first + 4).all(|i| self.classify([x + i * dx, y + i * dy]).1))
        };
        self.classify([x, y]).1
            && !(self.options.sky_fill == SkyFill::Thin && in_run(1, 0) && in_run(0, 1))
    }

    fn search(&self, pixel: Pixel, donors: &[Pixel]) -> Pixel {
        let in_reach = donors.iter().filter(|&&donor| squared_distance(donor, pixel) <= 64);
        let donor = self
            .classify(pixel)
            .0
            .then(|| in_reach.min_by_key(|&&donor| (squared_distance(donor, pixel), donor)));
        match donor.flatten() {
            Some(&donor) => donor,
            None if self.options.rule == Rule::Default => self.scan_default(pixel, |_| true),
            None => self.scan_preset(pixel),
        }
    }

    /// The source of a motion pixel, as a depth pixel and as a motion pixel.
    fn source(&self, pixel: Pixel, donors: &[Pixel]) -> (Pixel, Pixel) {
        let (jitter, none) = (self.options.upscale_jitter.unwrap_or_default(), [0.0; 2]);
        let own = regrid(pixel, (self.motion.size(), none), (self.depth.size(), jitter));
        let sampled =
            |sample| regrid(sample, (self.depth.size(), jitter), (self.motion.size(), none));
        let is_behind = |tap| match (self.depth.get(tap), self.options.threshold) {
            (None, _) => false,
            (Some(_), 0.0) if self.options.rule == Rule::Default => self.jump(tap, own).is_some(),
            (Some(behind), 0.0) => self.is_in_front(self.depth.at(own), behind, 0.1),
            (Some(behind), threshold) => self.is_in_front(self.depth.at(own), behind, threshold),
        };
        let on_silhouette = self.options.radius > 0 && square(own, 1).any(is_behind);
        let sample = self.search(own, donors);
        let source = if sample == own && !on_silhouette { pixel } else { sampled(sample) };

        let can_give = |pixel| is_known(self.motion.at(pixel).get());
        if self.options.rule != Rule::Default || source == pixel || can_give(source) {
            return (sample, source);
        }
        let sample = self.scan_default(own, |tap| can_give(sampled(tap)));
        (sample, if sample == own { pixel } else { sampled(sample) })
    }
}

/// The pixel of the second grid that holds the sample of a pixel of the first. A grid is its size
/// and its jitter.
fn regrid(pixel: Pixel, from: (Pixel, [f32; 2]), to: (Pixel, [f32; 2])) -> Pixel {
    [0, 1].map(|axis| {
        let ratio = to.0[axis] as f32 / from.0[axis] as f32;
        let position = (pixel[axis] as f32 + (0.5 + from.1[axis] - to.1[axis] / ratio)) * ratio;
        (position.floor() as i32).clamp(0, to.0[axis] - 1)
    })
}

/// Every output but computed sky motion, which has a test of its own.
pub(crate) fn reference<M: Vector>(case: &Case<M>) -> Outputs<M> {
    let options = &case.options;
    let (depth, motion) =
        (View::new(&case.depth, options.depth_viewport), View::new(&case.motion, options.viewport));
    let previous = View::new(&case.previous, options.previous_viewport);
    let this = Reference { options, depth, motion };
    let pixels =
        |[width, height]: Pixel| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y]));
    let donors = pixels(this.depth.size())
        .filter(|&pixel| options.sky_fill != SkyFill::Off && this.is_donor(pixel));
    let donors: Vec<_> = donors.collect();

    let mut out = case.blank.clone();
    if options.copy_padding && out.motion.stride == case.motion.stride {
        out.motion.data.iter_mut().zip(&case.motion.data).for_each(|(to, from)| *to = *from);
    } else if options.copy_padding {
        for [x, y] in pixels(case.motion.size.map(|side| side as i32)) {
            out.motion.set(x as u32, y as u32, case.motion.at(x as u32, y as u32));
        }
    }
    let (size, Rect { x: left, y: top, width, height }) = (this.motion.size(), this.motion.1);
    let to_pixels = options.motion_encoding.to_pixels([width, height]);
    let (grid, jitter) = (this.depth.size(), options.upscale_jitter.unwrap_or_default());
    let travel = |motion: M| {
        let factor = |axis: usize| to_pixels[axis] * (grid[axis] as f32 / size[axis] as f32) * 64.0;
        let scaled = [0, 1].map(|axis| motion.get()[axis] * factor(axis));
        let is_real =
            is_known(motion.get()) && scaled.iter().all(|value| value.abs() < 2f32.powi(22));
        scaled.map(|value| if is_real { value.round_ties_even() as i32 } else { 1 << 22 })
    };
    let samples = Samples {
        size: grid,
        nearness: &|sample| this.nearness(sample),
        travel: &|sample| {
            travel(this.motion.at(regrid(
                this.depth.clamp(sample),
                (grid, jitter),
                (size, [0.0; 2]),
            )))
        },
    };
    let cover = samples.cover();
    for pixel in pixels(size) {
        let (sample, source) = this.source(pixel, &donors);
        let (x, y, depth, motion) = (
            left + pixel[0] as u32,
            top + pixel[1] as u32,
            this.depth.at(sample),
            this.motion.at(source),
        );
        let velocity = [0, 1].map(|axis| motion.get()[axis] * to_pixels[axis]);
        let is_real =
            is_known(motion.get()) && velocity.iter().all(|value| value.abs() < 2f32.powi(32));
        out.motion.set(x, y, motion);
        if let Some(out) = &mut out.depth {
            out.set(x, y, depth);
        }
        if let Some(out) = &mut out.offset {
            out.set(x, y, [0, 1].map(|axis| (source[axis] - pixel[axis]) as i16));
        }
        if let Some(out) = &mut out.disocclusion {
            let before = [0, 1]
                .map(|axis| pixel[axis].saturating_add(velocity[axis].round_ties_even() as i32));
            let there = previous.at(regrid(before, (size, [0.0; 2]), (previous.size(), [0.0; 2])));
            let was_hidden = if options.disocclusion_threshold > 0.0 {
                this.is_in_front(there, depth, options.disocclusion_threshold)
            } else {
                let own = regrid(pixel, (size, [0.0; 2]), (grid, jitter));
                let [x, y] = this.depth.clamp(
                    [0, 1].map(|axis| own[axis] + (travel(motion)[axis] + 32).div_euclid(64)),
                );
                this.nearness(sample).is_some_and(|(own, _)| {
                    samples.is_another_surface(
                        sample,
                        cover.at(x as u32, y as u32),
                        this.rounding(own),
                    )
                })
            };
            out.set(x, y, f32::from(!is_real || this.motion.get(before).is_none() || was_hidden));
        }
        if let Some(out) = &mut out.tile_max {
            let [tile_x, tile_y] = pixel.map(|coordinate| coordinate as u32 / options.tile_size);
            let is_first = pixel
                .iter()
                .all(|&coordinate| (coordinate as u32).is_multiple_of(options.tile_size));
            let so_far = if is_first { [0.0; 2] } else { out.at(tile_x, tile_y) };
            let velocity = velocity
                .map(|value| if is_real && value.abs() >= 2f32.powi(-32) { value } else { 0.0 });
            let rank = |&[x, y]: &[f32; 2]| [x * x + y * y, x, y].map(f32::to_bits);
            out.set(tile_x, tile_y, std::cmp::max_by_key(so_far, velocity, rank));
        }
    }
    out
}
