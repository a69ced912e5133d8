# conv2d and the pools.

conv2d_is_a_cross_correlation:
  about: The kernel slides over the image without being flipped.
  rules: [op.value]
  program: |
    x = data(float[1, 1, 3, 3])
    w = data(float[1, 1, 2, 2])
    y = conv2d(x, w)
  steps:
    - feed: {x: [[[[1, 2, 3], [4, 5, 6], [7, 8, 9]]]], w: [[[[1, 10], [100, 1000]]]]}
      fetch: {y: [[[[5421, 6532], [8754, 9865]]]]}

conv2d_mixes_channels:
  about: Each filter sums over all input channels, for each image of the batch.
  rules: [op.value, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[2, 2, 2, 3])
    w = data(float[3, 2, 2, 2])
    y = conv2d(x, w)
  steps:
    - feed:
        x: [[[[-2, 3, 4], [2, -4, 5]], [[-3, -1, 1], [3, -1, 4]]], [[[2, -4, -2], [1, 5, -3]], [[5, 3, 2], [-1, 4, -2]]]]
        w: [[[[1, -4], [-1, 3]], [[-2, 4], [-3, 5]]], [[[2, 4], [2, 5]], [[-3, -2], [1, -1]]], [[[3, -4], [-4, 3]], [[1, -2], [4, 5]]]]
      fetch:
        y: [[[[-40, 35]], [[7, 35]], [[-32, 37]]], [[[57, -30]], [[-11, -28]], [[48, -28]]]]

conv2d_with_stride_and_padding:
  about: Stride and padding are given as height, then width, and the padding is zeros on both sides.
  rules: [op.value]
  program: |
    x = data(float[1, 1, 4, 3])
    w = data(float[1, 1, 3, 2])
    tall, wide = conv2d(x, w, stride=[2, 1], padding=[1, 0]), conv2d(x, w, stride=2, padding=[0, 2])
  steps:
    - feed:
        x: [[[[-3, 5, -2], [-4, -1, 1], [2, 3, 4], [3, 1, -2]]]]
        w: [[[[3, 1], [-2, -4], [-1, 4]]]]
      fetch:
        tall: [[[[-14, 3], [-28, -33]]]]
        wide: [[[[0, 18, -12]]]]

conv2d_with_dilation:
  about: Dilation spreads the kernel's taps, separately in height and width.
  rules: [op.value]
  program: |
    x = data(float[1, 1, 4, 5])
    w = data(float[1, 1, 2, 2])
    y = conv2d(x, w, dilation=[2, 3])
  steps:
    - feed:
        x: [[[[-4, -3, 4, 1, 5], [-2, -1, 3, 2, -4], [2, 3, 1, -3, -2], [5, -1, 4, -1, -4]]]]
        w: [[[[1, 3], [4, -4]]]]
      fetch:
        y: [[[[19, 32], [28, -1]]]]

conv2d_with_groups:
  about: Consecutive filters share a group, and see only that group's consecutive channels.
  rules: [op.value]
  program: |
    x = data(float[1, 4, 1, 2])
    w = data(float[4, 2, 1, 1])
    y = conv2d(x, w, groups=2)
  steps:
    - feed:
        x: [[[[-3, -4]], [[5, -1]], [[1, -2]], [[4, 2]]]]
        w: [[[[3]], [[2]]], [[[4]], [[-1]]], [[[-2]], [[-4]]], [[[-3]], [[5]]]]
      fetch:
        y: [[[[1, -14]], [[-17, -15]], [[-18, -4]], [[17, 16]]]]

conv2d_of_dynamic_size:
  about: Batch, height and width may change from step to step.
  rules: [op.dynamic-shape]
  program: |
    x = data(float[None, 1, None, None])
    w = data(float[1, 1, 2, 2])
    y = conv2d(x, w, stride=2)
  steps:
    - feed: {x: [[[[1, -2, -4, 4, 3], [-1, -3, 5, 2, -4]]]], w: [[[[2, 5], [3, 1]]]]}
      fetch:
        y: [[[[-14, 29]]]]
    - feed: {x: [[[[4, -3], [-4, 3], [1, -2], [2, -1]]], [[[5, 2], [-2, 1], [-4, -1], [-3, 3]]]]}
      fetch:
        y: [[[[-16], [-3]]], [[[15], [-19]]]]

