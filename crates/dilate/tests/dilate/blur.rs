//! Motion blur against scenes whose exact result is known, and the device against the twin.

use twinpass_dilate::{BlurOptions, Colour, DepthKind, MotionUnits, Rect, f16, motion_blur};

use crate::cases::{Grid, Vector};

/// A colour format, as the tests make and read it.
#[cfg_attr(not(feature = "gpu"), allow(dead_code))]
pub(crate) trait Pixel: Colour + std::fmt::Debug {
    /// The share of a value that two ways of summing and storing it may differ by.
    const ROUNDING: f32;
    fn new(colour: [f32; 4]) -> Self;
    fn get(self) -> [f32; 4];
}

impl Pixel for [f32; 4] {
    // Each of 257 additions rounds by 6e-8.
    const ROUNDING: f32 = 2e-5;

    fn new(colour: [f32; 4]) -> Self {
        colour
    }

    fn get(self) -> [f32; 4] {
        self
    }
}

impl Pixel for [f16; 4] {
    // A device may round towards zero.
    const ROUNDING: f32 = 1.0 / 1024.0;

    fn new(colour: [f32; 4]) -> Self {
        colour.map(f16::from_f32)
    }

    fn get(self) -> [f32; 4] {
        self.map(f16::to_f32)
    }
}

/// A textured rectangle. Later ones are nearer.
#[derive(Clone, Copy)]
pub(crate) struct Sprite {
    pub rect: Rect,
    pub light: f32,
    /// Pixels a frame.
    pub velocity: [f32; 2],
}

pub(crate) fn sprite([x, y, width, height]: [u32; 4], light: f32, velocity: [f32; 2]) -> Sprite {
    Sprite { rect: Rect::new(x, y, width, height), light, velocity }
}

/// The index and colour of what is seen at a time. The first sprite has no edges.
fn look(sprites: &[Sprite], pixel: [u32; 2], time: f32) -> (usize, [f32; 4]) {
    let hit = |(index, sprite): (usize, &Sprite)| {
        let [x, y] = [0, 1].map(|axis| (pixel[axis] as f32 - sprite.velocity[axis] * time).round());
        let is_inside = sprite.rect.columns().contains(&(x as i32 as u32))
            && sprite.rect.rows().contains(&(y as i32 as u32));
        let shade = [(0.4 * x).sin(), (0.3 * y).cos(), index as f32 / 8.0]
            .map(|wave| sprite.light * (1.0 + 0.3 * wave));
        (index == 0 || is_inside).then_some((index, [shade[0], shade[1], shade[2], 1.0]))
    };
    sprites.iter().enumerate().rev().find_map(hit).unwrap()
}

pub(crate) struct Shot<C, M> {
    pub colour: Grid<C>,
    pub depth: Grid<f32>,
    pub motion: Grid<M>,
    pub options: BlurOptions,
}

pub(crate) type Floats = Shot<[f32; 4], [f32; 2]>;

impl<C: Pixel, M: Vector> Shot<C, M> {
    pub(crate) fn new(size: [u32; 2], sprites: &[Sprite]) -> Self {
        let seen = Grid::from_fn(size, |x, y| look(sprites, [x, y], 0.0).0 as u32);
        Self {
            colour: Grid::from_fn(size, |x, y| C::new(look(sprites, [x, y], 0.0).1)),
            depth: Grid::from_fn(size, |x, y| 40.0 - seen.at(x, y) as f32),
            motion: Grid::from_fn(size, |x, y| {
                M::new(sprites[seen.at(x, y) as usize].velocity.map(|v| -v))
            }),
            options: BlurOptions::new(DepthKind::Linear),
        }
    }

    pub(crate) fn blank(&self) -> Grid<C> {
        Grid::unwritten(self.colour.size, self.colour.stride, self.colour.data.len())
    }

    pub(crate) fn twin(&self) -> Grid<C> {
        let (Self { colour, depth, motion, options }, mut out) = (self, self.blank());
        motion_blur(colour.plane(), depth.plane(), motion.plane(), out.plane_mut(), options)
            .unwrap();
        out
    }
}

