"""The text of documents, and its keyword and vector indexes."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.language.text import Span
from assistant.security.secret_formats import Secret
from assistant.store.database import IN, Database, id_list
from assistant.store.held import HeldSecrets
from assistant.store.keywords import bm25, match_query
from assistant.store.records import Page, columns
from assistant.store.vectors import PassageIndex
from assistant.store.visibility import Scope
from models.protocols import Vectors

_COLUMNS = columns(Page, "pages").replace("pages.added_at, pages.path", "added_at, path")

_NO_RARITY = 1e-6


class Content(NamedTuple):
    number: int | None
    heading: str
    text: str
    held: Sequence[tuple[int, Secret]] = ()  # Each with where its marker starts.


class Pages:
    def __init__(self, db: Database, scope: Scope) -> None:
        self._db, self._held = db, HeldSecrets(db)
        self._visible = f"FROM pages JOIN documents ON documents.id = document_id WHERE {scope.document_rows()}"
        self.index = PassageIndex.of(db, "page")

    def by_id(self, ids: Iterable[int]) -> dict[int, Page]:
        return {page.id: page for page in self._select(f"pages.id {IN}", id_list(ids))}

    def of_document(self, document_id: int) -> list[Page]:
        return self._select("document_id = ? ORDER BY position", document_id)

    def opening_of(self, document_id: int) -> str:
        """The text of a document's first page."""
        return self._db.value("SELECT text FROM pages WHERE document_id = ? AND position = 0", document_id) or ""

    def ids_in(self, document_ids: Iterable[int], number: int | None = None) -> NDArray[np.int64]:
        """The ids of these documents' pages, or only of those with that page `number`."""
        rows = f"pages WHERE document_id {IN} AND (?2 IS NULL OR number = ?2)"
        return self._db.id_array(rows, id_list(document_ids), number)

    def keyword_scores(self, words: list[str], count: int, document_ids: Iterable[int]) -> dict[int, float]:
        listed = ", ".join(f"{each:d}" for each in document_ids)
        return bm25(self._db, "page_words", words, count, f"SELECT id FROM pages WHERE document_id IN ({listed})")

    def keyword_scores_within(self, words: list[str], document_id: int) -> dict[int, float]:
        """BM25 scores with the IDF of this document alone: "Nike" is rare overall, but on every page of its report."""
        own = "SELECT count(*), min(id), max(id) FROM pages WHERE document_id = ?"
        (pages, first, last), all_pages = (
            self._db.rows(own, document_id)[0],
            self._db.value("SELECT count(*) FROM pages"),
        )
        scores: dict[int, float] = defaultdict(float)
        matching = "FROM page_words WHERE page_words MATCH ?1"
        within = "rowid BETWEEN ?2 AND ?3 AND +rowid IN (SELECT id FROM pages WHERE document_id = ?4)"
        for word in map(match_query, ([word] for word in words)):
            found = self._db.rows(f"SELECT rowid, -rank {matching} AND {within}", word, first, last, document_id)
            if found and (weight := _rarity(len(found), pages)) > _NO_RARITY:
                weight /= _rarity(self._db.value(f"SELECT count(*) {matching}", word), all_pages)
                for page_id, score in found:
                    scores[page_id] += weight * score
        return scores

    def best_with_any_of(self, words: list[str], count: int) -> list[Page]:
        matching = "SELECT rowid FROM page_words WHERE page_words MATCH ? ORDER BY rank LIMIT ?"
        return self._select(f"pages.id IN ({matching})", match_query(words), count) if words else []

    def texts_given_to(self, reply_id: int, document_ids: Iterable[int]) -> list[str]:
        given = "SELECT substr(text, start + 1, stop - start) FROM citations JOIN pages ON pages.id = page_id"
        return self._db.column(
            f"{given} WHERE reply_id = ? AND pages.document_id {IN}", reply_id, id_list(document_ids)
        )

    def replace(self, document_id: int, contents: Sequence[Content]) -> None:
        """Replaces a document's pages. An unchanged page keeps its row, and so its embeddings and citations."""
        with self._db.transaction("documents"):
            known = defaultdict(list)
            for page in self.of_document(document_id):
                known[page.heading, page.text].append(page.id)
            for position, (number, heading, text, held) in enumerate(contents):
                if same := known.get((heading, text)):
                    page_id = same.pop()
                    self._db.set_columns("pages", page_id, position=position, number=number, screened=True)
                else:
                    values = {"position": position, "number": number, "heading": heading, "text": text}
                    page_id = self._db.insert("pages", document_id=document_id, screened=True, **values)
                before = self._held.of("page", [page_id])
                if [(each.start, each.secret) for each in before] != list(held):
                    self._held.delete(each.id for each in before)
                    self._held.add("page", page_id, held)
            self._db.write(f"DELETE FROM pages WHERE id {IN}", id_list(each for ids in known.values() for each in ids))

    def rewrite(self, page_id: int, **texts: str) -> None:
        """Changes a page's `text` or `heading`. The page is then embedded again."""
        with self._db.transaction("documents"):
            self._db.set_columns("pages", page_id, **texts)

    def unscreened(self, count: int) -> list[Page]:
        return self._select("NOT screened LIMIT ?", count)

    def save_screened(self, page: Page, content: Content) -> None:
        """Saves a page as screened for secrets, with its masked content, unless it has changed meanwhile."""
        with self._db.transaction():
            if page in self._select("pages.id = ? AND NOT screened", page.id):
                self._db.set_columns("pages", page.id, screened=True)
                if (content.heading, content.text) != (page.heading, page.text):
                    self.rewrite(page.id, heading=content.heading, text=content.text)
                    self._held.add("page", page.id, content.held)

    def unembedded(self, count: int, document_id: int | None = None) -> list[Page]:
        """Pages with no embeddings yet, the newest document's first, as the user is likely to ask about that one."""
        waiting = "NOT embedded AND (?1 IS NULL OR document_id = ?1) ORDER BY document_id DESC LIMIT ?2"
        return self._select(waiting, document_id, count)

    def save_vectors(self, page_id: int, vectors: Iterable[tuple[Span, Vectors]]) -> None:
        """Saves a page's embeddings, unless the page is gone or another process has embedded it meanwhile."""
        with self._db.transaction("documents"):
            claimed = "UPDATE pages SET embedded = 1 WHERE id = ? AND NOT embedded RETURNING 1"
            if self._db.write(claimed, page_id):
                for (start, stop), vector in vectors:
                    self.index.add(page_id, start, stop, vector)

    def _select(self, where: str, *parameters: Any) -> list[Page]:
        return [Page(*row) for row in self._db.rows(f"SELECT {_COLUMNS} {self._visible} AND {where}", *parameters)]


def _rarity(matching: int, pages: int) -> float:
    """FTS5's own inverse document frequency."""
    return max(_NO_RARITY, math.log(max(0.5, pages - matching + 0.5) / (matching + 0.5)))
