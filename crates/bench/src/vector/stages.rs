//! Where a frame's time goes: the host's spans, and the device's dispatches.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};
use twinpass_gpu_core::Gpu;

use crate::harness::{Bench, Clock, Sample};

const FRAMES: usize = 15;

/// Each span that has begun on this thread: its name, its start, and once it has ended its time.
#[derive(Default)]
struct Spans(Mutex<Vec<(&'static str, Instant, Duration)>>);

impl Subscriber for Spans {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_span()
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        let mut spans = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        spans.push((span.metadata().name(), Instant::now(), Duration::ZERO));
        Id::from_u64(spans.len() as u64)
    }

    fn exit(&self, id: &Id) {
        let span =
            &mut self.0.lock().unwrap_or_else(PoisonError::into_inner)[id.into_u64() as usize - 1];
        span.2 = span.1.elapsed();
    }

    fn enter(&self, _: &Id) {}

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn event(&self, _: &Event<'_>) {}
}

/// Reports the median time of each stage of `frame`. A span's time includes those within it.
pub(super) fn report(
    bench: &Bench,
    gpu: &Gpu,
    case: &str,
    mut frame: impl FnMut() -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let spans = Arc::new(Spans::default());
    tracing::subscriber::with_default(spans.clone(), || (0..FRAMES).try_for_each(|_| frame()))?;
    let spans = spans.0.lock().unwrap_or_else(PoisonError::into_inner);
    let mut times: Vec<_> =
        spans.iter().map(|&(name, _, time)| (name, Clock::GpuHost, time)).collect();
    for _ in 0..FRAMES {
        times.extend(
            gpu.profile(&mut frame)?.into_iter().map(|(name, time)| (name, Clock::GpuKernel, time)),
        );
    }
    while let Some(&(name, clock, _)) = times.first() {
        let own: Vec<_> = times.extract_if(.., |time| time.0 == name).map(|time| time.2).collect();
        // A stage may run several times in a frame.
        let mut sums: Vec<Duration> =
            own.chunks(own.len().div_ceil(FRAMES)).map(|frame| frame.iter().sum()).collect();
        sums.sort();
        let median = sums[sums.len() / 2];
        bench.report(&format!("{case}, {name}"), Sample { clock, median, peak_bytes: 0 }, None);
    }
    Ok(())
}
