"""Times one fit of the lstcn package: forecast.py FILE COLUMNS STEPS. Windows are cut beforehand."""

import sys
import time

import numpy as np
from lstcn.LSTCN import LSTCN

path, columns, steps = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
values = np.fromfile(path)
width = columns * steps
windows = np.lib.stride_tricks.sliding_window_view(values, 2 * width)[::columns]
past, future = windows[:, :width].copy(), windows[:, width:].copy()
start = time.perf_counter()
LSTCN(columns, steps).fit(past, future)
print(time.perf_counter() - start)
