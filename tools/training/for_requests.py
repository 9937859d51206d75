"""Fits the model that tells what a request asks of reminders."""

import random
import re

import numpy as np

from assistant.classifiers import (
    reminder_intents,
)
from assistant.language import english
from tools.benchmarks.common import read_jsonl, read_tsv
from tools.training.fitting import HERE, save

IMPERATIVES = "remind |set|wake|add|put|move|change|push|cancel|delete|remove|list|show|make|write|tell|book|schedule"
MANNERS = (
    "Could you {} please?",
    "can you {}?",
    "Would you {}",
    "hey, {}",
    "Please {}.",
    "{}, thanks",
    "I need you to {}",
)


def fit_reminders(data):
    rows = [(intent, text, 2) for intent, text in read_tsv(HERE / "reminders.tsv")]
    rng = random.Random(0)
    # Manners change nothing, whatever is asked for.
    orders = [row for row in rows if re.match(IMPERATIVES, row[1], re.IGNORECASE) and "?" not in row[1]]
    rows += [(intent, rng.choice(MANNERS).format(text), 1) for intent, text, _ in orders for _ in "ab"]
    for row in read_jsonl(data / "spoken_requests.jsonl")[0::2]:  # The tuning half.
        if intent := spoken_intent(row):
            rows.append((intent, row["text"], 1))
    others = [row["text"] for row in read_jsonl(data / "requests.jsonl") if row["split"] == "train"]
    # CLINC has no labels here, so whatever may be about reminders is left out.
    others = [
        text for text in others if not re.search("remind|alarm|timer|calendar|schedul|wake|forget|remember", text)
    ]
    others += [
        row[-1] for name in ("tool_requests", "statements", "situations") for row in read_tsv(HERE / f"{name}.tsv")
    ]
    rows += [
        ("none", text, 0.5)
        for text in others
        if english.may_concern_reminders(text) and not english.names_a_reminder(text)
    ]
    labels, texts, weights = zip(*rows, strict=True)
    save(reminder_intents.INTENT, reminder_intents.features(texts), labels, 3, np.array(weights))


def spoken_intent(row):
    """None for a row that says too little, or that only a real calendar could serve."""
    scenario, _, action = row["intent"].partition("_")
    if scenario not in ("calendar", "alarm"):
        return None if "remind" in row["text"] or scenario == "lists" else "none"
    if not english.may_concern_reminders(row["text"]):
        return None
    if action == "query":
        return "list" if re.search("remind|alarm|alert|schedule\\b|calendar", row["text"]) else None
    return {"set": "set", "remove": "cancel"}[action]
