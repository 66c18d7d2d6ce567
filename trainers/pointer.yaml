# BART-NER with PODA's orders: the defaults of `--method pointer`.
# For BART-NER alone, add: --num_orders 0 --use_instruction false
method: pointer
model_name_or_path: facebook/bart-base
lora_rank: 32
