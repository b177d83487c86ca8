//! Reads pairs of grey frames from standard input, and prints a line of evidence for each.
//!
//! A frame is its width and its height, as little-endian `u32`, and then a byte for each pixel.

use std::error::Error;
use std::io::{self, BufRead, Read};

use twinpass_align::{Plane, fit};

fn read_frame(input: &mut impl Read) -> io::Result<(Vec<u8>, [u32; 2])> {
    let mut size = [[0; 4]; 2];
    input.read_exact(size.as_flattened_mut())?;
    let size = size.map(u32::from_le_bytes);
    let mut pixels = vec![0; size[0] as usize * size[1] as usize];
    input.read_exact(&mut pixels)?;
    Ok((pixels, size))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut input = io::stdin().lock();
    while !input.fill_buf()?.is_empty() {
        let frames = [read_frame(&mut input)?, read_frame(&mut input)?];
        let [first, second] = frames.each_ref().map(|(pixels, [w, h])| Plane::new(pixels, *w, *h));
        println!("{}", fit::evidence([first?, second?])?);
    }
    Ok(())
}
