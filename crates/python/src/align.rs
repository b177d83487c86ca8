//! `stitch` and `Stitcher`.

use std::convert::identity;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{anyhow, ensure};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayon::prelude::*;
use twinpass::Backend;
use twinpass_align::files::{self, Input, Pixels, Progress, Settings};
use twinpass_align::{
    Aligner, Direction, Feature, Frame, Layout, Options, Page, Placement, Rect, Sample,
};

use crate::arrays::{Array, Dtype, Image, View};
use crate::engine::{Call, call};
use crate::keywords::{self, Keywords};

/// A frame's x, y and confidence.
type Place = (i32, i32, f32);
/// The page, each frame's place, and the ICC profile.
type Stitched = (Image, Vec<Option<Place>>, Option<Vec<u8>>);

fn place(placement: Placement) -> Place {
    (placement.x, placement.y, placement.confidence)
}

/// `inputs` are paths, each with the file's bytes if it is in memory.
#[pyfunction]
pub(crate) fn stitch(
    py: Python<'_>,
    inputs: Vec<(PathBuf, Option<PyBackedBytes>)>,
    keywords: Keywords<'_>,
) -> PyResult<Stitched> {
    let mut settings = Settings::default();
    (settings.options, settings.ignored) = options(&keywords)?;
    settings.unordered = keywords.flag("unordered")?;
    settings.layout = keywords.get("layout")?.map(|places: Vec<Option<[i32; 2]>>| {
        let frames = places.into_iter().map(|place| place.map(|[x, y]| Placement::new(x, y)));
        Layout { frames: frames.collect() }
    });
    let interrupt = Arc::new(Mutex::new(None));
    let raised = Arc::clone(&interrupt);
    let caller = std::thread::current().id();
    settings.progress = Some(Progress::new(move |_, _| {
        // Python handles signals on one thread only, and others need not wait for the GIL.
        let is_caller = std::thread::current().id() == caller;
        match is_caller.then(|| Python::attach(|py| py.check_signals())) {
            Some(Err(error)) => {
                *raised.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        }
    }));

    let stitched = call(py, keywords.backend()?, |call| {
        let input = |(path, bytes): &(PathBuf, Option<PyBackedBytes>)| match bytes {
            Some(bytes) => Input::bytes(path, bytes.to_vec()),
            None => Input::path(path),
        };
        let inputs: Vec<_> = inputs.iter().map(input).collect();
        let stitched = match aligner(call)? {
            Some(aligner) => files::stitch_on(&aligner, &inputs, &settings)?,
            None => files::stitch(&inputs, &settings)?,
        };
        call.warn(stitched.warnings());
        let image = match stitched.pixels() {
            Pixels::Eight(page) => image(page, false),
            Pixels::Sixteen(page) => image(page, false),
        };
        let places = stitched.frames().map(|(_, placement)| placement.map(place)).collect();
        Ok((image, places, stitched.tags().colour.icc_profile()))
    });
    let interrupt = interrupt.lock().unwrap_or_else(PoisonError::into_inner).take();
    interrupt.map_or(stitched, Err)
}

/// The CPU matches a pair in less time than it takes to send it to a GPU, so `auto` stays there.
fn aligner(call: &Call) -> anyhow::Result<Option<Arc<Aligner>>> {
    call.run(0.0, |device| Ok(device.map(|device| device.kernel(Aligner::new)).transpose()?))
}

/// The options, and the rectangles to ignore.
fn options(keywords: &Keywords<'_>) -> PyResult<(Options, Vec<Rect>)> {
    let directions = [
        ("auto", Direction::Auto),
        ("vertical", Direction::Vertical),
        ("down", Direction::Down),
        ("up", Direction::Up),
        ("horizontal", Direction::Horizontal),
        ("rightwards", Direction::Rightwards),
        ("leftwards", Direction::Leftwards),
    ];
    let features = [("edges", Feature::Edges), ("intensity", Feature::Intensity)];
    let mut options = Options::default();
    options.direction = keywords.choice("direction", &directions)?.unwrap_or_default();
    options.feature = keywords.choice("match", &features)?.unwrap_or_default();
    options.region = keywords.rect("region")?;
    options.match_exposure = !keywords.flag("keep_exposure")?;
    keywords.set("window", &mut options.window_rows)?;
    keywords.set("input_crop", &mut options.input_crop)?;
    keywords.set("output_crop", &mut options.output_crop)?;
    let ignored: Vec<[u32; 4]> = keywords.get("ignore")?.unwrap_or_default();
    Ok((options, ignored.into_iter().map(keywords::rect).collect()))
}

trait Channel: Sample + numpy::Element + bytemuck::Pod + PartialEq + Sync {
    const OPAQUE: Self;
}

impl Channel for u8 {
    const OPAQUE: Self = Self::MAX;
}

impl Channel for u16 {
    const OPAQUE: Self = Self::MAX;
}

/// RGB, unless the page has a pixel that is not opaque or `keeps_alpha`.
fn image<T: Channel>(page: &Page<T>, keeps_alpha: bool) -> Image {
    let (size, width) = ([page.width(), page.height()], page.width().max(1) as usize);
    if !keeps_alpha && page.is_filled() {
        let mut rgb: Vec<[T; 3]> = bytemuck::zeroed_vec(width * page.height() as usize);
        let rows = rgb.par_chunks_mut(width).zip(0..page.height()).with_min_len(64);
        let copy = |row: &mut Vec<[T; 4]>, (out, y): (&mut [[T; 3]], u32)| {
            page.read_row(y, row);
            out.iter_mut().zip(&*row).for_each(|(out, &[r, g, b, _])| *out = [r, g, b]);
            row.iter().fold(true, |all, pixel| all & (pixel[3] == T::OPAQUE))
        };
        if rows.map_init(|| bytemuck::zeroed_vec(width), copy).all(identity) {
            return Image::new(size, rgb);
        }
    }
    Image::new(size, page.to_vec())
}

fn frame<T: Channel>(array: View<'_>, ignored: &[Rect]) -> anyhow::Result<Frame<T>> {
    let pixels = match array.channels {
        1 => array.collect(|grey: T| [grey, grey, grey, T::OPAQUE]),
        3 => array.collect(|[r, g, b]: [T; 3]| [r, g, b, T::OPAQUE]),
        _ => array.collect(identity),
    }?;
    Ok(ignored
        .iter()
        .copied()
        .fold(Frame::new(pixels, array.size[0], array.size[1])?, Frame::ignore))
}

enum Typed {
    Eight(twinpass_align::Stitcher<u8>),
    Sixteen(twinpass_align::Stitcher<u16>),
}

/// Evaluates `$body` with the stitcher of either sample type.
macro_rules! with_stitcher {
    ($typed:expr, $stitcher:ident => $body:expr) => {
        match $typed {
            Typed::Eight($stitcher) => $body,
            Typed::Sixteen($stitcher) => $body,
        }
    };
}

/// Takes arrays as they come. The first one decides the sample type.
#[pyclass(frozen, module = "twinpass._native")]
pub(crate) struct Stitcher {
    backend: Backend,
    options: Options,
    ignored: Vec<Rect>,
    typed: Mutex<Option<Typed>>,
}

impl Stitcher {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        dtype: Option<Dtype>,
        work: impl FnOnce(&mut Typed) -> anyhow::Result<T> + Send,
    ) -> PyResult<T> {
        fn start<T: Sample>(
            aligner: Option<&Aligner>,
            options: &Options,
        ) -> anyhow::Result<twinpass_align::Stitcher<T>> {
            Ok(aligner.map_or_else(
                || twinpass_align::Stitcher::new(options),
                |gpu| gpu.stitcher(options),
            )?)
        }
        call(py, self.backend, |call| {
            let aligner = aligner(call)?;
            let mut slot =
                self.typed.lock().map_err(|_| anyhow!("an earlier call broke this stitcher"))?;
            let typed = match (&mut *slot, dtype) {
                (Some(typed), _) => typed,
                (slot, Some(Dtype::U8)) => {
                    slot.insert(Typed::Eight(start(aligner.as_deref(), &self.options)?))
                }
                (slot, Some(_)) => {
                    slot.insert(Typed::Sixteen(start(aligner.as_deref(), &self.options)?))
                }
                (None, None) => return Err(twinpass_align::Error::NoFrames.into()),
            };
            let own = if matches!(typed, Typed::Eight(_)) { Dtype::U8 } else { Dtype::U16 };
            ensure!(dtype.is_none_or(|dtype| dtype == own), "the frames differ in dtype");
            work(typed)
        })
    }
}

