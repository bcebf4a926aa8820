repo:
  namespace: ert
