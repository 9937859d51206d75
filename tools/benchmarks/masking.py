"""How many secrets are caught, and how many harmless texts are held back or destroyed.

python -m tools.benchmarks.masking (tuning | test)
"""

import sys
from pathlib import Path

from assistant.secrets import mask
from tests.support import SharedRuntime
from tools.benchmarks.common import read_tsv, report
from tools.training.fit_secrets import MARKED, Row, unmarked


def measure(rows, encoders, *, show_misses):
    caught, redacted, destroyed = [], [], []
    for row in rows:
        text, _ = unmarked(row.marked)
        masked, found, _ = mask(text, asked=row.asked, encoders=encoders)
        # A secret is caught only if no part of any of its values is left.
        parts = [part for value in MARKED.findall(row.marked) for part in value.split()]
        outside = MARKED.sub("", row.marked)
        is_right = all(masked.count(part) <= outside.count(part) for part in parts) if parts else masked == text
        (caught if parts else redacted).append(is_right if parts else not is_right)
        destroyed += [] if parts else [any(not secret.is_held for secret in found)]
        if show_misses and not is_right:
            print(row.kind, masked, file=sys.stderr)
    report(f"Secrets caught, of {len(caught)}", sum(caught) / len(caught))
    report(f"Harmless texts masked, of {len(redacted)}", sum(redacted) / len(redacted))
    report("Harmless texts destroyed", sum(destroyed) / len(destroyed))


if __name__ == "__main__":
    half = read_tsv(Path(__file__).with_name(f"secrets_{sys.argv[1]}.tsv"))
    for name, encoders in (("With the encoders", SharedRuntime().encoders), ("By wording alone", None)):
        print(name)
        measure([Row(*row) for row in half], encoders, show_misses=sys.argv[1] == "tuning" and bool(encoders))
