use twinpass_shaders::align::VERIFY;

use super::Uploaded;
use crate::Error;
use crate::cpu::verify::Residual;
use crate::geometry::{Grid, Point, Rect, Shift, X, Y};
use crate::matching::features::CELL;

/// The workgroup size of the shader, in cells.
const GROUP: [u32; 2] = [32, 4];

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Params {
    shift: Shift,
    overlap_min: Point,
    overlap_max: Point,
    widths: Point,
}

impl Uploaded {
    pub(crate) async fn verify(&mut self, shifts: &[Shift]) -> Result<Vec<Grid<Residual>>, Error> {
        let Self { gpu, job, sizes: [first, second], edges, .. } = self;
        let kernel = gpu.kernel(&VERIFY, &[])?;
        let mut downloads = Vec::new();
        for &shift in shifts {
            let overlap = Rect::of_size(*first).intersect(Rect::new(shift, *second));
            let rect = overlap.squares(CELL);
            let params = Params {
                shift,
                overlap_min: overlap.min,
                overlap_max: overlap.max,
                widths: [first[X], second[X]],
            };
            let (params, cells) =
                (gpu.uniform(&params)?, job.buffer::<Residual>(rect.area() as usize)?);
            let bindings = [
                (0, params.binding()),
                (1, edges[0].binding()),
                (2, edges[1].binding()),
                (3, cells.binding()),
            ];
            let [x, y] = [X, Y].map(|axis| (rect.len(axis) as u32).div_ceil(GROUP[axis]));
            kernel.dispatch(job.encoder(), &bindings, [x, y, 1])?;
            downloads.push((rect, job.download(&cells)?));
        }
        job.submit()?;
        let mut grids = Vec::new();
        for (rect, download) in downloads {
            grids.push(Grid { rect, values: download.read(<[_]>::to_vec).await? });
        }
        Ok(grids)
    }
}

#[test]
fn layout_matches_the_shader() {
    twinpass_gpu_core::assert_layout!(VERIFY, Params { shift, overlap_min, overlap_max, widths });
}
