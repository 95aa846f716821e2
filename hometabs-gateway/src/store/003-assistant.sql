-- The words behind the buttons of a narrowed list.
CREATE TABLE searches (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    chat  INTEGER NOT NULL,
    words TEXT    NOT NULL,
    UNIQUE (chat, words)
) STRICT;
