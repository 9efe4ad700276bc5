"""What a function's code does, without its file, its lines, its comments or its docstring."""

import dis
import inspect
from bisect import bisect_left
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

# These vary with the layout of lines, and with whether a script or a notebook's cell was compiled.
_IGNORED = {"NOP", "PUSH_NULL", "EXTENDED_ARG"}
_SAME_AS = {"LOAD_METHOD": "LOAD_ATTR"}
_FLAGS = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS | inspect.CO_GENERATOR | inspect.CO_COROUTINE
_JUMPS = {*dis.hasjrel, *dis.hasjabs}
_NAMED = {*dis.hasname, *dis.haslocal, *dis.hasfree}


class Import(NamedTuple):
    """An import statement."""

    name: str
    members: tuple[str, ...] | None
    level: int  # its leading dots


def behaviour(code: CodeType) -> tuple[Any, ...]:
    """Return a code's parameters, its instructions with their constants, and its handlers."""
    instructions = _instructions(code)
    offsets = [each.offset for each in instructions]

    def argument(instruction: dis.Instruction) -> Any:
        if instruction.opcode in dis.hasconst:
            return code.co_consts[instruction.arg or 0]
        if instruction.opcode in _JUMPS:
            return bisect_left(offsets, instruction.argval)
        return instruction.argval if instruction.opcode in _NAMED else instruction.arg

    steps = [(_SAME_AS.get(each.opname, each.opname), argument(each)) for each in instructions]
    handlers = [
        [bisect_left(offsets, offset) for offset in (entry.start, entry.end, entry.target)]
        for entry in dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
    ]
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
    return counts, code.co_flags & _FLAGS, code.co_varnames, code.co_freevars, steps, handlers


def global_names(code: CodeType) -> list[str]:
    """Return the global names that a code reads, or that any code within it does."""
    instructions = [each for part in _with_nested(code) for each in _instructions(part)]
    reads = ("LOAD_GLOBAL", "LOAD_NAME")
    return sorted({each.argval for each in instructions if each.opname in reads})


def imports(code: CodeType) -> Iterator[Import]:
    """Yield the import statements of a code, and of any code within it."""
    for instructions in map(_instructions, _with_nested(code)):
        for place, instruction in enumerate(instructions):
            if instruction.opname == "IMPORT_NAME":
                level, members = instructions[place - 2 : place]
                yield Import(instruction.argval, members.argval, level.argval)


def _instructions(code: CodeType) -> list[dis.Instruction]:
    return [each for each in dis.get_instructions(code) if each.opname not in _IGNORED]


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)
