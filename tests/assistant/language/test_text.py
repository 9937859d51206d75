import math
from datetime import date

import pytest
import wordfreq
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.language import english, reply_language
from assistant.language.sentences import PASSAGE_CHARACTERS, passages
from assistant.language.words import commonness


@pytest.mark.parametrize(
    ("text", "future", "first", "last"),
    [
        ("what happened yesterday", False, "2022-03-08", "2022-03-08"),
        ("last March", False, "2021-03-01", "2021-03-31"),
        ("last week", False, "2022-02-28", "2022-03-06"),
        ("three weeks ago", False, "2022-02-16", "2022-02-16"),
        ("on Friday", True, "2022-03-11", "2022-03-11"),
        ("on Friday", False, "2022-03-04", "2022-03-04"),
        ("on the 3rd of January", True, "2023-01-03", "2023-01-03"),
        ("May 8, 2019", False, "2019-05-08", "2019-05-08"),
        ("gestern", False, "2022-03-08", "2022-03-08"),
    ],
)
def test_periods_resolve_against_the_day_they_were_said(text, future, first, last):
    period = english.period_in(text, date(2022, 3, 9), future=future)
    assert (period.first.isoformat(), period.last.isoformat()) == (first, last)


@pytest.mark.parametrize("text", ["I may go", "we march on", "9999 years ago"])
def test_other_words_are_no_period(text):
    assert english.period_in(text, date(2022, 3, 9)) is None


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.sampled_from(["word ", "End. ", "\n", "x" * 300, "好。", "Dr. "]), max_size=60).map("".join))
def test_passages_cover_all_of_a_text(text):
    spans = passages(text)
    assert "".join("".join(text[start:stop].split()) for start, stop in spans) == "".join(text.split())
    assert all(stop - start <= PASSAGE_CHARACTERS for start, stop in spans)


@pytest.mark.parametrize(
    ("message", "asked"),
    [
        ("Wo wohnt meine Schwester?", "Deutsch"),
        ("¿Qué puedo cocinar hoy?", "español"),
        ("Quel âge a mon fils ?", "français"),
        ("Как зовут мою кошку?", "по-русски"),
        ("私の猫の名前は？", "日本語"),
        ("我住在哪里？", "中文"),
    ],
)
def test_a_reply_is_asked_for_in_the_messages_language(message, asked):
    assert asked in reply_language.request_for(message)


@pytest.mark.parametrize(
    "message",
    [
        *("", "hmm", "Porto", "Rio de Janeiro", "chili con carne recipe", "thx m8", "Var bor min syster nu?"),
        "Please put this into English for me: je ne sais pas où est la gare de la ville",
    ],
)
def test_no_language_is_asked_for_in_english_or_in_doubt(message):
    assert reply_language.request_for(message) == ""


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("the day before yesterday", "2024-05-06"),
        ("the day after tomorrow", "2024-05-10"),
        ("March 2021", "2021-03-01"),
    ],
)
def test_a_longer_date_is_not_taken_for_its_part(text, first):
    assert english.period_in(text, date(2024, 5, 8)).first.isoformat() == first


@pytest.mark.parametrize("language", ["en", "zh"])
def test_commonness_is_what_wordfreq_lists(language):
    listed = wordfreq.get_frequency_dict(language, "small")
    assert all(commonness(word, language) == math.log10(listed[word]) + 9 for word in listed if word == word.casefold())
    assert commonness("quillfen", language) == 0
