-- Records the sources of titles and summaries from before those were recorded, so that forgetting reaches them.
-- It is also run on each restored export, so it must change nothing the second time.

-- `model_titled` keeps a model from naming every old chat anew.
UPDATE chats SET titled_to = opening.id, model_titled = 1 FROM messages opening
WHERE NOT titled_to AND opening.id = (SELECT min(id) FROM messages WHERE chat_id = chats.id AND role = 'user')
    AND chats.title = title_from(opening.text);

-- An expired chat's summary becomes the source of the facts that it repeats, and that were told within a day of it.
CREATE TEMP TABLE found_sources AS
SELECT lost.rowid AS lost_row, fact_id, summary.id, span.value ->> 0 AS start, span.value ->> 1 AS stop, lost.at,
    before_repeat
FROM fact_sources lost JOIN facts ON facts.id = fact_id
JOIN messages summary ON summary.at BETWEEN lost.at AND lost.at + 86400 AND summary.space_id = facts.space_id
JOIN json_each(sentences_repeating(summary.text, facts.text)) span
WHERE lost.message_id IS NULL AND summary.role = 'summary' AND summary.chat_id IS NULL
    AND NOT EXISTS (SELECT 1 FROM fact_sources WHERE message_id = summary.id)
    AND NOT EXISTS (SELECT 1 FROM summary_sources WHERE summary_id = summary.id);
DELETE FROM fact_sources WHERE rowid IN (SELECT lost_row FROM found_sources);
INSERT OR IGNORE INTO fact_sources SELECT fact_id, id, start, stop, at, before_repeat FROM found_sources;
DROP TABLE found_sources;
