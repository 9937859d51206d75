"""The invariants of `resolve`, on random facts and links in random orders."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.attributes import ATTRIBUTES
from assistant.memory.resolve import resolve
from assistant.store.records import Link, unsaved_fact

seeded = settings(max_examples=300, derandomize=True)
RARELY = st.sampled_from([False] * 6 + [True])


def fact(number, attribute="home", **values):
    defaults = {"id": number, "attribute": attribute, "change": "states"}
    return unsaved_fact(f"Fact {number}", ATTRIBUTES[attribute].category, number, **defaults | values)


@st.composite
def memories(draw):
    facts = [
        fact(
            number,
            draw(st.sampled_from(["home", "home", "job", "hobby", "allergy", "medicine", "history"])),
            change=draw(st.sampled_from(["states", "states", "changes", "ends", "corrects"])),
            subject_id=draw(st.sampled_from([None, None, None, 1])),
            status="review" if draw(RARELY) else "current",
            **{flag: draw(RARELY) for flag in ("pinned", "edited", "everywhere")},
        )
        for number in range(1, draw(st.integers(2, 7)) + 1)
    ]
    pairs = st.lists(st.sampled_from(facts), min_size=2, max_size=2, unique=True).map(
        lambda two: sorted(each.id for each in two)
    )
    link = st.builds(
        lambda ids, *rest: Link(*ids, *rest, ids[1]),
        pairs,
        st.sampled_from(["replaces", "replaces", "corrects", "conflicts", "coexists"]),
        st.sampled_from(["tagger", "tagger", "chat model", "rules", "user"]),
        st.sampled_from([0.2, 0.6, 1.0]),
    )
    return facts, draw(st.lists(link, max_size=12, unique_by=lambda each: (*each[:2], each.decided_by)))


def ended(facts, links):
    return {number: standing for number, standing in resolve(facts, links).items() if standing.ended_at is not None}


@seeded
@given(memories(), st.integers())
def test_the_order_changes_nothing(memory, seed):
    rng = random.Random(seed)
    assert resolve(*(rng.sample(each, len(each)) for each in memory)) == resolve(*memory)


@seeded
@given(memories())
def test_only_the_user_ends_a_danger_a_medicine_or_a_fact_that_they_have_touched(memory):
    facts, links = memory
    confirmed = {
        link.earlier_id for link in links if link.decided_by == "user" and link.kind in ("replaces", "corrects")
    }
    guarded = {each.id for each in facts if each.is_vital or each.pinned or each.edited or each.everywhere}
    assert guarded & ended(facts, links).keys() <= confirmed


@seeded
@given(memories())
def test_a_model_ends_a_fact_only_by_a_new_single_value_or_a_stated_change_of_the_same_subject(memory):
    facts, links = memory
    for number, standing in ended(
        facts, [each for each in links if each.decided_by in ("tagger", "chat model")]
    ).items():
        earlier, later = facts[number - 1], facts[standing.replaced_by - 1]
        assert earlier.subject_id == later.subject_id and "review" not in (earlier.status, later.status)
        assert later.change != "states" or (earlier.attribute == later.attribute and ATTRIBUTES[later.attribute].single)
        assert earlier.attribute != "history" or standing.status == "retracted"


@seeded
@given(memories())
def test_a_doubt_hides_nothing(memory):
    facts, links = memory
    doubts = [each._replace(kind="conflicts") for each in links]
    doubts += [each._replace(decided_by="rules", certainty=0.4) for each in links]
    assert [each.status for each in resolve(facts, doubts).values()] == [each.status for each in facts]


@seeded
@given(memories())
def test_a_question_is_about_a_fact_that_holds_and_is_asked_only_once(memory):
    facts, links = memory
    standings = resolve(facts, links)
    for number, standing in standings.items():
        if rival := standing.conflicts_with:
            assert standings[rival].ended_at is None
            others = [each for each in links if (*each[:2], each.decided_by) != (rival, number, "user")]
            assert (
                resolve(facts, [*others, Link(rival, number, "coexists", "user", 1, number)])[number].conflicts_with
                != rival
            )


def test_a_fact_is_replaced_by_the_next_value_and_not_the_last():
    links = [
        Link(1, 3, "replaces", "tagger", 1, 3),
        Link(1, 2, "replaces", "tagger", 1, 2),
        Link(2, 3, "replaces", "tagger", 1, 3),
    ]
    standings = resolve([fact(1), fact(2), fact(3)], links)
    assert [(each.status, each.replaced_by) for each in standings.values()] == [
        ("outdated", 2),
        ("outdated", 3),
        ("current", None),
    ]


def test_the_chat_model_overrules_the_tagger_and_the_user_overrules_both():
    facts, links = [fact(1), fact(2)], [Link(1, 2, "replaces", "tagger", 0.8, 2)]
    assert resolve(facts, links)[1].status == "outdated"
    links.append(Link(1, 2, "conflicts", "chat model", 0.8, 2))
    assert (resolve(facts, links)[1].status, resolve(facts, links)[2].conflicts_with) == ("current", 1)
    links.append(Link(1, 2, "corrects", "user", 1, 2))
    assert resolve(facts, links)[1].status == "retracted"
