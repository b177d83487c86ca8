"""Trains the six learned demosaic networks together, for a given time, and writes their weights.

    python training/train.py PHOTOGRAPHS crates/weights --resume crates/weights --seconds 400

PHOTOGRAPHS is a folder with the files of sources.toml. Needs PyTorch with a CUDA device, numpy and Pillow.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

import mosaics
import pictures
import stars
from mosaics import BAYER, XTRANS, Examples
from network import Network
from soap import Soap
from stars import Sky

# Dilated layers give Bayer `best` its coarser scale.
DILATED = (1, 1, 1, 1, 2, 1, 1, 4, 1, 2, 1, 1, 1)
NETWORKS = [
    Network("fast", BAYER, 8, (1, 1), 16, learning_rate=3e-3, noisy=6, stars=1, star_weight=0.4, iso_skew=1.5),
    Network("balanced", BAYER, 16, (1,) * 4, 32, learning_rate=2.5e-3, noisy=7, stars=4, star_weight=1.2, iso_skew=2),
    Network("best", BAYER, 48, DILATED, 48, learning_rate=8e-4, noisy=7, stars=1, star_weight=0.4, pace=2),
    Network("fast", XTRANS, 16, (1,), 32, learning_rate=3e-3, noisy=6, stars=1, star_weight=0.4, iso_skew=1.5),
    Network("balanced", XTRANS, 32, (1,) * 3, 48, learning_rate=1.7e-3, noisy=8, stars=2, star_weight=1.2, iso_skew=2),
    Network("best", XTRANS, 48, (1,) * 6, 48, learning_rate=8e-4, noisy=6, stars=1),
]
PATCH = 96 + 2 * mosaics.MARGIN
BATCH = 32
# Patches are made for a round at a time: star fields, then noisy patches, then clean ones.
ROUND_PATCHES = (192, 768, 1792)
ROUND_STEPS = 128
WARM_UP_STEPS = 400
SCENES = 3072
REPORTS = 4


class Pool(NamedTuple):
    """A round's patches in one layout. `sky` is for the first of them, the star fields."""

    examples: Examples
    sky: Sky


