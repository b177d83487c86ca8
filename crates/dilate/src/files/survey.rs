//! Whether a file's depth is of the kind that it was said to be.

use super::{Error, Warning};
use crate::depth::{DepthScale, INVALID};
use crate::{DepthKind, Plane};

/// Less invalid depth than this is a few holes, and gets no warning.
const NOTABLE_PERCENT: u32 = 1;

/// Fails if most of the depth is invalid, since the pass would then change next to nothing.
pub(super) fn survey(
    depth: Plane<'_, f32>,
    kind: DepthKind,
    scale: &DepthScale,
    zero_is_sky: bool,
) -> Result<Option<Warning>, Error> {
    let count = |test: &dyn Fn(f32) -> bool| depth.rows().flatten().filter(|&&d| test(d)).count();
    let is_invalid = |depth| scale.nearness(depth) == INVALID && !(zero_is_sky && depth == 0.0);
    let invalid =
        depth.rows().map(|row| row.iter().filter(|&&d| is_invalid(d)).count()).sum::<usize>();
    let pixels = u64::from(depth.width()) * u64::from(depth.height());
    let percent = (100 * invalid as u64 / pixels) as u32;
    if percent < NOTABLE_PERCENT {
        return Ok(None);
    }
    let is_most = |test: &dyn Fn(f32) -> bool| 2 * count(&|d| is_invalid(d) && test(d)) > invalid;
    let is_zero = is_most(&|depth| depth == 0.0);
    let hint = if is_zero {
        "it is 0; if that is the background, give 0 as the sky depth"
    } else if is_most(&|depth| depth < 0.0) {
        "it is negative, as z in view space is; negate it"
    } else if is_most(&|depth| depth > 1.0) {
        "it is above 1; is it linear?"
    } else {
        "it is not a number"
    };
    if 2 * invalid as u64 > pixels {
        return Err(Error::InvalidDepth { percent, kind, hint });
    }
    let is_background = is_zero && 2 * enclosed_zeros(depth) > invalid;
    Ok(Some(if is_background {
        Warning::ZeroIsBackground
    } else {
        Warning::InvalidDepth { percent, kind, hint }
    }))
}

/// The zeros whose four neighbours are zero too. A background is mostly such, and holes are not.
fn enclosed_zeros(depth: Plane<'_, f32>) -> usize {
    let in_row = |y| {
        let [above, level, below] = [y - 1, y, y + 1].map(|y| depth.row(y));
        let cross = |x: usize| [above[x], level[x - 1], level[x], level[x + 1], below[x]];
        (1..level.len() - 1).filter(|&x| cross(x) == [0.0; 5]).count()
    };
    (1..depth.height() - 1).map(in_row).sum()
}
