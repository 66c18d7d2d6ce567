# A token classifier: the defaults of `--method tagger` for English.
method: tagger
model_name_or_path: FacebookAI/roberta-base
lora_rank: 32
label_all_pieces: true
