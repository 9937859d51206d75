"""Fine-tunes the tagger from the multilingual embedder, and writes it to assistant/classifiers/weights.

    python -m tools.training.train_tagger DATA_FOLDER [--passes N] [--go-on [NEW_FILE...]] [--briefly]

The word table stays frozen, so the tagger shares the embedder's. With --go-on, training starts from the
weights that ship, and each pass has all of the new files and a share of the rest. --briefly makes that
share and the learning rate smaller, to mend a few faults in minutes.
"""

import argparse
import random
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch
from sentencepiece import SentencePieceProcessor
from transformers import AutoModel

from assistant.classifiers import tagger
from assistant.classifiers.tagger_heads import COLUMNS, OF_THE_WHOLE, POINTERS, WIDTH
from models.catalogue import MULTILINGUAL_EMBEDDER
from models.encoders import files, turns
from models.encoders.exporting import inputs_like
from models.folder import ModelFolder
from models.graphs import save_graph
from models.protocols import Turn
from tools.training import shipped_weights, tagger_examples, tagger_judgements
from tools.training.fitting import record
from tools.training.tagger_targets import Encoded, encode

_BATCH_TOKENS = 900
_RATE, _HEAD_RATE, _WARM_UP = 3e-4, 2e-3, 0.03
_WORD_DROPOUT = 0.03
_RARE_INTENTS = ("@forget", "@remember", "@guest", "@back")  # They fade unless each pass has them all.
_KEPT_OF_THE_SHIPPED = 0.5  # Averaging with the earlier weights keeps what one short pass would forget.
_SETTLED_LAYERS = 4  # Left as they are when going on, which saves a fifth of the time.
# Shares: of the old messages in a pass, and of the learning rate.
_FROM_THE_START, _GOING_ON, _BRIEFLY = (1, 1), (0.3, 0.5), (0.02, 0.15)
# Heads with one label a message would otherwise count for little beside those with one a token.
_WEIGHTS = dict.fromkeys(OF_THE_WHOLE, 8) | {"intent": 4, "question": 4, "role": 2, "owner": 2, "relation": 2}
_WEIGHTS |= {"attribute": 0.5, "change": 0.5}