class Learner:
    """One network's step, as a CUDA graph on its own stream: each network alone is too small to fill the GPU."""

    def __init__(self, network: Network, weights: list[Tensor], pool: Pool) -> None:
        self.network, self.pool = network, pool
        device = pool.examples.inputs.device
        self.optimiser = Soap(weights, device)
        self.learning_rate = torch.zeros((), device=device)
        self.picks = torch.zeros(ROUND_STEPS * network.pace, BATCH, dtype=torch.long, device=device)
        self.graph, self.stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            # The libraries choose their kernels and allocate on first use, which a capture forbids.
            self.step()
            self.step()
        with torch.cuda.graph(self.graph, stream=self.stream):
            self.step()

    def weights(self) -> list[Tensor]:
        return self.optimiser.matrices(self.optimiser.stack)

    def shuffle(self) -> None:
        """Draws a round's batches, each with the network's share of each kind of patch."""
        shares = (self.network.stars, self.network.noisy, BATCH - self.network.stars - self.network.noisy)
        first, columns = 0, []
        for count, share, skew in zip(ROUND_PATCHES, shares, (1, self.network.iso_skew, 1)):
            wanted = len(self.picks) * share
            order = torch.cat([torch.randperm(count) for _ in range(-(-wanted // count))])
            order = (count * ((order + 0.5) / count) ** skew).long()
            columns.append(first + order[:wanted].view(-1, share))
            first += count
        self.picks.copy_(torch.cat(columns, 1))

    def step(self) -> None:
        network, picks = self.network, self.picks[0]
        batch = Examples(*(part.index_select(0, picks) for part in self.pool.examples))
        sky = Sky(*(part.index_select(0, picks[: network.stars]) for part in self.pool.sky))
        self.picks.copy_(self.picks.roll(1, 0))
        weights = [w.to(batch.inputs.dtype, copy=True).contiguous().requires_grad_() for w in self.weights()]
        error = network.errors(weights, batch)
        fields, others = (network.mean_squared_errors(error, batch) + 1e-5).split(
            [network.stars, BATCH - network.stars]
        )
        fields = fields + stars.penalties(error[: network.stars], sky, network.layout)
        # Between the mean squared error, which the hardest patches rule, and mean PSNR, which the smoothest do.
        loss = others.sqrt().sum() + network.star_weight * fields.sqrt().sum()
        self.optimiser.step(torch.autograd.grad(loss, weights), self.learning_rate)


class Validation:
    """The held-out corners in all quarter turns under each protocol, and star fields of three widths."""

    def __init__(self, held_out: Tensor) -> None:
        srgb = torch.cat([held_out.rot90(turns, (2, 3)) for turns in range(4)]) / 255
        ones, light = torch.ones(len(srgb), 3, 1, 1, device=srgb.device), mosaics.decode(srgb)
        protocols = [("srgb", 0, 0, 0), ("linear", 1, 0, 0), ("noisy", 1, 4e-4, 4e-6), ("high-iso", 1, 4e-3, 3.6e-5)]
        self.pictures = {
            name: mosaics.record(light if linear else srgb, ones[:, :1] * linear > 0, ones * shot, ones * read)
            for name, linear, shot, read in protocols
        }
        self.fields = {fwhm: stars.validation(fwhm, 64, PATCH, srgb.device) for fwhm in (1.5, 2.0, 3.0)}

    def report(self, learner: Learner) -> None:
        """Prints mean PSNR, and for stars the worst bias in any tint and the deepest dip, in the sky's noise."""
        network, weights = learner.network, [w.contiguous() for w in learner.weights()]
        line = f"{network.name:16}"
        for name, capture in self.pictures.items():
            examples = mosaics.examples(capture, network.layout, torch.float32)
            errors = network.mean_squared_errors(network.errors(weights, examples), examples)
            line += f" {name} {-10 * errors.log10().mean():.2f}"
        for fwhm, capture in self.fields.items():
            error = network.errors(weights, mosaics.examples(capture, network.layout, torch.float32))
            gained, dips = stars.faults(error, stars.sky(capture, network.layout), network.layout)
            dip = dips.max() / (stars.COOLED_SHOT**0.5 / 2)
            line += f"  stars {fwhm}: {100 * gained.view(-1, len(stars.TINTS), 3).mean(0).abs().max():.1f}% {dip:.1f}"
        print(line, flush=True)


def train(networks: list[Network], folder: Path, output: Path, resume: Path | None, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.backends.cuda.matmul.allow_tf32 = True
    torch.backends.cudnn.benchmark = True
    first_weights = [network.load(resume) if resume else network.initial_weights() for network in networks]
    with multiprocessing.Pool() as workers:
        drawing = workers.map_async(pictures.draw_labels, range(SCENES))
        photographs = pictures.read_photographs(folder)
        tiles, validation = photographs.tiles.cuda(), Validation(photographs.held_out.cuda())
        labels = torch.from_numpy(np.stack(drawing.get()))
    synthetic = torch.cat([pictures.paint(part.cuda(), tiles) for part in labels.split(128)])

    def new_pools() -> dict[mosaics.Layout, Pool]:
        fields = stars.fields(ROUND_PATCHES[0], PATCH, tiles.device)
        noisy, clean = pictures.patches(tiles, synthetic, sum(ROUND_PATCHES[1:]), PATCH).split(ROUND_PATCHES[1:])
        kinds = (fields, mosaics.record_at_any_iso(noisy), mosaics.record_clean(clean))
        capture = mosaics.Capture(*(torch.cat(parts) for parts in zip(*kinds)))
        return {
            layout: Pool(mosaics.examples(capture, layout, torch.bfloat16), stars.sky(fields, layout))
            for layout in (BAYER, XTRANS)
        }

    def save_and_report() -> None:
        print(f"{steps} steps")
        for learner in learners:
            learner.network.save(learner.weights(), output)
            validation.report(learner)

    pools = new_pools()
    learners = [Learner(network, first, pools[network.layout]) for network, first in zip(networks, first_weights)]
    steps, reports = 0, 1
    torch.cuda.synchronize()
    save_and_report()
    start = time.monotonic()
    print(f"{deadline - start:.0f} s left to train", flush=True)
    with ThreadPoolExecutor(len(learners)) as executor:
        while (progress := (time.monotonic() - start) / (deadline - start)) < 1 and start < deadline:
            steps += ROUND_STEPS
            for learner in learners:
                rate = min(steps / WARM_UP_STEPS, 1, 1.25 * (1 - progress))
                learner.learning_rate.fill_(rate * learner.network.learning_rate)
                learner.shuffle()
            torch.cuda.synchronize()
            for _ in range(ROUND_STEPS):
                for learner in learners:
                    with torch.cuda.stream(learner.stream):
                        for _ in range(learner.network.pace):
                            learner.graph.replay()
            fresh = new_pools()
            torch.cuda.synchronize()
            for layout, pool in pools.items():
                for old, new in zip(chain(*pool), chain(*fresh[layout])):
                    old.copy_(new)
            for learner in learners:
                learner.optimiser.refresh(executor)
            if progress * REPORTS > reports:
                reports += 1
                save_and_report()
    save_and_report()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("photographs", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--resume", type=Path, metavar="FOLDER", help="start from the weights in this folder")
    parser.add_argument("--seconds", type=float, default=270, help="wall-clock time, set-up included")
    args = parser.parse_args()
    train(NETWORKS, args.photographs, args.output, args.resume, args.seconds)


if __name__ == "__main__":
    main()
