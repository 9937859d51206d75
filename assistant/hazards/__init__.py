"""Finds what conflicts with an allergy, diet, condition or medicine. It can warn, but never calls a thing safe."""
