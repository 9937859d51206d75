"""Learns from messages: tags them, makes notes, compares those with known facts, and saves them."""
