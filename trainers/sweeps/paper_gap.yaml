# Where the PODA paper's recipe falls short: one change at a time, on a dev sample.
corpora: [conll]
k: [5]
splits: [1]
evaluate_size: 500

methods:
  plain: &plain {config: ../poda_paper.yaml, num_orders: 0, use_instruction: false}
  plain, worded labels: {<<: *plain, raw_labels: false}
  plain, higher rate: {<<: *plain, learning_rate: 3e-4}
  PODA: &short {config: ../poda_paper.yaml, max_steps: 400, lr_scheduler_type: constant}
  PODA, more left to right: {<<: *short, left_to_right_share: 0.25}
  PODA, more left to right, worded labels: {<<: *short, left_to_right_share: 0.25, raw_labels: false}
