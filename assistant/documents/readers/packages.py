"""Office files are ZIP packages of XML. This opens one within the limits, and lets its parts be rewritten in memory."""

import io
import zipfile
from pathlib import Path

from lxml import etree

from assistant.documents.readers import formats
from assistant.documents.readers.formats import Unreadable

OLE_FILE = b"\xd0\xcf\x11\xe0"  # Office wraps a file in one of these when it is given a password.


class Package:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as stream:
            if stream.read(len(OLE_FILE)) == OLE_FILE:
                raise Unreadable(formats.LOCKED)
        self._path, self._parsed = path, dict[str, etree._Element]()
        with zipfile.ZipFile(path) as archive:
            self.names = archive.namelist()
            # Reading stops at the size that the directory gives, so a file cannot get past this by lying.
            if sum(each.file_size for each in archive.infolist() if _is_markup(each)) > formats.MOST_UNPACKED:
                raise Unreadable(formats.TOO_PACKED)

    def read(self, name: str) -> bytes:
        with zipfile.ZipFile(self._path) as archive:
            return archive.read(name)

    def xml(self, name: str) -> etree._Element:
        """Returns the root of a part, or an empty element if it is missing. Changes to it show in `as_bytes`."""
        if name in self.names and name not in self._parsed:
            parser = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True)
            self._parsed[name] = etree.fromstring(self.read(name), parser)
        return self._parsed.get(name, etree.Element("absent"))

    def as_bytes(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(self._path) as original, zipfile.ZipFile(buffer, "w") as copy:
            for name in dict.fromkeys(self.names):
                copy.writestr(name, etree.tostring(self._parsed[name]) if name in self._parsed else original.read(name))
        return buffer.getvalue()


def attribute(element: etree._Element | None, name: str) -> str:
    """The value of an attribute in any namespace, or ""."""
    values = element.attrib.items() if element is not None else ()
    return next((value for key, value in values if key.rpartition("}")[2] == name), "")


def _is_markup(entry: zipfile.ZipInfo) -> bool:
    """True if the entry compresses well, as XML does. Pictures and films are bounded by the file size limit."""
    return entry.file_size > 2 * entry.compress_size
