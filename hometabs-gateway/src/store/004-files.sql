-- JSON: the request's files that are still at Telegram, and those that are in its conversation's folder.
ALTER TABLE requests ADD COLUMN files TEXT NOT NULL DEFAULT '';

-- Each time that a chat's conversation gave way to another.
CREATE TABLE endings (
    chat     INTEGER NOT NULL,
    topic    INTEGER NOT NULL,
    ended_at INTEGER NOT NULL
) STRICT;
