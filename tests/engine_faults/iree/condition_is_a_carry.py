"""The compiler crashes on a while of two counters, whose condition only returns a third carry."""

import sys

from _modules import error_of

said = error_of("""
func.func @main(%start: tensor<i64>) -> (tensor<i64>, tensor<i64>) {
  %zero = stablehlo.constant dense<0> : tensor<i64>
  %one = stablehlo.constant dense<1> : tensor<i64>
  %two = stablehlo.constant dense<2> : tensor<i64>
  %first = stablehlo.add %start, %one : tensor<i64>
  %go = stablehlo.compare LT, %first, %two, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
  %last:3 = stablehlo.while(%going = %go, %trips = %zero, %n = %first)
      : tensor<i1>, tensor<i64>, tensor<i64>
  cond {
    stablehlo.return %going : tensor<i1>
  } do {
    %counted = stablehlo.add %trips, %one : tensor<i64>
    %next = stablehlo.add %n, %one : tensor<i64>
    %more = stablehlo.compare LT, %next, %two, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    stablehlo.return %more, %counted, %next : tensor<i1>, tensor<i64>, tensor<i64>
  }
  return %last#1, %last#2 : tensor<i64>, tensor<i64>
}
""")
print(said[:200])
sys.exit("Error code: -11" not in said)
