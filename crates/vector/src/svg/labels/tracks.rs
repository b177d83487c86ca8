//! Shares out space: among a table's columns and rows, and among flex items.

use std::ops::Range;

use super::boxes::{Length, Spread};

/// As many as HTML lets one cell span.
const MAX_COLUMNS: usize = 1000;

/// The columns and the rows that a cell covers.
#[derive(Clone)]
pub(super) struct Slot(pub(super) [Range<usize>; 2]);

impl Slot {
    pub(super) fn spanning(columns: u16, rows: u16) -> Self {
        Self([columns, rows].map(|count| 0..usize::from(count).clamp(1, MAX_COLUMNS)))
    }
}

#[derive(Clone, Default)]
struct Column {
    /// The least and the most that its cells can use.
    widths: [f32; 2],
    wish: Option<Length>,
    /// The first row in which it is not taken.
    free_from: usize,
}

#[derive(Default)]
pub(super) struct Grid {
    pub(super) slots: Vec<Slot>,
    /// The space between cells, and around them all.
    pub(super) gaps: [f32; 2],
    pub(super) rim: [f32; 2],
    columns: Vec<Column>,
    row_heights: Vec<f32>,
    next_column: usize,
}

impl Grid {
    pub(super) fn start_row(&mut self, height: f32) {
        self.row_heights.push(height);
        self.next_column = 0;
    }

    /// Puts a cell in the next free place, if there is one.
    pub(super) fn add(&mut self, Slot([columns, rows]): Slot) -> bool {
        if self.row_heights.is_empty() {
            self.start_row(0.0);
        }
        let row = self.row_heights.len() - 1;
        let taken =
            self.columns.iter().skip(self.next_column).take_while(|it| it.free_from > row).count();
        let columns = self.next_column + taken..self.next_column + taken + columns.len();
        if columns.end > MAX_COLUMNS {
            return false;
        }
        self.next_column = columns.end;
        self.columns.resize(self.columns.len().max(columns.end), Column::default());
        self.columns[columns.clone()]
            .iter_mut()
            .for_each(|column| column.free_from = row + rows.len());
        self.slots.push(Slot([columns, row..row + rows.len()]));
        true
    }

    /// Takes each cell's least and most width, and the one that it asks for.
    pub(super) fn measure(&mut self, cells: impl Iterator<Item = ([f32; 2], Option<Length>)>) {
        self.slots
            .iter_mut()
            .for_each(|slot| slot.0[1].end = slot.0[1].end.min(self.row_heights.len()));
        let mut cells: Vec<_> =
            self.slots.iter().map(|slot| slot.0[0].clone()).zip(cells).collect();
        cells.sort_by_key(|(columns, _)| columns.len());
        for (columns, (widths, wish)) in cells {
            let (count, columns) = (columns.len() as f32, &mut self.columns[columns]);
            for (which, width) in widths.into_iter().enumerate() {
                let have = columns.iter().map(|it| it.widths[which]).sum::<f32>()
                    + self.gaps[0] * (count - 1.0);
                columns
                    .iter_mut()
                    .for_each(|it| it.widths[which] += (width - have).max(0.0) / count);
            }
            if let [column] = columns {
                column.wish = column.wish.or(wish);
            }
        }
    }

    fn spacing(&self, axis: usize, count: usize) -> f32 {
        2.0 * self.rim[axis] + self.gaps[axis] * (count as f32 - 1.0)
    }

    /// The least width for 0, and the most for 1.
    pub(super) fn width(&self, which: usize) -> f32 {
        self.columns.iter().map(|it| it.widths[which]).sum::<f32>()
            + self.spacing(0, self.columns.len())
    }

