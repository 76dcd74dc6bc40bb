"""A page of HTML, which a notebook shows."""

import html
import pathlib

from ._types import Path


class Report(str):
    """The HTML of a page such as `mercer report` writes. A notebook shows it; `save` writes it."""

    __module__ = "mercer"

    def save(self, path: Path) -> None:
        """Writes the page, which holds all that it shows."""
        pathlib.Path(path).write_text(self, encoding="utf-8")

    def __repr__(self) -> str:
        return f"<mercer.Report: {len(self):,} characters of HTML>"

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's styles and the notebook's do not meet.
        style = "width: 100%; height: 50em; border: 0; resize: vertical"
        return f'<iframe title="Report" style="{style}" srcdoc="{html.escape(self)}"></iframe>'
