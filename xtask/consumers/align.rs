//! A program outside the workspace that uses `twinpass-align`.

use twinpass_align::{Error, Frame, Options, Stitcher};

fn stitch(mut stitcher: Stitcher<u8>) -> Result<(), Error> {
    let grey = |i: u32| ((i / 2).wrapping_mul(i / 2 + 7).wrapping_mul(0x9e37_79b1) >> 24) as u8;
    let rows = |top: u32, count: u32| {
        (top * 200..(top + count) * 200)
            .map(|i| [grey(i), grey(i), grey(i), 255])
            .collect::<Vec<_>>()
    };
    stitcher.push(Frame::new(rows(0, 150), 200, 150)?)?;
    stitcher.push(Frame::new(rows(90, 150), 200, 150)?)?;
    assert!(stitcher.finish()?.to_vec() == rows(0, 240));
    Ok(())
}

fn main() -> Result<(), Error> {
    stitch(Stitcher::new(&Options::default())?)?;
    #[cfg(feature = "gpu")]
    stitch(
        twinpass_align::Aligner::new(&twinpass_align::Gpu::request()?)?
            .stitcher(&Options::default())?,
    )?;
    Ok(())
}
