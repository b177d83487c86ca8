use proptest::prelude::*;
use rayon::prelude::*;
use twinpass_gpu_core::testing::seeded;
use twinpass_gpu_core::{Error, Plane, PlaneMut, bands};

#[test]
fn a_plane_must_fit_its_slice() {
    assert!(Plane::with_stride(&[0; 7], 3, 2, 4).is_ok());
    let too_short = Error::TooShort { width: 3, height: 2, stride: 4, len: 6 };
    assert_eq!(Plane::with_stride(&[0; 6], 3, 2, 4).unwrap_err(), too_short);
    let overlapping = Error::StrideTooSmall { stride: 2, width: 3 };
    assert_eq!(Plane::with_stride(&[0; 9], 3, 2, 2).unwrap_err(), overlapping);
    assert!(Plane::with_stride(&[0; 9], 1, u32::MAX, usize::MAX).is_err());
}

#[test]
fn a_crop_shows_its_rectangle() {
    let data: Vec<u8> = (0..19).collect();
    let crop = Plane::with_stride(&data, 4, 4, 5).unwrap().crop(1..4, 2..4);
    assert_eq!(crop.rows().collect::<Vec<_>>(), [[11, 12, 13], [16, 17, 18]]);
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn parallel_bands_write_each_element_once(width in 0..6u32, height in 0..9u32, padding in 0..3usize, rows in 0..12u32) {
        let stride = width as usize + padding;
        let mut data = vec![0; stride * height as usize + 5];
        let plane = PlaneMut::with_stride(&mut data, width, height, stride).unwrap();
        plane.par_bands(rows).for_each(|(top, mut band)| {
            for y in 0..band.height() {
                band.row_mut(y).iter_mut().for_each(|value| *value += top + y + 1);
            }
        });
        for (index, &value) in data.iter().enumerate() {
            let (x, y) = (index % stride.max(1), (index / stride.max(1)) as u32);
            prop_assert_eq!(value, if x < width as usize && y < height { y + 1 } else { 0 });
        }
    }

    #[test]
    fn bands_cover_the_rows_within_the_limit(height in 0..500u32, max_rows in 0..200u32, halo in 0..20u32, period in 1..7u32) {
        let Ok(bands) = bands(height, max_rows, halo, period) else {
            prop_assert!(height > max_rows && max_rows < 2 * halo + period);
            return Ok(());
        };
        let mut next = 0;
        for band in bands {
            prop_assert!(band.rows.start == next && next % period == 0 && !band.rows.is_empty());
            prop_assert!(band.source_rows.len() <= max_rows as usize);
            prop_assert_eq!(band.source_rows, next.saturating_sub(halo)..height.min(band.rows.end + halo));
            next = band.rows.end;
        }
        prop_assert_eq!(next, height);
    }
}
