"""Summaries over real Flower nodes on 127.0.0.1, and the apps' own rules without a network."""

import contextlib
import os
import pathlib
import re
import signal
import socket
import subprocess
import sys
import time

import pytest
from flwr.app import Context, RecordDict
from flwr.supercore.task_identity import TaskIdentity

import fcmkit
import fcmkit.flower
from conftest import RANGES, distance, site_rows
from fcmkit.flower import Site

PROGRAMS = pathlib.Path(sys.executable).parent
GUIDE = pathlib.Path(__file__).parents[3] / "docs/flower.md"
SITES = ["north", "south", "west"]


def free_ports(count):
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in held]


@contextlib.contextmanager
def running(name, line):
    """It and its children end with the test."""
    with open(f"{name}.log", "w") as log:
        process = subprocess.Popen(line.split(), stdout=log, stderr=log, start_new_session=True)
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_for(port):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
            return
        time.sleep(0.2)
    pytest.fail(pathlib.Path("link.log").read_text())


def test_three_nodes_with_masks_give_the_pooled_map(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(PROGRAMS), prepend=os.pathsep)
    monkeypatch.setenv("FLWR_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FLWR_TELEMETRY_ENABLED", "0")
    monkeypatch.setenv("FLWR_DISABLE_UPDATE_CHECK", "1")
    link, *ports = free_ports(4)
    # The app is the guide's own.
    for name, text in re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", GUIDE.read_text(), re.DOTALL):
        text = text.replace("/srv/study", str(tmp_path)).replace("9093", str(link))
        path = pathlib.Path("home" if name == "config.toml" else "study", name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    pathlib.Path("ranges.csv").write_text("concept,low,high\na,0,1\nb,0,1\nc,0,1\n")
    for seed, site in enumerate(SITES):
        site_rows(seed).to_csv(f"{site}.csv", index=False)
        fcmkit.key(site)

    local = "--insecure --host 127.0.0.1"
    with contextlib.ExitStack() as stack:
        flags = f"{local} --port {link} --disable-runtime-dependency-installation"
        stack.enter_context(running("link", f"flower-superlink {flags}"))
        wait_for(link)
        for site, port in zip(SITES, ports, strict=True):
            flags = (
                f'{local} --port {port} --superlink 127.0.0.1:{link} --node-config site="{site}"'
            )
            stack.enter_context(running(site, f"flower-supernode {flags}"))
        line = ["flwr", "run", "study", "loop", "--stream"]
        done = subprocess.run(line, capture_output=True, text=True, timeout=300, check=False)
    assert "3 masked sites: 3 concepts, 180 runs" in done.stdout, done.stdout + done.stderr
    pooled = fcmkit.learn([f"{s}.csv" for s in SITES], ranges=RANGES, penalty=0.01, prunes=False)
    assert distance(fcmkit.load("joint.json"), pooled.map) < 1e-10


class Direct:
    """A grid that hands each message straight to the client app."""

    def __init__(self, sites):
        self.app = fcmkit.flower.client_app(lambda context: sites[context.node_id - 1])
        nodes = range(1, len(sites) + 1)
        self.contexts = {node: Context(1, node, {}, RecordDict(), {}) for node in nodes}
        self.replies = []
        TaskIdentity.run_id, TaskIdentity.node_id, TaskIdentity.task_id = 1, 99, 1

    def get_node_ids(self):
        return self.contexts

    def send_and_receive(self, messages, timeout):
        self.replies = [self.app(one, self.contexts[one.metadata.dst_node_id]) for one in messages]
        return self.replies


def test_rounds_carry_a_short_search_further_than_one_round_does():
    tables = [site_rows(seed) for seed in range(3)]
    pooled = fcmkit.learn(tables, ranges=RANGES, method="lbfgs", holdout=0).map
    for blend in (False, True):
        sites = [Site(rows, RANGES, method="pso", evaluations=120, blend=blend) for rows in tables]
        one, many = (fcmkit.flower.federate(Direct(sites), 3, rounds=n).map for n in (1, 15))
        assert distance(many, pooled) < min(0.5, distance(one, pooled))


def test_a_private_site_answers_again_with_the_same_noise(tmp_path):
    with pytest.raises(ValueError, match="needs a `summary_file`"):
        Site(site_rows(0), RANGES, epsilon=1)
    grid = Direct(
        [Site(site_rows(0, 2000), RANGES, epsilon=1, summary_file=tmp_path / "sent.json")]
    )
    assert fcmkit.flower.learn(grid, 1).data == fcmkit.flower.learn(grid, 1).data
    with pytest.raises(ValueError, match="node 1: it sent nothing"):
        fcmkit.flower.federate(grid, 1)


def test_the_server_hears_no_value_of_a_site_that_fails_and_learns_nothing_without_it(caplog):
    faulty = site_rows(1)
    faulty.loc[5, "a"] = 7.125
    grid = Direct([Site(site_rows(0), RANGES), Site(faulty, RANGES)])
    with pytest.raises(ValueError, match="node 2: it sent nothing; its own log says why$"):
        fcmkit.flower.learn(grid, 2)
    assert "7.125" in caplog.text
    with pytest.raises(ValueError, match="2 are connected, and there must be 3"):
        fcmkit.flower.learn(grid, 3, timeout=0)


def test_a_kept_file_that_is_no_summary_stays_at_its_site(tmp_path):
    site_rows(0).to_csv(tmp_path / "rows.csv")
    grid = Direct([Site(site_rows(0), RANGES, summary_file=tmp_path / "rows.csv")])
    with pytest.raises(ValueError, match="it sent nothing"):
        fcmkit.flower.learn(grid, 1)
