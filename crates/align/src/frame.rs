use twinpass_gpu_core::Plane;

use crate::Error;
use crate::geometry::{Point, Rect, X, Y};

/// The longest side of a frame, in pixels.
pub const MAX_FRAME_SIDE: u32 = 65_535;
/// The most pixels in a frame: twice those of an 8K screen.
pub const MAX_FRAME_PIXELS: u64 = 1 << 26;
/// The shortest side of a frame's visible part, in pixels.
pub const MIN_FRAME_SIDE: u32 = 8;

mod sealed {
    use std::borrow::Cow;

    pub trait Sealed:
        bytemuck::Pod + Default + Ord + Into<f32> + std::fmt::Debug + Send + Sync
    {
        const MAX: Self;

        fn to_u8(self) -> u8;

        /// Rounds, and clamps to the type's range.
        fn from_f32(value: f32) -> Self;

        fn row_to_u8(row: &[[Self; 4]]) -> Cow<'_, [[u8; 4]]>;

        /// Whether no pixel has an alpha of 0.
        fn all_visible(row: &[[Self; 4]]) -> bool {
            row.iter().fold(true, |all, pixel| all & (pixel[3] != Self::default()))
        }
    }

    impl Sealed for u8 {
        const MAX: Self = Self::MAX;

        #[inline]
        fn to_u8(self) -> u8 {
            self
        }

        #[inline]
        fn from_f32(value: f32) -> Self {
            (value + 0.5) as Self
        }

        fn row_to_u8(row: &[[Self; 4]]) -> Cow<'_, [[u8; 4]]> {
            row.into()
        }

        fn all_visible(row: &[[Self; 4]]) -> bool {
            // Opaque rows are the rule, and an AND shows one fastest.
            let common = row.iter().fold(u32::MAX, |all, &pixel| all & u32::from_le_bytes(pixel));
            common >> 24 != 0 || crate::cpu::colour::visible_row(row)
        }
    }

    impl Sealed for u16 {
        const MAX: Self = Self::MAX;

        #[inline]
        fn to_u8(self) -> u8 {
            (self >> 8) as u8
        }

        #[inline]
        fn from_f32(value: f32) -> Self {
            (value + 0.5) as Self
        }

        fn row_to_u8(row: &[[Self; 4]]) -> Cow<'_, [[u8; 4]]> {
            row.iter().map(|pixel| pixel.map(Self::to_u8)).collect()
        }
    }
}

/// The type of one colour channel: `u8` or `u16`.
pub trait Sample: sealed::Sealed {}

impl Sample for u8 {}
impl Sample for u16 {}

/// One capture, as RGBA with straight alpha. Pixels with an alpha of 0 are padding.
#[derive(Clone, Debug)]
pub struct Frame<T = u8> {
    pixels: Vec<[T; 4]>,
    size: Point,
}

/// Fails if a picture of this size is past the limits.
pub(crate) fn check_size(width: u32, height: u32) -> Result<Point, Error> {
    if width.max(height) > MAX_FRAME_SIDE || u64::from(width) * u64::from(height) > MAX_FRAME_PIXELS
    {
        return Err(Error::FrameTooLarge { width, height });
    }
    Ok([width as i32, height as i32])
}

impl<T: Sample> Frame<T> {
    /// Takes rows of pixels that follow one another without padding.
    pub fn new(pixels: Vec<[T; 4]>, width: u32, height: u32) -> Result<Self, Error> {
        let size = check_size(width, height)?;
        Plane::new(&pixels, width, height)?;
        Ok(Self { pixels, size })
    }

    /// Copies a plane, such as a capture buffer that is about to be reused.
    pub fn from_plane(plane: Plane<'_, [T; 4]>) -> Result<Self, Error> {
        let size = check_size(plane.width(), plane.height())?;
        Ok(Self { pixels: plane.rows().collect::<Vec<_>>().concat(), size })
    }

    pub(crate) fn of_size(pixels: Vec<[T; 4]>, size: Point) -> Self {
        Self { pixels, size }
    }

    pub(crate) fn view(&self) -> View<'_, T> {
        View { pixels: &self.pixels, stride: self.size[X] as usize, rect: Rect::of_size(self.size) }
    }
}

/// The part `rect` of a frame, in the frame's own coordinates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View<'a, T> {
    pixels: &'a [[T; 4]],
    stride: usize,
    pub(crate) rect: Rect,
}

impl<'a, T: Sample> View<'a, T> {
    pub(crate) fn of_plane(plane: Plane<'a, [T; 4]>) -> Result<Self, Error> {
        let rect = Rect::of_size(check_size(plane.width(), plane.height())?);
        Ok(Self { pixels: plane.data(), stride: plane.stride(), rect })
    }

    pub(crate) fn within(self, rect: Rect) -> Self {
        Self { rect: self.rect.intersect(rect), ..self }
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

    /// The part inside the transparent border and `crop` pixels from each side of the frame.
    pub(crate) fn visible(self, crop: u32, index: usize) -> Result<Self, Error> {
        let cropped = self.within(self.rect.grown(-(crop.min(MAX_FRAME_SIDE) as i32)));
        let shown = |pixel: &[T; 4]| pixel[3] != T::default();
        let mut rect = Rect::default();
        for y in cropped.rect.range(Y).filter(|_| !cropped.rect.is_empty()) {
            let row = cropped.row(y);
            if let Some((left, right)) = row.iter().position(shown).zip(row.iter().rposition(shown))
            {
                let start = [cropped.rect.min[X] + left as i32, y];
                rect = rect.union(Rect::new(start, [(right - left + 1) as i32, 1]));
            }
        }
        let [width, height] = rect.size().map(|side| side as u32);
        if width.min(height) < MIN_FRAME_SIDE {
            return Err(Error::FrameTooSmall { frame: index, width, height });
        }
        Ok(Self { rect, ..self })
    }
}
