"""Times one fit of the ltcn package: classify.py METHOD FILE COLUMNS. The class comes last."""

import sys
import time

import numpy as np
from ltcn.LTCN import LTCN

method, path, columns = sys.argv[1:]
rows = np.fromfile(path).reshape(-1, int(columns))
features, labels = rows[:, :-1].copy(), rows[:, -1].astype(int)
targets = np.eye(labels.max() + 1)[labels]
start = time.perf_counter()
LTCN(method=method).fit(features, targets)
print(time.perf_counter() - start)
