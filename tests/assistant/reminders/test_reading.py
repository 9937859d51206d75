"""What a request sets. The clock stands at noon on Wednesday 8 May 2024."""

from datetime import datetime

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

SET = """
Remind me to ring the vet tomorrow at half nine | 05-09 09:30 | Ring the vet
remind me in 20 minutes to check the oven | 05-08 12:20 | Check the oven
wake me at six | 05-09 06:00 | Wake up
Wake me up at quarter to seven on Monday | 05-13 06:45 | Wake up
Could you remind me to call Mum at 7pm please? | 05-08 19:00 | Call Mum
remind me at 5 to buy 2 pints of milk | 05-08 17:00 | Buy 2 pints of milk
Remind me at 9 to take the bins out | 05-08 21:00 | Take the bins out
remind me tonight at 8 about tomorrow's meeting | 05-08 20:00 | Tomorrow's meeting
Remind me at 5 about the 6pm dinner | 05-08 17:00 | The 6pm dinner
My meeting is at 3pm, remind me at 2:30 | 05-08 14:30 | My meeting is at 3pm
Remind me an hour before my 4pm flight on Friday | 05-10 15:00 | My 4pm flight
The dentist is on Friday at 3. Remind me. | 05-10 15:00 | The dentist
remind me in an hour and a half | 05-08 13:30 | Reminder
Ping me in half an hour about the laundry | 05-08 12:30 | The laundry
remind me in 1h 15m to stretch | 05-08 13:15 | Stretch
Set a timer for twenty-five minutes | 05-08 12:25 | Timer
set a 10 minute timer for the pasta | 05-08 12:10 | The pasta
Remind me to run for 30 minutes at 6pm | 05-08 18:00 | Run for 30 minutes
Remind me on 5 June at 14:15 to renew the passport | 06-05 14:15 | Renew the passport
remind me March 3rd at 10 a.m. to book the hall | 2025-03-03 10:00 | Book the hall
remind me on the 2nd at noon to pay Ana | 06-02 12:00 | Pay Ana
Remind me on 25/12 at 8am to ring Gran | 12-25 08:00 | Ring Gran
set an alarm for seven thirty five am | 05-09 07:35 | Alarm
alarm for 0630 | 05-09 06:30 | Alarm
set an alarm for six hundred and thirty am | 05-09 06:30 | Alarm
Remind me at ten past four to leave | 05-08 16:10 | Leave
remind me at ten to two to leave | 05-08 13:50 | Leave
Remind me at 8 in the morning to call the school | 05-09 08:00 | Call the school
remind me tomorrow evening at 7 to iron | 05-09 19:00 | Iron
Remind me tonight at midnight to buy tickets | 05-09 00:00 | Buy tickets
remind me on Wednesday at 9am to vote | 05-15 09:00 | Vote
Remind me Friday next week at 2 to send the invoice | 05-17 14:00 | Send the invoice
remind me in 3 days at 9am to turn the cheese | 05-11 09:00 | Turn the cheese
remind me a week from today at five to return the books | 05-15 17:00 | Return the books
Don't let me forget to collect Sam at 3.30 | 05-08 15:30 | Collect Sam
Remind me to go to the flat at 12 Mill Road at 4pm | 05-08 16:00 | Go to the flat at 12 Mill Road
Remind me to reply to this email: lease renewal, tomorrow at 9am | 05-09 09:00 | Reply to this email: lease renewal
Add lunch with Priya to my calendar on Friday at 1 | 05-10 13:00 | Lunch with Priya
set a seven am alarm | 05-09 07:00 | Alarm
Schedule the review for Friday from 11 to 1pm | 05-10 11:00 | The review
Remind me to cancel the trial on 20 May at 9am | 05-20 09:00 | Cancel the trial
"""
REPEATING = """
every second Tuesday at 7pm | 05-14 19:00 | FREQ=WEEKLY;INTERVAL=2;BYDAY=TU
on the second Tuesday of every month at 7pm | 05-14 19:00 | FREQ=MONTHLY;BYDAY=2TU
every day at 8 | 05-09 08:00 | FREQ=DAILY
every evening at 8 | 05-08 20:00 | FREQ=DAILY
at 7:30 on weekdays | 05-09 07:30 | FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR
Monday to Thursday at 6pm | 05-08 18:00 | FREQ=WEEKLY;BYDAY=MO,TU,WE,TH
every Mon, Wed and Fri at 9am | 05-10 09:00 | FREQ=WEEKLY;BYDAY=MO,WE,FR
on Saturdays at ten | 05-11 10:00 | FREQ=WEEKLY;BYDAY=SA
every 2 hours | 05-08 14:00 | FREQ=HOURLY;INTERVAL=2
on the 1st of every month at 9am | 06-01 09:00 | FREQ=MONTHLY;BYMONTHDAY=1
on the 30th of each month at 9am | 05-30 09:00 | FREQ=MONTHLY;BYMONTHDAY=28,29,30;BYSETPOS=-1
every year on 3 June at 9am | 06-03 09:00 | FREQ=YEARLY
every 3 days at 9am starting Friday | 05-10 09:00 | FREQ=DAILY;INTERVAL=3
daily at 9am until 20 May | 05-09 09:00 | FREQ=DAILY;UNTIL=20240520T235959
"""


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


