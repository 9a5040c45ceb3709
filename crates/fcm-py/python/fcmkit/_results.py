"""What tasks give: tables and data for programs, and text and pictures for people."""

import html
import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from . import _native
from ._tables import Path, from_columns
from .errors import InputError

if TYPE_CHECKING:
    from ._maps import Map


class Chart:
    """A picture, which a notebook shows. `svg` is its text."""

    def __init__(self, svg: str) -> None:
        self.svg = svg

    def save(self, path: Path, *, force: bool = False) -> None:
        """Write it as .svg, .png or .pdf. Only `force` replaces a file of another kind."""
        _native.save_chart(self.svg, path, force)

    def __repr__(self) -> str:
        return "<fcmkit.Chart: save() writes it, and a notebook shows it>"

    def _repr_svg_(self) -> str:
        return self.svg


class Report:
    """A page that needs no network and no script. `html` is its text."""

    def __init__(self, page: str) -> None:
        self.html = page

    def __repr__(self) -> str:
        return "<fcmkit.Report: a notebook shows it, and report(path) writes it>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's style out of the notebook.
        style = "width: 100%; height: 40em; border: 0"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


class Result:
    """A task's result. It prints as the command's text, and draws itself in a notebook."""

    def __init__(self, answer: _native.Answer) -> None:
        self._answer = answer

    @cached_property
    def table(self) -> pd.DataFrame:
        """What the command prints with `--format csv`."""
        return from_columns(self._answer.table())

    @cached_property
    def data(self) -> Any:  # noqa: ANN401
        """What the command prints with `--format json`."""
        return json.loads(self._answer.json())

    def plot(self, path: Path | None = None, *, force: bool = False, **figure: object) -> Chart:
        """Draw what the command's `--plot` does, and save it to any path.

        Results on maps take `title` and `show`, a list of concepts. Drawings of maps also take
        `show_weights` and `show_all`. A comparison takes `chart`: "edges", "results", "maps" or
        "people".
        """
        svg = self._answer.chart(figure)
        if svg is None:
            raise InputError("this result has no chart")
        return saved(Chart(svg), path, force)

    def __repr__(self) -> str:
        return self._answer.text()

    def _repr_html_(self) -> str:
        try:
            picture = self._answer.chart({}) or ""
        except InputError as error:
            picture = f"<p>There is no chart: {html.escape(str(error))}</p>"
        return f"<div>{picture}{self._answer.html()}</div>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), self._kept())

    def _kept(self) -> dict[str, Any]:
        return {**vars(self), "_answer": _Snapshot(self._answer)}


class MapResult(Result):
    """The result of a task that made a map, which is its `map`."""

    def __init__(self, answer: _native.Answer, made: "Map") -> None:
        super().__init__(answer)
        self.map = made

    @cached_property
    def edges(self) -> pd.DataFrame:
        """A row for each edge, with what the task knows of it, such as its confidence."""
        edges = self.data["edges"]
        return pd.DataFrame(edges, columns=None if edges else ["from", "to", "weight"])


class Summary(Result):
    """One site's part of a joint fit. Its `content` is the file to send; all else is for the site."""

    def __init__(self, answer: _native.Answer, content: bytes) -> None:
        super().__init__(answer)
        self.content = content

    def save(self, path: Path, *, force: bool = False) -> None:
        """Write the file to send. Only `force` replaces a file of another kind."""
        _native.save_shared(self.content, path, force)

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle would also carry the exact counts, which the noise is there to hide.
        raise InputError("a summary is sent as its `content`, or by `save`, and not as a pickle")


class _Snapshot:
    """All that an answer has to say, which can be pickled."""

    def __init__(self, answer: _native.Answer) -> None:
        self._json, self._table = answer.json(), answer.table()
        self._text, self._html = answer.text(), answer.html()
        try:
            self._chart = answer.chart({})
        except InputError:
            self._chart = None

    def json(self) -> bytes:
        return self._json

    def table(self) -> list[tuple[str, Any]]:
        return self._table

    def text(self) -> str:
        return self._text

    def html(self) -> str:
        return self._html

    def chart(self, figure: dict[str, object]) -> str | None:
        if figure:
            raise InputError("a result that was pickled has only its usual chart")
        return self._chart


def _restore(kind: type[Result], attributes: dict[str, Any]) -> Result:
    result = object.__new__(kind)
    vars(result).update(attributes)
    return result


def saved(chart: Chart, path: Path | None, force: bool) -> Chart:
    if path is not None:
        chart.save(path, force=force)
    return chart
