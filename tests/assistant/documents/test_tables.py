"""Questions on a table are answered by code, with the real tagger."""

import random
from decimal import Decimal

import pytest

from assistant.documents.tables.cells import Column
from tests.assistant.documents import files
from tests.assistant.documents.files import add, write
from tests.support import readable_bytes, say

FIRST, LAST = ["Ada", "Bo", "Cyrus", "Dilys", "Emeka", "Fen"], "Okoro Platt Quill Rees Sato Tull Urwin Vance Wu Yeo"
CHANCE = random.Random(3)
PEOPLE = [
    (f"{first} {last}", CHANCE.choice(["Altos", "Basses", "Tenors"]), CHANCE.randrange(1, 13), fee, fee % 3 == 0)
    for fee, (first, last) in enumerate(((first, last) for first in FIRST for last in LAST.split()), 1001)
]
ROWS = [["Choir, as of December"], ["Name", "Section", "Joined", "Fee", "Paid"]]
ROWS += [
    [name, part, f"15/{month:02}/2023", f"£{fee:,}.50", "Yes" * paid or "No"] for name, part, month, fee, paid in PEOPLE
]
ROWS += [["Total", "", "", "£61,860.00"]]


def total(people):
    return f"**£{sum(each[3] + 0.5 for each in people):,.2f}".removesuffix(".00") + "**"


@pytest.fixture
def choir(tmp_path):
    return write(tmp_path / "choir.csv", "\n".join(map(";".join, ROWS)))


def test_one_row_and_each_total_come_from_the_rows(judged, choir):
    tenors, chat = [each for each in PEOPLE if each[1] == "Tenors"], judged.attach_documents([choir], None)
    answers = {
        "whats dilys rees's fee": "Fee: **£1,034.50**",
        "add up all the fees": total(PEOPLE),
        "total fees for the tenors": total(tenors),
        "how many tenors havent paid": f"**{sum(not each[4] for each in tenors)}** of 60 rows",
        "how many joined in march?": f"**{sum(each[2] == 3 for each in PEOPLE)}** of 60 rows",
        "how many have a fee over 1,050": "**11** of 60 rows",
        "who has the highest fee": "Name: Fen Yeo",
    }
    replies = {question: say(judged, question, chat).reply for question in answers}
    assert {question: reply for question, reply in replies.items() if answers[question] not in reply} == {}
    assert judged.runtime.model.prompts == []


def test_a_follow_up_keeps_the_rest_of_the_question(judged, choir):
    chat = say(judged, "total fees for the tenors", judged.attach_documents([choir], None)).chat
    assert total(each for each in PEOPLE if each[1] == "Altos") in say(judged, "and the altos?", chat).reply
    early = [each for each in PEOPLE if each[1] == "Altos" and each[2] < 7]
    assert early and total(early) in say(judged, "and just before july?", chat).reply


def test_the_reply_opens_to_its_rows_and_goes_with_the_file(judged, choir):
    add(judged, choir)
    chat = say(judged, "what is the fee for Emeka Sato").chat
    rows = [hit.text for hit in judged.read_chat(chat, 5).entries[-1].used if hit.is_rows]
    assert rows == [" | ".join(ROWS[1]), " | ".join(ROWS[46])]
    judged.erase_now(judged.preview_erasure(judged.select_documents(choir)).plan)
    assert b"1,045.50" not in readable_bytes(judged)


@pytest.mark.parametrize("message", ["write a birthday note to Ada Platt", "how many people live in Peru?", "thanks!"])
def test_other_messages_go_to_the_model(judged, choir, message):
    assert say(judged, message, judged.attach_documents([choir], None)).reply == "Noted."


def test_a_small_table_in_a_letter_is_left_to_the_model(judged, tmp_path):
    chat = judged.attach_documents([files.docx(tmp_path / "paint.docx")], None)
    assert say(judged, "how many litres for the hall?", chat).reply == "Noted."


def test_two_currencies_are_never_added(judged, tmp_path):
    chat = judged.attach_documents([write(tmp_path / "trip.csv", "Item,Cost\nTrain,£40\nHotel,€90\n")], None)
    assert "mixes £ and €" in say(judged, "whats the total cost", chat).reply


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["£1,200.50", "-£3", "(4.10)", ""], ["1200.50", "-3", "-4.10", None]),
        (["1.200,50 €", "3 €", "1 000,5 €"], ["1200.50", "3", "1000.5"]),
        (["92.5%", "71 kg"], ["92.5", "71"]),
        (["9B", "9C"], []),
        (["04/05/2025", "14.05.2025"], []),
    ],
)
def test_figures_are_read_as_their_column_writes_them(cells, numbers):
    assert Column("", cells).numbers == [each and Decimal(each) for each in numbers]
