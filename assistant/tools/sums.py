"""Turns a sum asked in words into an expression."""

import ast
import re

from assistant.text.dates import NUMBER_WORDS
from assistant.tools.arithmetic import NotArithmetic, parse

_TENS = {word: 10 * n for n, word in enumerate(("thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"), 3)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "grand": 1000, "billion": 10**9}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_WORD = rf"(?:{'|'.join([*NUMBER_WORDS, *_TENS, *_SCALES])})\b"
_SPELLED = re.compile(rf"\b(?:\d+ (?={'|'.join(_SCALES)}))?{_WORD}(?:(?:[ -]|(?<=hundred) and ){_WORD})*")
_N = r"(-?\d+(?:\.\d+)?|\([^()]*\))"
_PER_CENT = rf"{_N} ?%"
_ANY = r"[a-z' ,.?]{0,50}?"
# Each rewrites a phrase; the order matters.
_PHRASES = [
    (
        rf"(?:add )?(?:an? )?{_PER_CENT} (?:(?:vat|tax|tip|service|markup|interest) )?(?:added )?(?:to|onto"
        rf"|on top of) (?:an? )?{_N}",
        r"\2 * (1 + \1/100)",
    ),
    (
        rf"(?:increase|raise) {_N} by {_PER_CENT}|{_N} (?:plus|\+|increased by|with) (?:an? )?{_PER_CENT}",
        r"\1\3 * (1 + \2\4/100)",
    ),
    (
        rf"(?:decrease|reduce|discount) {_N} by {_PER_CENT}|{_N} (?:minus|- |less|reduced by) ?{_PER_CENT}",
        r"\1\3 * (1 - \2\4/100)",
    ),
    (rf"(?:take |knock )?{_PER_CENT} (?:discount )?off (?:of |an? )?{_N}", r"\2 * (1 - \1/100)"),
    (rf"{_N}{_ANY}with (?:an? )?{_PER_CENT} (?:off|discount)", r"\1 * (1 - \2/100)"),
    (rf"{_PER_CENT}(?: tip| tax| vat| interest)? (?:of|on|for) (?:an? )?{_N}", r"\1/100 * \2"),
    (rf"what (?:%|percentage) of {_N} is {_N}", r"100 * \2 / \1"),
    (
        rf"{_N} (?:is what|as an?) (?:%|percentage) of {_N}|{_N} out of {_N} as an? (?:%|percentage)",
        r"100 * \1\3 / \2\4",
    ),
    (
        rf"(?:split|divide|share|splitting){_ANY}{_N}{_ANY}(?:between|among|amongst|by|into|across) (?:the )?{_N}",
        r"\1 / \2",
    ),
    (rf"(?:split|divide|share){_ANY}{_N}{_ANY}{_N} ways", r"\1 / \2"),
    (rf"{_N}{_ANY}(?:split|shared|divided)(?: evenly| equally)?(?: between| among| by| across)? {_N}", r"\1 / \2"),
    (rf"^.*?{_N} (?:of us|people|friends){_ANY}{_N}.*\b(?:each|share|per person)\b.*", r"\2 / \1"),
    (rf"^.*?{_N}{_ANY}{_N} (?:of us|people|friends).*\b(?:each|share|per person)\b.*", r"\1 / \2"),
    (rf"(?:subtract|take) {_N} (?:away )?from {_N}", r"\2 - \1"),
    (rf"(?:difference|gap) between {_N} and {_N}", r"\1 - \2"),
    (rf"(?:multiply|product of) {_N} (?:by|and|with) {_N}", r"\1 * \2"),
    (rf"remainder{_ANY}{_N} (?:is )?(?:divided by|/) {_N}", r"\1 % \2"),
    (rf"(?:square root of|sqrt(?: of)?|√) ?{_N}", r"sqrt(\1)"),
    (rf"cube root of {_N}", r"cbrt(\1)"),
    (rf"{_N}(?: factorial|!(?=[ ?]|$)(?<=\d!))|factorial of {_N}", r"factorial(\1\2)"),
    (rf"(?:halve|half) {_N}", r"\1 / 2"),
    (rf"raise {_N} to", r"\1 to"),
    (rf"how many times does {_N} go into {_N}", r"\2 / \1"),
    (rf"{_N} [a-z ]{{0,20}}(?:at|for) {_N}(?: [a-z]+)? (?:each|apiece|a (?:head|piece|person))", r"\1 * \2"),
    (rf"{_N} out of {_N}{_ANY}(?:%|percentage)", r"100 * \1 / \2"),
    (rf"{_N} as a decimal", r"\1"),
    (rf"(?:double|twice) {_N}", r"2 * \1"),
    (rf"triple {_N}", r"3 * \1"),
    (rf"square(?: of)? {_N}|{_N} squared", r"\1\2 ** 2"),
    (r" cubed\b", " ** 3"),
    (r" ?(?:(?:raised )?to the(?: power(?: of)?)? (?=\d)|\^ ?)(\d+)(?:st|nd|rd|th)?(?: power)?|\^", r" ** \1"),
    (r" (?:plus|added to) ", " + "),
    (r" (?:minus|less|take away) |−", " - "),
    (r" (?:times|multiplied by|lots of) |(?<=[\d)]) ?[x×·] ?(?=[\d(])", " * "),
    (r" (?:divided by|over) | ?÷ ?", " / "),
    (r" mod(?:ulo)? ", " % "),
    (r"\b(?:negative|minus) (?=\d)", "-"),
]
# {0} and {1} are the numbers as they come; {2} is the larger, and {3} the smaller.
_OPERATIONS = [
    (r"\d%.*\b(?:off|discount|sale|less|reduc)|\b(?:off|discount|sale|less|reduc).*\d%", "{2} * (1 - {3}/100)"),
    (
        r"\d%.*\b(?:total|includ|added|on top|increase|raise|rise)|\b(?:add|plus|with|increase).*\d%",
        "{2} * (1 + {3}/100)",
    ),
    (r"\d%.*\b(?:tip|vat|tax|commission)|\b(?:tip|vat|tax|commission).*\d%", "{3}/100 * {2}"),
    (
        r"^[^%]*\b(?:split|shar(?:e|ed|ing)|divid\w+|(?:each|per) (?:person|of us)|each (?:pay|owe|get)"
        r"|(?:pay|owe|get) each)\b[^%]*$",
        "{2} / {3}",
    ),
    (
        r"^[^%]*(?:\b(?:multipl\w+|area|apiece|in each)\b|\d[a-z ]{0,10} (?:each|(?:an?|per) (?:hour|day|week"
        r"|month|night|head))\b.*\d[a-z ]* (?:hours|days|weeks|months|nights)|\d [a-z]+ at \d)[^%]*$",
        "{0} * {1}",
    ),
    (r"^[^%]*\b(?:what['’]?s left|how (?:much|many) (?:is |are )?left)\b[^%]*$", "{2} - {3}"),
    (r"\d and \d[\d.]* (?:together|combined|added|make)", "{0} + {1}"),
]
_LIST = re.compile(
    r"\b(add(?: up| together| these(?: up)?)?|tot(?: these)? up|sum(?: up| of)?|total(?: of| up)?|(?:average"
    r"|mean)(?: of)?)[a-z ]{0,20}?:? ((?:-?[\d.]+(?:,? and |,? to |, ?| )?){2,})"
)
_ASKS = re.compile(
    r"(?i)\b(?:what|whats|how much|how many|calculat\w*|comput\w*|work out|total|equals?|sums?|maths?|crunch"
    r"|result)\b|[=?]"
)
_WANTS_MORE = re.compile(
    r"(?i)\b(?:why|explain|write|code|prove|mean(?! of)|how (?:do|does|to)|steps?|translate|python)\b"
)
_EXPRESSION = re.compile(r"(?:sqrt|cbrt|factorial|[\d(.-])(?:sqrt|cbrt|factorial|[-+*/%().\d ])*")
_FILLER = frozenset(
    """what whats s is it the a an of calculate compute work out how much many do does you get can could please pls tell
    me give i need to know equal equals answer result quick quickly question maths math sum for solve evaluate find
    hey hi ok so and thanks exactly that be would will make makes come comes up this bill dinner tab check total people
    ways us each person per friends evenly equally share pay pays my in dollars euros pounds quid bucks vat tax tip
    value if we add again just help with figure""".split()  # noqa: SIM905
)


