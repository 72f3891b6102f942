"""Compiling a formula's kernels, once.

Numba caches machine code by source file. So each formula gets its own copy of `loops.py` in the user's
cache, whoever defined it and wherever, and even if wordkin is installed read-only. Where no copy can be
written, each process compiles the formula anew.
"""

import hashlib
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from types import ModuleType

from wordkin.errors import WordkinError
from wordkin.io.output import replacing
from wordkin.measures.formula import Node, unnamed
from wordkin.runtime.cache import cache_path, lasting_folder

_COMPILED_IN = ("loops.py", "lanes.py", "plan.py", "../formula.py")  # a change to one makes new copies
_loading = Lock()


@cache
def load_kernels(formula: Node) -> ModuleType:
    template, *others = ((Path(__file__).parent / name).read_text(encoding="utf-8") for name in _COMPILED_IN)
    line = f"from math import inf, nan\nPLAN = make_plan({unnamed(formula)!r})"
    source = re.sub(r"(?m)^PLAN = .*$", lambda _: line, template)
    name = f"wordkin_measure_{hashlib.sha256(''.join([source, *others]).encode()).hexdigest()[:20]}"
    with _loading:
        if name not in sys.modules:
            path = cache_path("kernels") / f"{name}.py"
            if lasting_folder("kernels") and not path.exists():
                with suppress(WordkinError, OSError), replacing(path) as scratch:  # the disk may be full
                    scratch.write_text(source, encoding="utf-8")
            module = ModuleType(name)
            module.__file__ = str(path)
            exec(compile(source, path, "exec"), vars(module))
            sys.modules[name] = module
        return sys.modules[name]
