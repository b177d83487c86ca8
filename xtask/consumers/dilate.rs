//! A program outside the workspace that uses `twinpass-dilate`.

use twinpass_dilate::{DepthKind, Error, Options, Plane, PlaneMut};

fn main() -> Result<(), Error> {
    let (still, moving) = ([0.0f32; 2], [3.0, 1.0]);
    let motion = [still, still, moving];
    let (depth, motion) = (Plane::new(&[9.0, 9.0, 2.0], 3, 1)?, Plane::new(&motion, 3, 1)?);
    let options = Options::new(DepthKind::Linear);

    let mut out = [still; 3];
    twinpass_dilate::dilate(depth, motion, PlaneMut::new(&mut out, 3, 1)?, &options)?;
    assert_eq!(out, [still, moving, moving]);
    #[cfg(feature = "gpu")]
    {
        let mut out = [still; 3];
        let dilator = twinpass_dilate::Dilator::new(&twinpass_dilate::Gpu::request()?)?;
        dilator.run(depth, motion, PlaneMut::new(&mut out, 3, 1)?, &options)?;
        assert_eq!(out, [still, moving, moving]);
    }
    Ok(())
}
