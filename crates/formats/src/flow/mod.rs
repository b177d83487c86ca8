//! Depth maps and motion vectors.

pub mod blender;
mod colour;
pub mod flo;
pub mod pfm;

use twinpass_dilate::{Plane, PlaneMut};

pub use self::colour::Palette;

/// An image without padding, top row first.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid<T> {
    pub size: [u32; 2],
    pub values: Vec<T>,
}

impl<T: Clone> Grid<T> {
    pub fn filled(size: [u32; 2], value: T) -> Self {
        Self { size, values: vec![value; size[0] as usize * size[1] as usize] }
    }

    pub fn plane(&self) -> Plane<'_, T> {
        Plane::new(&self.values, self.size[0], self.size[1]).expect("the values fill the size")
    }

    pub fn plane_mut(&mut self) -> PlaneMut<'_, T> {
        PlaneMut::new(&mut self.values, self.size[0], self.size[1])
            .expect("the values fill the size")
    }
}