conv2d_gradient:
  about: The image and the kernel get gradients across channels and batch.
  rules: [op.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[2, 2, 2, 3])
    w = data(float[2, 2, 2, 2])
    seed = data(float[2, 2, 1, 2])
    dx, dw = grad(conv2d(x, w), [x, w], seeds=seed)
  steps:
    - feed:
        x: [[[[-2, -4, 3], [2, 4, 1]], [[5, -1, -3], [4, 3, -1]]], [[[1, -3, -4], [5, -2, 2]], [[4, -1, 5], [-3, 2, -4]]]]
        w: [[[[-3, 5], [2, 4]], [[-1, 3], [1, -4]]], [[[-2, 5], [2, -2]], [[4, -1], [1, 3]]]]
        seed: [[[[-1, -4]], [[2, -3]]], [[[1, -2]], [[3, 5]]]]
      fetch:
        dx: [[[[-1, 23, -35], [2, -22, -10]], [[9, -13, -9], [1, 3, 7]]],
             [[[-9, 16, 15], [8, 4, -18]], [[11, 22, -11], [4, 8, 23]]]]
        dw: [[[[25, -3], [-9, -14]], [[5, 2], [-23, 11]]],
             [[[-4, -46], [-3, 9]], [[20, 29], [0, -5]]]]

conv2d_gradient_with_leftover_rows:
  about: Rows and columns that the stride leaves over get zeros, so two sizes of image share one size of seed.
  rules: [op.gradient, op.dynamic-shape]
  program: |
    x = data(float[1, 1, None, None])
    w = data(float[1, 1, 2, 2])
    dx, dw = grad(conv2d(x, w, stride=2), [x, w], seeds=[[[[1, -3]]]])
  steps:
    - feed:
        x: [[[[2, 4, -4, 1, -2], [-3, 5, 3, -1, -4], [3, -3, -1, 4, 2]]]]
        w: [[[[5, 4], [-2, 3]]]]
      fetch:
        dx: [[[[5, 4, -15, -12, 0], [-2, 3, 6, -9, 0], [0, 0, 0, 0, 0]]]]
        dw: [[[[14, 1], [-12, 8]]]]
    - feed: {x: [[[[-2, 2, 5, -1], [-3, 3, -4, 1]]]]}
      fetch:
        dx: [[[[5, 4, -15, -12], [-2, 3, 6, -9]]]]
        dw: [[[[-17, 5], [9, 0]]]]

conv2d_gradient_with_padding_and_dilation:
  about: The gradient honours stride, padding and dilation together, each unequal in height and width.
  rules: [op.gradient]
  program: |
    x = data(float[1, 1, 4, 4])
    w = data(float[1, 1, 2, 3])
    seed = data(float[1, 1, 4, 3])
    dx, dw = grad(conv2d(x, w, stride=[1, 2], padding=[1, 2], dilation=[2, 1]), [x, w], seeds=seed)
  steps:
    - feed:
        x: [[[[2, 1, 4, -1], [-3, -2, 5, 3], [-4, 2, -1, 3], [4, -4, 5, -3]]]]
        w: [[[[5, -1, -4], [1, 4, 2]]]]
        seed: [[[[-1, 5, 3], [-3, -4, 4], [1, -2, 2], [5, -3, -4]]]]
      fetch:
        dx: [[[[-8, 4, 36, -4], [-11, 22, 31, 10], [-45, -13, -12, 20], [0, -8, -2, 8]]]]
        dw: [[[[40, -16, -52], [14, 5, 38]]]]

