# For your own bots, with a store. Include from .gitlab-ci.yml. Each bot is a Linux runner with that
# tag, and with perfstream installed.
# Set these as CI/CD variables:
#   PERFSTREAM_DB     the address of a perfstream-serve
#   PERFSTREAM_TOKEN  its token; protected, so that only the main branch writes
#   GITLAB_TOKEN      a project access token with the api scope; CI_JOB_TOKEN cannot write notes

.performance-bots:
  stage: test
  parallel:
    matrix:
      - DEVICE: [linux, arm]
  tags: [$DEVICE]
  variables:
    GIT_DEPTH: "0" # to put commits in order

# Without `rules`, a job joins the pipelines that the project already has. A rule for merge requests
# would make a second pipeline, and only that one would block a merge.
.performance-request:
  except:
    variables:
      - $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      - $CI_COMMIT_TAG
  interruptible: true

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
  extends: [.performance-bots, .performance-request]
  script:
    - perf/measure.sh > "$DEVICE.results"
  artifacts:
    paths: ["*.results"]

performance-comment:
  extends: .performance-request
  stage: test
  needs: [performance-measure] # so it runs once, after every bot is green
  tags: [linux]
  variables:
    GIT_DEPTH: "0" # to find the base
  script:
    - perf/comment.sh ./*.results
