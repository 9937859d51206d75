"""Tokens a second beside llama-server, as it comes and with its own prompt lookup. The three take turns.

python -m tools.benchmarks.generation (smollm3-3b | smollm2-360m) LLAMA_SERVER
"""

import sys
import time
from collections import defaultdict
from contextlib import closing
from threading import Event

import numpy as np

from models import catalogue
from models.protocols import Options, Prompt, Token
from tests.support import SharedRuntime
from tools.benchmarks import peer
from tools.benchmarks.common import report

MOST_TOKENS = 80
LOOKUP = ("--spec-type", "ngram-simple", "--spec-ngram-simple-size-n", 3, "--spec-ngram-simple-size-m", 8)
TASKS = {
    "new text": [
        "Explain in a long paragraph why bread rises.",
        "Write a long story about a lost umbrella.",
        "Describe at length how to prepare for a first camping trip.",
    ],
    "quoting or editing": [
        "Correct the spelling, and change nothing else:\n\nDear Mrs Okafor, I am writting to let you know that the "
        "boiler in our flat stoped working on Monday evening. We have had no hot water since, and the radiaters are "
        "cold. Could you please send someone to look at it before the weekend? We are at home most afternoons.",
        "Rewrite this with Thursday in place of Tuesday:\n\nThe book club will meet on Tuesday at seven, in the room "
        "above the library. Please finish the first four chapters, and bring a question for the group. If you cannot "
        "come on Tuesday, send your thoughts to the secretary, who will read them out at the start.",
        "Quote the second and third rules word for word:\n\n1. Dogs must be kept on a lead near the playground.\n"
        "2. Barbecues may be lit only on the stone slabs beside the lake, and must be put out with water before dusk.\n"
        "3. Cyclists must give way to people on foot at all times, and may not ride on the grass after heavy rain.",
    ],
}


def our_speed(model, messages):
    pieces = [
        (piece, time.perf_counter()) for piece in model.generate(Prompt(messages), Options(MOST_TOKENS, 0), Event())
    ]
    first, (ended, last) = next(at for piece, at in pieces if isinstance(piece, Token)), pieces[-1]
    return (ended.tokens - 1 + ended.complete) / (last - first)  # Both sides count the token that ends a reply.


def their_speed(server, messages):
    pieces = [(piece, time.perf_counter()) for piece in server.stream(messages, MOST_TOKENS)]
    first, (timings, last) = pieces[0][1], pieces[-1]
    return (timings["predicted_n"] - 1) / (last - first)


def main():
    name, program = sys.argv[1:]
    runtime = SharedRuntime(model=catalogue.CHAT_MODELS[name])
    path = runtime.path
    with (
        closing(runtime.chat()) as model,
        peer.running(program, path) as plain,
        peer.running(program, path, *LOOKUP) as looking_up,
    ):
        for kind, requests in TASKS.items():
            speeds = defaultdict(list)
            for request in requests:
                messages = [{"role": "system", "content": "You are helpful."}, {"role": "user", "content": request}]
                speeds["Tuckaway"].append(our_speed(model, messages))
                speeds["llama-server"].append(their_speed(plain, messages))
                speeds["llama-server with lookup"].append(their_speed(looking_up, messages))
            for who, values in speeds.items():
                ratio = np.median(np.divide(speeds["Tuckaway"], values))
                report(f"{kind}, {who}", f"{np.round(values, 1)} a second; Tuckaway's median ratio {ratio:.2f}")


if __name__ == "__main__":
    main()
