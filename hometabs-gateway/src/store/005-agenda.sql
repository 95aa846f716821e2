-- Reminders, schedules and watchers. No id is given twice, since buttons stay in the chat.
--
-- A schedule's runs have a conversation of their own. In the other tables, its `topic` has the schedule's id above
-- the low 32 bits.
CREATE TABLE agenda (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    chat     INTEGER NOT NULL,
    topic    INTEGER NOT NULL,
    owner    INTEGER NOT NULL,
    kind     TEXT    NOT NULL CHECK (kind IN ('reminder', 'schedule', 'watcher')),
    text     TEXT    NOT NULL,
    state    TEXT    NOT NULL CHECK (state IN ('active', 'paused', 'done')),
    -- When it is next due, or when it was done.
    at       INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    -- A schedule's cron fields, if it repeats, and the hosts that it may browse, separated by spaces.
    cron     TEXT,
    sites    TEXT,
    -- A watcher's. `watch` and `told` are JSON.
    watch    TEXT,
    every    INTEGER,
    ends_at  INTEGER,
    told     TEXT
) STRICT;

-- Chats that do not follow the computer's time zone.
CREATE TABLE zones (
    chat INTEGER PRIMARY KEY,
    name TEXT NOT NULL
) STRICT;
