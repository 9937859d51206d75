"""All that is known about words. english/ has the rules that hold for English alone."""