fn energy(image: &Grid<[f32; 4]>) -> f32 {
    image.data.iter().map(|&[red, ..]| red).sum()
}

#[test]
fn crossing_surfaces_come_close_to_the_mean_over_time() {
    const INSTANTS: u32 = 96;
    let size = [160, 112];
    let wall = |velocity| sprite([0; 4], 0.3, velocity);
    let (ball, rod) =
        (sprite([40, 36, 36, 30], 0.7, [44.0, 14.0]), sprite([80, 20, 3, 70], 0.05, [-36.0, 0.0]));
    let fence = sprite([60, 0, 8, 112], 0.1, [0.0; 2]);
    for (name, sprites) in [
        ("a rod over a ball", &[wall([0.0; 2]), ball, rod][..]),
        ("a ball behind a fence", &[wall([0.0; 2]), ball, fence]),
        (
            "a still ball on a panning wall",
            &[wall([30.0, -8.0]), Sprite { velocity: [0.0; 2], ..ball }],
        ),
    ] {
        let shot = Floats::new(size, sprites);
        let truth = Grid::from_fn(size, |x, y| {
            let time = |instant| 0.5 * ((instant as f32 + 0.5) / INSTANTS as f32 - 0.5);
            (0..INSTANTS).map(|i| look(sprites, [x, y], time(i)).1[0]).sum::<f32>()
                / INSTANTS as f32
        });
        // What enters at the border is not in the frame.
        let error = |image: &Grid<[f32; 4]>| {
            let inner = (12..size[1] - 12).flat_map(|y| (12..size[0] - 12).map(move |x| (x, y)));
            inner.map(|(x, y)| (image.at(x, y)[0] - truth.at(x, y)).powi(2)).sum::<f32>().sqrt()
        };
        let (before, after) = (error(&shot.colour), error(&shot.twin()));
        // What the frame hides, such as the ball behind the fence, can only be guessed.
        assert!(after < before / 3.0, "{name}: from {before} to {after}");
    }
}

#[test]
fn a_still_surface_in_front_stays_sharp_and_still_pixels_are_copied() {
    let still = sprite([30, 20, 20, 20], 0.9, [0.0; 2]);
    let shot = Floats::new([80, 60], &[sprite([0; 4], 0.3, [40.0, 12.0]), still]);
    let out = shot.twin();
    for (x, y) in still.rect.rows().flat_map(|y| still.rect.columns().map(move |x| (x, y))) {
        assert!((out.at(x, y)[0] - shot.colour.at(x, y)[0]).abs() < 1e-5, "at ({x}, {y})");
    }
    let mut shot = Floats::new([80, 60], &[sprite([0; 4], 0.3, [1.5, 0.0]), still]);
    shot.colour.set(3, 3, [f32::NAN, -0.0, f32::INFINITY, 1e-40]);
    shot.twin().assert_same_bits(&shot.colour, "under a pixel of smear");
}

#[test]
fn a_highlight_keeps_its_energy_in_an_even_streak() {
    for velocity in [[256.0, 0.0], [-90.0, 256.0], [37.0, 37.0], [9.0, -2.0], [500.0, 0.0]] {
        let spark = sprite([140, 140, 1, 1], 50_000.0, velocity);
        for (name, behind, is_flat) in
            [("alone", [0.0; 2], false), ("flat", [0.0; 2], true), ("panned", velocity, false)]
        {
            let mut shot = Floats::new([280, 280], &[sprite([0; 4], 0.0, behind), spark]);
            if is_flat {
                shot.depth.data.fill(1.0);
            }
            let (out, light) = (shot.twin(), energy(&shot.colour));
            assert!(
                (energy(&out) / light - 1.0).abs() < 1e-3,
                "{name} {velocity:?}: {}",
                energy(&out) / light
            );
            let smear = velocity[0].abs().max(velocity[1].abs()) / 2.0;
            let peak = out.data.iter().map(|&[red, ..]| red).fold(0.0, f32::max);
            assert!(
                (peak * smear / light - 1.0).abs() < 1e-3,
                "{name} {velocity:?}: a peak of {peak}"
            );
        }
    }
}

