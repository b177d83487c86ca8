//! NumPy arrays as planes, and vectors as NumPy arrays.

use anyhow::anyhow;
use bytemuck::Pod;
use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use twinpass_gpu_core::Plane;

/// An array whose rows may have gaps between them, as `_inputs.Rows` describes it.
#[derive(FromPyObject)]
pub(crate) struct Array<'py> {
    /// From the first sample to the last, gaps included.
    memory: PyReadonlyArray1<'py, u8>,
    width: u32,
    height: u32,
    channels: usize,
    /// Pixels from one row to the next.
    stride: usize,
    dtype: Dtype,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dtype {
    U8,
    U16,
    F16,
    F32,
}

impl<'py> FromPyObject<'_, 'py> for Dtype {
    type Error = PyErr;

    /// From NumPy's letter for it.
    fn extract(letter: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match letter.extract()? {
            'B' => Ok(Self::U8),
            'H' => Ok(Self::U16),
            'e' => Ok(Self::F16),
            'f' => Ok(Self::F32),
            other => Err(crate::keywords::invalid("dtype", other)),
        }
    }
}

/// An [`Array`] that can be used without the GIL.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    memory: &'a [u8],
    pub(crate) size: [u32; 2],
    pub(crate) channels: usize,
    stride: usize,
    pub(crate) dtype: Dtype,
}

impl Array<'_> {
    pub(crate) fn view(&self) -> PyResult<View<'_>> {
        let &Self { width, height, channels, stride, dtype, .. } = self;
        Ok(View { memory: self.memory.as_slice()?, size: [width, height], channels, stride, dtype })
    }
}

impl<'a> View<'a> {
    /// `P` is a whole pixel.
    pub(crate) fn plane<P: Pod>(self) -> anyhow::Result<Plane<'a, P>> {
        let pixels = bytemuck::try_cast_slice(self.memory).map_err(|cause| anyhow!("{cause}"))?;
        Ok(Plane::with_stride(pixels, self.size[0], self.size[1], self.stride)?)
    }

    /// The bytes of a row.
    pub(crate) fn row(self, y: u32, pixel_bytes: usize) -> &'a [u8] {
        &self.memory[y as usize * self.stride * pixel_bytes..]
            [..self.size[0] as usize * pixel_bytes]
    }

    /// A copy of the pixels, each passed through `convert`.
    pub(crate) fn collect<P: Pod, Q>(self, convert: impl Fn(P) -> Q) -> anyhow::Result<Vec<Q>> {
        let mut pixels = Vec::new();
        pixels.try_reserve_exact(self.size[0] as usize * self.size[1] as usize)?;
        self.plane()?.rows().for_each(|row| pixels.extend(row.iter().copied().map(&convert)));
        Ok(pixels)
    }
}

/// Pixels on their way to Python, which takes over their memory.
pub(crate) struct Image {
    size: [u32; 2],
    channels: usize,
    into_array: Box<IntoArray>,
}

/// Makes the array, in a given shape.
type IntoArray = dyn for<'py> FnOnce(Python<'py>, &[usize]) -> PyResult<Bound<'py, PyAny>> + Send;

impl Image {
    /// With one channel, the array has two dimensions.
    pub(crate) fn new<T: Element + 'static, const N: usize>(
        size: [u32; 2],
        pixels: Vec<[T; N]>,
    ) -> Self {
        Self {
            size,
            channels: N,
            into_array: Box::new(|py, shape| {
                Ok(PyArray1::from_vec(py, pixels.into_flattened()).reshape(shape)?.into_any())
            }),
        }
    }
}

impl<'py> IntoPyObject<'py> for Image {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let shape = [self.size[1] as usize, self.size[0] as usize, self.channels];
        (self.into_array)(py, &shape[..if self.channels == 1 { 2 } else { 3 }])
    }
}
