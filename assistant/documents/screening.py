"""Makes a document's text fit to store: blanks what the user has erased, and holds back what may be a secret."""

from assistant import secrets
from assistant.language.text import blanked
from assistant.store.log import Log
from assistant.store.pages import Content
from assistant.store.rulings import BLANKED, NO_SECRET, Rulings

_PAGES_A_STEP = 24


def screened(number: int | None, heading: str, text: str, rulings: Rulings) -> Content:
    heading, text = (blanked(each, rulings.found_in(BLANKED, each)) for each in (heading, text))
    cleared = {text[slice(*span)] for span in rulings.found_in(NO_SECRET, text)}
    found = [secret for secret in secrets.in_a_document(text) if secret.value not in cleared]
    masked = secrets.with_markers(text, found)
    return Content(number, secrets.with_markers(heading, found), masked, secrets.placed(text, masked, found))


def screen_next(log: Log, rulings: Rulings) -> bool:
    """Screens a few of the pages that an earlier version stored. False if there are none."""
    pages = log.pages.unscreened(_PAGES_A_STEP)
    for page in pages:
        content = screened(page.number, page.heading, page.text, rulings)
        log.pages.save_screened(page, content)
    return bool(pages)
