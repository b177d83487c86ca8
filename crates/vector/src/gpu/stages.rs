//! Records the dispatches that draw one band.

use bytemuck::{Pod, Zeroable};
use twinpass_gpu_core::wgpu::{self, BindingResource};
use twinpass_gpu_core::{Binding, Buffer, Image};
use twinpass_shaders::vector::frame as shaders;

use super::bound::{CELLS, COMMANDS, LINES, PASSES, ROWS, SEGMENTS, STACK};
use super::context::Context;
use super::geometry::Placed;
use super::plan::{Band, Counts, ITEM_BYTES};
use super::present::Screen;
use crate::outline::flag;
use crate::{Alpha, ChannelOrder, Error, Options};

/// `THREADS` in `shared.wgsl`.
const THREADS: u32 = 128;
/// The bytes of `Place`, `Tile` and `Entry` in `shared.wgsl`.
const RECORD_BYTES: u64 = 16;

/// The uniform of every stage. See `shared.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Frame {
    view: [f32; 4],
    background: [f32; 4],
    room: [u32; 8],
    view_shift: [f32; 2],
    size: [u32; 2],
    band_corner: [u32; 2],
    band_size: [u32; 2],
    origin: [u32; 2],
    buffer_corner: [u32; 2],
    draws: u32,
    points: u32,
    instances: u32,
    instanced_points: u32,
    straight: u32,
    swapped: u32,
    stride: u32,
    fuel: u32,
    resumed: u32,
    padding: [u32; 3],
}

/// One picture of one list.
#[derive(Clone, Copy)]
pub(super) struct Surface<'a> {
    pub(super) context: &'a Context,
    pub(super) placed: &'a Placed,
    /// The variables that `paint.wgsl` reads.
    pub(super) paints: &'a [Binding<'a, &'static str>],
    pub(super) options: &'a Options,
}

