"""The tool that finds what the user wants forgotten. Only their confirmation erases it."""

from assistant.errors import InputError
from assistant.language import english
from assistant.language.likeness import coverage, keys_of, matches
from assistant.language.sentences import sentences
from assistant.language.text import counted
from assistant.language.words import language_of, terms
from assistant.memory.forgetting import plan
from assistant.memory.forgetting.traces import Tracer
from assistant.memory.forgetting.weighing import RevealScorer
from assistant.store import mentions
from assistant.store.records import Fact, Hit, fact_hit, message_hit
from assistant.store.store import Store
from assistant.store.visibility import SCREEN
from assistant.tools import search
from assistant.tools.tool import Arguments, ConfirmForget, Request, Result, Tool, schema

_MOST_RERANKED = 40


def _run(request: Request, arguments: Arguments) -> Result:
    """Finds what to erase, and asks to confirm. It ignores the model's arguments, so every model finds the same."""
    asked = _asking_clause(request.message.text)
    topic = english.topic_of(asked)
    wording = english.claim_to_forget(asked) if topic else ""
    facts = _facts_named(request.store, topic) if topic else _facts_pointed_at(request, asked)
    said = [] if facts else _messages_about(request, wording)
    if topic and not facts and not said:
        nearest = _nearest_in_meaning(request, topic, wording)
        facts, said = [hit for hit in nearest if hit.kind == "fact"], [hit for hit in nearest if hit.kind != "fact"]
        wording = said[0].text if said else wording
    if facts:
        # Only a fact that joins two things can be erased in part. "£4,200 on a Barclaycard" is one thing.
        is_a_part = any(plan.split(hit.text, wording) for hit in facts if english.joins_two_things(hit.text))
        approval = ConfirmForget([hit.id for hit in facts], wording if is_a_part else "")
        return Result(f"I found {counted(len(facts), 'fact')} about that.", about=facts, approval=approval)
    if said:
        text = "I found no fact about that, but it is in our chats."
        return Result(text, about=said, approval=ConfirmForget([], wording))
    raise InputError("I found no fact about that. To erase messages, use the Timeline on the Memory page.")


def _asking_clause(message: str) -> str:
    """The words that say what to forget, without a reason or news beside them."""
    own = " ".join(message[slice(*span)] for span in english.own_sentences(message))
    asking = [text for text in (own[slice(*span)] for span in sentences(own)) if english.has_cue("forget", text)]
    clauses = [text[slice(*span)] for text in asking for span in english.clauses_of(text)]
    for found in ([each for each in clauses if english.has_cue("forget", each)][:1], asking):
        if english.topic_of(" ".join(found)):
            return " ".join(found)
    return own


def _facts_named(store: Store, topic: str) -> list[Hit]:
    """Returns the facts that best match the topic's words. A subject's name counts only if it is the whole topic."""
    matter = _without_people(store, topic) or topic
    keys = keys_of(matter)
    rarest = max(keys, key=lambda key: key.rarity, default=None)
    if not rarest or english.categories_named(topic):
        return []

    def fit(fact: Fact) -> tuple[float, bool]:
        text = f"{fact.text} {fact.subject} {fact.relation}"
        return coverage(keys, matches(keys, text)), terms(topic) <= terms(text)

    having = [
        each for each in store.facts.everything() if matches((rarest,), f"{each.text} {each.subject} {each.relation}")
    ]
    having = [each for each in having if not each.ended] or having
    best = max(map(fit, having), default=None)
    return [fact_hit(fact) for fact in having if fit(fact) == best]


def _without_people(store: Store, topic: str) -> str:
    people = terms(" ".join(name for each in store.subjects.by_id().values() for name in each.spellings))
    return " ".join(word for word in topic.split() if not terms(word) <= people)


def _nearest_in_meaning(request: Request, topic: str, wording: str) -> list[Hit]:
    """Returns the facts near the topic, as "my debt" finds a sum owed on a card, or one sentence that fits it better.

    What the user wants forgotten may never have become a fact, and the nearest fact is then the wrong thing to erase.
    """
    store, encoders = request.store, request.runtime.encoders()
    facts = search.about(store, encoders, _without_people(store, topic) or topic, request.message.chat_id, "facts")
    if language_of(request.message.text) != "en":  # The reranker reads only English.
        return sorted(facts, key=lambda hit: hit.similarity)[-1:]
    hits = facts + _statements_with(store, topic)
    scores = list(encoders.rerank(wording, [hit.text for hit in hits])) if hits else []
    related = [(score, hit) for score, hit in zip(scores, hits, strict=True) if score > search.UNRELATED]
    if related and (best := max(related, key=lambda each: each[0])[1]).kind != "fact":
        return [best]
    return [hit for _, hit in related if hit.kind == "fact"]


def _statements_with(store: Store, topic: str) -> list[Hit]:
    """Returns the user's newest sentences that have the topic's rarest word, other than questions and such requests."""
    rarest = tuple(sorted(keys_of(topic), key=lambda key: key.rarity)[-1:])
    ids = mentions.with_words_beginning(store.log, "messages", [key.text for key in rarest])
    hits = [
        message_hit(message, (span,))
        for _, message in sorted(store.log.by_id(ids, SCREEN).items())
        if message.role == "user" and not english.has_cue("forget", message.text)
        for span in sentences(message.text)
    ]
    return [hit for hit in hits if matches(rarest, hit.text) and not english.is_question(hit.text)][-_MOST_RERANKED:]


def _facts_pointed_at(request: Request, asked: str) -> list[Hit]:
    store = request.store
    if english.means_everything(asked):
        return [fact_hit(fact) for fact in store.facts.everything()]
    earlier = store.log.previous(request.message, "user", SCREEN)  # "Forget what I just said."
    return list(map(fact_hit, store.facts.taught_by([earlier.id]) if earlier else store.facts.current(SCREEN)[-1:]))


def _messages_about(request: Request, wording: str) -> list[Hit]:
    scorer = RevealScorer(request.runtime.encoders(), None, request.cancel)
    traces = Tracer(request.store, [wording] if wording else [], scorer, topics=[wording]).in_log(request.store.log)
    messages = [trace.message for trace in traces if trace.sure and trace.message]
    return [message_hit(each, ()) for each in messages if each.id != request.message.id]


FORGET = Tool(
    name="forget",
    title="Asked to forget",
    schema=schema("forget", "Erase a fact about the user from your memory, when they tell you to.", "topic"),
    run=_run,
    uses_memory=True,
    changes_memory=True,
    needs_approval=True,
)
