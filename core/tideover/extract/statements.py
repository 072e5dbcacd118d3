"""Plain statements, which are recognised by rule and do not depend on the fitted weights."""

from tideover.extract.sentences import Sentence

REMEMBER = "asked to remember"
WEIGHED_CHOICE = "a choice with its reason and the option turned down"
REASONED_CHOICE = "a choice with its reason"
REPLACEMENT = "what takes the place of something undone"
_NOT_MEANT = frozenset(("question", "hedge", "suppose", "personal"))
_NOT_DECLARING = _NOT_MEANT | {"not_declaring", "request", "ask"}
_ORDERS = frozenset(("restrain", "chore", "shape", "commit", "prohibit", "intend", "request"))
_LONGEST_ORDER = 200


def plain_statement(sentence: Sentence, *, by_person: bool) -> str:
    """Name the sort of statement that makes a sentence a memory for certain, or return ""."""
    cues = sentence.cues
    if not cues or sentence.pasted or sentence.shape == "heading":
        return ""
    if by_person and "remember" in cues and ("question" not in cues or "request" in cues):
        return REMEMBER if "remember" in sentence.opening_cues or "request" in cues else ""
    if not cues.isdisjoint(_NOT_MEANT):
        return ""
    return _persons_statement(sentence) if by_person else _agents_statement(sentence)


def _agents_statement(sentence: Sentence) -> str:
    cues = sentence.cues
    if sentence.shape == "row" or "narrate" in cues:
        return ""
    chooses = "settle" in cues or (sentence.language.code != "en" and "resolve" in cues)
    if chooses and "because" in cues:
        return WEIGHED_CHOICE if "versus" in cues or "over" in sentence.tokens else REASONED_CHOICE
    diagnoses = "diagnosis" in cues and len(sentence.terms) > 5
    return (
        "a root cause"
        if diagnoses and "diagnosis" in sentence.language.cues(sentence.tokens[:8])
        else ""
    )


def _persons_statement(sentence: Sentence) -> str:
    cues = sentence.cues
    if is_passing(sentence):
        return ""
    if is_retraction(sentence):
        return REPLACEMENT if "forget" not in cues and _says_what_instead(sentence) else ""
    if "decree" in cues and "idle_always" not in cues:
        return "a standing rule"
    if "resolve" in cues or ("commit" in cues and ("versus" in cues or "because" in cues)):
        return "a choice"
    if "put_off" in cues:
        return "work put off"
    opening = sentence.opening_cues
    if "versus" in cues and not opening.isdisjoint(("intend", "correct", "rethink", "shape")):
        return "a choice"
    if "rethink" in cues and not opening.isdisjoint(("commit", "switch")):
        return "a choice"
    if "forbid" in opening and len(sentence.substance) > 1 and not _points_elsewhere(sentence):
        return "a prohibition"
    if "must" in sentence.tokens and sentence.tokens[0] in ("all", "every", "each", "no"):
        return "a standing rule"
    corrects = "correct" in opening and cues.isdisjoint(("failure", "wish"))
    return "a correction" if corrects and len(sentence.terms) > 3 else ""


def _says_what_instead(sentence: Sentence) -> bool:
    """ "Scratch that, keys should be integers"."""
    rest = [token for clause in sentence.clauses()[1:] for token in clause]
    return not sentence.language.cues(rest).isdisjoint(("declare", "commit", "switch"))


def is_declaration(sentence: Sentence) -> bool:
    """It lays something down: "Logs should be JSON". That is enough in a very short message."""
    cues = sentence.cues
    if not cues.isdisjoint(_NOT_DECLARING) or sentence.dangles or _points_elsewhere(sentence, 2):
        return False
    if is_passing(sentence) or is_retraction(sentence):
        return False
    if "declare" not in cues:
        return _gives_a_value(sentence)
    complains = "failure" in cues and cues.isdisjoint(("oblige", "commit", "shape"))
    return not complains and len(sentence.terms) > ("commit" not in cues)


def _gives_a_value(sentence: Sentence) -> bool:
    """ "The upload limit is 10 MB", or "Send e-mail through SendGrid"."""
    words, tokens = sentence.text.split(), sentence.tokens
    if not 3 < len(words) < 13 or not sentence.cues.isdisjoint(("failure", "worked", "assent")):
        return False
    if not sentence.language.words("reporting").isdisjoint(tokens):
        return False
    if "chore" in sentence.cues and not (tokens[0] == "run" and "with" in tokens):
        return False
    links = sentence.language.words("giving")
    link = next((n for n, word in enumerate(words[1:], 1) if word in links), len(words))
    return any(word[0].isupper() or word[0].isdigit() or word[0] == "`" for word in words[link:])


def _points_elsewhere(sentence: Sentence, within: int = 4) -> bool:
    return not {"it", "that", "this", "them", "me"}.isdisjoint(sentence.tokens[:within])


def is_retraction(sentence: Sentence) -> bool:
    if sentence.cues.isdisjoint(("forget", "undo")) or sentence.pasted:
        return False
    return sentence.cues.isdisjoint(("question", "suppose"))


def retracted(sentence: Sentence) -> str:
    """The words after "forget that"; nothing for a bare "revert that"."""
    if "forget" not in sentence.cues:
        return ""
    lowered = sentence.text.lower()
    for phrase in sorted(sentence.language.sections["forget"], key=len, reverse=True):
        before, found, after = lowered.partition(phrase.strip("^*$ "))
        if found:
            rest = sentence.text[len(before + found) :] if after.strip(" .!。") else before
            return rest.strip(" ,:.!。，：、")
    return ""


def is_passing(sentence: Sentence) -> bool:
    """An order for the moment, such as "don't write any code yet"."""
    cues = sentence.cues
    if "remember" in cues or ("standing" in cues and "idle_always" not in cues):
        return False
    if ("question" in cues and "request" not in cues) or len(sentence.text) > _LONGEST_ORDER:
        return False
    if "talk_only" in cues or ("passing" in cues and not cues.isdisjoint(_ORDERS)):
        return True
    if "restrain" not in cues:
        return False
    if "not_yet" in cues:
        return "put_off" not in cues or "forbid" in cues
    if "for_now" in cues:
        return "resolve" not in cues and "versus" not in cues
    return any(_forbids_bare_activity(sentence, clause) for clause in sentence.clauses())


def _forbids_bare_activity(sentence: Sentence, clause: list[str]) -> bool:
    """True of "don't commit anything", which names no object, but not "don't commit logs"."""
    words = sentence.language.words
    if "forbid" not in sentence.language.cues(clause) or words("activity").isdisjoint(clause):
        return False
    return not set(clause) - words("activity") - words("bare_object") - words("opener")
