"""Fit the extractor's weights: python -m benchmarks.extraction.fit FOLDER...

The first folder holds the scorer. Nothing but the conversations passed to `fit` bears on the
result, the threshold included, so a fold's weights know nothing of its test repositories.
"""

import argparse
import json
from collections import Counter, defaultdict

import numpy as np

from benchmarks.extraction import data, fit_passages, fit_wording, linear
from tideover.extract import features, model, selection
from tideover.extract.exchange import Transcript
from tideover.extract.judging import Judgement

COMMON_SHARE = 0.2
#: Smaller weights are dropped: they cost time to load and change nothing.
LEAST_WEIGHT = 0.045
PRECISION_AIM = 0.71
SPEAKERS = (False, True)


def fit(conversations, scorer, grades):
    """Return the table that `Model.from_table` reads."""
    read = [(conversation, Transcript(conversation.turns)) for conversation in conversations]
    vocabulary, common = fit_wording.Vocabulary(read), _common_terms(read)
    wording = fit_wording.fit(read, vocabulary, scorer)
    examples = fit_passages.Examples(read, set(common), scorer)
    passage = fit_passages.fit(examples)
    clear_wording, clear = fit_passages.fit_clarity(examples, vocabulary, grades)
    wording = [column for who in SPEAKERS for column in (*wording[who], clear_wording)]
    passage = [column for who in SPEAKERS for column in (*passage[who], clear[who])]
    table = {
        "wording": linear.table(vocabulary.names, wording, LEAST_WEIGHT),
        "passage": linear.table(examples.names, passage),
        "common": common,
        "typical": examples.typical(),
    }
    return {**table, "threshold": _threshold(read, scorer, table)}


def _common_terms(read):
    used = defaultdict(set)
    for conversation, transcript in read:
        used[conversation.owner].update(*map(transcript.terms, range(len(conversation.turns))))
    counts = Counter(term for terms in used.values() for term in terms)
    least = max(fit_wording.LEAST_OWNERS, COMMON_SHARE * len(used))
    return sorted(term for term, count in counts.items() if count >= least)


def _threshold(read, scorer, table):
    """The lowest threshold at which precision, rules included, reaches its aim."""
    rules_only = model.Model.from_table({**table, "threshold": float("inf")})
    read = [
        (conversation, transcript) for conversation, transcript in read if conversation.has_keys
    ]
    for conversation, transcript in read:
        for index in range(len(conversation.turns)):
            for sentence in transcript.sentences(index):
                flags = features.wording_features(sentence)
                sentence.clear = rules_only.wording.of_flags(flags, by_person=False).clear
    judged = [
        (conversation, [Judgement(exchange, rules_only, {}) for exchange in transcript.exchanges()])
        for conversation, transcript in read
    ]
    labels = [conversation.labels for conversation, _ in judged]
    for threshold in np.arange(0.6, 1.1, 0.01).round(2).tolist():
        predictions = [
            {"id": conversation.id, "memories": list(dict.fromkeys(_kept(judgements, threshold)))}
            for conversation, judgements in judged
        ]
        hits, total = scorer.score(labels, predictions)["precision"]
        if hits >= PRECISION_AIM * total:
            break
    return threshold


def _kept(judgements, threshold):
    for judgement in judgements:
        yield from (finding.text for finding in judgement.findings)
        for chosen in selection.choose(judgement.ranked, judgement.taken, threshold):
            yield chosen.passage.text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--output", default=model.WEIGHTS_FILE)
    arguments = parser.parse_args()
    conversations = data.load(arguments.folders)
    scorer, grades = data.load_scorer(arguments.folders[0]), data.load_grades(arguments.folders)
    table = fit(conversations, scorer, grades)
    with open(arguments.output, "w", encoding="utf-8") as file:
        json.dump(table, file, separators=(",", ":"))
        file.write("\n")
    print(
        f"{len(conversations)} conversations, {len(table['wording']['names'])} wording weights, "
        f"threshold {table['threshold']}"
    )


if __name__ == "__main__":
    main()
