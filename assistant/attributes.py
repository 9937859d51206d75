"""The attributes that a fact can have, and the relations that a person or a pet can have. Each is declared once."""

from typing import NamedTuple


class Attribute(NamedTuple):
    label: str
    category: str
    single: bool = False  # A subject has one value at a time, so a new value can replace the old.


OTHER, RELATION = "other", "relation"
VITAL = ("allergy", "danger", "medicine")  # Only the user can mark such a fact as no longer true.

ATTRIBUTES = {
    "name": Attribute("Name", "identity", single=True),
    RELATION: Attribute("Relation", "people", single=True),
    "age": Attribute("Age", "identity", single=True),
    "birthday": Attribute("Birthday", "identity", single=True),
    "home": Attribute("Lives in", "identity", single=True),
    "address": Attribute("Address", "identity", single=True),
    "origin": Attribute("From", "identity"),
    "language": Attribute("Languages", "identity"),
    "religion": Attribute("Religion", "identity", single=True),
    "status": Attribute("Relationship", "people", single=True),
    "family": Attribute("Family", "people"),
    "breed": Attribute("Breed", "people", single=True),
    "allergy": Attribute("Allergy", "safety"),
    "danger": Attribute("Take care", "safety"),
    "medicine": Attribute("Medicine", "health"),
    "condition": Attribute("Health", "health"),
    "diet": Attribute("Diet", "preference"),
    "job": Attribute("Job", "work", single=True),
    "employer": Attribute("Works at", "work", single=True),
    "work": Attribute("Work", "work"),
    "school": Attribute("Studies at", "work", single=True),
    "study": Attribute("Studies", "work"),
    "skill": Attribute("Skills", "identity"),
    "like": Attribute("Likes", "preference"),
    "dislike": Attribute("Dislikes", "preference"),
    "hobby": Attribute("Hobbies", "preference"),
    "routine": Attribute("Routine", "preference"),
    "housing": Attribute("Home", "identity"),
    "car": Attribute("Car", "identity", single=True),
    "phone": Attribute("Phone", "identity", single=True),
    "possession": Attribute("Owns", "identity"),
    "provider": Attribute("Uses", "identity"),
    "contact": Attribute("Contact", "identity"),
    "measure": Attribute("Figures", "identity"),
    "plan": Attribute("Plans", "plan"),
    "goal": Attribute("Goals", "plan"),
    "history": Attribute("In the past", "event"),
    "bank": Attribute("Bank", "identity", single=True),
    "money": Attribute("Money", "identity"),
    "instruction": Attribute("How to answer", "instruction"),
    "note": Attribute("Notes", "knowledge"),
    OTHER: Attribute("Other", "identity"),
}


def attribute_named(name: str) -> Attribute:
    """Returns the attribute called `name`, or "other" if there is none, as for a fact that is not tagged yet."""
    return ATTRIBUTES.get(name, ATTRIBUTES[OTHER])


# Each relation, with its group. Two relations of one group can describe one person: a "child" can be a "daughter".
RELATIONS = {
    **dict.fromkeys(("husband", "wife", "partner"), "partner"),
    **dict.fromkeys(("son", "daughter", "child"), "child"),
    **{
        name: name
        for name in (
            "mother", "father", "sister", "brother", "grandmother", "grandfather", "grandchild", "aunt", "uncle",
            "cousin", "niece", "nephew", "relative", "ex", "friend", "flatmate", "neighbour",
        )
    },
    **dict.fromkeys(("colleague", "boss"), "colleague"),
    **dict.fromkeys(("doctor", "teacher", "contact"), "contact"),
    **dict.fromkeys(("dog", "cat", "pet"), "pet"),
}  # fmt: skip
# People have few of these, so "my sister" means the known sister, if exactly one is known.
CLOSE_RELATIONS = (
    "husband", "wife", "partner", "ex", "son", "daughter", "child", "mother", "father", "sister", "brother",
    "grandmother", "grandfather", "flatmate", "boss", "dog", "cat",
)  # fmt: skip
OPEN_RELATIONS = ("relative", "contact", "doctor", "teacher", "pet")  # Vague: the user's own word is more exact.
