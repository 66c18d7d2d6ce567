# The PODA paper's recipe. An epoch is every sentence under every instruction.
# Its batch size is 2, 2, 4 and 8 at K = 5, 10, 20 and 50. It gives rates of "2e-5/5e-5" without saying which
# is for what. For its plain baseline, add: --num_orders 0 --use_instruction false
method: poda
model_name_or_path: google-t5/t5-base
num_train_epochs: 40
per_device_train_batch_size: 2
learning_rate: 5e-5
warmup_steps: 0
lora_rank: 0
dropout: 0.1
raw_labels: true
target_format: brackets
left_to_right_share: 0
constrained: false
swap_share: 0
crop_share: 0
capitals_share: 0
list_share: 0
lookalike_share: 0
