"""One model under each prompt technique."""

from gsmboard.reports import pages
from gsmboard.ui import controls, session, url
from gsmboard.ui.canvas import show

show.title(pages.QUESTIONS["prompts"])
board = session.board()

with controls.bar():
    scope = controls.scope(everywhere=True)
    everything = board.prompts.accuracies(scope)
    subjects = list(dict.fromkeys(everything["subject"]))
    if not subjects:
        show.end(f"{pages.NO_PROMPTS} Add one model's runs under two prompts on the Submit page.")
    subject = url.here().get("model") or board.opening.first_subject(everything)
    url.pin("model", subject)
    url.choice("Model", "model", subjects, value=subject)
    view = url.choice("Show", "show", pages.PROMPT_VIEWS, buttons=True)
if subject not in subjects:
    show.end(f"There is no model {subject} in this view. Choose another.")

pages.prompts(show, scope, everything, subject, view)
