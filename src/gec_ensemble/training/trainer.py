"""Training a tagger with transformers' Trainer."""

import hashlib
import random
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path

import torch
from accelerate import PartialState
from peft.helpers import disable_input_dtype_casting
from transformers import AutoConfig, Trainer, TrainingArguments, set_seed

from gec_ensemble.edits.edit import Tokens
from gec_ensemble.errors import GecError
from gec_ensemble.hub import Hub
from gec_ensemble.members.batching import batches
from gec_ensemble.members.placement import has_native_bfloat16
from gec_ensemble.members.tagger.layouts import OWN_LENGTH, load_tokenizer
from gec_ensemble.members.tagger.padded import pad
from gec_ensemble.members.tagger.pieces import Encoded, PieceEncoder
from gec_ensemble.members.tagger.tags import KEEP, UNKNOWN
from gec_ensemble.training.examples import Examples
from gec_ensemble.training.learner import Learner
from gec_ensemble.training.recipe import Recipe
from gec_ensemble.training.saving import save_adapter, save_whole

CHECKPOINT_STEPS = 250
Batch = list[tuple[Encoded, list[int]]]


def _batches(
    examples: Examples, recipe: Recipe, pieces: PieceEncoder, tags: list[str]
) -> Iterator[Batch]:
    """The whole run's batches, in order, so that a resumed run sees the same ones."""
    rng = random.Random(recipe.seed)
    ids = {tag: number for number, tag in enumerate(tags)}
    for epoch in range(recipe.epochs):
        tagged = examples.epoch(
            rng, correct_share=recipe.correct_share, noise=recipe.noise_in(epoch)
        )
        rows = [(pieces.encode(w), [ids.get(t, ids[UNKNOWN]) for t in ts]) for w, ts in tagged]
        rows = [row for row in rows if len(row[0].ids) <= OWN_LENGTH]
        rng.shuffle(rows)
        groups = list(batches([len(encoded.ids) for encoded, _ in rows], recipe.batch_pieces))
        rng.shuffle(groups)
        yield from ([rows[index] for index in group] for group in groups)


def _last_checkpoint(folder: Path) -> str | None:
    """The Trainer writes its state last, so a checkpoint without it was interrupted."""
    whole = [state.parent for state in folder.glob("checkpoint-*/trainer_state.json")]
    return str(max(whole, key=lambda path: int(path.name.split("-")[1]))) if whole else None


def train(pairs: Sequence[tuple[Tokens, Tokens]], recipe: Recipe, folder: Path) -> None:
    """Train on (source, correction) pairs. Run again, it resumes from its last checkpoint."""
    if (folder / "config.json").exists():
        raise GecError(f"{folder} already holds a model. Remove it, or choose another folder.")
    if all(source == target for source, target in pairs):
        raise GecError("The training data holds no corrections.")
    encoder = Hub().locate(recipe.encoder)
    set_seed(recipe.seed)
    examples = Examples(pairs, recipe.passes)
    tags = examples.vocabulary(recipe.tags)
    counts = torch.tensor([float(examples.tag_counts[tag]) for tag in tags])
    counts[tags.index(UNKNOWN)] = examples.tag_counts.total() - counts.sum()
    tokenizer = load_tokenizer(encoder.path)
    # Each layout has its own rule for $START, and some encoders have more rows than pieces.
    start = len(tokenizer) if recipe.full else AutoConfig.from_pretrained(encoder.path).vocab_size
    pieces = PieceEncoder(tokenizer, start=start, special_tokens=True)
    dataset = list(_batches(examples, recipe, pieces, tags))
    if not dataset:
        raise GecError(f"Every training sentence is longer than {OWN_LENGTH} pieces.")
    device = PartialState().device
    bfloat16 = has_native_bfloat16(device)
    learner = Learner(recipe, encoder.path, counts + 1, tags.index(KEEP), bfloat16)

    def collate(items: list[Batch]) -> dict[str, torch.Tensor]:
        (batch,) = items
        labels = torch.tensor([label for _, labels in batch for label in labels])
        return {**pad([encoded for encoded, _ in batch], tokenizer.pad_token_id), "labels": labels}

    # Only the same data and recipe may resume a run.
    checkpoints = folder / f"run-{hashlib.sha256(repr((recipe, pairs)).encode()).hexdigest()[:12]}"
    arguments = TrainingArguments(
        output_dir=str(checkpoints),
        num_train_epochs=1,
        per_device_train_batch_size=1,
        train_sampling_strategy="sequential",
        learning_rate=recipe.peak_learning_rate,
        warmup_steps=0.04,
        adam_beta2=0.99,
        weight_decay=0.01,
        bf16=bfloat16,
        use_cpu=device.type == "cpu",
        logging_steps=100,
        save_steps=CHECKPOINT_STEPS,
        save_total_limit=1,
        remove_unused_columns=False,
        dataloader_pin_memory=False,
        seed=recipe.seed,
    )
    trainer = Trainer(learner, arguments, data_collator=collate, train_dataset=dataset)
    with disable_input_dtype_casting(learner), redirect_stdout(sys.stderr):
        trainer.train(resume_from_checkpoint=_last_checkpoint(checkpoints))
    if trainer.is_world_process_zero():
        (save_whole if recipe.full else save_adapter)(learner, tags, encoder, folder)
        shutil.rmtree(checkpoints)
