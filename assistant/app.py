"""The facade: the only entry point for both front ends, and the only place that wires the parts together."""

import time
from pathlib import Path

from assistant.chat.agent import Services
from assistant.chat.chats import Chats
from assistant.chat.planner import Planner
from assistant.documents.library import Library
from assistant.documents.tasks import DocumentTasks
from assistant.memory.editing import Editor
from assistant.memory.forgetting.eraser import Eraser
from assistant.memory.learning.pipeline import Learner
from assistant.memory.retention import Retention
from assistant.operations import (
    chats,
    connections,
    diary,
    doctor,
    documents,
    erasing,
    facts,
    people,
    remembering,
    reminders,
    serving_models,
    session,
    settings,
    spaces,
    talking,
    transfer,
    voice,
)
from assistant.operations.core import Core
from assistant.runtime.manager import ModelManager
from assistant.runtime.running import Runtime
from assistant.runtime.schedule import Schedule
from assistant.security.system_keyring import find_bus as find_keyring_bus
from assistant.security.system_keyring import is_present as has_keyring
from assistant.store.records import DEFAULT_SPACE, Clock
from assistant.store.vault import Unlocked, Vault
from assistant.tools.outside.peers import Peers
from assistant.transfer.backup import restore as restore_backup
from assistant.transfer.backup import unlock as check_backup
from assistant.upkeep.tasks import Upkeep
from assistant.voice.microphone import Microphone
from assistant.voice.speaking import speak
from assistant.voice.transcribing import Transcriber
from models.folder import ModelFolder

# All but `Assistant` work without an open store.
__all__ = [
    "Assistant", "Microphone", "Transcriber", "Unlocked", "Vault", "check_backup", "find_keyring_bus", "has_keyring",
    "restore_backup", "speak",
]  # fmt: skip


