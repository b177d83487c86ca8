//! A point or a direction in `f32`, the precision that the shaders work in.

use std::ops::{Add, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Vector {
    pub(super) x: f32,
    pub(super) y: f32,
}

#[inline]
pub(super) fn vector(x: f32, y: f32) -> Vector {
    Vector { x, y }
}

impl Add for Vector {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        vector(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vector {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        vector(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Vector {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f32) -> Self {
        vector(self.x * factor, self.y * factor)
    }
}

impl Neg for Vector {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        vector(-self.x, -self.y)
    }
}

impl Vector {
    #[inline]
    pub(super) fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    #[inline]
    pub(super) fn cross(self, other: Self) -> f32 {
        self.x * other.y - self.y * other.x
    }

    #[inline]
    pub(super) fn left(self) -> Self {
        vector(self.y, -self.x)
    }

    #[inline]
    pub(super) fn unit_or(self, fallback: Self) -> Self {
        let square = self.dot(self);
        if square > 1e-30 && square < 1e37 { self * square.sqrt().recip() } else { fallback }
    }

    #[inline]
    pub(super) fn turned(self, angle: f32) -> Self {
        let (sine, cosine) = angle.sin_cos();
        self * cosine - self.left() * sine
    }
}

/// The lesser and the greater of two numbers that are not NaN.
#[inline(always)]
pub(super) fn ordered(a: f32, b: f32) -> (f32, f32) {
    (if a < b { a } else { b }, if a > b { a } else { b })
}
