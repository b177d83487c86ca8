//! Made-up pages, and the things that a screen puts over them.

use twinpass_align::{Error, Frame, Options, Page, Plane, Stitcher, match_pair};

pub(crate) type Rgba = [u8; 4];

pub(crate) const WIDTH: i32 = 260;
pub(crate) const HEIGHT: i32 = 400;
pub(crate) const HEADER: i32 = 44;
pub(crate) const FOOTER: i32 = 36;
pub(crate) const PAPER: Rgba = [250, 250, 248, 255];

pub(crate) fn hash(value: i32) -> u32 {
    let mixed = (value as u32).wrapping_add(1).wrapping_mul(0x9e37_79b1);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b);
    mixed ^ mixed >> 13
}

/// Lines of made-up glyphs, 20 rows apart.
pub(crate) fn text(x: i32, y: i32) -> Rgba {
    let glyph = hash(y.div_euclid(20) * 1000 + x.div_euclid(10));
    let (column, row) = (x.rem_euclid(10) / 2, y.rem_euclid(20) / 2);
    let ink =
        column < 4 && row < 6 && !glyph.is_multiple_of(7) && glyph >> (row * 4 + column) & 1 == 1;
    if ink { [20, 24, 40, 255] } else { PAPER }
}

/// Rows that differ only in one short number.
pub(crate) fn table(x: i32, y: i32) -> Rgba {
    match x {
        _ if x % 65 == 64 || y.rem_euclid(20) == 16 => [170, 170, 170, 255],
        70..110 => text(x, y),
        _ => text(x, y.rem_euclid(20)),
    }
}

/// Smooth hills at two scales, like a photograph.
pub(crate) fn photo(x: f32, y: f32) -> Rgba {
    let hills = |pitch: f32, seed: i32| {
        let (u, v) = (x / pitch, y / pitch);
        let corner =
            |i, j| (hash((v.floor() as i32 + j) * 997 + u.floor() as i32 + i + seed) % 100) as f32;
        let mix = |a: f32, b: f32, t: f32| a + (b - a) * (t - t.floor());
        mix(mix(corner(0, 0), corner(1, 0), u), mix(corner(0, 1), corner(1, 1), u), v)
    };
    let tone = |seed| (20.0 + hills(5.0, 0) + hills(23.0, seed)) as u8;
    [tone(500_000), tone(600_000), tone(700_000), 255]
}

/// A video that fills the page, showing the moment `time`.
pub(crate) fn video(x: i32, y: i32, time: i32) -> Rgba {
    photo((x + 900 * time) as f32 / 8.0, y as f32 / 8.0)
}

pub(crate) fn is_button(x: i32, y: i32) -> bool {
    (x - (WIDTH - 50)).pow(2) + (y - (HEIGHT - FOOTER - 40)).pow(2) < 24 * 24
}

/// A screen with a header, a footer and a floating button over a page that is scrolled by `top`.
pub(crate) fn screen(page: impl Fn(i32, i32) -> Rgba, top: i32) -> Capture {
    Capture::new([WIDTH, HEIGHT], |x, y| {
        let label = |line: i32, colour| {
            if (line..line + 12).contains(&y) && text(x, y - line - 2000) != PAPER {
                PAPER
            } else {
                colour
            }
        };
        let [dx, dy] = [x - (WIDTH - 50), y - (HEIGHT - FOOTER - 40)].map(i32::abs);
        match y {
            ..HEADER => label(16, [30, 80, 140, 255]),
            _ if y >= HEIGHT - FOOTER => label(HEIGHT - 24, [70, 70, 70, 255]),
            _ if is_button(x, y) && dx.min(dy) < 2 && dx.max(dy) < 10 => PAPER,
            _ if is_button(x, y) => [220, 60, 90, 255],
            _ => page(x, y + top),
        }
    })
}

#[derive(Clone, Debug)]
pub(crate) struct Capture {
    pub(crate) pixels: Vec<Rgba>,
    pub(crate) size: [i32; 2],
}

impl Capture {
    pub(crate) fn new(size: [i32; 2], pixel: impl Fn(i32, i32) -> Rgba) -> Self {
        Self {
            pixels: (0..size[0] * size[1]).map(|i| pixel(i % size[0], i / size[0])).collect(),
            size,
        }
    }

    /// A bare window on a page.
    pub(crate) fn of(page: impl Fn(i32, i32) -> Rgba, [left, top]: [i32; 2]) -> Self {
        Self::new([WIDTH, HEIGHT], |x, y| page(x + left, y + top))
    }

    /// The same capture, with the pixels that `paint` gives drawn over it.
    pub(crate) fn with(&self, paint: impl Fn(i32, i32) -> Option<Rgba>) -> Self {
        Self::new(self.size, |x, y| paint(x, y).unwrap_or(self.at(x, y)))
    }

    pub(crate) fn at(&self, x: i32, y: i32) -> Rgba {
        self.pixels[(y * self.size[0] + x) as usize]
    }

    pub(crate) fn plane(&self) -> Plane<'_, Rgba> {
        Plane::new(&self.pixels, self.size[0] as u32, self.size[1] as u32).unwrap()
    }

    pub(crate) fn frame(&self) -> Frame {
        Frame::from_plane(self.plane()).unwrap()
    }
}

pub(crate) fn shift(first: &Capture, second: &Capture) -> Result<[i32; 2], Error> {
    match_pair(first.plane(), second.plane(), &Options::default()).map(|found| [found.x, found.y])
}

pub(crate) fn stitch(captures: &[Capture]) -> Page {
    let mut stitcher = Stitcher::new(&Options::default()).unwrap();
    stitcher.push_all(captures.iter().map(Capture::frame).collect()).unwrap();
    stitcher.finish().unwrap()
}

/// Asserts the page's size, and each pixel for which `expected` gives one.
#[track_caller]
pub(crate) fn assert_page(
    page: &Page,
    size: [i32; 2],
    expected: impl Fn(i32, i32) -> Option<Rgba>,
) {
    assert_eq!([page.width() as i32, page.height() as i32], size);
    for (i, pixel) in (0..).zip(page.to_vec()) {
        let (x, y) = (i % size[0], i / size[0]);
        assert_eq!(pixel, expected(x, y).unwrap_or(pixel), "at {x},{y}");
    }
}

/// The header, the page and the footer. Only the lowest frame's button may stay.
#[track_caller]
pub(crate) fn assert_screens(page: &Page, lowest: i32) {
    let bars = screen(text, 0);
    assert_page(page, [WIDTH, HEIGHT + lowest], |x, y| match y - lowest {
        _ if y < HEADER => Some(bars.at(x, y)),
        y if y >= HEIGHT - FOOTER => Some(bars.at(x, y)),
        y if is_button(x, y) => None,
        _ => Some(text(x, y)),
    });
}
