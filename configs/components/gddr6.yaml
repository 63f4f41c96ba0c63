# GDDR6 at 14 Gb/s a pin: one 8 Gb chip, as two 16-bit channels. 1 GiB, 56 GB/s.
# Published: the organisation and the timings, as in GDDR6_14000_1350mV_double and GDDR6_8Gb_x16 of
# Ramulator 2 (CMU-SAFARI/ramulator2).
# Estimates: tRTRS, the controller and the address map.
version: 1
type: dram
clock: 1750 MHz
channels: 2
bus_width: 16 bit
burst_length: 16
burst_cycles: 2
bank_groups: 4
banks_per_group: 4
rows: 16384
row_size: 2 KiB

CL: 24 cycles
CWL: 6 cycles
tRCD: 27 cycles
tRCD_WR: 16 cycles
tRP: 27 cycles
tRAS: 53 cycles
tRC: 79 cycles
tCCD_S: 2 cycles
tCCD_L: 4 cycles
tRRD_S: 8 cycles
tFAW: 29 cycles
tWTR_S: 9 cycles
tWTR_L: 11 cycles
tWR: 27 cycles
tRTP: 4 cycles
tPPD: 1 cycle
tRFC: 211 cycles
tRFC_PB: 106 cycles
tREFI: 3333 cycles

read_queue: 64
write_buffer: 64
address_map: column:16 bank_group channel column bank rank row
address_hash: true
