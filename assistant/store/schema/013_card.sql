ALTER TABLE facts ADD COLUMN off_card INTEGER NOT NULL DEFAULT 0; -- the user keeps it off the card
ALTER TABLE uses ADD COLUMN from_card INTEGER NOT NULL DEFAULT 0; -- the reply had it only because the card did
