"""What should and should not be learned, with the real models. Each message is sent on a new day, in a new chat."""

from datetime import datetime

import pytest

from assistant.store.visibility import MEMORY
from tests.support import current, import_rows, missed, planned


def tell(app, clock, *texts, asked=None, at=None):
    for text in texts:
        clock.advance(days=1)
        row = {"chat": str(clock()), "at": at or datetime.fromtimestamp(clock()).isoformat()}
        import_rows(
            app, [row | {"role": "assistant", "text": asked}] * bool(asked) + [row | {"role": "user", "text": text}]
        )
        app.index()
        app.learn()


def holds(app, *words):
    """Each word is in one current fact, and there are no others."""
    facts = current(app)
    return len(facts) == len(words) and all(any(word in fact for fact in facts) for word in words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        missed(
            "I only ride tubeless tyres. Never phone me, text instead. When does the bakery shut?",
            ["tubeless", "text instead"],
        ),
        ("What time is sunset? I drink only oat milk. Always give me distances in miles.", ["oat milk", "miles"]),
        ("I'm vegan, what can I cook?", ["vegan"]),
        ("im allergic to shellfish what should i order", ["shellfish"]),
        ("Can you suggest a workout, since I have a bad knee?", ["bad knee"]),
        ("As a night-shift nurse, how can I sleep better?", ["night-shift nurse"]),
        ("Odile lives on Quillfen Lane and she paints.", ["Odile lives", "paints"]),
        ("Ich bin gegen Nüsse allergisch.", ["Ich bin gegen Nüsse allergisch."]),
        ("J'habite à Lyon avec ma femme.", ["J'habite à Lyon"]),
        ("我的鹦鹉叫豆包", ["豆包"]),
        ("Prawns give me hives.", ["Prawns give me hives"]),
        ("Leave the pleasantries out of your replies.", ["pleasantries"]),
        ("Is it worth selling, since my shop has 1,456 followers?", ["1,456 followers"]),
    ],
)
def test_lasting_facts_are_kept(real, clock, text, words):
    tell(real, clock, text)
    assert holds(real, *words), current(real)


@pytest.mark.parametrize(
    "text",
    [
        "Hmm, right, carry on then.",
        "Okay, thanks, I see what you mean.",
        "How is kimchi made?",
        "Call me a minicab to the station.",
        "I need to know my balance.",
        "I'm so excited to give those ideas a go!",
        "I need a cover letter for a job.",
        "Translate into German: I am a lawyer in Bonn.",
        "Can you proofread this? I grew up in Lagos and I teach maths.",
        "I own three horses. Translate that into French.",
        "If I were a pilot I'd live in Rome.",
        "Imagine I have two kids. I work as a chef.",
        'My boss said "I live in Paris and I hate dogs".',
        "She sent me this:\n\nI am moving to Spain. I have two cats.",
        "> I am diabetic\nWhat does that mean?",
        "My wifi password is plum-Otter-42",
    ],
)
def test_nothing_else_is(real, clock, text):
    tell(real, clock, text, asked="Kimchi is fermented cabbage. I love it, and I live in Seoul.")
    assert current(real) == []


@pytest.mark.parametrize(
    "texts",
    [
        ("My tortoise is Biscuit.", "Biscuit is my tortoise's name."),
        ("I work as a dentist.", "I'm a dentist by profession."),
    ],
)
def test_a_repeat_adds_a_source(real, clock, texts):
    tell(real, clock, *texts)
    (fact,) = real.facts.everything()
    assert len(real.facts.sources(fact.id)) == 2 and fact.reinforced == 1


@pytest.mark.parametrize(
    ("texts", "words", "ended"),
    [
        (["I enjoy rowing.", "I can't stand rowing now."], ["can't stand"], "enjoy"),
        missed(["I love coffee.", "I've gone off coffee completely."], ["gone off"], "love"),
        (["My rent is 740.", "My landlord now charges 810."], ["810"], "740"),
        (["I earn 41,000 a year.", "My salary went up to 46,000."], ["46,000"], "41,000"),
        (["I teach pottery.", "I volunteer at the library.", "I quit teaching."], ["library", "quit"], "pottery"),
        (["I play rugby.", "I sing in a choir.", "I gave up rugby."], ["choir", "gave up"], "play"),
        (["I live in Leeds.", "My brother lives in Cork.", "I moved to Porto."], ["Cork", "Porto"], "Leeds"),
        (["My home is in Graz.", "My mum lives in Turin.", "I now live in Malmö."], ["Turin", "Malmö"], "Graz"),
        (["I like jazz.", "I like techno."], ["jazz", "techno"], None),
        (["I speak Dutch.", "I speak Swahili."], ["Dutch", "Swahili"], None),
        (["I live in Leeds.", "I'm in Oslo for the next two weeks."], ["Leeds", "Oslo"], None),
    ],
)
def test_a_change_ends_only_what_it_changes(real, clock, texts, words, ended):
    tell(real, clock, *texts)
    assert holds(real, *words), current(real)
    history = [old.text for fact in real.facts.current(MEMORY) for old in real.facts.history(fact.id)]
    assert [ended in text for text in history] == ([True] if ended else [])


