//! Printing rows.

use crate::harness::{Bench, Clock, Sample};

impl Bench {
    /// Prints a row: a case's sample, and the peer or copy floor that it is held against.
    pub(crate) fn report(&self, case: &str, ours: Sample, beside: Option<(&str, Sample)>) {
        let milliseconds = |sample: Sample| sample.median.as_secs_f64() * 1e3;
        let (backend, clock) = match ours.clock {
            Clock::Cpu => ("cpu", "host"),
            Clock::GpuHost => ("gpu", "host"),
            Clock::GpuKernel => ("gpu", "kernel"),
        };
        let adapter = match ours.clock {
            Clock::Cpu => format!("{} threads", rayon::current_num_threads()),
            _ => self.gpu().map(|gpu| gpu.info().name.clone()).unwrap_or_default(),
        };
        let (time, megabytes) = (milliseconds(ours), ours.peak_bytes as f64 / 1e6);
        let beside = beside.map(|(name, sample)| (name, milliseconds(sample)));
        if self.args.json {
            let beside =
                beside.map(|(name, time)| serde_json::json!({"name": name, "median_ms": time}));
            let row = serde_json::json!({
                "case": case, "backend": backend, "clock": clock, "adapter": adapter,
                "median_ms": time, "peak_bytes": ours.peak_bytes, "beside": beside,
            });
            println!("{row}");
        } else {
            let beside = beside
                .map(|(name, theirs)| format!("{:.3} x {name} ({theirs:.4} ms)", time / theirs));
            println!(
                "{case:<42} {backend} {clock:<6} {time:>10.4} ms {megabytes:>7.1} MB  {adapter}  {}",
                beside.unwrap_or_default()
            );
        }
    }
}
