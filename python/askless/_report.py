"""A page of plots."""

from __future__ import annotations

import html
import os

from . import _native


class Report:
    """One self-contained HTML page, from ``Learner.report`` or ``Curves.report``. A notebook shows it."""

    def __init__(self, parts: tuple[str, str], output: str | os.PathLike[str] | None) -> None:
        #: The whole page, and its closing paragraph: how the work was done, for a paper to quote.
        self.html, self.method = parts
        if output is not None:
            self.write(output)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the page to a file whose name ends in ``.html``."""
        _native.write_report(self.html, os.fspath(path))

    def __repr__(self) -> str:
        return f"<askless.Report: {self.method}>"

    def _repr_html_(self) -> str:
        looks = 'title="askless report" style="width: 100%; height: 48rem; border: 0"'
        return f'<iframe {looks} sandbox srcdoc="{html.escape(self.html)}"></iframe>'
