//! The CSS properties of a box. Arrays of four run clockwise from the top, and pairs are x then y.

use peniko::Color;

use crate::svg::style::shorthand::{BORDERS, INSETS, MARGINS, PADDINGS, RADII};
use crate::svg::style::tokens::choose;
use crate::svg::style::{Inherited, Shadow, Specified, Units, number, shadows};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Length {
    pixels: f32,
    /// Of the containing box.
    share: f32,
}

impl Length {
    fn parse(value: &str, units: Units) -> Option<Self> {
        /// Any size will do, since a length is linear in it.
        const PROBE: f32 = 1024.0;
        let pixels = units.length(value, 0.0)?;
        Some(Self { pixels, share: (units.length(value, PROBE)? - pixels) / PROBE })
    }

    pub(super) fn of(self, whole: f32) -> f32 {
        self.pixels + self.share * whole
    }

    /// `None` for a percentage of what is not known.
    pub(super) fn within(self, whole: Option<f32>) -> Option<f32> {
        whole.or((self.share == 0.0).then_some(0.0)).map(|whole| self.of(whole))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Display {
    None,
    #[default]
    Inline,
    Block,
    ListItem,
    Flex,
    Table,
    RowGroup,
    Row,
    Cell,
    Unsupported,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Position {
    #[default]
    Static,
    Relative,
    Absolute,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum VerticalAlign {
    #[default]
    Baseline,
    Sub,
    Super,
    Middle,
    Top,
    Bottom,
    TextTop,
    TextBottom,
    Raised(f32),
}

/// How free space is shared out in a flex container.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Spread {
    #[default]
    Stretch,
    /// This share of it comes first.
    Before(f32),
    /// It goes between the items, and this many of those gaps go at each end.
    Between(f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Dashes {
    Solid,
    Dashed,
    Dotted,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Border {
    pub(super) width: f32,
    pub(super) colour: Color,
    pub(super) dashes: Dashes,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Flex {
    pub(super) is_column: bool,
    pub(super) is_reversed: bool,
    pub(super) wraps: bool,
    pub(super) justify: Spread,
    pub(super) align_items: Spread,
    pub(super) align_self: Option<Spread>,
    pub(super) grow: f32,
    pub(super) shrink: f32,
    pub(super) basis: Option<Length>,
}

/// `None` is `auto` or `none`.
#[derive(Clone, Debug, Default)]
pub(super) struct BoxStyle {
    pub(super) display: Display,
    /// Whether it stands in a line as a whole, as `inline-block` does.
    pub(super) is_atom: bool,
    pub(super) position: Position,
    pub(super) insets: [Option<Length>; 4],
    pub(super) size: [Option<Length>; 2],
    pub(super) least: [Option<Length>; 2],
    pub(super) most: [Option<Length>; 2],
    /// `width: fit-content` and its kin.
    pub(super) fits_content: bool,
    pub(super) sizes_border_box: bool,
    pub(super) auto_margins: [bool; 4],
    pub(super) margins: [Length; 4],
    pub(super) paddings: [Length; 4],
    pub(super) borders: [Option<Border>; 4],
    pub(super) radii: [Length; 4],
    pub(super) background: Option<Color>,
    pub(super) shadows: Vec<Shadow>,
    pub(super) opacity: Option<f32>,
    pub(super) clips: bool,
    pub(super) transform: Option<(String, String)>,
    pub(super) vertical_align: VerticalAlign,
    pub(super) flex: Flex,
    /// Among flex items.
    pub(super) order: i32,
    /// Among the boxes that are placed by their insets.
    pub(super) z_index: i32,
    /// Between flex items or table cells.
    pub(super) gaps: [f32; 2],
    pub(super) collapses_borders: bool,
}

impl BoxStyle {
    pub(super) fn new(specified: &Specified<'_>, style: &Inherited) -> Self {
        let (units, palette) = (style.units, style.palette);
        let keywords = ["auto", "none", "fit-content", "max-content", "min-content"];
        let length = |name: &str| {
            let parse = |value| {
                if keywords.contains(&value) {
                    Some(None)
                } else {
                    Length::parse(value, units).map(Some)
                }
            };
            specified.get(name, parse).flatten()
        };
        let is = |name: &str, values: &[&str]| {
            specified.get(name, Some).is_some_and(|it| values.contains(&it))
        };
        let (display, is_atom) = specified.get("display", display).unwrap_or_default();
        let positions = [
            ("relative", Position::Relative),
            ("absolute", Position::Absolute),
            ("fixed", Position::Absolute),
        ];
        let gaps = if display == Display::Table {
            ["border-spacing"; 2]
        } else {
            ["column-gap", "row-gap"]
        };
        let transform = specified.get("transform", Some).filter(|it| *it != "none");
        let origin = specified.get("transform-origin", Some).unwrap_or("center");
        Self {
            display,
            is_atom,
            position: specified
                .get("position", |it| Some(choose(it, &positions).unwrap_or_default()))
                .unwrap_or_default(),
            insets: INSETS.map(length),
            size: ["width", "height"].map(length),
            least: ["min-width", "min-height"].map(length),
            most: ["max-width", "max-height"].map(length),
            fits_content: is("width", &keywords[2..]),
            sizes_border_box: is("box-sizing", &["border-box"]),
            auto_margins: MARGINS.map(|name| is(name, &["auto"])),
            margins: MARGINS.map(|name| length(name).unwrap_or_default()),
            paddings: PADDINGS.map(|name| length(name).unwrap_or_default()),
            borders: BORDERS.map(|names| border(specified, names, style)),
            radii: RADII.map(|name| length(name).unwrap_or_default()),
            background: specified
                .get("background-color", |it| palette.colour(it))
                .filter(|it| it.components[3] > 0.0),
            shadows: specified
                .get("box-shadow", |it| shadows(it, units, palette))
                .unwrap_or_default(),
            opacity: specified.get("opacity", number).filter(|opacity| *opacity < 1.0),
            clips: is("overflow", &["hidden", "clip", "auto", "scroll"]),
            transform: transform.map(|transform| (transform.to_owned(), origin.to_owned())),
            vertical_align: specified
                .get("vertical-align", |it| vertical_align(it, units))
                .unwrap_or_default(),
            flex: Flex {
                is_column: is("flex-direction", &["column", "column-reverse"]),
                is_reversed: is("flex-direction", &["row-reverse", "column-reverse"]),
                wraps: is("flex-wrap", &["wrap", "wrap-reverse"]),
                justify: specified.get("justify-content", spread).unwrap_or_default(),
                align_items: specified.get("align-items", spread).unwrap_or_default(),
                align_self: specified.get("align-self", spread),
                grow: specified.get("flex-grow", number).unwrap_or(0.0).max(0.0),
                shrink: specified.get("flex-shrink", number).unwrap_or(1.0).max(0.0),
                basis: length("flex-basis"),
            },
            order: specified.get("order", |it| it.parse().ok()).unwrap_or(0),
            z_index: specified.get("z-index", |it| it.parse().ok()).unwrap_or(0),
            gaps: gaps.map(|name| length(name).map_or(0.0, |gap| gap.of(0.0))),
            collapses_borders: is("border-collapse", &["collapse"]),
        }
    }

    pub(super) fn border_widths(&self) -> [f32; 4] {
        self.borders.map(|border| border.map_or(0.0, |it| it.width))
    }

    /// Border and padding, in a containing box of this width.
    pub(super) fn edges(&self, width: f32) -> [f32; 4] {
        let borders = self.border_widths();
        std::array::from_fn(|side| borders[side] + self.paddings[side].of(width).max(0.0))
    }

    /// The size of the border box that `length` asks for, given the border and padding along its axis.
    pub(super) fn outer(
        &self,
        length: Option<Length>,
        whole: Option<f32>,
        edges: f32,
    ) -> Option<f32> {
        let size = length?.within(whole)?;
        Some(if self.sizes_border_box { size.max(edges) } else { size.max(0.0) + edges })
    }

    /// Applies the least and the most size along an axis.
    pub(super) fn bounded(&self, axis: usize, size: f32, whole: Option<f32>, edges: f32) -> f32 {
        let most = self.outer(self.most[axis], whole, edges).unwrap_or(f32::INFINITY);
        size.min(most).max(self.outer(self.least[axis], whole, edges).unwrap_or(edges))
    }
}

/// The sum of the two sides along an axis.
pub(super) fn across(sides: [f32; 4], axis: usize) -> f32 {
    sides[1 - axis] + sides[3 - axis]
}

fn display(value: &str) -> Option<(Display, bool)> {
    let name = value.to_ascii_lowercase();
    let inner = name.strip_prefix("inline-");
    let display = match inner.unwrap_or(&name) {
        "none" | "table-column" | "table-column-group" => Display::None,
        "inline" | "contents" => Display::Inline,
        "block" | "flow-root" | "table-caption" | "-webkit-box" => Display::Block,
        "list-item" => Display::ListItem,
        "flex" => Display::Flex,
        "table" => Display::Table,
        "table-row-group" | "table-header-group" | "table-footer-group" => Display::RowGroup,
        "table-row" => Display::Row,
        "table-cell" => Display::Cell,
        "grid" | "ruby" | "math" => Display::Unsupported,
        _ => return None,
    };
    Some((display, inner.is_some()))
}

fn border(
    specified: &Specified<'_>,
    [width, kind, colour]: [&str; 3],
    style: &Inherited,
) -> Option<Border> {
    let dashes = match specified.get(kind, Some)? {
        "none" | "hidden" => return None,
        "dashed" => Dashes::Dashed,
        "dotted" => Dashes::Dotted,
        _ => Dashes::Solid,
    };
    let named = [("thin", 1.0), ("medium", 3.0), ("thick", 5.0)];
    let width = specified
        .get(width, |it| choose(it, &named).or(style.units.length(it, 0.0)))
        .unwrap_or(named[1].1);
    let colour =
        specified.get(colour, |it| style.palette.colour(it)).unwrap_or(style.palette.current);
    // Browsers draw borders in whole pixels.
    (width > 0.0).then_some(Border { width: width.floor().max(1.0), colour, dashes })
}

fn vertical_align(value: &str, units: Units) -> Option<VerticalAlign> {
    use VerticalAlign::*;
    let table = [
        ("baseline", Baseline),
        ("sub", Sub),
        ("super", Super),
        ("middle", Middle),
        ("top", Top),
        ("bottom", Bottom),
        ("text-top", TextTop),
        ("text-bottom", TextBottom),
    ];
    choose(value, &table).or(units.length(value, units.em).map(Raised))
}

fn spread(value: &str) -> Option<Spread> {
    Some(match value.split_whitespace().next_back()? {
        "normal" | "stretch" => Spread::Stretch,
        "start" | "flex-start" | "self-start" | "left" | "baseline" => Spread::Before(0.0),
        "center" => Spread::Before(0.5),
        "end" | "flex-end" | "self-end" | "right" => Spread::Before(1.0),
        "space-between" => Spread::Between(0.0),
        "space-around" => Spread::Between(0.5),
        "space-evenly" => Spread::Between(1.0),
        _ => return None,
    })
}