@pytest.mark.parametrize(
    ("earlier", "later", "detail"),
    [
        ("I live in Leeds.", "My home is in Ripon.", "Leeds"),
        ("I have a dog called Quillfen.", "I own a dog.", "Quillfen"),
    ],
)
def test_a_backlog_read_newest_first_folds_no_name_away(real, clock, earlier, later, detail):
    tell(real, clock, later)
    tell(real, clock, earlier, at="2021-02-03T10:00:00")
    assert [fact for fact in real.facts.everything() if detail in fact.text]


def test_of_two_running_totals_a_reply_is_told_which_is_the_newest(real, clock):
    tell(real, clock, "I've already bought three tops from H&M.", "I've already got five tops from H&M so far.")
    hits = [use.hit for use in planned(real, None, "How many tops have I bought from H&M?").uses]
    assert ["five" in hit.text for hit in hits if hit.newest or len(hits) == 1] == [True]


def test_wordy_statements_that_only_sound_alike_all_stay(real, clock):
    texts = [
        "I bought a winter coat in Bergen last month and spent around $260, which was more than I meant to.",
        "I picked up a second-hand canoe last spring for $900, and it has been worth every penny.",
        "I've been taking Welsh lessons for about four months now, and it's been really rewarding.",
        "I've been getting into woodturning for about two months now, and I find it so relaxing.",
    ]
    tell(real, clock, *texts)
    assert holds(real, "coat", "canoe", "Welsh", "woodturning"), current(real)


@pytest.mark.parametrize("text", ["Wednesday is my day off.", "My cat died on Sunday.", "I never miss Friday choir."])
def test_a_weekday_alone_does_not_make_a_fact_expire(real, clock, text):
    tell(real, clock, text)
    clock.advance(days=14)
    assert current(real) == [text]


@pytest.mark.parametrize(
    ("new", "old"), [("I moved to Porto.", "I live in Leeds."), ("I work at Siemens now.", "I work at Bosch.")]
)
def test_order_goes_by_when_it_was_said(real, clock, new, old):
    tell(real, clock, new)
    tell(real, clock, old, at="2021-02-03T10:00:00")
    assert current(real) == [new]
    assert [fact.text for fact in real.facts.history(real.facts.current(MEMORY)[0].id)] == [old]


@pytest.mark.parametrize(
    ("text", "subject"),
    [("My neighbour Ilse can't eat gluten.", "Ilse"), ("My brother is a vet.", "brother"), ("I can't eat gluten.", "")],
)
def test_a_fact_knows_whom_it_is_about(real, clock, text, subject):
    tell(real, clock, text)
    assert {fact.subject for fact in real.facts.current(MEMORY)} == {subject}


@pytest.mark.parametrize(
    "texts",
    [
        ("I am 34.", "Sorry, typo, I am 43."),
        missed(("I own a Vespa.", "Sorry, I misspoke, the Vespa belongs to my sister.")),
    ],
)
def test_a_correction_retracts(real, clock, texts):
    tell(real, clock, *texts)
    assert real.facts.everything()[0].status == "retracted"


@pytest.mark.parametrize(
    ("asked", "answer", "fact"),
    [
        ("Do you have children?", "Two, both girls.", "Family: Two, both girls."),
        ("Nice! Where do you live?", "Glasgow", "Lives in: Glasgow"),
        missed("Are you pregnant?", "Yes, since March.", "Pregnant: Yes, since March."),
        missed("What's your dog's name?", "Pepper.", "My dog's name is Pepper."),
        ("Do you have any other questions?", "No.", None),
    ],
)
def test_a_short_answer_stands_alone(real, clock, asked, answer, fact):
    tell(real, clock, answer, asked=asked)
    assert current(real) == [fact] * bool(fact)


@pytest.mark.parametrize(
    ("text", "day"), [("I adopted a ferret yesterday.", "2022-03-08"), ("I got married two weeks ago.", "2022-02-23")]
)
def test_dates_resolve_against_the_message(real, clock, text, day):
    tell(real, clock, text, at="2022-03-09T09:00:00")
    assert [fact.event_date for fact in real.facts.current(MEMORY)] == [day]


@pytest.mark.parametrize("text", ["I'm in Oslo until Friday.", "I'm staying at my sister's till tomorrow."])
def test_a_temporary_state_expires(real, clock, text):
    tell(real, clock, text)  # On a Thursday.
    clock.advance(days=1)
    assert current(real) == [text]
    clock.advance(days=1)
    assert [fact.status for fact in real.facts.everything()] == ["outdated"]


def test_unwanted_topics_and_categories_are_not_learned(real, clock):
    real.settings.set("learning.never_topics", "politics")
    real.settings.set("learning.never_categories", "health")
    tell(real, clock, "I always vote Labour in elections.", "I take pills for high blood pressure.", "I keep bees.")
    assert current(real) == ["I keep bees."]
