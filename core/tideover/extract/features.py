"""Named features: of a sentence's wording, and of a passage in its exchange."""

from itertools import pairwise
from math import fsum, log1p

from tideover.extract.exchange import Exchange
from tideover.extract.passages import Passage, substance
from tideover.extract.sentences import Sentence

_PERSON_CONTEXT = ("correct", "assent", "failure", "question", "wish", "dislike", "worked", "chore")
_REPLY_CONTEXT = ("concede", "root_cause", "narrate", "intend", "progress")


def _shape(token: str) -> str:
    if token[0] == "`":
        return "<code>"
    if token[0].isdigit():
        return "<number>"
    return token if len(token) == 1 or token.replace("'", "").isalpha() else "<name>"


def is_named(feature: str) -> bool:
    """True of cues and layout, such as "cue:contrast"; false of words and word pairs."""
    return ":" in feature[1:] and " " not in feature


def wording_features(sentence: Sentence) -> set[str]:
    """Words, word pairs, cues and layout. Each is either there or not."""
    words = [token if token.isalpha() else _shape(token) for token in sentence.tokens]
    found = set(words)
    found.update(map(" ".join, pairwise(["^", *words[:60]])))
    found.update("cue:" + cue for cue in sentence.cues)
    found.add("shape:" + sentence.shape)
    found.add(f"length:{min(len(sentence.text) // 30, 7)}")
    if sentence.bold:
        found.add("shape:bold")
    if sentence.index < 2:
        found.add("place:opening")
    if sentence.text.endswith(":"):
        found.add("shape:introduces")
    for title in (sentence.lead, sentence.heading):
        if title:
            found.update("under:" + cue for cue in title.cues)
    return found


def passage_features(passage: Passage, exchange: Exchange) -> dict[str, float]:
    run, transcript = passage.sentences, exchange.transcript
    own = passage.terms
    size = len(own) or 1
    scores = [sentence.score for sentence in run]
    in_turn = transcript.sentences(passage.turn)
    text = passage.own_text
    found = {
        "by_person": float(passage.by_person),
        "best_wording": max(scores),
        "worst_wording": min(scores),
        "must_wording": max(sentence.must for sentence in run),
        "behind_turn_best": exchange.best_score(passage.turn) - max(scores),
        "sentences": len(run),
        "length": len(passage.text) / 100,
        "own_length": log1p(len(text)),
        "substance": log1p(len(set().union(*map(substance, run)))),
        "code_spans": min(text.count("`") / 2, 4),
        "names": min(
            sum(not t.isalpha() and len(t) > 3 and "'" not in t for s in run for t in s.tokens), 5
        ),
        "turn_sentences": log1p(len(in_turn)),
        "place_in_turn": log1p(run[0].index),
        "share_of_turn": len(run) / len(in_turn),
        "list_item": float(run[0].shape == "item"),
        "table_row": float(run[0].shape == "row"),
        "bold": float(run[0].bold),
        "turns_before": log1p(len(exchange.earlier)),
        "first_exchange": float(not exchange.earlier),
        "replies": log1p(len(exchange.replies)),
        "person_sentences": log1p(len(exchange.said)),
        "person_wording": max((s.score for s in exchange.said), default=-4.0),
    }
    found.update(
        dict.fromkeys(["cue:" + cue for cue in sorted(passage.cues) if "." not in cue], 1.0)
    )
    found.update({"person:" + cue: 1.0 for cue in _PERSON_CONTEXT if cue in exchange.said_cues})
    found.update({"reply:" + cue: 1.0 for cue in _REPLY_CONTEXT if cue in exchange.reply_cues})

    earlier, replies = exchange.earlier_counts, exchange.reply_counts
    new = {term for term in own if term not in earlier}
    itself = 0 if passage.by_person else 1
    echoed = {term for term in own if replies[term] > itself}
    found["new_terms"] = len(new) / size
    found["echoed_terms"] = len(echoed) / size
    found["new_and_echoed"] = log1p(len(new & echoed))
    found["familiar"] = fsum(log1p(earlier[term]) for term in own) / size
    found["said_before"] = _most_shared(own, exchange, exchange.earlier) / size
    if exchange.previous is not None:
        found["from_last_reply"] = len(own & transcript.terms(exchange.previous)) / size
    if exchange.replies:
        last = exchange.replies[-1]
        if passage.turn != last:
            found["in_closing_reply"] = len(own & transcript.terms(last)) / size
    if passage.by_person:
        if exchange.replies:
            found["in_first_reply"] = len(own & transcript.terms(exchange.replies[0])) / size
        found["shouted"] = float(any(w.isupper() and len(w) > 2 for w in text.split()))
    else:
        place = exchange.replies.index(passage.turn)
        found["first_reply"] = float(place == 0)
        found["closing_reply"] = float(passage.turn == exchange.replies[-1])
        found["shares_with_person"] = len(own & exchange.said_terms) / size
        found["covers_person"] = len(own & exchange.said_terms) / (len(exchange.said_terms) + 2)
        before = exchange.replies[max(0, place - 20) : place]
        found["said_in_exchange"] = _most_shared(own, exchange, before) / size
    if passage.echo:
        found["echo"] = 1.0
        found["echo_wording"] = passage.echo.score + 4
        found["echo_must"] = passage.echo.must + 6
        found["echo_shares"] = len(own & passage.echo.terms) / size
    return found


def _most_shared(own: set[str], exchange: Exchange, turns: list[int]) -> int:
    terms = exchange.transcript.terms
    return max((len(own & terms(turn)) for turn in turns), default=0)
