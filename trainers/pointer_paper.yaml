# The PODA paper's Table 2. See poda_paper.yaml for its batch sizes and rates.
# For BART-NER alone, add: --num_orders 0 --use_instruction false
method: pointer
model_name_or_path: facebook/bart-base
num_train_epochs: 200
per_device_train_batch_size: 2
learning_rate: 2e-5
warmup_steps: 0
lora_rank: 0
dropout: 0.1
raw_labels: true
left_to_right_share: 0
swap_share: 0
crop_share: 0
capitals_share: 0
