use proptest::prelude::*;
use twinpass_gpu_core::testing::seeded;
use twinpass_gpu_core::{Axis, Demand, Error, Planner, Rect};

fn pixels([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn regions_cover_each_pixel_once_within_the_limit(
        size in [0..90u32, 0..90u32], halo in [0..5u32, 0..5u32], period in [1..7u32, 1..7u32],
        tile in [1..9u32, 1..9u32], allowed in 0..3000u64,
    ) {
        let planner = Planner::new(size).halo(halo).period(period).tile(tile);
        let plan = planner.regions(|extent| [Demand::new("it", "pixels", pixels(extent.window), allowed)]);
        let smallest = pixels([0, 1].map(|axis| size[axis].min(period[axis] + 2 * halo[axis])));
        prop_assert_eq!(plan.is_err(), smallest > allowed);
        let Ok(regions) = plan else { return Ok(()) };
        let mut covered = vec![0; pixels(size) as usize];
        for region in regions {
            let area = region.area;
            prop_assert!(!area.is_empty() && area.x % period[0] == 0 && area.y % period[1] == 0);
            prop_assert_eq!(region.window, area.grown(halo, size));
            prop_assert!(region.window.fits(size) && pixels(region.window.size()) <= allowed);
            area.rows().for_each(|y| area.columns().for_each(|x| covered[(y * size[0] + x) as usize] += 1));
        }
        prop_assert!(covered.iter().all(|&count| count == 1));
    }
}

#[test]
fn a_cut_goes_only_where_it_helps() {
    let narrow = |width: u32| [Demand::new("it", "columns", width.into(), 500).along(Axis::X)];
    let planner = Planner::new([1000, 4000]);
    assert_eq!(planner.step(|extent| narrow(extent.area[0])), Ok([500, 4000]));
    assert_eq!(
        planner.whole_rows().step(|extent| narrow(extent.area[0])),
        Err(Error::LimitExceeded { what: "it", limit: "columns", needed: 1000, allowed: 500 })
    );
}

#[test]
fn the_largest_picture_is_planned_without_overflow() {
    let planner = Planner::new([u32::MAX; 2]).halo([9; 2]).period([6; 2]).tile([32; 2]);
    let step = planner.step(|extent| [Demand::new("it", "pixels", pixels(extent.window), 1 << 20)]);
    assert!(step.is_ok_and(|step| (1 << 19..1 << 20).contains(&pixels(step))));
}

#[test]
fn rectangles_meet_and_grow_within_bounds() {
    let rect = Rect::new(2, 3, 10, 4);
    assert_eq!(rect.intersect(Rect::new(8, 0, 20, 5)), Rect::new(8, 3, 4, 2));
    assert!(rect.intersect(Rect::new(40, 3, 1, 1)).is_empty());
    assert_eq!(rect.grown([3, 1], [13, 100]), Rect::new(0, 2, 13, 6));
    assert!(
        rect.fits([12, 7]) && !rect.fits([11, 7]) && !Rect::new(u32::MAX, 0, 2, 1).fits([9, 9])
    );
}