def expression_in(request: str) -> str | None:
    """None unless the request is a sum and little else."""
    if len(request) > 250 or re.search(r"\d{4}-\d\d-\d\d|\d+/\d+/\d{2,4}|\b\d{3}-\d{3,4}\b|\d:\d", request):
        return None
    text = re.sub(r"(?<=\d),(?=\d{3}\b)|[$€£]|\bquick one\b", "", request.lower())
    text = _SPELLED.sub(
        lambda match: str(_number(match[0])), re.sub(r" ?per ?cent\b", "%", text).replace("what%", "what %")
    )
    text = re.sub(
        rf"\b(?:(\d+) |an? )?({'|'.join(_PARTS)})s? of ", lambda match: f"{match[1] or 1}/{_PARTS[match[2]]} * ", text
    )
    plain, text = text, _LIST.sub(_listed, text)
    for pattern, replacement in _PHRASES:
        text = re.sub(pattern, replacement, text)
    return _written_out(request, text) or _two_numbers(request, plain)


def _two_numbers(request: str, text: str) -> str | None:
    """Everyday wording, where one cue says what to do with the only two numbers."""
    numbers = re.findall(r"\d+(?:\.\d+)?", text)
    if len(numbers) != 2 or len(text.split()) > 22 or not _ASKS.search(request) or _WANTS_MORE.search(request):
        return None
    templates = [template for cue, template in _OPERATIONS if re.search(cue, text)]
    return templates[0].format(*numbers, *sorted(numbers, key=float, reverse=True)) if templates else None


