"""The labelling page, served from this process."""

from __future__ import annotations

import atexit
import contextlib
import sys
import threading
from collections.abc import Sequence

from . import _keywords, _native


class Page:
    """A labelling page that is being served. It goes on until it is closed, or until Python exits."""

    def __init__(self, server: _native.Server) -> None:
        self._server, self._closed = server, threading.Event()
        atexit.register(self.close)

    @property
    def link(self) -> str:
        """The page's address. Whoever has it can read the rows and answer."""
        return self._server.link

    def wait(self) -> None:
        """Serve until Ctrl-C or a notebook's stop button, and then close."""
        with self, contextlib.suppress(KeyboardInterrupt):
            # On Windows, a wait with no end cannot be interrupted.
            while not self._closed.wait(0.2):
                pass

    def close(self) -> None:
        """Stop serving. Every answer that the page has sent is kept."""
        self._server.close()
        self._closed.set()
        atexit.unregister(self.close)

    def __enter__(self) -> Page:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return "Page(closed)" if self._closed.is_set() else f"Page({self.link!r})"


def address(
    host: str | None, port: int | None, allow_host: str | Sequence[str]
) -> tuple[str | None, int | None, list[str]]:
    return host, port, [allow_host] if isinstance(allow_host, str) else list(allow_host)


def present(server: _native.Server, open: bool, wait: bool) -> Page:
    page = Page(server)
    if open:
        import webbrowser

        # A browser that runs in the terminal keeps this call until it ends.
        threading.Thread(target=webbrowser.open, args=[server.own_link], daemon=True).start()
    if wait:
        print(f"Labelling at {page.link}\nPress Ctrl-C, or interrupt the kernel, to stop.", file=sys.stderr)
        page.wait()
    return page


def demo(*, seed: int = 0, port: int | None = None, open: bool = True, wait: bool = True) -> Page:
    """Label a few handwritten ones and sevens in the browser, and watch the rest be classified.

    It needs no network and writes no file. The keywords are those of ``Learner.label``.
    """
    return present(_native.Server.demo(_keywords.count(seed, "seed"), address(None, port, ())), open, wait)
