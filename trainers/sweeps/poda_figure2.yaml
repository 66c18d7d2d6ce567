# The PODA paper's Figure 2: F1 on CoNLL-2003 against the number of orders. 48 runs, meant for a GPU.
# The paper's text names none, one and all (24); 4 is our own point between. An epoch holds every order, so more
# orders also mean more steps. With poda_table1.yaml's --results file, the runs of 0 orders are done once.
corpora: [conll]
k: [5, 10, 20, 50]
evaluate_on: test
plot_against: num_orders

methods:
  0 orders:
    <<: &paper
      config: ../poda_paper.yaml
      save_steps: 1000
      by_k:
        20: {per_device_train_batch_size: 4}
        50: {per_device_train_batch_size: 8}
    num_orders: 0
    use_instruction: false
  1 order: {<<: *paper, num_orders: 1}
  4 orders: {<<: *paper, num_orders: 4}
  24 orders: {<<: *paper, num_orders: 24}
