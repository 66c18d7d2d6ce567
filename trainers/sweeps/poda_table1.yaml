# The PODA paper's Table 1: T5 and Flan-T5, with and without orders. 144 runs, meant for a GPU.
# ACE-2005 needs your own licensed copy; without one, add: --corpora conll mit_movie
corpora: [conll, mit_movie, ace05]
k: [5, 10, 20, 50]
evaluate_on: test

methods:
  T5: &plain
    <<: &paper
      config: ../poda_paper.yaml
      save_steps: 1000
      by_k:
        20: {per_device_train_batch_size: 4}
        50: {per_device_train_batch_size: 8}
    num_orders: 0
    use_instruction: false
  Flan-T5: {<<: *plain, model_name_or_path: google/flan-t5-base}
  PODA (T5): *paper
  PODA (Flan-T5): {<<: *paper, model_name_or_path: google/flan-t5-base}

published:
  conll:
    T5: {5: 36.77, 10: 43.32, 20: 61.76, 50: 70.35}
    Flan-T5: {5: 44.08, 10: 59.35, 20: 67.94, 50: 72.74}
    PODA (T5): {5: 59.31, 10: 65.54, 20: 71.68, 50: 75.66}
    PODA (Flan-T5): {5: 58.07, 10: 64.79, 20: 69.37, 50: 73.09}
  mit_movie:
    T5: {5: 53.17, 10: 62.96, 20: 68.14, 50: 72.49}
    Flan-T5: {5: 55.74, 10: 62.52, 20: 68.59, 50: 73.09}
    PODA (T5): {5: 62.14, 10: 66.62, 20: 70.03, 50: 74.08}
    PODA (Flan-T5): {5: 62.86, 10: 65.50, 20: 68.81, 50: 73.02}
  ace05:
    T5: {5: 25.71, 10: 28.78, 20: 34.47, 50: 43.10}
    Flan-T5: {5: 28.30, 10: 35.26, 20: 39.05, 50: 43.82}
    PODA (T5): {5: 33.42, 10: 38.73, 20: 42.22, 50: 44.85}
    PODA (Flan-T5): {5: 36.44, 10: 40.45, 20: 41.36, 50: 45.22}
