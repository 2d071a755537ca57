"""Write a page of the report, and keep the links between its pages up to date."""

import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from foldpress.records.files import write_text

TITLES = {
    "index": "Variants",
    "gallery": "Gallery",
    "reference": "The reference's schedule",
    "physics": "Physical validation",
    "vbd": "MuJoCo and VBD",
}


def _setting(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "auto" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


def write_page(path: Path, template: str, **content: Any) -> None:
    """Everything in `content` is escaped."""
    loader = PackageLoader("foldpress.viz")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    templates.filters["setting"] = _setting
    templates.filters["fixed"] = lambda value, digits: f"{value:z.{digits}f}"
    write_text(path, templates.get_template(template).render(title=TITLES[path.stem], **content))
    # The links are a file of their own, so that no job ever rewrites another's page.
    pages = [name for name in TITLES if path.with_name(f"{name}.html").exists()]
    links = "".join(f'<a href="{name}.html">{TITLES[name]}</a>' for name in pages)
    script = f"document.querySelector('nav').innerHTML = {json.dumps(links * (len(pages) > 1))};\n"
    write_text(path.with_name("links.js"), script)
