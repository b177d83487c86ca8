//! Gives each box its size and place. Each is laid out once, so the time is linear.

use super::boxes::{Display, Position, Spread, VerticalAlign, across};
use super::build::{Block, Content};
use super::lines::{self, Atom, Line};
use super::paragraph::Paragraph;
use super::tracks::{self, Grid, Item};

/// A box in its place.
pub(super) struct Fragment<'b, 'a> {
    pub(super) block: &'b Block<'a>,
    /// Of the border box, from the corner of the parent's content.
    pub(super) corner: [f32; 2],
    pub(super) size: [f32; 2],
    /// Where the content starts in the border box.
    pub(super) inset: [f32; 2],
    pub(super) edges: [f32; 4],
    /// With those of the children that collapse through it.
    margins: [f32; 4],
    /// Of the first and the last line, from the top of the content.
    pub(super) baselines: Option<[f32; 2]>,
    content_height: f32,
    pub(super) children: Vec<Fragment<'b, 'a>>,
    pub(super) lines: Vec<Line>,
}

/// The containing box.
#[derive(Clone, Copy)]
struct Space {
    width: f32,
    height: Option<f32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Width {
    /// As a block in the flow, whose margins also collapse with its children's.
    Flowing,
    Filling,
    Shrunk,
    Exactly(f32),
}

/// Lays out the content of a `<foreignObject>` of this size.
pub(super) fn lay_out<'b, 'a>(root: &'b Block<'a>, [width, height]: [f32; 2]) -> Fragment<'b, 'a> {
    root.lay_out(Space { width, height: Some(height) }, Width::Exactly(width), Some(height))
}

/// Two margins that touch.
fn collapse(a: f32, b: f32) -> f32 {
    a.max(b).max(0.0) + a.min(b).min(0.0)
}

impl<'a> Block<'a> {
    /// The width of the border box.
    fn width(&self, space: Space, rule: Width) -> f32 {
        let (own, edges) = (&self.own, across(self.own.edges(space.width), 0));
        let room = space.width - across(own.margins.map(|it| it.of(space.width)), 0);
        let [least, most] = self.content_widths.map(|width| width + edges);
        let is_tabular = matches!(own.display, Display::Table | Display::Cell);
        let is_replaced = matches!(self.content, Content::Picture(..) | Content::Svg(..));
        let width = match (rule, own.outer(own.size[0], Some(space.width), edges)) {
            (Width::Exactly(width), _) => return width,
            (_, Some(width)) if is_tabular => width.max(least),
            (_, Some(width)) => width,
            _ if rule == Width::Shrunk || is_tabular || is_replaced || own.fits_content => {
                room.max(least).min(most)
            }
            _ => room,
        };
        let bounded = own.bounded(0, width, Some(space.width), edges);
        if own.display == Display::Table { bounded.max(least) } else { bounded }
    }

    fn lay_out<'b>(&'b self, space: Space, rule: Width, height: Option<f32>) -> Fragment<'b, 'a> {
        let (own, edges, width) = (&self.own, self.own.edges(space.width), self.width(space, rule));
        let (frame, bounded) =
            (across(edges, 1), |height| own.bounded(1, height, space.height, across(edges, 1)));
        let height = height.or(own.outer(own.size[1], space.height, frame).map(bounded));
        let inner = Space {
            width: (width - across(edges, 0)).max(0.0),
            height: height.map(|it| it - frame),
        };
        let mut fragment = Fragment {
            block: self,
            corner: [0.0; 2],
            size: [width, 0.0],
            inset: [edges[3], edges[0]],
            edges,
            margins: own.margins.map(|margin| margin.of(space.width)),
            baselines: None,
            content_height: 0.0,
            children: Vec::new(),
            lines: Vec::new(),
        };
        let is_tabular = matches!(own.display, Display::Table | Display::Cell);
        match &self.content {
            Content::Blocks => {
                fragment.stack(inner, rule == Width::Flowing && !own.clips && !is_tabular)
            }
            Content::Paragraph(paragraph) => {
                fragment.set_lines(paragraph, Space { height: space.height, ..inner })
            }
            Content::Flex => fragment.flex(inner, bounded(0.0) - frame),
            Content::Table(grid) => fragment.tabulate(grid, inner),
            Content::Picture(_, size) | Content::Svg(_, size) => {
                fragment.content_height = inner.width * size[1] / size[0]
            }
        }
        let natural = bounded(fragment.content_height + frame);
        fragment.size[1] =
            if is_tabular { natural.max(height.unwrap_or(0.0)) } else { height.unwrap_or(natural) };
        fragment.align_cell();
        fragment.add_positioned();
        fragment
    }
}

