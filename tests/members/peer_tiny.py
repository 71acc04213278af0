"""Run by `gector` in its own environment: write tiny taggers, with their logits and outputs."""

import json
import sys
from pathlib import Path

import gector
import tokenizers
import torch
import transformers as t

root = Path(sys.argv[1])
sentences = json.loads((root / "sentences.json").read_text())
tags = (root / "labels.txt").read_text().split()
verbs = gector.load_verb_dict(root / "verbs.txt")
SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 64,
}
RELATIVE = {
    "relative_attention": True,
    "pos_att_type": ["c2p", "p2c"],
    "position_biased_input": False,
}


def trained(kind, wrapper, special, **options):
    core = kind()
    core.train_from_iterator(
        sentences, vocab_size=300, special_tokens=special, show_progress=False, **options
    )
    return wrapper(tokenizer_object=core._tokenizer, add_prefix_space=True)


def encoders():
    bert = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    framing = tokenizers.processors.TemplateProcessing

    def framed(tokenizer, template):
        names = [name for name in template.split() if name != "$A"]
        ids = [(name, tokenizer.convert_tokens_to_ids(name)) for name in names]
        tokenizer.backend_tokenizer.post_processor = framing(single=template, special_tokens=ids)
        return tokenizer

    pieces = trained(tokenizers.BertWordPieceTokenizer, t.BertTokenizerFast, bert)
    yield "bert", t.BertConfig(**SIZES), framed(pieces, "[CLS] $A [SEP]")
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    pieces = trained(tokenizers.ByteLevelBPETokenizer, t.RobertaTokenizerFast, special)
    yield "roberta", t.RobertaConfig(**SIZES), framed(pieces, "<s> $A </s>")
    pieces = trained(tokenizers.ByteLevelBPETokenizer, t.DebertaTokenizerFast, bert)
    yield "deberta", t.DebertaConfig(**SIZES, **RELATIVE), framed(pieces, "[CLS] $A [SEP]")
    special = ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>", "<eod>", "<eop>"]
    kind = tokenizers.SentencePieceUnigramTokenizer
    pieces = trained(kind, t.XLNetTokenizerFast, special, unk_token="<unk>")
    config = t.XLNetConfig(d_model=32, n_layer=2, n_head=2, d_inner=64)
    yield "xlnet", config, framed(pieces, "$A <sep> <cls>")


def answers(model, tokenizer):
    model.eval()
    logits = []
    for sentence in sentences:
        special = not model.config.is_official_model
        words = ["$START", *sentence.split()]
        batch = tokenizer(
            words, is_split_into_words=True, add_special_tokens=special, return_tensors="pt"
        )
        output = model(batch["input_ids"], batch["attention_mask"])
        firsts = [batch.word_ids().index(n) for n in range(len(words))]
        logits += torch.cat([output.logits_d, output.logits_labels], -1)[0, firsts].tolist()
    texts = gector.predict(model, tokenizer, sentences, *verbs, 0.1, 0.3, n_iteration=2)
    return {"logits": logits, "texts": texts}


def as_grammarly(model, extra_rows):
    state = {}
    for name, weight in model.state_dict().items():
        part, _, rest = name.partition(".")
        if part == "bert":
            if "word_embedding" in rest and not extra_rows:
                weight = weight[:-1]
            state[f"text_field_embedder.token_embedder_bert.bert_model.{rest}"] = weight
        elif part == "d_proj_layer":
            state[f"tag_detect_projection_layer._module.{rest}"] = torch.cat([weight, weight + 1])
        else:
            state[f"tag_labels_projection_layer._module.{rest}"] = torch.cat([weight, weight[:1]])
    return state


torch.manual_seed(0)
expected = {}
for name, config, tokenizer in encoders():
    encoder = str(root / f"{name}-encoder")
    config.vocab_size, config.initializer_range = len(tokenizer), 0.2
    t.AutoModel.from_config(config).save_pretrained(encoder)
    tokenizer.save_pretrained(encoder)
    labels = ["<OOV>", *tags[:-2], "<PAD>"]
    ids = {
        "label2id": {tag: n for n, tag in enumerate(labels)},
        "id2label": dict(enumerate(labels)),
    }
    pooled = name in ("bert", "roberta")
    model = gector.GECToR(
        gector.GECToRConfig(encoder, has_add_pooling_layer=pooled, max_length=80, **ids)
    )
    for parameter in model.parameters():
        parameter.data += 0.3 * torch.randn_like(parameter)
    model.d_proj_layer.bias.data[1] += 2  # or a random tagger may never edit
    plain = t.AutoTokenizer.from_pretrained(encoder, add_prefix_space=True)
    tokenizer = t.AutoTokenizer.from_pretrained(encoder, add_prefix_space=True)
    tokenizer.add_special_tokens({"additional_special_tokens": ["$START"]})
    model.save_pretrained(root / name, safe_serialization=name != "bert")
    tokenizer.save_pretrained(root / name)
    expected[name] = answers(model, tokenizer)

    fix = int(name in ("roberta", "deberta"))
    torch.save(as_grammarly(model, fix), root / f"{name}.th")
    model = gector.GECToR.from_official_pretrained(root / f"{name}.th", fix, encoder, str(root))
    expected[f"{name}.th"] = answers(model, tokenizer if fix else plain)
(root / "expected.json").write_text(json.dumps(expected))
