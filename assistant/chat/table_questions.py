"""Decides whether a message is a question on a table, and on which one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from assistant.chat.consulting import DocumentSet
from assistant.classifiers import request_kinds, tagger
from assistant.classifiers.fitted import likeliest
from assistant.documents.readers.formats import is_a_spreadsheet
from assistant.documents.tables.questions import TableQuery, query_for
from assistant.documents.tables.table import Table, tables_in
from assistant.language import english
from assistant.language.text import is_damaged
from assistant.language.words import commonness, content_words
from assistant.memory.recall.from_documents import named_in
from models.protocols import Encoders, Turn

_LONGEST_QUESTION = 300  # characters
_LIKELY, _SURE = 0.5, 0.9
_MAY_ASK = (*request_kinds.FROM_MEMORY, "other")
_MOST_DOCUMENTS = 4
_LONG_TABLE = 12  # rows. The model reads a shorter one well enough, with the text around it.
_NAMES_THE_COLUMN = 0.3  # the cosine of "who earns the most" and "Salary"
_SAYS_LITTLE = 4.5  # on the Zipf scale


def query_in(
    question: str, document_sets: list[DocumentSet], today: date, encoders: Encoders, *, of_any: bool
) -> TableQuery | None:
    """The query on the table that fits best, if any does.

    It looks at the documents that are attached, named or being spoken of. With `of_any`, it looks at the others,
    which must fit more closely.
    """
    if not document_sets or len(question) > _LONGEST_QUESTION or is_damaged(question) or not encoders.is_complete:
        return None
    operations = tagger.judge("table", [Turn(question)], encoders)[0]
    is_none, operation = operations.pop("none"), likeliest(operations or {"none": 1})
    # The tagger cannot see the table, so it misses a bare question such as "3249 total pls".
    is_asked = is_none < _LIKELY or (not of_any and request_kinds.kind_of(question, encoders) in _MAY_ASK)
    tables = _tables(question, document_sets, of_any=of_any) if is_asked else []
    queries = [query_for(question, operation, table, today, encoders) for table in tables]
    is_doubtful = of_any or is_none >= _SURE
    queries = [each for each in queries if _fits(each) and (not is_doubtful or _fits_closely(each))]
    return min(queries, key=lambda each: (not each.rows, len(each.unused), -each.fit), default=None)


def follow_up_in(
    question: str, earlier: Sequence[str], document_sets: list[DocumentSet], today: date, encoders: Encoders
) -> TableQuery | None:
    """Returns the last query with the new question's filters, as for "and just April?". `earlier` is newest first."""
    if not earlier or english.operation_named(question) or not english.is_follow_up(question):
        return None
    last = follow_up_in(earlier[0], earlier[1:], document_sets, today, encoders)
    if not (last := last or query_in(earlier[0], document_sets, today, encoders, of_any=False)):
        return None
    new = query_for(question, "rows", last.table, today, encoders)
    changed = {each.column for each in new.filters}
    asked = [column for column in new.named if column not in changed]
    filters = [each for each in last.filters if each.column not in changed] + new.filters
    column = next((each for each in asked if each.is_a_quantity and last.column), last.column)
    return (
        replace(last, filters=filters, column=column, named=asked or last.named, unused=new.unused)
        if changed or asked
        else None
    )


def _tables(question: str, document_sets: list[DocumentSet], *, of_any: bool) -> Iterator[Table]:
    for document_set in document_sets:
        pages = document_set.log.pages
        if of_any:
            scores = pages.keyword_scores(content_words(question), _MOST_DOCUMENTS, document_set.paths)
            ids = [page.document_id for page in pages.by_id(scores).values() if " | " in page.text]
        else:
            pointed_at = [each for each, path in document_set.paths.items() if is_a_spreadsheet(path)]
            ids = (
                document_set.in_hand
                + named_in(question, document_set.paths)
                + pointed_at * english.points_at_documents(question)
            )
        for document_id in list(dict.fromkeys(ids))[:_MOST_DOCUMENTS]:
            tables = tables_in(pages.of_document(document_id))
            yield from (
                each
                for each in tables
                if len(each.rows) > _LONG_TABLE or is_a_spreadsheet(document_set.paths[document_id])
            )


def _fits(query: TableQuery) -> bool:
    if query.operation == "rows":
        return bool(query.filters)
    is_about_it = query.filters or query.named or query.fit >= _NAMES_THE_COLUMN
    return (
        bool(is_about_it or len(query.unused) <= 1)
        if query.operation == "count"
        else bool(is_about_it and query.column)
    )


def _fits_closely(query: TableQuery) -> bool:
    has_every_word = all(commonness(word) >= _SAYS_LITTLE for word in query.unused) and len(query.unused) <= 2
    return has_every_word and bool(query.rows) and len({*query.named, *(each.column for each in query.filters)}) >= 2
