"""Fuzz one reader with atheris, guided by coverage. Linux or macOS, after `pip install atheris`.

    python -m benchmarks.fuzz transcript|payload|rules|vault [-max_total_time=60] [-seed=1]

Other options are libFuzzer's. An input that fails is saved in the current folder as `crash-…`;
give that file's name to run it again.
"""

import os
import sys
import tempfile
from pathlib import Path
from random import Random

import atheris

_LIMITS = ("-max_total_time=60", "-timeout=20", "-rss_limit_mb=1024", "-max_len=16384")


def main(name="", *options):
    with atheris.instrument_imports(include=["tideover"]):
        from benchmarks.fuzz.mutating import mutated
        from benchmarks.fuzz.targets import TARGETS

        if name not in TARGETS:
            sys.exit(__doc__)
        scratch = Path(tempfile.mkdtemp(prefix="tideover-fuzz-"))  # libFuzzer never returns
        os.environ |= {"HOME": str(scratch), "TIDEOVER_HOME": str(scratch / "home")}
        target, corpus = TARGETS[name](scratch), scratch / "corpus"
        corpus.mkdir()
        for number, seed in enumerate(target.seeds):
            (corpus / str(number)).write_bytes(seed)
            target.feed(seed)

    def feed(data):
        target.feed(data, store_one_in=40)

    def mutate(data, most, seed):
        return atheris.Mutate(data, most) if seed % 3 == 0 else mutated(data, Random(seed))[:most]

    inputs = [] if any(not option.startswith("-") for option in options) else [str(corpus)]
    atheris.Setup([__package__, *_LIMITS, *options, *inputs], feed, custom_mutator=mutate)
    atheris.Fuzz()


main(*sys.argv[1:])
