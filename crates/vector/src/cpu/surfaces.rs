//! Draws a picture's graph of surfaces on the CPU, innermost first.

use peniko::Color;
use rayon::prelude::*;
use twinpass_gpu_core::PlaneMut;

use super::filter::{self, Stored};
use crate::graph::plan::{self, Budget, Drawing, Surface, Window};
use crate::paint::Palette;
use crate::resources::Pool;
use crate::{Alpha, Error, Options, Scene};

/// A step takes up to 16 bytes a pixel, and a result 4: 256 MiB each.
const BUDGET: Budget = Budget { step: 1 << 24, results: 1 << 26 };
/// Surfaces of up to this many pixels are made side by side. A larger one has enough work for every thread.
const SMALL_PIXELS: u64 = 1 << 20;

/// Draws one scene with its paints.
pub(super) type Painter =
    fn(&Scene, &Palette<'_>, PlaneMut<'_, [u8; 4]>, &Options) -> Result<(), Error>;

pub(super) fn render(
    scene: &Scene,
    mut out: PlaneMut<'_, [u8; 4]>,
    options: &Options,
    painter: Painter,
) -> Result<(), Error> {
    if scene.paints.nesting == 0 {
        return painter(
            scene,
            &Palette::new(&scene.paints, options.transform, &[], |_| &[])?,
            out,
            options,
        );
    }
    let pool: Pool = scene.workspace.take();
    let backend = Backend { painter, pool: &pool, background: options.background };
    for window in plan::windows(scene, options.transform, out.size(), BUDGET) {
        let window = window?;
        let (pixels, results) = (window.pixels(), backend.surfaces(&window)?);
        backend.draw(
            &window.root,
            &results,
            out.reborrow().crop(pixels.columns(), pixels.rows()),
            *options,
        )?;
    }
    scene.workspace.keep(pool);
    Ok(())
}

struct Backend<'a> {
    painter: Painter,
    pool: &'a Pool,
    background: Color,
}

impl<'a> Backend<'a> {
    fn surfaces(&self, window: &Window<'_>) -> Result<Vec<Option<Stored<'a>>>, Error> {
        let _span = tracing::info_span!("filter").entered();
        let surfaces = &window.surfaces;
        let mut results: Vec<_> = surfaces.iter().map(|_| None).collect();
        let is_small = |surface: &Surface<'_>| {
            surface.steps.iter().all(|step| step.extent.area() <= SMALL_PIXELS)
        };
        let mut end = surfaces.len();
        for batch in
            surfaces.chunk_by(|a, b| a.nesting == b.nesting && is_small(a) && is_small(b)).rev()
        {
            let made =
                batch.par_iter().with_max_len(1).map(|surface| self.surface(surface, &results));
            let made = made.collect::<Result<Vec<_>, _>>()?;
            end -= batch.len();
            results[end..].iter_mut().zip(made).for_each(|(result, made)| *result = made);
        }
        Ok(results)
    }

    fn surface(
        &self,
        surface: &Surface<'_>,
        results: &[Option<Stored<'_>>],
    ) -> Result<Option<Stored<'a>>, Error> {
        filter::run(&surface.steps, self.pool, |drawing, out| {
            let drawing = &surface.drawings[drawing];
            let background =
                if drawing.on_background { self.background } else { Color::TRANSPARENT };
            self.draw(
                drawing,
                results,
                out,
                Options { background, alpha: Alpha::Premultiplied, ..Options::default() },
            )
        })
    }

    fn draw(
        &self,
        drawing: &Drawing<'_>,
        results: &[Option<Stored<'_>>],
        out: PlaneMut<'_, [u8; 4]>,
        options: Options,
    ) -> Result<(), Error> {
        let pixels = |surface: usize| results[surface].as_ref().map_or(&[][..], Stored::bytes);
        let palette =
            Palette::new(&drawing.scene.paints, drawing.view, &drawing.placements, pixels)?;
        (self.painter)(
            drawing.scene,
            &palette,
            out,
            &Options { transform: drawing.view, ..options },
        )
    }
}
