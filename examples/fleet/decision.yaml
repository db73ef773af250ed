# An audit file with no model: the fleet supplies each in turn.
size: quick
suites:
  - kind: decision
    domains: [hiring]
