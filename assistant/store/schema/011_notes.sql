-- A person or a pet. Their name and relation are on the facts whose words give them, so they are erased with those.
CREATE TABLE subjects (id INTEGER PRIMARY KEY AUTOINCREMENT);
ALTER TABLE facts ADD COLUMN subject_id INTEGER REFERENCES subjects;   -- NULL for the user
ALTER TABLE facts ADD COLUMN named INTEGER NOT NULL DEFAULT 0;         -- `subject` is a name, and not a word like "dad"
ALTER TABLE facts ADD COLUMN relation TEXT NOT NULL DEFAULT '';        -- the subject's, where the text gives it
ALTER TABLE facts ADD COLUMN owner_id INTEGER REFERENCES subjects ON DELETE SET NULL; -- whose, if not the user's
ALTER TABLE facts ADD COLUMN value TEXT NOT NULL DEFAULT '';
ALTER TABLE facts ADD COLUMN change TEXT NOT NULL DEFAULT 'states';    -- states, changes, ends, corrects
ALTER TABLE facts ADD COLUMN tagged INTEGER NOT NULL DEFAULT 0;        -- 0 until the tagger has read this wording
CREATE INDEX facts_by_subject ON facts (subject_id);
CREATE INDEX facts_by_owner ON facts (owner_id) WHERE owner_id IS NOT NULL;
CREATE INDEX facts_to_tag ON facts (id) WHERE NOT tagged;
DROP TRIGGER attribute_source_changed;
CREATE TRIGGER fact_reworded AFTER UPDATE OF text ON facts WHEN new.text != old.text BEGIN
    UPDATE facts SET value = '', tagged = 0 WHERE id = old.id;
END;
CREATE TRIGGER subject_emptied AFTER DELETE ON facts BEGIN
    DELETE FROM subjects WHERE id IN (old.subject_id, old.owner_id)
        AND NOT EXISTS (SELECT 1 FROM facts WHERE subject_id = subjects.id)
        AND NOT EXISTS (SELECT 1 FROM facts WHERE owner_id = subjects.id);
END;

-- How two facts bear on each other. A fact's status, `replaced_by` and `conflicts_with` are derived from these.
CREATE TABLE fact_links (
    earlier_id INTEGER NOT NULL REFERENCES facts ON DELETE CASCADE,
    later_id INTEGER REFERENCES facts ON DELETE SET NULL, -- NULL once it has expired: what it ended stays ended
    kind TEXT NOT NULL,       -- replaces, corrects, conflicts, coexists
    decided_by TEXT NOT NULL, -- rules, tagger, chat model, user
    certainty REAL NOT NULL,
    at REAL NOT NULL,         -- when the change took effect
    UNIQUE (earlier_id, later_id, decided_by)
);
CREATE INDEX fact_links_by_later ON fact_links (later_id);

-- Who was at the keyboard, 'user' or 'guest'. NULL until learning has read the message.
ALTER TABLE messages ADD COLUMN typist TEXT;

ALTER TABLE uses ADD COLUMN newest INTEGER NOT NULL DEFAULT 0; -- it was marked as the newest of several values

-- There is one embedder from here on. Another one's vectors are made again in the background.
CREATE TABLE kept_vectors AS SELECT rowid AS fact_id, vector FROM fact_vectors
WHERE (SELECT value FROM state WHERE key = 'embedder') = 'universal';
DROP TABLE fact_vectors;
CREATE VIRTUAL TABLE fact_vectors USING vec0(vector float[768], chunk_size=128);
INSERT INTO fact_vectors (rowid, vector) SELECT fact_id, vector FROM kept_vectors;
UPDATE facts SET embedded = 0 WHERE id NOT IN (SELECT fact_id FROM kept_vectors);
DROP TABLE kept_vectors;
INSERT OR IGNORE INTO jobs (kind, message_id, at) SELECT 'index', id, at FROM messages
WHERE id IN (SELECT message_id FROM passages) AND (SELECT value FROM state WHERE key = 'embedder') IS NOT 'universal';
DELETE FROM passages WHERE (SELECT value FROM state WHERE key = 'embedder') IS NOT 'universal';
DELETE FROM page_passages WHERE (SELECT value FROM state WHERE key = 'pages_embedder') IS NOT 'universal';
UPDATE pages SET embedded = 0 WHERE (SELECT value FROM state WHERE key = 'pages_embedder') IS NOT 'universal';
DELETE FROM state WHERE key IN ('embedder', 'pages_embedder', 'offer_languages');
DELETE FROM settings WHERE key = 'model.embedder';

-- A server on another computer was never allowed to read the messages so far.
UPDATE state SET value = json_set(value, '$.since_message', (SELECT coalesce(max(id), 0) FROM messages))
WHERE key = 'model_server' AND value IS NOT NULL;
