# No gradients, so that inference engines run these too. The tensors are small: the time goes to
# dispatch and control flow.

elementwise_chain:
  about: A chain of 200 elementwise ops, which shows the cost of an op, or what fusion saves.
  program: |
    x = data(float[32, 32])
    a = data(float[32, 32])
    y = x
    for i in unroll(50):
        y = y + 0.04 * tanh(a - y)
    energy = mean(y * y)
    corner = y[:2, :2]
  dtypes: [f32]
  steps:
    - feed: {x: {normal: 1}, a: {normal: 2}}
      fetch:
        energy: 0.6169362332
        corner: [[0.06842882964, -0.1323409421], [-2.073450531, -0.03229048288]]

long_loop:
  about: A while loop of 200 trips with a light body, which shows the cost of a trip.
  program: |
    x = data(float[64])
    v = data(float[64])
    n = data(i64)
    angle, speed, trips = x, v, 0
    while trips < n:
        speed = speed - 0.02 * sin(angle)
        angle = angle + 0.02 * speed
        trips = trips + 1
    spread = mean(angle * angle)
    first = angle[:4]
  dtypes: [f32]
  steps:
    - feed: {x: {normal: 1}, v: {normal: 2}, n: 200}
      fetch:
        trips: 200
        spread: 5.849352339
        first: [-1.544074531, 0.4794280653, -6.259049614, 2.568259241]

branch_in_loop:
  about: Each of 111 trips takes the branch that the Collatz sequence from 27 chooses.
  program: |
    x = data(float[64])
    start = data(i64)
    k, y, trips = start, x, 0
    while k > 1:
        if k % 2 == 0:
            k = k // 2
            y = y * 0.99
        else:
            k = 3 * k + 1
            y = y + 0.05 * sin(x)
        trips = trips + 1
    energy = mean(y * y)
    first = y[:4]
  dtypes: [f32]
  steps:
    - feed: {x: {normal: 1}, start: 27}
      fetch:
        trips: 111
        energy: 1.784996293
        first: [2.18043903, -1.094474367, -0.9561255084, -1.742237658]