def read(app, text):
    """The first reminder that it would set, with any question."""
    return next(iter(app.read_reminder_request(text, save=False)), None)


def due(reminder):
    return f"{datetime.fromtimestamp(reminder.due_at):%Y-%m-%d %H:%M}".removeprefix("2024-")


def test_each_is_set_for_its_time_in_the_users_words(app):
    found = [(text, read(app, text)) for text, _, _ in rows(SET)]
    assert [[text, each and each[0].due_at and due(each[0]), each and each[0].text] for text, each in found] == rows(
        SET
    )
    assert not app.list_reminders()


def test_repeats(app):
    found = [(when, read(app, f"Remind me to stretch {when}")[0]) for when, *_ in rows(REPEATING)]
    assert [[when, each.due_at and due(each), each.repeat] for when, each in found] == rows(REPEATING)
    assert {each.text for _, each in found} == {"Stretch"}


@pytest.mark.parametrize(
    "when",
    ["", "later", "tomorrow", "next week at 9am", "in a few minutes", "on 3/4 at 9am", "at 5 or 6", "today at 9am"]
    + ["tomorrow morning", "every second Tuesday", "on 31 June at 9am", "on Monday or Tuesday at 9am"],
)
def test_a_missing_vague_or_past_time_gets_a_question(app, when):
    reminder, question = read(app, f"Remind me to call Jo {when}")
    assert reminder.due_at is None and question.endswith("?")


def test_an_hour_that_could_be_this_morning_or_this_evening_gets_a_question(app, clock):
    clock.advance(seconds=-6 * 3600)
    assert read(app, "Remind me at 8 to call Jo")[1] == "Do you mean 08:00 or 20:00?"


def test_these_ask_for_none(app):
    messages = [
        "Remind me how to poach an egg",
        "remind me what I said about the boiler at 5pm",
        "Can you remind me who directed Alien?",
        "Remind me of the capital of Australia",
        "That reminds me, I met Jo at 6 yesterday",
        "I have the dentist tomorrow at 3",
        "My alarm didn't ring at 7",
        "I normally wake up at half six",
        "How do I set an alarm on a Pixel?",
        "Write a reminder to my tenant that rent is due on Friday at noon",
        "Book me a taxi for 7 tomorrow",
        "Make me a revision schedule for next week",
        "Translate this: remind me to call Jo at 5pm",
        'She wrote "remind me to call you at 5pm" and left',
        "Remember that my train is at 8:05 on Mondays",
        "Don't remind me about the bins at 7",
    ]
    assert [text for text in messages if app.read_reminder_request(text, save=False)] == []


def test_no_wording_breaks_it_or_sets_a_time_that_has_passed(app, clock):
    pieces = """at in on every the of to half past quarter 0 1 12 13 29 31 99 2024 9999 am pm : . / - May Feb Friday
        next other second last month minutes hours years tomorrow night until before from now 31st and a İ"""

    @seed(1)
    @given(st.lists(st.sampled_from(pieces.split()), max_size=8))
    def check(words):
        found = read(app, f"Remind me {' '.join(words)}")
        assert not found or (found[0].due_at or clock.now) >= clock.now - 1

    check()
