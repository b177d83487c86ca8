//! The learned tiers. Features are kept in a plane for each channel, with a vector lane to a cell.

mod convolution;
mod head;
mod product;
mod window;

use std::sync::OnceLock;

use fearless_simd::{Simd, dispatch};
use twinpass_shaders::demosaic::learned::{NETWORKS, Network};

use self::convolution::Convolution;
use self::head::Head;
use self::product::{BLOCK, Panels};
use self::window::{Grid, Roots};
use super::tile::{Rgb, Tile, Twin, aligned};
use crate::Method;
use crate::cfa::Layout;

/// Where each of a product's inputs starts when their blocks follow one another.
const BLOCK_STARTS: [u32; Head::MEMORY] = {
    let mut starts = [0; Head::MEMORY];
    let mut index = 0;
    while index < starts.len() {
        starts[index] = (index * BLOCK) as u32;
        index += 1;
    }
    starts
};

/// A network's matrices, laid out for the CPU.
struct Weights {
    network: &'static Network,
    front: Panels,
    hidden: Vec<Convolution>,
    bank: Panels,
    gates: Panels,
    mix: Panels,
}

impl Weights {
    fn of(index: usize) -> &'static Self {
        static WEIGHTS: [OnceLock<Weights>; 6] = [const { OnceLock::new() }; 6];
        let network = &*NETWORKS[index];
        WEIGHTS[index].get_or_init(|| Self {
            network,
            front: Panels::new(&network.front),
            hidden: network
                .layers()
                .map(|(layer, step, _)| Convolution::new(layer, step))
                .collect(),
            bank: Panels::new(&network.bank),
            gates: Panels::new(&network.gates),
            mix: Panels::new(&network.mix),
        })
    }
}

pub(crate) fn twin(method: Method, layout: Layout) -> Twin {
    let index = method.network(layout);
    let network = &NETWORKS[index];
    // A narrow network's planes stay in L2. A wide one is bound by arithmetic, and its deep halo
    // wastes less on a larger tile.
    let [across, down] = match network.spread() {
        _ if network.is_narrow() => [3 * BLOCK, 40],
        ..8 => [3 * BLOCK, 96],
        _ => [6 * BLOCK, 128],
    };
    Twin {
        halo: network.halo(),
        tile: [across - overhang(network), down].map(|count| count * network.cell),
        step: [layout.period(); 2],
        run: [run::<0>, run::<1>, run::<2>, run::<3>, run::<4>, run::<5>][index],
    }
}

/// The cells by which the first 3x3 layer's rows are longer than the tile's.
fn overhang(network: &Network) -> usize {
    network.layers().next().map_or(0, |(_, _, left)| 2 * left)
}

fn run<const INDEX: usize>(tile: &Tile<'_>, scratch: &mut Vec<f32>, rgb: &mut Rgb<'_>) {
    run_network(Weights::of(INDEX), tile, scratch, rgb);
}

fn run_network(weights: &Weights, tile: &Tile<'_>, scratch: &mut Vec<f32>, rgb: &mut Rgb<'_>) {
    dispatch!(tile.level, simd => match weights.network.cell {
        2 => layers::<_, 2>(simd, weights, tile, scratch, rgb),
        _ => layers::<_, 3>(simd, weights, tile, scratch, rgb),
    });
}

/// Every layer keeps its result at the top left of what it read, so all share one grid. The cells
/// past the end of a row of results are computed too, and never used.
#[inline(always)]
fn layers<S: Simd, const CELL: usize>(
    simd: S,
    weights: &Weights,
    tile: &Tile<'_>,
    scratch: &mut Vec<f32>,
    rgb: &mut Rgb<'_>,
) {
    let (channels, depth) = (weights.network.channels(), weights.network.spread());
    let (columns, rows) = (tile.width / CELL, tile.height / CELL);
    let blocks = (columns + overhang(weights.network)).next_multiple_of(BLOCK);
    let pitch = blocks.max(columns + 2 * (depth + 1));
    let grid = Grid {
        layout: if CELL == 2 { Layout::Bayer } else { Layout::XTrans },
        cell: CELL,
        pitch,
        rows: rows + 2 * (depth + 1),
        // An odd number of cache lines, so that the planes do not compete for one set.
        plane: (pitch * (rows + 2 * (depth + 1)) + BLOCK).next_multiple_of(32) + 16,
    };
    let (root_planes, block_floats) = (2 * CELL * CELL + 1, Head::MEMORY * BLOCK);
    let row_floats = Convolution::scratch_len(channels, grid);
    let planes = (root_planes + 2 * channels) * grid.plane;
    let (mixed, memory) =
        aligned(scratch, row_floats + block_floats + planes).split_at_mut(row_floats);
    let (block, memory) = memory.split_at_mut(block_floats);
    let (roots, memory) = memory.split_at_mut(root_planes * grid.plane);
    let (mut features, mut next) = memory.split_at_mut(channels * grid.plane);
    let roots = Roots::new::<CELL>(grid, tile, roots);
    let mut head = Head::new(weights, block.as_chunks_mut().0);

    for first in (0..(rows + 2 * depth) * pitch).step_by(BLOCK) {
        roots.describe(simd, first, head.inputs, &mut head.windows);
        let inputs = (head.inputs.as_flattened(), &BLOCK_STARTS[..]);
        weights.front.apply(simd, inputs, 0.0, (&mut features[first..], grid.plane));
    }

    for (layer, (_, _, left)) in weights.hidden.iter().zip(weights.network.layers()) {
        layer.apply(simd, (features, next), grid, [columns, rows].map(|n| n + 2 * left), mixed);
        std::mem::swap(&mut features, &mut next);
    }

    for y in 0..rows {
        for x in (0..columns).step_by(BLOCK) {
            let first = (y + depth) * pitch + x + depth;
            roots.describe(simd, first, head.inputs, &mut head.windows);
            head.correct(simd, weights, &features[y * pitch + x..], grid);
            head.finish(simd, &roots, first, grid, !tile.noise.is_zero());
            head.scatter::<CELL>([x * CELL, y * CELL], BLOCK.min(columns - x), rgb);
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;
    use crate::cpu::tile::OVERRUN;
    use crate::noise::Variance;

    /// The other tests run at the CPU's own level only, and the products' blocking depends on it.
    #[test]
    fn narrower_vectors_give_the_same_picture() {
        #[allow(unused_mut)]
        let mut levels = vec![Level::new(), Level::baseline()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(Level::new().as_avx2().map(Level::Avx2));
        for layout in [Layout::Bayer, Layout::XTrans] {
            let twin = twin(Method::Balanced, layout);
            let (width, height) = (102, 6);
            let stride = width + 2 * twin.halo + OVERRUN;
            let samples: Vec<f32> = (0..stride * (height + 2 * twin.halo))
                .map(|i| (i * i % 251) as f32 / 251.0)
                .collect();
            let noise = Variance { shot: [2e-3, 1e-3, 3e-3], read: [4e-5, 1e-5, 9e-5] };
            let picture = |&level| {
                let mut planes = [(); 3].map(|()| vec![0.0; stride * height]);
                let mut rgb = Rgb { planes: planes.each_mut().map(Vec::as_mut_slice), stride };
                let tile = Tile { samples: &samples, stride, width, height, noise, level };
                (twin.run)(&tile, &mut Vec::new(), &mut rgb);
                planes.concat()
            };
            let pictures: Vec<_> = levels.iter().map(picture).collect();
            for other in &pictures[1..] {
                assert!(other.iter().zip(&pictures[0]).all(|(a, b)| (a - b).abs() < 1e-4));
            }
        }
    }
}
