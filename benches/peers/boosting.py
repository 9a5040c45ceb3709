"""Times an untuned booster on one thread: boosting.py PEER TASK FILE COLUMNS ROWS.

The target comes last, and the first ROWS rows train. It prints the seconds of the fit, the rows
predicted in a second, and the other rows' mean squared error or log-loss.
"""

import sys
import time

import numpy as np
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.metrics import log_loss, mean_squared_error

peer, task, path, columns, count = sys.argv[1:]
rows = np.fromfile(path).reshape(-1, int(columns))
training, test = rows[: int(count)], rows[int(count) :]
has_classes = task == "classes"
if peer == "CatBoost":
    kind = CatBoostClassifier if has_classes else CatBoostRegressor
    model = kind(thread_count=1, verbose=0, allow_writing_files=False)
    threads = {"thread_count": 1}
else:
    model = (LGBMClassifier if has_classes else LGBMRegressor)(n_jobs=1, verbose=-1)
    threads = {}
features, new = training[:, :-1].copy(), test[:, :-1].copy()
start = time.perf_counter()
model.fit(features, training[:, -1])
fitted = time.perf_counter()
said = (model.predict_proba if has_classes else model.predict)(new, **threads)
speed = len(new) / (time.perf_counter() - fitted)
print(fitted - start, speed, (log_loss if has_classes else mean_squared_error)(test[:, -1], said))
