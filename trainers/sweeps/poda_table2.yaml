# The PODA paper's Table 2: BART-NER, with and without orders. 36 runs, meant for a GPU.
# ACE-2005 needs your own licensed copy; without one, add: --corpora conll
corpora: [conll, ace05]
k: [10, 20, 50]
evaluate_on: test

methods:
  BART-NER:
    <<: &paper
      config: ../pointer_paper.yaml
      save_steps: 1000
      by_k:
        20: {per_device_train_batch_size: 4}
        50: {per_device_train_batch_size: 8}
    num_orders: 0
    use_instruction: false
  PODA (BART-NER): *paper

published:
  conll:
    BART-NER: {10: 23.43, 20: 38.87, 50: 56.99}
    PODA (BART-NER): {10: 39.14, 20: 53.11, 50: 68.06}
  ace05:
    BART-NER: {10: 25.64, 20: 35.58, 50: 49.17}
    PODA (BART-NER): {10: 34.30, 20: 42.18, 50: 56.24}
