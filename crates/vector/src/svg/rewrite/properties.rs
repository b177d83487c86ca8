//! Writes the values of properties in the forms that usvg reads.

use std::borrow::Cow;

use super::presentation::{Kind, geometry, hints, is_geometry, property};
use super::writer::{Role, Styled, Writer};
use crate::svg::markup::{attribute, put};
use crate::svg::style::tokens::{Part, only, parts};
use crate::svg::style::{Cascaded, Entry, Hex, Inherited, degrees, number, shadows};
use crate::svg::{Warning, marks};

/// `url(#id)`, in the form that usvg reads.
pub(super) fn link(part: &Part<'_>) -> Option<String> {
    let url = part.url()?;
    // A link into another file names nothing that is here.
    let id =
        percent_encoding::percent_decode_str(url.trim().strip_prefix('#').unwrap_or("\u{fffd}"))
            .decode_utf8_lossy();
    Some(if id.contains([' ', '(', ')']) { format!("url('#{id}')") } else { format!("url(#{id})") })
}

fn colour<'v>(value: &'v str, style: &Inherited) -> Option<Cow<'v, str>> {
    let is_hex = |digits: &str| {
        matches!(digits.len(), 3 | 6) && digits.bytes().all(|it| it.is_ascii_hexdigit())
    };
    if value.strip_prefix('#').is_some_and(is_hex) {
        return Some(value.into());
    }
    // usvg inherits this through `<use>`.
    if value.eq_ignore_ascii_case("currentColor") {
        return Some("currentColor".into());
    }
    let colour = style
        .palette
        .colour(value)
        .or_else(|| style.palette.colour(value.split_once("icc-color(")?.0))?;
    Some(Hex(colour).to_string().into())
}

fn paint<'v>(value: &'v str, style: &Inherited) -> Option<Cow<'v, str>> {
    let keyword = ["none", "context-fill", "context-stroke"]
        .into_iter()
        .find(|it| it.eq_ignore_ascii_case(value));
    if keyword.is_some() || !value.starts_with(['u', 'U']) {
        return keyword.map(Cow::from).or_else(|| colour(value, style));
    }
    match &parts(value)[..] {
        [server] => link(server).map(Cow::from),
        [server, fallback, ..] if fallback.url().is_none() => {
            Some(format!("{} {}", link(server)?, paint(fallback.text, style)?).into())
        }
        _ => None,
    }
}

/// Those that usvg reads are left to it, since they may depend on where a `<use>` puts the element.
fn length<'v>(value: &'v str, axis: Option<usize>, style: &Inherited) -> Option<Cow<'v, str>> {
    if value.parse::<svgtypes::Length>().is_ok() {
        return Some(value.into());
    }
    let whole = axis.map_or(style.diagonal(), |axis| style.viewport[axis]);
    Some(style.units.length(value, whole)?.to_string().into())
}

fn filter(value: &str, style: &Inherited) -> Option<String> {
    let function = |part: &Part<'_>| {
        if part.url().is_some() {
            return link(part);
        }
        let (name, argument) = (part.function()?, part.inner.trim());
        let arguments = match name.as_str() {
            "drop-shadow" => {
                let shadow = shadows(argument, style.units, style.palette)?.pop();
                // Unlike a box's shadow, it has no spread.
                let shadow = shadow.filter(|shadow| shadow.spread == 0.0)?;
                format!(
                    "{} {} {} {}",
                    Hex(shadow.colour),
                    shadow.offset[0],
                    shadow.offset[1],
                    shadow.blur
                )
            }
            _ if argument.is_empty() => String::new(),
            "blur" => style.units.length(argument, f32::NAN).filter(|it| *it >= 0.0)?.to_string(),
            "hue-rotate" => format!("{}deg", degrees(argument)?),
            _ => number(argument).filter(|it| *it >= 0.0)?.to_string(),
        };
        Some(format!("{} {name}({arguments})", marks::FUNCTION))
    };
    let text = parts(value).iter().map(function).collect::<Option<Vec<_>>>()?.join(" ");
    (!text.is_empty() && svgtypes::FilterValueListParser::from(text.as_str()).all(|it| it.is_ok()))
        .then_some(text)
}

/// `None` if the value is not valid.
fn resolve<'v>(kind: Kind, entry: &'v Entry<'_>, style: &Inherited) -> Option<Cow<'v, str>> {
    let value: &str = &entry.value;
    match kind {
        Kind::Paint => paint(value, style),
        Kind::Colour => colour(value, style),
        Kind::Length(_) if value == "auto" => Some("".into()),
        Kind::Length(axis) => length(value, axis, style),
        Kind::Opacity if value.parse::<svgtypes::Number>().is_ok() => Some(value.into()),
        Kind::Opacity => Some(number(value)?.to_string().into()),
        Kind::Keyword(list) => {
            list.iter().find(|it| it.eq_ignore_ascii_case(value)).map(|&it| it.into())
        }
        Kind::PaintOrder => Some(value.into()),
        Kind::PathData if entry.is_hint => Some(value.into()),
        _ if value.eq_ignore_ascii_case("none") => Some("none".into()),
        Kind::PathData => Some(only(only(value)?.inner)?.string()?.to_owned().into()),
        Kind::Link => parts(value).iter().find_map(link).map(Cow::from),
        Kind::Filter => filter(value, style).map(Cow::from),
        Kind::Dashes => {
            let list = parts(value);
            let lengths =
                list.iter().filter(|it| it.text != ",").map(|it| length(it.text, None, style));
            Some(lengths.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?.join(" ").into())
        }
    }
}

