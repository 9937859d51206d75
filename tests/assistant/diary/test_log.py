"""The log and the answers from it, as the real tagger reads them. The clock starts on Wednesday 8 May 2024."""

import csv
from datetime import date

import pytest

from assistant.app import Assistant, Vault, restore_backup
from assistant.errors import InputError
from assistant.language.amounts import amount_in
from assistant.language.periods import period_of
from assistant.security import keys
from assistant.types import DEFAULT_SPACE, ErasureRequest
from tests.assistant.diary.test_lists import over_days
from tests.support import import_rows, readable_bytes, say

SHOPS = ["spent £41.30 at lidl today", "big shop at sainsburys, £97.25", "filled up the van, 55 quid", "lidl again £20"]
RUNS = ["quick 5k before work", "ran 3 miles tonight", "ran 8 km yesterday"]


def test_a_total_has_its_rows_and_follows_a_strike(judged, clock):
    over_days(judged, clock, *SHOPS)
    turn = say(judged, "how much have i spent on groceries this month?")
    assert turn.reply.startswith("Groceries, May 2024: **£158.55**, from 3 entries.")
    counted = judged.read_chat(turn.chat, 5).entries[-1].events
    assert [each.amount for each in counted] == [41.3, 97.25, 20]
    judged.strike_event(counted[1].id)
    assert "**£61.30**" in say(judged, "how much on groceries this month?").reply
    assert "**£116.30**" in say(judged, "how much did i spend this month in total?").reply


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("how many times have i run this month?", "**3 times**, on 2 days, **17.83 km** in all"),
        ("how many miles have i run this month", "**11.08 miles**"),
        ("what was my longest run?", "**8 km**"),
        ("whats my average run", "**5.94 km** on average"),
        ("how long since my last run?", "Thursday 9 May 2024**, 2 days ago"),
        ("what did i do on wednesday?", "**Wednesday 8 May 2024**"),
        ("how far did i run last month?", "nothing is logged"),
    ],
)
def test_code_answers_and_converts(judged, clock, question, answer):
    over_days(judged, clock, *RUNS)
    assert answer in say(judged, question).reply


def test_currencies_are_totalled_apart(judged, clock):
    over_days(judged, clock, "lunch was £9.50", "lunch today €12", "spent £4 on lunch")
    assert "**£13.50** and **€12.00**" in say(judged, "how much have i spent on lunch?").reply


def test_periods_are_compared_with_each_other_and_with_a_budget(judged, clock):
    say(judged, "I want to keep my coffee spending under £10 a week.")
    over_days(judged, clock, "coffee £3.20", "spent £4 on coffee")
    clock.advance(days=3)
    over_days(judged, clock, "coffee was £6.50 today", "another coffee £5")
    assert "£4.30 more" in say(judged, "did i spend more on coffee this week than last week?").reply
    assert "**over** your budget of £10.00 a week by £1.50" in say(judged, "am i within my coffee budget?").reply


def test_a_retelling_is_one_row_and_a_correction_changes_it_in_any_order_of_import(judged):
    told = [
        "spent £48.20 at aldi today",
        "still cant believe i spent £48.20 at aldi",
        "the aldi shop was £84.20 not £48.20",
    ]
    import_rows(
        judged,
        [{"chat": f"c{n}", "role": "user", "text": text, "at": f"2024-05-01T1{n}:00"} for n, text in enumerate(told)],
    )
    judged.learn()
    (event,) = judged.list_events()
    assert (event.day, event.amount, event.unit) == ("2024-05-01", 84.2, "£")
    assert len(judged.list_event_sources([event])[event.id]) == 3
    judged.edit_event(event.id, "aldi", "£80", date(2024, 5, 2), "groceries")
    assert [(each.day, each.amount) for each in judged.list_events()] == [("2024-05-02", 80)]


def test_an_event_is_dated_from_its_message_and_never_expires(judged, clock):
    say(judged, "got my hair cut last friday")
    clock.advance(days=400)
    assert "Friday 3 May 2024**, 405 days" in say(judged, "how long since i had my hair cut").reply


def test_forgetting_and_barred_topics_reach_the_log(judged, clock):
    over_days(judged, clock, "spent £60 at the quillfen casino", "spent £12 on lunch")
    judged.change_setting("learning.never_topics", "casino")
    assert "**£12.00**" in say(judged, "how much have i spent this month?").reply
    judged.erase_now(judged.preview_erasure(ErasureRequest(statements=["quillfen casino"])).plan)
    assert [each.amount for each in judged.list_events()] == [12] and b"uillfen" not in readable_bytes(judged)


