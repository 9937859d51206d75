"""What an erasure will do, as the user sees it before agreeing."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from assistant.language.text import Span, blanked, overlaps, readable, without
from assistant.memory.forgetting.traces import Trace
from assistant.store import places
from assistant.store.erasures import Cut, Plan, Remainder

_KINDS = {
    places.THINKING: "thinking",
    places.FEEDBACK: "feedback",
    places.TITLE: "title",
    places.DRAFT: "draft",
    places.NEW_DRAFT: "draft",
    places.INSTRUCTIONS: "instructions",
    places.REMINDER: "reminder",
    places.SPACE_NAME: "space",
    places.EVENT: "event",
    **dict.fromkeys((places.ITEM, places.LIST_NAME), "list"),
    **dict.fromkeys(places.IN_A_PAGE, "document"),
}
_BY_ROLE = {"user": "message", "summary": "summary"}


@dataclass(frozen=True)
class Passage:
    """A piece of text that may be erased, shown with one tick box in the preview."""

    kind: str  # fact, message, reply, summary, or one of those in _KINDS
    text: str
    left: str  # How it will read. Empty if nothing is left of it.
    sure: bool
    at: float | None
    cuts: list[Cut]
    facts: list[int] = field(default_factory=list)
    document: str = ""  # The document's name and page, if it is in one.


@dataclass(frozen=True)
class Preview:
    always: Plan  # What the user asked for, whatever they tick.
    facts: list[str]
    kept: list[str]  # What is left of the facts that lose only a part.
    earlier_versions: list[str]
    quotes: list[str]
    passages: list[Passage]  # The sure ones first.
    documents: list[str]  # The names of the documents to be erased.
    held: int = 0  # How many held-back values will be erased.
    diary: list[str] = field(default_factory=list)  # The events and list items that are erased too.
    by_words_alone: bool = False  # The encoders could not run, so paraphrases were not found.

    @property
    def still_in(self) -> list[str]:
        """The documents that will still hold the fact, unless the user ticks their passages."""
        return list(dict.fromkeys(each.document for each in self.passages if each.document and not each.sure))

    @property
    def plan(self) -> Plan:
        return self.plan_with([position for position, passage in enumerate(self.passages) if passage.sure])

    def plan_with(self, ticked: Collection[int]) -> Plan:
        """The plan that also erases the ticked passages. `ticked` are positions in `passages`."""
        chosen, always = [self.passages[position] for position in ticked], self.always
        left = [Remainder(each.facts[0], each.left) for each in chosen if each.facts and each.left]
        return replace(
            always,
            facts=always.facts + [fact_id for each in chosen for fact_id in each.facts],
            cuts=always.cuts + [cut for each in chosen for cut in each.cuts],
            remainders=always.remainders + left,
        )

    def without_what_goes_with(self, other: Plan) -> "Preview":
        """This preview without the passages that `other` erases anyway, as that plan may still be pending."""
        going: dict[places.Place, list[Span]] = defaultdict(list)
        for cut in other.cuts:
            going[cut.place].append(cut.span)

        def goes(passage: Passage) -> bool:
            return bool(passage.cuts) and all(overlaps(cut.span, going[cut.place]) for cut in passage.cuts)

        return replace(self, passages=[passage for passage in self.passages if not goes(passage)])


def cuts_of(traces: list[Trace]) -> list[Cut]:
    return [Cut(trace.place, span, trace.whole[slice(*span)]) for trace in traces for span in set(trace.spans)]


def passages_of(traces: list[Trace], settled: list[Trace]) -> list[Passage]:
    """Turns traces into passages, leaving out what a `settled` trace, or a surer or longer one, blanks anyway."""
    taken: dict[places.Place, list[Span]] = {}
    for trace in settled:
        taken.setdefault(trace.place, []).extend(trace.spans)
    passages = []
    for trace in sorted(traces, key=lambda each: (not each.sure, -sum(stop - start for start, stop in each.spans))):
        if any(trace.whole[slice(*span)].strip() for span in without(trace.spans, taken.get(trace.place, []))):
            passages.append((trace, _passage(trace)))
            if trace.sure:
                taken.setdefault(trace.place, []).extend(trace.spans)
    passages.sort(key=lambda pair: (0, pair[0].place.row, pair[0].shown) if pair[0].sure else (1, -pair[0].probability))
    return [passage for _, passage in passages]


def _passage(trace: Trace) -> Passage:
    message, shown = trace.message, slice(*trace.shown)
    kind = _KINDS.get(trace.place.column) or _BY_ROLE.get(message.role if message else "", "reply")
    left = blanked(trace.whole, trace.spans)[shown]
    left = readable(left) if any(map(str.isalnum, left)) else ""
    at = message.at if message else None
    return Passage(kind, readable(trace.whole[shown]), left, trace.sure, at, cuts_of([trace]))
