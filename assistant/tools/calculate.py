"""The tool for sums."""

import ast
import re

from assistant.language import english
from assistant.tools import arithmetic
from assistant.tools.tool import Arguments, Request, Result, Tool, Unsuitable, schema


def _run(request: Request, arguments: Arguments) -> Result:
    written = arguments["expression"]
    # Models also write "15% of 80", "2^10" and "$1,200 * 3".
    is_plain = _is_a_sum(written) and not re.search(r"\^|\d%", written)
    expression = written if is_plain else sum_in(written, is_a_sum=True)
    if not expression:
        raise Unsuitable
    try:
        text = arithmetic.calculate(expression)
    except arithmetic.NotArithmetic as error:
        raise Unsuitable from error
    return Result(text, figure=text.split()[-1])


def sum_in(request: str, *, is_a_sum: bool = False) -> str | None:
    """Returns the expression if the request is a sum and little else, or None. `is_a_sum` ignores the other words."""
    expression = english.expression_in(request, is_a_sum=is_a_sum)
    return expression if expression and _is_a_sum(expression) else None


def _is_a_sum(expression: str) -> bool:
    try:
        return isinstance(arithmetic.parse(expression), ast.BinOp | ast.Call)
    except arithmetic.NotArithmetic:
        return False


CALCULATE = Tool(
    name="calculate",
    title="Calculated",
    schema=schema("calculate", "Work out a sum that the user asks for.", "expression"),
    run=_run,
)
