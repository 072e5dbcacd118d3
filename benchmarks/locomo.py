"""Turn recall on LoCoMo, through `tideover ingest` and the API behind `search --history`.

    python -m benchmarks.locomo PATH/locomo10.json [--without-names]

LoCoMo is by Maharana, Lee, Tulyakov, Bansal, Barbieri and Fang (ACL 2024, CC BY-NC 4.0). Each
conversation becomes a repository, each of its sessions a transcript, and each turn "Name: text".
The weights were tuned on the first five conversations only.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from statistics import mean

import tideover
from tests.rigs.transcripts import BUILDERS
from tideover.embedding import places
from tideover.embedding.status import status

TUNED_ON = 5
HITS = 10
ADVERSARIAL = 5  # the category whose questions have no answer


def write_transcripts(conversation, folder, names):
    """Return the paths, and each turn's id by the second in which it was said."""
    paths, ids = [], {}
    while (name := f"session_{len(paths) + 1}") in conversation:
        began = datetime.strptime(conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
        path = folder / f"{name}.jsonl"
        log = BUILDERS["claude"](path, session=name, cwd=folder, at=began.timestamp())
        for turn in conversation[name]:
            say = log.user if turn["speaker"] == conversation["speaker_a"] else log.assistant
            say(f"{turn['speaker']}: {turn['text']}" if names else turn["text"])
            ids[round(log.at)] = turn["dia_id"]
        paths.append(path)
    return paths, ids


def recalls(sample, folder, names):
    """Return, for each question, the share of its evidence turns among the first hits."""
    paths, ids = write_transcripts(sample["conversation"], folder, names)
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    command = [sys.executable, "-m", "tideover", "ingest", *paths]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    shares = []
    with tideover.open(folder) as project:
        for question in sample["qa"]:
            evidence = set(question["evidence"]) & set(ids.values())
            if evidence and question["category"] != ADVERSARIAL:
                hits = project.recall.search_history(question["question"], limit=HITS)
                shares.append(len(evidence & {ids[round(hit.at)] for hit in hits}) / len(evidence))
    return shares


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--without-names", action="store_true")
    options = parser.parse_args()
    samples = json.loads(options.data.read_text(encoding="utf-8"))
    model = status().model
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TIDEOVER_MODEL"] = places.model_folder() if model else "none"
        os.environ["TIDEOVER_HOME"] = os.path.join(scratch, "home")
        results = [
            recalls(sample, Path(scratch, str(i)), not options.without_names)
            for i, sample in enumerate(samples)
        ]
    print(f"Turn recall@{HITS}, model: {model or 'none'}")
    groups = {"tuned on": results[:TUNED_ON], "held out": results[TUNED_ON:], "all": results}
    for name, group in groups.items():
        shares = [share for each in group for share in each]
        print(f"{name:10}{mean(shares):.3f}  ({len(shares):,} questions)")


if __name__ == "__main__":
    main()
