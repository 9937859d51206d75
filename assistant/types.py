"""The plain values that the facade takes and returns, with the functions for showing them. None touches a store."""
# ruff: noqa: F401

from assistant.attributes import ATTRIBUTES, OTHER, RELATION, attribute_named
from assistant.chat import events
from assistant.chat.chats import Entry, Learned, MessageRange
from assistant.chat.consulting import cited
from assistant.connections import configs
from assistant.connections.sharing import USUAL_KINDS
from assistant.diary.charts import Series
from assistant.diary.lists import Item
from assistant.diary.today import Day, lines_of
from assistant.diary.totals import written_amount
from assistant.documents.readers.formats import READERS, WORDS_ONLY, Picture, is_a_picture
from assistant.documents.tables.table import cells_of
from assistant.errors import (
    Cancelled,
    InputError,
    Locked,
    LooksSecret,
    ModelError,
    NeedsConsent,
    TuckawayError,
    explain,
)
from assistant.event_kinds import KINDS
from assistant.language.days import day_of, long_date, moment_of, zoned
from assistant.language.sentences import passages, sentences
from assistant.language.text import LONG_MESSAGE, MASK, MAX_STATEMENT, counted, readable, shortened
from assistant.memory.concepts import USER, Graph, Link
from assistant.memory.decay import FADING, curve, never_fades, strength
from assistant.memory.editing import Decision, Question
from assistant.memory.forgetting.eraser import UNDO_S
from assistant.memory.forgetting.plan import ErasureRequest
from assistant.memory.forgetting.preview import Passage, Preview
from assistant.memory.held_back import HeldValue
from assistant.memory.imported import Group
from assistant.memory.people import PersonFacts
from assistant.memory.profile import Section
from assistant.memory.retention import ERASING_SETTINGS, Expiring
from assistant.operations.chats import joined_drafts
from assistant.operations.connections import Connections
from assistant.operations.diary import NamedList
from assistant.operations.documents import DocumentList
from assistant.operations.erasing import Selection
from assistant.operations.facts import FactDetails
from assistant.operations.session import Status
from assistant.operations.settings import ModelChoices
from assistant.operations.spaces import SpaceDeletionPreview, SpaceList
from assistant.reminders.agenda import Agenda
from assistant.reminders.ringing import next_rings
from assistant.reminders.wording import describe_next_times, describe_repeat, describe_time
from assistant.runtime.manager import Choice, display_name
from assistant.settings import SETTINGS, Setting, declared
from assistant.store.calendars import Calendar
from assistant.store.connections import App, Server, ServerTool
from assistant.store.erasures import Plan
from assistant.store.events import LoggedEvent
from assistant.store.listings import DocumentListing, FactFilter, FactListing
from assistant.store.records import (
    DAY,
    DEFAULT_SPACE,
    Change,
    Chat,
    Document,
    Fact,
    Folder,
    Hit,
    Message,
    Page,
    Reminder,
    Source,
    Space,
)
from assistant.store.reminders import ReminderChange
from assistant.store.subjects import Subject
from assistant.store.timeline import Filter
from assistant.transfer.backup import Restored
from assistant.transfer.importers.writer import Report
from assistant.voice.transcribing import SOUND_SUFFIXES, Transcript
from models.backends.server import ModelServer
