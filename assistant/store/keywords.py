"""The keyword index: its queries, and BM25 in a time that does not grow with the store."""

from collections.abc import Iterable

from assistant.language.words import spaced_for_index, words
from assistant.store.database import Database

# Ranking costs time for every row that matches, and a word this common says little.
_COMMON = 800
_WEAKEST_BEST = 5


def bm25(db: Database, table: str, words: list[str], count: int, among: str = "") -> dict[int, float]:
    """Maps the ids of the best matches to their BM25 scores. `among` is SQL that selects the ids to consider."""
    # Without the plus, SQLite would run the search once for each of those ids.
    matching = f"FROM {table} WHERE {table} MATCH ?" + (f" AND +rowid IN ({among})" if among else "")
    rare = [
        word
        for word in words
        if db.value(f"SELECT count(*) FROM (SELECT 1 {matching} LIMIT {_COMMON})", match_query([word])) < _COMMON
    ]
    scores: dict[int, float] = {}
    if rare:
        scores = dict(db.rows(f"SELECT rowid, -rank {matching} ORDER BY rank LIMIT ?", match_query(rare), count))
        # In a small store every word looks common to BM25, and a match would count for nothing.
        if 0 < (best := max(scores.values(), default=0)) < _WEAKEST_BEST:
            scores = {row: score * _WEAKEST_BEST / best for row, score in scores.items()}
    if len(rare) < len(words):
        # Common words are not ranked, but a recent row that has all the words gets a bonus.
        together = db.column(
            f"SELECT rowid {matching} ORDER BY rowid DESC LIMIT ?", match_query(words, "AND"), count // 2
        )
        for row in together:
            scores[row] = scores.get(row, 0) + 3 * (len(words) - len(rare))
    return scores


def match_query(search_words: Iterable[str], joiner: str = "OR") -> str:
    """An FTS5 query in which every word is a quoted phrase, never syntax."""
    return f" {joiner} ".join(f'"{spaced_for_index(word)}"' for word in search_words)


def typed_search(text: str) -> str:
    """The FTS5 query for a search box: every word, the last one as a prefix."""
    typed = words(text)[:12]
    if not typed:
        return '""'
    last = match_query(typed[-1:])
    return " AND ".join(filter(None, [match_query(typed[:-1], "AND"), f"({last} OR {last}*)"]))
