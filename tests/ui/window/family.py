"""A family of five and their dog, as learning would have stored them."""

import time

from assistant.attributes import attribute_named
from assistant.memory import standing
from assistant.store.records import DAY, Link

# Each fact's text, attribute and value. The debt is first, as it must not be on the page.
OWN = [
    ("Owe 2400 on the credit card", "money", "2400"),
    ("Im Priya", "name", "Priya"),
    ("Age: 43", "age", "43"),
    ("Live in Leeds", "home", "Leeds"),
    ("Im a nurse", "job", "nurse"),
    ("Work at St James's Hospital", "employer", "St James's Hospital"),
    ("allergic to penicillin", "allergy", "penicillin"),
    ("Take levothyroxine 50mcg every morning", "medicine", "levothyroxine"),
    ("Have an underactive thyroid", "condition", "underactive thyroid"),
    ("Vegetarian since uni", "diet", "vegetarian"),
    ("love crime novels", "like", "crime novels"),
    ("Like strong coffee", "like", "strong coffee"),
    ("cant stand coriander", "dislike", "coriander"),
    ("Sing in a choir on Tuesdays", "hobby", "choir"),
    ("have an allotment", "hobby", "allotment"),
    ("Run before work twice a week", "routine", "run"),
    ("Big shop on Sundays", "routine", "big shop"),
    ("Going to Portugal in August", "plan", "Portugal"),
    ("Want to run a half marathon", "goal", "half marathon"),
    ("Do nights every third week", "work", "nights"),
    ("Birthday is 3 March", "birthday", "3 March"),
    ("Speak Gujarati and some French", "language", "Gujarati, French"),
    ("Drive a Skoda Octavia", "car", "Skoda Octavia"),
    ("Bank with Monzo", "bank", "Monzo"),
    ("Keep answers short", "instruction", "short"),
]
OTHERS = {
    ("Tom", "husband"): [
        ("Tom: 45", "age", "45"),
        ("Tom is a joiner", "job", "joiner"),
        ("Tom: loves cycling", "hobby", "cycling"),
    ],
    ("Isla", "daughter"): [
        ("Isla is 8", "age", "8"),
        ("Isla: has a peanut allergy", "allergy", "peanut"),
        ("Isla goes to Moortown Primary", "school", "Moortown Primary"),
        ("Isla: does gymnastics on Saturday mornings", "hobby", "gymnastics"),
        ("Isla: mad about horses", "like", "horses"),
        ("Isla: hates mushrooms", "dislike", "mushrooms"),
    ],
    ("Rohan", "son"): [("Rohan is 12", "age", "12"), ("Rohan: uses a salbutamol inhaler", "medicine", "salbutamol")],
    ("Maya", "daughter"): [("Maya is 3", "age", "3")],
    ("Biscuit", "dog"): [("Biscuit is a beagle", "breed", "beagle")],
}


def tell(app, text, attribute="other", value="", days_ago=30, **values):
    category, at = attribute_named(attribute).category, time.time() - days_ago * DAY
    return app.facts.insert(text, category, at, attribute=attribute, value=value, tagged=True, **values)


def introduce(app, name, relation, facts=()):
    about = {"subject_id": app.store.subjects.add(), "subject": name, "named": True}
    tell(app, f"{name} is my {relation}.", "relation", relation, relation=relation, **about)
    for fact in facts:
        tell(app, *fact, **about)
    return about


def contradict(app, earlier, *later, **values):
    """Adds a fact, said today, that rivals the one with the text `earlier`."""
    (old,) = [fact for fact in app.list_facts() if fact.text == earlier]
    with app.store.transaction():
        new = tell(app, *later, days_ago=0, subject_id=old.subject_id, subject=old.subject, **values)
        standing.link(app.store, [Link(old.id, new, "conflicts", "tagger", 0.4, time.time())])


def move_in(app):
    with app.store.transaction():
        for fact in OWN:
            tell(app, *fact)
        tell(app, "cant swim", "skill", "swim", change="ends")
        for (name, relation), facts in OTHERS.items():
            introduce(app, name, relation, facts)
