title: "v2: each task publishes"
text: |
  Readers skip directories and files named like `_temporary` or `.hidden`, so an attempt can write in
  private under `_temporary`. When it has finished, it asks the driver for the right to commit,
  which one attempt of a task holds at a time.

  In algorithm 2 of Hadoop's FileOutputCommitter, `v2`, the attempt then renames its files into
  the output directory, one by one. Each rename is atomic.
question: |
  An attempt with two files dies between its two renames. The retry succeeds, and so does the
  job. How many data files does a reader get?
choices:
  - "Two"
  - "Three"
  - "Four"
right: 2
answer: |
  Three: the retry's two, and the one that the dead attempt had published. Its rows are there
  twice. No file is ever half-written, but two atomic renames are not an atomic pair, and nobody
  keeps a record of what to take back.

  If attempts use the same file names, the retry replaces the stray file and this run ends well.
  Even so, readers see output from the first task commit on, long before anyone knows that the
  job will succeed.
scenarios: [v2-retry, v2-same-names]
