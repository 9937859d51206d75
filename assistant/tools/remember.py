"""The tools for "remember that…" and "change my…". They keep the user's own words, never a model's."""

from functools import partial

from assistant.errors import InputError
from assistant.language import english
from assistant.language.text import MASK, MAX_STATEMENT, escaped, is_damaged
from assistant.store.records import Fact
from assistant.store.store import Store
from assistant.store.visibility import SCREEN
from assistant.tools.tool import Arguments, Request, Result, Tool, schema

_POINTS_BACK = 40  # characters, in a request such as "Keep that in mind."


def _run(tool: str, request: Request, arguments: Arguments) -> Result:
    store, message = request.store, request.message
    if (message.chat_id or 0) < 0:
        raise InputError("This chat is temporary, so nothing is remembered; tell me in a normal chat.")
    source, facts = message, request.learner.keep(message, request.cancel, changes=tool == "update")
    if not facts and MASK.search(message.text):
        raise InputError("I never store passwords or other secrets; keep it in a password manager.")
    points_back = len(message.text) < _POINTS_BACK and len(english.topic_of(message.text).split()) <= 1
    if not facts and tool == "remember" and (earlier := store.log.previous(message, "user", SCREEN)) and points_back:
        source, facts = earlier, request.learner.keep(earlier, request.cancel)
    if not facts and (source != message or not points_back) and _can_be_a_fact(source.text):
        # The tagger found no claim, and the user did ask, so their words are kept whole.
        facts = request.learner.keep(source, request.cancel, chosen=(source.text, (0, len(source.text))))
    if not facts:
        raise InputError("Tell me the fact in one sentence, such as “Remember that my sister is called Ana.”")
    return Result(" ".join(_confirmation(store, fact, source.at) for fact in facts))


def _can_be_a_fact(text: str) -> bool:
    return len(text) <= MAX_STATEMENT and not is_damaged(text)


def _confirmation(store: Store, fact: Fact, said_at: float) -> str:
    replaced = store.facts.history(fact.id)[:1] if fact.valid_from == said_at else []
    rivals = store.facts.by_id([fact.conflicts_with or 0], SCREEN).values()
    return "".join(
        [
            f"I'll remember: “{escaped(fact.text)}”",
            *(f" It replaces “{escaped(old.text)}”" for old in replaced),
            *(f" “{escaped(rival.text)}” stays too, until you choose in Review." for rival in rivals),
        ]
    )


REMEMBER = Tool(
    name="remember",
    title="Saved to memory",
    schema=schema("remember", "Keep what the user asks you to remember."),
    run=partial(_run, "remember"),
    is_offered=False,
    uses_memory=True,
    changes_memory=True,
)
UPDATE = Tool(
    name="update",
    title="Updated memory",
    schema=schema("update_memory", "Change something remembered, when the user asks for that."),
    run=partial(_run, "update"),
    is_offered=False,
    uses_memory=True,
    changes_memory=True,
)
