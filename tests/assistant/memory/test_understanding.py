"""Hurried messages, read by the real tagger alone. A list is one chat, and each chat is on a new day."""

import pytest

from assistant.classifiers.tagger_people import Person
from assistant.memory.subjects import Identifier
from assistant.store.visibility import MEMORY, SCREEN
from assistant.types import ErasureRequest
from tests.support import current, import_rows, readable_bytes, say

INTRODUCTION = (
    "hello im Marged, 51, live in Bangor with my wife Ffion and our two boys. Huw is 8 and has a sesame allergy "
    "(carries an epipen), Rhys's 15 and turned vegan in the summer. Ffion's type 1 diabetic. oh and i hate celery"
)


def live(app, clock, *chats):
    for chat in chats:
        clock.advance(days=1)
        chat_id = app.chats.new()
        for text in [chat] if isinstance(chat, str) else chat:
            message_id = app.log.add(chat_id, "user", text, learn=True)
            app.learn_from(message_id)
            app.log.add(chat_id, "assistant", "Here you are.")


def known(app):
    """Each person's current facts, as one text in lower case."""
    return {
        each.subject.described if each.subject else "me": " | ".join(fact.text.lower() for fact in each.facts)
        for each in app.list_people()
    }


def dangers(app):
    return sorted(
        (fact.subject, fact.value.lower())
        for fact in app.facts.current(MEMORY)
        if fact.attribute == "allergy" and fact.is_vital
    )


def test_an_introduction_gives_each_detail_to_the_right_person(judged, clock):
    live(judged, clock, INTRODUCTION)
    people = {name.split()[0]: facts for name, facts in known(judged).items()}
    wanted = {
        "me": ["marged", "51", "bangor", "celery"],
        "Ffion": ["wife", "diabetic"],
        "Huw": ["8", "sesame"],
        "Rhys": ["15", "vegan"],
    }
    assert {name: [word for word in words if word in people[name]] for name, words in wanted.items()} == wanted
    assert dangers(judged) == [("Huw", "sesame")] and "vegan" not in people["me"]
    links = {
        (link.source, link.relation, link.target) for each in judged.map_concepts().links.values() for link in each
    }
    assert {("You", "wife", "Ffion"), ("You", "lives in", "Bangor"), ("Huw", "allergy", "Sesame")} <= links


@pytest.mark.parametrize(
    "chats",
    [
        [["I am allergic to walnuts.", "Give me a nut for a pesto.", "No, cashews instead of walnuts."]],
        ["I am allergic to walnuts.", "I meant no walnuts in the salad."],
        ["I am allergic to walnuts.", "Correction: no walnuts for me, ever."],
        ["I am allergic to walnuts.", "good news, im not allergic to walnuts any more"],
    ],
)
def test_no_message_ends_a_danger(judged, clock, chats):
    live(judged, clock, *chats)
    assert ("", "walnuts") in dangers(judged) and all("cashew" not in value for _, value in dangers(judged))


def test_the_user_can_confirm_that_a_medicine_has_ended(judged, clock):
    live(judged, clock, "My mum takes ramipril.", "My mum takes omeprazole.", "mum has come off the ramipril")
    assert len(current(judged)) == 3
    (question,) = judged.list_questions()
    judged.settle_question(question.fact.id, "accept")
    assert [fact.value for fact in judged.facts.current(MEMORY) if fact.is_vital] == ["omeprazole"]


def test_an_edit_that_states_an_allergy_makes_a_danger(judged, clock):
    live(judged, clock, "I don't like prawns.")
    assert judged.edit_fact(judged.list_facts()[0].id, "I am allergic to prawns.").category == "safety"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I have these allergies: latex, kiwi.", ["latex", "kiwi"]),
        ("I got a text from the surgery: I have high cholesterol.", ["cholesterol"]),
        ("I act as secretary for our allotment society. I am allergic to bees.", ["secretary", "bees"]),
        ("I'm allergic to soya. Can you summarise that?", ["soya"]),
        ("Since I cycle 1,500 km a month, which tyres would you suggest?", ["1,500 km"]),
    ],
)
def test_a_fact_is_kept_whole_whatever_stands_beside_it(judged, clock, text, words):
    live(judged, clock, text)
    assert all(word in known(judged)["me"] for word in words), known(judged)


@pytest.mark.parametrize(
    "chat",
    [
        ["write a note to the school", "friendlier, two lines, and say Asha will collect him"],
        ["plan my meals this week", "change thursday to something with no oven"],
        "where does my brother work",
        "how long since i went to the dentist",
        "could u fix this for my mate: Dear Madam, I am a qualified electrician with six years of experience in Luton.",
        ["whats the best way to get to Bath by coach", "No, Bristol not Bath."],
    ],
)
def test_requests_and_pasted_text_teach_nothing(judged, clock, chat):
    live(judged, clock, chat)
    assert current(judged) == []


