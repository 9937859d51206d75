import re

import pytest

from assistant.secrets import mask
from assistant.store.visibility import SCREEN
from assistant.types import ErasureRequest, LooksSecret
from models.protocols import ToolCall
from tests.support import bytes_beside_the_held, current, readable_bytes, say, texts

# Put together here, so that no scanner takes this file for a leak.
AWS = "AKIA" + "IOSFODNN7EXAMPLE"
GITHUB = "ghp_" + "a1B2" * 9
OPENAI = "sk-" + "proj-" + "Zx9Qw" * 8
PEM = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmU\n-----END OPENSSH PRIVATE KEY-----"


@pytest.fixture(params=["with the encoders", "by wording alone"])
def encoders(request, real_encoders):
    return (lambda: real_encoders) if request.param == "with the encoders" else None


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("My wifi password is {}", "plum-Otter-42"),
        ("the password for the router is {}, I think", "sunshine"),
        ("pw: {}", "hunter2"),
        ("I changed my Netflix password to {}.", "Tr0ub4dor&3"),
        ("{} is my email password", "Kestrel#99"),
        ('my passphrase is "{}"', "open the pod bay"),
        ("My password is {}", "correct horse battery staple"),
        ("Mein Passwort lautet {}", "Apfel!2020"),
        ("我的密码是{}", "abc12345"),
        ("my PIN is {}", "4821"),
        ("The code for the front door is {}.", "4821"),
        ("I use {} to unlock my phone.", "4821"),
        ("My password is {}.", "Tr0ub(4dor"),
        ("Der Türcode ist {}.", "4821"),
        ("Pay into {}.", "DE89\xa03704\xa00044\xa00532\xa00130\xa000"),
        ("The PIN for my debit card is {}.", "90 21"),
        ("Charge {} please", "4111 1111 1111 1111"),
        ("amex {}", "378282246310005"),
        ("Send it to {} by Friday", "DE89 3704 0044 0532 0130 00"),
        ("iban {}", "GB82WEST12345698765432"),
        ("key id {} here", AWS),
        ("use {}", GITHUB),
        ("OPENAI_API_KEY={}", OPENAI),
        ("my api key is {}", "9f8e7d6c5b4a39281706"),
        ("postgres://me:{}@db.example.org/x", "s3cr3tpw"),
        ("Here:\n{}\nthanks", PEM),
    ],
)
def test_secrets_are_masked(template, secret, encoders):
    masked, found, _ = mask(template.format(secret), encoders=encoders)
    before, after = template.split("{}")
    assert masked == f"{before}{found[0].marker}{after}"


@pytest.mark.parametrize(
    "text",
    [
        "My order number is 4111111111111111",
        "Order 112-4839201-5583920 is late",
        "Call me on +44 20 7946 0958 or 555-123-4567",
        "Revert 9fceb02d0ae598e95dc970b74767f19372d61af8 please",
        "The id is 123e4567-e89b-12d3-a456-426614174000",
        "I forgot my password again",
        "My password is too weak",
        "my password is expired",
        "How do I reset a PIN in 2024?",
        "The rolling pin is 30 cm long",
        "password = input('Enter it')",
        "A password manager is useful",
        "My neighbour Odile paints lighthouses.",
        "My guinea pig is called Zq7vex.",
        "My password manager is Bitwarden.",
        "The pin is 120 mm long.",
        "Mein Passwort ist abgelaufen.",
    ],
)
def test_look_alikes_are_left_alone(text, encoders):
    assert mask(text, encoders=encoders) == (text, [], False)


def test_a_bare_answer_to_a_request_for_a_password_is_masked():
    assert mask("it's Kestrel#99", asked="What is the wifi password?")[0] == "it's [password held back]"


def test_every_value_in_a_message_is_masked():
    assert mask("My PINs are 4821 and 7733.")[0] == "My PINs are [PIN held back] and [PIN held back]."
    assert not re.search("Hunter|Otter", mask("I changed my password from Hunter22 to Otter99x.")[0])


@pytest.mark.parametrize("draft", ["Tr0ub4dor&3", "plum-Otter-42", "4821", "so the door code is 4821 and"])
def test_a_secret_in_a_draft_is_not_kept(app, draft):
    app.save_draft(None, draft)
    assert not re.search("Tr0ub|Otter|4821", app.read_draft(None))
    app.save_draft(None, "Hello")
    assert app.read_draft(None) == "Hello"


def test_a_secret_reaches_no_title_remark_tool_call_or_later_message(app, model):
    model.become_capable()
    model.calls = lambda message: [ToolCall("calculate", {"expression": "48215 * 2"})] if "Double" in message else []
    model.reply = lambda _: "So 48215 it is."
    turn = say(app, "My PIN is 48215. Double it.")
    model.reply = lambda _: "Fine."
    say(app, "Is 48215 a prime?", turn.chat)
    app.rename_chat(turn.chat, "PIN 48215")
    app.rate_reply(app.log.messages(turn.chat, audience=SCREEN)[-1].id, "failed", "I told you that my PIN is 48215")
    assert b"48215" not in bytes_beside_the_held(app)


def test_the_user_can_say_that_it_is_no_secret(app):
    turn = say(app, "The door code is 4821. I keep bees.")
    assert app.read_chat(turn.chat, 9).entries[0].can_be_unmasked
    app.unmask_message(turn.message)
    app.learn()
    assert current(app) == ["I keep bees.", "The door code is 4821."]
    assert app.list_sources(1)[0].quote == "I keep bees." and not app.read_chat(turn.chat, 9).entries[0].can_be_unmasked
    say(app, "My PIN is 7733.", keep_secrets=True)
    assert "My PIN is 7733." in texts(app)
    with pytest.raises(LooksSecret):
        app.add_fact("My locker code is 9034.")
    assert app.add_fact("My locker code is 9034.", keep_secrets=True)


def test_the_user_can_say_that_it_is_a_secret(app, model):
    model.reply = lambda _: "Marmalade, then. Good."
    say(app, "I went with marmalade in the end. Is that wise?")
    app.erase_now(app.preview_erasure(ErasureRequest(exact=["marmalade"])).plan)
    assert b"armalade" not in readable_bytes(app) and texts(app)[0].endswith("Is that wise?")
    assert texts(app)[1] == "[forgotten], then. Good."
