"""Rewrites a Word file so that its plain text has what anydoc would miss or run together."""

import re

from lxml import etree

from assistant.documents.readers import formats, scripts
from assistant.documents.readers.formats import Unread
from assistant.documents.readers.packages import Package, attribute

_WITH_TEXT = re.compile(r"word/(document|footnotes|endnotes|header|footer)\d*\.xml")
_SCRIPTS = {"superscript": scripts.raised, "subscript": scripts.lowered}
_BOXES = {"F0FE": "☒", "F0FD": "☒", "F078": "☒", "F052": "☒", "F054": "☒", "F053": "☒", "F0FC": "✓", "F0FB": "✗"}
_BOXES |= dict.fromkeys(("F0A8", "F06F", "F070", "F071", "F072", "F0A3"), "☐")  # In the Wingdings fonts.
_OFF = ("0", "false", "off")


def spell_out(package: Package) -> list[Unread]:
    """Rewrites superscripts, comments, form fields, headers and footers as text. Returns what stays unreadable."""
    styles = {attribute(each, "styleId"): each for each in package.xml("word/styles.xml").iter("{*}style")}
    comments = {attribute(each, "id"): _text_of(each) for each in package.xml("word/comments.xml").iter("{*}comment")}
    parts = {name: package.xml(name) for name in sorted(package.names) if _WITH_TEXT.fullmatch(name)}
    for part in parts.values():
        for run in [each for each in part.iter("{*}r") if "wordprocessingml" in each.tag]:
            _spell_out_run(run, styles, comments)
    for body in package.xml("word/document.xml").iter("{*}body"):
        margins = {
            kind: {_text_of(part): part for name, part in parts.items() if kind in name}.values()
            for kind in ("header", "footer")
        }
        body[:0] = [block for part in margins["header"] for block in part]
        body.extend([block for part in margins["footer"] for block in part])
    has_objects = any(name.startswith(("word/activeX/", "word/embeddings/")) for name in package.names)
    return [Unread(formats.OBJECTS)] * has_objects


def _spell_out_run(run: etree._Element, styles: dict[str, etree._Element], comments: dict[str, str]) -> None:
    style = styles.get(attribute(run.find("{*}rPr/{*}rStyle"), "val"))

    def setting(name: str) -> etree._Element | None:
        found = (each.find(f"{{*}}rPr/{{*}}{name}") for each in (run, style) if each is not None)
        return next((each for each in found if each is not None), None)

    is_hidden = setting("vanish") is not None and attribute(setting("vanish"), "val") not in _OFF
    script = _SCRIPTS.get(attribute(setting("vertAlign"), "val"), str)
    for text in run.iterfind("{*}t"):
        text.text = "" if is_hidden else script(text.text or "")
    for symbol in run.iterfind("{*}sym"):
        if "Wingdings" in attribute(symbol, "font") and (box := _BOXES.get(attribute(symbol, "char").upper())):
            run.replace(symbol, _as_text(run, box))
    for reference in run.iterfind("{*}commentReference"):
        run.replace(reference, _as_text(run, f" [Comment: {comments.get(attribute(reference, 'id'), '')}]"))
    for field in run.iterfind("{*}fldChar/{*}ffData"):
        if value := _value_of(field):
            run.addprevious(holder := etree.Element(run.tag))
            holder.append(_as_text(run, value))


def _value_of(field: etree._Element) -> str:
    """Returns the value of a legacy form's tick box or drop-down list, which has no text of its own."""
    if (box := field.find("{*}checkBox")) is not None:
        states = [each for name in ("checked", "default") for each in box.iterfind(f"{{*}}{name}")]
        return "☒" if states and attribute(states[0], "val") not in _OFF else "☐"
    choices = [attribute(each, "val") for each in field.iterfind("{*}ddList/{*}listEntry")]
    chosen = int(attribute(field.find("{*}ddList/{*}result"), "val") or 0)
    return "".join(choices[chosen : chosen + 1])


def _as_text(run: etree._Element, words: str) -> etree._Element:
    text = etree.Element(f"{run.tag[:-1]}t", {"{http://www.w3.org/XML/1998/namespace}space": "preserve"})
    text.text = words
    return text


def _text_of(part: etree._Element) -> str:
    return " ".join("".join(text.text or "" for text in each.iter("{*}t")) for each in part.iter("{*}p"))