    /// Where each column starts in a table of this width, and where one more would.
    pub(super) fn column_starts(&self, width: f32) -> Vec<f32> {
        let room = width - self.spacing(0, self.columns.len());
        let most = |it: &Column| {
            it.wish
                .filter(|wish| wish.within(None).is_none())
                .map_or(it.widths[1], |wish| wish.of(room).max(it.widths[0]))
        };
        let (least_sum, most_sum) =
            self.columns.iter().fold((0.0, 0.0), |(a, b), it| (a + it.widths[0], b + most(it)));
        let any_free = self.columns.iter().any(|it| it.wish.is_none());
        let weight = |it: &Column| {
            if any_free && it.wish.is_some() { 0.0 } else { most(it).max(f32::EPSILON) }
        };
        let weights: f32 = self.columns.iter().map(weight).sum();
        let width = |it: &Column| {
            if room >= most_sum {
                most(it) + (room - most_sum) * weight(it) / weights
            } else {
                it.widths[0]
                    + (most(it) - it.widths[0])
                        * ((room - least_sum) / (most_sum - least_sum)).max(0.0)
            }
        };
        self.starts(0, self.columns.iter().map(width))
    }

    /// The same for the rows, from each cell's height and the table's least.
    pub(super) fn row_starts(&self, cells: impl Iterator<Item = f32>, height: f32) -> Vec<f32> {
        let mut heights = self.row_heights.clone();
        let mut cells: Vec<_> =
            self.slots.iter().map(|slot| slot.0[1].clone()).zip(cells).collect();
        cells.sort_by_key(|(rows, _)| rows.len());
        for (rows, height) in cells {
            let (count, rows) = (rows.len() as f32, &mut heights[rows]);
            let lack = height - rows.iter().sum::<f32>() - self.gaps[1] * (count - 1.0);
            rows.iter_mut().for_each(|row| *row += lack.max(0.0) / count);
        }
        let sum = heights.iter().sum::<f32>().max(f32::EPSILON);
        let stretch = ((height - self.spacing(1, heights.len())) / sum).max(1.0);
        self.starts(1, heights.iter().map(|height| height * stretch))
    }

    fn starts(&self, axis: usize, sizes: impl Iterator<Item = f32>) -> Vec<f32> {
        let mut starts = vec![self.rim[axis]];
        sizes.for_each(|size| starts.push(starts[starts.len() - 1] + size + self.gaps[axis]));
        starts
    }
}

/// A flex item along the main axis.
pub(super) struct Item {
    pub(super) basis: f32,
    pub(super) bounds: [f32; 2],
    pub(super) margins: f32,
    pub(super) grow: f32,
    pub(super) shrink: f32,
}

impl Item {
    pub(super) fn bounded(&self, size: f32) -> f32 {
        size.min(self.bounds[1]).max(self.bounds[0])
    }
}

/// The items' sizes in a line of this length: CSS Flexbox 1, section 9.7.
pub(super) fn flex(items: &[Item], room: f32) -> Vec<f32> {
    /// Each round freezes the items that hit a bound. Real lines need two or three.
    const MAX_ROUNDS: usize = 16;

    let room = room - items.iter().map(|item| item.margins).sum::<f32>();
    let mut sizes: Vec<f32> = items.iter().map(|item| item.bounded(item.basis)).collect();
    let grows = sizes.iter().sum::<f32>() < room;
    let mut weights: Vec<f32> =
        items.iter().map(|it| if grows { it.grow } else { it.shrink * it.basis }).collect();
    for _ in 0..MAX_ROUNDS {
        let taken =
            |index: usize| if weights[index] > 0.0 { items[index].basis } else { sizes[index] };
        let (free, total) =
            (room - (0..items.len()).map(taken).sum::<f32>(), weights.iter().sum::<f32>());
        let mut settled = true;
        for ((item, size), weight) in
            items.iter().zip(&mut sizes).zip(&mut weights).filter(|it| *it.1 > 0.0)
        {
            let wanted = item.basis + free * *weight / total;
            *size = item.bounded(wanted);
            if *size != wanted {
                (*weight, settled) = (0.0, false);
            }
        }
        if settled {
            break;
        }
    }
    sizes
}

/// The space before the first of `count` items, and that added between two.
pub(super) fn spread(spread: Spread, free: f32, count: usize) -> (f32, f32) {
    match spread {
        Spread::Before(share) => (free * share, 0.0),
        Spread::Between(ends) if free > 0.0 && (count > 1 || ends > 0.0) => {
            let gap = free / (count as f32 - 1.0 + 2.0 * ends);
            (gap * ends, gap)
        }
        Spread::Stretch | Spread::Between(_) => (0.0, 0.0),
    }
}
