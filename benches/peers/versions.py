"""Prints the hardware, and then the peers' versions and NumPy's BLAS."""

import os
import platform
from importlib.metadata import version
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info


def processor() -> str:
    """Linux names the processor only in this file."""
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor()


kernel = next(pool for pool in threadpool_info() if pool["user_api"] == "blas")
names = ["jax", "polars", "scipy", "scikit-learn", "river", "catboost", "lightgbm", "statsforecast"]
peers = ", ".join(f"{name} {version(name)}" for name in names)
print(f"Measured on {os.cpu_count()} cores of {processor()}, under {platform.system()}.")
print(f"- NumPy {np.__version__} ({kernel['internal_api']}), {peers}")
