//! Running sums across a window of rows, from which a search takes its margins and its bounds.

use crate::packed::Packed;

/// The sums of a window that slides down a picture.
pub(super) struct WindowSums<'a> {
    picture: &'a Packed,
    window: i32,
    anchor: i32,
    columns: Vec<u32>,
    /// `before[x]` is the sum of the window's first `x` columns.
    pub(super) before: Vec<i64>,
}

impl<'a> WindowSums<'a> {
    #[inline(always)]
    pub(super) fn new(picture: &'a Packed, window: i32, anchor: i32) -> Self {
        let mut columns = vec![0; picture.width()];
        for y in anchor..anchor + window {
            for (sum, &value) in columns.iter_mut().zip(picture.row(y)) {
                *sum += u32::from(value);
            }
        }
        let mut sums =
            Self { picture, window, anchor, columns, before: vec![0; picture.width() + 1] };
        sums.accumulate();
        sums
    }

    /// Moves to the next anchor.
    #[inline(always)]
    pub(super) fn slide(&mut self) {
        let (old, new) =
            (self.picture.row(self.anchor), self.picture.row(self.anchor + self.window));
        for ((sum, &old), &new) in self.columns.iter_mut().zip(old).zip(new) {
            *sum = *sum + u32::from(new) - u32::from(old);
        }
        self.anchor += 1;
        self.accumulate();
    }

    #[inline(always)]
    fn accumulate(&mut self) {
        let mut total = 0;
        for (before, &column) in self.before[1..].iter_mut().zip(&self.columns) {
            total += i64::from(column);
            *before = total;
        }
    }
}