conv2d_depthwise_gradient:
  about: With one group per channel and two filters each, gradients stay within their group.
  rules: [op.gradient]
  program: |
    x = data(float[2, 2, 2, 2])
    w = data(float[4, 1, 1, 2])
    seed = data(float[2, 4, 2, 1])
    dx, dw = grad(conv2d(x, w, groups=2), [x, w], seeds=seed)
  steps:
    - feed:
        x: [[[[4, -3], [1, -2]], [[-4, 2], [-1, 3]]], [[[5, -2], [3, 1]], [[2, 4], [-1, -4]]]]
        w: [[[[-4, 5]]], [[[-2, 1]]], [[[-3, 4]]], [[[-1, 2]]]]
        seed: [[[[-4], [-3]], [[5], [3]], [[4], [1]], [[-1], [-2]]], [[[2], [3]], [[5], [-2]], [[1], [-1]], [[-3], [4]]]]
      fetch:
        dx: [[[[6, -15], [6, -12]], [[-11, 14], [-1, 0]]],
             [[[-18, 15], [-8, 13]], [[0, -2], [-1, 4]]]]
        dw: [[[[0, 17]]], [[[42, -33]]], [[[-14, 19]]], [[[-4, -36]]]]

conv2d_gradient_of_empty_batch:
  about: No images give no results, and zeros as the kernel's gradient.
  rules: [op.zero-size, op.gradient]
  program: |
    x = data(float[0, 1, 3, 3])
    w = data(float[2, 1, 2, 2])
    y = conv2d(x, w)
    dx, dw = grad(y, [x, w])
  steps:
    - feed: {x: {shape: [0, 1, 3, 3]}, w: [[[[2, -4], [-1, 4]]], [[[3, 5], [-3, 1]]]]}
      fetch: {y: {shape: [0, 2, 2, 2]}, dx: {shape: [0, 1, 3, 3]}, dw: 0}

conv2d_second_order_of_image_gradient:
  about: A penalty on the image's gradient reaches the kernel and the seed.
  rules: [op.higher-order]
  program: |
    x = data(float[1, 2, 3, 3])
    w = data(float[1, 2, 2, 2])
    seed = data(float[1, 1, 2, 2])
    dx = grad(conv2d(x, w, stride=2, padding=1), x, seeds=seed)
    dxw, dxseed = grad(dx * x, [w, seed])
  steps:
    - feed:
        x: [[[[1, 3, 4], [-4, -1, 2], [-3, 5, -2]], [[-3, -1, -2], [3, 1, -4], [2, 4, 5]]]]
        w: [[[[1, -3], [3, 4]], [[-4, -1], [2, 5]]]]
        seed: [[[[5, 2], [3, -4]]]]
      fetch:
        dxw: [[[[4, -20], [-14, 12]], [[-4, 25], [-18, -33]]]]
        dxseed: [[[[-11, 13], [7, 33]]]]

conv2d_second_order_of_kernel_gradient:
  about: A penalty on a grouped, dilated kernel's gradient reaches the image and the seed.
  rules: [op.higher-order]
  program: |
    x = data(float[1, 2, 1, 4])
    w = data(float[2, 1, 1, 2])
    seed = data(float[1, 2, 1, 2])
    dw = grad(conv2d(x, w, dilation=2, groups=2), w, seeds=seed)
    dwx, dwseed = grad(dw * w, [x, seed])
  steps:
    - feed:
        x: [[[[3, 5, 2, 4]], [[-1, -3, 1, -4]]]]
        w: [[[[-1, 1]]], [[[2, 3]]]]
        seed: [[[[-3, 4]], [[-4, 1]]]]
      fetch:
        dwx: [[[[3, -4, -3, 4]], [[-8, 2, -12, 3]]]]
        dwseed: [[[[-1, -1]], [[1, -18]]]]

# Pools

max_pool2d_and_avg_pool2d:
  about: The stride defaults to the kernel, and what does not fill a window is left out.
  rules: [op.value, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[1, 2, 3, 5])
    largest, average = max_pool2d(x, 2), avg_pool2d(x, 2)
  steps:
    - feed:
        x: [[[[-10, 0, -13, 14, -1], [13, 3, 1, 5, 8], [-14, 9, 12, -3, -9]], [[-11, 4, 10, -5, 2], [-2, -8, 11, 6, -7], [-12, 7, -6, -4, -15]]]]
      fetch:
        largest: [[[[13, 14]], [[4, 11]]]]
        average: [[[[1.5, 1.75]], [[-4.25, 5.5]]]]

