"""How long a training is, and how its learning rate moves."""

import math
from dataclasses import dataclass

from coxa.settings.method import Method

_WARM_UP = 0.08  # of all steps


@dataclass(frozen=True)
class Plan:
    method: Method
    epochs: int
    steps_per_epoch: int

    @classmethod
    def of(cls, method: Method, samples: int, processes: int, share: float) -> "Plan":
        """Plan a training that takes `share` of the method's steps, with its whole schedule."""
        per_pass = math.ceil(samples / (method.batch_size * processes))
        steps = math.ceil(share * max(method.epochs * per_pass, method.min_steps))
        epochs = math.ceil(steps / per_pass)
        return cls(method, epochs, math.ceil(steps / epochs))

    def share_of_rate(self, step: int) -> float:
        method, done = self.method, (step + 0.5) / (self.epochs * self.steps_per_epoch)
        if method.schedule == "steps":
            return method.decay ** sum(done * method.epochs > epoch for epoch in method.milestones)
        return min(done / _WARM_UP, 1) * (1 + math.cos(math.pi * done)) / 2
