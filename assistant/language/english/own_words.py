"""Separates what the user says about their life from what they quote, paste or only suppose."""

import re

from assistant.language.sentences import sentences
from assistant.language.text import LONG_MESSAGE, Span, overlaps, pattern

_OPENING = 700

_BLOCK = re.compile(r"```[\s\S]*?(?:```|\Z)|\"\"\"[\s\S]*?(?:\"\"\"|\Z)|^[ \t]*>.*$", re.MULTILINE)
_QUOTE = re.compile(r"\"[^\"]+\"|[“„][^“”]+[”“]|«[^»]+»|「[^」]+」|(?<![\w])['‘](?:[^'‘’\n]|\w['’]\w)+['’](?!\w)")
_SPEECH = pattern(r"\b(?:i|my|me|we|you|ich|je|yo)\b|我|(?:\S+\s+){7}")
_TEXT_TASK = (
    r"(?:translat\w+|re-?writ\w+|re-?phras\w+|re-?word|paraphras\w+|proof-?read\w*|summari[sz]\w+|spell-?check|shorten"
    r"|polish|edit|correct|fix|improve|check|review|critique|analy[sz]e|classify|continue|complete|convert|extract"
    r"|simplify|rate|grade|solve|reply to|respond to|answer|übersetz\w+|korrigier\w+|tradu[a-zç]+|corrig\w+|vertaal"
    r"|переведи\w*)"
)
_TEXT_NOUN = (
    r"(?:text|sentences?|paragraphs?|passage|e-?mails?|letter|messages?|essay|draft|story|poem|lyrics|article|post|bio"
    r"|review|tweet|quote|transcript|excerpt|dialogue|conversation|line|note|comment|problem|riddle|puzzle|scene)"
)
_INTRODUCES_TEXT = pattern(
    rf"(?<!\bI )\b{_TEXT_TASK}\b[^:\n]{{0,80}}:(?!\d)"
    rf"|(?<!\bI )\b{_TEXT_TASK} (?:this|these|my {_TEXT_NOUN})\b"
    rf"|\b{_TEXT_NOUN}\b[^:\n]{{0,60}}:(?!\d)|\bthe following\b|\b{_TEXT_NOUN} below\b|^given (?:an?|the|some)\b"
    rf"|\b(?:here(?:['’]s| is| are)|below is|this is) (?:[\w'’]+ ){{1,3}}{_TEXT_NOUN}\b"
    r"|\b(?:wr[io]tes?|says?|said|reads?|sent|texted|posted|asked|replied|forwarded|received|schrieb|schreibt)\b"
    r"[^:\n]{0,40}:(?!\d)|\bsent me this\b|\bhow (?:do|would|can) (?:you|i) say\b|翻译|翻訳"
    r"|\b(?:in|into|to) (?:english|german|french|spanish|italian|portuguese|dutch|chinese|japanese)[^:\n]{0,10}:"
    r"|^(?:dear \w+|(?:from|to|subject|sent|input|example|context):|-+ ?(?:forwarded|original))"
    r"|^(?:hi|hello|hey) (?:team|all|everyone|\w+,$)"
)
# After a line such as "Classify the sentence.", the next line is pasted text, even with no colon.
_NAMES_MATERIAL = pattern(
    rf"\b(?:the|this|these|that|an?) (?:\w+ ){{0,2}}(?:{_TEXT_NOUN}|statement|list|data|information|paper|document)\b"
    r"|\b(?:given|provided|output)\b"
)
_PRETENDS = pattern(
    r"^\W*(?:(?:now|please|let['’]?s|just|ok|so)\W+)*(?:pretend|imagine|suppose|assume|picture|say (?:that )?I)\b"
    r"|\blet['’]?s (?:say|play|pretend)\b"
    r"|\b(?:role-?play\w*|hypothetical\w*|for the sake of argument|act as|the role of"
    r"|in (?:this|my|the) (?:story|novel|game|scenario|dream|campaign)|my character|stell dir vor|imagina)\b|假设|假如"
)
_POINTS_BACK = pattern(
    r"^\W*(?:(?:please|now|can you|could you)\W+)*(?:translate|re-?write|re-?phrase|proof-?read|summari[sz]e|correct)"
    r" (?:that|it|the above|this\b[^:]*$)|^\W*(?:just kidding|only joking|jk)\b"
)
_OPENS_A_REMINDER = pattern(r"(?:(?:please|can you|could you)[ ,]+)*(?:remind me|set a reminder)\b")
_ABBREVIATED_TIME = pattern(r"\b(?:[ap]\.m|jan|feb|mar|apr|aug|sept?|oct|nov|dec|mins?|hrs?)\. $")
_OF_ME = pattern(r"\b(?:I|my|about me|remember)\b")
_SUPPOSES = pattern(
    r"^\W*(?:(?:but|and|so|well|even|what)\W+)*(?:if|unless|were I|had I|wenn|si|se|als ik|если|如果)\b"
    r"|\bif (?:i|we) (?:were|was|had|could|won|lived|ever|did|didn['’]t)\b|\bI wish\b|\bI dream(?:t|ed)\b"
    r"|\b(?:wäre|hätte|würde)\b|\bin (?:another|an ideal) (?:life|world)\b"
)
_ABOUT_ME = pattern(
    r"\b(?:remember|note to self|about (?:me|myself)|(?:make|take) a note|your (?:memory|notes|records?)"
    r"|you (?:have|know)|never told|for the record|correction|side note|quick note)\b|^note:"
)


def request_sentences(text: str) -> list[Span]:
    """Like `own_sentences`, but keeps an opening request that introduces a text: "Remind me to reply to this: …"."""
    first = sentences(text)[:1]
    opens_with_one = _OPENS_A_REMINDER.match(text)
    spans: list[Span] = []
    for start, stop in sorted({*own_sentences(text), *(first if opens_with_one else [])}):
        runs_on = spans and start == spans[-1][1] + 1 and _ABBREVIATED_TIME.search(text, spans[-1][0], start)
        spans.append((spans.pop()[0] if runs_on and not text[start].isupper() else start, stop))
    return spans


def own_sentences(text: str) -> list[Span]:
    if len(text) > LONG_MESSAGE:
        text = text[:_OPENING].rpartition(".")[0].partition("\n\n")[0]
    foreign = [match.span() for match in _BLOCK.finditer(text)]
    foreign += [match.span() for match in _QUOTE.finditer(text) if _SPEECH.search(match[0])]
    own: list[Span] = []
    spans = sentences(text)
    for start, stop in spans:
        sentence = text[start:stop]
        if _POINTS_BACK.search(sentence) and (start, stop) == spans[-1]:
            return []
        if _PRETENDS.search(sentence) or (_INTRODUCES_TEXT.search(sentence) and not _ABOUT_ME.search(sentence)):
            break
        if not overlaps((start, stop), foreign) and not _SUPPOSES.search(sentence):
            own.append((start, stop))
        line = text[text.rfind("\n", 0, start) + 1 : stop]
        if text[stop:].lstrip(" ").startswith("\n") and _NAMES_MATERIAL.search(line) and not _OF_ME.search(line):
            break
    return own