def _written_out(request: str, text: str) -> str | None:
    found = max(_EXPRESSION.finditer(text), key=lambda match: len(match[0].strip()), default=None)
    if not found:
        return None
    rest = re.findall(r"[^\W_]+", f"{text[: found.start()]} {text[found.end() :]}")
    # Other words may stand around it only if the sum is plainly asked for, and is no score, range or "24/7".
    plainly_asked = (
        _ASKS.search(request)
        and re.search(r"[*+(]| [-/] ", found[0])
        and not _WANTS_MORE.search(request)
        and len(rest) <= 12
    )
    if any(word.isdigit() for word in rest) or not (plainly_asked or _FILLER.issuperset(rest)):
        return None
    expression = " ".join(found[0].strip(" .").split())
    try:
        return expression if isinstance(parse(expression), ast.BinOp | ast.Call) else None
    except NotArithmetic:
        return None


def _listed(match: re.Match[str]) -> str:
    terms = re.findall(r"-?\d+(?:\.\d+)?", match[2])
    if len(terms) < 2:
        return match[0]
    total = " + ".join(terms)
    return f"({total}) / {len(terms)} " if match[1].startswith(("average", "mean")) else f"{total} "


def _number(spelled: str) -> int:
    total = group = 0
    for word in re.findall(r"\w+", spelled.replace(" and ", " ")):
        if word not in _SCALES:
            group += int(word) if word.isdigit() else (NUMBER_WORDS | _TENS)[word]
        elif _SCALES[word] < 1000:
            group = (group or 1) * _SCALES[word]
        else:
            total, group = total + (group or 1) * _SCALES[word], 0
    return total + group
