"""Small automatic changes to a function's source, each of which a question should reject."""

import ast

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
}
METHODS = {
    "sum": "mean",
    "mean": "sum",
    "min": "max",
    "max": "min",
    "argmin": "argmax",
    "argmax": "argmin",
    "any": "all",
    "std": "var",
    "nansum": "sum",
}


def mutants(source):
    """Each changed line, or "dropped: line", with the whole changed source."""
    tree = ast.parse(source)
    original = ast.unparse(tree).splitlines()
    for parent in list(ast.walk(tree)):
        for field, child in ast.iter_fields(parent):
            siblings = child if isinstance(child, list) else [child]
            for i, node in enumerate(siblings):
                for other in _replacements(node):
                    changed = [*siblings[:i], other, *siblings[i + 1 :]]
                    setattr(parent, field, changed if siblings is child else other)
                    text = ast.unparse(ast.fix_missing_locations(tree))
                    setattr(parent, field, child)
                    yield _difference(original, text.splitlines()), text


def _difference(before, after):
    old, new = next(pair for pair in zip(before, after, strict=False) if len(set(pair)) > 1)
    return f"dropped: {old.strip()}" if new.strip() == "pass" else new.strip()


def _replacements(node):
    yield from (operator() for operator in OPERATORS.get(type(node), []))
    match node:
        case ast.Constant(bool() as value):
            yield ast.Constant(not value)
        case ast.Constant(int() | float() as value):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Attribute(value, name, context) if name in METHODS:
            yield ast.Attribute(value, METHODS[name], context)
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.BinOp(left, _, right):
            yield from (left, right)
        case ast.IfExp(_, first, second):
            yield from (first, second)
        case ast.If(_, body, otherwise):
            yield ast.If(ast.Constant(True), body, otherwise)
        case ast.Call(ast.Attribute(value, "copy")):
            yield value
        case ast.Assign() | ast.AugAssign() | ast.Break() | ast.Expr(ast.Call()):
            yield ast.Pass()
