//! Tests of reading and writing, on files that the tests make.

mod colour;
mod damage;
mod files;
mod frames;
mod reading;
mod writing;
