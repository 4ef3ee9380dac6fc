version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    misspell:
      locale: ""
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: indent-error-flow
        - name: superfluous-else
    # Imports go down the table in docs/architecture.md. Each rule says who may
    # import one package: itself and those above it. Tests may import any.
    depguard:
      rules:
        model-is-pure:
          files: ["**/model/*.go", "!$test"]
          allow: [$gostd]
        properties:
          files: [$all, "!$test", "!**/{cmd,properties,docs}/**"]
          deny: [{pkg: github.com/commitcheck/commitcheck/properties, desc: it is not below this package}]
        record:
          files: [$all, "!$test", "!**/{cmd,properties,internal/record,docs}/**"]
          deny: [{pkg: github.com/commitcheck/commitcheck/internal/record, desc: it is not below this package}]
        inspect:
          files: [$all, "!$test", "!**/{cmd,properties,internal/inspect,docs}/**"]
          deny: [{pkg: github.com/commitcheck/commitcheck/internal/inspect, desc: it is not below this package}]
        course:
          files: [$all, "!$test", "!**/{cmd,properties,internal/course,docs}/**"]
          deny: [{pkg: github.com/commitcheck/commitcheck/internal/course, desc: it is not below this package}]
        report:
          files: [$all, "!$test", "!**/{cmd,properties,internal/record,internal/inspect,internal/course,internal/report,docs}/**"]
          deny: [{pkg: github.com/commitcheck/commitcheck/internal/report, desc: it is not below this package}]
        gate:
          files: [$all, "!$test", "!**/{cmd,properties,internal/record,internal/inspect,internal/course,internal/report,internal/gate,docs}/**"]
          deny: [{pkg: github.com/commitcheck/commitcheck/internal/gate, desc: it is not below this package}]
        check:
          files: [$all, "!$test", "!**/{cmd,properties,internal/record,internal/inspect,internal/course,internal/report,internal/gate,internal/check,docs}/**"]
          deny: [{pkg: github.com/commitcheck/commitcheck/internal/check, desc: it is not below this package}]
        scenarios:
          files: [$all, "!$test", "!**/{cmd,properties,internal/record,internal/inspect,internal/course,internal/report,internal/gate,internal/check,scenarios,docs}/**"]
          deny: [{pkg: github.com/commitcheck/commitcheck/scenarios, desc: it is not below this package}]
        writers:
          files: [$all, "!$test", "!**/{cmd,properties,internal/record,internal/inspect,internal/course,internal/report,internal/gate,internal/check,scenarios,internal/gofunc,docs}/**"]
          deny: [{pkg: github.com/commitcheck/commitcheck/internal/gofunc, desc: it is not below this package}]
        story:
          files: [$all, "!$test", "!**/{cmd,properties,internal/record,internal/inspect,internal/course,internal/report,internal/gate,internal/check,scenarios,internal/gofunc,internal/trace,docs}/**"]
          deny: [{pkg: github.com/commitcheck/commitcheck/internal/trace, desc: it is not below this package}]
        explore:
          files: [$all, "!$test", "!**/{cmd,properties,internal/record,internal/inspect,internal/course,internal/report,internal/gate,internal/check,scenarios,internal/gofunc,internal/trace,internal/explore,docs}/**"]
          deny: [{pkg: github.com/commitcheck/commitcheck/internal/explore, desc: it is not below this package}]
        job:
          files: [$all, "!$test", "!**/{cmd,properties,internal/record,internal/inspect,internal/course,internal/report,internal/gate,internal/check,scenarios,internal/gofunc,internal/trace,internal/explore,internal/job,docs}/**"]
          deny: [{pkg: github.com/commitcheck/commitcheck/internal/job, desc: it is not below this package}]
        sim:
          files: [$all, "!$test", "!**/{cmd,properties,internal/record,internal/inspect,internal/course,internal/report,internal/gate,internal/check,scenarios,internal/gofunc,internal/trace,internal/explore,internal/job,internal/sim,docs}/**"]
          deny: [{pkg: github.com/commitcheck/commitcheck/internal/sim, desc: it is not below this package}]
        jvm:
          files: [$all, "!$test", "!**/{cmd,properties,internal/record,internal/inspect,internal/course,internal/report,internal/gate,internal/check,scenarios,internal/gofunc,internal/trace,internal/explore,internal/job,internal/sim,committer/jvm,docs}/**"]
          deny: [{pkg: github.com/commitcheck/commitcheck/committer/jvm, desc: it is not below this package}]
        model:
          files: [$all, "!$test", "!**/{cmd,properties,internal/record,internal/inspect,internal/course,internal/report,internal/gate,internal/check,scenarios,internal/gofunc,internal/trace,internal/explore,internal/job,internal/sim,committer/jvm,model,docs}/**"]
          deny: [{pkg: github.com/commitcheck/commitcheck/model, desc: it is not below this package}]
        faultfs:
          files: [$all, "!$test", "!**/{cmd,properties,internal/record,internal/inspect,internal/course,internal/report,internal/gate,internal/check,scenarios,internal/gofunc,internal/trace,internal/explore,internal/job,internal/sim,committer/jvm,faultfs,docs}/**"]
          deny: [{pkg: github.com/commitcheck/commitcheck/faultfs, desc: it is not below this package}]
        committer:
          files: [$all, "!$test", "!**/{cmd,properties,internal/record,internal/inspect,internal/course,internal/report,internal/gate,internal/check,scenarios,internal/gofunc,internal/trace,internal/explore,internal/job,internal/sim,committer/jvm,internal/hadoopconf,docs}/**", "!**/committer/*.go"]
          deny: [{pkg: github.com/commitcheck/commitcheck/committer$, desc: it is not below this package}]
        storefs:
          files: [$all, "!$test", "!**/{cmd,properties,internal/record,internal/inspect,internal/course,internal/report,internal/gate,internal/check,scenarios,internal/gofunc,internal/trace,internal/explore,internal/job,internal/sim,committer/jvm,model,faultfs,internal/storefs,docs}/**", "!**/committer/*.go"]
          deny: [{pkg: github.com/commitcheck/commitcheck/internal/storefs, desc: it is not below this package}]
        hadoopfs:
          files: [$all, "!$test", "!**/{cmd,properties,internal/record,internal/inspect,internal/course,internal/report,internal/gate,internal/check,scenarios,internal/gofunc,internal/trace,internal/explore,internal/job,internal/sim,committer/jvm,model,faultfs,internal/hadoopfs,docs}/**", "!**/committer/*.go"]
          deny: [{pkg: github.com/commitcheck/commitcheck/internal/hadoopfs, desc: it is not below this package}]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-parallel-runners: true
