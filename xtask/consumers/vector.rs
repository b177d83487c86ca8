//! A program outside the workspace that uses `twinpass-vector`.

use twinpass_vector::kurbo::{Affine, Rect};
use twinpass_vector::peniko::{Color, Fill};
use twinpass_vector::{Error, Options, PlaneMut, Scene};

fn main() -> Result<(), Error> {
    let mut scene = Scene::new();
    let red = Color::from_rgb8(255, 0, 0);
    scene.fill(Fill::NonZero, Affine::IDENTITY, red, None, &Rect::new(1.0, 0.0, 2.0, 1.0))?;
    let expected = [[0; 4], [255, 0, 0, 255], [0; 4]];

    let mut out = [[9; 4]; 3];
    twinpass_vector::render(&scene, PlaneMut::new(&mut out, 3, 1)?, &Options::default())?;
    assert_eq!(out, expected);
    #[cfg(feature = "gpu")]
    {
        let mut out = [[9; 4]; 3];
        let renderer = twinpass_vector::Renderer::new(&twinpass_vector::Gpu::request()?)?;
        renderer.run(&scene, PlaneMut::new(&mut out, 3, 1)?, &Options::default())?;
        assert_eq!(out, expected);
    }
    Ok(())
}
