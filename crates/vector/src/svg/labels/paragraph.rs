//! Inline content: gathered with its white space collapsed, shaped, and cut into the pieces that lines are made of.

use std::ops::Range;
use std::rc::Rc;

use unicode_bidi::Level;

use super::boxes::{BoxStyle, VerticalAlign};
use crate::svg::style::{Inherited, LineHeight, WhiteSpace, WordBreak};
use crate::svg::text::{Metrics, Shaped, Typesetter, push_cased};

/// Stands in the text for an atom. It has no glyph.
const PLACEHOLDER: char = '\u{200b}';
const TAB_COLUMNS: usize = 8;

/// An inline element, or the paragraph itself.
#[derive(Clone)]
pub(super) struct Span {
    pub(super) style: Rc<Inherited>,
    pub(super) own: Rc<BoxStyle>,
    pub(super) parent: usize,
    /// With ascent and descent in whole pixels, as browsers have them.
    pub(super) metrics: Metrics,
    /// Of its baseline, above the paragraph's.
    pub(super) rise: f32,
    /// How far its line height and those of the spans around it reach above and below the paragraph's baseline.
    pub(super) reach: [f32; 2],
    pub(super) opacity: f32,
    /// Itself or the nearest span around it that has a background or a border.
    pub(super) decorated: Option<usize>,
    pub(super) bytes: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Cluster(usize),
    /// A space that vanishes at the end of a line.
    Space(usize),
    Atom(usize),
    Newline,
}

pub(super) struct Piece {
    pub(super) kind: Kind,
    pub(super) start: usize,
    pub(super) span: usize,
    pub(super) level: Level,
    /// An atom's is known only in layout.
    pub(super) advance: f32,
    /// The margins, borders and paddings of the spans that start before it and end after it.
    pub(super) room: [f32; 2],
    /// How readily a line may end before it.
    pub(super) opportunity: WordBreak,
}

pub(super) struct Paragraph {
    pub(super) text: String,
    pub(super) spans: Vec<Span>,
    pub(super) shaped: Shaped,
    pub(super) pieces: Vec<Piece>,
    /// Where each stretch of one span ends.
    runs: Vec<(usize, usize)>,
    atoms: Vec<usize>,
    open: usize,
    after_space: bool,
    column: usize,
}

/// How far a font at a line height reaches above and below its baseline.
pub(super) fn reach(metrics: Metrics, style: &Inherited) -> [f32; 2] {
    let (ascent, descent) = (metrics.ascent.round(), metrics.descent.round());
    let height = match style.line_height {
        LineHeight::Normal => ascent + descent + metrics.line_gap.round(),
        LineHeight::Factor(factor) => factor * style.font_size(),
        LineHeight::Pixels(pixels) => pixels,
    };
    let above = ascent + ((height - ascent - descent) / 2.0).floor();
    [above, height - above]
}

/// How far above its parent's baseline something that reaches so far from its own is set. Chromium's distances.
pub(super) fn rise(align: VerticalAlign, [above, below]: [f32; 2], parent: &Span) -> f32 {
    let size = parent.style.font_size();
    parent.rise
        + match align {
            VerticalAlign::Sub => -(size / 5.0 + 1.0),
            VerticalAlign::Super => size / 3.0 + 1.0,
            VerticalAlign::Middle => (parent.metrics.x_height - above + below) / 2.0,
            VerticalAlign::TextTop => parent.metrics.ascent - above,
            VerticalAlign::TextBottom => below - parent.metrics.descent,
            VerticalAlign::Raised(pixels) => pixels,
            VerticalAlign::Baseline | VerticalAlign::Top | VerticalAlign::Bottom => 0.0,
        }
}

impl Paragraph {
    pub(super) fn new(style: &Rc<Inherited>) -> Self {
        let root = Span {
            style: Rc::clone(style),
            own: Rc::default(),
            parent: 0,
            metrics: Metrics::default(),
            rise: 0.0,
            reach: [0.0; 2],
            opacity: 1.0,
            decorated: None,
            bytes: 0..0,
        };
        let (text, shaped) = (String::new(), Shaped::default());
        Self {
            text,
            spans: vec![root],
            shaped,
            pieces: vec![],
            runs: vec![],
            atoms: vec![],
            open: 0,
            after_space: true,
            column: 0,
        }
    }

