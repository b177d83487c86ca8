//! Whether two renderers drew the same picture, allowing for their different antialiasing.

use rayon::prelude::*;

/// A 3x3 window whose mean differs by more than this has ink added or missing.
const SHAPE_LIMIT: i32 = 64;
/// A pixel is off in tone if it lies this far outside the range that the reference has within one pixel.
const TONE_LIMIT: i32 = 8;
/// This many such pixels in a 5x5 window are a patch of the wrong colour.
const TONE_PIXELS: usize = 15;

/// Where and how `got` differs from `want`, if it does. Both are premultiplied.
pub(super) fn difference(
    got: &[[u8; 4]],
    want: &[[u8; 4]],
    [width, height]: [u32; 2],
) -> Option<String> {
    let (width, height) = (width as usize, height as usize);
    let around = |index: usize, reach: usize| {
        let span = move |at: usize, end: usize| at.saturating_sub(reach)..(at + reach + 1).min(end);
        span(index / width, height)
            .flat_map(move |y| span(index % width, width).map(move |x| y * width + x))
    };
    let error = |index: usize, channel: usize| {
        i32::from(got[index][channel]) - i32::from(want[index][channel])
    };
    let off_tone = |index: usize| {
        (0..4).any(|channel| {
            let gaps = || {
                around(index, 1)
                    .map(|near| i32::from(got[index][channel]) - i32::from(want[near][channel]))
            };
            gaps().all(|gap| gap > TONE_LIMIT) || gaps().all(|gap| gap < -TONE_LIMIT)
        })
    };
    // Any window that fails holds a pixel that fails alone, so only windows around those are summed.
    (0..got.len()).into_par_iter().find_map_first(|index| {
        let worst = (0..4).map(|channel| error(index, channel).abs()).max().unwrap_or(0);
        let wrong_shape = |center| {
            (0..4).any(|c| {
                around(center, 1).map(|near| error(near, c)).sum::<i32>().abs() > 9 * SHAPE_LIMIT
            })
        };
        let wrong_tone =
            |center| around(center, 2).filter(|&near| off_tone(near)).count() >= TONE_PIXELS;
        let fault = if worst > SHAPE_LIMIT && around(index, 1).any(wrong_shape) {
            "shape"
        } else if worst > TONE_LIMIT && off_tone(index) && around(index, 2).any(wrong_tone) {
            "tone"
        } else {
            return None;
        };
        Some(format!("{fault} differs at ({}, {})", index % width, index / width))
    })
}

#[cfg(test)]
mod tests {
    use super::difference;

    /// A 12x12 picture with a grey bar over `columns`.
    fn bar(columns: std::ops::Range<usize>, grey: u8) -> Vec<[u8; 4]> {
        (0..144)
            .map(|index| {
                if columns.contains(&(index % 12)) {
                    [grey, grey, grey, 255]
                } else {
                    [0, 0, 0, 255]
                }
            })
            .collect()
    }

    #[test]
    fn missing_ink_and_wrong_colours_differ_but_rounding_does_not() {
        let differs = |got: Vec<[u8; 4]>| difference(&got, &bar(2..9, 240), [12, 12]);
        assert_eq!(differs(bar(2..9, 236)), None);
        assert!(differs(bar(2..8, 240)).unwrap().starts_with("shape"));
        assert!(differs(bar(2..9, 225)).unwrap().starts_with("tone"));
    }
}
