"""Rewrites an OpenDocument text so that its plain text has what anydoc would miss or run together."""

from collections.abc import Callable

from lxml import etree

from assistant.documents.readers import scripts
from assistant.documents.readers.packages import Package, attribute

_TEXT, _FORM = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "form"))


def spell_out(package: Package) -> None:
    content, shared = package.xml("content.xml"), package.xml("styles.xml")
    for root in (content, shared):
        styles = {attribute(each, "name"): each for part in (shared, root) for each in part.iter("{*}style")}
        for span in root.iter(f"{_TEXT}span"):
            if change := _change_by(styles.get(attribute(span, "style-name")), styles):
                for part in span.iter():
                    part.text = part.text and change(part.text)
                    part.tail = part.tail and (part.tail if part is span else change(part.tail))
    for comment in list(content.iter("{*}annotation")):
        _replace(comment, f" [Comment: {' '.join(''.join(each.itertext()) for each in comment.iter(f'{_TEXT}p'))}] ")
    controls = {each.get(f"{_FORM}id"): each for each in content.iter(f"{_FORM}*")}
    for place in list(content.iter("{*}control")):
        _replace(place, _value_of(controls.get(attribute(place, "control"))))
    for body in content.iterfind("{*}body/{*}text"):
        body[:0] = _margins(shared, "header")
        body.extend(_margins(shared, "footer"))


def _change_by(style: etree._Element | None, styles: dict[str, etree._Element]) -> Callable[[str], str] | None:
    """Returns the function that hides, raises or lowers text as the style does, or None if it does none of these."""
    lineage = (style, styles.get(attribute(style, "parent-style-name")))
    for properties in (each.find("{*}text-properties") for each in lineage if each is not None):
        position = attribute(properties, "text-position").partition(" ")[0]
        if attribute(properties, "display") == "none":
            return lambda _: ""
        if position == "sub" or position.startswith("-"):
            return scripts.lowered
        if position.strip("0%"):
            return scripts.raised
    return None


def _value_of(control: etree._Element | None) -> str:
    if control is None:
        return ""
    if control.tag in (f"{_FORM}checkbox", f"{_FORM}radio"):
        is_ticked = attribute(control, "current-state") == "checked" or attribute(control, "current-selected") == "true"
        return "☒" if is_ticked else "☐"
    chosen = [attribute(each, "label") for each in control if attribute(each, "current-selected") == "true"]
    return ", ".join(chosen) or attribute(control, "current-value")


def _replace(element: etree._Element, words: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = f"{_TEXT}span", words


def _margins(styles: etree._Element, kind: str) -> list[etree._Element]:
    found = (each for page in styles.iter("{*}master-page") for each in page if each.tag.split("}")[1].startswith(kind))
    return [block for margin in {"".join(each.itertext()): each for each in found}.values() for block in margin]
