"""Answers questions on a table by code: `cells` and `table` parse it, `questions` makes a query, `answers` runs it."""
