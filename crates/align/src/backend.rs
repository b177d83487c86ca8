//! The matcher's two kernels, on either backend.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use rayon::prelude::*;

use crate::Error;
use crate::cpu::compare::{Moments, Overlap, compare};
use crate::cpu::search::{Found, Line, Query, search};
use crate::geometry::Grid;
use crate::packed::Packed;

#[derive(Clone, Debug)]
pub(crate) enum Backend {
    Cpu,
    #[cfg(feature = "gpu")]
    Gpu(twinpass_gpu_core::Gpu),
}

/// The luma of a pair of frames, where a backend can read it.
pub(crate) enum Kernels<'a> {
    Cpu([&'a Packed; 2]),
    #[cfg(feature = "gpu")]
    Gpu(Box<crate::gpu::uploaded::Uploaded>),
}

impl Backend {
    pub(crate) fn load<'a>(&self, frames: [&'a Packed; 2]) -> Result<Kernels<'a>, Error> {
        Ok(match self {
            Self::Cpu => Kernels::Cpu(frames),
            #[cfg(feature = "gpu")]
            Self::Gpu(gpu) => {
                Kernels::Gpu(Box::new(crate::gpu::uploaded::Uploaded::new(gpu, frames)?))
            }
        })
    }

    /// Runs a future that uses this backend to its end.
    pub(crate) fn block_on<R>(
        &self,
        future: impl Future<Output = Result<R, Error>>,
    ) -> Result<R, Error> {
        #[cfg(all(feature = "gpu", not(target_family = "wasm")))]
        if let Self::Gpu(_) = self {
            return twinpass_gpu_core::block_on(future);
        }
        match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => result,
            // Only a browser's GPU makes a future wait here.
            Poll::Pending => Err(Error::WouldBlock),
        }
    }

    /// Maps the items in parallel on the CPU. A device takes them one at a time, which keeps one
    /// pair's buffers alive and never parks a rayon thread.
    pub(crate) fn map<I: Sync, R: Send>(
        &self,
        items: &[I],
        work: impl Fn(&Self, &I) -> R + Sync,
    ) -> Vec<R> {
        match self {
            Self::Cpu => items.par_iter().map(|item| work(&Self::Cpu, item)).collect(),
            #[cfg(feature = "gpu")]
            Self::Gpu(_) => items.iter().map(|item| work(self, item)).collect(),
        }
    }
}

impl Kernels<'_> {
    pub(crate) async fn search(
        &mut self,
        lines: [&[Line]; 2],
        queries: &[Query],
    ) -> Result<Vec<Found>, Error> {
        match self {
            _ if queries.is_empty() => Ok(Vec::new()),
            Self::Cpu(_) => Ok(search(lines, queries)),
            #[cfg(feature = "gpu")]
            Self::Gpu(uploaded) => uploaded.search(lines, queries).await,
        }
    }

    pub(crate) async fn compare(
        &mut self,
        overlaps: &[Overlap],
    ) -> Result<Vec<Grid<Moments>>, Error> {
        match self {
            Self::Cpu(frames) => Ok(overlaps.par_iter().map(|o| compare(*frames, o)).collect()),
            #[cfg(feature = "gpu")]
            Self::Gpu(uploaded) => uploaded.compare(overlaps).await,
        }
    }
}
