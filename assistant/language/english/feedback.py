"""Recognises the user's feedback on a reply."""

import re

_FAILED = re.compile(
    r"(?i)\b(?:(?:did|does|do|is|was)(?:n['’]?t| not) (?:work|help|fix|right|correct|what i)"
    r"|still (?:not|doesn|broken|fail|get)|that(?:['’]s| is| was) (?:wrong|incorrect|useless|no good)"
    r"|no luck|not working|same (?:error|problem)|made it worse)"
)
_WORKED = re.compile(
    r"(?i)\b(?:(?:that|it|this) (?:worked|works|helped|fixed it|did (?:it|the trick))|perfect|spot on"
    r"|just what i needed)\b"
)
# Remarks of one kind count together, however they are worded.
_REMARKS = {
    "shorter": (
        r"too (?:long|wordy|verbose|much text)|shorter|more (?:concise|brief)|be brief"
        r"|keep it (?:short|brief)|tl;?dr|to the point|fewer words"
    ),
    "longer": r"too (?:short|brief|vague)|more detail|in more depth|elaborate|go deeper",
    "simpler": r"too (?:technical|complicated|complex)|simpler|plain english|less jargon|like i['’]?m (?:5|five)",
    "examples": r"(?:give|show) (?:me )?an example|with (?:an )?examples?|needs? (?:an )?examples?",
    "no lists": r"no (?:more )?(?:bullet|list)s?|(?:stop using|without|too many) bullet",
    "steps": r"step[- ]by[- ]step|numbered steps",
    "metric": r"in (?:metric|celsius|grams|kilometres|kilometers)|metric,? please",
}
_CUES = {kind: re.compile(rf"(?i)\b(?:{source})") for kind, source in _REMARKS.items()}


def outcome_told(text: str) -> str | None:
    if _FAILED.search(text):
        return "failed"
    return "worked" if _WORKED.search(text) else None


def lessons_in(remark: str) -> list[str]:
    """Returns the lasting preferences that a remark hints at, such as "shorter": the keys of `_REMARKS`."""
    return [kind for kind, cue in _CUES.items() if cue.search(remark)]
