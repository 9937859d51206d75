"""The longest stall of the GUI thread in each list, with 10,000 facts and 100,000 messages.

    xvfb-run python -m tools.benchmarks.stalls DATA_FOLDER STORES_FOLDER

A stall is the gap between two ticks of a 2 ms timer. The store is a copy of one from `large_stores`, with its facts
spread over every kind and 300 people, 500 more in Review, and 5,000 documents. No model runs, and no background work.
"""

import sys
import time
from contextlib import closing
from functools import partial

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from assistant.app import Assistant
from assistant.categories import CATEGORIES
from assistant.store.vault import Unlocked
from assistant.store.visibility import SCREEN
from tools.benchmarks.common import report
from tools.benchmarks.large_stores import copy_of, kept
from ui.window.garbage import set_aside_the_program
from ui.window.shell import Shell

STEP_MS = 60  # between two things that the user does
SETTLE_S = 0.4


class Window:
    def __init__(self, vault, key, opener=Assistant):
        self._application = QApplication([])
        set_aside_the_program()
        self.shell, self.stalls = Shell(vault, None, opener), []
        self.shell.show()
        self.run_until(lambda: True)
        self.shell.gate.unlocked.emit(Unlocked(key))
        self.run_until(lambda: self.shell.workspace)
        self.workspace = self.shell.workspace

    def run_until(self, done):
        """Goes on a little longer, for what follows from it. Returns the longest stall, and the most that the GUI
        thread itself worked in one, which other programs cannot lengthen."""
        loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        last, last_worked, stall, worked = time.perf_counter(), time.thread_time(), 0.0, 0.0
        busy_at = last

        def tick():
            nonlocal last, last_worked, stall, worked, busy_at
            now, now_worked = time.perf_counter(), time.thread_time()
            stall, worked = max(stall, now - last), max(worked, now_worked - last_worked)
            last, last_worked = now, now_worked
            if not done():
                busy_at = now
            elif now - busy_at > SETTLE_S:
                loop.quit()

        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        timer.stop()
        return 1000 * stall, 1000 * worked

    def stall(self, name, *steps, done=lambda: True):
        waiting, timer = list(steps), QTimer(interval=STEP_MS)
        timer.timeout.connect(lambda: waiting and waiting.pop(0)())
        timer.start()
        stall, worked = self.run_until(lambda: not waiting and done())
        timer.stop()
        self.stalls.append(stall)
        report(f"Longest stall, {name}", f"{stall:.0f} ms (own work {worked:.0f})")

    def close(self):
        self.shell.quit()


def vary(store):
    with store.transaction():
        for position, kind in enumerate(CATEGORIES):
            every = 1000 if kind in ("safety", "instruction") else 10
            store.db.write("UPDATE facts SET category = ? WHERE id % ? = ?", kind, every, position)
        store.db.write("UPDATE facts SET said_at = said_at - id * 3000, touched_at = touched_at - id * 3000")
        store.db.write("UPDATE facts SET subject = 'Person' || (id / 7 % 300) WHERE id % 7 = 0")
        for fact in store.facts.by_id(range(1, 501), SCREEN).values():
            store.facts.copy_with_text(fact, f"{fact.text} Perhaps.", status="review")
        folder = store.documents.add_folder("/notes", "")
        for number in range(5000):
            store.documents.add(f"/notes/{number}.md", folder_id=folder, state="read")


def without_upkeep(vault, key):
    app = Assistant(vault, key)
    app.start_upkeep, app.check_models = lambda: None, lambda: True
    return app


def typing(box, text):
    return [*(partial(QTest.keyClicks, box, letter) for letter in text), *[lambda: None] * 3, box.clear]


def choosing(choices):
    def choose(position):
        choices.setCurrentIndex(position)
        choices.activated.emit(position)

    return [partial(choose, position) for position in (*range(1, min(6, choices.count())), 0)]


def scrolling(listed, steps=10):
    bar = listed.verticalScrollBar()
    return [lambda step=step: bar.setValue(bar.maximum() * step // steps) for step in range(1, steps + 1)]


def tour(window):
    workspace, stall, session = window.workspace, window.stall, window.workspace.session

    def change():
        session.do(partial(session.app.store.facts.insert, "I row on the Derwent.", "event", time.time()))

    def say():
        session.do(partial(session.app.log.add, 2, "user", "Is the Derwent in flood?"))

    resizing = [partial(window.shell.resize, 1100 - 10 * step, 760 - 20 * step) for step in (*range(1, 10), 0)]
    sidebar = workspace.sidebar
    stall("chats: scrolling to the end", *[sidebar.list.scrollToBottom] * 30)
    stall("chats: after a change", say)
    stall("chats: searching", *typing(sidebar.search, "i like"))

    stall("facts: opening the page", workspace.memory)
    page = workspace.memory()
    facts, views = page.facts, page.views
    report("Facts listed", len(facts.list.items))
    stall("facts: searching", *typing(facts.search, "i like"))
    filters = (facts.category, facts.person, facts.state, facts.order)
    stall("facts: filtering and sorting", *(step for each in filters for step in choosing(each)))
    stall("facts: scrolling", *scrolling(facts.list))
    stall("facts: selecting all, then a change", facts.list.selectAll, change)
    stall("facts: opening one by id", partial(session.open_fact.emit, 5000))
    stall("facts: resizing", *resizing)

    def opened(name):
        stall(f"{name.lower()}: opening", partial(page.show_view, name), done=lambda: not views[name]._reloader.busy)
        return views[name]

    timeline = opened("Timeline").messages
    timeline.parent().setCurrentWidget(timeline)
    stall("timeline: scrolling", *[timeline.list.scrollToBottom] * 25)
    stall("timeline: after a change", say)
    stall("timeline: searching and filtering", *typing(timeline.search, "i like"), *choosing(timeline.filters[0]))

    review = opened("Review")
    stall("review: answering", *[partial(review._settle_first, "accept")] * 5)

    for name in ("About you", "Map"):
        loader = opened(name)._reloader
        stall(f"{name.lower()}: after a change", change, done=lambda loader=loader: not loader.busy)
        stall(f"{name.lower()}: resizing", *resizing)
    chart = views["Map"]
    stall("map: searching and scrolling", *typing(chart.search, "music"), *scrolling(chart.facts))

    stall("documents: opening the page", partial(workspace.show_page, "documents"))
    documents = workspace._pages["documents"]
    stall("documents: searching and scrolling", *typing(documents._search, "12"), *scrolling(documents.list))
    report("Longest of all, ms", round(max(window.stalls)))


def main(data, stores):
    original, key = kept(data, stores, 100_000)
    with copy_of(original) as vault:
        with closing(vault.open(key, time.time)) as store:
            vary(store)
        with closing(Window(vault, key, without_upkeep)) as window:
            tour(window)


if __name__ == "__main__":
    main(*sys.argv[1:])
