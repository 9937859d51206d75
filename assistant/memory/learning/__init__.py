"""From a message to facts: own words, statements, a classifier, a judge, and plain code that applies it."""
