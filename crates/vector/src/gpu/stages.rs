//! Records the dispatches that draw one band.

use bytemuck::{Pod, Zeroable};
use kurbo::Affine;
use twinpass_gpu_core::wgpu::{self, BindingResource};
use twinpass_gpu_core::{Buffer, Gpu, Overrides, Shader};
use twinpass_shaders::vector::frame as shaders;

use super::plan::{self, Band, Counts, ITEM_BYTES};
use super::prepared::Prepared;
use crate::outline::flag;
use crate::{Alpha, Error, Options};

/// `THREADS` in `shared.wgsl`.
const THREADS: u32 = 128;
/// The bytes of `Place`, `Tile` and `Entry` in `shared.wgsl`.
const RECORD_BYTES: u64 = 16;

/// The uniform of every stage. See `shared.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Frame {
    view: [f32; 4],
    to_scene: [f32; 4],
    view_shift: [f32; 2],
    to_scene_shift: [f32; 2],
    background: [f32; 4],
    room: [u32; 8],
    size: [u32; 2],
    band_corner: [u32; 2],
    band_size: [u32; 2],
    draws: u32,
    points: u32,
    straight: u32,
    stride: u32,
    resumed: u32,
    padding: u32,
}

impl Frame {
    /// What all bands of a picture share. `view` is the part of the options' transform that the outlines lack.
    pub(super) fn new(scene: &Prepared, view: Affine, size: [u32; 2], options: &Options) -> Self {
        let [view, to_scene] = [view, options.transform.inverse()]
            .map(|map| map.as_coeffs().map(|value| value as f32));
        Self {
            view: [view[0], view[1], view[2], view[3]],
            to_scene: [to_scene[0], to_scene[1], to_scene[2], to_scene[3]],
            view_shift: [view[4], view[5]],
            to_scene_shift: [to_scene[4], to_scene[5]],
            background: options.premultiplied_background(),
            size,
            draws: scene.draw_count,
            points: scene.points.len() as u32,
            straight: (options.alpha == Alpha::Straight).into(),
            ..Self::zeroed()
        }
    }
}