#[test]
fn a_post_keeps_its_energy_over_a_floor_that_moves_a_little_slower() {
    for floor in [0.0, 12.0, 20.0, 24.0] {
        let post = sprite([40, 0, 3, 16], 1.0, [32.0, 0.0]);
        let shot = Floats::new([80, 16], &[sprite([0; 4], 0.0, [floor, 0.0]), post]);
        let kept = energy(&shot.twin()) / energy(&shot.colour);
        assert!((kept - 1.0).abs() < 0.01, "over {floor} pixels a frame: {kept}");
    }
}

#[test]
fn a_smear_beyond_the_longest_is_cut_and_keeps_its_direction() {
    let shot = |velocity| {
        Floats::new(
            [300, 200],
            &[sprite([0; 4], 0.1, [0.0; 2]), sprite([150, 100, 4, 4], 9.0, velocity)],
        )
    };
    shot([8000.0, -4000.0]).twin().assert_same_bits(&shot([512.0, -256.0]).twin(), "cut");
}

#[test]
fn nothing_that_is_not_a_number_spreads() {
    for background in [[0.0; 2], [20.0, 4.0]] {
        let mut shot = Floats::new(
            [90, 60],
            &[sprite([0; 4], 0.3, background), sprite([30, 20, 30, 20], 0.8, [20.0, 4.0])],
        );
        shot.colour.set(40, 30, [f32::NAN; 4]);
        shot.colour.set(61, 25, [0.0, f32::INFINITY, 0.0, 1.0]);
        shot.motion.set(35, 25, [f32::NAN, 1.0]);
        shot.motion.set(70, 40, [1e10, 1e10]);
        shot.depth.set(50, 35, f32::NAN);
        assert!(shot.twin().data.as_flattened().iter().all(|value| (0.0..1.1).contains(value)));
    }
}

#[test]
fn encodings_kinds_of_depth_and_viewports_give_the_same_picture() {
    let sprites = [sprite([0; 4], 0.3, [-8.0, 0.0]), sprite([20, 20, 20, 20], 0.8, [24.0, 12.0])];
    let expected = Floats::new([64, 64], &sprites).twin();
    let mut shot = Floats::new([70, 81], &sprites);
    shot.options.viewport = Some(Rect::of_size([64, 64]));
    (shot.options.depth_kind, shot.options.shutter) = (DepthKind::Reversed, 1.0);
    (shot.options.motion_encoding.units, shot.options.motion_encoding.forward) =
        (MotionUnits::Ndc, true);
    shot.depth.data.iter_mut().for_each(|depth| *depth = 0.1 / *depth);
    shot.motion.data.iter_mut().for_each(|[x, y]| (*x, *y) = (*x / -64.0, *y / 64.0));
    let (out, blank) = (shot.twin(), shot.blank());
    let inside = |x, y| if x < 64 && y < 64 { expected.at(x, y) } else { blank.at(x, y) };
    out.assert_same_bits(&Grid::from_fn(out.size, inside), "viewport");
}

#[test]
fn bad_shutters_and_sizes_are_refused() {
    let refusal = |change: fn(&mut Floats)| {
        let mut shot = Floats::new([8, 8], &[sprite([0; 4], 0.3, [0.0; 2])]);
        let mut out = shot.blank();
        change(&mut shot);
        let Shot { colour, depth, motion, options } = &shot;
        motion_blur(colour.plane(), depth.plane(), motion.plane(), out.plane_mut(), options)
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(|shot| shot.options.shutter = f32::NAN).contains("the shutter is NaN"));
    assert!(refusal(|shot| shot.colour.size = [8, 7]).contains("colour is 8x7 but motion is 8x8"));
}
