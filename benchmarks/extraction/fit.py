"""Fit the extractor's weights: python -m benchmarks.extraction.fit FOLDER...

The first folder holds the scorer. Nothing but the conversations passed to `fit` bears on the
result, the threshold included, so a fold's weights know nothing of its test repositories.
"""

import argparse
import json
from collections import Counter, defaultdict

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.extraction import data
from tideover.extract import candidates, features, model, selection
from tideover.extract.exchange import Transcript
from tideover.extract.judging import Judgement

#: A word or word pair must occur under this many owners, which keeps names out.
LEAST_OWNERS = 8
COMMON_SHARE = 0.2
#: Smaller weights are dropped: they cost time to load and change nothing.
LEAST_WEIGHT = 0.02
PRECISION_AIM = 0.72
INNER_FOLDS = 4
#: Feature scales act as priors: words are trusted less than cues, and a speaker's own weights
#: less than those that both speakers share.
WORD_SCALE, PERSON_SCALE, AGENT_SCALE = 0.4, 0.7, 0.5


def fit(conversations, scorer):
    """Return the table that `Model.from_table` reads."""
    read = [(conversation, Transcript(conversation.turns)) for conversation in conversations]
    table = {"wording": _fit_wording(read, scorer), "common": _common_terms(read)}
    table["passage"], table["typical"] = _fit_passages(read, scorer, set(table["common"]))
    table["threshold"] = _threshold(read, scorer, table)
    return table


def _stated(conversation, text, scorer):
    lowered = text.lower()
    return [
        n
        for n, item in enumerate(conversation.items)
        # The scorer is slow, and most texts lack the first key already.
        if any(word.lower() in lowered for word in item["keys"][0])
        and scorer.states(text, item["keys"])
    ]


def _must(conversation, numbers):
    return any(conversation.items[n]["need"] == "must" for n in numbers)


def _fit_wording(read, scorer):
    fold_of = data.folds([conversation for conversation, _ in read], INNER_FOLDS)
    sentences, flags, rows, owners = [], [], [], defaultdict(set)
    for conversation, transcript in read:
        found = []
        for index, turn in enumerate(conversation.turns):
            for sentence in transcript.sentences(index):
                stated = _stated(conversation, sentence.text, scorer)
                here = [n for n in stated if index in conversation.items[n]["at"]]
                found.append((turn.role == "user", stated, here))
                sentences.append(sentence)
                flags.append(features.wording_features(sentence))
                for flag in flags[-1]:
                    owners[flag].add(conversation.owner)
        repeats = Counter(n for _, _, here in found for n in here)
        for by_person, stated, here in found:
            # An item that is said ten times is not ten examples; a chance match is no clear miss.
            weight = max((repeats[n] ** -0.5 for n in here), default=0.3 if stated else 1.0)
            must = _must(conversation, here)
            rows.append((by_person, bool(here), must, weight, fold_of[conversation.owner]))
    names = sorted(flag for flag, seen in owners.items() if len(seen) >= LEAST_OWNERS)
    vectorizer = DictVectorizer().fit([dict.fromkeys(names, 1)])
    matrix = vectorizer.transform(dict.fromkeys(each, 1) for each in flags)
    scales = np.array([1 if features.is_named(name) else WORD_SCALE for name in names])
    by_person, memory, must, weights, fold = map(np.array, zip(*rows, strict=True))
    design = _per_speaker(matrix @ sparse.diags_array(scales), by_person)
    learners, held_out = [], np.zeros((2, len(rows)))
    for head, (target, strength) in enumerate(((memory, 0.15), (must, 0.1))):
        learner = LogisticRegression(C=strength, solver="liblinear", intercept_scaling=10)
        for k in np.unique(fold):
            learner.fit(design[fold != k], target[fold != k], weights[fold != k])
            held_out[head, fold == k] = learner.decision_function(design[fold == k])
        learners.append(learner.fit(design, target, weights))
    for sentence, (score, must_score) in zip(sentences, held_out.T.tolist(), strict=True):
        # Later steps see out-of-fold scores, which are as unsure as those of unseen text.
        sentence.score, sentence.must, sentence.scored = score, must_score, True
    return _table(names, learners, scales, np.zeros(len(names)), LEAST_WEIGHT)


