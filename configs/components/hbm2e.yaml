# HBM2E at 3.2 Gb/s a pin: one stack, as 16 pseudo-channels of 8 Gb. 16 GiB, 409.6 GB/s.
# Published: the organisation and tRFC, as in HBM2_8Gb of Ramulator 2 (CMU-SAFARI/ramulator2).
# Estimates: every other timing. They are HBM2's, the same in ns at a faster clock.
version: 1
extends: hbm2.yaml
clock: 1.6 GHz
rows: 65536
tRFC: 350 ns
