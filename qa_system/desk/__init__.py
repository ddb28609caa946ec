"""The loop between farmers and experts (docs/desk.md)."""

from qa_system.desk.editing import Editing
from qa_system.desk.feedback import Feedback
from qa_system.desk.intake import Intake
from qa_system.desk.review import Review


class Desk(Intake, Feedback, Review, Editing):
    """`qa.desk`. Safe between threads and processes.

    For anyone: `ask`, `ask_many`, `ask_expert`, `ask_expert_many`, `ticket` and `vote`. All else reads other people's
    questions or changes the archive, so check `qa.access.admits(token)` first.

    >>> reply = qa.desk.ask("stem borer in quinoa")
    >>> group = qa.desk.waiting().items[0]
    >>> change = qa.desk.answer(group.id, "Pull out and burn the dead shoots.", by="Asha")
    >>> qa.desk.ticket(reply.ticket).answer.verified
    True
    """
