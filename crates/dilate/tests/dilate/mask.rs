//! The disocclusion mask: against geometry, and as a scalar reference.

use twinpass_dilate::{DepthKind, Extras, Options, dilate_with};

use crate::cases::{Grid, KINDS};
use crate::rules::encode;

type Pixel = [i32; 2];

/// The depth grid's samples, by their position. Positions outside it are clamped.
pub(crate) struct Samples<'a> {
    pub size: Pixel,
    /// `None` if the depth is invalid. With it, whether the sample is sky.
    pub nearness: &'a dyn Fn(Pixel) -> Option<(f32, bool)>,
    /// In 64ths of a cell.
    pub travel: &'a dyn Fn(Pixel) -> Pixel,
}

impl Samples<'_> {
    /// The nearest sample that lands in each cell.
    pub(crate) fn cover(&self) -> Grid<f32> {
        let mut cover = Grid::from_fn(self.size.map(|side| side as u32), |_, _| f32::MIN);
        for [x, y] in (0..self.size[1]).flat_map(|y| (0..self.size[0]).map(move |x| [x, y])) {
            let Some((nearness, false)) = (self.nearness)([x, y]) else { continue };
            let [own, right, below] = [[x, y], [x + 1, y], [x, y + 1]].map(self.travel);
            let change = |to: Pixel, axis: usize| {
                if (to[axis] - own[axis]).abs() > 64 { 0 } else { to[axis] - own[axis] }
            };
            let stretch = [change(right, 0).max(0), change(below, 1).max(0)];
            let shear = [change(below, 0).abs(), change(right, 1).abs()];
            for corner in [[0, 0], [1, 0], [0, 1], [1, 1]] {
                let cell = [0, 1].map(|axis| {
                    let margin = shear[axis].min(64 - stretch[axis]) / 2;
                    let edge = [-margin, stretch[axis] + margin][corner[axis]];
                    [x, y][axis] + (own[axis] + edge + 32).div_euclid(64)
                });
                if (0..2).all(|axis| (0..self.size[axis]).contains(&cell[axis])) {
                    let [x, y] = cell.map(|at| at as u32);
                    cover.set(x, y, cover.at(x, y).max(nearness));
                }
            }
        }
        cover
    }

    /// Whether `cover` is nearer than the slope of a valid sample's own surface explains.
    pub(crate) fn is_another_surface(&self, [x, y]: Pixel, cover: f32, rounding: f32) -> bool {
        let around = (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| [x + dx, y + dy]));
        let nearest =
            around.filter_map(self.nearness).map(|(nearness, _)| nearness).fold(f32::MIN, f32::max);
        let own = (self.nearness)([x, y]).unwrap().0;
        let [here, right, below] = [[x, y], [x + 1, y], [x, y + 1]].map(self.travel);
        let span = (64 + (right[0] - here[0]).min(below[1] - here[1])).clamp(8, 64);
        (cover - own) * span as f32 > (nearest - own + rounding) * 64.0
    }
}

const SIZE: [u32; 2] = [96, 64];

/// The mask of a frame that gives each pixel's distance and motion, from its offset from the centre.
fn mask(kind: DepthKind, frame: impl Fn([f32; 2]) -> (f32, [f32; 2])) -> Grid<f32> {
    let at = |x, y| frame([x as f32 - 47.5, y as f32 - 31.5]);
    let depth = Grid::from_fn(SIZE, |x, y| encode(kind, [0.1, 1000.0], at(x, y).0));
    let motion = Grid::from_fn(SIZE, |x, y| at(x, y).1);
    let (mut out, mut mask, mut extras) = (motion.clone(), depth.clone(), Extras::default());
    extras.mask = Some(mask.plane_mut());
    dilate_with(depth.plane(), motion.plane(), out.plane_mut(), extras, &Options::new(kind))
        .unwrap();
    mask
}

#[test]
fn a_slope_does_not_hide_itself_however_the_camera_moves() {
    for (kind, zoom) in
        KINDS.into_iter().flat_map(|kind| [0.3, 0.8, 1.0, 1.4].map(|zoom| (kind, zoom)))
    {
        let floor =
            |[x, y]: [f32; 2]| (100.0 / (40.0 + y + 0.1 * x), [x * (zoom - 1.0), y * (zoom - 1.0)]);
        let mask = mask(kind, floor);
        // The last column and row have no neighbour to tell the zoom by.
        for (x, y) in (0..SIZE[1] - 1).flat_map(|y| (0..SIZE[0] - 1).map(move |x| (x, y))) {
            let outside =
                ((x as f32 - 47.5).abs() * zoom - 48.0).max((y as f32 - 31.5).abs() * zoom - 32.0);
            if outside.abs() > 1.0 {
                assert_eq!(
                    mask.at(x, y),
                    f32::from(outside > 0.0),
                    "{kind:?} at {zoom}: ({x}, {y})"
                );
            }
        }
    }
}

#[test]
fn what_a_far_receding_or_turning_box_uncovers_is_marked_without_gaps() {
    // The box stands 1% in front of the wall, and was 24 pixels to the left.
    for (kind, (zoom, turn)) in KINDS.into_iter().zip([(1.0, 0.0), (1.5, 0.0), (1.0, 0.4f32)]) {
        let (sin, cos) = turn.sin_cos();
        let mask = mask(kind, |[x, y]| match x.abs().max(y.abs()) < 8.0 {
            true => (29.7, [zoom * (cos * x - sin * y) - x - 24.0, zoom * (sin * x + cos * y) - y]),
            false => (30.0, [0.0; 2]),
        });
        for (x, y) in (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| (x, y))) {
            let [dx, dy] = [x as f32 - 23.5, y as f32 - 31.5];
            let outside = (cos * dx + sin * dy).abs().max((cos * dy - sin * dx).abs()) - 8.0 * zoom;
            if outside.abs() > 1.0 {
                assert_eq!(mask.at(x, y), f32::from(outside < 0.0), "{kind:?} at ({x}, {y})");
            }
        }
    }
}

#[test]
fn no_crack_opens_where_two_faces_of_a_receding_box_meet() {
    for shift in [0.0, 0.2, 0.4, 0.6, 0.8] {
        // The left face was 1.9 times as wide, and the right one has kept its width.
        let mask = mask(DepthKind::Linear, |[x, y]| match x.abs().max(y.abs()) < 8.0 {
            true => (5.0, [0.9 * x.min(-0.5) - 24.0 + shift, 0.0]),
            false => (30.0, [0.0; 2]),
        });
        assert!((12..30).all(|x| mask.at(x, 32) == 1.0), "at {shift}");
    }
}
