use twinpass_shaders::align::COMPARE;

use super::uploaded::Uploaded;
use crate::Error;
use crate::cpu::compare::{Moments, Overlap};
use crate::geometry::{Grid, Point, X, Y};

/// The workgroup size of the shader, in cells.
const GROUP: [u32; 2] = [32, 4];

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Params {
    first_corner: Point,
    second_corner: Point,
    cells: Point,
    widths: Point,
    heights: Point,
}

impl Uploaded {
    pub(crate) async fn compare(
        &mut self,
        overlaps: &[Overlap],
    ) -> Result<Vec<Grid<Moments>>, Error> {
        let Self { gpu, job, sizes, luma } = self;
        let [widths, heights] = [X, Y].map(|axis| sizes.map(|size| size[axis]));
        let kernel = gpu.kernel(&COMPARE, &[])?;
        let mut downloads = Vec::new();
        for overlap in overlaps {
            let Overlap { cells: rect, .. } = *overlap;
            if rect.is_empty() {
                downloads.push(None);
                continue;
            }
            let [first_corner, second_corner] = overlap.corners(rect.min);
            let params =
                Params { first_corner, second_corner, cells: rect.size(), widths, heights };
            let (params, moments) =
                (gpu.uniform(&params)?, job.buffer::<Moments>(rect.area() as usize)?);
            let bindings = [
                ("params", params.binding()),
                ("first", luma[0].binding()),
                ("second", luma[1].binding()),
                ("moments", moments.binding()),
            ];
            let [x, y] = [X, Y].map(|axis| (rect.len(axis) as u32).div_ceil(GROUP[axis]));
            kernel.dispatch(job.encoder(), &bindings, [x, y, 1])?;
            downloads.push(Some(job.download(&moments)?));
        }
        job.submit()?;
        let mut grids = Vec::new();
        for (overlap, download) in overlaps.iter().zip(downloads) {
            let values = match download {
                Some(download) => download.read(<[_]>::to_vec).await?,
                None => Vec::new(),
            };
            grids.push(Grid { rect: overlap.cells, values });
        }
        Ok(grids)
    }
}

#[test]
fn layout_matches_the_shader() {
    twinpass_gpu_core::assert_layout!(
        COMPARE,
        Params { first_corner, second_corner, cells, widths, heights }
    );
}
