"""Who is who, and the user's corrections to it."""

import pytest

from assistant.errors import InputError
from tests.support import current, forget, readable_bytes, say


def people(app):
    return {
        each.subject.described if each.subject else "me": [fact.text for fact in each.facts]
        for each in app.list_people()
    }


def id_of(app, described):
    return next(each.subject.id for each in app.list_people()[1:] if each.subject.described == described)


def tell(app, *texts):
    return [fact for text in texts for fact in say(app, text).learned]


def test_a_name_and_a_relation_come_to_mean_one_person(app):
    tell(app, "Odile likes jazz.", "My sister lives in Cork.", "My sister Odile works at Bosch.", "My sister is 31.")
    assert list(people(app)) == ["me", "Odile (sister)"] and len(people(app)["Odile (sister)"]) == 4


def test_two_people_can_share_a_name(app):
    tell(app, "My cousin Dara lives in Sligo.", "My colleague Dara now lives in Malmö.")
    assert [len(facts) for facts in people(app).values()] == [0, 1, 1]


def test_with_two_sisters_neither_is_taken_for_my_sister(app):
    tell(app, "My sister Odile lives in Cork.", "My sister Maeve lives in Sligo.", "My sister now lives in Lyon.")
    assert len(current(app)) == 3 and people(app)["Sister"] == ["My sister now lives in Lyon."]


def test_renaming_reaches_the_facts_and_forgetting_reaches_the_new_name(app):
    tell(app, "My sister Odlie lives in Cork.")
    app.rename_person(id_of(app, "Odlie (sister)"), "Odile")
    assert people(app)["Odile (sister)"] == ["My sister Odile lives in Cork."]
    forget(app, "Odile")
    assert b"odile" not in readable_bytes(app).lower() and not list(app.store.dump.rows("subjects"))


def test_someone_with_no_name_can_be_given_one(app):
    tell(app, "My father takes digoxin.")
    app.rename_person(id_of(app, "Father"), "Emlyn")
    tell(app, "Emlyn likes chess.")
    assert people(app)["Emlyn (father)"] == ["My father takes digoxin.", "Emlyn is my father.", "Emlyn likes chess."]


def test_after_a_merge_both_names_mean_one_person(app):
    tell(app, "My friend Tancredi lives in Cork.", "Tanco likes chess.")
    app.merge_people(id_of(app, "Tanco"), id_of(app, "Tancredi (friend)"))
    tell(app, "Tanco now lives in Lyon.")
    assert list(people(app).values()) == [[], ["Tanco likes chess.", "Tanco now lives in Lyon."]]


def test_a_split_brings_back_what_the_namesake_had_replaced(app):
    _, moved = tell(app, "Dara lives in Sligo.", "Dara now lives in Malmö.")
    assert current(app) == [moved.text]
    app.split_person([moved.id], "Dara Quinn")
    assert people(app) == {"me": [], "Dara": ["Dara lives in Sligo."], "Dara Quinn": ["Dara Quinn now lives in Malmö."]}


def test_a_fact_can_be_moved_to_another_person_and_stays_a_danger(app):
    allergy, _ = tell(app, "Odile is allergic to wasps.", "Tancredi likes chess.")
    app.move_fact(allergy.id, id_of(app, "Tancredi"))
    assert list(people(app)) == ["me", "Tancredi"] and "Tancredi is allergic to wasps." in current(app)
    app.move_fact(allergy.id, None)
    assert [(fact.is_vital, "Tancredi" in fact.text) for fact in app.list_people()[0].facts] == [(True, False)]


@pytest.mark.parametrize("name", ["", "  ", "x" * 61])
def test_a_bad_name_is_refused(app, name):
    tell(app, "Odile likes jazz.")
    with pytest.raises(InputError, match="Give a name"):
        app.rename_person(id_of(app, "Odile"), name)


def test_forgetting_the_only_fact_with_a_relation_forgets_the_relation(app):
    related, _ = tell(app, "My ex Odile works at Bosch.", "Odile likes jazz.")
    app.facts.delete([related.id])
    assert list(people(app)) == ["me", "Odile"]


def test_people_stay_in_their_space(app):
    tell(app, "My sister Odile lives in Cork.")
    app.enter_space(app.add_space("Work").id)
    tell(app, "Odile works at Bosch.")
    assert people(app) == {"me": [], "Odile": ["Odile works at Bosch."]}


def test_undo_of_a_middle_value_leaves_only_the_last(app):
    turns = [say(app, text) for text in ("I live in Leeds.", "I now live in York.", "I now live in Hull.")]
    app.undo_message(turns[1].message)
    assert current(app) == ["I now live in Hull."]
    app.undo_message(turns[2].message)
    assert current(app) == ["I live in Leeds."]
