# Label words in place of entities: the defaults of `--method template_free` for English.
method: template_free
model_name_or_path: google/flan-t5-base
lora_rank: 32
label_words: names
alignment: exact
