import time

from assistant.app import Assistant


def test_facts_are_read_as_they_come_into_view_and_all_can_be_selected(user, monkeypatch):
    read, get_facts, forgotten = set(), Assistant.get_facts, []
    monkeypatch.setattr(Assistant, "get_facts", lambda app, ids: read.update(ids) or get_facts(app, ids))
    monkeypatch.setattr("ui.window.memory.facts.forget_facts", lambda *arguments: forgotten.extend(arguments[-1]))
    user.app.stop_upkeep(keep_models=True)
    with user.app.store.transaction():
        for number in range(1, 501):
            user.app.facts.insert(f"I visited Town{number}x.", "event", time.time() + number)
    listed = user.workspace.memory().facts.list
    user.see("500 facts")
    user.wait(lambda: listed.row_at(0).text == "I visited Town500x.")
    assert min(read) > 300

    user.workspace.session.open_fact.emit(7)
    user.see("I visited Town7x.")
    assert listed.selected() == [7] and listed.viewport().rect().intersects(listed.visualRect(listed.currentIndex()))

    position = listed.verticalScrollBar().value()
    listed.selectAll()
    user.app.facts.delete([250])
    user.app.facts.insert("I came home.", "event", time.time() + 999)
    user.see("499 facts selected")
    assert listed.verticalScrollBar().value() == position > 0
    user.click("Forget them…")
    assert set(forgotten) == set(range(1, 501)) - {250} and 200 not in read


def test_the_sidebar_loads_more_chats_and_follows_a_change(user):
    with user.app.store.transaction():
        for number in range(200):
            user.app.log.new_chat(title=f"Chat {number}", updated_at=1e9 + number)
    listed = user.workspace.sidebar.list
    user.wait(lambda: listed.count() == 151)
    listed.scrollToBottom()
    user.wait(lambda: listed.count() == 201)
    user.app.log.update_chat(51, updated_at=time.time())
    user.wait(lambda: listed.count() == 202)
    older = [f"Chat {number}" for number in reversed(range(200)) if number != 50]
    assert [listed.item(row).text() for row in range(202)] == ["Today", "Chat 50", "September 2001", *older]