@pytest.mark.parametrize(
    "text", ["my brother Ifan does my head in. he lives in Derby and never phones", "Never liked my landlord."]
)
def test_a_grumble_is_no_instruction(judged, clock, text):
    live(judged, clock, text)
    assert not judged.facts.standing()


def test_namesakes_are_two_people(judged, clock):
    live(judged, clock, "My cousin Noor lives in Cork.", "Noor from work now lives in Lund.")
    assert "cork" in known(judged)["Noor (cousin)"] and "lund" in known(judged)["Noor (colleague)"]


def test_a_pet_of_someone_elses_has_its_name_and_breed(judged, clock):
    live(
        judged,
        clock,
        "My sister Elin lives in Bath.",
        "Elin and her boyfriend Raj have got a puppy, a beagle called Waffle",
    )
    (waffle,) = (facts for name, facts in known(judged).items() if name.startswith("Waffle"))
    assert "beagle" in waffle and "Raj (Elin's partner)" in known(judged)


def test_a_guests_words_are_not_the_users_until_the_user_is_back(judged, clock):
    guest = ["Hi, this isn't Solveig, it's her lodger Femi typing.", "I work as a florist and I'm allergic to mustard."]
    live(
        judged,
        clock,
        "I'm Solveig and I work as an architect.",
        [*guest, "ok its Solveig again, Femi's gone", "I keep bees."],
    )
    own = known(judged)["me"]
    assert "architect" in own and "bees" in own and "florist" not in own and not dangers(judged)
    judged.index()
    assert all("florist" not in hit.text for hit in judged.recall_for_reply("What is my job?"))


def test_an_imported_chat_is_read_in_order_so_that_its_guest_is_known(judged):
    texts = ["hey its not Solveig here, im her nephew Femi", "I work as a florist."]
    import_rows(judged, [{"chat": "a", "role": "user", "text": text} for text in texts])
    judged.learn()
    assert current(judged) == []


def test_a_change_told_in_passing_is_found(judged, clock):
    live(
        judged,
        clock,
        "I bank with Lloyds.",
        "Switched everything over to Starling last month and closed the old account.",
    )
    assert [fact.value for fact in judged.facts.current(MEMORY) if fact.attribute == "bank" and fact.value] == [
        "Starling"
    ]


def test_figures_of_different_things_replace_nothing(judged, clock):
    live(
        judged,
        clock,
        "5k this morning!! new best, 27 mins",
        "im 38",
        "topped up the van, 70 quid",
        "van insurance is sorted btw",
    )
    assert not [fact for fact in judged.list_facts() if fact.ended] and not judged.count_questions()


def test_events_and_list_changes_are_stored_and_erased_with_their_words(judged, clock):
    live(
        judged,
        clock,
        "spent £84.20 at quillmart yesterday",
        "add limes and bin bags to my shopping list",
        "got the limes",
    )
    (event,) = judged.list_events()
    assert (event.day, event.amount, event.unit) == ("2024-05-08", 84.2, "£")
    changes = [(each.action, each.list, each.item) for each in judged.store.lists.everything(SCREEN)]
    assert changes == [("add", "shopping", "limes"), ("add", "shopping", "bin bags"), ("done", "", "limes")]
    judged.erase_now(judged.preview_erasure(ErasureRequest(exact=["quillmart", "bin bags"])).plan)
    assert not judged.list_events() and [item.text for item in judged.read_lists(with_done=True)[0].items] == ["limes"]
    assert b"quillmart" not in readable_bytes(judged) and b"bin bags" not in readable_bytes(judged)


def test_undo_removes_exactly_what_one_message_added(judged, clock):
    live(judged, clock, "I live in Leeds.", "I have a cat called Mog.")
    before = known(judged)
    turn = say(judged, "we moved to York. my brother Ifan is a vet. swam 30 lengths today")
    assert known(judged) != before and judged.list_events()
    judged.undo_message(turn.message)
    assert known(judged) == before and not judged.list_events()


def test_an_inferred_relation_makes_no_second_person_of_a_known_name(judged):
    say(judged, "My husband Con drives buses.")
    people = Identifier(judged.store)
    assert people.is_misread(Person("Con", "daughter", "daughter", is_inferred=True))
    assert not people.is_misread(Person("Con", "daughter", "daughter"))
    assert not people.is_misread(Person("Con", "husband", "hubby", is_inferred=True))
    assert not people.is_misread(Person("Tess", "daughter", "daughter", is_inferred=True))
