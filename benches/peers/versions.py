"""Prints the peers' versions and the BLAS kernel that NumPy chose."""

import numpy as np
import scipy
import sklearn
from threadpoolctl import threadpool_info

kernels = ", ".join(
    f"{pool['internal_api']} {pool.get('architecture', '')} on {pool['num_threads']} thread"
    for pool in threadpool_info()
)
print(f"NumPy {np.__version__} ({kernels}), SciPy {scipy.__version__}", end=", ")
print(f"scikit-learn {sklearn.__version__}")
