"""Times statsforecast's AutoETS on a long monthly file, with reading: many_series.py FILE STEPS."""

import sys
import time

import pandas as pd
from statsforecast import StatsForecast
from statsforecast.models import AutoETS

path, steps = sys.argv[1], int(sys.argv[2])
start = time.perf_counter()
table = pd.read_csv(path, parse_dates=["ds"])
models = [AutoETS(season_length=12)]
StatsForecast(models=models, freq="MS", n_jobs=1).forecast(df=table, h=steps, level=[90])
print(time.perf_counter() - start)
