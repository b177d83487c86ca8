//! The matcher's two kernels, on either backend.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use rayon::prelude::*;

use super::features::Features;
use crate::Error;
use crate::cpu::propose::{Hits, Strip, propose};
use crate::cpu::verify::{Residual, verify};
use crate::geometry::{Grid, Shift};

#[derive(Clone, Debug)]
pub(crate) enum Backend {
    Cpu,
    #[cfg(feature = "gpu")]
    Gpu(twinpass_gpu_core::Gpu),
}

/// A pair of frames, where a backend can read them.
pub(crate) enum Kernels<'a> {
    Cpu(&'a Features, &'a Features),
    #[cfg(feature = "gpu")]
    Gpu(Box<crate::gpu::Uploaded>),
}

impl Backend {
    pub(crate) fn load<'a>(
        &self,
        first: &'a Features,
        second: &'a Features,
    ) -> Result<Kernels<'a>, Error> {
        Ok(match self {
            Self::Cpu => Kernels::Cpu(first, second),
            #[cfg(feature = "gpu")]
            Self::Gpu(gpu) => {
                Kernels::Gpu(Box::new(crate::gpu::Uploaded::new(gpu, first, second)?))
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
    pub(crate) async fn propose(&mut self, strips: &[Strip]) -> Result<Vec<Hits>, Error> {
        match self {
            Self::Cpu(first, second) => Ok(propose(first.searched(), second.searched(), strips)),
            #[cfg(feature = "gpu")]
            Self::Gpu(uploaded) => uploaded.propose(strips).await,
        }
    }

    pub(crate) async fn verify(&mut self, shifts: &[Shift]) -> Result<Vec<Grid<Residual>>, Error> {
        match self {
            Self::Cpu(first, second) => Ok(shifts
                .par_iter()
                .map(|&shift| verify(&first.edges, &second.edges, shift))
                .collect()),
            #[cfg(feature = "gpu")]
            Self::Gpu(uploaded) => uploaded.verify(shifts).await,
        }
    }
}
