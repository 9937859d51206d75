"""The commands that move data in and out."""

from argparse import Namespace
from functools import partial
from threading import Event

from assistant.app import Assistant, Vault, check_backup, restore_backup
from assistant.types import InputError, counted
from ui.cli import access, output


def import_(app: Assistant, options: Namespace) -> None:
    progress = output.Progress()
    report = app.import_file(options.file, progress, Event())
    if not app.can_index_now():
        output.notice("Searchable by keyword now. Search by meaning follows with `tuckaway learn`, or in the window.")
    elif report.messages or report.facts:
        app.index(partial(progress, "Indexing"))
    if report.messages or report.proposed:
        output.notice("To see what it teaches, run `tuckaway learn` and then `tuckaway facts --imported`.")
    value = {
        "chats": len(report.chat_ids),
        "messages": report.messages,
        "skipped": report.skipped.total(),
        "reasons": report.skipped,
    }
    output.result(options.json, value, *report.lines())


def export(app: Assistant, options: Namespace) -> None:
    if options.chat:
        app.export_chat(options.chat, options.file)
    elif options.facts:
        app.export_facts(options.file)
    else:
        app.export_everything(options.file)
    output.notice("The export is not encrypted, and forgetting cannot reach it.")
    output.result(options.json, {"file": str(options.file)}, f"Wrote {options.file}")


def back_up(app: Assistant, options: Namespace) -> None:
    app.back_up(options.file)
    output.result(
        options.json, {"file": str(options.file)}, f"Wrote {options.file}. Your current recovery code opens it."
    )


def restore(options: Namespace) -> None:
    vault = Vault()
    if vault.exists and not options.replace:
        raise InputError(f"{vault.home} already has a store; add --replace to move that one aside.")
    code = access.secret("Recovery code: ")
    check_backup(options.file, code)
    passphrase = access.next_passphrase(options.keyring)
    forgotten = restore_backup(vault, options.file, code, passphrase, bring_back=options.bring_back).forgotten
    if forgotten and options.bring_back:
        output.notice(f"Warning: this brought back {counted(forgotten, 'fact')} that you had erased.")
    elif forgotten:
        output.notice(
            f"Warning: the backup would bring back {counted(forgotten, 'fact')} that you have erased since. "
            "That was erased again; to have it back, restore once more with --bring-back."
        )
    output.result(options.json, {"restored": True, "forgotten": forgotten}, "Restored.")
