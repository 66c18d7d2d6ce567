# A tagger for thousands of sentences, which need larger batches and no augmentation.
method: tagger
model_name_or_path: FacebookAI/xlm-roberta-base
num_train_epochs: 2
per_device_train_batch_size: 16
learning_rate: 1e-3
swap_share: 0
crop_share: 0
list_share: 0
lookalike_share: 0
