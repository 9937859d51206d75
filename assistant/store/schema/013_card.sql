ALTER TABLE facts ADD COLUMN off_card INTEGER NOT NULL DEFAULT 0; -- the user keeps it off the card
ALTER TABLE uses ADD COLUMN from_card INTEGER NOT NULL DEFAULT 0; -- the reply had it only because the card did, or as a weak match
ALTER TABLE uses ADD COLUMN at_risk INTEGER NOT NULL DEFAULT 0; -- the exchange goes against this fact
