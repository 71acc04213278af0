"""The network in training, and its loss."""

from pathlib import Path

from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from transformers import AutoConfig, AutoModel

from gec_ensemble.members.tagger.layouts import adapted_layers
from gec_ensemble.members.tagger.padded import word_states
from gec_ensemble.training.recipe import Recipe

LORA_SCALE = 2
_DROPOUTS = ("attention_probs_dropout_prob", "hidden_dropout_prob", "dropout")


class Learner(nn.Module):
    def __init__(
        self, recipe: Recipe, folder: Path, counts: Tensor, keep_id: int, bfloat16: bool
    ) -> None:
        super().__init__()
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if not recipe.full:  # the noise regularises an adapter, at no cost in time
            config.update({name: 0.0 for name in _DROPOUTS if hasattr(config, name)})
        # On a CPU, the fused attention's backward pass is slower than the plain one.
        self.encoder = AutoModel.from_pretrained(
            folder,
            config=config,
            dtype="float32",
            attn_implementation="eager",
            trust_remote_code=False,
        )
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None
        rows = config.vocab_size
        embeddings = self.encoder.resize_token_embeddings(rows + 1, mean_resizing=False).weight.data
        embeddings[rows] = embeddings[:rows].mean(0)
        if not recipe.full:
            self._adapt(recipe.rank, bfloat16)
        self.tag_head = nn.Linear(config.hidden_size, len(counts))
        # Starting from the tags' frequencies saves the steps that would only learn them.
        self.tag_head.bias.data = (counts / counts.sum()).log()
        self.tag_head.weight.data.zero_()
        self.error_head = nn.Linear(config.hidden_size, 2)
        self._keep_id = keep_id

    def _adapt(self, rank: int, bfloat16: bool) -> None:
        layers = adapted_layers(self.encoder)
        lora = LoraConfig(r=rank, lora_alpha=LORA_SCALE * rank, target_modules=layers)
        inject_adapter_in_model(lora, self.encoder)
        for parameter in self.encoder.parameters():
            if bfloat16 and not parameter.requires_grad:
                parameter.data = parameter.data.bfloat16()

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, firsts: Tensor, labels: Tensor
    ) -> dict[str, Tensor]:
        states = word_states(self.encoder, input_ids, attention_mask, firsts)
        tagging = cross_entropy(self.tag_head(states), labels)
        detection = cross_entropy(self.error_head(states), (labels != self._keep_id).long())
        return {"loss": tagging + detection}
