# The MultiCoNER paper's Table 1: one model of each kind on all 11 languages. mT5-XL needs a large GPU.
# Only its dev columns can be rebuilt, as the dataset has no test split. Five languages train on a subset.
corpora: [multiconer]
k: [full]
evaluate_on: validation
measures: [precision, recall, f1]

methods:
  Token classification: {config: ../tagger_paper.yaml, save_steps: 1000}
  Template-free: {config: ../template_free_paper.yaml, save_steps: 1000}

published:
  multiconer:
    Token classification: {full: 82}
    Template-free: {full: 79}