impl<'b, 'a> Fragment<'b, 'a> {
    fn outer(&self, axis: usize) -> f32 {
        self.size[axis] + across(self.margins, axis)
    }

    /// From the top of the border box.
    fn baseline(&self, which: usize) -> Option<f32> {
        self.baselines.map(|baselines| baselines[which] + self.inset[1])
    }

    /// Adds a child, with the corner of its border box here.
    fn adopt(&mut self, mut child: Self, corner: [f32; 2], inner: Space) {
        if let Some([first, last]) =
            child.baseline(0).zip(child.baseline(1)).map(|(a, b)| [a + corner[1], b + corner[1]])
        {
            self.baselines = Some([self.baselines.map_or(first, |known| known[0]), last]);
        }
        child.corner = corner;
        let own = &child.block.own;
        for (axis, whole) in [inner.width, inner.height.unwrap_or(0.0)].into_iter().enumerate() {
            let [start, end] = [own.insets[3 * (1 - axis)], own.insets[1 + axis]]
                .map(|it| it.map(|it| it.of(whole)));
            if own.position == Position::Relative {
                child.corner[axis] += start.or(end.map(|end| -end)).unwrap_or(0.0);
            }
        }
        self.children.push(child);
    }

    fn stack(&mut self, inner: Space, is_open: bool) {
        let (mut y, mut pending, mut at_top) = (0.0, 0.0, is_open && self.edges[0] == 0.0);
        for block in &self.block.children {
            let mut child = block.lay_out(inner, Width::Flowing, None);
            let [top, _, bottom, left] = child.margins;
            pending = collapse(pending, top);
            let is_empty = child.size[1] == 0.0 && child.baselines.is_none();
            if !is_empty {
                if std::mem::take(&mut at_top) {
                    self.margins[0] = collapse(self.margins[0], pending);
                } else {
                    y += pending;
                }
            }
            let share = match block.own.auto_margins {
                [_, right, _, true] => [1.0, 0.5][usize::from(right)],
                [_, true, _, _] => 0.0,
                _ => f32::from(self.block.style.right_to_left),
            };
            let corner = [left + share * (inner.width - child.outer(0)).max(0.0), y];
            y += child.size[1];
            pending = if is_empty { collapse(pending, bottom) } else { bottom };
            child.add_marker(inner);
            self.adopt(child, corner, inner);
        }
        if is_open && self.edges[2] == 0.0 && inner.height.is_none() {
            self.margins[2] = collapse(self.margins[2], pending);
        } else {
            y += pending;
        }
        self.content_height = y;
    }

    fn add_marker(&mut self, space: Space) {
        if let Some(marker) = &self.block.marker {
            let mut marker = marker.lay_out(space, Width::Exactly(marker.content_widths[1]), None);
            let drop =
                self.baselines.zip(marker.baseline(0)).map_or(0.0, |(own, its)| own[0] - its);
            marker.corner = [-marker.size[0] - self.edges[3], drop];
            self.children.push(marker);
        }
    }

    fn set_lines(&mut self, paragraph: &Paragraph, inner: Space) {
        let children: Vec<_> =
            self.block.children.iter().map(|it| it.lay_out(inner, Width::Shrunk, None)).collect();
        let atom = |child: &Self| {
            let own = &child.block.own;
            let baseline =
                child.baseline(usize::from(own.display == Display::Block)).filter(|_| !own.clips);
            let baseline = baseline.map_or(child.outer(1), |baseline| baseline + child.margins[0]);
            Atom { size: [child.outer(0), child.outer(1)], baseline, align: own.vertical_align }
        };
        let set =
            lines::set(paragraph, &children.iter().map(atom).collect::<Vec<_>>(), inner.width);
        for (child, [x, y]) in children.into_iter().zip(set.corners) {
            let corner = [x + child.margins[3], y + child.margins[0]];
            self.adopt(child, corner, inner);
        }
        self.baselines =
            set.lines.first().zip(set.lines.last()).map(|(a, b)| [a.baseline, b.baseline]);
        (self.content_height, self.lines) = (set.height, set.lines);
    }

