format: 1
suite: 1
pin: [version]
known: []
