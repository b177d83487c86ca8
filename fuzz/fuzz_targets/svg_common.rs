//! What the SVG targets that fill in a document share.

use std::sync::LazyLock;

use twinpass_vector::peniko::Color;
use twinpass_vector::svg::{Document, Fit, Options, Strictness};

/// Draws the content of an `<svg>`. It has no folder, so it may read no file. The system's fonts are loaded once.
pub fn draw(body: &str) {
    static OPTIONS: LazyLock<Options> = LazyLock::new(|| {
        let mut options = Options::default();
        options.strictness = Strictness::Lenient;
        options
    });
    let text =
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40">{body}</svg>"#);
    let drawing =
        Document::parse(text.as_bytes(), &OPTIONS).and_then(|it| it.fit(Fit::Within(40, 40)));
    drawing.and_then(|drawing| drawing.render(Color::WHITE)).ok();
}
