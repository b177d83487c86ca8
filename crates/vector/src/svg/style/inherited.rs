//! The inherited properties that are needed here: those of text, and those that other values depend on.
//!
//! Paints and the like are left for usvg to inherit.

use std::rc::Rc;

use peniko::Color;

use super::cascade::Specified;
use super::colour::Palette;
use super::font::{FontStyle, font_size};
use super::numbers::{INITIAL_FONT_SIZE, Units, number};
use super::text::{
    Align, Baseline, Case, LineHeight, Shadow, WhiteSpace, WordBreak, declared_lines, shadows,
};
use super::tokens::{choose, parts};
use super::variables::Variables;

#[derive(Clone, Debug)]
pub(in crate::svg) struct Inherited {
    pub(in crate::svg) variables: Rc<Variables>,
    pub(in crate::svg) palette: Palette,
    prefers_dark: bool,
    /// Its `em` is the font size.
    pub(in crate::svg) units: Units,
    /// Whether the font size still follows from `medium`, which is smaller for `monospace`.
    size_is_default: bool,
    /// What percentages refer to.
    pub(in crate::svg) viewport: [f32; 2],
    pub(in crate::svg) font: Rc<FontStyle>,
    pub(in crate::svg) letter_spacing: f32,
    pub(in crate::svg) word_spacing: f32,
    pub(in crate::svg) case: Case,
    pub(in crate::svg) white_space: WhiteSpace,
    pub(in crate::svg) right_to_left: bool,
    pub(in crate::svg) vertical: bool,
    pub(in crate::svg) anchor: Align,
    pub(in crate::svg) baseline: Baseline,
    pub(in crate::svg) crisp_text: bool,
    pub(in crate::svg) visible: bool,
    pub(in crate::svg) shadows: Rc<[Shadow]>,
    /// The colours of the underline, overline and line-through that this element or an ancestor declares.
    pub(in crate::svg) lines: [Option<Color>; 3],
    pub(in crate::svg) align: Align,
    pub(in crate::svg) indent: f32,
    pub(in crate::svg) line_height: LineHeight,
    overflow_wrap: WordBreak,
    word_break: WordBreak,
    pub(in crate::svg) list_style: Rc<str>,
    pub(in crate::svg) miter_limit: f32,
    /// Whether a gradient or a pattern may be inherited, which needs a bounding box.
    pub(in crate::svg) has_paint_server: bool,
}

fn is_inherited_here(name: &str, value: &str) -> bool {
    match name {
        "fill" | "stroke" => value.starts_with(['u', 'U', 'c']) && !value.starts_with("cu"),
        "color"
        | "color-scheme"
        | "letter-spacing"
        | "word-spacing"
        | "white-space"
        | "direction"
        | "writing-mode"
        | "dominant-baseline"
        | "visibility"
        | "line-height"
        | "overflow-wrap"
        | "word-break"
        | "list-style-type"
        | "stroke-miterlimit"
        | "kerning"
        | "white-space-collapse" => true,
        _ => name.starts_with("font") || name.starts_with("text-"),
    }
}

impl Inherited {
    /// What the root inherits.
    pub(in crate::svg) fn initial(window: [f32; 2], prefers_dark: bool) -> Self {
        Self {
            variables: Rc::default(),
            palette: Palette { current: Color::BLACK, dark: false },
            prefers_dark,
            units: Units { window, ..Units::default() },
            size_is_default: true,
            viewport: window,
            font: Rc::default(),
            letter_spacing: 0.0,
            word_spacing: 0.0,
            case: Case::Kept,
            white_space: WhiteSpace::Normal,
            right_to_left: false,
            vertical: false,
            anchor: Align::Start,
            baseline: Baseline::Alphabetic,
            crisp_text: false,
            visible: true,
            shadows: Rc::default(),
            lines: [None; 3],
            align: Align::Start,
            indent: 0.0,
            line_height: LineHeight::Normal,
            overflow_wrap: WordBreak::Never,
            word_break: WordBreak::Never,
            list_style: "disc".into(),
            miter_limit: 4.0,
            has_paint_server: false,
        }
    }

