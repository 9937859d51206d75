"""Checks an installed Tuckaway from outside: memory, documents, a scan, a calendar, speech, imports and MCP.

    python packaging/smoke.py EMPTY_FOLDER COMMAND...

COMMAND starts Tuckaway, and must see the folder under the same path. SMOKE_MODEL names a model other than the starter,
SMOKE_DOCUMENTS lists more files to read, and the spoken clip needs espeak-ng.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pptx
from PIL import Image, ImageDraw, ImageFont

FOLDER, COMMAND = Path(sys.argv[1]).absolute(), sys.argv[2:]
ENVIRONMENT = os.environ | {"TUCKAWAY_HOME": str(FOLDER / "home"), "TUCKAWAY_PASSPHRASE": "smoke test"}
FILES = {
    "boiler.md": "# Boiler\n\nThe boiler was serviced by Quillfen Heating.",
    "fence.html": "<h1>Fence</h1><p>The fence was painted by Marrowby.</p>",
    "bills.csv": "item,paid to\nwater,Aldersea\n",
}


def run(*arguments: object) -> dict | list:
    command = [*COMMAND, *map(str, arguments), "--json"]
    done = subprocess.run(command, env=ENVIRONMENT, cwd=FOLDER, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def check(what: str, holds: object) -> None:
    if not holds:
        sys.exit(f"FAILED: {what}")
    print(f"ok: {what}", flush=True)


def memory() -> None:
    run("setup", "--model", os.environ.get("SMOKE_MODEL", "smollm2-360m"))
    check("a fact is learned", run("ask", "My tortoise is called Biscuit.")["learned"])
    check("a reply recalls it", "Biscuit" in run("ask", "What is my tortoise called?")["reply"])
    check("the doctor finds nothing", all(each["ok"] for each in run("doctor")))
    check("a date before 1970 is read", run("facts", "add", "I was born on 3 May 1961.")["event_date"] == "1961-05-03")
    check("a reminder is set", run("reminders", "add", "Remind me to water the fig tomorrow at 9")["due"])


def documents() -> None:
    (folder := FOLDER / "documents").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    slides = pptx.Presentation()
    slides.slides.add_slide(slides.slide_layouts[0]).shapes.title.text = "The roof was mended by Thornlea."
    slides.save(str(folder / "roof.pptx"))
    for name in ("letter.docx", "figures.xlsx", "../photo.heic"):
        shutil.copy(Path(__file__).parents[1] / "tests/assistant/documents/office" / name, folder)
    sheet = Image.new("RGB", (900, 500), "white")
    ImageDraw.Draw(sheet).text((60, 80), "The gutters were cleared by Wexcombe.", "black", ImageFont.load_default(34))
    sheet.save(folder / "scan.pdf")
    for extra in filter(None, os.environ.get("SMOKE_DOCUMENTS", "").split(os.pathsep)):
        (folder / Path(extra).name).write_bytes(Path(extra).read_bytes())
    run("documents", "add", folder)
    listed = run("documents")
    check(f"{len(listed)} documents are read", {each["status"] for each in listed} == {"ready"})
    check(
        "a passage is found",
        "Thornlea" in run("recall", "Who mended the roof?", "--only", "documents")["hits"][0]["text"],
    )
    check("a scan is read", "Wexcombe" in str(run("recall", "Who cleared the gutters?", "--only", "documents")))


def calendar() -> None:
    event = "BEGIN:VEVENT\nUID:1\nDTSTART:20250106T090000\nRRULE:FREQ=WEEKLY\nSUMMARY:Choir\nEND:VEVENT"
    (FOLDER / "choir.ics").write_text(f"BEGIN:VCALENDAR\nVERSION:2.0\n{event}\nEND:VCALENDAR\n")
    run("calendars", "add", FOLDER / "choir.ics")
    check("a calendar repeats", run("today", "2025-01-13")["events"][0]["title"] == "Choir")


def speech() -> None:
    subprocess.run(
        ["espeak-ng", "-s", "145", "-w", FOLDER / "clip.wav", "I went to the market this morning."], check=True
    )
    run("setup", "--voice")
    check("a spoken clip is transcribed", "this morning" in run("transcribe", FOLDER / "clip.wav")["text"])


def importing() -> None:
    entry = {"header": "Gemini Apps", "title": "Prompted I keep bees.", "time": "2025-03-01T09:00:00Z"}
    (FOLDER / "activity.json").write_text(json.dumps([entry | {"safeHtmlItem": [{"html": "<p>Lovely.</p>"}]}]))
    check("an export is imported", run("import", FOLDER / "activity.json")["messages"] == 2)


def mcp_server() -> None:
    run("connections", "allow", "smoke")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "smoke", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "search_memory", "arguments": {"query": "tortoise"}}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([*COMMAND, "mcp", "smoke"], env=ENVIRONMENT, cwd=FOLDER, **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin)
            answer = server.stdout.readline() if "id" in message else ""
    check("the MCP server searches memory", "Biscuit" in answer)


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for part in (memory, documents, calendar, speech, importing, mcp_server):
        part()
