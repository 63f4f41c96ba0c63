# HBM3E at 9.6 Gb/s a pin: one stack, as 32 pseudo-channels. 24 GiB, 1228.8 GB/s.
# Published: only the data rate.
# Estimates: all else. The timings are HBM3's, the same in ns at a faster clock, and the rows are
# those of 24 Gb dies.
version: 1
extends: hbm3.yaml
clock: 2.4 GHz
rows: 24576
# A stream must reach the next rows before the open ones run out, and must not wait for the
# refreshes of both stack IDs.
read_queue: 128
write_buffer: 128
address_map: column channel bank_group bank row rank
