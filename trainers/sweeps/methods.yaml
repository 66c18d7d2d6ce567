# Each method alone with its defaults, at K=10 on whole test sets.
evaluate_on: test
measures: [f1, recall]

methods:
  poda: {method: poda}
  pointer: {method: pointer}
  pointer, no orders: {method: pointer, num_orders: 0, use_instruction: false}
  tagger: {method: tagger}
  template_free: {method: template_free}

grids:
  - {corpora: conll, k: 10, methods: [pointer, "pointer, no orders", tagger]}
  - {corpora: conll, k: 10, splits: 1, methods: template_free}
  - {corpora: genia, k: 10, splits: 1, methods: [tagger, pointer, poda]}

# From the PODA paper's Table 2.
published:
  conll:
    BART-NER: {10: 23.43}
    PODA (BART-NER): {10: 39.14}