#[pymethods]
impl Stitcher {
    #[new]
    fn new(keywords: Keywords<'_>) -> PyResult<Self> {
        let (options, ignored) = options(&keywords)?;
        Ok(Self { backend: keywords.backend()?, options, ignored, typed: Mutex::default() })
    }

    fn push(&self, py: Python<'_>, array: Array<'_>) -> PyResult<Place> {
        let array = array.view()?;
        self.with(py, Some(array.dtype), |typed| {
            with_stitcher!(typed, stitcher => Ok(place(stitcher.push(frame(array, &self.ignored)?)?)))
        })
    }

    /// The arrays have one dtype.
    fn push_all(&self, py: Python<'_>, arrays: Vec<Array<'_>>) -> PyResult<()> {
        let arrays = arrays.iter().map(Array::view).collect::<PyResult<Vec<_>>>()?;
        self.with(py, arrays.first().map(|array| array.dtype), |typed| {
            with_stitcher!(typed, stitcher => {
                let frames = arrays.par_iter().map(|&array| frame(array, &self.ignored));
                Ok(stitcher.push_all(frames.collect::<anyhow::Result<_>>()?)?)
            })
        })
    }

    fn page(&self, py: Python<'_>, keeps_alpha: bool) -> PyResult<Stitched> {
        self.with(py, None, |typed| {
            with_stitcher!(typed, stitcher => {
                let page = stitcher.page();
                Ok((image(page, keeps_alpha), page.placements().map(place).map(Some).collect(), None))
            })
        })
    }
}
