"""Many sites: the pooled map, and the command's files and numbers."""

import pathlib
import pickle

import numpy as np
import pandas as pd
import pytest

import fcmkit
from conftest import RANGES, distance, site_rows

EXACT = {"penalty": 0.01, "prunes": False}
SITES = ["north", "south", "west"]


@pytest.fixture
def tables(fcm):
    tables = {site: site_rows(seed) for seed, site in enumerate(SITES)}
    for site, table in tables.items():
        table.to_csv(f"{site}.csv", index=False)
    pathlib.Path("ranges.csv").write_text("concept,low,high\na,0,1\nb,0,1\nc,0,1\n")
    return tables


def test_summaries_give_the_ridge_regression_that_numpy_does(tables):
    joint = fcmkit.learn([fcmkit.share(rows, RANGES) for rows in tables.values()], **EXACT)
    levels = 0.25 + pd.concat(tables.values())[list(RANGES)].to_numpy().reshape(-1, 4, 3) / 2
    inputs, following = levels[:, :-1].reshape(-1, 3), levels[:, 1:].reshape(-1, 3)
    moments = np.cov(inputs, np.log(following / (1 - following)), rowvar=False, bias=True)
    for effect in range(3):
        penalties = 0.01 * inputs.var(axis=0) * (np.arange(3) != effect)
        weights = np.linalg.solve(moments[:3, :3] + np.diag(penalties), moments[:3, 3 + effect])
        np.testing.assert_allclose(joint.map.weights.iloc[:, effect], weights, rtol=0, atol=1e-10)


def test_the_command_makes_the_same_summaries_and_map(fcm, tables):
    shared = [fcmkit.share(rows, "ranges.csv") for rows in tables.values()]
    for site, summary in zip(SITES, shared, strict=True):
        told = fcm.json("share", f"{site}.csv", "--ranges", "ranges.csv", "-o", f"{site}.json")
        assert (told, pathlib.Path(f"{site}.json").read_bytes()) == (summary.data, summary.content)
    files = [f"{site}.json" for site in SITES]
    assert fcmkit.learn(shared).data == fcmkit.learn(files).data == fcm.json("learn", *files)
    assert "<svg" in fcmkit.learn([summary.content for summary in shared])._repr_html_()
    with pytest.raises(ValueError, match="summary 2 is summary 1 again"):
        fcmkit.learn([shared[0], shared[0]])


def test_masks_cancel_and_a_round_is_used_once(fcm, tables):
    prints = [fcmkit.key(site).data["fingerprint"] for site in SITES]
    assert prints == [fcm.json("key", f"{site}.pub")["fingerprint"] for site in SITES]

    def masked(site, output=None):
        peers = [f"{other}.pub" for other in SITES]
        return fcmkit.share(tables[site], RANGES, output, key=f"{site}.key", peer=peers, round="1")

    with pytest.raises(ValueError, match="does not hold a summary"):
        pathlib.Path("notes.txt").write_text("mine")
        masked("north", "notes.txt")
    plain = fcmkit.learn([fcmkit.share(rows, RANGES) for rows in tables.values()], **EXACT)
    assert distance(fcmkit.learn([masked(site) for site in SITES], **EXACT).map, plain.map) == 0
    with pytest.raises(ValueError, match="a new `round`"):
        masked("north")


def test_sites_with_different_columns_get_the_pooled_map(tables):
    rows, own = tables["north"], {"lab": ["a", "b"], "ward": ["c"]}
    fcmkit.deal({site: {name: (0, 1) for name in names} for site, names in own.items()}, 180)

    def turn(site, peer=()):
        return fcmkit.share(rows[["patient", *own[site]]], key=f"{site}.pad", peer=peer)

    swapped = [turn(site) for site in own]
    joint = fcmkit.learn([turn(site, swapped) for site in own], **EXACT)
    assert distance(joint.map, fcmkit.learn(rows, ranges=RANGES, **EXACT).map) < 1e-9


def test_maps_are_federated_as_the_command_does(fcm, tables):
    for site, rows in tables.items():
        fcmkit.learn(rows, ranges=RANGES).map.save(f"{site}.json")
    files = [f"{site}.json" for site in SITES]
    joint = fcmkit.federate(files, by="median")
    assert joint.data == fcm.json("federate", *files, "--by", "median")
    each = np.stack([fcmkit.load(file).weights for file in files])
    np.testing.assert_array_equal(joint.map.weights, np.median(each, axis=0))


def test_a_noisy_summary_is_fresh_and_no_pickle_carries_its_counts(tables):
    first, second = (fcmkit.share(tables["north"], RANGES, epsilon=1, seed=1) for _ in range(2))
    assert first.content != second.content
    assert "Too few people" in repr(first)
    with pytest.raises(ValueError, match="content"):
        pickle.dumps(first)
