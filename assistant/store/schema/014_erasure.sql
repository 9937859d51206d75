-- What was deleted, removed, blanked or revoked: enough to know it in an older backup, and nothing of what it said.
CREATE TABLE erased (
    kind TEXT NOT NULL,
    row_id INTEGER NOT NULL,
    made_at REAL NOT NULL DEFAULT 0,
    start INTEGER NOT NULL DEFAULT 0, -- of blanked words
    stop INTEGER NOT NULL DEFAULT 0,
    UNIQUE (kind, row_id, made_at, start, stop) ON CONFLICT IGNORE
);
INSERT INTO erased (kind, row_id, made_at) SELECT 'fact', fact_id, learned_at FROM forgotten;
INSERT INTO erased (kind, row_id) SELECT 'app', id FROM apps WHERE NOT active;
DROP TABLE forgotten;
-- The export format lists erased facts under this name.
CREATE VIEW forgotten AS SELECT rowid, row_id AS fact_id, made_at AS learned_at FROM erased WHERE kind = 'fact';
CREATE TRIGGER forgotten_added INSTEAD OF INSERT ON forgotten BEGIN
    INSERT INTO erased (kind, row_id, made_at) VALUES ('fact', new.fact_id, new.learned_at);
END;

CREATE TRIGGER chat_erased AFTER DELETE ON chats BEGIN
    INSERT INTO erased (kind, row_id) VALUES ('chat', old.id);
END;
CREATE TRIGGER space_erased AFTER DELETE ON spaces BEGIN
    INSERT INTO erased (kind, row_id) VALUES ('space', old.id);
END;
CREATE TRIGGER folder_erased AFTER DELETE ON folders BEGIN
    INSERT INTO erased (kind, row_id) VALUES ('folder', old.id);
END;
CREATE TRIGGER document_erased AFTER DELETE ON documents BEGIN
    INSERT INTO erased (kind, row_id, made_at) VALUES ('document', old.id, old.added_at);
END;
CREATE TRIGGER reminder_erased AFTER DELETE ON reminders BEGIN
    INSERT INTO erased (kind, row_id, made_at) VALUES ('reminder', old.id, old.added_at);
END;
CREATE TRIGGER server_erased AFTER DELETE ON servers BEGIN
    INSERT INTO erased (kind, row_id) VALUES ('server', old.id);
END;
CREATE TRIGGER app_erased AFTER DELETE ON apps BEGIN
    INSERT INTO erased (kind, row_id) VALUES ('app', old.id);
END;
CREATE TRIGGER app_turned AFTER UPDATE OF active ON apps BEGIN
    DELETE FROM erased WHERE kind = 'app' AND row_id = new.id;
    INSERT INTO erased (kind, row_id) SELECT 'app', new.id WHERE NOT new.active;
END;

-- Only an erasure asks for a scrub. A summary that is made again, or a fact that is merged or undone, is none.
DROP TRIGGER message_changed;
CREATE TRIGGER message_changed AFTER UPDATE OF text ON messages BEGIN
    INSERT INTO message_words (message_words, rowid, text) VALUES ('delete', old.id, spaced(old.text));
    INSERT INTO message_words (rowid, text) VALUES (new.id, spaced(new.text));
    DELETE FROM passages WHERE message_id = old.id;
    INSERT OR IGNORE INTO jobs (kind, message_id, at) VALUES ('index', new.id, new.at);
    UPDATE chats SET summary = NULL WHERE id = old.chat_id AND old.id < window_start;
    DELETE FROM held_secrets WHERE message_id = old.id AND substr(new.text, start + 1, 1) != '[';
END;
DROP TRIGGER message_deleted;
CREATE TRIGGER message_deleted AFTER DELETE ON messages BEGIN
    INSERT INTO message_words (message_words, rowid, text) VALUES ('delete', old.id, spaced(old.text));
    UPDATE chats SET summary = NULL WHERE id = old.chat_id AND old.id < window_start;
    INSERT INTO erased (kind, row_id, made_at) SELECT 'message', old.id, old.at WHERE old.role != 'summary';
    UPDATE state SET value = value + 1 WHERE key = 'scrub_pending' AND old.role != 'summary';
END;
DROP TRIGGER fact_deleted;
CREATE TRIGGER fact_deleted AFTER DELETE ON facts BEGIN
    INSERT INTO fact_words (fact_words, rowid, text) VALUES ('delete', old.id, spaced(old.text));
    DELETE FROM fact_vectors WHERE rowid = old.id;
END;

-- Values that may be secrets. A marker stands in the text at `start`, and no prompt, index or app reads this table.
CREATE TABLE held_secrets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message_id INTEGER REFERENCES messages ON DELETE CASCADE,
    reminder_id INTEGER REFERENCES reminders ON DELETE CASCADE,
    page_id INTEGER REFERENCES pages ON DELETE CASCADE,
    start INTEGER NOT NULL,
    kind TEXT NOT NULL,
    value TEXT NOT NULL
);
CREATE INDEX held_secrets_by_message ON held_secrets (message_id);
CREATE INDEX held_secrets_by_reminder ON held_secrets (reminder_id);
CREATE INDEX held_secrets_by_page ON held_secrets (page_id);
CREATE TRIGGER reminder_reworded AFTER UPDATE OF text ON reminders BEGIN
    DELETE FROM held_secrets WHERE reminder_id = old.id AND substr(new.text, start + 1, 1) != '[';
END;

-- What the user has decided of words in documents, as salted hashes, so that it holds when a file is read again.
CREATE TABLE passage_rulings (
    ruling TEXT NOT NULL, -- blank, or no secret
    length INTEGER NOT NULL,
    checksum TEXT NOT NULL,
    UNIQUE (ruling, length, checksum) ON CONFLICT IGNORE
);
ALTER TABLE pages ADD COLUMN screened INTEGER NOT NULL DEFAULT 0; -- its secrets have been held back
CREATE INDEX pages_to_screen ON pages (id) WHERE NOT screened;
CREATE TRIGGER page_changed AFTER UPDATE OF heading, text ON pages BEGIN
    INSERT INTO page_words (page_words, rowid, text)
    VALUES ('delete', old.id, spaced(old.heading || char(10) || old.text));
    INSERT INTO page_words (rowid, text) VALUES (new.id, spaced(new.heading || char(10) || new.text));
    DELETE FROM page_passages WHERE page_id = old.id;
    DELETE FROM held_secrets WHERE page_id = old.id AND substr(new.text, start + 1, 1) != '[';
    UPDATE pages SET embedded = 0 WHERE id = old.id;
    UPDATE state SET value = value + 1 WHERE key = 'pages_deleted';
END;
