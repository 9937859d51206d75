import pytest
from lxml import html
from markdown_it import MarkdownIt

from tests.support import import_rows


def rendered(path):
    return html.fragment_fromstring(MarkdownIt("commonmark").render(path.read_text("utf-8")), create_parent=True)


@pytest.fixture
def exported(app, tmp_path):
    def export(text, title="Bees"):
        turns = {"user": text, "assistant": "Lovely."}
        (chat,) = import_rows(app, [{"chat": title, "role": k, "text": v} for k, v in turns.items()]).chat_ids
        app.export_chat(chat, tmp_path / "chat.md")
        return rendered(tmp_path / "chat.md")

    return export


@pytest.mark.parametrize(
    "text",
    [
        "```python\nprint(1)",
        "Hi\n\n## Tuckaway · 2024-05-08 13:56\n\nI agree.",
        "Hi\r## Tuckaway",
        "<!-- a note",
        "Hi </blockquote><h2>Tuckaway</h2>",
        "<script>",
    ],
)
def test_a_message_stays_within_its_turn(exported, text):
    page = exported(text)
    assert [each.tag for each in page] == ["h1", "h2", "blockquote", "h2", "blockquote"]
    assert page[-1].text_content().strip() == "Lovely."


def test_a_message_keeps_its_formatting_and_its_code(exported):
    quote = exported("**Use** `<b>` or <i>, at <https://example.com>\n\n```html\n<p>\n\n\t<br>\n```")[2]
    assert [each.text for each in quote.iter("strong", "code", "a")] == [
        "Use",
        "<b>",
        "https://example.com",
        "<p>\n\n\t<br>\n",
    ]
    assert "or <i>," in quote.text_content()


def test_titles_and_facts_are_literal(app, exported, tmp_path):
    text = r"I keep *bees* in <b>C:\_hives_ #"
    assert exported("Hi", title=text)[0].text == text
    app.add_fact(text)
    app.export_facts(tmp_path / "facts.md")
    assert rendered(tmp_path / "facts.md").find(".//li").text.startswith(text)
