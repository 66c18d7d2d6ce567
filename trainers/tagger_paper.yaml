# The MultiCoNER paper's token classifier. The paper lowers the rate each epoch; here it falls linearly.
method: tagger
model_name_or_path: google/rembert
num_train_epochs: 3
per_device_train_batch_size: 32
learning_rate: 1e-5
warmup_steps: 0
lora_rank: 0
label_all_pieces: true
swap_share: 0
crop_share: 0
capitals_share: 0
list_share: 0
lookalike_share: 0
respell_share: 0
cohesion: 0
dropout: 0.1
