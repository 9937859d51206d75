"""The tool that gives overviews of memory by topic, person or period, from what is stored and nothing else."""

from itertools import groupby

from assistant.classifiers import relevance
from assistant.language import english, query
from assistant.language.days import Period, day_of, long_date
from assistant.language.text import escaped, shortened
from assistant.language.words import terms
from assistant.memory import profile, summaries, topic_filter
from assistant.memory.recall.quoting import quotable
from assistant.memory.recall.search import OF_THE_USER, Search
from assistant.store.records import Hit, fact_hit, message_hit
from assistant.store.store import Store
from assistant.store.visibility import MEMORY
from assistant.tools.tool import Arguments, Request, Result, Tool, schema
from models.protocols import Encoders

_LISTED = 20
_CHATS = 8
UNRELATED = -10  # The reranker gives about -11 to whatever has nothing to do with the topic.


def overview(store: Store, encoders: Encoders, request: str, chat_id: int) -> Result:
    today = day_of(store.clock())
    topic_filter.screen_facts(store, encoders)
    period = english.period_asked_for(request, today)
    topic = english.topic_of(request.replace(period.words, " ") if period else request)
    if period and not topic:
        return _chats_in(store, encoders, period, chat_id)
    if not topic and english.means_our_chats(request):
        latest = next((chat for chat in store.log.chats(limit=3) if chat.id != chat_id), None)
        day = day_of(latest.updated_at) if latest else today
        return _chats_in(store, encoders, Period(day, day), chat_id)
    if not topic:
        sections = profile.sections(store)
        # The first lines of every section come before the later lines of any.
        ranked = sorted((rank, order) for order, each in enumerate(sections) for rank in range(len(each.facts)))
        facts = [sections[order].facts[rank] for rank, order in sorted(ranked[:_LISTED], key=lambda at: at[::-1])]
        left_out = len(store.facts.current(MEMORY)) - len(facts)
        more = f"\n\nThere are {left_out:,} more on the Memory page." if left_out else ""
        return _listing(
            "Here is what you have told me:",
            [fact_hit(fact) for fact in facts],
            "I don't know anything about you yet.",
            more,
        )
    hits = [hit for hit in about(store, encoders, topic, chat_id) if not period or period.start <= hit.at < period.end]
    return _listing("Here is what I have on that:", hits, "I have nothing remembered about that.")


def about(store: Store, encoders: Encoders, topic: str, asking_in: int | None, only: str | None = None) -> list[Hit]:
    """Returns the facts and messages on a topic. Messages of chat `asking_in` are left out, as the request is one."""
    parsed = query.parse(f"my {topic}?", day_of(store.clock()))
    wanted = terms(topic)

    def shape(hit: Hit) -> Hit | None:
        if hit.kind == "fact":
            return hit
        return None if hit.chat_id == asking_in or store.facts.taught_by([hit.id]) else quotable(store, parsed, hit)

    hits = Search(store, encoders, parsed).hits(10, [only] if only else OF_THE_USER, shape=shape)
    probabilities = relevance.relevance(parsed, hits)
    literal = [hit for hit in hits if wanted <= terms(hit.text)]
    found = literal + [
        fact_hit(fact) for fact in store.facts.everything(topic) if fact.status == "current" and not fact.barred
    ]
    if kinds := english.categories_named(topic):
        found += [fact_hit(fact) for fact in store.facts.current(MEMORY) if fact.category in kinds]
    likely = [hit for hit, chance in zip(hits, probabilities, strict=True) if chance >= 0.5]
    found = found or [hit for hit in likely if (hit.relevance or 0) > UNRELATED]
    return list({hit.key: hit for hit in found}.values())[:_LISTED]


def _chats_in(store: Store, encoders: Encoders, period: Period, asking_in: int) -> Result:
    messages = store.lookups.said_in(period, other_than_chat=asking_in)
    chats = [list(group) for _, group in groupby(messages, lambda message: message.chat_id)]
    lines, used = [], []
    for chat in sorted(chats[:_CHATS], key=lambda chat: chat[0].at):
        chosen = summaries.key_sentences(store, chat, 230)[:2]
        hits = [message_hit(sentence.message, (sentence.span,)) for sentence in chosen]
        if hits:
            lines.append(
                f"- **{long_date(day_of(chat[0].at))}**: " + " ".join(f"“{escaped(hit.text)}”" for hit in hits)
            )
            used += hits
    if topic_filter.screen_messages(store, encoders, (hit.id for hit in used)):
        return _chats_in(store, encoders, period, asking_in)
    if not lines:
        return Result("I have no other chats from that time.")
    more = f"\n\nThe Timeline has {len(chats) - _CHATS:,} more chats from then." if len(chats) > _CHATS else ""
    return Result("You brought up:\n\n" + "\n".join(lines) + more, used=used)


def _listing(heading: str, hits: list[Hit], nothing: str, more: str = "") -> Result:
    lines = "\n".join(f"- {escaped(shortened(hit.text, 1000))}" for hit in hits)
    return Result(f"{heading}\n\n{lines}{more}" if hits else nothing, used=hits)


def _run(request: Request, arguments: Arguments) -> Result:
    return overview(request.store, request.runtime.encoders(), arguments["topic"], request.message.chat_id or 0)


SEARCH = Tool(
    name="search",
    title="Searched memory",
    schema=schema(
        "recap_memory",
        "Sum up all that the user has told you on a topic, or what you talked about in a period.",
        "topic",
    ),
    run=_run,
    uses_memory=True,
)
