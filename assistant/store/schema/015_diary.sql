-- What was done or spent. A retelling or a correction is a row too, which points at the event that it amends.
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    space_id INTEGER NOT NULL REFERENCES spaces ON DELETE CASCADE,
    message_id INTEGER REFERENCES messages ON DELETE CASCADE, -- NULL once its chat has expired
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    at REAL NOT NULL,            -- when it was told
    day TEXT,                    -- NULL if it was imported with no time
    says_day INTEGER NOT NULL,   -- its words give the day
    kind TEXT NOT NULL,
    what TEXT NOT NULL,
    amount REAL,
    unit TEXT NOT NULL,
    minutes REAL,                -- how long it took, beside another amount
    change TEXT NOT NULL,        -- states, again, corrects, ends
    wrong_amount REAL,           -- the figure that a correction takes back
    target_id INTEGER REFERENCES events ON DELETE CASCADE,
    struck INTEGER NOT NULL DEFAULT 0,
    edited_at REAL               -- the user has mended it, and earlier corrections no longer count
);
CREATE INDEX events_by_message ON events (message_id);
CREATE INDEX events_by_time ON events (at);
CREATE INDEX events_by_target ON events (target_id) WHERE target_id IS NOT NULL;

-- The events that a reply counted.
CREATE TABLE counted_events (
    reply_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE
);
CREATE INDEX counted_events_by_reply ON counted_events (reply_id);
CREATE INDEX counted_events_by_event ON counted_events (event_id);

-- Lists are derived from these, in the order of their times. An item is known by the id of the change that added it.
CREATE TABLE list_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    space_id INTEGER NOT NULL REFERENCES spaces ON DELETE CASCADE,
    message_id INTEGER REFERENCES messages ON DELETE CASCADE, -- NULL if it was made by hand, or its chat has expired
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    at REAL NOT NULL,
    action TEXT NOT NULL,        -- add, done, drop, reopen, clear
    list TEXT NOT NULL,          -- empty if a tick names none
    item TEXT NOT NULL,          -- empty if `target_id` says which
    is_task INTEGER NOT NULL,
    due TEXT,
    target_id INTEGER REFERENCES list_changes ON DELETE CASCADE,
    edited INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX list_changes_by_message ON list_changes (message_id);
CREATE INDEX list_changes_by_target ON list_changes (target_id) WHERE target_id IS NOT NULL;

-- Blanked words take their rows with them.
CREATE TRIGGER diary_source_changed AFTER UPDATE OF text ON messages BEGIN
    DELETE FROM events WHERE message_id = old.id AND instr(substr(new.text, start + 1, stop - start), '█');
    DELETE FROM list_changes WHERE message_id = old.id AND instr(substr(new.text, start + 1, stop - start), '█');
END;

CREATE TABLE calendars (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    space_id INTEGER NOT NULL REFERENCES spaces ON DELETE CASCADE,
    added_at REAL NOT NULL,
    source TEXT NOT NULL,        -- a file's path, or an address cut short after its host
    address TEXT NOT NULL DEFAULT '',
    checked_at REAL,
    reason TEXT NOT NULL DEFAULT '', -- why it could not be read the last time
    content TEXT NOT NULL        -- the last good copy
);

CREATE TRIGGER event_erased AFTER DELETE ON events BEGIN
    INSERT INTO erased (kind, row_id, made_at) VALUES ('event', old.id, old.at);
END;
CREATE TRIGGER list_change_erased AFTER DELETE ON list_changes BEGIN
    INSERT INTO erased (kind, row_id, made_at) VALUES ('list change', old.id, old.at);
END;
CREATE TRIGGER calendar_erased AFTER DELETE ON calendars BEGIN
    INSERT INTO erased (kind, row_id, made_at) VALUES ('calendar', old.id, old.added_at);
    UPDATE state SET value = value + 1 WHERE key = 'scrub_pending';
END;

ALTER TABLE apps ADD COLUMN reads_lists INTEGER NOT NULL DEFAULT 0; -- and the log of events
ALTER TABLE reminders ADD COLUMN zone TEXT;                         -- whose clock `wall` is on, if not the computer's
ALTER TABLE reminders ADD COLUMN skips TEXT NOT NULL DEFAULT '';    -- the days that a repeat leaves out