    /// The size at which text is set.
    pub(in crate::svg) fn font_size(&self) -> f32 {
        /// Browsers' default size for `monospace`.
        const MONOSPACE_SIZE: f32 = 13.0;

        let is_smaller = self.size_is_default && self.font.families == ["monospace"];
        self.units.em * if is_smaller { MONOSPACE_SIZE / INITIAL_FONT_SIZE } else { 1.0 }
    }

    pub(in crate::svg) fn word_break(&self) -> WordBreak {
        if self.word_break > self.overflow_wrap { self.word_break } else { self.overflow_wrap }
    }

    /// What an element with these declarations has. It is the parent's own value if they change nothing.
    pub(in crate::svg) fn child(
        self: &Rc<Self>,
        specified: &Specified<'_>,
        initial: &Self,
    ) -> Rc<Self> {
        let declares = specified.entries.iter().any(|it| is_inherited_here(&it.name, &it.value));
        if !declares && Rc::ptr_eq(&self.variables, &specified.variables) {
            return Rc::clone(self);
        }
        let mut own = Self::clone(self);
        own.variables = Rc::clone(&specified.variables);
        own.apply_colours(specified);
        let mut size = (self.units.em, self.size_is_default);
        specified.apply("font-size", &mut size, &(INITIAL_FONT_SIZE, true), |value| {
            font_size(value, self.units, self.size_is_default)
        });
        (own.units.em, own.size_is_default) = size;
        own.font = self.font.child(specified);
        own.apply_text(specified, initial);
        own.apply_paragraph(specified, initial);
        Rc::new(own)
    }

    fn apply_colours(&mut self, specified: &Specified<'_>) {
        let Palette { current, dark: was_dark } = self.palette;
        specified.apply("color-scheme", &mut self.palette.dark, &false, |value| {
            let has = |scheme| parts(value).iter().any(|part| part.is(scheme));
            Some(has("dark") && (self.prefers_dark || !has("light")))
        });
        let ink = |dark| if dark { Color::WHITE } else { Color::BLACK };
        if current == ink(was_dark) {
            self.palette.current = ink(self.palette.dark);
        }
        let outer = self.palette;
        specified
            .apply("color", &mut self.palette.current, &ink(outer.dark), |it| outer.colour(it));
        let mut paints =
            specified.entries.iter().filter(|it| it.name == "fill" || it.name == "stroke");
        self.has_paint_server |= paints.any(|it| is_inherited_here(&it.name, &it.value));
        specified.apply("stroke-miterlimit", &mut self.miter_limit, &4.0, number);
    }

    fn apply_text(&mut self, specified: &Specified<'_>, initial: &Self) {
        let (units, palette) = (self.units, self.palette);
        // SVG 1.1's percentages here refer to the viewport, as in `stroke-width`.
        let diagonal = self.diagonal();
        let spacing =
            |value: &str| choose(value, &[("normal", 0.0)]).or(units.length(value, diagonal));
        specified.apply("letter-spacing", &mut self.letter_spacing, &0.0, spacing);
        specified.apply("word-spacing", &mut self.word_spacing, &0.0, spacing);
        specified.apply("text-transform", &mut self.case, &initial.case, |value| {
            let (upper, lower) = (("uppercase", Case::Upper), ("lowercase", Case::Lower));
            choose(value, &[("none", Case::Kept), upper, lower, ("capitalize", Case::Capitalized)])
        });
        specified.apply("direction", &mut self.right_to_left, &false, |value| {
            choose(value, &[("ltr", false), ("rtl", true)])
        });
        specified.apply("writing-mode", &mut self.vertical, &false, |value| {
            Some(["tb", "vertical", "sideways"].iter().any(|start| value.starts_with(start)))
        });
        specified.apply("text-anchor", &mut self.anchor, &initial.anchor, |value| {
            choose(
                value,
                &[("start", Align::Start), ("middle", Align::Middle), ("end", Align::End)],
            )
        });
        specified.apply("dominant-baseline", &mut self.baseline, &initial.baseline, |value| {
            Baseline::parse(value).or(choose(value, &[("auto", Baseline::Alphabetic)]))
        });
        specified.apply("text-rendering", &mut self.crisp_text, &false, |value| {
            Some(value.eq_ignore_ascii_case("optimizeSpeed"))
        });
        specified.apply("visibility", &mut self.visible, &true, |value| {
            choose(value, &[("visible", true), ("hidden", false), ("collapse", false)])
        });
        let colour = specified.get("text-decoration-color", |value| palette.colour(value));
        for (line, declared) in self.lines.iter_mut().zip(declared_lines(specified)) {
            if declared {
                *line = Some(colour.unwrap_or(palette.current));
            }
        }
        specified.apply("text-shadow", &mut self.shadows, &initial.shadows, |value| {
            shadows(value, units, palette).map(Rc::from)
        });
    }

