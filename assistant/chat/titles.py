"""A capable model names each chat after its topic, while the app is idle."""

from threading import Event

from assistant.language import reply_language
from assistant.language.sentences import TITLE_LENGTH, title_from
from assistant.language.text import readable, shortened, storable
from assistant.language.words import content_words
from assistant.memory import topic_filter
from assistant.runtime.running import Runtime
from assistant.secrets import mask_known
from assistant.store.log import Log
from assistant.store.records import Message
from assistant.store.store import Store
from models.protocols import ChatModel, PromptMessage

_RECENT_CHATS = 20
_MOST_MESSAGES = 3
_ENOUGH_WORDS = 2  # "Hello" has no topic yet.
_READ_OF_EACH = 300
_INSTRUCTION = "Give the chat that opens with this message a title of two to five words, in the message's language."
_REQUEST = "Message: {}\n\nDo not answer it. Write only its title."
_MOST_WORDS = 7  # Anything longer is an answer or a refusal, not a title.
_EXAMPLES = {
    "my starter smells of vinegar, is it dead or can i still bake with it": "Sour sourdough starter",
    "whats the best way to get from vienna to prague": "Vienna to Prague",
}
_ONE_LINE = r'root ::= [^\n<>{}\[\]"*#`]{2,60}'


def title_next_chat(store: Store, runtime: Runtime, cancel: Event) -> bool:
    """Has the model title one recent chat that awaits a title. Returns False if there was nothing to do."""
    log = store.log
    for chat_id in log.awaiting_title(_RECENT_CHATS):
        if sources := _opening_with_a_topic(log, chat_id):
            model = runtime.capable_model()
            if model and not topic_filter.screen_messages(store, runtime.encoders(), (source.id for source in sources)):
                log.set_model_title(chat_id, _title(model, sources, cancel), sources)
            return bool(model)
    return False


def _opening_with_a_topic(log: Log, chat_id: int) -> list[Message]:
    opening = log.opening(chat_id, _MOST_MESSAGES)
    for count in range(1, len(opening) + 1):
        if len(content_words(_text(opening[:count]))) >= _ENOUGH_WORDS:
            return opening[:count]
    return []


def _title(model: ChatModel, sources: list[Message], cancel: Event) -> str:
    opening = _text(sources)
    language = reply_language.request_for(opening)  # An example in another language would draw every title into it.
    messages = [PromptMessage(role="system", content=_INSTRUCTION)]
    for example, title in _EXAMPLES.items():
        messages += [
            PromptMessage(role="user", content=_REQUEST.format(example)),
            PromptMessage(role="assistant", content=title),
        ]
    messages.append(PromptMessage(role="user", content=f"{_REQUEST.format(opening)} {language}".strip()))
    written = mask_known(storable(model.complete(messages, _ONE_LINE, 16, cancel)), [])[0].strip(" .:")
    is_a_title = 0 < len(written.split()) <= _MOST_WORDS
    return shortened(written, TITLE_LENGTH) if is_a_title else title_from(opening)


def _text(messages: list[Message]) -> str:
    return "\n".join(readable(message.text[:_READ_OF_EACH]) for message in messages)
