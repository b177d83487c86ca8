//! Headerless dumps. The first four bytes give the layout.
#![no_main]

use twinpass_demosaic::raw::{Backend, Dump, Frames, Packing, Settings};
use twinpass_demosaic::{Cfa, Method};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&[width, height, stride, kind], data)) = bytes.split_first_chunk() else { return };
    let packings = [Packing::U8, Packing::U16Le, Packing::U16Be, Packing::Raw10, Packing::Raw12];
    let mut layout = Dump::new(width.into(), height.into(), packings[usize::from(kind) % 5]);
    layout.stride_bytes = (stride > 0).then_some(stride.into());
    let mut settings = Settings::default();
    (settings.method, settings.hot_pixels) = (Method::Bilinear, Some(true));
    settings.cfa = Some(if kind & 0x40 == 0 { Cfa::GRBG } else { Cfa::XTRANS });
    settings.white_balance = (kind & 0x80 != 0).then_some([2.0, 1.0, 1.5]);
    let Ok(frames) = Frames::of_stream(data, layout, &settings) else { return };
    if let Ok(frames) = frames.collect::<Result<Vec<_>, _>>() {
        assert_eq!(layout.count_frames(data.len() as u64).ok(), Some(frames.len() as u64));
        frames[0].develop::<[u16; 3]>(Backend::Cpu).unwrap();
    }
});