    fn apply_paragraph(&mut self, specified: &Specified<'_>, initial: &Self) {
        let units = self.units;
        specified.apply(
            "white-space-collapse",
            &mut self.white_space,
            &initial.white_space,
            |value| {
                choose(
                    value,
                    &[("preserve", WhiteSpace::PreWrap), ("preserve-breaks", WhiteSpace::PreLine)],
                )
            },
        );
        specified.apply("white-space", &mut self.white_space, &initial.white_space, |value| {
            let table = [
                ("normal", WhiteSpace::Normal),
                ("nowrap", WhiteSpace::NoWrap),
                ("pre", WhiteSpace::Pre),
                ("pre-wrap", WhiteSpace::PreWrap),
                ("pre-line", WhiteSpace::PreLine),
                ("break-spaces", WhiteSpace::BreakSpaces),
            ];
            choose(value, &table)
        });
        // Browsers write this when text that does not wrap is pasted.
        for name in ["text-wrap", "text-wrap-mode"] {
            let keeps = self.white_space.keeps_spaces();
            self.white_space =
                match specified.get(name, |it| choose(it, &[("wrap", true), ("nowrap", false)])) {
                    Some(true) if !self.white_space.wraps() => {
                        [WhiteSpace::Normal, WhiteSpace::PreWrap][usize::from(keeps)]
                    }
                    Some(false) => [WhiteSpace::NoWrap, WhiteSpace::Pre][usize::from(keeps)],
                    _ => self.white_space,
                };
        }
        specified.apply("text-align", &mut self.align, &initial.align, |value| {
            let table = [
                ("start", Align::Start),
                ("end", Align::End),
                ("left", Align::Left),
                ("right", Align::Right),
                ("center", Align::Middle),
                ("justify", Align::Justify),
            ];
            choose(value.trim_start_matches("-webkit-"), &table)
        });
        specified.apply("text-indent", &mut self.indent, &0.0, |value| units.length(value, 0.0));
        specified.apply("line-height", &mut self.line_height, &initial.line_height, |value| {
            let factor = number(value).filter(|_| !value.contains('%')).map(LineHeight::Factor);
            let pixels = || units.length(value, units.em).map(LineHeight::Pixels);
            let height =
                choose(value, &[("normal", LineHeight::Normal)]).or(factor).or_else(pixels);
            height.filter(|_| !value.starts_with('-'))
        });
        let never = ("normal", WordBreak::Never);
        specified.apply("overflow-wrap", &mut self.overflow_wrap, &never.1, |value| {
            choose(
                value,
                &[never, ("break-word", WordBreak::Overflow), ("anywhere", WordBreak::Shrink)],
            )
        });
        specified.apply("word-break", &mut self.word_break, &never.1, |value| {
            choose(
                value,
                &[never, ("break-word", WordBreak::Shrink), ("break-all", WordBreak::Anywhere)],
            )
        });
        specified.apply("list-style-type", &mut self.list_style, &initial.list_style, |it| {
            Some(it.into())
        });
    }

    /// What 100% is for a length that lies along neither axis.
    pub(in crate::svg) fn diagonal(&self) -> f32 {
        self.viewport[0].hypot(self.viewport[1]) / std::f32::consts::SQRT_2
    }
}
