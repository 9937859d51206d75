"""The commands that forget and delete. Each shows what it would do, until it is given --yes."""

import sys
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from assistant.app import Assistant
from assistant.types import ErasureRequest, InputError, Passage, Preview
from ui.cli import output
from ui.cli.access import MOVED_ASIDE


def forget_facts(app: Assistant, options: Namespace) -> None:
    erase(app, options, ErasureRequest(options.id, part=options.part, spared=options.keep))


def forget(app: Assistant, options: Namespace) -> None:
    text = sys.stdin.readline() if options.text == "-" else options.text
    erase(app, options, ErasureRequest(exact=[text]) if options.exact else ErasureRequest(statements=[text]))


def delete_chat(app: Assistant, options: Namespace) -> None:
    chats = [app.get_chat(options.id).id]
    erase(app, options, ErasureRequest(chats=chats, with_their_facts=options.forget_facts))


def list_held_back(app: Assistant, options: Namespace) -> None:
    values = app.list_held_back()
    lines = (f"{each.id}  {each.value}  {each.where}: {each.context}" for each in values)
    output.result(options.json, [asdict(each) for each in values], *lines)


def keep_held_back(app: Assistant, options: Namespace) -> None:
    app.keep_held_back(options.id)
    output.result(options.json, {"kept": True}, "Kept.")


def erase_held_back(app: Assistant, options: Namespace) -> None:
    app.erase_held_back(options.id)
    app.finish_erasures()
    output.result(options.json, {"erased": True}, "Erased.")


def erase(app: Assistant, options: Namespace, request: ErasureRequest) -> None:
    preview = app.preview_erasure(request)
    ticked = _ticked(preview, options)
    for detail in (detail for detail in preview.always.needed if detail not in request.spared):
        output.notice(f"“{detail}” stays elsewhere, because another fact needs it.")
    if preview.by_words_alone:
        output.notice("The memory models could not run, so this search went by words alone; run `tuckaway doctor`.")
    if not options.yes:
        _show(preview, ticked, options.json)
        raise InputError("Nothing was erased; add --yes to go ahead.")
    receipt = app.erase_now(preview.plan_with(ticked))
    after, aside = app.search_again(preview.always), app.list_moved_aside()
    left = after.passages
    listed = [*map(_passage_json, left), *({"kind": "replaced store", "text": str(each)} for each in aside)]
    output.result(options.json, asdict(receipt) | {"left": listed, "still_in": after.still_in}, str(receipt))
    for folder in aside:
        output.notice(MOVED_ASIDE.format(folder))
    for passage in left:
        output.notice(f"Left as it was: {_line(passage)}")
    if left:
        output.notice("To erase one of these too, run `tuckaway forget TEXT` with its words.")


def _ticked(preview: Preview, options: Namespace) -> set[int]:
    if unknown := [number for number in options.tick + options.untick if number > len(preview.passages)]:
        raise InputError(f"There is no passage {unknown[0]}; leave out --yes to list them.")
    sure = {number for number, passage in enumerate(preview.passages, 1) if passage.sure}
    return {number - 1 for number in (sure | set(options.tick)) - set(options.untick)}


def _show(preview: Preview, ticked: set[int], as_json: bool) -> None:
    for text in preview.facts + preview.earlier_versions:
        output.notice(f"Would erase the fact: {text}")
    for name in preview.documents:
        output.notice(f"Would erase the text of {name}, and leave the file as it is.")
    for text in preview.kept:
        output.notice(f"Would keep: {text}")
    for text in preview.quotes:
        output.notice(f"Would blank, where it came up: {text}")
    for text in preview.diary:
        output.notice(f"Would erase from the log or a list: {text}")
    listed = []
    for position, passage in enumerate(preview.passages):
        output.notice(f"[{'x' if position in ticked else ' '}] {position + 1}  {_line(passage)}")
        listed.append({"number": position + 1, "ticked": position in ticked} | _passage_json(passage))
    if listed:
        output.notice("The ticked passages go too. Change that with --tick N and --untick N.")
    output.result(as_json, {"facts": preview.facts, "passages": listed, "still_in": preview.still_in})


def _line(passage: Passage) -> str:
    return " ".join(
        f"{passage.document or passage.kind}: {passage.text}{f' → {passage.left}' if passage.left else ''}".split()
    )


def _passage_json(passage: Passage) -> dict[str, Any]:
    return {"kind": passage.kind, "text": passage.text}
