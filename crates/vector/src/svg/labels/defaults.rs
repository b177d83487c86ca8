//! How HTML elements look when no style sheet says otherwise, after the "Rendering" section of the HTML standard.

use std::borrow::Cow;

use usvg::roxmltree::Node;

fn defaults(tag: &str) -> &'static str {
    match tag {
        "html" | "div" | "section" | "article" | "header" | "footer" | "main" | "nav" | "aside"
        | "dt" | "figcaption" | "form" => "display:block",
        "head" | "style" | "script" | "title" | "meta" | "link" | "template" | "col"
        | "colgroup" => "display:none",
        "body" => "display:block;margin:8px",
        "p" | "dl" => "display:block;margin:1em 0",
        "blockquote" | "figure" => "display:block;margin:1em 40px",
        "dd" => "display:block;margin-left:40px",
        "center" | "caption" => "display:block;text-align:center",
        "pre" => "display:block;margin:1em 0;font-family:monospace;white-space:pre",
        "h1" => "display:block;font-weight:bold;font-size:2em;margin:.67em 0",
        "h2" => "display:block;font-weight:bold;font-size:1.5em;margin:.83em 0",
        "h3" => "display:block;font-weight:bold;font-size:1.17em;margin:1em 0",
        "h4" => "display:block;font-weight:bold;margin:1.33em 0",
        "h5" => "display:block;font-weight:bold;font-size:.83em;margin:1.67em 0",
        "h6" => "display:block;font-weight:bold;font-size:.67em;margin:2.33em 0",
        "ul" => "display:block;margin:1em 0;padding-left:40px;list-style-type:disc",
        "ol" => "display:block;margin:1em 0;padding-left:40px;list-style-type:decimal",
        "li" => "display:list-item",
        // A browser shades the upper and the lower edge of its inset rule like this.
        "hr" => "display:block;margin:.5em auto;border-bottom-color:#eee;border:1px solid #9a9a9a",
        "table" => "display:table;border-spacing:2px;box-sizing:border-box;text-indent:0",
        "thead" | "tbody" | "tfoot" => "display:table-row-group",
        "tr" => "display:table-row",
        "td" => "display:table-cell;padding:1px;vertical-align:middle",
        "th" => {
            "display:table-cell;padding:1px;vertical-align:middle;font-weight:bold;text-align:center"
        }
        "b" | "strong" => "font-weight:bolder",
        "i" | "em" | "cite" | "var" | "dfn" => "font-style:italic",
        "address" => "display:block;font-style:italic",
        "code" | "tt" | "kbd" | "samp" => "font-family:monospace",
        "u" | "ins" => "text-decoration:underline",
        "s" | "strike" | "del" => "text-decoration:line-through",
        "sub" => "vertical-align:sub;font-size:smaller",
        "sup" => "vertical-align:super;font-size:smaller",
        "small" => "font-size:smaller",
        "big" => "font-size:larger",
        "mark" => "background-color:mark;color:marktext",
        "nobr" => "white-space:nowrap",
        _ => "",
    }
}

/// What an element's attributes and its tag say of its style, strongest first.
pub(super) fn hints<'a>(node: Node<'a, 'a>) -> Vec<(&'a str, Cow<'a, str>)> {
    let tag = node.tag_name().name();
    let pixels = |value: &'a str| {
        if value.parse::<f32>().is_ok() { format!("{value}px").into() } else { value.into() }
    };
    let mut hints: Vec<(&str, Cow<'_, str>)> = Vec::new();
    for attribute in node.attributes() {
        let value = attribute.value().trim();
        hints.push(match (tag, attribute.name()) {
            (_, "hidden") => ("display", "none".into()),
            (_, "dir") => ("direction", value.into()),
            ("table", "align") if value == "center" => ("margin", "0 auto".into()),
            ("div" | "p" | "td" | "th" | "tr" | "h1" | "h2" | "h3" | "h4", "align") => {
                ("text-align", value.into())
            }
            (_, "valign") => ("vertical-align", value.into()),
            (_, "bgcolor") => ("background-color", value.into()),
            ("img" | "svg" | "table" | "td" | "th" | "tr" | "hr", name @ ("width" | "height")) => {
                (name, pixels(value))
            }
            ("table", "border") => ("border", format!("{value}px solid").into()),
            ("table", "cellspacing") => ("border-spacing", pixels(value)),
            ("hr", "size") if value == "1" => ("border-bottom-width", "0".into()),
            ("ol" | "ul" | "li", "type") => ("list-style-type", list_style(value).into()),
            ("font", "color") => ("color", value.into()),
            ("font", "face") => ("font-family", value.into()),
            ("font", "size") => ("font-size", font_size(value).into()),
            _ => continue,
        });
    }
    // A cell lies in a row, which may lie in a group.
    let table = node.ancestors().take(4).find(|it| it.tag_name().name() == "table");
    if let Some(table) = table.filter(|_| tag == "td" || tag == "th") {
        hints.extend(table.attribute("cellpadding").map(|padding| ("padding", pixels(padding))));
        hints.extend(
            table
                .attribute("border")
                .filter(|it| *it != "0")
                .map(|_| ("border", "1px solid".into())),
        );
        hints.extend(
            node.parent()
                .and_then(|row| row.attribute("valign"))
                .map(|it| ("vertical-align", it.into())),
        );
    }
    let is_list = |node: Node<'_, '_>| matches!(node.tag_name().name(), "ul" | "ol");
    if is_list(node) && node.ancestors().skip(1).take(2).any(is_list) {
        hints.push(("margin", "0".into()));
        hints.extend((tag == "ul").then_some(("list-style-type", "circle".into())));
    }
    let declarations = defaults(tag).split(';').filter_map(|it| it.split_once(':'));
    hints.extend(declarations.map(|(name, value)| (name, value.into())));
    hints
}

fn list_style(kind: &str) -> &str {
    match kind {
        "1" => "decimal",
        "a" => "lower-alpha",
        "A" => "upper-alpha",
        "i" => "lower-roman",
        "I" => "upper-roman",
        bullet => bullet,
    }
}

/// `<font size>` runs from 1 to 7, and a sign counts from 3.
fn font_size(value: &str) -> &'static str {
    let size = value
        .parse::<i8>()
        .map_or(3, |size| size.saturating_add(if value.starts_with(['+', '-']) { 3 } else { 0 }));
    ["x-small", "small", "medium", "large", "x-large", "xx-large", "xxx-large"]
        [size.clamp(1, 7) as usize - 1]
}
