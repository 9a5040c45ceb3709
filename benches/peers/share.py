"""Times Polars and NumPy on the moments of a table of series: share.py FILE.

It prints the seconds, and the peak memory in bytes.
"""

import importlib
import os
import resource
import sys
import time

# Polars sizes its pool as it is imported.
os.environ["POLARS_MAX_THREADS"] = "1"
polars = importlib.import_module("polars")

start = time.perf_counter()
values = polars.read_csv(sys.argv[1]).drop("patient", "visit").to_numpy()
moments = values.T @ values
seconds = time.perf_counter() - start
unit = 1 if sys.platform == "darwin" else 1024
print(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit)
