//! `cargo xtask fit`: fits the edge-aware demosaic's filters to a folder of photographs.

mod filter;
mod least_squares;
mod listing;
mod training;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use filter::{Family, Filter};
use training::Example;

const RUST_TABLES: &str = "crates/demosaic/src/tables.rs";
const WGSL_TABLES: &str = "shaders/demosaic/edge_aware_tables.wgsl";

/// Fits the edge-aware demosaic's filter tables, and rewrites their Rust and WGSL sources.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder of sRGB photographs, as PNG files
    photographs: PathBuf,
    /// Seeds the noise, the pattern's shifts and the choice of pixels
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let photographs = training::read_folder(&args.photographs)?;
    let mut filters = Vec::new();
    for family in [filter::BAYER, filter::XTRANS] {
        let examples = training::examples(&photographs, family.pattern, args.seed);
        filters.extend(fit_family(&family, &examples)?);
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    for (path, text) in
        [(RUST_TABLES, listing::rust(&filters)), (WGSL_TABLES, listing::wgsl(&filters))]
    {
        fs::write(root.join(path), text).with_context(|| format!("cannot write {path}"))?;
        println!("wrote {path}");
    }
    Ok(())
}

/// The guide comes first, because it decides the direction weights that the others are fitted with.
fn fit_family(family: &Family, examples: &[Example]) -> Result<Vec<Filter>> {
    let guide = family.guide.fit(family.pattern, examples, None)?;
    let guides: Vec<_> = examples.iter().map(|e| guide.interpolate(family.pattern, e)).collect();
    let mut filters = vec![guide];
    for shape in family.directional {
        filters.push(shape.fit(family.pattern, examples, Some(&guides))?);
    }
    Ok(filters)
}

#[cfg(test)]
mod tests {
    use super::training::{Grid, Random};
    use super::*;

    fn speckles() -> Vec<Grid<[f32; 3]>> {
        let mut random = Random::new(7);
        vec![Grid::from_fn(60, 60, |_| {
            let grey = random.unit() as f32;
            [0.8 * grey, grey, 0.5 * grey + 0.1]
        })]
    }

    fn fitted(family: &Family, seed: u64) -> Vec<Filter> {
        fit_family(family, &training::examples(&speckles(), family.pattern, seed)).unwrap()
    }

    #[test]
    fn every_filter_keeps_flat_colours() {
        for family in [filter::BAYER, filter::XTRANS] {
            for Filter { shape, directions, taps } in fitted(&family, 1) {
                let mut sums = vec![[0.0; 3]; directions];
                for ([x, y], tap) in shape.offsets().zip(taps.chunks(directions)) {
                    let colour = family.pattern.colour([shape.site[0] + x, shape.site[1] + y]);
                    sums.iter_mut().zip(tap).for_each(|(sum, tap)| sum[colour] += tap);
                }
                for (colour, sum) in sums.iter().flat_map(|sums| sums.iter().enumerate()) {
                    let wanted = f32::from(colour == shape.target);
                    assert!((sum - wanted).abs() < 1e-5, "{}: {sums:?}", shape.name);
                }
            }
        }
    }

    #[test]
    fn the_seed_decides_the_tables() {
        let listed = |seed| listing::rust(&fitted(&filter::BAYER, seed));
        assert_eq!(listed(1), listed(1));
        assert_ne!(listed(1), listed(2));
    }
}
