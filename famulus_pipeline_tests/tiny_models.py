"""Hugging Face models with random weights, saved to a folder. They need the nli extra."""

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "sun", "moon", "star"]


def save_model(folder, kind="bert", labels=("CONTRADICTION", "ENTAILMENT", "NEUTRAL"), **options):
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification, BertTokenizer

    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = AutoConfig.for_model(
        kind,
        vocab_size=len(WORDS),
        intermediate_size=96,
        max_position_embeddings=32,
        initializer_range=0.2,
        id2label=dict(enumerate(labels)),
        **sizes | options,
    )
    model = AutoModelForSequenceClassification.from_config(config).eval()
    # Biases start at 0 and norms at 1, where a wrong use of them would not show.
    for parameter in model.parameters():
        if parameter.ndim == 1:
            parameter.data += 0.1 * torch.randn_like(parameter)
    tokenizer = BertTokenizer(vocab={word: number for number, word in enumerate(WORDS)})
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer
