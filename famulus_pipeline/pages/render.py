"""Filling a template, and the stylesheet with its font."""

import base64
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

_HERE = Path(__file__).parent


def render(
    template: Path, /, *, filters: Mapping[str, Callable[..., Any]] | None = None, **values: object
) -> str:
    """Fill a jinja template. One that extends ``base.html`` gives a page that loads nothing.

    Parameters
    ----------
    template
        Its file. It can include the files beside it. Values are escaped for HTML, unless its
        name ends in ``.md.jinja``.
    filters
        Further jinja filters, by name.
    **values
        The template's variables. To use one that is not given is an error.

    Returns
    -------
    str
        The filled template.

    Examples
    --------
    >>> render(Path(__file__).with_name("base.html")).startswith("<!doctype html>")
    True
    """
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, _HERE]),
        autoescape=not template.name.endswith(".md.jinja"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(filters or {})
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.get_template(template.name).render(values, stylesheet=stylesheet)


@cache
def stylesheet() -> str:
    """The CSS of every page, with the font for quoted text inside it.

    The fonts that computers come with lack many characters of old prints, such as ⸗, uͤ and ꝫ.
    Cardo has them, and the ligatures that transcriptions take from Unicode's private use area.
    """
    font = base64.b64encode((files("fontpkg_cardo") / "files/Cardo-Regular.ttf").read_bytes())
    source = f"url(data:font/ttf;base64,{font.decode()})"
    face = f'@font-face {{ font-family: "Cardo"; size-adjust: 108%; src: {source}; }}\n'
    return (_HERE / "base.css").read_text(encoding="utf-8") + face
