# Library calls on an OpenMP pool, in a timing loop.
version: 1
extends: openmp.yaml
warm_caches: true
fork_join: 10 us            # estimate
