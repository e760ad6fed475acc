"""Tiny checkpoints of the real architectures, with their real tokenizer classes, and toy data."""

import random
import string

from clozeplaus.formats.claire import write_labelled
from clozeplaus.items import KINDS, LabelledItem, Verdict, make_item

GOOD = ["cake", "bread", "the pie", "rice"]
FAIR = ["bowl", "the pan", "spoon"]
BAD = ["car", "the moon", "shoe"]
VERBS = ["bake", "serve", "cut", "eat"]
WORDS = sorted({*" ".join(GOOD + FAIR + BAD + VERBS).split(), "now", "slowly", "how", "to", "then"})
_SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 64,
    "initializer_range": 0.2,
}


def checkpoint(folder, architecture):
    import torch
    import transformers as hub

    torch.manual_seed(0)
    letters = string.ascii_lowercase + string.digits
    if architecture == "xlnet":
        special = ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>", "<eod>", "<eop>"]
        vocabulary = [(piece, 0.0) for piece in special] + [(f"▁{word}", -1.0) for word in WORDS]
        tokenizer = hub.XLNetTokenizer(vocab=vocabulary + [(one, -5.0) for one in f"▁.{letters}"])
        config = hub.XLNetConfig(
            vocab_size=len(tokenizer),
            d_model=32,
            n_layer=2,
            n_head=2,
            d_inner=64,
            initializer_range=0.2,
        )
        model = hub.XLNetLMHeadModel(config)
    else:
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *WORDS, *letters]
        pieces += [f"##{letter}" for letter in letters]
        vocabulary = {piece: at for at, piece in enumerate(pieces)}
        if architecture == "electra":
            tokenizer = hub.ElectraTokenizer(vocab=vocabulary)
            config = hub.ElectraConfig(vocab_size=len(pieces), embedding_size=16, **_SIZES)
            model = hub.ElectraForPreTraining(config)
        else:
            tokenizer = hub.BertTokenizer(vocab=vocabulary)
            model = hub.BertForMaskedLM(hub.BertConfig(vocab_size=len(pieces), **_SIZES))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def labelled(count, seed):
    """Made-up items in which food fits, kitchenware is so-so and the rest does not."""
    rng = random.Random(seed)
    items = []
    for number in range(count):
        gold = (rng.choice([4.5, 5.0]), rng.choice([3.0, 3.5]), rng.choice([1.0, 2.0]))
        item = make_item(
            f"{rng.choice(VERBS)} ___ {rng.choice(['now', 'slowly', 'then eat'])}.",
            [rng.choice(group) for group in (GOOD, FAIR, BAD)],
            title=f"How to {rng.choice(VERBS)} {string.ascii_lowercase[seed]}",
            id=str(number),
            kind=KINDS[number % 4],
            gold=gold,
        )
        items.append(LabelledItem(item, tuple(map(Verdict.of, gold))))
    return items


def write_split(folder, split, items):
    folder.mkdir(parents=True, exist_ok=True)
    for part, content in write_labelled(items).items():
        (folder / f"{split}_{part}.tsv").write_bytes(content)
    return folder / f"{split}_data.tsv"
