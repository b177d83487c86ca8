//! A program outside the workspace that uses `twinpass-demosaic`.

use twinpass_demosaic::{Cfa, Error, Mosaic, Options, Plane, PlaneMut};

fn main() -> Result<(), Error> {
    let colour = [200u8, 120, 40];
    let samples: Vec<_> = (0..16 * 16).map(|i| colour[Cfa::RGGB.colour(i % 16, i / 16)]).collect();
    let mosaic = Mosaic::new(Plane::new(&samples, 16, 16)?, Cfa::RGGB);

    let mut out = [[0u8; 3]; 16 * 16];
    twinpass_demosaic::demosaic(&mosaic, PlaneMut::new(&mut out, 16, 16)?, &Options::default())?;
    assert_eq!(out, [colour; 16 * 16]);
    #[cfg(feature = "gpu")]
    {
        let mut out = [[0u8; 3]; 16 * 16];
        let demosaicer = twinpass_demosaic::Demosaicer::new(&twinpass_demosaic::Gpu::request()?)?;
        demosaicer.run(&mosaic, PlaneMut::new(&mut out, 16, 16)?, &Options::default())?;
        assert_eq!(out, [colour; 16 * 16]);
    }
    Ok(())
}
