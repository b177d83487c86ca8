//! Device time from timestamp queries.

use std::time::Duration;

use parking_lot::Mutex;

use super::{Buffer, Dispatch, Gpu, block_on};
use crate::Error;

/// Dispatches that one profile can time: each takes two queries of a set.
const MAX_PROFILED: u32 = wgpu::QUERY_SET_MAX_QUERIES / 2;

/// While a profile is being taken, its queries and the name of each dispatch so far.
pub(super) type Profile = Mutex<Option<(wgpu::QuerySet, Vec<&'static str>)>>;

impl Gpu {
    /// Submits what `record` records, and returns the time that the device spent on it.
    ///
    /// Needs `Features::TIMESTAMP_QUERY`.
    pub fn time<E: From<Error>>(
        &self,
        record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<(), E>,
    ) -> Result<Duration, E> {
        let queries = self.timestamp_queries(2)?;
        let mut job = self.job();
        drop(timed_pass(job.encoder(), &queries, Some(0), None));
        record(job.encoder())?;
        drop(timed_pass(job.encoder(), &queries, None, Some(1)));
        job.submit()?;
        Ok(self.intervals(&queries, 1)?[0])
    }

    /// Runs `work`, and returns the shader name and device time of each dispatch that any thread
    /// records meanwhile. `work` must also submit them.
    ///
    /// Needs `Features::TIMESTAMP_QUERY`.
    pub fn profile<E: From<Error>>(
        &self,
        work: impl FnOnce() -> Result<(), E>,
    ) -> Result<Vec<(&'static str, Duration)>, E> {
        let queries = self.timestamp_queries(2 * MAX_PROFILED)?;
        *self.0.profile.lock() = Some((queries.clone(), Vec::new()));
        let result = work();
        let names = self.0.profile.lock().take().map(|(_, names)| names).unwrap_or_default();
        result?;
        Self::check_limit(
            "a profile",
            "number of timed dispatches",
            names.len() as u64,
            MAX_PROFILED.into(),
        )?;
        let times = self.intervals(&queries, names.len() as u32)?;
        Ok(names.into_iter().zip(times).collect())
    }

    /// If a profile is being taken, records each dispatch in a timed pass and returns true.
    pub(super) fn record_profiled(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        dispatches: &[Dispatch],
    ) -> bool {
        let Some((queries, names)) = &mut *self.0.profile.lock() else { return false };
        for dispatch in dispatches {
            let first = 2 * (names.len() as u32 % MAX_PROFILED);
            names.push(dispatch.name);
            dispatch.record(&mut timed_pass(encoder, queries, Some(first), Some(first + 1)));
        }
        true
    }

    fn timestamp_queries(&self, count: u32) -> Result<wgpu::QuerySet, Error> {
        if !self.device().features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Err(Error::MissingFeature("TIMESTAMP_QUERY".into()));
        }
        let descriptor =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count };
        self.checked(|| self.device().create_query_set(&descriptor))
    }

    /// The times between the first `pairs` pairs of timestamps.
    fn intervals(&self, queries: &wgpu::QuerySet, pairs: u32) -> Result<Vec<Duration>, Error> {
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let bytes = size_of::<[u64; 2]>() as u64 * u64::from(pairs.max(1));
        let ticks =
            Buffer::<[u64; 2]>::wrap(self.allocate("twinpass timestamps", bytes, usage, false)?);
        let mut job = self.job();
        job.encoder().resolve_query_set(queries, 0..2 * pairs, ticks.raw(), 0);
        let download = job.download_first(&ticks, pairs as usize)?;
        job.submit()?;
        let tick_seconds = f64::from(self.queue().get_timestamp_period()) * 1e-9;
        let interval = |&[start, end]: &[u64; 2]| {
            Duration::from_secs_f64(end.saturating_sub(start) as f64 * tick_seconds)
        };
        block_on(download.read(|ticks| ticks.iter().map(interval).collect()))
    }
}

fn timed_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    query_set: &wgpu::QuerySet,
    start: Option<u32>,
    end: Option<u32>,
) -> wgpu::ComputePass<'a> {
    let writes = wgpu::ComputePassTimestampWrites {
        query_set,
        beginning_of_pass_write_index: start,
        end_of_pass_write_index: end,
    };
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
        label: None,
        timestamp_writes: Some(writes),
    })
}
