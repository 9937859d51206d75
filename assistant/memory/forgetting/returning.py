"""Replays the present store's record of erasures on a backup, so that a restore brings nothing back."""

from assistant.language.text import blanked
from assistant.memory import held_back
from assistant.memory.forgetting import plan
from assistant.memory.forgetting.eraser import Eraser
from assistant.memory.forgetting.weighing import RevealScorer
from assistant.store import places
from assistant.store.erased import DROPPED, FORGOTTEN
from assistant.store.erasures import Cut, Plan
from assistant.store.records import DEFAULT_SPACE
from assistant.store.rulings import BLANKED
from assistant.store.store import Store
from assistant.store.visibility import SCREEN


def forget_again(present: Store, backup: Store, *, apply: bool) -> int:
    """Counts the backup's facts that have since been erased. With `apply`, repeats the erasures on the backup."""
    if present.state("salt") != backup.state("salt"):  # A different store, whose ids mean other rows.
        return 0
    Eraser(present).finish()
    marks = present.erased.marks()
    forgotten = {(mark.row_id, mark.made_at) for mark in marks if mark.kind == FORGOTTEN}
    facts = backup.facts.by_id((fact_id for fact_id, _ in forgotten), SCREEN).values()
    returning = [fact.id for fact in facts if (fact.id, fact.learned_at) in forgotten]
    with backup.transaction():
        backup.erased.skip_ids_of(present.erased)
        if apply:
            backup.erased.add(marks)
            backup.rulings.copy(present.rulings.rows())
            _keep_what_has_moved(present, backup)
            _erase_rows(backup, returning)
            _copy_what_has_no_mark(present, backup)
    while backup.erasures.scrub():
        pass
    return len(returning)


def _erase_rows(backup: Store, facts: list[int]) -> None:
    here = backup.erased.still_here
    secrets, messages = here("secret"), set(here("message"))
    held_back.erase_rows(backup, [held for held in backup.held.everything() if held.id in secrets])
    # The search is for words that were erased before the record of erasures covered them.
    cuts = plan.preview(backup, plan.ErasureRequest(facts), RevealScorer()).plan.cuts if facts else []
    cuts += [Cut(places.Place(mark.kind, mark.row_id), (mark.start, mark.stop), "") for mark in backup.erased.blanks()]
    chats = [chat for chat in here("chat") if messages >= set(backup.log.spoken_in(chat))]
    backup.facts.delete(here(DROPPED))
    # Keep the events and list changes of expired chats. Any that were erased have their own marks.
    backup.events.outlive(messages)
    backup.lists.outlive(messages)
    Eraser(backup).erase(
        Plan(facts, list(messages), chats, here("document"), here("folder"), cuts, spaces=here("space"))
    )
    for kind in ("reminder", "app", "server", "event", "list change", "calendar"):
        backup.erased.delete_rows(kind)


def _keep_what_has_moved(present: Store, backup: Store) -> None:
    """Moves chats and facts out of a deleted space in the backup, if they had left it before it was deleted."""
    going = set(backup.erased.still_here("space"))
    staying = {space.id for space in backup.spaces.all()} - going
    now = {chat.id: chat.space_id for chat in present.log.chats()}
    for chat in backup.log.chats():
        if chat.space_id in going and chat.id in now:
            backup.spaces.move_chat(chat.id, chat.space_id, now[chat.id] if now[chat.id] in staying else DEFAULT_SPACE)
    for fact in present.facts.by_id((each.id for each in backup.facts.everything() if each.space_id in going), SCREEN):
        backup.facts.update(fact, space_id=DEFAULT_SPACE)


def _copy_what_has_no_mark(present: Store, backup: Store) -> None:
    """Copies to the backup what has no erasure mark: blanks in titles, instructions and documents, and undone spans."""
    older = places.outside_messages(backup.log)
    for place, text in places.outside_messages(present.log).items():
        if places.was_blanked(text) and place in older:
            places.rewrite(backup.log, place, text)
    for document in backup.documents.everything() if backup.rulings.rows() else []:
        for page in backup.pages.of_document(document.id):
            texts = {"heading": page.heading, "text": page.text}
            if changed := {
                name: blanked(text, spans)
                for name, text in texts.items()
                if (spans := backup.rulings.found_in(BLANKED, text))
            }:
                backup.pages.rewrite(page.id, **changed)
    withheld = {each.id: each for each in present.blocked_spans.with_withheld_words(present.log)}
    for message in backup.log.by_id(withheld, SCREEN).values():
        if message.at == withheld[message.id].at:
            backup.blocked_spans.withhold(message, withheld[message.id].undone_spans)
    backup.erasures.ask_for_scrub()
