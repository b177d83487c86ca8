//! FITS headers and data. Each line of the input before the first NUL becomes a card.
#![no_main]

use twinpass_demosaic::raw::{Backend, Error, Frames, Settings};
use twinpass_demosaic::{Cfa, Method};

const MAX_FRAMES: usize = 3;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, data) =
        bytes.split_at(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
    let mut file = Vec::new();
    for line in [&b"SIMPLE  = T"[..]]
        .into_iter()
        .chain(text.split(|&byte| byte == b'\n'))
        .chain([&b"END"[..]])
    {
        file.extend(line.iter().copied().chain(std::iter::repeat(b' ')).take(80));
    }
    file.resize(file.len().next_multiple_of(2880), b' ');
    file.extend(data);
    for cfa in [None, Some(Cfa::XTRANS)] {
        let mut settings = Settings::default();
        (settings.method, settings.cfa, settings.hot_pixels) = (Method::Bilinear, cfa, Some(true));
        for frame in Frames::new(&file, &settings).into_iter().flatten().take(MAX_FRAMES).flatten()
        {
            if let Ok(written) = frame.to_fits(false, Backend::Cpu) {
                assert!(matches!(Frames::new(&written, &settings), Err(Error::Colour { .. })));
            }
        }
    }
});
