"""Parses arithmetic on columns. Model files carry it, so it becomes a tree of our own and is never run as code."""

import ast
import re
from functools import lru_cache
from typing import NamedTuple

LONGEST = 300  # characters
ARGUMENT_COUNTS = dict.fromkeys(("ln", "log10", "exp", "sqrt", "abs", "year", "month"), (1,)) | {
    "date": (2, 3),
    "row": (0,),
}
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
# Python never sees a name or a number, so that columns may be called yield or Sepal.Length.
TOKEN = (
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<function>[^\W\d]\w*(?=\s*\())|"
    r"(?P<column>`[^`]+`|\$[1-9][0-9]*|[^\W\d][\w.]*)|(?P<sign>[-+*/^(),\s])|(?s:.)"
)


class Node(NamedTuple):
    operation: str  # a sign, a function, "number" or "column"
    operands: tuple["Node", ...] = ()
    text: str = ""  # of a number, or a column's selector

    def nodes(self) -> list["Node"]:
        return [self, *(node for operand in self.operands for node in operand.nodes())]

    @property
    def selectors(self) -> list[str]:
        """Those of its columns, each once."""
        return list(dict.fromkeys(node.text for node in self.nodes() if node.operation == "column"))

    @property
    def counts_rows(self) -> bool:
        return any(node.operation == "row" for node in self.nodes())


class NotArithmetic(NamedTuple):
    reason: str = ""  # empty if it hardly looks like arithmetic


def _converted(tree: ast.expr, tokens: dict[str, Node]) -> Node:
    match tree:
        case ast.Name(id=token):
            return tokens[token]
        case ast.UnaryOp(op=ast.UAdd()):
            return _converted(tree.operand, tokens)
        case ast.UnaryOp(op=ast.USub()):
            return Node("-", (Node("number", text="0"), _converted(tree.operand, tokens)))
        case ast.BinOp() if type(tree.op) in OPERATORS:
            return Node(OPERATORS[type(tree.op)], (_converted(tree.left, tokens), _converted(tree.right, tokens)))
        case ast.Call(func=ast.Name(id=token), keywords=[]) if tokens[token].operation == "function":
            name = tokens[token].text.lower()
            if name not in ARGUMENT_COUNTS:
                raise ValueError(f"{name} is none of the functions {', '.join(ARGUMENT_COUNTS)}")
            if len(tree.args) not in ARGUMENT_COUNTS[name]:
                raise ValueError(f"{name} takes {' or '.join(map(str, ARGUMENT_COUNTS[name]))} values")
            return Node(name, tuple(_converted(argument, tokens) for argument in tree.args))
    raise SyntaxError


@lru_cache(maxsize=256)
def parse(text: str) -> Node | NotArithmetic:
    """A lone name or number is no arithmetic."""
    if not re.search(r"[-+*/^(]", text):
        return NotArithmetic()
    if len(text) > LONGEST:
        return NotArithmetic(f"it is over {LONGEST} characters long, the limit")
    tokens: dict[str, Node] = {}
    source = ""
    for token in re.finditer(TOKEN, text):
        if token.lastgroup in ("number", "function", "column"):
            tokens[placeholder := f"_{len(tokens)}"] = Node(str(token.lastgroup), text=token[0])
            source += f" {placeholder} "
        else:
            source += {"^": "**"}.get(token[0], token[0].strip() or " ") if token.lastgroup else "?"
    try:
        node = _converted(ast.parse(source.strip(), mode="eval").body, tokens)
    except SyntaxError:
        return NotArithmetic("put names with spaces or signs in backticks" if re.search(r"[*/^+]|\w\(", text) else "")
    except ValueError as error:
        return NotArithmetic(str(error))
    return node if node.operation != "column" and (node.selectors or node.counts_rows) else NotArithmetic()
