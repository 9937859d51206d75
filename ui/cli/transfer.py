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
    left_out = 0
    if options.chat:
        app.export_chat(options.chat, options.file)
    elif options.facts:
        app.export_facts(options.file)
    else:
        left_out = app.export_everything(options.file, with_secrets=options.with_secrets)
    if left_out:
        output.notice(f"It leaves out {counted(left_out, 'possible secret')}; to include them, add --with-secrets.")
    output.notice("The export is not encrypted, and forgetting cannot reach it.")
    output.result(options.json, {"file": str(options.file), "secrets_left_out": left_out}, f"Wrote {options.file}")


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
    present = access.present_passphrase(vault)
    stays = not options.keyring and vault.key_from(present)
    passphrase = present if stays else access.next_passphrase(options.keyring)
    restored = restore_backup(vault, options.file, code, passphrase, bring_back=options.bring_back, present=present)
    forgotten = restored.forgotten
    if restored.kept_the_code:
        output.notice("The recovery code that held before this restore still holds.")
    for folder in vault.moved_aside():
        output.notice(access.MOVED_ASIDE.format(folder))
    if forgotten and options.bring_back:
        output.notice(f"Warning: this brought back {counted(forgotten, 'fact')} that you had erased.")
    elif forgotten:
        output.notice(
            f"Warning: the backup would bring back {counted(forgotten, 'fact')} that you have erased since. "
            "That was erased again; to have it back, restore once more with --bring-back."
        )
    output.result(options.json, {"restored": True, "forgotten": forgotten}, "Restored.")
