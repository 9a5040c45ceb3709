"""The examples in the guides and the docstrings, and what the manifest copies."""

import doctest
import importlib
import os
import pkgutil
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import fcmkit

ROOT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/python.md",
        "docs/dask.md",
        "docs/labels.md",
        "docs/filling.md",
        "crates/fcm-py/README.md",
    ],
)
def test_a_guide_shows_what_its_examples_give(page):
    failed, attempted = doctest.testfile(str(ROOT / page), module_relative=False, encoding="utf-8")
    assert attempted > 0
    assert failed == 0


def test_the_docstrings_show_what_their_examples_give():
    names = [found.name for found in pkgutil.iter_modules(fcmkit.__path__, "fcmkit.")]
    results = [doctest.testmod(importlib.import_module(name)) for name in ["fcmkit", *names]]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


@pytest.mark.r
def test_the_guide_for_r_runs():
    blocks = re.findall(r"```r\n(.*?)```", (ROOT / "docs/r.md").read_text(), re.DOTALL)
    Path("guide.R").write_text("\n".join(blocks))
    variables = {**os.environ, "RETICULATE_PYTHON": sys.executable}
    subprocess.run([os.environ.get("RSCRIPT", "Rscript"), "guide.R"], env=variables, check=True)
    assert Path("nets.png").read_bytes().startswith(b"\x89PNG")


def test_the_profiles_are_those_of_the_workspace():
    workspace, own = (
        tomllib.loads((folder / "Cargo.toml").read_text())["profile"]
        for folder in (ROOT, ROOT / "crates/fcm-py")
    )
    assert own == {name: workspace[name] for name in ("dev", "release")}
