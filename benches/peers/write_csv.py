"""Prints the seconds that Polars takes to write the numbers of a CSV file again, on one thread."""

import os
import sys

os.environ["POLARS_MAX_THREADS"] = "1"

import polars as pl

from simulate import best_time

frame = pl.read_csv(sys.argv[1])
print(best_time(lambda: frame.write_csv(os.devnull)))