    /// `least_height` is what `min-height` leaves for the content.
    fn flex(&mut self, inner: Space, least_height: f32) {
        let (blocks, own) = (&self.block.children, &self.block.own);
        if own.flex.is_column {
            let stretches = |block: &Block<'_>| {
                block.own.flex.align_self.unwrap_or(own.flex.align_items) == Spread::Stretch
            };
            let rule = |block| if stretches(block) { Width::Filling } else { Width::Shrunk };
            let mut line: Vec<_> =
                blocks.iter().map(|block| block.lay_out(inner, rule(block), None)).collect();
            let item = |it: &Self| {
                let flex = &it.block.own.flex;
                let bounds =
                    [it.size[1].min(it.content_height + across(it.edges, 1)), f32::INFINITY];
                Item {
                    basis: it.size[1],
                    bounds,
                    margins: across(it.margins, 1),
                    grow: flex.grow,
                    shrink: flex.shrink,
                }
            };
            let gaps = own.gaps[1] * line.len().saturating_sub(1) as f32;
            let natural = line.iter().map(|it| it.outer(1)).sum::<f32>() + gaps;
            self.content_height = inner.height.unwrap_or(natural.max(least_height));
            let heights = tracks::flex(
                &line.iter().map(item).collect::<Vec<_>>(),
                self.content_height - gaps,
            );
            line.iter_mut().zip(heights).for_each(|(child, height)| child.size[1] = height);
            return self.place_line(line, 1, [inner.width, self.content_height], 0.0, inner);
        }
        let items: Vec<Item> = blocks.iter().map(|block| flex_item(block, inner)).collect();
        let (mut start, mut y) = (0, 0.0);
        while start < items.len() {
            let mut used = -own.gaps[0];
            let fits = |item: &&Item| {
                used += own.gaps[0] + item.bounded(item.basis) + item.margins;
                !own.flex.wraps || used <= inner.width
            };
            let range = start..start + items[start..].iter().take_while(fits).count().max(1);
            let widths = tracks::flex(
                &items[range.clone()],
                inner.width - own.gaps[0] * (range.len() - 1) as f32,
            );
            let only_height = inner.height.filter(|_| range.len() == items.len());
            let lay_out = |(block, width): (&'b Block<'a>, f32)| {
                let stretches = block.own.flex.align_self.unwrap_or(own.flex.align_items)
                    == Spread::Stretch
                    && block.own.size[1].is_none()
                    && !block.own.auto_margins[0];
                let margins = across(block.own.margins.map(|it| it.of(inner.width)), 1);
                block.lay_out(
                    inner,
                    Width::Exactly(width),
                    only_height.filter(|_| stretches).map(|it| it - margins),
                )
            };
            let line: Vec<_> = blocks[range.clone()].iter().zip(widths).map(lay_out).collect();
            let least = if range.len() == items.len() { least_height } else { 0.0 };
            let height =
                only_height.unwrap_or(line.iter().map(|it| it.outer(1)).fold(least, f32::max));
            self.place_line(line, 0, [inner.width, height], y, inner);
            (start, y, self.content_height) = (range.end, y + height + own.gaps[1], y + height);
        }
    }

    /// Places flex items along the `main` axis of an area whose top is `y`.
    fn place_line(&mut self, line: Vec<Self>, main: usize, area: [f32; 2], y: f32, inner: Space) {
        let (own, cross) = (&self.block.own, 1 - main);
        let sides = |axis: usize| [3 * (1 - axis), 1 + axis];
        let autos = |child: &Self, axis: usize| {
            sides(axis).map(|side| f32::from(child.block.own.auto_margins[side]))
        };
        let free = area[main] + own.gaps[main]
            - line.iter().map(|it| it.outer(main) + own.gaps[main]).sum::<f32>();
        let auto_count: f32 = line.iter().flat_map(|child| autos(child, main)).sum();
        let auto = if auto_count > 0.0 { free.max(0.0) / auto_count } else { 0.0 };
        let (mut pen, gap) = tracks::spread(own.flex.justify, free - auto * auto_count, line.len());
        let mirrored = own.flex.is_reversed != (main == 0 && self.block.style.right_to_left);
        for mut child in line {
            let (mut corner, [before, after]) = ([0.0; 2], autos(&child, main));
            pen += before * auto;
            corner[main] = if mirrored { area[main] - pen - child.outer(main) } else { pen };
            pen += child.outer(main) + after * auto + gap + own.gaps[main];
            let free = area[cross] - child.outer(cross);
            match (
                autos(&child, cross),
                child.block.own.flex.align_self.unwrap_or(own.flex.align_items),
            ) {
                ([before, after], _) if before + after > 0.0 => {
                    corner[cross] = free.max(0.0) * before / (before + after)
                }
                (_, Spread::Before(share)) => corner[cross] = free * share,
                _ if cross == 1 && child.block.own.size[1].is_none() => {
                    child.size[1] += free.max(0.0)
                }
                _ => {}
            }
            let corner = [corner[0] + child.margins[3], y + corner[1] + child.margins[0]];
            self.adopt(child, corner, inner);
        }
    }

    fn tabulate(&mut self, grid: &Grid, inner: Space) {
        let columns = grid.column_starts(inner.width);
        let extent = |starts: &[f32], slot: &tracks::Slot, axis: usize| {
            starts[slot.0[axis].end] - starts[slot.0[axis].start] - grid.gaps[axis]
        };
        let cells = self.block.children.iter().zip(&grid.slots);
        let space = Space { height: None, ..inner };
        let cells: Vec<_> = cells
            .map(|(cell, slot)| {
                cell.lay_out(space, Width::Exactly(extent(&columns, slot, 0)), None)
            })
            .collect();
        let rows =
            grid.row_starts(cells.iter().map(|cell| cell.size[1]), inner.height.unwrap_or(0.0));
        for (mut cell, slot) in cells.into_iter().zip(&grid.slots) {
            cell.size[1] = extent(&rows, slot, 1);
            cell.align_cell();
            self.adopt(cell, [columns[slot.0[0].start], rows[slot.0[1].start]], inner);
        }
        self.content_height = rows[rows.len() - 1] - grid.gaps[1] + grid.rim[1];
    }

    fn align_cell(&mut self) {
        let share = match (self.block.own.display, self.block.own.vertical_align) {
            (Display::Cell, VerticalAlign::Middle) => 0.5,
            (Display::Cell, VerticalAlign::Bottom) => 1.0,
            _ => return,
        };
        self.inset[1] =
            self.edges[0] + share * (self.size[1] - across(self.edges, 1) - self.content_height);
    }

    /// Their insets count from the padding box.
    fn add_positioned(&mut self) {
        let borders = self.block.own.border_widths();
        let area = [0, 1].map(|axis| self.size[axis] - across(borders, axis));
        for block in &self.block.positioned {
            let insets = |axis: usize| {
                [3 * (1 - axis), 1 + axis]
                    .map(|side| block.own.insets[side].map(|it| it.of(area[axis])))
            };
            let between = |axis: usize| {
                let [start, end] = insets(axis);
                Some(area[axis] - start? - end?).filter(|_| block.own.size[axis].is_none())
            };
            let space = Space { width: area[0], height: Some(area[1]) };
            let mut child =
                block.lay_out(space, between(0).map_or(Width::Shrunk, Width::Exactly), between(1));
            for (axis, room) in area.into_iter().enumerate() {
                let ([start, end], side) = (insets(axis), 3 * (1 - axis));
                let place = start.or(end.map(|end| room - end - child.outer(axis)));
                child.corner[axis] = child.margins[side]
                    + place.map_or(0.0, |it| it + borders[side] - self.inset[axis]);
            }
            self.children.push(child);
        }
    }
}

fn flex_item(block: &Block<'_>, inner: Space) -> Item {
    let (own, edges) = (&block.own, across(block.own.edges(inner.width), 0));
    let outer = |length| own.outer(length, Some(inner.width), edges);
    let [least, most] = block.content_widths.map(|width| width + edges);
    let limit = outer(own.most[0]).unwrap_or(f32::INFINITY);
    let automatic =
        if own.clips { edges } else { least.min(outer(own.size[0]).unwrap_or(least)).min(limit) };
    Item {
        basis: outer(own.flex.basis).or(outer(own.size[0])).unwrap_or(most),
        bounds: [outer(own.least[0]).unwrap_or(automatic), limit],
        margins: across(own.margins.map(|it| it.of(inner.width)), 0),
        grow: own.flex.grow,
        shrink: own.flex.shrink,
    }
}
