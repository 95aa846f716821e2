-- JSON: the request's files that are still at Telegram, and those that are in its conversation's folder.
ALTER TABLE requests ADD COLUMN files TEXT NOT NULL DEFAULT '';