/// Where a band's pixels go.
#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    /// The whole picture.
    Texture(&'a wgpu::TextureView),
    /// The band alone.
    Buffer(&'a twinpass_gpu_core::Image<[u8; 4]>),
}

/// Records a band. `counts` must be zero when it starts, and tells afterwards whether the band was drawn.
pub(super) fn record(
    encoder: &mut wgpu::CommandEncoder,
    scene: &Prepared,
    frame: &Frame,
    band: &Band,
    counts: &Buffer<Counts>,
    target: Target<'_>,
) -> Result<(), Error> {
    let (gpu, room) = (&scene.gpu, band.room);
    let mut frame = Frame { band_corner: band.corner, band_size: band.size, ..*frame };
    frame.room[..room.len()].copy_from_slice(&room);
    let (composite, picture) = match target {
        Target::Texture(view) => (&shaders::COMPOSITE_TEXTURE, BindingResource::TextureView(view)),
        Target::Buffer(image) => {
            frame.stride = image.stride() as u32;
            (&shaders::COMPOSITE_BUFFER, image.binding())
        }
    };

    let tile_count = band.size[0] * band.size[1];
    let scratch =
        |items: u32, bytes: u64| gpu.scratch::<u8>((u64::from(items.max(1)) * bytes) as usize);
    let counted = |buffer: usize| scratch(room[buffer], ITEM_BYTES[buffer]);
    let (places, tiles) = (scratch(frame.draws, RECORD_BYTES)?, scratch(tile_count, RECORD_BYTES)?);
    let (rows, lines, cells) = (counted(plan::ROWS)?, counted(plan::LINES)?, counted(plan::CELLS)?);
    let (entries, commands) =
        (scratch(room[plan::COMMANDS], RECORD_BYTES)?, counted(plan::COMMANDS)?);
    let (segments, stack) = (counted(plan::SEGMENTS)?, counted(plan::STACK)?);
    let [places, tiles, rows, lines, cells, entries, commands, segments, stack] =
        [&places, &tiles, &rows, &lines, &cells, &entries, &commands, &segments, &stack]
            .map(Buffer::binding);
    let [draws, points, tags, paint_data] = [
        scene.draws.binding(),
        scene.points.binding(),
        scene.tags.binding(),
        scene.paint_data.binding(),
    ];

    let has = |flag: u32| f64::from(scene.flags & flag != 0);
    let flatteners = [("POLYLINES", has(flag::POLYLINE))];
    let painters = [
        ("CLIPS", has(flag::CLIP)),
        ("LAYERS", has(flag::LAYER)),
        ("SHADERS", has(flag::SHADER)),
        ("CROWDED", has(flag::CROWDED)),
        flatteners[0],
    ];
    let each = |items: u32| gpu.spread(items.div_ceil(THREADS));
    let (each_line, each_tile) = (each(room[plan::LINES]), [band.size[0], band.size[1], 1]);
    let paints = [&tiles, &commands, &segments, &stack, &paint_data, &picture];

    let first = Binder { gpu, frame: gpu.uniform(&frame)?, counts };
    let mut dispatches = vec![
        first.bind(
            &shaders::PLACE,
            &[],
            &[&draws, &places, &rows, &tiles],
            each(frame.draws.max(tile_count)),
        )?,
        first.bind(
            &shaders::FLATTEN,
            &flatteners,
            &[&draws, &places, &points, &tags, &lines],
            each(frame.points),
        )?,
        first.bind(&shaders::EXTENTS, &[], &[&places, &lines, &rows], each_line)?,
        first.bind(
            &shaders::CELLS,
            &[],
            &[&draws, &places, &rows, &tiles, &cells],
            each(room[plan::ROWS]),
        )?,
        first.bind(
            &shaders::COUNT,
            &[],
            &[&places, &lines, &rows, &tiles, &cells],
            each(room[plan::LINES].max(tile_count)),
        )?,
        first.bind(
            &shaders::SCAN,
            &[],
            &[&draws, &entries, &tiles, &cells],
            each(room[plan::CELLS]),
        )?,
        first.bind(
            &shaders::SCATTER,
            &[],
            &[&places, &lines, &rows, &segments, &cells],
            each_line,
        )?,
        first.bind(
            &shaders::ORDER,
            &[],
            &[&draws, &places, &entries, &tiles, &commands],
            each_tile,
        )?,
        first.bind(composite, &painters, &paints, each_tile)?,
    ];
    if room[plan::PASSES] > 1 {
        let later = Binder { frame: gpu.uniform(&Frame { resumed: 1, ..frame })?, ..first };
        let pass = later.bind(composite, &painters, &paints, each_tile)?;
        dispatches.extend(std::iter::repeat_n(pass, room[plan::PASSES] as usize - 1));
    }
    gpu.record(encoder, &dispatches);
    Ok(())
}

/// Binds the frame and the counts first, as every stage has them.
struct Binder<'a> {
    gpu: &'a Gpu,
    frame: Buffer<Frame>,
    counts: &'a Buffer<Counts>,
}

impl Binder<'_> {
    fn bind(
        &self,
        shader: &Shader,
        overrides: Overrides<'_>,
        rest: &[&BindingResource<'_>],
        groups: [u32; 3],
    ) -> Result<twinpass_gpu_core::Dispatch, Error> {
        let resources = [self.frame.binding(), self.counts.binding()]
            .into_iter()
            .chain(rest.iter().copied().cloned());
        let bindings: Vec<_> = (0..).zip(resources).collect();
        Ok(self.gpu.kernel(shader, overrides)?.bind(&bindings, groups)?)
    }
}

#[cfg(test)]
mod tests {
    use twinpass_gpu_core::assert_layout;
    use twinpass_gpu_core::testing::wgsl_layout;

    use super::*;
    use crate::outline::Draw;

    #[test]
    fn layouts_match_the_shaders() {
        assert_layout!(
            shaders::PLACE,
            Frame {
                view,
                to_scene,
                view_shift,
                to_scene_shift,
                background,
                room,
                size,
                band_corner,
                band_size,
                draws,
                points,
                straight,
                stride,
                resumed,
                padding,
            }
        );
        assert_layout!(shaders::PLACE, Counts { needed, short });
        assert_layout!(shaders::PLACE, Draw { bounds, pen, flags, paint, pop, opacity });
        let bytes = |name| wgsl_layout(&shaders::PLACE, name).0 as u64;
        assert_eq!(["Place", "Tile", "AtomicTile", "Entry"].map(bytes), [RECORD_BYTES; 4]);
        assert_eq!(["Row", "Line", "Cell", "Command"].map(bytes), ITEM_BYTES[..plan::SEGMENTS]);
    }
}
