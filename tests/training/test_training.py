import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import gec, m2

from gec_ensemble.members.tagger.labelling import align, first_pass
from gec_ensemble.members.tagger.tags import apply_tags
from gec_ensemble.members.tagger.verbs import dictionary_form
from gec_ensemble.training import trainer

WORDS = ["go", "goes", "went", "The", "the", "cat", "cats", ",", "a", "lot", "alot", "e-mail"]
sentences = st.lists(st.sampled_from(WORDS), max_size=7).map(tuple)


@given(sentences, sentences)
def test_repeated_passes_of_tags_reach_the_target(source, target):
    for _ in range(len(target) + 1):
        words, tags = first_pass(align(source, target))
        assert words == source
        source = apply_tags(source, tags, dictionary_form)
    assert source == target


def test_transforms_are_preferred_to_replacements():
    pair = ("she go every day cat", "So She went everyday cats")
    _, tags = first_pass(align(*(tuple(text.split()) for text in pair)))
    assert tags == [
        "$APPEND_So",
        "$TRANSFORM_CASE_CAPITAL",
        "$TRANSFORM_VERB_VB_VBD",
        "$MERGE_SPACE",
        "$KEEP",
        "$TRANSFORM_AGREEMENT_PLURAL",
    ]


@pytest.fixture
def command(tmp_path, file):
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer, set_seed

    set_seed(0)
    vocab = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "he", "we", "go", "goes", "home", "."]
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertForMaskedLM(BertConfig(vocab_size=len(vocab), hidden_size=32, **sizes)).save_pretrained(
        tmp_path / "encoder"
    )
    BertTokenizer({word: n for n, word in enumerate(vocab)}).save_pretrained(tmp_path / "encoder")
    first = file("a.m2", m2("he go home .", (1, 2, "goes")) * 30)
    second = file("b.m2", m2("he home .", (1, 1, "goes")) * 30 + m2("he goes home .") * 30)
    options = [
        "--epochs=6",
        "--batch-pieces=64",
        "--learning-rate=0.01",
        "--correct-share=1",
        "--noise=0",
    ]
    return ["train", "--encoder", tmp_path / "encoder", "--data", first, second, *options]


@pytest.mark.parametrize("kind", [[], ["--full"]])
def test_a_trained_tagger_corrects_and_can_be_shared(cli, command, tmp_path, kind):
    assert cli(*command, *kind, "-o", tmp_path / "out").out == ""
    assert {path.suffix for path in (tmp_path / "out").iterdir()} == {".json", ".safetensors"}
    gec(tmp_path / "out").save_pretrained(tmp_path / "ensemble")
    (tmp_path / "encoder").rename(tmp_path / "moved")
    results = gec(model=tmp_path / "ensemble")(["he go home.", "he home."])
    assert [result["corrected_text"] for result in results] == ["he goes home."] * 2
    assert "already holds a model" in cli(*command, "-o", tmp_path / "out").error


def test_an_interrupted_run_resumes_to_the_same_weights(cli, command, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "CHECKPOINT_STEPS", 20)
    assert not cli(*command, "-o", tmp_path / "whole").error
    steps, forward = [], trainer.Learner.forward

    def interrupted(self, input_ids, attention_mask, firsts, labels):
        steps.append(1)
        if len(steps) == 45:
            raise KeyboardInterrupt
        return forward(self, input_ids, attention_mask, firsts, labels)

    monkeypatch.setattr(trainer.Learner, "forward", interrupted)
    assert cli(*command, "-o", tmp_path / "resumed").error
    assert not cli(*command, "-o", tmp_path / "resumed").error
    assert len(steps) < 45 + 30
    weights = [
        (tmp_path / name / "model.safetensors").read_bytes() for name in ("whole", "resumed")
    ]
    assert weights[0] == weights[1]


def test_parallel_text(cli, command, file, tmp_path):
    sides = [
        "--source",
        file("s.txt", "he go home.\n"),
        "--target",
        file("t.txt", "he goes home.\n"),
    ]
    assert not cli(*command[:3], *sides, "-o", tmp_path / "out").error
    assert (
        "$TRANSFORM_VERB_VB_VBZ" in json.loads((tmp_path / "out/config.json").read_text())["tags"]
    )
    assert "--source and --target" in cli(*command[:3], *sides[:2], "-o", tmp_path / "other").error
