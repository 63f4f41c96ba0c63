# The kernels of `xsim kernels`, in their timing loop. A probed config extends this.
version: 1
extends: openmp.yaml
warm_caches: true
dot_rows: 8
decode_tiles: 8x64
prefill_tiles: 96x128
most_key_splits: 1
widens_attention: true
row_instructions: 40        # estimate
pack_instructions: 2        # estimate
result_instructions: 3      # estimate
