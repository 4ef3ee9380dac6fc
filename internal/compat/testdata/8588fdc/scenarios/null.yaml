version: 1
about: null breaks whole-files in phase setup.
committer: null
setup:
  tasks: 2
  files: 1
  attempts: 2
  empty-tasks: 1
  ids: collide
  store: hdfs
  dest: new
  reader: glob
  faults: kill
  jobs: 2
  order: serial
  coordinator: false
steps:
  - j1.driver: start
  - j1.driver: launch tasks
  - j1.t0.a0: create /out/part-00000-J1-f0-a0
  - j1.driver: kill
expect:
  broken: [whole-files]
  phase: setup
  view: partial
