//! The GPU backend on ordinary, tiny and broken devices.

use twinpass_align::strip::{self, Best, DevicePicture, Picture, Search};
use twinpass_align::{
    Aligner, CoreError, Error, Feature, Gpu, Image, Options, Stitcher, match_pair,
};
use twinpass_gpu_core::{Job, block_on, testing};

use crate::captures::*;

enum Uploaded {
    Values(Image<u16>),
    Rgba(Image<Rgba>, Feature),
}

impl Uploaded {
    fn new(job: &mut Job, picture: Picture<'_>) -> Self {
        match picture {
            Picture::Values(plane) => Self::Values(job.upload(plane).unwrap()),
            Picture::Rgba(plane, feature) => Self::Rgba(job.upload(plane).unwrap(), feature),
            _ => unreachable!("the tests make no other"),
        }
    }

    fn picture(&self) -> DevicePicture<'_> {
        match self {
            Self::Values(image) => DevicePicture::Values(image),
            Self::Rgba(image, feature) => DevicePicture::Rgba(image, *feature),
        }
    }
}

/// A search through `encode`, with another one recorded after it in the same encoder.
pub(crate) fn encoded(gpu: &Gpu, first: Picture<'_>, second: Picture<'_>, search: Search) -> Best {
    let (aligner, mut job) = (Aligner::new(gpu).unwrap(), gpu.job());
    let [first, second] = [first, second].map(|picture| Uploaded::new(&mut job, picture));
    let winners = [(); 2].map(|()| gpu.buffer(1).unwrap());
    let other = Search { window: 1, anchor_count: 1, offset_start: 1, offset_count: 1 };
    for (search, winner) in [search, other].into_iter().zip(&winners) {
        aligner.encode(job.encoder(), first.picture(), second.picture(), search, winner).unwrap();
    }
    let download = job.download(&winners[0]).unwrap();
    job.submit().unwrap();
    block_on(download.to_vec()).unwrap()[0].best(search)
}

#[test]
fn both_backends_match_alike_from_several_threads() {
    let small = |[left, top]: [i32; 2]| Capture::new([130, 120], |x, y| text(x + left, y + top));
    let pairs = [
        [screen(text, 0), screen(text, 210)],
        [small([0, 0]), small([25, -40])],
        [small([0, 0]), small([0, 500])],
    ];
    for gpu in testing::gpus() {
        let aligner = &Aligner::new(gpu).unwrap();
        std::thread::scope(|scope| {
            for [first, second] in &pairs {
                let (a, b, options) = (first.plane(), second.plane(), Options::default());
                scope.spawn(move || {
                    assert_eq!(aligner.match_pair(a, b, &options), match_pair(a, b, &options))
                });
            }
        });
    }
}

#[test]
fn both_backends_paint_the_same_page() {
    fn is_shareable(_: &(impl Send + Sync)) {}
    let Some(gpu) = testing::gpu() else { return };
    let captures = [0, 220, 400].map(|top| screen(text, top));
    let mut stitcher: Stitcher = Aligner::new(gpu).unwrap().stitcher(&Options::default()).unwrap();
    is_shareable(&stitcher);
    block_on(stitcher.push_async(captures[0].frame())).unwrap();
    stitcher.push_all(captures[1..].iter().map(Capture::frame).collect()).unwrap();
    assert!(stitcher.finish().unwrap().to_vec() == stitch(&captures).to_vec());
}

#[test]
fn tiny_limits_give_bands_or_a_typed_error() {
    let Some(gpu) = testing::tiny_gpu() else { return };
    let aligner = Aligner::new(gpu).unwrap();
    let (first, second) = (Capture::of(text, [0, 0]), Capture::of(text, [2, 341]));
    let [a, b] = [&first, &second].map(|capture| Picture::Rgba(capture.plane(), Feature::Edges));
    let search = Search { window: 6, anchor_count: 395, offset_start: -3, offset_count: 7 };
    let best = aligner.search(a, b, search).unwrap();
    assert_eq!((best, best.anchor, best.offset), (strip::search(a, b, search).unwrap(), 341, 2));
    let result = aligner.match_pair(first.plane(), second.plane(), &Options::default());
    assert!(matches!(result, Err(Error::Core(CoreError::LimitExceeded { .. }))), "{result:?}");
}

#[test]
fn a_destroyed_device_is_a_typed_error() {
    let Some(gpu) = testing::open(|_| ()) else { return };
    let (aligner, capture) = (Aligner::new(&gpu).unwrap(), Capture::new([64, 64], text));
    let (plane, options) = (capture.plane(), Options::default());
    aligner.match_pair(plane, plane, &options).unwrap();
    gpu.device().destroy();
    assert!(matches!(aligner.match_pair(plane, plane, &options), Err(Error::Core(_))));
    let picture = Picture::Rgba(plane, Feature::Intensity);
    let search = Search { window: 1, anchor_count: 9, offset_start: 0, offset_count: 1 };
    assert!(matches!(aligner.search(picture, picture, search), Err(Error::Core(_))));
}

#[test]
fn memory_stays_flat_over_a_thousand_calls() {
    let Some(gpu) = testing::open(|_| ()) else { return };
    let (aligner, capture) = (Aligner::new(&gpu).unwrap(), Capture::new([24, 16], text));
    let picture = Picture::Rgba(capture.plane(), Feature::Edges);
    let search = Search { window: 2, anchor_count: 2, offset_start: 0, offset_count: 1 };
    let pooled_after = |calls| {
        for _ in 0..calls {
            aligner.search(picture, picture, search).unwrap();
            aligner.match_pair(capture.plane(), capture.plane(), &Options::default()).unwrap();
        }
        gpu.pooled_bytes()
    };
    let warm = pooled_after(10);
    assert!(pooled_after(500) <= warm * 2);
}
