"""Detects secrets by their format: card numbers, IBANs, vendors' API keys and private keys."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:[\s\S]{0,12000}?-----END [A-Z0-9 ]*-----|(?:\s+\S{16,})*)"
)
_CARD = re.compile(r"[2-6]\d{3}(?:[\s.-]?\d{4}){3}(?:\d{3})?(?!\d)|3\d{3}[\s-]?\d{6}[\s-]?\d{4,5}(?!\d)")
_IBAN = re.compile(r"\b[A-Za-z]{2}\d\d(?:[\s-]?[A-Za-z0-9]){11,30}")
_NOT_A_CARD = re.compile(r"\b(?:order|tracking|invoice|serial|reference|imei|parcel)\b[^.\d]{0,25}$", re.IGNORECASE)
_LONG_TOKEN = re.compile(r"[!-~]{18,}")
# For each byte: "0" for a digit, "x" for any other printable ASCII character, and a space for the rest.
_CLASSES = bytes(ord("0" if 48 <= byte <= 57 else "x" if 33 <= byte <= 126 else " ") for byte in range(256))
# Current key formats that detect-secrets 1.5 does not know.
_NEWER_KEYS = re.compile(r"(?<![A-Za-z0-9])(?:sk-|[sr]k_(?:test|live)_|hf_|gsk_|github_pat_|AIza|xai-)[\w-]{16,}")


@dataclass(frozen=True)
class Secret:
    kind: str
    value: str
    is_held: bool = False  # It is only suspected, so it is kept apart and not destroyed.

    @property
    def marker(self) -> str:
        """The text that replaces the secret. Both endings are equally long, so erasing a held value moves no span."""
        return f"[{self.kind} {'held back' if self.is_held else 'not saved'}]"


def by_format(text: str) -> Iterator[Secret]:
    # The cheap checks keep a large import quick.
    if "PRIVATE KEY" in text:
        yield from (Secret("private key", key) for key in _PRIVATE_KEY.findall(text))
    classes = text.encode(errors="replace").translate(_CLASSES)
    if b"000" in classes or (not text.isascii() and re.search(r"\d\d\d", text)):
        yield from _account_numbers(text)
    if b"x" * 18 in classes.replace(b"0", b"x"):
        for token in _LONG_TOKEN.findall(text):
            yield from _vendor_keys(token[:4000])


def _account_numbers(text: str) -> Iterator[Secret]:
    from stdnum import iban, luhn

    for match in _IBAN.finditer(text):
        # The pattern can run on into the next word, so try each length.
        beginnings = (match[0][:length].rstrip().rstrip("-") for length in range(len(match[0]), 14, -1))
        valid = (each for each in beginnings if iban.is_valid("".join(each.split()), check_country=False))
        if number := next(valid, None):
            yield Secret("IBAN", number)
    for match in _CARD.finditer(text):
        before = text[max(0, match.start() - 40) : match.start()]
        if re.search(r"(?:[A-Za-z0-9+#/-]|\d[.,])$", before) or (
            _NOT_A_CARD.search(before) and "card" not in before.lower()
        ):
            continue
        has_its_checksum = luhn.is_valid(re.sub(r"\D", "", match[0]))
        if has_its_checksum or re.search(r"(?i)\b(?:card|visa|amex)\b[^.\d]*$", before):
            yield Secret("card number", match[0], is_held=not has_its_checksum)


def _vendor_keys(token: str) -> Iterator[Secret]:
    if token.isalpha():
        return
    for pattern in _vendor_patterns():
        if match := pattern.search(token):
            if "://" in match[0] and "@" in match[0]:
                yield Secret("password", match[1])
            else:
                rest = re.match(r"[\w.+/=-]*", token[match.end() :])
                yield Secret("API key", (match[0] + (rest[0] if rest else "")).rstrip("."))


@cache
def _vendor_patterns() -> list[re.Pattern[str]]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    # Its entropy and address detectors are left out: they flag commit hashes and order numbers.
    detectors = [d for name, d in get_mapping_from_secret_type_to_class().items() if name != "Public IP (ipv4)"]
    return [_NEWER_KEYS, *(pattern for detector in detectors for pattern in getattr(detector, "denylist", ()))]
