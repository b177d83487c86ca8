"""SOAP (Vyas et al., 2024): Adam in the eigenbasis of Shampoo's preconditioner."""

from concurrent.futures import Executor, Future

import torch
from torch import Tensor

MOMENTUM = 0.95
DECAY = 0.99
COVARIANCE_DECAY = 0.995
WEIGHT_DECAY = 0.003


class Soap:
    """Holds all of a network's matrices in one padded stack, so that a step is a few kernels, with no host work."""

    def __init__(self, weights: list[Tensor], device: torch.device) -> None:
        self.shapes = [w.shape for w in weights]
        size = [max(shape[axis] for shape in self.shapes) for axis in (0, 1)]
        self.stack = torch.zeros(len(weights), *size, device=device)
        for view, initial in zip(self.matrices(self.stack), weights):
            view.copy_(initial)
        self.gradient, self.mean, self.square = (torch.zeros_like(self.stack) for _ in range(3))
        self.bases = [torch.eye(n, device=device).repeat(len(weights), 1, 1) for n in size]
        self.covariances = [torch.zeros_like(basis) for basis in self.bases]
        self.pending: Future[list[Tensor]] | None = None

    def matrices(self, stack: Tensor) -> list[Tensor]:
        return [matrix[:rows, :columns] for matrix, (rows, columns) in zip(stack, self.shapes)]

    def step(self, gradients: tuple[Tensor, ...], learning_rate: Tensor) -> None:
        for view, gradient in zip(self.matrices(self.gradient), gradients):
            view.copy_(gradient)
        # A unit gradient keeps one odd batch from upsetting the averages.
        g = (self.gradient / self.gradient.norm()).nan_to_num(0, 0, 0)
        left, right = self.bases
        self.covariances[0].baddbmm_(g, g.mT, beta=COVARIANCE_DECAY)
        self.covariances[1].baddbmm_(g.mT, g, beta=COVARIANCE_DECAY)
        self.mean.lerp_(g, 1 - MOMENTUM)
        self.square.lerp_((left.mT @ g @ right) ** 2, 1 - DECAY)
        direction = ((left.mT @ self.mean @ right) / (self.square.sqrt() + 1e-7)).clamp(-1, 1)
        update = torch.baddbmm(self.stack, left @ direction, right.mT, beta=WEIGHT_DECAY)
        self.stack.addcmul_(update, learning_rate, value=-1)

    def refresh(self, executor: Executor) -> None:
        """Takes up the eigenbases that the CPU has finished, if any, and sets it working on the next."""
        if self.pending is not None:
            if not self.pending.done():
                return
            bases = [basis.to(self.stack.device) for basis in self.pending.result()]
            left, right = ((new.mT @ old) ** 2 for new, old in zip(bases, self.bases))
            self.square.copy_(left @ self.square @ right.mT)
            for old, new in zip(self.bases, bases):
                old.copy_(new)
        self.pending = executor.submit(self.eigenbases, [c.to("cpu", copy=True) for c in self.covariances])

    def eigenbases(self, covariances: list[Tensor]) -> list[Tensor]:
        bases = [torch.eye(c.shape[-1]).repeat(len(c), 1, 1) for c in covariances]
        for axis, (basis, covariance) in enumerate(zip(bases, covariances)):
            for index, shape in enumerate(self.shapes):
                n = shape[axis]
                basis[index, :n, :n] = torch.linalg.eigh(covariance[index, :n, :n].double()).eigenvectors
        return bases
