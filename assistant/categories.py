"""The categories of fact."""

# Each category of fact, with its importance.
CATEGORIES = {
    "identity": 0.8,
    "people": 0.7,
    "preference": 0.6,
    "health": 0.8,
    "safety": 1.0,
    "work": 0.7,
    "plan": 0.5,
    "event": 0.4,
    "instruction": 1.0,
    "knowledge": 0.5,
}
UNSORTED = "unsorted"  # Added by hand, and not yet seen by the classifier.
NEVER_FADING = ("safety", "instruction")
