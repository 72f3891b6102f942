"""The vector code assumes no processor: it runs on the plainest of this kind, and compiles to ARM's vectors."""

import json
import os
import subprocess
import sys

import numpy as np

SCORE = """
import numpy as np, wordkin as wk
from wordkin.measures.engine import dots, search

random, words = np.random.default_rng(0), np.arange(40, dtype=np.int32)
space = wk.Space.from_counts(random.poisson(2, (40, 50)), map(str, words), map(str, range(50)))
formula = space.using(measure="jsd").method.engine(1)
blend = dots.DotSum([dots.ByteDots(random.integers(-128, 128, (40, 9), np.int8), np.ones(40))])
scores = [search.score_matrix(engine, words, words, 1).tolist() for engine in (formula, blend)]
"""
FOR_ARM = """
import json, llvmlite.binding as llvm

llvm.initialize_all_targets(), llvm.initialize_all_asmprinters()
arm = llvm.Target.from_triple("aarch64-unknown-linux-gnu").create_target_machine(opt=2)

def assembly(kernel):
    module = llvm.parse_assembly(kernel.inspect_llvm(kernel.signatures[0]))
    module.triple, module.data_layout = arm.triple, str(arm.target_data)
    return arm.emit_assembly(module)

print(json.dumps([scores, assembly(formula._kernels.score_tile), assembly(dots._add_bytes)]))
"""


def test_a_plain_processor_and_arm(tmp_path):
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", SCORE + FOR_ARM], env=os.environ | plain, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    scores, formula, blend = json.loads(done.stdout)
    exec(SCORE, here := {})
    np.testing.assert_allclose(scores, here["scores"], rtol=1e-12, atol=1e-13)
    assert "fmla\tv" in formula
    assert "smull\tv" in blend
