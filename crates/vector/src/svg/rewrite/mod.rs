//! The style pass. It turns a document into plain SVG, which usvg reads as a browser reads the original.
//!
//! Plain SVG has no style sheets, no text, no HTML and no links: every property is an attribute in SVG 1.1's terms,
//! glyphs are paths, and a picture is a number.

mod animation;
mod attributes;
mod elements;
mod foreign;
mod node;
mod placement;
mod presentation;
mod properties;
mod spans;
mod text;
mod text_path;
mod writer;

use std::collections::HashSet;

use kurbo::Rect;
use peniko::Color;
use usvg::ImageKind;
use usvg::roxmltree::{Document, Node};

use self::writer::Writer;
use super::fonts::Fonts;
use super::links::{Links, name_of};
use super::pictures::{Images, Loaded, ReadSvg};
use super::style::{Cascade, Inherited, Screen, Sheet, Units};
use super::text::{ColourFonts, Typesetter};
use super::{ColorScheme, Warning};
use crate::Error;

/// What plain SVG refers to by number.
pub(super) struct Resources {
    pub(super) pictures: Vec<Loaded>,
    pub(super) fonts: ColourFonts,
}

impl Resources {
    pub(super) fn has_svg_picture(&self) -> bool {
        self.pictures.iter().any(|picture| matches!(picture.kind, ImageKind::SVG(_)))
    }
}

pub(super) struct Plain {
    pub(super) text: String,
    pub(super) resources: Resources,
    /// The root's, which fills the picture and not only the `viewBox`.
    pub(super) background: Option<Color>,
}

/// Has usvg read plain SVG, and gives the fill box and the stroke box of each child of the group with an id.
pub(super) type Probe<'a> =
    dyn Fn(&str, &Resources, &str) -> Result<Vec<[Rect; 2]>, Error> + Sync + 'a;

pub(super) fn rewrite<'a>(
    xml: &'a Document<'a>,
    fonts: &'a Fonts,
    links: Links<'a>,
    read_svg: &'a ReadSvg<'a>,
    probe: &Probe<'_>,
) -> Result<Plain, Error> {
    let _span = tracing::info_span!("apply styles").entered();
    let screen = Screen {
        size: window(xml.root_element()),
        dark: links.options.color_scheme == ColorScheme::Dark,
    };
    let sheet = style_sheets(xml, screen, links);
    let (typesetter, images) =
        (Typesetter::new(fonts, &sheet.fonts, links), Images::new(links, read_svg));
    let initial = Inherited::initial(screen.size, screen.dark);
    let mut writer =
        Writer::new(xml, Cascade::new(xml, &sheet)?, initial, typesetter, images, links);
    let take_resources = |writer: &mut Writer<'_>| Resources {
        pictures: std::mem::take(&mut writer.images.loaded),
        fonts: writer.typesetter.colour_fonts(),
    };

    let mut text = writer.document()?;
    if writer.has_probes() {
        let resources = take_resources(&mut writer);
        writer.learn_boxes(probe(&text, &resources, &format!("{}probes", writer.prefix))?);
        writer.images.loaded = resources.pictures;
        text = writer.document()?;
    }
    links.add_bytes(text.len().saturating_sub(xml.input_text().len()))?;
    Ok(Plain { text, resources: take_resources(&mut writer), background: writer.background })
}

/// The size that the root's attributes give, for media queries and `vw`.
fn window(root: Node<'_, '_>) -> [f32; 2] {
    let units = Units::default();
    let view = elements::view_box(root).unwrap_or(units.window);
    let side = |name, axis: usize| root.attribute(name).and_then(|it| units.length(it, view[axis]));
    match (side("width", 0), side("height", 1)) {
        (Some(width), Some(height)) => [width, height],
        (Some(width), None) => [width, width * view[1] / view[0]],
        (None, Some(height)) => [height * view[0] / view[1], height],
        (None, None) => view,
    }
}

fn style_sheets(xml: &Document<'_>, screen: Screen, links: Links<'_>) -> Sheet {
    let (mut sheet, mut imported) = (Sheet::default(), HashSet::new());
    let mut import = |link: &str, base: &str| {
        // Once is enough, and ends any cycle.
        imported.insert(format!("{base}{link}")).then_some(())?;
        let skipped = |reason| Warning::Skipped {
            what: format!("the style sheet {:?}", name_of(link)),
            reason,
        };
        let bytes = links.fetch(link, base).map_err(|reason| links.warn(skipped(reason))).ok()?;
        Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    };
    for node in xml.descendants() {
        let is_css = || {
            node.attribute("type")
                .is_none_or(|it| it.is_empty() || it.eq_ignore_ascii_case("text/css"))
        };
        let (text, media) = if node.tag_name().name() == "style" && is_css() {
            (
                node.children().filter(Node::is_text).filter_map(|it| it.text()).collect(),
                node.attribute("media"),
            )
        } else if let Some(link) = linked_sheet(node) {
            let mut rule = "@import ".to_owned();
            _ = cssparser::serialize_string(link, &mut rule);
            (rule, None)
        } else {
            continue;
        };
        sheet.add(&text, media.unwrap_or(""), screen, &mut import);
    }
    if sheet.has_vast_selector {
        links.warn(Warning::Unsupported {
            what: "a rule in <style> whose selector has hundreds of parts".to_owned(),
        });
    }
    sheet
}

/// The link of an `<?xml-stylesheet?>` or of an HTML `<link>`.
fn linked_sheet<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    if node.tag_name().name() == "link" && node.attribute("rel") == Some("stylesheet") {
        return node.attribute("href");
    }
    let text = node
        .pi()
        .filter(|it| it.target == "xml-stylesheet")?
        .value
        .filter(|it| !it.contains("xsl"))?;
    text.split_once("href")?.1.split(['"', '\'']).nth(1)
}
