use std::ops::Range;

use twinpass_gpu_core::Plane;

use crate::geometry::{Point, Rect, X, Y};
use crate::tuning::{FEW, STRAY};
use crate::{Error, MAX_FRAME_PIXELS, MAX_FRAME_SIDE, MIN_FRAME_SIDE};

mod sealed {
    use fearless_simd::{Level, dispatch};

    use crate::cpu::colour::{luma_row, visible_row};

    pub trait Sealed:
        bytemuck::Pod + Default + Ord + Into<f32> + std::fmt::Debug + Send + Sync
    {
        const MAX: Self;

        fn to_u32(self) -> u32;

        /// Rounds, and clamps to the type's range.
        fn from_f32(value: f32) -> Self;

        /// 8-bit luma from samples that use `depth` bits.
        fn luma(row: &[[Self; 4]], depth: u32, out: &mut [u8]);

        /// Whether no pixel has an alpha of 0.
        fn all_visible(row: &[[Self; 4]]) -> bool {
            row.iter().fold(true, |all, pixel| all & (pixel[3] != Self::default()))
        }
    }

    impl Sealed for u8 {
        const MAX: Self = Self::MAX;

        #[inline]
        fn to_u32(self) -> u32 {
            self.into()
        }

        #[inline]
        fn from_f32(value: f32) -> Self {
            (value + 0.5) as Self
        }

        fn luma(row: &[[Self; 4]], _: u32, out: &mut [u8]) {
            dispatch!(Level::new(), _simd => luma_row(row, out));
        }

        fn all_visible(row: &[[Self; 4]]) -> bool {
            // Opaque rows are the rule, and an AND shows one fastest.
            let common = row.iter().fold(u32::MAX, |all, &pixel| all & u32::from_le_bytes(pixel));
            common >> 24 != 0 || visible_row(row)
        }
    }

    impl Sealed for u16 {
        const MAX: Self = Self::MAX;

        #[inline]
        fn to_u32(self) -> u32 {
            self.into()
        }

        #[inline]
        fn from_f32(value: f32) -> Self {
            (value + 0.5) as Self
        }

        fn luma(row: &[[Self; 4]], depth: u32, out: &mut [u8]) {
            let narrow = |pixel: &[Self; 4]| pixel.map(|v| (v >> (depth - 8)).min(255) as u8);
            u8::luma(&row.iter().map(narrow).collect::<Vec<_>>(), 8, out);
        }
    }
}

/// The type of one colour channel: `u8` or `u16`.
pub trait Sample: sealed::Sealed {}

impl Sample for u8 {}
impl Sample for u16 {}

/// The order of a pixel's four samples. `x` is a sample that means nothing: such a frame is opaque.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PixelOrder {
    /// Red, green, blue and straight alpha.
    #[default]
    Rgba,
    /// Red, green and blue.
    Rgbx,
    /// Blue, green, red and straight alpha, as macOS captures.
    Bgra,
    /// Blue, green and red, as X11, PipeWire and GDI capture.
    Bgrx,
}

/// One capture, as RGBA with straight alpha.
///
/// Pixels with an alpha of 0 are padding, and give way to any other frame. But if they lie between
/// the others more than once in the average row, as around print, they are the page's background.
///
/// A `u16` frame may use fewer bits than 16, as a camera's 10 or 12-bit data does.
#[derive(Clone, Debug)]
pub struct Frame<T = u8> {
    samples: Vec<T>,
    size: Point,
    /// In pixels.
    stride: usize,
    is_cutout: bool,
    pub(crate) ignored: Vec<Rect>,
}

/// Fails if a picture of this size is past the limits.
pub(crate) fn check_size(width: u32, height: u32) -> Result<Point, Error> {
    if width.max(height) > MAX_FRAME_SIDE || u64::from(width) * u64::from(height) > MAX_FRAME_PIXELS
    {
        return Err(Error::FrameTooLarge { width, height });
    }
    Ok([width as i32, height as i32])
}

/// A caller's rectangle, as far as any frame can reach.
pub(crate) fn on_frame(rect: twinpass_gpu_core::Rect) -> Rect {
    let clamp = |corner: [u32; 2]| corner.map(|v| v.min(MAX_FRAME_SIDE) as i32);
    Rect { min: clamp(rect.origin()), max: clamp([rect.columns().end, rect.rows().end]) }
}

