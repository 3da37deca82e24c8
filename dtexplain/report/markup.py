"""The report as HTML. Every text passes through here, and is shown as it was written."""

from __future__ import annotations

from base64 import b64encode
from dataclasses import dataclass, field
from io import BytesIO
from os import PathLike
from typing import Any

from dtexplain.explain.text import verbatim
from dtexplain.io.files import replacing

# Each rule is confined to the report, since a notebook shows it among other things.
_STYLE = """
.dx-report {font: 12.5px/1.35 system-ui, sans-serif; color: #1f2933; background: #fff;
  max-width: 66em; margin: auto; padding: .8em}
.dx-report h1, .dx-report h2 {font: bold 1.5em system-ui, sans-serif; color: inherit}
.dx-report h2 {font-size: 1.15em; margin: 1em 0 .2em}
.dx-report p {margin: .3em 0}
.dx-report section {overflow-x: auto}
.dx-report table {border-collapse: collapse; width: 100%; font: inherit; color: inherit}
.dx-report th, .dx-report td {padding: .15em .5em; text-align: left; background: #fff;
  border-bottom: 1px solid #d5dae0}
.dx-report td:first-child {max-width: 30em}
.dx-report img {display: block; max-width: 100%; max-height: 40em; margin: auto;
  object-fit: contain}
@media print {
  .dx-report {font-size: 8pt; max-width: none}
  .dx-report section {overflow-x: visible}
  .dx-report tr {break-inside: avoid}
  .dx-report h2, .dx-report p {break-after: avoid}
}
"""
_DOTS_PER_INCH = 192  # twice a screen's, so that a picture is sharp in print


@dataclass(frozen=True)
class Report:
    """A page on a model, from ``model.report``. It shows itself in a notebook."""

    _sections: str = field(repr=False)

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """The page as HTML that needs no other file. A browser can print it.

        Parameters
        ----------
        path : A file to write it to, as well.

        Returns
        -------
        The whole document.
        """
        page = (
            '<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>Model report</title>'
            f'<meta name="viewport" content="width=device-width">{self._repr_html_()}</html>'
        )
        if path is not None:
            with replacing(path) as draft:
                draft.write_text(page, encoding="utf-8")
        return page

    def _repr_html_(self) -> str:
        content = f"<style>{_STYLE}</style><h1>Model report</h1>{self._sections}"
        return f'<div class="dx-report">{content}</div>'


def section(heading: str, text: str, *parts: str) -> str:
    """A heading of ours, a paragraph that may hold a user's words, and tables or pictures."""
    return f"<section><h2>{heading}</h2><p>{verbatim(text)}</p>{''.join(parts)}</section>"


def picture(figure: Any, alt: str) -> str:
    """A matplotlib figure, held in the page itself."""
    png = BytesIO()
    figure.savefig(png, format="png", dpi=_DOTS_PER_INCH, bbox_inches="tight")
    source = f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"
    return f'<img alt="{alt}" src="{source}" style="width:{figure.get_figwidth():.1f}in">'
