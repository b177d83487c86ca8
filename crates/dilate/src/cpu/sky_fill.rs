//! Sky fill as a separable distance transform: the closest donor in each column, then the best of
//! 17 columns. Rows with no sky, or with no donor in reach, are skipped.
//!
//! The loops are plain enough for the compiler to vectorise at the level that `dispatch!` picks.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::offset::{OFFSET_BITS, pack};
use crate::plan::{SKY_REACH, Search, THICK_RUN};
use crate::{Plane, SkyFill};

const REACH: usize = SKY_REACH as usize;
const RUN: usize = THICK_RUN as usize;

/// Donors are ordered by one key: the squared distance, then the packed offset.
const NO_DONOR: u16 = ((SKY_REACH * SKY_REACH + 1) << OFFSET_BITS) as u16;

/// The last few rows of a mask, each with a note of whether it has any pixel set.
struct Masks {
    bytes: Vec<u8>,
    held: Vec<Option<(u32, bool)>>,
    pitch: usize,
}

impl Masks {
    fn new(rows: usize, pitch: usize) -> Self {
        Self { bytes: vec![0; rows * pitch], held: vec![None; rows], pitch }
    }

    fn span(&self, y: u32) -> Range<usize> {
        let start = y as usize % self.held.len() * self.pitch;
        start..start + self.pitch
    }

    /// Makes row `y` with `write` unless it is held, and returns whether it has any pixel set.
    #[inline(always)]
    fn hold(&mut self, y: u32, write: impl FnOnce(&mut [u8])) -> bool {
        let (slot, span) = (y as usize % self.held.len(), self.span(y));
        if let Some((_, any)) = self.held[slot].filter(|&(held, _)| held == y) {
            return any;
        }
        let row = &mut self.bytes[span];
        write(row);
        let any = row.iter().fold(0, |any, &byte| any | byte) != 0;
        self.held[slot] = Some((y, any));
        any
    }

    fn row(&self, y: u32) -> &[u8] {
        &self.bytes[self.span(y)]
    }
}

pub(super) struct SkyFiller<'a> {
    search: &'a Search,
    depth: Plane<'a, f32>,
    /// Rows have `RUN - 1` clear pixels on either side.
    foreground: Masks,
    donors: Masks,
    /// The key of the closest donor in each column, with `REACH` empty columns on either side.
    columns: Vec<u16>,
    best: Vec<u16>,
}

impl<'a> SkyFiller<'a> {
    pub(super) fn new(search: &'a Search, depth: Plane<'a, f32>) -> Self {
        let width = depth.width() as usize;
        Self {
            search,
            depth,
            foreground: Masks::new(2 * RUN - 1, width + 2 * (RUN - 1)),
            donors: Masks::new(2 * REACH + 1, width),
            columns: vec![NO_DONOR; width + 2 * REACH],
            best: vec![NO_DONOR; width],
        }
    }

    /// Looks for the donors around row `y`, and returns whether any sky may be in reach of one.
    pub(super) fn find_donors(&mut self, y: u32) -> bool {
        let (Search { rule, scale, .. }, depth) = (*self.search, self.depth.row(y));
        dispatch!(Level::new(), _simd => {
            depth.iter().fold(false, |any, &depth| any | scale.is_sky(rule, depth))
                && self.find_in_columns(y)
        })
    }

    /// Replaces the offsets of row `y`'s sky where [`Self::find_donors`] found one in reach.
    pub(super) fn fill(&mut self, y: u32, offsets: &mut [u32]) {
        dispatch!(Level::new(), _simd => self.fill_row(y, offsets));
    }

    #[inline(always)]
    fn fill_row(&mut self, y: u32, offsets: &mut [u32]) {
        let (Search { rule, scale, .. }, depth) = (*self.search, self.depth.row(y));
        self.best.fill(NO_DONOR);
        for (dx, columns) in (-(REACH as i32)..).zip(self.columns.windows(depth.len())) {
            let key = key_x(dx);
            for (best, column) in self.best.iter_mut().zip(columns) {
                *best = (*best).min(column.saturating_add(key));
            }
        }
        for ((offset, &best), &depth) in offsets.iter_mut().zip(&self.best).zip(depth) {
            let is_filled = scale.is_sky(rule, depth) & (best < NO_DONOR);
            *offset = if is_filled { u32::from(best) % (1 << OFFSET_BITS) } else { *offset };
        }
    }

    /// Fills `columns` for row `y`, and returns whether any donor was found.
    #[inline(always)]
    fn find_in_columns(&mut self, y: u32) -> bool {
        let mut found = false;
        self.columns.fill(NO_DONOR);
        for row in y.saturating_sub(SKY_REACH)..(y + SKY_REACH + 1).min(self.depth.height()) {
            if self.hold_donors(row) {
                found = true;
                let key = key_y(row as i32 - y as i32);
                for (best, &donor) in self.columns[REACH..].iter_mut().zip(self.donors.row(row)) {
                    *best = (*best).min(if donor != 0 { key } else { NO_DONOR });
                }
            }
        }
        found
    }

    #[inline(always)]
    fn hold_donors(&mut self, y: u32) -> bool {
        let Self { search, depth, foreground, donors, .. } = self;
        donors.hold(
            y,
            #[inline(always)]
            |donors| match search.sky_fill {
                SkyFill::Thin => mark_thin(search, *depth, y, foreground, donors),
                _ => mark_foreground(search, depth.row(y), donors),
            },
        )
    }
}

/// A donor's key is the sum of this and [`key_y`].
fn key_x(dx: i32) -> u16 {
    (((dx * dx) as u32) << OFFSET_BITS | pack(dx, -(REACH as i32))) as u16
}

fn key_y(dy: i32) -> u16 {
    (((dy * dy) as u32) << OFFSET_BITS | pack(-(REACH as i32), dy)) as u16
}

#[inline(always)]
fn mark_foreground(search: &Search, depth: &[f32], mask: &mut [u8]) {
    let Search { rule, scale, .. } = *search;
    for (mask, &depth) in mask.iter_mut().zip(depth) {
        *mask = scale.is_foreground(rule, depth).into();
    }
}

/// Marks the foreground of row `y` that lacks a horizontal or a vertical run of [`RUN`].
#[inline(always)]
fn mark_thin(search: &Search, depth: Plane<'_, f32>, y: u32, masks: &mut Masks, thin: &mut [u8]) {
    let rows = y.saturating_sub(THICK_RUN - 1)..(y + THICK_RUN).min(depth.height());
    for row in rows.clone() {
        masks.hold(
            row,
            #[inline(always)]
            |mask| mark_foreground(search, depth.row(row), &mut mask[RUN - 1..]),
        );
    }
    let width = thin.len();
    let columns = |row: u32, first: usize| &masks.row(row)[first..][..width];
    // `thin` first gathers the vertical runs.
    thin.fill(0);
    for top in rows.start..rows.end.saturating_sub(THICK_RUN - 1) {
        let [a, b, c, d] = [0, 1, 2, 3].map(|dy| columns(top + dy, RUN - 1));
        for ((((tall, a), b), c), d) in thin.iter_mut().zip(a).zip(b).zip(c).zip(d) {
            *tall |= a & b & c & d;
        }
    }
    for (thin, &[a, b, c, own, e, f, g]) in thin.iter_mut().zip(masks.row(y).array_windows()) {
        let wide = (b & c & (a | e)) | (e & f & (c | g));
        *thin = own & !(*thin & wide);
    }
}
