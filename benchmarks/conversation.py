"""Time short messages through one conversation with `fast`, early and late in a long chat."""

import random
from statistics import median
from time import process_time

import typer

import fairveil
from fairveil.languages import language

TARGET_MS = 10
WINDOW = 100
MESSAGES = [
    "Hello, this is {given} {surname}, and I have a question about my last bill.",
    "What is your account number?",
    "{number}",
    "Please write to {given}.{surname}@mailbox.org when it is done.",
    "Thanks, that is all for today.",
]


def main(messages: int = 2000) -> None:
    """Every fifth message brings a new person, account number or e-mail address."""
    english, draw = language("en"), random.Random(0)
    deidentifier = fairveil.Deidentifier(detector="fast", key="a key for this benchmark")
    chat = deidentifier.conversation()
    times: dict[str, list[float]] = {"alone": [], "deidentify": [], "restore": []}

    def timed(name, call, text):
        started = process_time()
        result = call(text)
        times[name].append(1000 * (process_time() - started))
        return result

    for turn in range(messages):
        if turn % len(MESSAGES) == 0:
            given, surname = (draw.choice(english.pool(kind)) for kind in ("female", "family"))
        number = draw.randrange(10**7, 10**8)
        text = MESSAGES[turn % len(MESSAGES)].format(given=given, surname=surname, number=number)
        timed("alone", deidentifier, text)
        timed("restore", chat.restore, "You said: " + timed("deidentify", chat.deidentify, text))

    print(
        f"| median ms | first {WINDOW} | last {WINDOW} | last, × a call alone |\n|---|---|---|---|"
    )
    late = {name: median(own[-WINDOW:]) for name, own in times.items()}
    for name, own in times.items():
        ratio = late[name] / late["alone"]
        print(f"| {name} | {median(own[:WINDOW]):.2f} | {late[name]:.2f} | {ratio:.2f} |")
    raise typer.Exit(late["deidentify"] >= TARGET_MS)


if __name__ == "__main__":
    typer.run(main)
