"""The tool for questions about dates."""

from assistant.language import english
from assistant.tools.tool import Arguments, Request, Result, Tool, Unsuitable, schema


def _run(request: Request, arguments: Arguments) -> Result:
    question = arguments["question"]
    reworded = english.date_answer(question, request.now) if question != request.message.text else None
    if answer := reworded or request.date_answer:
        return Result(answer.text)
    raise Unsuitable


CALENDAR = Tool(
    name="date",
    title="Worked out a date",
    schema=schema(
        "date_calculator",
        "Today's date or time, days until, since or between dates, a date's weekday, a date plus or minus some time.",
        "question",
    ),
    run=_run,
)
