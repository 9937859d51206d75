from assistant.memory import concepts
from assistant.store.visibility import SCREEN
from assistant.types import ErasureRequest
from tests.support import current, import_rows, planned, readable_bytes, say

TRIP = [
    "I am planning a walk along the Quillfen coast.",
    "Which boots suit wet granite?",
    "My knee aches on steep descents.",
]


def summaries(app):
    return app.log.select("role = 'summary' ORDER BY id", audience=SCREEN)


def chat_about(app, texts):
    chat = None
    for text in texts:
        chat = say(app, text, chat).chat
    return chat


def test_summaries_hold_only_their_sources_words_and_roll_up_by_month(app, clock):
    chats = [
        chat_about(app, TRIP),
        chat_about(app, ["How is rye bread proved?", "Why is the crust pale?", "Should the oven have steam?"]),
    ]
    clock.advance(days=1)
    assert app.reflect(apply=False).summaries == 2 and not summaries(app)
    app.reflect(apply=True)
    clock.advance(days=120)
    app.reflect(apply=True)
    assert [summary.chat_id for summary in summaries(app)] == [*chats, None]
    said = {message.text for message in app.log.select("role = 'user'", audience=SCREEN)}
    assert all(set(summary.text.splitlines()) <= said for summary in summaries(app))
    assert app.reflect(apply=True).summaries == 0
    app.index()
    assert {"summary", "message"} <= {hit.kind for hit in app.recall("granite boots")}
    app.erase_now(app.preview_erasure(ErasureRequest(chats=chats[:1])).plan)
    assert b"granite" not in readable_bytes(app) and [summary.chat_id for summary in summaries(app)] == chats[1:]


def test_a_lesson_takes_effect_only_once_accepted(app, model):
    for remark in ("Too long.", "Shorter please", "Be brief"):
        say(app, remark, say(app, "Explain tides").chat)
    app.reflect(apply=True)
    (question,) = app.editor.questions()
    assert (question.fact.text, len(question.evidence)) == ("Learn from what I said about your replies: “Be brief”", 3)
    say(app, "Explain volcanoes")
    assert "Be brief" not in model.last_prompt
    app.editor.settle(question.fact.id, "accept")
    say(app, "Explain glaciers")
    assert "Be brief" in model.last_prompt


def test_a_weekly_pattern_is_proposed_once(app, clock):
    for question in ("How is the budget?", "Is the budget on track?", "Can the budget stretch?"):
        say(app, question)
        clock.advance(days=7)
    app.reflect(apply=True)
    (question,) = app.editor.questions()
    assert question.fact.text == "I often ask about “budget” on Wednesdays."
    app.editor.settle(question.fact.id, "reject")
    assert app.reflect(apply=True).proposals == 0


def test_near_duplicates_are_merged(real):
    for text in ("My tortoise is called Biscuit.", "My tortoise's name is Biscuit.", "My cat is called Pepper."):
        real.editor.add(text)
    assert real.reflect(apply=True).merges == 1
    assert current(real) == ["My tortoise is called Biscuit.", "My cat is called Pepper."]


def test_outcomes_come_from_follow_ups_retries_and_thumbs(app):
    chat = chat_about(app, ["How do I descale a kettle?", "That didn't work", "Perfect, thanks!"])
    list(app.retry(chat))
    app.log.set_outcome(app.log.messages(chat, audience=SCREEN)[-1].id, "failed", "rude")
    assert [m.outcome for m in app.log.select("role = 'assistant' ORDER BY id", audience=SCREEN)] == [
        "failed",
        "worked",
        "retried",
        "failed",
    ]


def test_a_similar_request_recalls_what_failed(real):
    import_rows(
        real,
        [
            {"chat": "c", "role": role, "text": text}
            for role, text in [("user", "How do I descale my kettle?"), ("assistant", "Boil cola in it.")]
        ],
    )
    real.log.set_outcome(2, "failed", "it smelled")
    real.index()
    (use,) = planned(real, None, "What's the best way to descale a kettle?").uses
    assert use.hit.kind == "experience" and "did not work (it smelled): “Boil cola in it.”" in use.hit.text
    assert not planned(real, None, "How do I tune a guitar?").uses


def test_the_graph_links_people_places_and_things(judged):
    app = judged
    for text in (
        "My sister Ana lives in Cork.",
        "My sister's husband is Tom.",
        "Tom works at Halden Mill.",
        "I love jazz.",
    ):
        app.add_fact(text)
    graph = concepts.graph(app.store)
    assert {(link.source, link.relation, link.target) for links in graph.links.values() for link in links} == {
        ("You", "sister", "Ana"),
        ("Ana", "lives in", "Cork"),
        ("Ana", "husband", "Tom"),
        ("Tom", "works at", "Halden Mill"),
        ("You", "likes", "Jazz"),
    }
    assert [graph.kinds[name] for name in ("Tom", "Cork", "Jazz")] == ["person", "place", "thing"]
    app.erase_now(app.preview_erasure(ErasureRequest(facts=[3])).plan)
    assert concepts.graph(app.store).find("halden") is None


def test_recall_follows_a_link(real):
    for text in (
        "My sister's husband is Tom.",
        "Tom is a foreman at Halden Mill.",
        "I work at a bakery.",
        "My sister likes jazz.",
    ):
        real.editor.add(text)
    used = [use.hit.text for use in planned(real, None, "where does my sister's husband work?").uses]
    assert used[:2] == ["My sister's husband is Tom.", "Tom is a foreman at Halden Mill."]
