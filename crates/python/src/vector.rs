//! `render_svg`.

use std::path::PathBuf;

use anyhow::{Context as _, anyhow};
use pyo3::prelude::*;
use twinpass_vector::peniko::{Color, color};
use twinpass_vector::svg::{self, ColorScheme, Document, Fit, Generic, Strictness};
use twinpass_vector::{Error, Renderer};

use crate::arrays::Image;
use crate::engine::call;
use crate::keywords::{Keywords, invalid};

/// The system's fonts and those of some folders, which are loaded once.
#[pyclass(frozen, module = "twinpass._native")]
pub(crate) struct Fonts(svg::Fonts);

#[pymethods]
impl Fonts {
    #[new]
    fn new(folders: Vec<PathBuf>, generics: Vec<(String, String)>) -> PyResult<Self> {
        svg::capture_log();
        let mut fonts = folders.into_iter().fold(svg::Fonts::system(), svg::Fonts::with_folder);
        for (generic, family) in &generics {
            let unknown =
                || invalid("generic_fonts", format_args!("{generic:?} is no generic family"));
            fonts = fonts.with_generic(Generic::from_name(generic).ok_or_else(unknown)?, family);
        }
        match generics.iter().find(|(_, family)| !fonts.has_family(family)) {
            Some((_, family)) => {
                Err(invalid("generic_fonts", format_args!("{family:?} is not installed")))
            }
            None => Ok(Self(fonts)),
        }
    }
}

#[pyfunction]
pub(crate) fn render_svg(
    py: Python<'_>,
    data: &[u8],
    name: &str,
    fonts: &Fonts,
    keywords: Keywords<'_>,
) -> PyResult<Image> {
    let mut options = svg::Options::default();
    options.fonts = fonts.0.clone();
    options.folder = keywords.get("folder")?;
    options.allow_outside_files = keywords.flag("allow_outside_files")?;
    let schemes = [("light", ColorScheme::Light), ("dark", ColorScheme::Dark)];
    options.color_scheme = keywords.choice("color_scheme", &schemes)?.unwrap_or_default();
    options.strictness = match (keywords.flag("strict")?, keywords.flag("lenient")?) {
        (true, true) => return Err(invalid("strict", "it cannot be given with lenient")),
        (true, false) => Strictness::Strict,
        (false, true) => Strictness::Lenient,
        (false, false) => Strictness::default(),
    };
    let background = match keywords.get::<String>("background")? {
        Some(css) => {
            color::parse_color(&css).map_err(|error| invalid("background", error))?.to_alpha_color()
        }
        None => Color::TRANSPARENT,
    };
    let fit = fit(&keywords)?;

    call(py, keywords.backend()?, |call| {
        let explain = |error| match error {
            Error::Incomplete { .. } if options.strictness != Strictness::Strict => {
                anyhow!("{error} (lenient=True draws the rest)")
            }
            error => error.into(),
        };
        let drawing = Document::parse(data, &options).and_then(|document| document.fit(fit));
        let drawing = drawing.map_err(explain).with_context(|| name.to_owned())?;
        call.warn(drawing.warnings.iter().map(|warning| format!("{name}: {warning}")));
        let pixels = call.run(twinpass::cost::vector(drawing.size, data.len()), |device| {
            Ok(match device {
                Some(device) => drawing.render_on(&*device.kernel(Renderer::new)?, background)?,
                None => drawing.render(background)?,
            })
        });
        Ok(Image::new(drawing.size, pixels.with_context(|| name.to_owned())?))
    })
}

fn fit(keywords: &Keywords<'_>) -> PyResult<Fit> {
    let side = |name| match keywords.get(name)? {
        Some(0) => Err(invalid(name, "it must be at least 1")),
        side => Ok(side),
    };
    let (width, height, zoom) = (side("width")?, side("height")?, keywords.get::<f64>("zoom")?);
    if zoom.is_some_and(|zoom| !(zoom > 0.0 && zoom.is_finite()) || width.or(height).is_some()) {
        return Err(invalid(
            "zoom",
            "it must be above 0, and cannot be given with width or height",
        ));
    }
    Ok(Fit::new(width, height, zoom))
}
