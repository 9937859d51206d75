"""The tool that finds what the user wants forgotten. Only their confirmation erases it."""

from assistant.errors import InputError
from assistant.language import english
from assistant.language.text import counted
from assistant.language.words import language_of, terms
from assistant.memory.forgetting import plan
from assistant.memory.forgetting.traces import Tracer
from assistant.memory.forgetting.weighing import Judges
from assistant.store.records import Hit, fact_hit, message_hit
from assistant.tools import search
from assistant.tools.tool import Arguments, ConfirmForget, Request, Result, Tool, schema


def _run(request: Request, arguments: Arguments) -> Result:
    topic = english.topic_of(arguments["topic"])
    wording = english.claim_to_forget(arguments["topic"]) if topic else ""
    if facts := _facts_meant(request, topic, arguments["topic"]):
        is_a_part = any(plan.split(hit.text, wording) for hit in facts)
        approval = ConfirmForget([hit.id for hit in facts], wording if is_a_part else "")
        return Result(f"I found {counted(len(facts), 'fact')} about that.", about=facts, approval=approval)
    if said := _messages_about(request, wording):
        text = "I found no fact about that, but it is in our chats."
        return Result(text, about=said, approval=ConfirmForget([], wording))
    raise InputError("I found no fact about that. To erase messages, use the Timeline on the Memory page.")


def _messages_about(request: Request, wording: str) -> list[Hit]:
    tracer = Tracer(
        request.store, [wording] if wording else [], Judges(request.runtime.encoders(), None, request.cancel)
    )
    traces = [trace for trace in tracer.in_log(request.store.log) if trace.sure]
    return [message_hit(each.message, ()) for each in traces if each.message and each.message.id != request.message.id]


def _facts_meant(request: Request, topic: str, wording: str) -> list[Hit]:
    store = request.store
    if topic:
        found = search.about(store, request.runtime.encoders(), topic, request.message.chat_id, "facts")
        if found and language_of(request.message.text) != "en" and not terms(topic) <= terms(found[0].text):
            found = [max(found, key=lambda hit: hit.similarity)]  # No reranker has weeded out the merely near.
        return found + [fact_hit(fact) for fact in store.facts.everything(topic) if fact.barred]
    if english.means_everything(wording):
        return [fact_hit(fact) for fact in store.facts.everything()]
    earlier = store.log.previous(request.message, "user")  # "Forget what I just said."
    return list(map(fact_hit, store.facts.taught_by([earlier.id]) if earlier else store.facts.current()[-1:]))


FORGET = Tool(
    name="forget",
    title="Asked to forget",
    schema=schema("forget", "Erase a fact about the user from your memory, when they tell you to.", "topic"),
    run=_run,
    uses_memory=True,
    changes_memory=True,
    needs_approval=True,
)
