"""Text and language processing. english/ has the rules that hold only for English."""
