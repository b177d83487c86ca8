//! Copies the motion that lies outside the viewport.

use crate::{Plane, PlaneMut, Rect};

pub(crate) fn copy_padding<T: Copy>(motion: Plane<'_, T>, out: &mut PlaneMut<'_, T>, inside: Rect) {
    let copy_row = |y: usize, from: &[T], to: &mut [T]| {
        let len = from.len().min(to.len());
        let is_inside = (inside.y as usize..inside.rows().end as usize).contains(&y);
        let skipped = if is_inside { inside.columns() } else { 0..0 };
        for part in [0..skipped.start as usize, skipped.end as usize..len] {
            to[part.clone()].copy_from_slice(&from[part]);
        }
    };
    if motion.stride() == out.stride() {
        let rows = motion.data().chunks(motion.stride());
        for (y, (from, to)) in rows.zip(out.data_mut().chunks_mut(motion.stride())).enumerate() {
            copy_row(y, from, to);
        }
    } else {
        (0..motion.height()).for_each(|y| copy_row(y as usize, motion.row(y), out.row_mut(y)));
    }
}
