//! HTML in `<foreignObject>`. Each glyph is a box of 10 x 10.

use crate::common::*;

pub(crate) fn label(html: &str) -> String {
    format!(
        r#"<foreignObject width="60" height="60"><div xmlns="http://www.w3.org/1999/xhtml" style="font-size:10px">{html}</div></foreignObject>"#
    )
}

#[track_caller]
fn expect_boxes(html: &str, want: &[[i32; 4]]) {
    expect_same(&label(html), &boxes(want));
}

#[test]
fn dir_matches_by_the_nearest_attribute() {
    let sheet = "<style>div:dir(rtl){margin-left:20px} div{direction:ltr;text-align:left}</style>";
    for (html, want) in [
        (r#"<div dir="rtl"><div>a</div></div>"#, [40, 0, 10, 10]),
        (r#"<div dir="rtl"><div dir="ltr">a</div></div>"#, [20, 0, 10, 10]),
        (r#"<div dir="auto">a</div>"#, [0, 0, 10, 10]),
        (r#"<div dir="auto">א</div>"#, [20, 0, 5, 10]),
    ] {
        expect_same(&format!("{sheet}{}", label(html)), &boxes(&[want]));
    }
}

#[test]
fn lines_wrap_break_and_align() {
    expect_boxes("\n aa  bbb c", &[[0, 0, 20, 10], [30, 0, 30, 10], [0, 10, 10, 10]]);
    expect_boxes("a<br/><br/>b<br/>", &[[0, 0, 10, 10], [0, 20, 10, 10]]);
    expect_boxes("aaa-bbb a/bbbb", &[[0, 0, 40, 10], [0, 10, 30, 10], [0, 20, 60, 10]]);
    expect_boxes(
        r#"<div style="text-align:center;line-height:2">aaaa bb </div>"#,
        &[[10, 5, 40, 10], [20, 25, 20, 10]],
    );
    expect_boxes(
        r#"<div style="white-space:nowrap;text-align:right">aaaaa bb</div>"#,
        &[[0, 0, 50, 10]],
    );
    expect_boxes(
        r#"<div style="white-space:pre"> a&#10;b</div>"#,
        &[[10, 0, 10, 10], [0, 10, 10, 10]],
    );
    expect_boxes(
        r#"<div style="overflow-wrap:break-word">aaaaaaa</div>"#,
        &[[0, 0, 60, 10], [0, 10, 10, 10]],
    );
}

#[test]
fn inline_elements_have_their_own_font_colour_and_background() {
    expect_boxes("<b>a</b> <font face='Arial'>b</font>", &[[0, 0, 15, 10], [25, 0, 5, 10]]);
    let html = r#"<span style="background:blue;padding:0 2px;color:red">a b</span>"#;
    let plain =
        r#"<path d="M0 0H34V10H0" fill="blue"/><path d="M2 0h10v10H2M22 0h10v10H22" fill="red"/>"#;
    expect_same(&label(html), plain);
}

#[test]
fn margins_of_blocks_collapse() {
    expect_boxes(
        "<p>a</p><div><p style='margin:15px 5px'>b</p></div>",
        &[[0, 10, 10, 10], [5, 35, 10, 10]],
    );
}

#[test]
fn draw_io_centres_a_label_on_a_point() {
    let html = r#"<div style="display:flex;align-items:unsafe center;justify-content:unsafe center;width:38px;height:2px;padding-top:29px;margin-left:11px">
        <div style="font-size:0;text-align:center"> <div style="display:inline-block;font-size:10px">aaa b</div> </div></div>"#;
    let fallback = format!("<switch>{}<text>cut</text></switch>", label(html));
    expect_same(&fallback, &boxes(&[[15, 20, 30, 10], [25, 30, 10, 10]]));
}

#[test]
fn mermaid_sets_a_paragraph_in_a_cell_that_fits_it() {
    let html = r#"<div style="display:table-cell;white-space:nowrap;text-align:center"><span><p style="margin:0">aaa<br/>b</p></span></div>"#;
    expect_boxes(html, &[[0, 0, 30, 10], [10, 10, 10, 10]]);
}

#[test]
fn flex_items_and_table_cells_share_the_room() {
    let row = r#"<div style="display:flex;justify-content:space-between"><i style="font-style:normal">a</i><div>b</div></div>"#;
    expect_boxes(row, &[[0, 0, 10, 10], [50, 0, 10, 10]]);
    let table = r#"<table cellpadding="0" cellspacing="5"><tr><td>aa</td><td rowspan="2">b</td></tr><tr><td align="right">c<br/>d</td></tr></table>"#;
    expect_same(&label(table), &(boxes(&[[5, 5, 20, 10], [15, 20, 10, 20], [30, 18, 10, 10]])));
}

#[test]
fn logical_margins_order_and_z_index_place_boxes() {
    expect_boxes("<div style='margin-inline:5px 0;padding-block:7px'>a</div>", &[[5, 7, 10, 10]]);
    let row = "<div style='display:flex;gap:5px'><div style='order:1'>aa</div><div>b</div></div>";
    expect_boxes(row, &[[0, 0, 10, 10], [15, 0, 20, 10]]);
    let square = |style| format!("<div style='position:absolute;width:9px;height:9px;{style}'/>");
    expect_boxes(
        &["background:#000;z-index:1", "background:red"].map(square).concat(),
        &[[0, 0, 9, 9]],
    );
}

#[test]
fn a_percentage_height_reaches_through_a_line() {
    let html = r#"<div style="height:40px"><div style="display:inline-block;width:9px;height:50%;vertical-align:top;background:#000"/></div>"#;
    expect_boxes(html, &[[0, 0, 9, 20]]);
}

#[test]
fn what_cannot_be_drawn_is_named_unless_it_is_not_shown() {
    expect_refusal(&label("<input/>"), "<input> in <foreignObject>");
    expect_refusal(&label("<p style='float:left'>a</p>"), "float on <p>");
    expect_refusal(&label("<p style='aspect-ratio:1'>a</p>"), "aspect-ratio on <p>");
    expect_refusal(&label("<ol reversed=''><li>a</li></ol>"), "reversed");
    expect_refusal(&label("<details>a</details>"), "<details>");
    expect_refusal(&label("<style>i::before{content:'x'}</style><i/>"), "::before");
    let plain = boxes(&[[0, 0, 9, 9]]);
    expect_same(&format!("<switch>{plain}{}</switch>", label("<input/>")), &plain);
}