impl<'a> Writer<'a> {
    /// Writes an element's properties as attributes.
    pub(super) fn write_style(&mut self, element: &Styled<'a>) {
        let tag = element.node.tag_name().name();
        let is_inline = matches!(element.place.role, Role::Inline(_));
        self.write_properties(element, |name| {
            !(is_geometry(tag, name) && (is_inline || tag == "foreignObject"))
        });
        if let Role::Inline(area) = element.place.role {
            put!(
                &mut self.out,
                r#" x="{}" y="{}" width="{}" height="{}""#,
                area.x0,
                area.y0,
                area.width(),
                area.height()
            );
        }
        self.write_placement(element);
    }

    fn lacks_filter(&self, list: &str) -> bool {
        let is_filter =
            |link: String| self.target(&link).is_some_and(|it| it.tag_name().name() == "filter");
        !parts(list).iter().filter_map(Part::url).all(is_filter)
    }

    /// Whether an element wants a mask's alpha where the mask gives its luminance, or the reverse.
    fn overrides_mask_type(
        &self,
        Styled { specified, style, .. }: &Styled<'a>,
        link: &str,
    ) -> bool {
        let is_alpha = |value: &str| {
            let mode = parts(value).into_iter().find(|it| it.is("alpha") || it.is("luminance"));
            mode.map(|mode| mode.is("alpha"))
        };
        let wanted = specified.get("mask-mode", is_alpha).or(specified.get("mask", is_alpha));
        wanted.is_some_and(|wanted| {
            only(link).and_then(|link| self.target(&link.url()?)).is_some_and(|mask| {
                let own = self.cascade.specified(mask, hints(mask), &style.variables);
                own.get("mask-type", is_alpha).unwrap_or(false) != wanted
            })
        })
    }

    pub(super) fn write_properties(&mut self, element: &Styled<'a>, wanted: impl Fn(&str) -> bool) {
        let Styled { node, specified, style, place, .. } = element;
        let (tag, mut seen, mut css) = (node.tag_name().name(), Vec::new(), String::new());
        for Entry { name, value, .. } in &specified.entries {
            let known =
                property(name).or_else(|| is_geometry(tag, name).then(|| (geometry(name), "")));
            if name == "mask" && is_css_image(value) {
                self.lose(
                    &format!("{name}: {}", value.split('(').next().unwrap_or("")),
                    *node,
                    *place,
                );
            }
            let Some((kind, initial)) = known.filter(|_| !seen.contains(&name) && wanted(name))
            else {
                continue;
            };
            seen.push(name);
            // CSS that sizes the root to its page leaves the size to the attributes.
            let fits_page = |it: &Entry<'_>| {
                place.role == Role::Root
                    && initial.is_empty()
                    && !it.is_hint
                    && (it.value.contains('%') || it.value == "auto")
            };
            let value = match specified
                .cascade(name, |entry| resolve(kind, entry, style).filter(|_| !fits_page(entry)))
            {
                Cascaded::Value(value) => value,
                Cascaded::Inherit
                    if matches!(&**name, "opacity" | "filter" | "mask" | "overflow")
                        || name.contains("stop-")
                        || name.contains("flood-") =>
                {
                    "inherit".into()
                }
                Cascaded::Initial => initial.into(),
                Cascaded::Inherit | Cascaded::Unset => continue,
            };
            match &**name {
                _ if value.is_empty() => {}
                // A browser ignores a list that names a missing filter, where usvg hides the element.
                "filter" if self.lacks_filter(&value) => {
                    let (what, reason) =
                        (format!("filter: {value}"), "it names no <filter>".to_owned());
                    if !place.is_hidden {
                        self.links.warn(Warning::Skipped { what, reason });
                    }
                }
                "mask" if self.overrides_mask_type(element, &value) => {
                    self.lose("mask-mode", *node, *place)
                }
                // usvg reads these only as CSS.
                "mix-blend-mode" | "isolation" | "image-rendering" => {
                    put!(&mut css, "{name}:{value};")
                }
                _ => attribute(&mut self.out, name, &value),
            }
        }
        if !css.is_empty() {
            attribute(&mut self.out, "style", &css);
        }
        // For lengths in ems, and for `currentColor` in a dark scheme.
        if style.units.em != element.parent.units.em {
            put!(&mut self.out, r#" font-size="{}""#, style.units.em);
        }
        if style.palette.current != element.parent.palette.current
            && !seen.iter().any(|it| *it == "color")
        {
            put!(&mut self.out, r#" color="{}""#, Hex(style.palette.current));
        }
        let non_scaling = specified.get("vector-effect", Some) == Some("non-scaling-stroke")
            && !matches!(tag, "g" | "svg" | "use" | "a");
        if non_scaling || specified.get("stroke-miterlimit", Some).is_some() {
            put!(
                &mut self.out,
                r#" stroke-miterlimit="{}""#,
                marks::miter_limit(style.miter_limit, non_scaling)
            );
        }
    }
}

fn is_css_image(value: &str) -> bool {
    parts(value).iter().any(|part| {
        part.function().is_some_and(|name| name.ends_with("gradient"))
            || part.url().is_some_and(|url| url.starts_with("data:"))
    })
}
