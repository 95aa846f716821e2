-- The words behind the buttons of a narrowed list.
CREATE TABLE searches (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    chat  INTEGER NOT NULL,
    words TEXT    NOT NULL,
    UNIQUE (chat, words)
) STRICT;

CREATE TABLE memories (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    chat   INTEGER NOT NULL,
    -- What /forget takes.
    number INTEGER NOT NULL,
    fact   TEXT    NOT NULL
) STRICT;
CREATE INDEX memories_by_chat ON memories (chat, number);

CREATE TABLE notes (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    chat     INTEGER NOT NULL,
    noted_at INTEGER NOT NULL,
    text     TEXT    NOT NULL,
    -- The text as search.rs folds it.
    words    TEXT    NOT NULL
) STRICT;
CREATE INDEX notes_by_chat ON notes (chat);

-- By the id of the note or receipt, with tokens from search.rs.
CREATE VIRTUAL TABLE notes_index
    USING fts5 (tokens, content = '', contentless_delete = 1, detail = none, tokenize = ascii, prefix = '1 2 3');
CREATE VIRTUAL TABLE receipts_index
    USING fts5 (tokens, content = '', contentless_delete = 1, detail = none, tokenize = ascii, prefix = '1 2 3');

-- Requests as they were asked, for /history and /retry.
CREATE TABLE history (
    chat       INTEGER NOT NULL,
    topic      INTEGER NOT NULL,
    id         INTEGER NOT NULL,
    message_id INTEGER NOT NULL,
    asked_at   INTEGER NOT NULL,
    summary    TEXT    NOT NULL,
    files      TEXT    NOT NULL,
    prompt     TEXT    NOT NULL,
    UNIQUE (chat, topic, id)
) STRICT;

-- By calendar day, for all chats. The cost is in millionths of a US dollar.
CREATE TABLE spending (
    day    TEXT PRIMARY KEY,
    input  INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cost   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Requests whose card has named the day's cap, so that its button may pass that cap.
CREATE TABLE past_cap (
    chat    INTEGER NOT NULL,
    topic   INTEGER NOT NULL,
    request INTEGER NOT NULL,
    PRIMARY KEY (chat, topic, request),
    FOREIGN KEY (chat, topic, request) REFERENCES requests ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE TABLE personas (
    chat INTEGER PRIMARY KEY,
    name TEXT NOT NULL
) STRICT;
