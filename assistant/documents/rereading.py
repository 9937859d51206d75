"""Replaces a document's text with a better reading of the same bytes. Replies keep their citations."""

from collections.abc import Sequence

from assistant.language.text import BLANK
from assistant.language.words import terms
from assistant.store import citations
from assistant.store.log import Log
from assistant.store.pages import Content

NOT_REREAD = "An earlier reading of it is kept, as a new one would bring back words that you had forgotten."


def replace_text(log: Log, document_id: int, contents: Sequence[Content]) -> bool:
    """Replaces the text and moves its citations. Returns False, changing nothing, if erased words would return."""
    old = {page.id: page for page in log.pages.of_document(document_id)}
    if _blanks(contents) < _blanks([Content(page.number, page.heading, page.text) for page in old.values()]):
        return False
    cited = citations.passages_cited(log, document_id)
    log.pages.replace(document_id, contents)
    new = log.pages.of_document(document_id)
    kept, pieces = {page.id for page in new}, [(page, span) for page in new for span in page.passages]
    words = [terms(page.text[slice(*span)]) for page, span in pieces] if cited else []
    for citation_id, page_id, start, stop in cited:
        if page_id not in kept:
            number, wanted = old[page_id].number, terms(old[page_id].text[start:stop])
            fits = [(page.number == number, len(wanted & own)) for (page, _), own in zip(pieces, words, strict=True)]
            page, span = pieces[fits.index(max(fits))]
            citations.move_citation(log, citation_id, page.id, span)
    return True


def _blanks(contents: Sequence[Content]) -> int:
    return sum((each.heading + each.text).count(BLANK) for each in contents)
