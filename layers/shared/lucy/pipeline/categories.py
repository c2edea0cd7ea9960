"""The kinds of ready-made line, each with the six that serve until a refresh writes others."""

from collections.abc import Mapping
from dataclasses import dataclass

_FAILED = r"n't|\bnot?\b|fail|unable|sorry|limit|unreachable"


@dataclass(frozen=True)
class Category:
    purpose: str
    """What the lines must say. The model that writes fresh ones reads this."""
    fallbacks: tuple[str, ...]
    must_say: str = ""
    """A pattern that a fresh line has to match."""
    is_final: bool = False
    """Whether the work is over when this is said, so that a line may promise nothing."""


CATEGORIES: Mapping[str, Category] = {
    "greeting": Category(
        "Answer a hello and invite a request. Assume no time of day.",
        (
            "Hi! What are we working on?",
            "Hello. What do you need?",
            "Hey, good to see you. What's up?",
            "Hi there. Got something for me?",
            "Hey! Where shall we start?",
            "Hello! Tell me what you're after.",
        ),
    ),
    "status": Category(
        "Someone checks that you are online. Say that you are.",
        (
            "I'm here. What do you need?",
            "Present and listening.",
            "Yes, reading you fine.",
            "Right here. Go ahead.",
            "Up and running. What's next?",
            "You've reached me. Ask away.",
        ),
    ),
    "help": Category(
        "Introduce yourself. {abilities} is a list of verb phrases, to follow words such as "
        "'I can'. Claim no ability of your own.",
        (
            "I'm your AI coworker. I can {abilities}. Just ask in plain words.",
            "I can {abilities}. DM me, or mention me in a thread.",
            "I'm the team's AI. Ask me to {abilities}.",
            "Say what you need in plain words. I can {abilities}.",
            "I'm an AI coworker, and here I can {abilities}.",
            "Mention me and I'll read the thread first. I can {abilities}.",
        ),
    ),
    "task_background_ack": Category(
        "You have started on their request, and it is taking more than a moment.",
        (
            "On it. This will take a moment.",
            "I'm working on this now.",
            "Started. Bear with me a little.",
            "This needs some digging, and I'm on it.",
            "Got it, and I've made a start.",
            "Looking into it now.",
        ),
    ),
    "progress_early": Category(
        "You are a few steps into the work. Claim no results.",
        (
            "A few steps in.",
            "Working through it.",
            "Under way.",
            "Still on the early steps.",
            "Getting into it now.",
            "I've got going on this.",
        ),
    ),
    "progress_mid": Category(
        "You are well into the work. Claim no results, and don't say how much is left.",
        (
            "Still on it.",
            "Several steps in, and carrying on.",
            "I'm in the thick of it.",
            "Still working through this.",
            "There's a fair bit to it. Carrying on.",
            "No answer yet, but I'm still going.",
        ),
    ),
    "progress_late": Category(
        "The work is taking long. They can say stop. Don't say that it is nearly done.",
        (
            "This is a long one. Say stop if you'd rather I dropped it.",
            "It's taking a while, and I'm still at it.",
            "Still going. You can stop me at any point.",
            "Slower than I'd like, but I haven't stopped.",
            "Many steps in and still working. Say stop to call it off.",
            "Thanks for waiting. I'm still on this.",
        ),
    ),
    "progress_final": Category(
        "You are close to your limit of steps for one task, so it will end soon either way.",
        (
            "I'm near my limit for one task, so this ends soon.",
            "Only a few steps left before I have to stop.",
            "Close to my step limit now.",
            "I'm on the last steps I can take for this.",
            "Not many steps left to me on this one.",
            "This will end shortly, finished or not.",
        ),
    ),
    "task_cancelled": Category(
        "Confirm that you have stopped, as they asked. Don't say that anything was undone.",
        (
            "Stopped.",
            "OK, I've stopped.",
            "Understood. I've stopped working on that.",
            "All right, that's stopped.",
            "I've stopped there.",
            "Stopped, as you asked.",
        ),
        must_say="stop",
        is_final=True,
    ),
    "supervisor_replan": Category(
        "Your approach was not working, and you are trying another now.",
        (
            "That wasn't working, so I'm trying another way.",
            "Changing my approach.",
            "The first route led nowhere. Trying another.",
            "I'm rethinking this one.",
            "Taking a different tack.",
            "No luck that way. I'm on a new plan.",
        ),
    ),
    "supervisor_ask_user": Category(
        "You have paused because you need to know something. Your question follows this line.",
        (
            "I need something from you before I can go on.",
            "I've paused here, with a question.",
            "One thing I can't work out alone.",
            "I'm stuck until I know this.",
            "A question before I go further.",
            "I can't finish without your help on this.",
        ),
    ),
    "hitl_approved": Category(
        "Record that {user} approved the action. It may not have run yet.",
        (
            "Approved by {user}.",
            "{user} approved this.",
            "{user} gave their approval.",
            "This has {user}'s approval.",
            "Approved, thanks to {user}.",
            "{user} clicked Approve.",
        ),
        must_say="approv",
    ),
    "hitl_expired": Category(
        "The approval expired, so the action did not run. They can ask again.",
        (
            "That approval expired, so I didn't run it. Ask again if you still want it.",
            "The approval has expired, and the action didn't run. You can ask me again.",
            "It expired before it was approved, so it didn't run.",
            "This expired and did not run. Tell me if you'd like another go.",
            "I didn't run that, because the approval expired. Ask again for a fresh one.",
            "Expired, so it wasn't run. Say so if you still need it.",
        ),
        must_say="expire",
        is_final=True,
    ),
    "hitl_cancelled": Category(
        "{user} cancelled the action, so it did not run.",
        (
            "{user} cancelled that, so it didn't run.",
            "Cancelled by {user}. I didn't run it.",
            "{user} cancelled, and I've left it alone.",
            "Not run: {user} cancelled it.",
            "That's cancelled, at {user}'s word. It didn't run.",
            "I didn't go ahead, since {user} cancelled.",
        ),
        must_say="cancel",
        is_final=True,
    ),
    "error_rate_limit": Category(
        "You could not answer because your model is over its rate limit, and you have stopped "
        "trying. They can ask again in a few minutes.",
        (
            "I couldn't answer: my model is over its rate limit. Ask me again in a few minutes.",
            "My model is turning requests away, so this didn't get done. Try again shortly.",
            "I hit a rate limit and couldn't finish. Give it a few minutes, then ask again.",
            "Too many requests reached my model, and yours didn't get through. Try again soon.",
            "No answer this time, sorry: I'm being rate limited. Please ask again in a bit.",
            "That failed on a rate limit. It's worth asking again in a few minutes.",
        ),
        must_say=_FAILED,
        is_final=True,
    ),
    "error_connection": Category(
        "You could not answer because your model could not be reached, and you have stopped "
        "trying. They can ask again later.",
        (
            "I couldn't reach my model, so I have no answer for you. Try me again in a bit.",
            "My model isn't responding, and this didn't get done. Please ask again later.",
            "That failed: the model I rely on is unreachable. Ask me again in a few minutes.",
            "Sorry, I couldn't get through to my model. Try again shortly.",
            "I tried a few times and my model didn't answer. It's worth asking again later.",
            "No luck reaching my model, so I couldn't finish. Send it again in a while.",
        ),
        must_say=_FAILED,
        is_final=True,
    ),
    "error_generic": Category(
        "You could not answer because your model refused the request, and you have stopped. If "
        "it happens again they should tell whoever runs you.",
        (
            "I couldn't finish: my model refused the request. If it happens again, tell whoever "
            "runs me.",
            "That failed on my side. If asking again doesn't help, my admin should check my logs.",
            "Sorry, my model turned that request down. Tell my admin if it keeps happening.",
            "I couldn't get an answer from my model. If this repeats, whoever runs me can see why.",
            "This didn't get done: the request to my model failed. My admin can find the cause.",
            "No answer, sorry. My model rejected the request, which may need my admin's attention.",
        ),
        must_say=_FAILED,
        is_final=True,
    ),
    "error_task_failed": Category(
        "Apologise: after several tries you could not finish their request, and you have stopped.",
        (
            "Sorry, I tried several times and couldn't finish this. I've stopped.",
            "Sorry, this kept failing on my side, so I've stopped trying.",
            "I'm sorry: after several attempts I couldn't get this done.",
            "This one failed each time I tried, sorry. I'm no longer working on it.",
            "Sorry, I couldn't complete this, and I've given up after several tries.",
            "I couldn't get this finished, sorry. Every attempt failed on my end.",
        ),
        must_say=_FAILED,
        is_final=True,
    ),
}
