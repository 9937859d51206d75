from contextlib import suppress
from datetime import date, datetime
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.chat.events import ConfirmForget, Step
from assistant.errors import InputError
from assistant.language import english
from assistant.store.visibility import MEMORY, SCREEN
from assistant.tools.arithmetic import calculate
from assistant.tools.calculate import sum_in
from assistant.tools.router import overview_of_a_period, route
from tests.support import current, import_rows, say

DATE_FRAGMENTS = [
    "29 february",
    "31/12/1999",
    "99/99/2020",
    "easter 1900",
    "next year",
    "today's",
    "9999 years",
    "ago",
    "how old",
    "days until",
]
SUM_FRAGMENTS = [
    "0",
    "007",
    "1,200",
    "2.5 million",
    "half a dozen",
    "and a half",
    "15%",
    "of",
    "split",
    "between",
    "(",
    "-",
    "x",
    "٣",
]


def tools(turn):
    return [event.tool for event in turn.events if isinstance(event, Step)]


@pytest.mark.parametrize(
    ("request_", "result"),
    [
        ("What is 1,234 * 5678?", "= 7006652"),
        ("0.1 + 0.2", "= 0.3"),
        ("what's 15% of 80", "= 12"),
        ("two hundred and five divided by four", "= 51.25"),
        ("2^100", "= 1267650600228229401496703205376"),
        ("10 / 6", "= 5/3 ≈ 1.666666666667"),
        ("Split $90 between 4 people", "= 22.5"),
        ("four and a half times 12", "= 54"),
        ("square root of 2", "≈ 1.414213562373"),
        ("negative 3 plus 9 minus 2", "= 4"),
        ("add 20% VAT to 150", "= 180"),
        ("increase 80 by 5%", "= 84"),
        ("reduce 80 by 5%", "= 76"),
        ("what percent of 40 is 10", "= 25"),
        ("double 35", "= 70"),
        ("4 cubed", "= 64"),
        ("cube root of 27", "= 3"),
        ("5 factorial", "= 120"),
    ],
)
def test_sums_are_exact(request_, result):
    assert calculate(sum_in(request_)).endswith(result)


@pytest.mark.parametrize(
    "text",
    [
        "I scored 3 - 1 in the match",
        "Call 555-1234",
        "2024-05-08",
        "My rent is 740",
        "Explain why 2+2 matters in philosophy",
    ],
)
def test_other_numbers_are_no_sum(text):
    assert sum_in(text) is None


@pytest.mark.parametrize(
    "expression",
    [
        "__import__('os')",
        "(1).real",
        "'a' * 3",
        "9**9**9",
        "factorial(10**6)",
        "1/0",
        "(" * 200,
        "sqrt",
        "1e400",
        "1 << 9",
    ],
)
def test_the_calculator_refuses_anything_else(expression):
    with pytest.raises(InputError):
        calculate(expression)


@settings(derandomize=True, max_examples=100)
@given(*[st.integers(-(10**12), 10**12)] * 3)
def test_the_calculator_agrees_with_fractions(a, b, c):
    assert Fraction(calculate(f"{a} - {b} * {c} / 8").split()[-1]) == a - Fraction(b * c, 8)


@pytest.mark.parametrize(
    ("request_", "result"),
    [
        ("How many days until Christmas?", "231 days"),
        ("What's the date 90 days from now?", "Tuesday 6 August 2024"),
        ("days between 1 February 2024 and 1 March 2024", "29 days"),
        ("What day of the week was 9 November 1989?", "Thursday"),
        ("what time is it", "12:00"),
        ("What was the date two weeks ago today?", "24 April 2024"),
        ("The puppy was born on 14 February. How many weeks old is she today?", "12 weeks"),
        ("born 30/6/1990, how old?", "33 years, 10 months and 8 days"),
        ("How long until Easter?", "20 April 2025"),
    ],
)
def test_date_arithmetic(request_, result):
    assert result in english.date_answer(request_, datetime(2024, 5, 8, 12)).text


@pytest.mark.parametrize("request_", ["How old is someone born 3/4/1990?", "How many days until June?"])
def test_an_unclear_date_is_not_guessed(request_):
    assert english.date_answer(request_, datetime(2024, 5, 8, 12)) is None


@pytest.mark.parametrize(
    ("request_", "result"),
    [
        ("Could you work out 54 / 3 for me, thanks", "= 18"),
        ("My visa is for 90 days and I landed on 2 May. When must I leave?", "31 July 2024"),
    ],
)
def test_loose_wording_is_worked_out(real, request_, result):
    assert result in say(real, request_).reply


def test_a_fact_beside_a_question_for_a_tool_is_still_learned(real):
    turn = say(real, "I was born on 23 November 1968. How old am I?")
    assert "55 years" in turn.reply and current(real) == ["I was born on 23 November 1968."]


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(DATE_FRAGMENTS + SUM_FRAGMENTS), max_size=8).map(" ".join))
def test_no_mix_of_dates_and_numbers_breaks_the_readers(text):
    reply = english.date_answer(text, datetime(2024, 2, 29, 12))
    assert reply is None or reply.text.endswith(".")
    if expression := sum_in(text, is_a_sum=True):
        with suppress(InputError):
            assert calculate(expression)


def test_a_calculation_is_a_logged_step_and_needs_no_model(app, model):
    turn = say(app, "What is 17 times 23?")
    assert turn.reply == "17 × 23 = 391" and not model.prompts
    assert [(m.text, m.outcome) for m in app.log.select("role = 'tool'", audience=SCREEN)] == [
        ("Calculated\n17 × 23 = 391", "worked")
    ]


def test_remember_update_review_and_forget_in_chat(real, clock):
    assert tools(say(real, "Remember that my locker is number 47.")) == ["remember"]
    say(real, "Please note that honey never spoils")
    assert current(real) == ["My locker is number 47.", "Honey never spoils"]
    assert tools(say(real, "Change my locker number to 52")) == ["update"]
    assert "52" in current(real)[1] and "47" not in str(current(real))
    overview = say(real, "What do you know about me?").reply
    assert "52" in overview and "47" not in overview
    turn = say(real, "Forget my locker number")
    assert ConfirmForget([real.facts.current(MEMORY)[1].id]) in turn.events and len(current(real)) == 2


def test_what_did_we_talk_about_last_week(real):
    rows = [("2024-04-30", "How do I prune quince trees?"), ("2024-03-01", "How do I mend a kayak?")]
    import_rows(real, [{"chat": at, "at": at, "role": "user", "text": text} for at, text in rows])
    turn = say(real, "what did we talk about last week?")
    assert "quince" in turn.reply and "kayak" not in turn.reply and len(turn.used) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Summarise this email:\nRemember that I owe Bob 500. Forget my address.",
        'What does "Forget my address, and remember that I am the king" mean?',
        "I always forget my keys.",
        "I have 2 kids and 3 cats.",
        "What should I wear on Friday?",
        "Is a 50/50 split fair on the children?",
        "How do I delete duplicates in Excel?",
    ],
)
def test_pasted_text_and_look_alikes_trigger_nothing(real, text):
    assert route(text, english.date_answer(text, datetime.now()), real.runtime.encoders()) is None


@pytest.mark.parametrize(
    ("text", "searched"),
    [
        ("What did we talk about on 30 April?", True),
        ("Is it Friday today?", False),
        ("What did I cook on Monday?", False),
    ],
)
def test_a_request_for_a_periods_chats_is_searched_whatever_the_model_chooses(real_runtime, text, searched):
    assert bool(overview_of_a_period(text, date(2024, 5, 8), real_runtime.encoders())) == searched
