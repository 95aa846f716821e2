-- An answer as a rich message. `html` and `plain` are what is sent if Telegram refuses it.
ALTER TABLE outbox ADD COLUMN rich TEXT;
