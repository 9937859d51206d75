ALTER TABLE documents ADD COLUMN reader_version INTEGER NOT NULL DEFAULT 0; -- an older one has the file read again
ALTER TABLE documents ADD COLUMN progress REAL NOT NULL DEFAULT 0;          -- the share of a scan read so far
ALTER TABLE citations ADD COLUMN is_rows INTEGER NOT NULL DEFAULT 0;        -- a query on a table picked them
