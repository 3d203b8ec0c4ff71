# Include from .gitlab-ci.yml. Each bot is a runner with that tag, and with perfstream installed.
# Set these as CI/CD variables:
#   PERFSTREAM_DB     the address of a perfstream-serve
#   PERFSTREAM_TOKEN  its token; protected, so that only the main branch writes
#   GITLAB_TOKEN      a project access token with the api scope; CI_JOB_TOKEN cannot write notes

.performance-bots:
  stage: test
  parallel:
    matrix:
      - DEVICE: [linux, macos]
  tags: [$DEVICE]
  variables:
    GIT_DEPTH: "0" # to put commits in order

performance-record:
  extends: .performance-bots
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - perf/record.sh
  artifacts:
    when: always
    paths: [perf-results/report]

performance-measure:
  extends: .performance-bots
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  script:
    - perf/measure.sh > "$DEVICE.subunit"
  artifacts:
    paths: ["*.subunit"]

performance-comment:
  stage: test
  needs: [performance-measure] # so it runs once, after every bot is green
  tags: [linux]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  script:
    - perf/comment.sh ./*.subunit
