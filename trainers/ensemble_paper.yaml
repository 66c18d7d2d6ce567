# The MultiCoNER paper's ensemble: tagger_paper.yaml with three seeds. Its other vote is `hard`.
method: committee
voting: soft
members:
  seed-1: {method: tagger, seed: 1}
  seed-2: {method: tagger, seed: 2}
  seed-3: {method: tagger, seed: 3}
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
