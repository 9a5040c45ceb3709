"""Times a peer on rows of inputs and a target: evolving.py FILE INPUTS exts|forest."""

import sys
import time

import numpy as np

rows = np.fromfile(sys.argv[1]).reshape(-1, int(sys.argv[2]) + 1)
# The two peers need different versions of NumPy, so only one can be imported.
if sys.argv[3] == "exts":
    from evolvingfuzzysystems.eFS import exTS

    start = time.perf_counter()
    exTS().fit(rows[:, :-1].copy(), rows[:, -1].copy())
else:
    from river import forest, preprocessing

    samples = [(dict(enumerate(row[:-1])), row[-1]) for row in rows.tolist()]
    model = preprocessing.StandardScaler() | forest.ARFRegressor(seed=0)
    start = time.perf_counter()
    for inputs, target in samples:
        model.predict_one(inputs)
        model.learn_one(inputs, target)
print(time.perf_counter() - start)
