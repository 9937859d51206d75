"""The facts, messages and passages that each reply was given, in their current wording."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from assistant.language.words import terms
from assistant.memory.recall import experience
from assistant.memory.recall.quoting import requoted
from assistant.store.citations import citations_of
from assistant.store.log import Log
from assistant.store.records import Hit, fact_hit, message_hit, page_hit
from assistant.store.store import Store
from assistant.store.uses import references_of
from assistant.store.visibility import OWN_CHAT


@dataclass(frozen=True)
class Use:
    hit: Hit
    sent: bool  # False if an earlier turn in the window had already given it to the model.
    from_card: bool = False  # Nothing recalled it: the reply had it only because the card did.
    at_risk: bool = False  # The request or the reply goes against this fact.


def drawn_on(reply: str, uses: Iterable[Use]) -> list[Hit]:
    """Returns the hits that a reply drew on. Card facts and weak hits count only if it shares a word with them."""
    said = terms(reply)
    return [use.hit for use in uses if not (use.from_card or use.hit.is_weak) or said & terms(use.hit.text)]


def facts_at_risk(uses: Iterable[Use]) -> list[int]:
    return [use.hit.id for use in uses if use.at_risk]


def of_replies(store: Store, log: Log, reply_ids: Iterable[int]) -> dict[int, list[Use]]:
    reply_ids = list(reply_ids)
    references = references_of(log, reply_ids)
    facts = store.facts.by_id((each.target_id for each in references if each.kind == "fact"), OWN_CHAT)
    messages = store.log.by_id((each.target_id for each in references if each.kind != "fact"), OWN_CHAT)
    found = defaultdict(list)
    for each in references:
        if each.target_id not in (facts if each.kind == "fact" else messages):
            continue
        if each.kind == "fact":
            hit = fact_hit(facts[each.target_id], each.score)
        elif each.kind == "experience":
            hit = experience.as_hit(store, messages[each.target_id])
        else:
            message = messages[each.target_id]
            hit = requoted(message_hit(message, each.spans, each.score), message, each.spans)
        found[each.reply_id].append(Use(replace(hit, newest=each.newest), each.sent, each.from_card, each.at_risk))
    citations = citations_of(log, reply_ids)
    page_ids = [citation.page_id for citation in citations]
    pages = store.pages.by_id(page_ids) | log.pages.by_id(page_ids) if citations else {}
    for cited in (each for each in citations if each.page_id in pages):
        hit = page_hit(pages[cited.page_id], (cited.start, cited.stop), cited.score)
        found[cited.reply_id].append(Use(replace(hit, is_rows=bool(cited.is_rows)), cited.sent))
    return found
