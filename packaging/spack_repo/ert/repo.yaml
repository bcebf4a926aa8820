repo:
  namespace: ert
  api: v2.0