max_pool2d_and_avg_pool2d_with_oblong_windows:
  about: Kernel and stride are given as height, then width, and windows may overlap.
  rules: [op.value]
  program: |
    x = data(float[1, 1, 4, 4])
    largest, average = max_pool2d(x, [2, 3], stride=[2, 1]), avg_pool2d(x, [1, 2], stride=[3, 1])
  steps:
    - feed: {x: [[[[-5, 4, 1, -2], [0, -3, 6, -7], [-1, 5, -8, 2], [-4, 3, -6, 7]]]]}
      fetch:
        largest: [[[[6, 6], [5, 7]]]]
        average: [[[[-0.5, 2.5, -0.5], [-0.5, -1.5, 0.5]]]]

max_pool2d_ignores_padding:
  about: Padding never wins, even against negative values.
  rules: [op.value]
  program: |
    x = data(float[1, 1, 2, 3])
    y = max_pool2d(x, 2, padding=1)
  steps:
    - feed: {x: [[[[-1, -5, -3], [-4, -2, -6]]]]}
      fetch: {y: [[[[-1, -3], [-4, -2]]]]}

avg_pool2d_counts_padding:
  about: Padding counts as zeros, so every window has the same divisor.
  rules: [op.value]
  program: |
    x = data(float[1, 1, 2, 3])
    y = avg_pool2d(x, 2, padding=[1, 0], stride=[2, 1])
  steps:
    - feed: {x: [[[[4, 8, 20], [-12, 16, 24]]]]}
      fetch: {y: [[[[3, 7], [1, 10]]]]}

max_pool2d_gradient:
  about: An element that wins several overlapping windows gets all their seeds, in its own channel.
  rules: [op.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[1, 2, 2, 3])
    dx = grad(max_pool2d(x, 2, stride=1), x, seeds=[[[[1, 2]], [[4, 8]]]])
  steps:
    - feed: {x: [[[[1, 9, 2], [3, 4, 5]], [[2, 1, 7], [6, 3, 4]]]]}
      fetch: {dx: [[[[0, 3, 0], [0, 0, 0]], [[0, 0, 8], [4, 0, 0]]]]}

max_pool2d_gradient_with_padding:
  about: Seeds go to positions in the image, not in its padded copy.
  rules: [op.gradient]
  program: |
    x = data(float[1, 1, 2, 3])
    dx = grad(max_pool2d(x, 2, padding=1), x, seeds=[[[[1, 2], [4, 8]]]])
  steps:
    - feed: {x: [[[[-1, -5, -3], [-4, -2, -6]]]]}
      fetch: {dx: [[[[1, 0, 2], [4, 8, 0]]]]}

max_pool2d_gradient_at_a_tie:
  about: The elements that tie in a window share its seed.
  rules: [op.tie]
  program: |
    x = data(float[1, 1, 2, 2])
    dx = grad(max_pool2d(x, 2), x, seeds=6)
    shared, other = sum(dx), dx[0, 0, 0, 0]
  steps:
    - feed: {x: [[[[1, 5], [5, 5]]]]}
      fetch: {shared: 6, other: 0}

max_pool2d_second_order:
  about: The gradient's own gradient picks the same winners.
  rules: [op.higher-order]
  program: |
    x = data(float[1, 1, 2, 3])
    first = grad(max_pool2d(x, [2, 1]) ** 3, x)
    second = grad(first, x, seeds=[[[[1, 2, 3], [4, 5, 6]]]])
  steps:
    - feed: {x: [[[[1, -4, 3], [-2, -1, 2]]]]}
      fetch: {first: [[[[3, 0, 27], [0, 3, 0]]]], second: [[[[6, 0, 54], [0, -30, 0]]]]}

