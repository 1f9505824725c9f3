"""Random kernels. Each is also plain NumPy, which is what it is compared with."""

import random

HEADER = """
import math
import numpy as np
from workbench import kernels as wk

vec, mat = wk.vector(3, wk.f64), wk.matrix(3, 3, wk.f64)


def bend(v, s):
    if s > 0.3:
        return v * np.sqrt(s)
    return np.sin(v) - s


def program(
    a: wk.Field[wk.f64], x: wk.Field[vec], m: wk.Field[mat], k: wk.Field[wk.i32], w: wk.f64,
    out: wk.Field[vec], bins: wk.Field[wk.f64],
) -> wk.f64:
    n = len(a)
    total = 0.0
"""


class Writer:
    """With `jumps`, it also writes what cannot be differentiated."""

    def __init__(self, seed, *, jumps):
        self.random = random.Random(seed)
        self.jumps = jumps
        self.names = {"S": ["w"], "V": [], "M": [], "I": []}
        self.lines = []
        self.count = 0

    FORMS = {  # noqa: RUF012
        "I": ["(<I> + 1) % n", "int(k[<I>])", "n - 1 - <I>", "(3 * <I> + <I>) % n", "<I> // 2"],
        "S": [
            *("(<S> + <S>)", "(<S> - <S>)", "(<S> * <S>)", "<S> / (1.5 + <S> ** 2)", "(-<S>)"),
            *("math.sin(<S>)", "np.exp(-abs(<S>))", "math.log(2 + <S> ** 2)", "max(<S>, 0.25)"),
            *("(<S> if <C> else <S>)", "np.dot(<V>, <V>)", "np.linalg.norm(<V> + 3)", "<V>[1]"),
            *("<V>[<I> % 3]", "<M>[<I> % 3, 2]", "np.trace(<M>)", "np.linalg.det(<M>)"),
            *(
                "<V>.sum()",
                "math.atan2(<S>, 2 + <S> ** 2)",
                "(1 + <S> ** 2) ** -1.5",
                "(<I> * 0.1)",
            ),
        ],
        "V": [
            *("(<V> + <V>)", "(<V> * <S>)", "(<V> * <V>)", "(<M> @ <V>)", "(<V> @ <M>)"),
            *("np.cross(<V>, <V>)", "vec(<S>, 0.5, <S>)", "<M>[<I> % 3]", "<M>[:, 1]"),
            *("bend(<V>, <S>)", "np.cos(<V>)", "<V>[::-1]", "np.where(<V> > 0.1, <V>, <V>)"),
        ],
        "M": [
            *("(<M> + <M>)", "(<M> @ <M>)", "<M>.T", "(<M> * <S>)", "np.outer(<V>, <V>)"),
            *(
                "np.linalg.inv(np.tanh(<M>) + 4 * np.eye(3))",
                "(<M> @ np.eye(3))",
                "(<M>.T @ <M>.T).T",
            ),
        ],
        "C": [
            "<S> > 0.137",
            "<I> % 3 == 1",
            "(<C> and <C>)",
            "(<C> or <C>)",
            "(not <C>)",
            "<I> != <I>",
        ],
    }
    LEAVES = {"S": "a[<I>]", "V": "x[<I>]", "M": "m[<I>]", "C": "a[<I>] > 0"}  # noqa: RUF012

    def fill(self, text, depth=2):
        head, found, rest = text.partition("<")
        if not found:
            return text
        if rest[1:2] != ">":
            return head + found + self.fill(rest, depth)
        return head + self.expression(rest[0], depth) + self.fill(rest[2:], depth)

    def expression(self, kind, depth):
        choice = self.random
        if depth > 0 and choice.random() < (0.3 if kind == "I" else 0.75):
            text = self.fill(choice.choice(self.FORMS[kind]), depth - 1)
            return f"({text})" if kind in "IC" else text
        known = self.names.get(kind)
        if kind == "I" or (known and choice.random() < 0.6):
            return choice.choice(known)
        return f"({self.fill(self.LEAVES[kind], 0)})"

    def line(self, level, text):
        self.lines.append("    " * level + self.fill(text))

    def fresh(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def block(self, level, index=None, opening=None):
        outside = {kind: list(names) for kind, names in self.names.items()}
        self.names["I"] += [index] * bool(index)
        if opening:
            self.line(level, opening)
        for _ in range(self.random.randint(1, 3) + (level == 2) * 2):
            self.statement(level)
        if level == 2:
            self.line(level, "total += np.tanh(<S> + <V>.sum() + <M>[0, 1])")
            self.line(level, "out[i] = <V>")
        self.names = outside

    def statement(self, level):
        """Values pass through tanh, so that rounding is not blown up."""
        choice = self.random
        kind = choice.choice("SSVM")
        own = [name for name in self.names[kind] if name != "w"]
        actions = ["new", "total", "bins", *["change"] * 3 * bool(own)]
        actions += ["if", "if", "for", "for", *["while"] * self.jumps] * (level < 4)
        actions += ["jump"] * (self.jumps and level > 2)
        match choice.choice(actions if level > 2 or own else ["new"]):
            case "new":
                self.line(level, f"{(name := self.fresh(kind.lower()))} = np.tanh(<{kind}>)")
                self.names[kind].append(name)
            case "change":
                name = choice.choice(own)
                forms = [
                    f"{name} = np.tanh({name} * <S> + <{kind}>)",
                    f"{name} = {name} + 0.1 * np.tanh(<{kind}>)",
                ]
                forms += [f"{name}[<I> % 3] = np.tanh(<S>)", f"{name}[1] += 0.1 * np.tanh(<S>)"] * (
                    kind != "S"
                )
                self.line(level, choice.choice(forms))
            case "total":
                self.line(
                    level, choice.choice(["total += np.tanh(<S>)", "total -= 0.5 * np.tanh(<S>)"])
                )
            case "bins":
                self.line(level, "bins[<I> % len(bins)] += np.tanh(<S>)")
            case "if":
                self.line(level, "if <C>:")
                self.block(level + 1)
                if choice.random() < 0.5:
                    self.line(level, "else:")
                    self.block(level + 1)
            case "for":
                span = choice.choice(
                    ["3", "6", "<I> % 7", "<I>, n, 5", "min(<I>, 6), -1, -2", "n % 5"]
                )
                self.line(level, f"for {(index := self.fresh('j'))} in range({span}):")
                self.block(level + 1, index)
            case "while":
                self.line(level, f"{(index := self.fresh('j'))} = <I> % 6")
                self.line(level, f"while {index} > 0:")
                self.block(level + 1, index, f"{index} -= 1")
            case "jump":
                self.line(level, "if <C>:")
                self.line(level + 1, choice.choice(["break", "continue", "continue"]))

    def program(self):
        self.line(1, "for i in range(n):")
        self.block(2, "i")
        self.line(1, "for i in range(len(bins)):")
        self.line(2, "total += math.sin(bins[i]) * out[i][0] * w + a[i] * x[i][1] * m[i][2, 0]")
        return HEADER + "\n".join([*self.lines, "    return total", ""])


def random_program(seed, *, jumps):
    return Writer(seed, jumps=jumps).program()