impl<T: Sample> Frame<T> {
    /// Takes rows of pixels that follow one another without padding.
    pub fn new(pixels: Vec<[T; 4]>, width: u32, height: u32) -> Result<Self, Error> {
        let samples = pixels.into_flattened();
        Self::from_samples(samples, width, height, width as usize, PixelOrder::Rgba)
    }

    /// Takes a capture buffer as it is, with rows that start `stride` pixels apart. It is not
    /// copied: any other order than RGBA is turned into RGBA in place.
    pub fn from_samples(
        mut samples: Vec<T>,
        width: u32,
        height: u32,
        stride: usize,
        order: PixelOrder,
    ) -> Result<Self, Error> {
        let size = check_size(width, height)?;
        let pixels = samples.as_chunks_mut::<4>().0;
        Plane::with_stride(pixels, width, height, stride)?;
        let pixels = pixels.iter_mut();
        match order {
            PixelOrder::Rgba => {}
            PixelOrder::Rgbx => pixels.for_each(|p| *p = [p[0], p[1], p[2], T::MAX]),
            PixelOrder::Bgra => pixels.for_each(|p| *p = [p[2], p[1], p[0], p[3]]),
            PixelOrder::Bgrx => pixels.for_each(|p| *p = [p[2], p[1], p[0], T::MAX]),
        }
        let mut frame = Self { samples, size, stride, is_cutout: false, ignored: Vec::new() };
        frame.is_cutout = frame.view(8).has_gaps();
        if frame.is_cutout {
            let pixels = frame.samples.as_chunks_mut::<4>().0.iter_mut();
            pixels.filter(|pixel| pixel[3] == T::default()).for_each(|p| p.fill(T::default()));
        }
        Ok(frame)
    }

    /// Copies a plane, such as a capture buffer that is about to be reused.
    pub fn from_plane(plane: Plane<'_, [T; 4]>) -> Result<Self, Error> {
        check_size(plane.width(), plane.height())?;
        Self::new(plane.rows().collect::<Vec<_>>().concat(), plane.width(), plane.height())
    }

    /// Leaves a rectangle out of the match, such as the pointer or the capture tool's own window.
    /// In the page, it gives way to any other frame that shows the same place.
    #[must_use]
    pub fn ignore(mut self, rect: twinpass_gpu_core::Rect) -> Self {
        self.ignored.push(on_frame(rect).intersect(Rect::of_size(self.size)));
        self
    }

    /// A view that takes the samples to use `depth` bits.
    pub(crate) fn view(&self, depth: u32) -> View<'_, T> {
        let (pixels, rect) = (self.samples.as_chunks().0, Rect::of_size(self.size));
        View { pixels, stride: self.stride, rect, depth, is_cutout: self.is_cutout }
    }
}

/// The part `rect` of a frame, in the frame's own coordinates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View<'a, T> {
    pixels: &'a [[T; 4]],
    stride: usize,
    pub(crate) rect: Rect,
    /// The bits of a sample that reach from black to white, from 8 to 16.
    pub(crate) depth: u32,
    /// Whether transparent pixels are the page's background, and not padding.
    is_cutout: bool,
}

impl<'a, T: Sample> View<'a, T> {
    pub(crate) fn of_plane(plane: Plane<'a, [T; 4]>) -> Result<Self, Error> {
        let rect = Rect::of_size(check_size(plane.width(), plane.height())?);
        let view =
            Self { pixels: plane.data(), stride: plane.stride(), rect, depth: 8, is_cutout: false };
        Ok(Self { depth: view.used_depth(), is_cutout: view.has_gaps(), ..view })
    }

    /// Whether the average row has more than one transparent run between its other pixels.
    fn has_gaps(&self) -> bool {
        let rows = self
            .rect
            .range(Y)
            .step_by((self.rect.len(Y) as usize / FEW) | 1)
            .filter(|_| !self.rect.is_empty());
        let is_inner =
            |run: &Range<i32>| self.rect.min[X] < run.start && run.end < self.rect.max[X];
        rows.clone().flat_map(|y| self.holes(y)).filter(is_inner).count() > rows.count()
    }

    #[inline]
    pub(crate) fn is_padding(&self, pixel: &[T; 4]) -> bool {
        pixel[3] == T::default() && !self.is_cutout
    }

