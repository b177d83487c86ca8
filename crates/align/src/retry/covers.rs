//! A second search, around videos and floating buttons, and a pointer beside them.
//!
//! None has print that could speak against a shift. But the cells at their rims hold a sharp
//! edge or a part of the text beside them, and so look like misprints.

use rayon::prelude::*;

use crate::Error;
use crate::backend::Backend;
use crate::contest::{Contest, Field};
use crate::cpu::compare::Overlap;
use crate::geometry::{Grid, Point, Rect, Shift, X, Y, add};
use crate::link::{CELL, Hints};
use crate::model::Hypothesis;
use crate::model::cells::neighbours;
use crate::model::scene::Scene;
use crate::packed::Packed;
use crate::tuning::{ACCEPT, ENOUGH, FAINT, FAN, OPAQUE};

/// The most that neighbouring pixels of a soft picture differ: half of the faintest edge.
const SOFT_STEP: u8 = FAINT / 2;
const AREA: usize = (CELL * CELL) as usize;

/// The best supported shift of `field` and its probability, if it wins once those are ignored.
pub(super) async fn place_around(
    scene: &Scene<'_>,
    field: &Field,
) -> Result<Option<(Shift, f32)>, Error> {
    let mut supported = field.moved.iter().filter(|h| h.evidence.is_supported());
    let Some(best) = supported.next().filter(|best| is_exact(best)) else { return Ok(None) };
    if supported.any(|rival| rival.score > 0.0) {
        return Ok(None);
    }
    let shift = best.explanation.shift;
    let overlap = Overlap::new(scene.sizes(), [shift, [0, 0]]);
    let mut covers = [videos(scene, &overlap), buttons(scene, &overlap)].concat();
    if !(1..=FAN).contains(&covers.len()) {
        return Ok(None);
    }
    covers.extend(pointers(scene, &overlap));
    let origins = [add(scene.frames[0].rect.min, shift), scene.frames[1].rect.min];
    let covers = covers.iter().flat_map(|cover| origins.map(|origin| cover.moved(origin)));
    let ignored: Vec<Rect> = covers.chain(scene.hints.ignored.iter().copied()).collect();
    let hints = Hints { ignored: &ignored, ..*scene.hints };
    let second = Contest::new(&Backend::Cpu, scene.frames, &hints).await?.play().await?;
    let (best, confidence) = second.best();
    let is_placed = confidence >= ACCEPT && best.explanation.shift == shift && is_exact(best);
    Ok(is_placed.then_some((shift, confidence)))
}

/// Whether rare detail matches, and most matches have no noise.
fn is_exact(Hypothesis { evidence, .. }: &Hypothesis) -> bool {
    evidence.is_supported() && 2.0 * evidence.exact > evidence.matches
}

/// Marks the cells of the overlap whose pixels mostly differ and pass `test`, which is given the
/// cell's corners.
fn differing(
    scene: &Scene<'_>,
    overlap: &Overlap,
    test: impl Fn([Point; 2], [&Pixels; 2]) -> bool + Sync,
) -> Grid<bool> {
    let is_marked = |cell: Point| {
        let corners = overlap.corners(cell);
        let [a, b] = [0, 1].map(|side| pixels(&scene.frames[side].luma, corners[side]));
        is_most(count_differences(&a, &b)) && test(corners, [&a, &b])
    };
    let (rect, is_marked) = (overlap.cells, &is_marked);
    let row = |y| rect.range(X).map(move |x| is_marked([x, y]));
    Grid { rect, values: rect.range(Y).into_par_iter().flat_map_iter(row).collect() }
}

/// The soft pictures that changed.
fn videos(scene: &Scene<'_>, overlap: &Overlap) -> Vec<Rect> {
    boxes(&differing(scene, overlap, |_, cells| cells.into_iter().all(is_soft)))
}

/// The opaque things that stay on the screen, but for bars.
fn buttons(scene: &Scene<'_>, overlap: &Overlap) -> Vec<Rect> {
    let mut covered = differing(scene, overlap, |corners, cells| {
        (0..2).any(|side| {
            let (other, corner) = (&scene.frames[1 - side].luma, corners[side]);
            Rect::of_size(other.size).contains(add(corner, [CELL - 1; 2]))
                && is_most(AREA - count_differences(cells[side], &pixels(other, corner)))
        })
    });
    for row in covered.values.chunks_mut(overlap.cells.len(X).max(1) as usize) {
        if 2 * row.iter().filter(|&&is_covered| is_covered).count() > row.len() {
            row.fill(false);
        }
    }
    boxes(&covered)
}

/// Up to two solid spots, of a level that the other frame has nowhere in those rows. A bold glyph
/// is solid too, but has the level of its line.
fn pointers(scene: &Scene<'_>, overlap: &Overlap) -> Vec<Rect> {
    let solid = differing(scene, overlap, |corners, cells| {
        (0..2).any(|side| {
            let level = cells[side][CELL as usize / 2][CELL as usize / 2];
            let (other, top) = (&scene.frames[1 - side].luma, corners[1 - side][Y]);
            is_most(cells[side].as_flattened().iter().filter(|&&v| v == level).count())
                && (top..top + CELL).all(|y| !other.row(y).contains(&level))
        })
    });
    let mut spots = solid.components(1, |is_solid| is_solid);
    spots.retain(|cells| cells.len() < ENOUGH);
    let with_rim = |cells: Vec<Point>| Rect::around(cells).grown(1).scaled(CELL);
    if spots.len() > 2 { Vec::new() } else { spots.into_iter().map(with_rim).collect() }
}

/// The second frame's pixels in each group of cells that fills half of its box, with their rim.
fn boxes(marked: &Grid<bool>) -> Vec<Rect> {
    let as_box = |cells: Vec<Point>| {
        let bounds = Rect::around(cells.iter().copied());
        let is_box = cells.len() >= ENOUGH && 2 * cells.len() as i64 >= bounds.area();
        is_box.then(|| bounds.grown(1).scaled(CELL))
    };
    marked.components(1, |is_marked| is_marked).into_iter().filter_map(as_box).collect()
}

fn count_differences(a: &Pixels, b: &Pixels) -> usize {
    a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| u8::from(a != b)).sum::<u8>().into()
}

fn is_most(count: usize) -> bool {
    count as f32 >= OPAQUE * AREA as f32
}

type Pixels = [[u8; CELL as usize]; CELL as usize];

fn pixels(luma: &Packed, corner: Point) -> Pixels {
    let start = |y: usize| luma.position([corner[X], corner[Y] + y as i32]);
    std::array::from_fn(|y| *luma.bytes[start(y)..].first_chunk().expect("the luma has slack"))
}

/// Whether a cell is shaded: neither flat, as paper and bars are, nor crossed by an edge.
fn is_soft(rows: &Pixels) -> bool {
    let steepest = neighbours(rows).map(|(a, b)| a.abs_diff(b)).fold(0, u8::max);
    (1..=SOFT_STEP).contains(&steepest)
}