def test_a_restore_brings_back_no_undone_event_or_removed_calendar(judged, clock, tmp_path, monkeypatch):
    monkeypatch.setattr(keys, "_PASSPHRASE_COST", 4)
    vault = Vault(tmp_path / "keyed")
    unlocked = vault.unlock("x")
    app = Assistant(vault, unlocked.key, clock=clock, runtime=judged.runtime)
    first, _ = over_days(app, clock, *SHOPS[:2])
    (tmp_path / "a.ics").write_text("BEGIN:VCALENDAR\nEND:VCALENDAR\n")
    app.add_calendar(str(tmp_path / "a.ics"))
    app.back_up(tmp_path / "backup")
    app.undo_diary_notes(first.message)
    app.remove_calendar(app.list_calendars()[0])
    clock.advance(days=60)
    app.apply_expiry(app.preview_expiry({"retention.chat_days": 30}))
    app.close()
    key = restore_backup(vault, tmp_path / "backup", unlocked.recovery_code, "x").unlocked.key
    app = Assistant(vault, key, clock=clock, runtime=judged.runtime)
    assert [each.amount for each in app.list_events()] == [97.25] and not app.list_calendars()
    app.close()


def test_an_app_sees_lists_and_events_only_if_allowed(judged):
    say(judged, SHOPS[0])
    judged.add_to_list("shopping", ["limes"])
    judged.allow_app("Other", DEFAULT_SPACE, chats=True)
    assert not judged.search_for_app("Other", "lidl")
    with pytest.raises(InputError, match="may not read lists"):
        judged.read_lists_for_app("Other")
    judged.allow_app("Other", DEFAULT_SPACE, lists=True)
    assert [each.text for each in judged.read_lists_for_app("Other")] == ["limes"]
    assert [each.amount for each in judged.read_log_for_app("Other", date(2024, 5, 1), date(2024, 5, 31))] == [41.3]


def test_the_chart_and_the_csv_have_the_same_events_and_text_stays_text(judged, clock, tmp_path):
    over_days(judged, clock, *SHOPS)
    judged.edit_event(judged.list_events()[0].id, "=SUM(A1)", "£41.30", date(2024, 4, 30), "groceries")
    spending = judged.chart_events("month")[0]
    assert (spending.name, [bar.written for bar in spending.bars[-2:]]) == ("All spending (£)", ["£41.30", "£172.25"])
    judged.export_log(tmp_path / "log.csv")
    rows = list(csv.DictReader((tmp_path / "log.csv").read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["what"], rows[0]["amount"], rows[0]["unit"]) == (4, "'=SUM(A1)", "41.3", "£")


@pytest.mark.parametrize(
    ("words", "number", "unit"),
    [
        ("£1,200.50", 1200.5, "£"),
        ("42,17 €", 42.17, "€"),
        ("1.234,56 EUR", 1234.56, "€"),
        ("rs 1,50,000", 150_000, "₹"),
        ("61 quid", 61, "£"),
        ("sixteen dollars", 16, "$"),
        ("5 euros 50", 5.5, "€"),
        ("80p", 0.8, "£"),
        ("14k", 14_000, ""),
        ("10k steps", 10_000, "steps"),
        ("1h 20", 80, "min"),
        ("seven and a half hours", 7.5, "h"),
    ],
)
def test_amounts(words, number, unit):
    assert amount_in(words) == (number, unit)


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("yday", "05-07", "05-07"),
        ("last fri", "05-03", "05-03"),
        ("april", "04-01", "04-30"),
        ("since march", "03-01", "05-08"),
        ("the last 7 days", "05-02", "05-08"),
        ("the week of 15 april", "04-15", "04-21"),
        ("letzte Woche", "04-29", "05-05"),
        ("ce mois-ci", "05-01", "05-31"),
    ],
)
def test_periods(words, first, last):
    period = period_of(words, date(2024, 5, 8))
    assert (f"{period.first:%m-%d}", f"{period.last:%m-%d}") == (first, last)


def test_a_figure_for_something_else_corrects_nothing_and_a_bare_distance_follows_its_like(judged, clock):
    for text in ("spent £42.50 at aldi", "ran 5k this morning", "did 3 miles tues too, and petrol yesterday was £58"):
        say(judged, text)
        clock.advance(seconds=30)
    assert {(each.kind, each.amount) for each in judged.list_events()} == {
        ("groceries", 42.5),
        ("run", 5),
        ("run", 3),
        ("fuel", 58),
    }
