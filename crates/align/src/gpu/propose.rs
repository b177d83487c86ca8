use twinpass_shaders::align::PROPOSE;

use super::Uploaded;
use crate::Error;
use crate::cpu::propose::{Hits, Strip};
use crate::geometry::{Point, Rect, X};

/// Positions that one workgroup tries, as in the shader.
const GROUP_POSITIONS: u32 = 4096;
/// Strip rows that one submission may have to compare, if every position passed its keys.
const SUBMISSION_ROWS: i64 = 1 << 31;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Params {
    widths: Point,
}

impl Uploaded {
    pub(crate) async fn propose(&mut self, strips: &[Strip]) -> Result<Vec<Hits>, Error> {
        let Self { gpu, job, sizes, searched, .. } = self;
        let kernel = gpu.kernel(&PROPOSE, &[])?;
        let params = gpu.uniform(&Params { widths: sizes.map(|size| size[X]) })?;
        let positions =
            strips.iter().map(|strip| Rect::of_size(strip.search_size).area()).max().unwrap_or(1);
        let rows = strips.iter().map(|strip| i64::from(strip.size[1])).max().unwrap_or(1);
        let fitting = gpu.max_binding_bytes() as usize / size_of::<Hits>();
        let mut downloads = Vec::new();
        for strips in
            strips.chunks(((SUBMISSION_ROWS / (positions * rows)) as usize).min(fitting).max(1))
        {
            let (described, hits) = (job.upload_slice(strips)?, job.buffer::<Hits>(strips.len())?);
            hits.clear(job.encoder());
            let bindings = [
                (0, params.binding()),
                (1, searched[0].binding()),
                (2, searched[1].binding()),
                (3, described.binding()),
                (4, hits.binding()),
            ];
            let groups = [(positions as u32).div_ceil(GROUP_POSITIONS), strips.len() as u32, 1];
            kernel.dispatch(job.encoder(), &bindings, groups)?;
            downloads.push(job.download(&hits)?);
            job.submit()?;
        }
        let mut all = Vec::with_capacity(strips.len());
        for download in downloads {
            download
                .read(|hits| all.extend(hits.iter().map(|hits| hits.map(|inverted| !inverted))))
                .await?;
        }
        Ok(all)
    }
}

#[test]
fn layouts_match_the_shader() {
    use twinpass_gpu_core::assert_layout;
    assert_layout!(PROPOSE, Params { widths });
    assert_layout!(
        PROPOSE,
        Strip { origin, size, search_origin, search_size, keys, limit, padding }
    );
}
