"""A calculator on exact fractions. It walks a parse tree, and never runs anything."""

import ast
import math
import operator
from decimal import Decimal, localcontext
from fractions import Fraction

from assistant.errors import InputError

_MAX_LENGTH = 300
_MAX_BITS = 4000
_DIGITS = 12
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
}
_TOO_LARGE = "That number is too large for me to write out."


class NotArithmetic(InputError):
    def __init__(self) -> None:
        super().__init__("That is not a sum that I can read.")


def calculate(expression: str) -> str:
    """The expression and its result, with "≈" where the decimal does not end."""
    evaluator = _Evaluator(expression)
    try:
        value = evaluator.value(parse(expression))
    except ZeroDivisionError as error:
        raise InputError("That divides by zero, so it has no answer.") from error
    shown = expression.replace("**", "^").replace("*", "×")
    with localcontext(prec=2 * _MAX_BITS):
        decimal = Decimal(value.numerator) / value.denominator
        if evaluator.exact and decimal == value and -int(decimal.as_tuple().exponent) <= 40:
            return f"{shown} = {decimal:f}"
    with localcontext(prec=_DIGITS + len(str(int(abs(value))))):
        rounded = f"≈ {(+decimal).normalize():f}"
    return (
        f"{shown} = {value} {rounded}"
        if evaluator.exact and value.denominator < 10**6 and str(value) != shown.replace(" ", "")
        else f"{shown} {rounded}"
    )


def parse(expression: str) -> ast.expr:
    if len(expression) > _MAX_LENGTH:
        raise NotArithmetic
    try:
        tree = ast.parse(expression, mode="eval").body
    except (SyntaxError, ValueError, MemoryError) as error:
        raise NotArithmetic from error
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id not in ("sqrt", "cbrt", "factorial"):
            raise NotArithmetic
        if isinstance(node, ast.expr) and not isinstance(
            node, ast.BinOp | ast.UnaryOp | ast.Call | ast.Name | ast.Constant
        ):
            raise NotArithmetic
    return tree


class _Evaluator:
    def __init__(self, source: str) -> None:
        self._source = source
        self.exact = True

    def value(self, node: ast.expr) -> Fraction:
        result = self._value(node)
        if max(result.numerator.bit_length(), result.denominator.bit_length()) > _MAX_BITS:
            raise InputError(_TOO_LARGE)
        return result

    def _value(self, node: ast.expr) -> Fraction:
        match node:
            case ast.Constant() if (
                (written := ast.get_source_segment(self._source, node) or "").replace(".", "").isdigit()
            ):
                return Fraction(written)  # From its digits: the float has already lost some.
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return -self.value(operand) if isinstance(sign, ast.USub) else self.value(operand)
            case ast.BinOp(left, ast.Pow(), right):
                return self._power(self.value(left), self.value(right))
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](self.value(left), self.value(right))
            case ast.Call(ast.Name("sqrt" | "cbrt" as name), [argument], []):
                return self._power(self.value(argument), Fraction(1, 2 if name == "sqrt" else 3))
            case ast.Call(ast.Name("factorial"), [argument], []) if (
                count := self.value(argument)
            ).denominator == 1 and count >= 0:
                if count > 500:
                    raise InputError(_TOO_LARGE)
                return Fraction(math.factorial(int(count)))
        raise NotArithmetic

    def _power(self, base: Fraction, exponent: Fraction) -> Fraction:
        if abs(exponent) * math.log2(max(abs(base.numerator), base.denominator)) > _MAX_BITS or abs(exponent) > 10**6:
            raise InputError(_TOO_LARGE)
        if exponent.denominator == 1:
            return base ** int(exponent)
        if base < 0:
            if exponent.denominator % 2 == 0:
                raise InputError("That root of a negative number is not a real number.")
            return self._power(-base, exponent) * (-1) ** (exponent.numerator % 2)
        if base == 0:
            return base**exponent.numerator
        with localcontext(prec=60):
            root = Fraction(
                (Decimal(base.numerator) / base.denominator) ** (Decimal(exponent.numerator) / exponent.denominator)
            )
        tidy = root.limit_denominator(10**9)
        if exponent.denominator <= 12 and tidy**exponent.denominator == base**exponent.numerator:
            return tidy
        self.exact = False
        return root
