//! The layout of labels: any text as the HTML in a `<foreignObject>`.
#![no_main]

mod svg_common;

libfuzzer_sys::fuzz_target!(|html: &str| {
    svg_common::draw(&format!(
        r#"<foreignObject width="40" height="40"><div xmlns="http://www.w3.org/1999/xhtml">{html}</div></foreignObject>"#
    ));
});