def _common_terms(read):
    used = defaultdict(set)
    for conversation, transcript in read:
        used[conversation.owner].update(*map(transcript.terms, range(len(conversation.turns))))
    counts = Counter(term for terms in used.values() for term in terms)
    least = max(LEAST_OWNERS, COMMON_SHARE * len(used))
    return sorted(term for term, count in counts.items() if count >= least)


def _fit_passages(read, scorer, common):
    values, rows = [], []
    for conversation, transcript in read:
        for exchange in transcript.exchanges():
            found = candidates.candidates(exchange)
            for passage in found:
                stated = _stated(conversation, passage.text, scorer)
                values.append(features.passage_features(passage, exchange, common))
                # The passages of one exchange overlap, so each counts for less the more there are.
                weight = len(found) ** -0.5
                rows.append((passage.by_person, bool(stated), _must(conversation, stated), weight))
    vectorizer = DictVectorizer(sparse=False)
    matrix = vectorizer.fit_transform(values)
    names = vectorizer.feature_names_
    means, scales = matrix.mean(axis=0), 1 / np.maximum(matrix.std(axis=0), 0.35)
    by_person, memory, must, weights = map(np.array, zip(*rows, strict=True))
    design = _per_speaker(sparse.csr_matrix((matrix - means) * scales), by_person).toarray()
    learners = [
        LogisticRegression(C=strength, max_iter=300).fit(design, target, weights / weights.mean())
        for target, strength in ((memory, 0.005), (must, 0.001))
    ]
    typical = {
        name: round(float(mean), 2)
        for name, mean in zip(names, means, strict=True)
        if not features.is_named(name)
    }
    return _table(names, learners, scales, means, 0), typical


def _per_speaker(matrix, by_person):
    """Shared columns, then the person's, the agent's, and one that says who spoke."""
    person = sparse.diags_array(by_person * PERSON_SCALE) @ matrix
    agent = sparse.diags_array(~by_person * AGENT_SCALE) @ matrix
    design = sparse.hstack([matrix, person, agent, by_person[:, None] * 3.0], format="csr")
    design.eliminate_zeros()
    design.indices, design.indptr = design.indices.astype("int32"), design.indptr.astype("int32")
    return design


def _table(names, learners, scales, means, least):
    """Fold the scales and the shared weights into one column for each speaker and target."""
    columns = []
    for by_person in (False, True):
        for learner in learners:
            shared, person, agent = learner.coef_[0, :-1].reshape(3, -1)
            weights = (
                shared + (person * PERSON_SCALE if by_person else agent * AGENT_SCALE)
            ) * scales
            bias = learner.intercept_[0] + 3 * by_person * learner.coef_[0, -1] - weights @ means
            columns.append([*weights, bias])
    columns = np.array(columns)
    kept = np.abs(columns).max(axis=0) >= least
    return {
        "names": [name for name, keep in zip([*names, model.BIAS], kept, strict=True) if keep],
        "columns": np.rint(columns[:, kept] / model.UNIT).astype(int).tolist(),
    }


def _threshold(read, scorer, table):
    """The lowest threshold at which precision, rules included, reaches its aim."""
    rules_only = model.Model.from_table({**table, "threshold": float("inf")})
    judged = [
        (conversation, [Judgement(exchange, rules_only, {}) for exchange in transcript.exchanges()])
        for conversation, transcript in read
    ]
    labels = [conversation.labels for conversation, _ in judged]
    for threshold in np.arange(0.6, 1.0, 0.01).round(2).tolist():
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
    table = fit(conversations, data.load_scorer(arguments.folders[0]))
    with open(arguments.output, "w", encoding="utf-8") as file:
        json.dump(table, file, separators=(",", ":"))
        file.write("\n")
    print(
        f"{len(conversations)} conversations, {len(table['wording']['names'])} wording weights, "
        f"threshold {table['threshold']}"
    )


if __name__ == "__main__":
    main()
