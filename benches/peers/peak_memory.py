"""Runs a command, and prints its seconds, its peak memory in bytes and its lines of output."""

import resource
import subprocess
import sys
import time

start = time.perf_counter()
lines = 0
with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE) as child:
    while child.stdout and (chunk := child.stdout.read(1 << 20)):
        lines += chunk.count(b"\n")
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit
print(time.perf_counter() - start, peak, lines)
sys.exit(child.returncode)
