-- The messages that a request was joined from, as JSON, so that an edit finds its place after a restart.
ALTER TABLE requests ADD COLUMN parts TEXT NOT NULL DEFAULT '';
