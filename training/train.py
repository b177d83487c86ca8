"""Trains the six learned demosaic networks together, for a given time, and writes their weights.

    python training/train.py PHOTOGRAPHS shaders/demosaic/learned/weights --seconds 270

PHOTOGRAPHS is a folder with the files of sources.toml. Needs PyTorch with a CUDA device, numpy and Pillow.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

import mosaics
import pictures
from mosaics import BAYER, XTRANS, Examples
from network import Network
from soap import Soap

NETWORKS = [
    Network("fast", BAYER, channels=8, layers=2, filters=16, learning_rate=4e-3),
    Network("balanced", BAYER, channels=16, layers=4, filters=32, learning_rate=3e-3),
    Network("best", BAYER, channels=48, layers=7, filters=48, learning_rate=1.5e-3, pace=3),
    Network("fast", XTRANS, channels=16, layers=1, filters=32, learning_rate=4e-3),
    Network("balanced", XTRANS, channels=32, layers=3, filters=48, learning_rate=2e-3),
    Network("best", XTRANS, channels=48, layers=6, filters=48, learning_rate=1.5e-3),
]
PATCH = 72 + 2 * mosaics.MARGIN
BATCH = 48
# Patches are made for a round at a time, and each is used twice at a pace of 1.
ROUND_BATCHES = 64
ROUND_STEPS = 2 * ROUND_BATCHES
WARM_UP_STEPS = 400
SCENES = 3072
REPORTS = 4


class Learner:
    """One network's step, as a CUDA graph on its own stream: each network alone is too small to fill the GPU."""

    def __init__(self, network: Network, pool: Examples) -> None:
        self.network, self.pool = network, pool
        device = pool.inputs.device
        self.optimiser = Soap(network.initial_weights(), device)
        self.learning_rate = torch.zeros((), device=device)
        self.picks = torch.zeros(ROUND_STEPS, BATCH, dtype=torch.long, device=device)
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

    def step(self) -> None:
        batch = Examples(*(part.index_select(0, self.picks[0]) for part in self.pool))
        self.picks.copy_(self.picks.roll(1, 0))
        weights = [w.to(batch.inputs.dtype, copy=True).contiguous().requires_grad_() for w in self.weights()]
        # Between the mean squared error, which the hardest patches rule, and mean PSNR, which the smoothest do.
        loss = (self.network.mean_squared_errors(weights, batch) + 1e-5).sqrt().sum()
        self.optimiser.step(torch.autograd.grad(loss, weights), self.learning_rate)


def report(learners: list[Learner], held_out: Tensor) -> None:
    """Prints the mean PSNR on the held-out corners, in all quarter turns."""
    srgb = torch.cat([held_out.rot90(turns, (2, 3)) for turns in range(4)]) / 255
    ones = torch.ones(len(srgb), 3, 1, 1, device=srgb.device)
    captures = {
        name: mosaics.record(srgb, ones[:, :1] * linear > 0, ones * shot, ones * read)
        for name, linear, shot, read in [("srgb", 0, 0, 0), ("linear", 1, 0, 0), ("noisy", 1, 4e-4, 4e-6)]
    }
    for learner in learners:
        network, weights = learner.network, [w.contiguous() for w in learner.weights()]
        line = f"{network.name:24}"
        for name, capture in captures.items():
            errors = network.mean_squared_errors(weights, mosaics.examples(capture, network.layout, torch.float32))
            line += f"  {name} {-10 * errors.log10().mean():.2f}"
        print(line, flush=True)


def train(networks: list[Network], folder: Path, output: Path, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.backends.cuda.matmul.allow_tf32 = True
    torch.backends.cudnn.benchmark = True
    with multiprocessing.Pool() as workers:
        drawing = workers.map_async(pictures.draw_labels, range(SCENES))
        photographs = pictures.read_photographs(folder)
        tiles, held_out = photographs.tiles.cuda(), photographs.held_out.cuda()
        labels = torch.from_numpy(np.stack(drawing.get()))
    synthetic = torch.cat([pictures.paint(part.cuda(), tiles) for part in labels.split(128)])

    def new_pools() -> dict[mosaics.Layout, Examples]:
        capture = mosaics.record_at_random(pictures.patches(tiles, synthetic, ROUND_BATCHES * BATCH, PATCH))
        return {layout: mosaics.examples(capture, layout, torch.bfloat16) for layout in (BAYER, XTRANS)}

    pools = new_pools()
    learners = [Learner(network, pools[network.layout]) for network in networks]
    start, steps, reports = time.monotonic(), 0, 1
    print(f"{deadline - start:.0f} s left to train", flush=True)
    with ThreadPoolExecutor(len(learners)) as executor:
        while (progress := (time.monotonic() - start) / (deadline - start)) < 1:
            steps += ROUND_STEPS
            order = torch.cat([torch.randperm(ROUND_BATCHES * BATCH) for _ in range(ROUND_STEPS // ROUND_BATCHES)])
            for learner in learners:
                rate = min(steps / WARM_UP_STEPS, 1, 1.25 * (1 - progress))
                learner.learning_rate.fill_(rate * learner.network.learning_rate)
                learner.picks.copy_(order.view_as(learner.picks))
            torch.cuda.synchronize()
            for _ in range(ROUND_STEPS):
                for learner in learners:
                    with torch.cuda.stream(learner.stream):
                        for _ in range(learner.network.pace):
                            learner.graph.replay()
            fresh = new_pools()
            torch.cuda.synchronize()
            for layout, pool in pools.items():
                for old, new in zip(pool, fresh[layout]):
                    old.copy_(new)
            for learner in learners:
                learner.optimiser.refresh(executor)
            if progress * REPORTS > reports:
                reports += 1
                print(f"{steps} steps")
                for learner in learners:
                    learner.network.save(learner.weights(), output)
                report(learners, held_out)
    print(f"{steps} steps")
    for learner in learners:
        learner.network.save(learner.weights(), output)
    report(learners, held_out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("photographs", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--seconds", type=float, default=270, help="wall-clock time, set-up included")
    args = parser.parse_args()
    train(NETWORKS, args.photographs, args.output, args.seconds)


if __name__ == "__main__":
    main()