    /// A paragraph with the same spans open, for what follows a block within them.
    pub(super) fn continuation(&self) -> Self {
        let mut next = Self::new(&self.spans[0].style);
        let open = std::iter::successors(Some(self.open), |&span| Some(self.spans[span].parent));
        for span in open.take_while(|&span| span > 0).collect::<Vec<_>>().into_iter().rev() {
            next.open(&self.spans[span].style, Rc::clone(&self.spans[span].own));
        }
        next
    }

    pub(super) fn open(&mut self, style: &Rc<Inherited>, own: Rc<BoxStyle>) {
        let (outer, index, start) = (&self.spans[self.open], self.spans.len(), self.text.len());
        let is_decorated = own.background.is_some() || own.borders.iter().any(Option::is_some);
        self.spans.push(Span {
            style: Rc::clone(style),
            parent: self.open,
            opacity: outer.opacity * own.opacity.unwrap_or(1.0),
            decorated: is_decorated.then_some(index).or(outer.decorated),
            bytes: start..start,
            own,
            ..*outer
        });
        self.open = index;
    }

    pub(super) fn close(&mut self) {
        self.spans[self.open].bytes.end = self.text.len();
        self.open = self.spans[self.open].parent;
    }

    pub(super) fn push_text(&mut self, text: &str) {
        let Inherited { white_space, case, .. } = *self.spans[self.open].style;
        for character in text.chars() {
            let is_space = character.is_ascii_whitespace();
            let count = match character {
                '\n' if white_space.keeps_newlines() => {
                    self.push_newline();
                    continue;
                }
                '\t' if white_space.keeps_spaces() => TAB_COLUMNS - self.column % TAB_COLUMNS,
                _ => usize::from(!is_space || white_space.keeps_spaces() || !self.after_space),
            };
            (0..count).for_each(|_| {
                push_cased(&mut self.text, if is_space { ' ' } else { character }, case)
            });
            (self.after_space, self.column) =
                (is_space && !white_space.keeps_spaces(), self.column + count);
        }
        self.end_run();
    }

    pub(super) fn push_newline(&mut self) {
        self.text.push('\n');
        (self.after_space, self.column) = (true, 0);
        self.end_run();
    }

    pub(super) fn push_atom(&mut self) {
        self.atoms.push(self.text.len());
        self.text.push(PLACEHOLDER);
        self.after_space = false;
        self.end_run();
    }

    fn end_run(&mut self) {
        self.runs.push((self.text.len(), self.open));
    }

    /// Shapes the text, and finds where lines may end.
    pub(super) fn finish(&mut self, typesetter: &mut Typesetter<'_>) {
        while self.open > 0 {
            self.close();
        }
        for index in 0..self.spans.len() {
            let (span, outer) = (&self.spans[index], &self.spans[self.spans[index].parent]);
            let exact = if span.style.font_size() > 0.0 {
                typesetter.metrics(&span.style)
            } else {
                Metrics::default()
            };
            let [above, below] = reach(exact, &span.style);
            let rise = rise(span.own.vertical_align, [above, below], outer);
            let around = if index == 0 { [f32::MIN; 2] } else { outer.reach };
            let span = &mut self.spans[index];
            span.metrics =
                Metrics { ascent: exact.ascent.round(), descent: exact.descent.round(), ..exact };
            (span.rise, span.reach) =
                (rise, [around[0].max(above + rise), around[1].max(below - rise)]);
        }
        let styles: Vec<_> =
            self.runs.iter().map(|&(end, span)| (end, &*self.spans[span].style)).collect();
        self.shaped = typesetter.shape(&self.text, &styles, self.spans[0].style.right_to_left);
        self.cut();
        self.find_opportunities();
        for span in &self.spans[1..] {
            let [first, end] = [span.bytes.start, span.bytes.end]
                .map(|at| self.pieces.partition_point(|it| it.start < at));
            if first < end {
                let room = |side: usize| span.own.edges(0.0)[side] + span.own.margins[side].of(0.0);
                self.pieces[first].room[0] += room(3);
                self.pieces[end - 1].room[1] += room(1);
            }
        }
    }

