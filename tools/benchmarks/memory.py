"""Memory on other people's words. Every set has a tuning half and a test half.

python -m tools.benchmarks.memory DATA_FOLDER (tuning | test) MODEL [PART]...

The parts are preferences, languages, messy, life, updates and junk.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from assistant.language.words import terms
from models import catalogue
from tests.support import SharedRuntime
from tools.benchmarks.common import fresh_app, read_jsonl, read_messy, read_tsv, report
from tools.benchmarks.learning import dated_turns, detected_refs, told_in_turn

HERE = Path(__file__).parent
_MOST_FOR_A_LARGE_MODEL = 500  # requests from one source


def half_of(rows, half):
    return rows[half == "test" :: 2]


def in_own_chats(texts):
    return [{"chat": str(n), "id": str(n), "role": "user", "text": text} for n, text in enumerate(texts)]


def miss(half, *what):
    if half == "tuning":
        print(*what, sep=" | ", file=sys.stderr)


def preferences(runtime, data, half):
    stores = defaultdict(list)
    for row in read_jsonl(data / "preferences.jsonl"):
        stores[row["row"]].append(row)
    others = [text for kind, text in read_tsv(HERE / f"life_{half}.tsv") if kind in ("identity", "people", "work")]
    requests = [row["text"] for row in read_jsonl(data / "requests.jsonl") if row["split"] == "val"]
    reached, sizes, needless = [], [], []
    for number, rows in half_of(sorted(stores.items()), half):
        with fresh_app(runtime, in_own_chats([row["preference"] for row in rows] + others[number::4][:10])) as app:
            app.index()
            app.learn()
            for position, row in enumerate(rows):
                hits = app.recall_for_reply(row["question"])
                sources = [source.ref for hit in hits if hit.kind == "fact" for source in app.list_sources(hit.id)]
                reached.append(str(position) in [*sources, *(hit.ref for hit in hits)])
                sizes.append(len(hits))
                if not reached[-1]:
                    miss(half, row["preference"], row["question"], len(hits), str(position) in detected_refs(app))
            needless += [len(app.recall_for_reply(text)) for text in requests[number :: len(requests) // 15]]
    report(f"Preferences that reach the prompt, of {len(reached)}", np.mean(reached))
    report("Memories in those prompts", np.mean(sizes))
    report(f"Memories for an unrelated request, of {len(needless)}", np.mean(needless))


def share_learned(runtime, texts):
    with fresh_app(runtime, in_own_chats(texts)) as app:
        app.learn()
        refs = detected_refs(app)
    return [str(n) in refs for n in range(len(texts))]


def languages(runtime, data, half):
    rows = read_jsonl(data / "persona_languages.jsonl")
    for language in sorted({row["language"] for row in rows}):
        texts = half_of([row["text"] for row in rows if row["language"] == language], half)
        learned = share_learned(runtime, texts)
        miss(half, *(text for text, is_learned in zip(texts, learned, strict=True) if not is_learned))
        report(f"Sentences learned, {language}, of {len(texts)}", np.mean(learned))


def junk(runtime, data, half):
    rows = [row for row in read_jsonl(data / "requests.jsonl") if row["split"] == "val"]
    for source in sorted({row["source"] for row in rows}):
        texts = half_of([row["text"] for row in rows if row["source"] == source], half)
        texts = texts[:: 1 + len(texts) // _MOST_FOR_A_LARGE_MODEL] if runtime.capable_model() else texts
        learned = share_learned(runtime, texts)
        miss(half, *(text[:150] for text, is_learned in zip(texts, learned, strict=True) if is_learned))
        report(f"Junk rate, {source}, of {len(texts)}", np.mean(learned))


def messy(runtime, data, half):
    """A claim is learned if a fact has its key words, and not those of another claim."""
    found, alone, strays = [], [], []
    for text, claims in read_messy(HERE / f"messy_{half}.txt"):
        with fresh_app(runtime, in_own_chats([text])) as app:
            facts = [terms(fact.text) for fact in app.learn()[1]]
        keys = [terms(" ".join(claim.key_words)) for claim in claims]
        strays += [] if claims else [bool(facts)]
        for claim, own in zip(claims, keys, strict=True):
            holding = [fact for fact in facts if own <= fact]
            found.append(bool(holding))
            alone.append(any(not any(other <= fact for other in keys if not other <= own) for fact in holding))
            if not holding:
                miss(half, text[slice(*claim.span)], repr(text[:200]))
    report(f"Claims in a fact, of {len(found)}", np.mean(found))
    report("Claims in a fact of their own", np.mean(alone))
    report(f"Messages with no claim that taught a fact, of {len(strays)}", sum(strays))


def life(runtime, data, half):
    """120 facts that all hold together."""
    kinds, texts = zip(*read_tsv(HERE / f"life_{half}.tsv"), strict=True)
    with fresh_app(runtime) as app:
        facts = told_in_turn(app, *texts)
        filed = {source.ref: fact.category for fact in reversed(facts) for source in app.list_sources(fact.id)}
        learned = [(kind, filed[str(n)], texts[n - 1]) for n, kind in enumerate(kinds, 1) if str(n) in filed]
        report(f"Statements learned, of {len(texts)}", len(learned) / len(texts))
        report("Categories right, among those", np.mean([kind == got for kind, got, _ in learned]))
        miss(half, *(f"{kind}/{got}: {text}" for kind, got, text in learned if kind != got))
        ended = [fact for fact in facts if fact.replaced_by]
        miss(half, *(f"{fact.text} → {app.facts.get(fact.replaced_by).text}" for fact in ended))
        report("Wrong overwrites", len(ended))
        report("Needless questions in Review", len(app.list_questions()))


def updates(runtime, data, half):
    """The newest value has reached the prompt if a memory from the newest session has a word of the answer.

    It stands as the newest if it is marked so, or if nothing from an older session is beside it.
    """
    reached, right = [], []
    rows = [
        row for row in read_jsonl(data / "longmemeval_evidence.jsonl") if row["question_type"] == "knowledge-update"
    ]
    for row in half_of(rows, half):
        turns = [turn for turn in dated_turns(row) if turn["role"] == "user"]
        newest, answer = max(turn["at"] for turn in turns), terms(str(row["answer"])) - terms(row["question"])
        if not answer & terms(" ".join(turn["text"] for turn in turns if turn["at"] == newest)):
            continue  # It asks for the older value, or for a yes or a no.
        older = {turn["id"] for turn in turns if turn["at"] != newest}
        with fresh_app(runtime, turns) as app:
            app.index()
            app.learn()
            hits = [hit for hit in app.recall_for_reply(row["question"]) if not hit.outdated]
            refs = [
                {each.ref for each in app.list_sources(hit.id)} if hit.kind == "fact" else {hit.ref} for hit in hits
            ]
        stale = [hit for hit, sources in zip(hits, refs, strict=True) if sources <= older]
        new = [hit for hit in hits if hit not in stale and answer & terms(hit.text)]
        reached.append(bool(new))
        right.append(bool(new) and (not stale or any(hit.newest for hit in new)))
        if not right[-1]:
            miss(half, row["question"], row["answer"], [(hit.text, hit in stale, hit.newest) for hit in hits])
    report(f"Updates whose newest value reaches the prompt, of {len(right)}", np.mean(reached))
    report("The same, standing as the newest", np.mean(right))


def main():
    folder, half, model, *chosen = sys.argv[1:]
    runtime = SharedRuntime(model=catalogue.CHAT_MODELS[model])
    parts = {part.__name__: part for part in (preferences, languages, messy, life, updates, junk)}
    for name in chosen or parts:
        parts[name](runtime, Path(folder), half)


if __name__ == "__main__":
    main()
