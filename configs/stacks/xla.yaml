# One compiled program for the whole graph. All values are estimates.
version: 1
launch_overhead: 1 us
buffering: 2
