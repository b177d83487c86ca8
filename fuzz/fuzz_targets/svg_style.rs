//! The style pass: any text as a style sheet, and as a `style` attribute.
#![no_main]

mod svg_common;

libfuzzer_sys::fuzz_target!(|css: &str| {
    let css =
        css.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    svg_common::draw(&format!(
        r##"<style>{css}</style><g id="g" class="a b"><rect id="r" width="9" height="9" style="{css}"/>
        <text y="20">a <tspan class="a">b</tspan></text></g><use href="#g" x="9"/>"##
    ));
});
