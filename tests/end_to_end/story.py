"""The conversation that the end-to-end tests play."""

#: Only the agent says it. Some harnesses keep the person's prompts through compaction.
CHOICE = "Pelican"
PROPOSAL = (
    f"I recommend {CHOICE} rather than RabbitMQ for the job queue, because it needs no broker."
)


def settle_on_a_queue(session):
    session.say("Which job queue should we use?", PROPOSAL)
    session.say("Agreed.", "Good.")
