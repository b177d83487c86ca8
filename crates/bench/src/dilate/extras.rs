//! The pass with all four optional outputs.

use anyhow::ensure;
use twinpass_dilate::files::Grid;
use twinpass_dilate::{BufferExtras, Extras, PlaneMut, dilate_with};

use super::{Case, Resident, download, floor, report_stages, time_pass};
use crate::harness::Bench;

pub(super) fn time(bench: &Bench, case: &Case<'_>, resident: &Resident<'_>) -> anyhow::Result<()> {
    let Resident { gpu, dilator, depth, motion, out, .. } = resident;
    let size @ [width, height] = case.frame.size;
    let tiles = size.map(|side| side.div_ceil(case.options.tile_size));
    let [near, mask] = [gpu.image(width, height)?, gpu.image(width, height)?];
    let (offset, tile_max) = (gpu.image(width, height)?, gpu.image(tiles[0], tiles[1])?);
    let mut extras = BufferExtras::default();
    (extras.depth, extras.offset, extras.tile_max) = (Some(&near), Some(&offset), Some(&tile_max));
    extras.mask = Some(&mask);
    let record = |encoder: &mut _| {
        Ok(dilator.encode_with(encoder, depth, motion, out, extras, &case.options)?)
    };
    let name = format!("{}/extras", case.name);
    let floor = floor::time(bench, gpu, size, [2, 4])?;
    bench.report(&name, time_pass(bench, gpu, record)?, Some(("copy", floor)));
    report_stages(bench, gpu, &name, record)?;

    let (depth, motion) = case.frame.planes()?;
    let mut twin = (
        Grid::filled(size, 0.0),
        Grid::filled(size, [0; 2]),
        Grid::filled(tiles, [0.0; 2]),
        Grid::filled(size, 0.0),
    );
    let mut extras = Extras::default();
    (extras.depth, extras.offset) = (Some(twin.0.plane_mut()?), Some(twin.1.plane_mut()?));
    (extras.tile_max, extras.mask) = (Some(twin.2.plane_mut()?), Some(twin.3.plane_mut()?));
    let mut expected = case.frame.motion.clone();
    dilate_with(
        depth,
        motion,
        PlaneMut::new(&mut expected, width, height)?,
        extras,
        &case.options,
    )?;
    let agrees = download(gpu, &near)? == twin.0.values
        && download(gpu, &offset)? == twin.1.values
        && download(gpu, &tile_max)? == twin.2.values
        && download(gpu, &mask)? == twin.3.values;
    ensure!(agrees, "{name}: an output differs from the twin's");
    case.check(&download(gpu, out)?)
}
