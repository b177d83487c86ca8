use twinpass_shaders::align::SEARCH;

use super::uploaded::Uploaded;
use crate::Error;
use crate::cpu::search::{Found, Line, Query};

impl Uploaded {
    /// There is a workgroup for each query, and the matcher asks a few thousand at most.
    pub(crate) async fn search(
        &mut self,
        lines: [&[Line]; 2],
        queries: &[Query],
    ) -> Result<Vec<Found>, Error> {
        let Self { gpu, job, .. } = self;
        let (first, second) = (job.upload_slice(lines[0])?, job.upload_slice(lines[1])?);
        let (asked, found) = (job.upload_slice(queries)?, job.buffer::<Found>(queries.len())?);
        let bindings = [
            ("first", first.binding()),
            ("second", second.binding()),
            ("queries", asked.binding()),
            ("found", found.binding()),
        ];
        gpu.kernel(&SEARCH, &[])?.dispatch(
            job.encoder(),
            &bindings,
            [queries.len() as u32, 1, 1],
        )?;
        let download = job.download(&found)?;
        job.submit()?;
        Ok(download.read(<[_]>::to_vec).await?)
    }
}

#[test]
fn layouts_match_the_shader() {
    use twinpass_gpu_core::assert_layout;

    use crate::cpu::search::Candidates;
    assert_layout!(SEARCH, Candidates { start, count, span });
    assert_layout!(SEARCH, Query { samples, searched, own, limit, spread, slack, sliding });
    assert_layout!(SEARCH, Found { least, counts, places });
}
