# The stack that fits the even rows of mi300x.aiter_bmm.csv.
version: 1
extends: mi300x
stack:
  extends: aiter