    fn cut(&mut self) {
        let base = if self.spans[0].style.right_to_left { Level::rtl() } else { Level::ltr() };
        let span_at =
            |start: usize| self.runs[self.runs.partition_point(|&(end, _)| end <= start)].1;
        let piece = |kind, start, level, advance| Piece {
            kind,
            start,
            span: span_at(start),
            level,
            advance,
            room: [0.0; 2],
            opportunity: WordBreak::Never,
        };
        let atoms = self
            .atoms
            .iter()
            .enumerate()
            .map(|(atom, &start)| piece(Kind::Atom(atom), start, base, 0.0));
        let newlines =
            self.text.match_indices('\n').map(|(start, _)| piece(Kind::Newline, start, base, 0.0));
        let clusters = self.shaped.clusters.iter().enumerate().map(|(index, cluster)| {
            let start = cluster.bytes.start;
            let stays = matches!(
                self.spans[span_at(start)].style.white_space,
                WhiteSpace::Pre | WhiteSpace::BreakSpaces
            );
            let vanishes = !stays && &self.text[cluster.bytes.clone()] == " ";
            piece(
                if vanishes { Kind::Space(index) } else { Kind::Cluster(index) },
                start,
                cluster.level,
                cluster.advance,
            )
        });
        // The sort is stable, so an atom or a newline hides the cluster of its own character.
        let mut pieces: Vec<_> = atoms.chain(newlines).chain(clusters).collect();
        pieces.sort_by_key(|piece| piece.start);
        pieces.dedup_by_key(|piece| piece.start);
        self.pieces = pieces;
    }

    fn find_opportunities(&mut self) {
        let mut places =
            unicode_linebreak::linebreaks(&self.text).map(|(place, _)| place).peekable();
        for index in 1..self.pieces.len() {
            let (before, piece) = (&self.pieces[index - 1], &self.pieces[index]);
            while places.next_if(|&place| place < piece.start).is_some() {}
            let (last, next) =
                (self.text.as_bytes()[piece.start - 1], self.text.as_bytes()[piece.start]);
            let style = &self.spans[before.span].style;
            let allowed = if matches!(piece.kind, Kind::Atom(_)) || (last == b' ' && next != b' ') {
                true
            } else if last.is_ascii() && next.is_ascii() {
                // Chromium breaks ASCII in fewer places than Unicode does: not after a slash, for one.
                let follows_word = self.text[..piece.start - 1].ends_with(char::is_alphanumeric);
                match last {
                    b'-' => {
                        next.is_ascii_alphabetic()
                            || next == b'('
                            || (next.is_ascii_digit() && follows_word)
                    }
                    b'?' => next.is_ascii_alphanumeric(),
                    b' ' => style.white_space == WhiteSpace::BreakSpaces,
                    _ => b"([{<".contains(&next) && b"!\"#%&)*+,.:;=>\\]|}~".contains(&last),
                }
            } else {
                places.peek() == Some(&piece.start)
            };
            self.pieces[index].opportunity = match piece.kind {
                Kind::Newline | Kind::Space(_) => WordBreak::Never,
                _ if !style.white_space.wraps() => WordBreak::Never,
                _ if allowed => WordBreak::Anywhere,
                _ => style.word_break(),
            };
        }
    }

    /// Cuts the pieces into lines, each with its width. `room` gives a line's by its number. Lines end only where the
    /// opportunity is at least `least`, and within a word only if it fits no line.
    pub(super) fn break_lines(
        &self,
        atoms: &[f32],
        room: impl Fn(usize) -> f32,
        least: WordBreak,
    ) -> Vec<(Range<usize>, f32)> {
        /// Browsers lay out in steps of this many pixels, so a text fits a box that was measured from it.
        const SLACK: f32 = 1.0 / 64.0;

        let (mut lines, mut start) = (Vec::new(), 0);
        while start < self.pieces.len() {
            let (limit, mut pen, mut inked) = (room(lines.len()) + SLACK, 0.0, 0.0);
            let (mut between_words, mut within_word, mut end) = (None, None, None);
            for (index, piece) in self.pieces.iter().enumerate().skip(start) {
                if index > start && piece.opportunity == WordBreak::Anywhere {
                    between_words = Some((index, inked));
                } else if index > start && piece.opportunity >= least {
                    within_word = Some((index, inked));
                }
                pen += piece.width(atoms);
                match piece.kind {
                    Kind::Newline => end = Some((index + 1, inked)),
                    Kind::Space(_) => inked += piece.room[0] + piece.room[1],
                    _ => {
                        (inked, end) = (pen, between_words.or(within_word).filter(|_| pen > limit))
                    }
                }
                if end.is_some() {
                    break;
                }
            }
            let (end, width) = end.unwrap_or((self.pieces.len(), inked));
            lines.push((start..end, width));
            start = end;
        }
        lines
    }
}

impl Piece {
    pub(super) fn width(&self, atoms: &[f32]) -> f32 {
        self.room[0]
            + self.room[1]
            + if let Kind::Atom(atom) = self.kind { atoms[atom] } else { self.advance }
    }
}