    pub(crate) fn within(self, rect: Rect) -> Self {
        Self { rect: self.rect.intersect(rect), ..self }
    }

    pub(crate) fn with_depth(self, depth: u32) -> Self {
        Self { depth, ..self }
    }

    /// The bits that the picture uses. Its brightest rows are left out, so that a hot
    /// pixel does not count.
    pub(crate) fn used_depth(&self) -> u32 {
        if size_of::<T>() == 1 || self.rect.is_empty() {
            return 8;
        }
        let visible = |y| self.row(y).iter().filter(|pixel| pixel[3] != T::default());
        let brightest = |y| visible(y).fold(0, |max, p| p[0].max(p[1]).max(p[2]).to_u32().max(max));
        let mut rows: Vec<u32> = self.rect.range(Y).step_by(4).map(brightest).collect();
        let rank = (rows.len() as f32 * (1.0 - STRAY)) as usize;
        (u32::BITS - rows.select_nth_unstable(rank).1.leading_zeros()).max(8)
    }

    /// The size of one 8-bit level in its samples.
    pub(crate) fn level(&self) -> f32 {
        (1 << (self.depth - 8)) as f32
    }

    #[inline]
    pub(crate) fn at(&self, [x, y]: Point) -> [T; 4] {
        self.pixels[y as usize * self.stride + x as usize]
    }

    /// `len` pixels of one row, from `start` on.
    #[inline]
    pub(crate) fn run(&self, [x, y]: Point, len: i32) -> &'a [[T; 4]] {
        &self.pixels[y as usize * self.stride + x as usize..][..len as usize]
    }

    pub(crate) fn row(&self, y: i32) -> &'a [[T; 4]] {
        self.run([self.rect.min[X], y], self.rect.len(X))
    }

    /// Writes a row's 8-bit luma, and returns its runs of padding.
    pub(crate) fn luma(&self, y: i32, out: &mut [u8]) -> Vec<Range<i32>> {
        T::luma(self.row(y), self.depth, out);
        if self.is_cutout {
            // Both black print and white show on grey.
            for (out, pixel) in out.iter_mut().zip(self.row(y)) {
                let (alpha, opaque) = (pixel[3].to_u32(), T::MAX.to_u32());
                *out = ((u32::from(*out) * alpha + 128 * (opaque - alpha)) / opaque) as u8;
            }
        }
        self.holes(y)
    }

    /// The runs of a row that are padding.
    pub(crate) fn holes(&self, y: i32) -> Vec<Range<i32>> {
        let (row, mut x) = (self.row(y), self.rect.min[X]);
        if self.is_cutout || T::all_visible(row) {
            return Vec::new();
        }
        let is_hole = |pixel: &[T; 4]| pixel[3] == T::default();
        let runs = row.chunk_by(|a, b| is_hole(a) == is_hole(b)).filter_map(|run| {
            x += run.len() as i32;
            is_hole(&run[0]).then_some(x - run.len() as i32..x)
        });
        runs.collect()
    }

    /// The part inside the transparent border and `crop` pixels from each side of the frame.
    pub(crate) fn visible(self, crop: u32, index: usize) -> Result<Self, Error> {
        let cropped = self.within(self.rect.grown(-(crop.min(MAX_FRAME_SIDE) as i32)));
        let shown = |pixel: &[T; 4]| !self.is_padding(pixel);
        let mut rect = Rect::default();
        let mut take = |y: &i32| {
            let row = cropped.row(*y);
            if let Some((left, right)) = row.iter().position(shown).zip(row.iter().rposition(shown))
            {
                let start = [cropped.rect.min[X] + left as i32, *y];
                rect = rect.union(Rect::new(start, [(right - left + 1) as i32, 1]));
            }
            rect == cropped.rect
        };
        // An opaque frame is settled by its first and last rows.
        let rows = cropped.rect.range(Y).filter(|_| !cropped.rect.is_empty());
        rows.clone().next_back().into_iter().chain(rows).find(&mut take);
        let [width, height] = rect.size().map(|side| side as u32);
        if width.min(height) < MIN_FRAME_SIDE {
            return Err(Error::FrameTooSmall { frame: index, width, height });
        }
        Ok(Self { rect, ..self })
    }
}
