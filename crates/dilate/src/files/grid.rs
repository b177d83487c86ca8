use crate::{CoreError, Plane, PlaneMut};

/// An image without padding, top row first.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid<T> {
    /// Width and height.
    pub size: [u32; 2],
    /// Row by row.
    pub values: Vec<T>,
}

impl<T: Clone> Grid<T> {
    /// A grid of one value.
    pub fn filled(size: [u32; 2], value: T) -> Self {
        Self { size, values: vec![value; size[0] as usize * size[1] as usize] }
    }

    /// Fails if the values do not fill the size.
    pub fn plane(&self) -> Result<Plane<'_, T>, CoreError> {
        Plane::new(&self.values, self.size[0], self.size[1])
    }

    /// Fails if the values do not fill the size.
    pub fn plane_mut(&mut self) -> Result<PlaneMut<'_, T>, CoreError> {
        PlaneMut::new(&mut self.values, self.size[0], self.size[1])
    }

    /// The rows, from the top.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &[T]> {
        self.values.chunks(self.size[0].max(1) as usize)
    }
}
