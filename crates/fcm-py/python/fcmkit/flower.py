"""Summaries and rounds of maps, carried by Flower. It needs the extra `fcmkit[flower]`.

Each site decides what it sends, and the server can change nothing of that. Secrecy rests on the
site's own masks and noise, and on none of Flower's.
"""

import logging
import pathlib
import time
import uuid
from collections.abc import Callable, Sequence
from typing import Any, cast

from flwr.app import ConfigRecord, Context, Error, Message, RecordDict
from flwr.clientapp import ClientApp
from flwr.serverapp import Grid, ServerApp

from . import _native, _series, _sites
from ._keywords import Named
from ._maps import Map
from ._results import MapResult
from ._tables import Path, Table
from .errors import InputError

__all__ = ["Site", "client_app", "federate", "learn", "server_app"]

_RECORD = "fcmkit"
# A site's own error may quote its rows, so the server is told no more than this.
_REFUSED = "it sent nothing; its own log says why"


class Site:
    """What one node holds, and what it is willing to send.

    Parameters
    ----------
    series, ranges
        As for `fcmkit.share`.
    method
        A learner. With one, the site sends the maps that it learns, for `federate`. Without one it
        sends a summary, for `learn`.
    blend
        Whether each round goes on from the midpoint of the joint map and the site's own.
    summary_file
        A file for the summary. Once that exists it is sent as it is. It is needed with `epsilon`,
        since a server that asked again and again could average fresh noise away.
    **options
        Those of `fcmkit.share`, but for `round`; or with a method, those of `fcmkit.learn`.
    """

    def __init__(
        self,
        series: "Table | Sequence[Table]",
        ranges: "Named | Table",
        *,
        method: str | None = None,
        blend: bool = False,
        summary_file: Path | None = None,
        **options: Any,  # noqa: ANN401
    ) -> None:
        if ranges is None:
            raise InputError("ranges: a site needs the agreed ones", "ranges")
        if method is not None and {"epsilon", "key"} & options.keys():
            raise InputError("a site that sends maps can neither mask them nor add noise")
        if options.get("epsilon") is not None and summary_file is None:
            raise InputError("epsilon needs a `summary_file`, for the one noisy summary")
        self._series, self._ranges, self._options = series, ranges, options
        self._method, self._blend, self._file = method, blend, summary_file

    def _summary(self, asked: ConfigRecord, _: Context) -> bytes:
        if self._method is not None:
            raise InputError("a summary was asked for, and this site sends only maps")
        if self._file is not None and pathlib.Path(self._file).exists():
            return _native.checked_summary(self._file)
        named: dict[str, Any] = {"round": asked["round"]} if self._options.get("key") else {}
        return _sites.share(
            self._series, self._ranges, self._file, **self._options, **named
        ).content

    def _map(self, asked: ConfigRecord, context: Context) -> bytes:
        if self._method is None:
            raise InputError("a map was asked for, and this site sends only a summary")
        own = context.state.config_records.get(_RECORD, ConfigRecord())
        starts = [_map_of("an earlier map", kept["map"]) for kept in (asked, own) if "map" in kept]
        options: dict[str, Any] = {"holdout": 0, "resamples": 0, **self._options}
        options["seed"] = (options.get("seed") or 0) + cast("int", asked["number"])
        found = _series.learn(
            self._series, method=self._method, ranges=self._ranges, from_=starts, **options
        )
        content = _content_of(found.map)
        if self._blend:
            context.state[_RECORD] = ConfigRecord({"map": content})
        return content


def client_app(site: Callable[[Context], Site]) -> ClientApp:
    """The app of every node. `site` says what one holds, mostly by its `context.node_config`."""

    def answering(
        make: Callable[[Site, ConfigRecord, Context], bytes],
    ) -> Callable[[Message, Context], Message]:
        def answer(message: Message, context: Context) -> Message:
            try:
                content = make(site(context), message.content.config_records[_RECORD], context)
            except Exception:
                logging.getLogger(__name__).exception("this site sends nothing")
                return Message(Error(0, _REFUSED), reply_to=message)
            return Message(RecordDict({_RECORD: ConfigRecord({"file": content})}), reply_to=message)

        return answer

    app = ClientApp()
    app.query()(answering(Site._summary))
    app.train()(answering(Site._map))
    return app


