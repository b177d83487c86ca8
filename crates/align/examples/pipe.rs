//! Stitches raw BGRX frames from standard input as they arrive, as a capture tool would, and writes
//! the page to standard output as a PAM picture.
//!
//! ```sh
//! ffmpeg -v error -f x11grab -video_size 1280x720 -i :0 -t 10 -f rawvideo -pix_fmt bgr0 - |
//!     cargo run --release -p twinpass-align --example pipe -- 1280 720 > page.pam
//! ```

use std::io::{Read, Write, stdin, stdout};

use twinpass_align::{Frame, Options, PixelOrder, Stitcher};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let size =
        std::env::args().skip(1).map(|side| side.parse()).collect::<Result<Vec<u32>, _>>()?;
    let [width, height] = size[..] else { return Err("usage: pipe WIDTH HEIGHT".into()) };
    let mut stitcher = Stitcher::new(&Options::default())?;
    loop {
        let mut bytes = Vec::new();
        if stdin().take(4 * u64::from(width) * u64::from(height)).read_to_end(&mut bytes)? == 0 {
            break;
        }
        let frame = Frame::from_samples(bytes, width, height, width as usize, PixelOrder::Bgrx)?;
        match stitcher.push(frame) {
            Ok(place) if place.grown == [0, 0] => {}
            Ok(place) => eprintln!("at {},{}: {:?} more", place.x, place.y, place.grown),
            // The page is as it was, so the user can scroll back until the frames overlap again.
            Err(error) if error.refused_pair().is_some() => eprintln!("scroll back: {error}"),
            Err(error) => return Err(error.into()),
        }
    }
    let page = stitcher.finish()?;
    let (mut out, width, height) = (stdout(), page.width(), page.height());
    writeln!(
        out,
        "P7\nWIDTH {width}\nHEIGHT {height}\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR"
    )?;
    Ok(out.write_all(page.to_vec().as_flattened())?)
}
