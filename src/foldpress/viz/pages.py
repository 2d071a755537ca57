"""Write a page of the report, and keep the links between its pages up to date."""

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from foldpress.records.files import write_text

TITLES = {
    "index": "Variants",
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
    pages = [page for name in TITLES if (page := path.with_name(f"{name}.html")).exists()]
    links = "".join(f'<a href="{page.name}">{TITLES[page.stem]}</a>' for page in pages)
    for page in pages if len(pages) > 1 else []:
        text = page.read_text(encoding="utf-8")
        write_text(page, re.sub("<nav>.*</nav>", f"<nav>{links}</nav>", text, count=1))
