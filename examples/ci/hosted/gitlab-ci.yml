# Include from .gitlab-ci.yml, and name your own build and benchmark. Set these as CI/CD variables:
#   PERFSTREAM_SOURCE  the address of perfstream's git repository
#   GITLAB_TOKEN       optional, for the comment: a project access token with the api scope
#
# The job has no `rules`, so it joins the pipelines that the project already has. A rule for merge
# requests would make a second pipeline, and only that one would block a merge.
performance:
  stage: test
  image: debian:12
  except:
    variables:
      - $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      - $CI_COMMIT_TAG
  interruptible: true
  variables:
    GIT_DEPTH: "0"
    PERF_REPORT_URL: $CI_JOB_URL/artifacts/file/perf-results/report/index.html
  cache:
    key: perfstream
    paths: [.perfstream]
    when: always
  before_script:
    - command -v git || { apt-get update -qq && apt-get install -y -qq git; }
    - source=$(mktemp -d)
    - git clone --quiet --depth 1 "$PERFSTREAM_SOURCE" "$source"
    - command -v perfstream-compare || "$source/examples/ci/hosted/install.sh" "$PWD/.perfstream"
    - export PATH="$PWD/.perfstream/bin:$PATH"
  script:
    - '"$source/examples/ci/hosted/compare.sh" --build make ./benchmark'
  artifacts:
    when: always
    paths: [perf-results]
    reports:
      junit: perf-results/junit.xml
