-- Converts what was learned before facts had links. It is also run on an export from that time.

-- An edit leaves the old wording as a later row, which ends as it is made. The rules decided everything else.
INSERT INTO fact_links
SELECT id, replaced_by, iif(status = 'retracted', 'corrects', 'replaces'),
    iif(id > replaced_by AND abs(learned_at - valid_until) < 5, 'user', 'rules'), 1, coalesce(valid_until, said_at)
FROM facts WHERE status IN ('outdated', 'retracted');
INSERT OR IGNORE INTO fact_links
SELECT conflicts_with, id, 'conflicts', 'rules', 0.5, said_at FROM facts WHERE conflicts_with IS NOT NULL;

-- Messages that have been learned from are read again, for their events and lists alone.
DELETE FROM jobs WHERE kind = 'refine';
INSERT OR IGNORE INTO jobs (kind, message_id, at)
SELECT 'diary', messages.id, at FROM messages JOIN chats ON chats.id = chat_id
WHERE role = 'user' AND memory_on AND messages.id NOT IN (SELECT message_id FROM jobs WHERE kind = 'learn');
