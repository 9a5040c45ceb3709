"""Times the classic sigmoid rule in JAX, compiled and in f64, on inputs that fcm-benches wrote.

Usage: simulate_jax.py FOLDER CONCEPTS STEPS. It prints and writes as simulate.py does.
"""

import os
import sys
from functools import partial
from pathlib import Path

# XLA sizes its thread pools by the cores that the process may use.
if sys.platform == "linux":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"
os.environ["JAX_PLATFORMS"] = "cpu"

import jax
import jax.numpy as jnp
import numpy as np

from simulate import best_time, negated_incoming

jax.config.update("jax_enable_x64", True)


@partial(jax.jit, static_argnames="steps")
def advance(negated: jax.Array, starts: jax.Array, steps: int) -> jax.Array:
    def step(_: int, states: jax.Array) -> jax.Array:
        return 1.0 / (1.0 + jnp.exp(states @ negated))

    states: jax.Array = jax.lax.fori_loop(0, steps, step, starts)
    return states


def main() -> None:
    folder, size, steps = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    negated = jnp.asarray(negated_incoming(folder, size).toarray().T)
    starts = jnp.asarray(np.fromfile(folder / "starts").reshape(-1, size))
    compiled = advance.lower(negated, starts, steps).compile()
    print(best_time(lambda: compiled(negated, starts).block_until_ready()))
    np.asarray(compiled(negated, starts)).tofile(folder / "states")


if __name__ == "__main__":
    main()
