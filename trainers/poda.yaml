# PODA's quick recipe: the defaults of `--method poda`. The steps follow the data's size.
method: poda
model_name_or_path: google-t5/t5-base
lora_rank: 32
target_format: compact
left_to_right_share: 0.25
