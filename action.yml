name: Bundle Gate
description: Reviews what a Databricks bundle deploy would destroy, then applies only the approved plan.
branding:
  icon: shield
  color: red

inputs:
  command:
    description: '`review`, `plan`, `apply`, `drift` or `doctor`.'
    default: plan
  operation:
    description: 'What `plan` seals and `apply` carries out: `deploy`, `refresh`, `reset-checkpoints` or `destroy`.'
    default: deploy
  tables:
    description: 'For `plan`: the tables to refresh, or whose checkpoints to reset, separated by commas or lines. With `refresh`, none means what is owed.'
  target:
    description: The bundle target.
    required: true
  working-directory:
    description: The folder with `databricks.yml`.
    default: .
  variables:
    description: Bundle variables, as a YAML map. Give every command the same.
  github-token:
    description: For comments, approvals, and fetching the base and deployed commits.
    default: ${{ github.token }}
  comment:
    description: Whether to write on the pull request, or the drift issue.
    default: 'true'
  policy:
    description: The optional policy file, from the repository's root.
    default: .github/bundle-gate.yml
  fail-on:
    description: 'When `review` or `plan` fails the step: `blocked`, `destructive` or `never`.'
    default: blocked
  plan-file:
    description: The sealed plan, which `plan` writes and `apply` reads. By default `bundle-gate-BUNDLE-TARGET.seal` in the runner's temp folder.
  plan-digest:
    description: The `plan` job's output of that name. `apply` requires it.
  plan-key:
    description: A secret that encrypts the sealed plan. Give `plan` and `apply` the same.
  approval:
    description: '`always`, or `destructive` to let safe plans through unapproved.'
    default: always
  environment:
    description: The GitHub environment whose review counts. By default the target's name.
  active-runs:
    description: "What `apply` does while the bundle's jobs or pipelines run: `fail`, `wait`, `restart` or `allow`."
    default: fail
  wait-timeout:
    description: 'How many minutes `active-runs: wait` waits.'
    default: '30'
  role:
    description: 'Whose rights `doctor` expects: `deployer` or `planner`.'
    default: deployer

outputs:
  verdict:
    description: '`safe`, `destructive` or `blocked`.'
  has-changes:
    description: Whether a deploy would change anything, even if only a file or the policy.
  plan-file:
    description: The sealed plan's path.
  plan-digest:
    description: The sealed plan's SHA-256.
  report-file:
    description: The JSON report's path.
  creates:
    description: How many entries the plan creates.
  updates:
    description: How many it updates, renames or resizes.
  recreates:
    description: How many it deletes and creates again.
  deletes:
    description: How many it deletes.
  applied:
    description: Whether `apply` carried out the plan with success.
  refusal:
    description: 'Why `apply` said no: `digest`, `blocked`, `consent`, `changed` or `active-runs`.'
  refresh-owed:
    description: The tables whose accepted refresh has not succeeded yet, separated by commas.
  drifted:
    description: Whether `drift` found anything changed or deleted outside the bundle.

runs:
  using: node24
  main: dist/index.js
