# What `poda train` does by default with English text, written out to copy and change.
# Keys at the top hold for every member, and a member's own keys outrank them.
method: committee
voting: hard
judge_model: FacebookAI/roberta-base
members:
  generator:
    method: poda
    model_name_or_path: google-t5/t5-base
  roberta:
    method: tagger
    model_name_or_path: FacebookAI/roberta-base
  t5-encoder:
    method: tagger
    model_name_or_path: google/flan-t5-base
    learning_rate: 1e-3