def server_app(
    sites: int,
    output: Path,
    *,
    rounds: int | None = None,
    **options: Any,  # noqa: ANN401
) -> ServerApp:
    """An app that calls `learn` or, with `rounds`, `federate`; prints the result; and saves its map."""
    app = ServerApp()

    @app.main()
    def main(grid: Grid, _: Context) -> None:
        if rounds is None:
            found = learn(grid, sites, **options)
        else:
            found = federate(grid, sites, rounds=rounds, **options)
        found.map.save(output)
        print(found)

    return app


def learn(grid: Grid, sites: int, *, timeout: float = 3600, **options: Any) -> MapResult:  # noqa: ANN401
    """Ask just so many sites for their summaries, and give them to `fcmkit.learn`.

    It waits `timeout` seconds for the sites to connect, and as long for their answers.
    """
    asked = ConfigRecord({"round": str(uuid.uuid4())})
    files = _ask(grid, _nodes(grid, sites, timeout), "query", asked, timeout)
    return _series.learn([_native.FileContent(*file) for file in files.items()], **options)


def federate(
    grid: Grid,
    sites: int,
    *,
    rounds: int = 20,
    timeout: float = 3600,
    unknown_within: float | None = None,
    **options: Any,  # noqa: ANN401
) -> MapResult:
    """Have just so many sites learn, give their maps to `fcmkit.federate`, and let each go on."""
    if rounds < 1:
        raise InputError("rounds: there must be at least one", "rounds")
    nodes, asked = _nodes(grid, sites, timeout), ConfigRecord()
    for number in range(rounds):
        asked["number"] = number
        files = _ask(grid, nodes, "train", asked, timeout)
        maps = {name: _map_of(name, content) for name, content in files.items()}
        asked["map"] = _content_of(_sites.federate(maps, **options).map)
    return _sites.federate(maps, unknown_within=unknown_within, **options)


def _nodes(grid: Grid, sites: int, timeout: float) -> list[int]:
    deadline = time.monotonic() + timeout
    while len(nodes := sorted(grid.get_node_ids())) < sites and time.monotonic() < deadline:
        time.sleep(0.2)
    if len(nodes) != sites:
        raise InputError(f"sites: {len(nodes)} are connected, and there must be {sites}", "sites")
    return nodes


def _ask(
    grid: Grid, nodes: list[int], kind: str, asked: ConfigRecord, timeout: float
) -> dict[str, bytes]:
    """Each node's file, by the name that messages give it. No result is made without one."""
    sent = [Message(RecordDict({_RECORD: asked}), node, kind) for node in nodes]
    answers = grid.send_and_receive(sent, timeout=timeout)
    replies = {reply.metadata.src_node_id: reply for reply in answers}
    files = {}
    for node in nodes:
        reply, name = replies.get(node), f"node {node}"
        if reply is None:
            raise InputError(f"{name}: it gave no answer within {timeout} seconds")
        if reply.has_error():
            raise InputError(f"{name}: {reply.error.reason}")
        content = reply.content.config_records.get(_RECORD, ConfigRecord()).get("file")
        if not isinstance(content, bytes):
            raise InputError(f"{name}: its answer is not that of `fcmkit.flower.client_app`")
        files[name] = content
    return files


def _map_of(name: str, content: object) -> Map:
    if not isinstance(content, bytes):
        raise InputError(f"{name}: this is no map")
    return Map(_native.Map(content, name))


def _content_of(made: Map) -> bytes:
    """Its JSON file, which unlike a pickle runs no code."""
    return made._native.__getnewargs__()[0]
