"""Every string that the window shows goes through `tr`, where `pyside6-lupdate` can find it."""

from PySide6.QtCore import QCoreApplication


def tr(text: str, /, **values: object) -> str:
    """Translates `text`, and then fills its `{places}` with `values`, which are not translated."""
    return QCoreApplication.translate("", text).format(**values)
