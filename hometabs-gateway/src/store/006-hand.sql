-- Who has been asked for a code or given a page, so that what they send across a restart is still kept from the model.
CREATE TABLE ears (
    chat    INTEGER NOT NULL,
    topic   INTEGER NOT NULL,
    user    INTEGER NOT NULL,
    is_code INTEGER NOT NULL,
    until   INTEGER NOT NULL,
    PRIMARY KEY (chat, topic)
) STRICT, WITHOUT ROWID;

-- Messages that were for the page. Where the bot may not delete one, a reply could quote it. Their text is nowhere.
CREATE TABLE private_messages (
    chat       INTEGER NOT NULL,
    message_id INTEGER NOT NULL,
    PRIMARY KEY (chat, message_id)
) STRICT, WITHOUT ROWID;

-- The length and ten bits of checksum of each recent code, so that a page's echo of it is still masked after a restart.
CREATE TABLE code_traces (
    chat  INTEGER NOT NULL,
    topic INTEGER NOT NULL,
    site  TEXT    NOT NULL,
    trace INTEGER NOT NULL,
    until INTEGER NOT NULL
) STRICT;