avg_pool2d_gradient:
  about: Each seed spreads evenly over its window; overlaps add up, and the padding's share is lost.
  rules: [op.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[1, 1, 3, 3])
    dx = grad(avg_pool2d(x, 2, stride=[2, 1], padding=[1, 0]), x, seeds=[[[[4, 8], [16, 32]]]])
  steps:
    - feed: {x: [[[[-1, -3, 5], [3, 2, -4], [-2, 4, 1]]]]}
      fetch: {dx: [[[[1, 3, 2], [4, 12, 8], [4, 12, 8]]]]}

avg_pool2d_second_order:
  about: The square of a window's mean couples the elements of that window, and no leftover one.
  rules: [op.higher-order]
  program: |
    x = data(float[1, 1, 1, 5])
    first = grad(square(avg_pool2d(x, [1, 2])), x)
    second = grad(first, x, seeds=[[[[1, 3, 10, 30, 100]]]])
  steps:
    - feed: {x: [[[[1, 5, -4, 2, 7]]]]}
      fetch: {first: [[[[3, 3, -1, -1, 0]]]], second: [[[[2, 2, 20, 20, 0]]]]}

max_pool2d_and_avg_pool2d_gradient_of_dynamic_size:
  about: Both pools follow the width and the batch of each step, an empty batch included.
  rules: [op.gradient, op.dynamic-shape, op.zero-size]
  program: |
    x = data(float[None, 1, 1, None])
    y = 10 * max_pool2d(x, [1, 2]) + 2 * avg_pool2d(x, [1, 2])
    dx = grad(y, x)
  steps:
    - feed: {x: [[[[1, 2, 4, 3, 9]]]]}
      fetch: {y: [[[[23, 47]]]], dx: [[[[1, 11, 11, 1, 0]]]]}
    - feed: {x: {shape: [0, 1, 1, 2]}}
      fetch: {y: {shape: [0, 1, 1, 1]}, dx: {shape: [0, 1, 1, 2]}}

pooling_with_padding_above_half:
  about: Padding may be anything below the kernel, so that a corner window holds one element.
  rules: [op.value]
  since: 2
  program: |
    x = data(float[1, 1, 2, 2])
    largest = max_pool2d(x, 3, stride=1, padding=2)
    average = avg_pool2d(x, [3, 2], stride=[2, 1], padding=[2, 0])
  steps:
    - feed: {x: [[[[-6, -12], [-3, -9]]]]}
      fetch:
        largest: [[[[-6, -6, -6, -12], [-3, -3, -3, -9], [-3, -3, -3, -9], [-3, -3, -3, -9]]]]
        average: [[[[-3], [-5]]]]

pooling_gradient_with_padding_above_half:
  about: With wide padding, each window's seed goes to its own elements, and none to the padding.
  rules: [op.gradient]
  since: 2
  program: |
    x = data(float[1, 1, 3, 4])
    seeds = data(float[1, 1, 3, 4])
    of_max = grad(max_pool2d(x, [3, 4], stride=2, padding=[2, 3]), x, seeds=seeds)
    of_avg = grad(avg_pool2d(x, [3, 4], stride=2, padding=[2, 3]), x, seeds=seeds * 12)
  steps:
    - feed:
        x: [[[[-6, -2, -4, -10], [-3, -9, -1, -11], [-5, -8, -7, -12]]]]
        seeds: [[[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]]]
      fetch:
        of_max: [[[[1, 5, 0, 12], [5, 0, 13, 0], [19, 0, 11, 12]]]]
        of_avg: [[[[14, 18, 18, 22], [11, 13, 13, 15], [30, 34, 34, 38]]]]

max_pool2d_gradient_is_linear_in_its_seed:
  about: The gradient of a pooling gradient with respect to its seed picks each window's winner.
  rules: [op.higher-order]
  since: 2
  program: |
    x = data(float[1, 1, 2, 2])
    seeds = data(float[1, 1, 2, 1])
    dx = grad(max_pool2d(x, [1, 2]), x, seeds=seeds)
    dseeds = grad(dx, seeds, seeds=[[[[1, 2], [3, 4]]]])
  steps:
    - {feed: {x: [[[[5, 6], [8, 7]]]], seeds: 1}, fetch: {dseeds: [[[[2], [3]]]]}}
