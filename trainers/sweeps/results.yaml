# This project's own results, on whole test sets. The grids run in this order, the most important first.
evaluate_on: test

methods:
  default: {}
  default + unlabelled: {unlabeled: true}
  default, plain T5:  # For Flan-T5, whose instruction data probably includes a CoNLL task.
    judge_model: FacebookAI/roberta-base
    members:
      generator: {method: poda}
      roberta: {method: tagger}
      t5-encoder: {method: tagger, model_name_or_path: google-t5/t5-base, learning_rate: 1e-3}
  paper's PODA: {config: ../poda_paper.yaml, save_steps: 200}
  paper's plain T5: {config: ../poda_paper.yaml, num_orders: 0, use_instruction: false, save_steps: 200}
  # The quick recipe's steps follow the number of sentences alone, so these four take as many.
  quick, 0 orders: {method: poda, num_orders: 0, use_instruction: false}
  quick, 1 order: {method: poda, num_orders: 1}
  quick, 4 orders: {method: poda, num_orders: 4}
  quick, 24 orders: {method: poda}  # All that four types have.

grids:
  - {corpora: conll, k: [5, 10], methods: default}
  - {corpora: mit_movie, k: [10, 5], methods: default}
  - {corpora: conll, k: 10, methods: ["default, plain T5"]}
  - {corpora: conll, k: [20, 50], splits: 1, methods: default}
  - {corpora: mit_movie, k: [20, 50], splits: 1, methods: default}
  # The third split has the fewest sentences, and so the fewest steps.
  - {corpora: conll, k: 5, splits: 3, methods: ["paper's plain T5", "paper's PODA"]}
  - {corpora: conll, k: 10, methods: ["quick, 0 orders", "quick, 24 orders"]}
  - {corpora: conll, k: [5, 10], methods: default + unlabelled}
  - {corpora: [genia, mit_restaurant, wnut17], k: 10, splits: 1, methods: default}
  - {corpora: conll, k: 10, splits: 1, methods: ["quick, 1 order", "quick, 4 orders"]}

# From the PODA paper's Table 1.
published:
  conll:
    plain T5: {5: 36.77, 10: 43.32, 20: 61.76, 50: 70.35}
    PODA: {5: 59.31, 10: 65.54, 20: 71.68, 50: 75.66}
    EntLM with Viterbi: {5: 51.32, 10: 66.86, 20: 71.23, 50: 74.80}
  mit_movie:
    plain T5: {5: 53.17, 10: 62.96, 20: 68.14, 50: 72.49}
    PODA: {5: 62.14, 10: 66.62, 20: 70.03, 50: 74.08}
    EntLM with Viterbi: {5: 49.15, 10: 59.21, 20: 63.85, 50: 72.99}
