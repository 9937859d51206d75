from datetime import date

import numpy as np
import pytest

from assistant.chat import prompt
from assistant.language import query
from assistant.memory.recall import selection
from tests.support import import_rows, planned, say

LIFE = [
    "My tortoise is called Biscuit.",
    "I work as a midwife.",
    "I am allergic to peanuts.",
    "I'm allergic to penicillin.",
    "My sister Ana lives in Cork.",
    "Ana's birthday is on 3 June.",
    "My birthday is on 9 October.",
    "I drive an old Skoda.",
]


def teach(app, *texts, **row):
    import_rows(app, [{"chat": text, "role": "user", "text": text} | row for text in texts])
    app.index()
    app.learn()


def chosen(app, text, chat=None):
    return [use.hit.text for use in planned(app, chat, text).uses if not use.from_card]


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("我的鹦鹉叫豆包", "鹦鹉"),
        ("Mon café préféré", "cafe"),
        ("Send an e-mail to Odile", "e-mail"),
        ("Who knows what's left", "what's"),
        ('a "NEAR( b* OR', 'NEAR( "b*'),
    ],
)
def test_keywords_find_any_text_before_it_has_vectors(app, stored, query):
    import_rows(app, [{"chat": "c", "role": "user", "text": text} for text in ("Something else entirely", stored)])
    assert app.recall(query)[0].text == stored
    assert app.log.chats(query)


def test_the_end_of_a_long_message_is_found_by_meaning(real):
    teach(
        real,
        "The meeting went over the budget again. " * 150 + "Afterwards my puppy chewed the sofa.",
        "I bought apples.",
    )
    assert "puppy" in real.recall("dog damaged furniture", only="messages")[0].text


def test_the_right_memory_is_chosen_and_weak_ones_stay_out(real):
    teach(real, *LIFE)
    assert chosen(real, "What's my job?") == ["I work as a midwife."]
    assert chosen(real, "which car have i got") == ["I drive an old Skoda."]
    assert chosen(real, "Suggest a snack") == ["I am allergic to peanuts."]
    assert "I'm allergic to penicillin." in chosen(real, "What can I take for a throat infection?")
    for unrelated in ("What is the capital of Peru?", "What is my dog called?", "Write a haiku about rain", "Hello!"):
        assert chosen(real, unrelated) == []


def test_a_follow_up_leans_on_the_last_question(real):
    teach(real, *LIFE)
    chat = say(real, "Where does my sister Ana live?").chat
    assert "Ana's birthday is on 3 June." in chosen(real, "and her birthday?", chat)


def test_the_starter_answers_from_memory_or_admits_that_it_cannot(real):
    teach(real, *LIFE)
    assert "Biscuit" in say(real, "What is my tortoise called?").reply
    assert say(real, "What's my dog's name?").reply == prompt.DONT_KNOW


def test_an_outdated_value_is_never_presented_as_current(real):
    import_rows(
        real,
        [
            {"chat": "a", "role": role, "at": "2024-01-01", "text": text}
            for role, text in [("user", "My rent is 740."), ("assistant", "A rent of 740 is fair.")]
        ],
    )
    teach(real, "My landlord now charges 810.", at="2024-03-01")
    for question in ("How much is my rent?", "What did you say my rent is?"):
        assert chosen(real, question) == ["My landlord now charges 810."]
    assert [hit.outdated for hit in real.recall("rent 740", only="messages") if hit.text == "My rent is 740."] == [True]
    assert (
        'No longer true: "My rent is 740."'
        in planned(real, None, "How much was my rent before?").prompt.messages[-1]["content"]
    )


def test_a_note_that_went_stale_leaves_an_older_chats_window(app, model):
    say(app, "My rent is 740.")
    chat = say(app, "Is my rent high?").chat
    say(app, "My rent is now 810.")
    say(app, "Thanks", chat)
    assert "740" not in model.last_prompt


def test_time_and_speaker_are_understood(real):
    rows = [
        ("2024-05-07T10:00", "user", "I had lunch at the harbour."),
        ("2024-03-12T10:00", "user", "I had lunch at the castle."),
        ("2024-04-02T10:00", "user", "I need a novel for the train."),
        ("2024-04-02T10:01", "assistant", "Try the novel Middlemarch."),
    ]
    import_rows(real, [{"chat": at[:10], "at": at, "role": role, "text": text} for at, role, text in rows])
    real.index()
    assert "harbour" in real.recall("Where did I have lunch yesterday?")[0].text
    assert "castle" in real.recall("Where did I have lunch last March?")[0].text
    assert chosen(real, "Which novel did you suggest?")[0] == "Try the novel Middlemarch."


def test_fading_lowers_rank_but_the_only_match_is_still_found(app, clock, model):
    say(app, "I grow apples. I keep bees.")
    clock.advance(days=3000)
    app.add_fact("I grow pears.")
    assert [hit.text for hit in app.recall("grow", 2, "facts")] == ["I grow pears.", "I grow apples."]
    bees = app.facts.everything("bees")
    assert app.measure_strengths(bees)[bees[0].id] < 0.01
    say(app, "Do I keep bees?")
    assert "I keep bees." in model.last_prompt
    assert app.measure_strengths(app.facts.everything("bees"))[bees[0].id] > 0.99


def test_the_two_stage_index_agrees_with_an_exact_search(app):
    random = np.random.default_rng(0)
    vectors = (random.normal(size=(9000, 384)) + 2 * random.normal(size=384)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    for batch in np.split(vectors, [8500]):
        with app.store.db.transaction():
            for vector in batch:
                app.store.passage_index.add(app.store.db.insert("messages", role="user", at=0, text=""), 0, 0, vector)
        passages = app.store.passage_index.current()
    for row in (3, 8900):
        query = vectors[row] + random.normal(size=384).astype(np.float32) / 30
        assert passages.nearest(query, 5)[0] == row + 1


def test_an_allergy_surfaces_for_a_request_in_the_past_tense(real):
    say(real, "I'm allergic to peanuts.")
    assert "peanuts" in str(planned(real, None, "I was thinking of a snack, any ideas?").prompt.messages)


def test_a_dish_once_tried_is_not_taken_for_a_diet(real):
    real.add_fact("I tried a vegan chilli at the fair.", "event")
    real.add_fact("I am strictly teetotal.")
    notes = str(planned(real, None, "Suggest a cocktail").prompt.messages)
    assert "teetotal" in notes and "chilli" not in notes


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("Where was I born and what does my wife do?", {"Swansea", "architect"}),
        ("Where do I work?", {"garden", "ferry"}),
        ("What's my shoe size?", set()),
    ],
)
def test_a_capable_model_gets_all_that_bears_on_a_question_and_no_more(real, question, wanted):
    told = {
        "Swansea": "I was born in Swansea.",
        "architect": "My wife Noor is an architect.",
        "garden": "I work at a garden centre.",
        "ferry": "I've started a new job at the ferry terminal.",
    }
    for text in told.values():
        real.add_fact(text)
    asked = query.parse(question, date(2024, 5, 8))
    hits = selection.select(real.store, real.runtime.encoders(), asked, set(), selection.FOR_A_CAPABLE_MODEL)
    given = {word for word, text in told.items() if text in [hit.text for hit in hits if not hit.is_weak]}
    assert given >= wanted and bool(given) == bool(wanted)