/// Where a band's pixels go.
#[derive(Clone, Copy)]
pub(super) enum Output<'a> {
    Screen(&'a Screen),
    /// An image whose first pixel is this one of the picture. They are premultiplied if the options say `over`.
    Image(&'a Image<[u8; 4]>, [u32; 2]),
}

impl Surface<'_> {
    /// Records a band. `counts` must be zero when it starts, and tells afterwards whether the band was drawn.
    pub(super) fn record_band(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        band: &Band,
        counts: &Buffer<Counts>,
        output: Output<'_>,
    ) -> Result<(), Error> {
        let (gpu, room, mut frame) = (&self.context.gpu, band.room, self.frame(band));
        let pixels = band.pixels(frame.size);
        let mut staged = None;
        let (composite, picture) = match output {
            Output::Image(image, corner) => {
                (frame.buffer_corner, frame.stride) = (corner, image.stride() as u32);
                frame.swapped = (self.options.order == ChannelOrder::Bgra).into();
                (&shaders::COMPOSITE_BUFFER, image.binding())
            }
            Output::Screen(Screen { view, viewport, style: None }) => {
                frame.origin = viewport.origin();
                (&shaders::COMPOSITE_TEXTURE, BindingResource::TextureView(view))
            }
            Output::Screen(screen @ Screen { viewport, style: Some(style), .. }) => {
                (frame.origin, frame.buffer_corner) = (viewport.origin(), pixels.origin());
                frame.stride = pixels.width.next_multiple_of(4);
                let buffer = gpu.scratch::<u32>((frame.stride * pixels.height) as usize)?;
                (&shaders::COMPOSITE_BUFFER, staged.insert((screen, *style, buffer)).2.binding())
            }
        };

        let tile_count = band.tiles.width * band.tiles.height;
        let counted = |name, buffer: usize| (name, room[buffer], ITEM_BYTES[buffer]);
        let scratch = [
            ("places", frame.draws, RECORD_BYTES),
            ("tiles", tile_count, RECORD_BYTES),
            ("entries", room[COMMANDS], RECORD_BYTES),
            counted("rows", ROWS),
            counted("lines", LINES),
            counted("cells", CELLS),
            counted("commands", COMMANDS),
            counted("segments", SEGMENTS),
            counted("stack", STACK),
        ]
        .into_iter()
        .map(|(name, items, bytes)| {
            Ok((name, gpu.scratch::<u8>((u64::from(items.max(1)) * bytes) as usize)?))
        })
        .collect::<Result<Vec<_>, Error>>()?;
        let uniform = gpu.uniform(&frame)?;
        let resumed =
            (room[PASSES] > 1).then(|| gpu.uniform(&Frame { resumed: 1, ..frame })).transpose()?;
        let mut bindings =
            vec![("frame", uniform.binding()), ("counts", counts.binding()), ("picture", picture)];
        bindings.extend(scratch.iter().map(|(name, buffer)| (*name, buffer.binding())));
        bindings.extend(self.placed.upload.bindings().chain(self.paints.iter().cloned()));

        let has = |flags: u32| f64::from(self.placed.upload.flags & flags != 0);
        let flatteners = [("POLYLINES", has(flag::POLYLINE))];
        let painters = [
            ("CLIPS", has(flag::CLIP)),
            ("LAYERS", has(flag::LAYER)),
            ("SHADERS", has(flag::SHADER)),
            ("CROWDED", has(flag::CROWDED | flag::CROWDED_IF_THIN)),
            ("ALIASED", has(flag::ALIASED)),
            flatteners[0],
        ];
        let each = |items: u32| gpu.spread(items.div_ceil(THREADS));
        let (each_line, each_tile) = (each(room[LINES]), [band.tiles.width, band.tiles.height, 1]);
        let stages = [
            (&shaders::PLACE, &[][..], each(frame.draws.max(tile_count))),
            (&shaders::FLATTEN, &flatteners, each(frame.points + frame.instanced_points)),
            (&shaders::EXTENTS, &[], each_line),
            (&shaders::CELLS, &[], each(room[ROWS])),
            (&shaders::COUNT, &[], each(room[LINES].max(tile_count))),
            (&shaders::SCAN, &[], each(room[CELLS])),
            (&shaders::SCATTER, &[], each_line),
            (&shaders::ORDER, &[], each_tile),
            (composite, &painters, each_tile),
        ];
        let mut dispatches = Vec::with_capacity(stages.len());
        for (shader, overrides, groups) in stages {
            dispatches.push(gpu.kernel(shader, overrides)?.bind(&bindings, groups)?);
        }
        if let Some(resumed) = &resumed {
            bindings[0].1 = resumed.binding();
            let pass = gpu.kernel(composite, &painters)?.bind(&bindings, each_tile)?;
            dispatches.extend(std::iter::repeat_n(pass, room[PASSES] as usize - 1));
        }
        gpu.record(encoder, &dispatches);
        if let Some((screen, style, buffer)) = &staged {
            let resources = [uniform.binding(), counts.binding(), buffer.binding()];
            self.context.presenter.record(gpu, encoder, (screen, *style), pixels, resources)?;
        }
        Ok(())
    }

    /// The uniform, but for where the pixels go.
    fn frame(&self, band: &Band) -> Frame {
        let (Placed { upload, view, picture }, options) = (self.placed, self.options);
        let view = view.as_coeffs().map(|value| value as f32);
        let mut room = [0; 8];
        room[..band.room.len()].copy_from_slice(&band.room);
        Frame {
            view: [view[0], view[1], view[2], view[3]],
            view_shift: [view[4], view[5]],
            background: options.premultiplied_background(),
            room,
            size: picture.size,
            band_corner: band.tiles.origin(),
            band_size: band.tiles.size(),
            draws: upload.draws,
            points: upload.points,
            instances: upload.instances,
            instanced_points: upload.instanced_points,
            straight: (options.alpha == Alpha::Straight && !options.over).into(),
            fuel: self.context.plans.fuel,
            ..Frame::zeroed()
        }
    }
}

#[cfg(test)]
mod tests {
    use twinpass_gpu_core::assert_layout;
    use twinpass_gpu_core::testing::wgsl_layout;

    use super::*;
    use crate::outline::{Draw, Instance};

    #[test]
    fn layouts_match_the_shaders() {
        assert_layout!(
            shaders::PLACE,
            Frame {
                view,
                background,
                room,
                view_shift,
                size,
                band_corner,
                band_size,
                origin,
                buffer_corner,
                draws,
                points,
                instances,
                instanced_points,
                straight,
                swapped,
                stride,
                fuel,
                resumed,
                padding,
            }
        );
        assert_layout!(shaders::PLACE, Counts { needed, short });
        assert_layout!(shaders::PLACE, Draw { bounds, pen, flags, paint, pop, opacity });
        assert_layout!(
            shaders::FLATTEN,
            Instance { shift, first_point, points, draw, points_before }
        );
        let bytes = |name| wgsl_layout(&shaders::PLACE, name).0 as u64;
        assert_eq!(["Place", "Tile", "AtomicTile", "Entry"].map(bytes), [RECORD_BYTES; 4]);
        assert_eq!(["Row", "Line", "Cell", "Command"].map(bytes), ITEM_BYTES[..SEGMENTS]);
    }
}
