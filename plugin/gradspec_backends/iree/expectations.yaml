format: 1
suite: 1
known: []
