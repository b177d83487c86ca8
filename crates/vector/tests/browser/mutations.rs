//! The entry points of the fuzz targets `svg_style` and `svg_label`, on seeded mixtures of hard pieces.

use proptest::prelude::*;
use proptest::sample::select;
use twinpass_gpu_core::testing::seeded;
use twinpass_vector::Error;
use twinpass_vector::svg::Strictness;

use crate::common::*;
use crate::labels::label;

const PROPERTIES: &str = "fill color font font-size font-weight font-style letter-spacing line-height transform transform-box \
    transform-origin rotate clip-path filter mask stroke stroke-width stroke-dasharray width height d --a display flex flex-flow margin \
    padding border border-radius border-spacing position inset white-space text-align text-indent text-shadow text-decoration vertical-align \
    direction writing-mode overflow overflow-wrap list-style animation baseline-shift vector-effect box-shadow gap min-width align-items";
const VALUES: &str = "0 1 -7px 3e38px 1e-30px 40px 50% -900% 2em 45deg auto none inherit initial red var(--a) var(--b,1px) calc(1px/0) \
    calc(50%*3) url(#t) url(#g) flex inline-block table table-cell table-row list-item column wrap absolute relative pre justify center \
    rtl tb hidden anywhere solid dotted underline super middle italic bold fill-box circle() inset(9px) polygon(evenodd) rotate(9deg) \
    scale(0) blur(1px) color-mix(in,red) rgb(from) k both non-scaling-stroke , / ( ' ! } {";
const SELECTORS: &str =
    "* text tspan g>* :root use div span :nth-child(odd) :has(*) td @media(width>1px){*";
const CONTENT: &str = "a| |bb cc|✓|א ב|e&#x301;&#x200d;|&#9;&#10;|<br/>|<hr/>|<b>x y</b>|<span><div>z</div> w</span>|<ol><li>i</li><li/></ol>|\
    <table><tr><td colspan='3' rowspan='9'>c</td></tr><tr><td/></tr></table>|<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1 1'/>";

fn words(list: &'static str) -> impl Strategy<Value = &'static str> {
    select(list.split_whitespace().collect::<Vec<_>>())
}

fn sheet() -> impl Strategy<Value = String> {
    let value = prop_oneof![4 => words(VALUES).prop_map(str::to_owned), 1 => prop::collection::vec(words(VALUES), 2..5).prop_map(|it| it.join(" "))];
    let rule = (words(SELECTORS), words(PROPERTIES), value)
        .prop_map(|(selector, name, value)| format!("<style>{selector}{{{name}:{value}}}</style>"));
    prop::collection::vec(rule, 0..150).prop_map(|rules| rules.concat())
}

fn check(body: &str) -> Result<(), TestCaseError> {
    let mut options = options();
    options.strictness = Strictness::Lenient;
    match draw_with(&document(body), &options) {
        // Whatever the style pass writes is XML.
        Err(Error::Svg { reason }) => prop_assert!(reason.contains("width"), "{reason}"),
        Ok(_)
        | Err(Error::NotFinite { .. } | Error::TooMany { .. } | Error::PictureSize { .. }) => {}
        Err(error) => prop_assert!(false, "{error}"),
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_style_gives_a_picture_or_an_error(sheet in sheet()) {
        let body = r##"<style>@keyframes k{to{x:1px}}</style><linearGradient id="g"><stop/></linearGradient><g><path id="p" d="M0 9Q30 0 50 40"/>
            <text id="t" x="1 9" y="9" rotate="5">a א<tspan dy="2" textLength="9">b✓</tspan><textPath href="#p">cd</textPath></text></g><use href="#t"/>"##;
        check(&(sheet + body))?;
    }

    #[test]
    fn any_label_gives_a_picture_or_an_error(
        sheet in sheet(),
        content in prop::collection::vec(select(CONTENT.split('|').collect::<Vec<_>>()), 0..12),
    ) {
        let (outer, inner) = content.split_at(content.len() / 2);
        check(&(sheet + &label(&format!("{}<div><span>{}</span></div>", outer.concat(), inner.concat()))))?;
    }
}
