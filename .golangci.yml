version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - durationcheck
    - misspell
    - nolintlint
    - unconvert
    - wastedassign
  exclusions:
    presets:
      - std-error-handling # Close, Remove and printing, whose errors leave nothing to do

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
