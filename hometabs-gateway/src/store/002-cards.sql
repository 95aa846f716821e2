-- Who asked: only they can answer the errand's cards.
ALTER TABLE requests ADD COLUMN sender INTEGER NOT NULL DEFAULT 0;
UPDATE requests SET sender = chat WHERE chat > 0;

-- An approved action with no known outcome, of which the model has yet to hear.
ALTER TABLE conversations ADD COLUMN unknown TEXT;

-- Cards whose message may still change.
CREATE TABLE cards (
    chat       INTEGER NOT NULL,
    topic      INTEGER NOT NULL,
    id         INTEGER NOT NULL,
    -- NULL until Telegram has it.
    message_id INTEGER,
    plain      TEXT    NOT NULL,
    html       TEXT    NOT NULL,
    closed     INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (chat, topic, id)
) STRICT, WITHOUT ROWID;

-- The card that a message belongs to. With `marks_card`, the row's text goes under that card instead of being sent.
ALTER TABLE outbox ADD COLUMN card INTEGER;
ALTER TABLE outbox ADD COLUMN marks_card INTEGER NOT NULL DEFAULT 0;

-- The journal: every approved action, written before it is released.
CREATE TABLE receipts (
    id          INTEGER PRIMARY KEY,
    chat        INTEGER NOT NULL,
    topic       INTEGER NOT NULL,
    card        INTEGER NOT NULL,
    user        INTEGER NOT NULL,
    approved_at INTEGER NOT NULL,
    site        TEXT    NOT NULL,
    verb        TEXT    NOT NULL,
    object      TEXT    NOT NULL,
    -- JSON: lists of [name, value].
    facts       TEXT    NOT NULL,
    fields      TEXT    NOT NULL,
    code        TEXT,
    intent      TEXT,
    outcome     TEXT    NOT NULL DEFAULT 'unknown' CHECK (outcome IN ('unknown', 'done', 'not_done')),
    detail      TEXT    NOT NULL DEFAULT '',
    -- All of its words, as search.rs folds them.
    words       TEXT    NOT NULL,
    UNIQUE (chat, topic, card)
) STRICT;
CREATE INDEX receipts_by_chat ON receipts (chat);
CREATE INDEX receipts_by_action ON receipts (chat, site, object);

CREATE TABLE receipt_pictures (
    receipt INTEGER NOT NULL REFERENCES receipts ON DELETE CASCADE,
    name    TEXT    NOT NULL,
    bytes   BLOB    NOT NULL
) STRICT;
CREATE INDEX receipt_pictures_by_receipt ON receipt_pictures (receipt);
