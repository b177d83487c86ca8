use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use crate::{Layout, Options, Rect};

/// How files are stitched. The defaults suit any capture.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// Those of the matcher and the painter.
    pub options: Options,
    /// Parts of every frame to leave out, as [`Frame::ignore`](crate::Frame::ignore) does.
    pub ignored: Vec<Rect>,
    /// Finds the order of the pictures too.
    pub unordered: bool,
    /// Goes on after a gap, so that the refusal has all [`pieces`](super::Refusal::pieces).
    /// It does nothing for unordered pictures.
    pub partial: bool,
    /// Paints the frames at these places, and matches nothing.
    pub layout: Option<Layout>,
    /// Is told how far the job has come.
    pub progress: Option<Progress>,
}

type Report = dyn Fn(usize, Option<usize>) -> ControlFlow<()> + Send + Sync;

/// A function that is told the frames that are done, and how many there are if that is known.
#[derive(Clone)]
pub struct Progress(pub(super) Arc<Report>);

impl Progress {
    /// `report` may be called on any thread. If it breaks, the job ends with
    /// [`Error::Cancelled`](super::Error::Cancelled).
    pub fn new(
        report: impl Fn(usize, Option<usize>) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(report))
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Progress")
    }
}