class Assistant(Core):
    """The core's API: synchronous and thread-safe. Front ends call its methods, and never use its parts."""

    def __init__(
        self,
        vault: Vault,
        key: bytes,
        *,
        clock: Clock = time.time,
        models: Path | None = None,
        runtime: Runtime | None = None,
    ) -> None:
        self.vault, self.key = vault, key
        self.store, folder = vault.open(key, clock), ModelFolder(models)
        self.models = ModelManager(self.store.settings, folder)
        self.runtime = runtime or Runtime(self.store.settings, folder)
        self.transcriber = Transcriber(models)
        self._own_data = [vault.home, folder.root]
        self.wire_for_space = self._wire
        self._wire(DEFAULT_SPACE)

    def _wire(self, space_id: int) -> None:
        """Builds every part afresh for a space, so that none carries anything over from another space."""
        self.store.drop_listeners()
        self.store = store = self.store.in_space(space_id)
        self.settings, self.log, self.facts, runtime = store.settings, store.log, store.facts, self.runtime
        self.chats = Chats(store)
        self.library = Library(store.log, self._own_data)
        self.editor = Editor(store)
        self.learner = Learner(store, runtime)
        self.eraser = Eraser(store, self.chats.temporary_logs)
        self.retention = Retention(store)
        planner = Planner(store, self.chats, runtime)
        self.services = Services(store, runtime, planner, self.learner, Peers(store.servers.environment_of))
        document_tasks = DocumentTasks(store, self.library.own_data, self.chats.temporary_logs, Schedule())
        self.upkeep = Upkeep(self.services, self.models, self.eraser, document_tasks, self.vault.log_path)

    ask = talking.ask
    retry = talking.retry
    read_ahead = talking.read_ahead
    recall_for_reply = talking.recall_for_reply
    warm_up = talking.warm_up
    serve_models = serving_models.serve_models
    use_served_models = serving_models.use_served_models

    list_chats = chats.list_chats
    get_chat = chats.get_chat
    read_chat = chats.read_chat
    rename_chat = chats.rename_chat
    pin_chat = chats.pin_chat
    set_chat_memory = chats.set_chat_memory
    set_chat_thinking = chats.set_chat_thinking
    end_temporary_chat = chats.end_temporary_chat
    rate_reply = chats.rate_reply
    unmask_message = chats.unmask_message
    list_held_back = chats.list_held_back
    keep_held_back = chats.keep_held_back
    erase_held_back = chats.erase_held_back
    browse_log = chats.browse_log
    read_draft = chats.read_draft
    save_draft = chats.save_draft
    return_to_draft = chats.return_to_draft
    discard_sent_draft = chats.discard_sent_draft

    list_facts = facts.list_facts
    find_facts = facts.find_facts
    get_facts = facts.get_facts
    list_sources = facts.list_sources
    measure_strengths = facts.measure_strengths
    describe_fact = facts.describe_fact
    read_profile = facts.read_profile
    map_concepts = facts.map_concepts
    add_fact = facts.add_fact
    edit_fact = facts.edit_fact
    pin_fact = facts.pin_fact
    read_card = facts.read_card
    set_on_card = facts.set_on_card
    share_fact = facts.share_fact
    list_questions = facts.list_questions
    count_questions = facts.count_questions
    settle_question = facts.settle_question
    group_imported_facts = facts.group_imported_facts
    settle_imported_facts = facts.settle_imported_facts
    undo_learning = facts.undo_learning
    undo_message = facts.undo_message

    list_people = people.list_people
    rename_person = people.rename_person
    merge_people = people.merge_people
    split_person = people.split_person
    move_fact = people.move_fact

    recall = remembering.recall
    index = remembering.index
    learn = remembering.learn
    learn_from = remembering.learn_from
    remember_from = remembering.remember_from
    reflect = remembering.reflect

    list_documents = documents.list_documents
    find_documents = documents.find_documents
    get_documents = documents.get_documents
    list_attachments = documents.list_attachments
    add_documents = documents.add_documents
    attach_documents = documents.attach_documents
    attach_text = documents.attach_text
    attach_picture = documents.attach_picture
    keep_document = documents.keep_document
    drop_temporary_attachment = documents.drop_temporary_attachment
    sync_documents = documents.sync_documents
    index_documents = documents.index_documents
    select_documents = documents.select_documents
    open_passage = documents.open_passage
    draw_page = documents.draw_page

    measure_speech_download = voice.measure_speech_download
    get_speech_model = voice.get_speech_model
    remove_speech_model = voice.remove_speech_model
    dictate = voice.dictate
    transcribe = voice.transcribe

    list_reminders = reminders.list_reminders
    read_reminder_request = reminders.read_reminder_request
    save_reminder = reminders.save_reminder
    close_reminder = reminders.close_reminder
    snooze_reminder = reminders.snooze_reminder
    delete_reminder = reminders.delete_reminder
    undo_reminder = reminders.undo_reminder
    ring_reminders = reminders.ring_reminders
    next_ring = reminders.next_ring
    export_reminders = reminders.export_reminders
    read_agenda = reminders.read_agenda
    mark_followed_up = reminders.mark_followed_up

    read_lists = diary.read_lists
    add_to_list = diary.add_to_list
    mark_items = diary.mark_items
    undo_marks = diary.undo_marks
    edit_item = diary.edit_item
    undo_diary_notes = diary.undo_diary_notes
    list_events = diary.list_events
    list_event_sources = diary.list_event_sources
    quote_event = diary.quote_event
    strike_event = diary.strike_event
    edit_event = diary.edit_event
    chart_events = diary.chart_events
    export_log = diary.export_log
    read_day = diary.read_day
    list_calendars = diary.list_calendars
    refresh_calendars = diary.refresh_calendars
    add_calendar = diary.add_calendar
    find_calendar = diary.find_calendar
    remove_calendar = diary.remove_calendar

    list_spaces = spaces.list_spaces
    find_space = spaces.find_space
    enter_space = spaces.enter_space
    add_space = spaces.add_space
    rename_space = spaces.rename_space
    preview_space_deletion = spaces.preview_space_deletion
    move_chat = spaces.move_chat

    list_connections = connections.list_connections
    allow_app = connections.allow_app
    revoke_app = connections.revoke_app
    list_reads = connections.list_reads
    search_for_app = connections.search_for_app
    read_lists_for_app = connections.read_lists_for_app
    read_log_for_app = connections.read_log_for_app
    propose_from_app = connections.propose_from_app
    add_servers = connections.add_servers
    turn_server = connections.turn_server
    remove_server = connections.remove_server
    trust_tool = connections.trust_tool
    find_server_models = connections.find_server_models
    use_model_server = connections.use_model_server
    leave_model_server = connections.leave_model_server

    select_messages = erasing.select_messages
    select_days = erasing.select_days
    preview_erasure = erasing.preview_erasure
    search_again = erasing.search_again
    begin_erasure = erasing.begin_erasure
    undo_erasure = erasing.undo_erasure
    take_receipt = erasing.take_receipt
    erase_now = erasing.erase_now
    finish_erasures = erasing.finish_erasures
    resume_erasures = erasing.resume_erasures
    preview_expiry = erasing.preview_expiry
    apply_expiry = erasing.apply_expiry

    read_settings = settings.read_settings
    change_setting = settings.change_setting
    list_models = settings.list_models
    check_models = settings.check_models
    use_model = settings.use_model
    get_encoders = settings.get_encoders
    remove_model = settings.remove_model

    import_file = transfer.import_file
    can_index_now = transfer.can_index_now
    import_memories = transfer.import_memories
    export_everything = transfer.export_everything
    export_chat = transfer.export_chat
    export_facts = transfer.export_facts
    back_up = transfer.back_up

    on_change = session.on_change
    start_upkeep = session.start_upkeep
    stop_upkeep = session.stop_upkeep
    retry_upkeep = session.retry_upkeep
    read_status = session.read_status
    set_passphrase = session.set_passphrase
    renew_recovery_code = session.renew_recovery_code
    list_moved_aside = session.list_moved_aside
    delete_moved_aside = session.delete_moved_aside
    erase_everything = session.erase_everything
    close = session.close

    examine = doctor.examine
