# The MultiCoNER paper's template-free model. The paper does not give its epochs; these are its tagger's.
# The label words come from the training data, and the checkpoint holds them.
method: template_free
model_name_or_path: google/mt5-xl
num_train_epochs: 3
per_device_train_batch_size: 8
learning_rate: 5e-5
warmup_steps: 0
lora_rank: 0
dropout: 0.1
label_words: frequent
alignment: paper
swap_share: 0
crop_share: 0
capitals_share: 0