class Tagger(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            folder,
            add_pooling_layer=False,
            attn_implementation="eager",
            attention_probs_dropout_prob=0,
            hidden_dropout_prob=0,
        )
        self.words = self.encoder.get_input_embeddings().requires_grad_(False)
        self.heads = torch.nn.Linear(self.encoder.config.hidden_size, WIDTH)

    def forward(self, vectors: torch.Tensor, types: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        states = self.encoder(inputs_embeds=vectors, token_type_ids=types, attention_mask=mask).last_hidden_state
        return self.heads(torch.nn.functional.dropout(states, 0.1, self.training))


def loss_of(model: Tagger, batch: list[Encoded]) -> torch.Tensor:
    """Minus the log of the probability given to the right labels, over all heads."""
    length = max(len(each.tokens) for each in batch)

    def padded(rows: list[list[int]]) -> torch.Tensor:
        return torch.tensor([row + [0] * (length - len(row)) for row in rows])

    mask = padded([[1] * len(each.tokens) for each in batch])
    vectors = model.words(padded([[token.id for token in each.tokens] for each in batch]))
    vectors = vectors * (torch.rand(*mask.shape, 1) > _WORD_DROPOUT)
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        output = model(vectors, padded([turns.types_of(each.tokens) for each in batch]), mask).float()
    total = output.sum() * 0
    for head in {head for each in batch for head in each.targets}:
        if head in POINTERS:
            logits = output[..., COLUMNS[f"{head} query"]] @ output[..., COLUMNS[f"{head} key"]].mT
            logits = logits.masked_fill(mask[:, None] == 0, -1e4)
        else:
            logits = output[..., COLUMNS[head]]
        right = np.zeros(logits.shape, bool)
        for row, each in zip(right, batch, strict=True):
            if (marks := each.targets.get(head)) is not None:
                row[: marks.shape[0], : marks.shape[1]] = marks
        marked = torch.from_numpy(right.any(-1))
        of_right = logits[marked].log_softmax(-1).masked_fill(~torch.from_numpy(right)[marked], -1e4).logsumexp(-1)
        total = total - _WEIGHTS.get(head, 1) * of_right.sum()
    return total / _BATCH_TOKENS


def batches_of(examples: list[Encoded], rng: random.Random) -> list[list[Encoded]]:
    """Of about one length each, so that little is spent on padding."""
    batches: list[list[Encoded]] = [[]]
    for example in sorted(examples, key=lambda each: len(each.tokens) + rng.random()):
        if (len(batches[-1]) + 1) * len(example.tokens) > _BATCH_TOKENS:
            batches.append([])
        batches[-1].append(example)
    return rng.sample(batches, len(batches))


def train(
    model: Tagger, pieces: SentencePieceProcessor, data: Path, passes: int, new: list[Path], shares: tuple[float, float]
) -> None:
    rng, (share, pace) = random.Random(len(new)), shares
    new_lines = tagger_examples.labelled_lines(path for path in new if path.suffix == ".txt")
    new_lines += [line for line in tagger_examples.labelled_lines() if line.startswith(_RARE_INTENTS)] if new else []
    new_sets = {path.name for path in new}
    old_lines = sorted({*tagger_examples.labelled_lines()} - {*new_lines})
    rng.shuffle(old_lines)
    rehearsal = cycle(old_lines)
    body = [each for each in model.encoder.parameters() if each.requires_grad]
    groups = [{"params": body, "peak": _RATE * pace}, {"params": model.heads.parameters(), "peak": _HEAD_RATE * pace}]
    optimiser, began = torch.optim.AdamW(groups, weight_decay=0.05, betas=(0.9, 0.98), fused=True), time.monotonic()
    model.train()
    for done in range(passes):
        examples = tagger_examples.varied_messages([*new_lines, *islice(rehearsal, int(share * len(old_lines)))], rng)
        examples += tagger_examples.partly_labelled(data, examples, rng, share**0.5)
        examples += tagger_judgements.examples(rng, new_sets, share)
        encoded = [
            encode(each, turns.windows(pieces, Turn(each.message.text, each.earlier.text, each.reply))[0])
            for each in examples
        ]
        batches, losses = batches_of(encoded, rng), []
        for step, batch in enumerate(batches, 1):
            progress = (done + step / len(batches)) / passes
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
            loss = loss_of(model, batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_([*body, *model.heads.parameters()], 1)
            optimiser.step()
            optimiser.zero_grad()
            losses.append(loss.item())
            if step % 100 == 0:
                print(
                    f"{progress:.1%}, {time.monotonic() - began:.0f} s, loss {np.mean(losses[-100:]):.3f}", flush=True
                )


def mix_in(model: Tagger, other: dict[str, torch.Tensor], share: float) -> None:
    """Moves the model's weights that share of the way to the others. A head that they lack stays as it is."""
    state = model.state_dict()
    for name, weights in other.items():
        state[name][: len(weights)].lerp_(weights, share)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--passes", type=int, default=6)
    parser.add_argument("--go-on", type=Path, nargs="*", metavar="NEW_FILE")
    parser.add_argument("--briefly", action="store_true")
    arguments, folder = parser.parse_args(), ModelFolder()
    torch.manual_seed(0)
    model = Tagger(folder.path(MULTILINGUAL_EMBEDDER))
    shipped = {} if arguments.go_on is None else shipped_weights.state_of(tagger.TAGGER.path)
    mix_in(model, shipped, 1)
    if shipped:
        for settled in (model.encoder.embeddings, model.encoder.encoder.layer[:_SETTLED_LAYERS]):
            settled.requires_grad_(False)
    pieces = SentencePieceProcessor(str(folder.runnable(MULTILINGUAL_EMBEDDER) / files.SENTENCE_PIECES))
    shares = _FROM_THE_START if arguments.go_on is None else _BRIEFLY if arguments.briefly else _GOING_ON
    train(model, pieces, arguments.data, arguments.passes, arguments.go_on or [], shares)
    mix_in(model, shipped, 0 if arguments.briefly else _KEPT_OF_THE_SHIPPED)
    save_graph(model.eval(), inputs_like(model.words.weight[None, 10:19]), tagger.TAGGER.path, weights_apart=False)
    record(tagger.TAGGER, {"labelled messages": len(tagger_examples.labelled_lines())})


if __name__ == "__main__":
    main()
