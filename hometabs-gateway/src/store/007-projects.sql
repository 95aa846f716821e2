-- The chats and topics whose messages go to a project's conversation.
CREATE TABLE chosen_projects (
    chat         INTEGER NOT NULL,
    topic        INTEGER NOT NULL,
    -- A number made from the folder's path.
    project      INTEGER NOT NULL,
    -- The user who tapped Approve all.
    approves_all INTEGER,
    PRIMARY KEY (chat, topic)
) STRICT, WITHOUT ROWID;
