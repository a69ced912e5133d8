equivalent: {}
